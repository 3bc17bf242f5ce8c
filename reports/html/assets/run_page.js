// The run page: the engines, the differences that the rules allow, and the metadata of the run.

/** Render `#/run`. */
function renderRunPage() {
  return createElement(
    ".run",
    createElement("h1", "Engines"),
    renderEngineTable(),
    renderToleratedDifferences(),
    createElement("h1", "The run"),
    renderRunMetadata(),
  );
}

function renderEngineTable() {
  const headings = [
    "Engine",
    "Version",
    "Odd one out",
    "Failures",
    "Unstable",
    "Declined",
    "CPU time",
    "Peak memory",
  ];
  const rows = OVERVIEW.engines.map((engine, index) => {
    const usage = OVERVIEW.run.engines[index];
    return [
      engine.name,
      engine.version,
      ...[engine.outlier, engine.failures, engine.unstable, engine.declined].map(formatNumber),
      usage && `${usage.seconds.toFixed(2)} s`,
      usage && formatBytes(usage.peak_memory),
    ];
  });
  return renderTable(headings, rows);
}

function renderToleratedDifferences() {
  const rows = Object.entries(OVERVIEW.tolerated).flatMap(([domain, countsByKind]) =>
    Object.entries(countsByKind).map(([kind, count]) => [
      domain,
      formatIdentifier(kind),
      formatNumber(count),
    ]),
  );
  if (rows.length === 0) return null;
  return [
    createElement("h1", "Differences that the rules allow"),
    renderTable(["Domain", "Kind", "Documents"], rows),
  ];
}

function renderRunMetadata() {
  const { run, options } = OVERVIEW;
  const pageLimit = options.max_pages ? `up to page ${options.max_pages}` : "all pages";
  const strictness = OVERVIEW.exact ? "exactly" : "by the tolerant rules";
  const workCounts = [
    formatCount(run.work.runs, "engine run"),
    formatCount(run.work.cached, "cached answer"),
    formatCount(run.work.duplicates, "duplicate"),
  ];
  const metadata = {
    Command: `pdfprobe ${OVERVIEW.mode}, version ${OVERVIEW.version}`,
    Started: `${run.started}; took ${run.seconds.toFixed(1)} s`,
    Options: `${options.repeats} repeats, ${options.dpi} dpi, ${pageLimit}, judged ${strictness}`,
    Work: workCounts.join(", "),
    Machine: joinNonEmpty([run.host, run.platform, `Python ${run.python}`], ", "),
    "Commands run in": run.folder,
    Paths: run.paths.join("\n"),
    Baseline: run.baseline_file,
    "Previous archive": run.previous?.path,
    Notices: run.notices.join("\n"),
  };
  const entries = Object.entries(metadata).filter(([, value]) => value);
  return createElement(
    "dl",
    entries.map(([name, value]) => [createElement("dt", name), createElement("dd", value)]),
  );
}
