// The overview page: the result, the agreement in each domain, and the clusters.

const MAX_NARROW_MATRIX_ENGINES = 4;
const AGREEMENT_LEVELS = [
  { className: "full", minRatio: 1 },
  { className: "high", minRatio: 0.95 },
  { className: "medium", minRatio: 0.75 },
];

const removeDuplicates = (values) => [...new Set(values)];

/** Render `#/`. While a search or an engine filter is active, only the matching clusters are rendered. */
async function renderOverviewPage(query) {
  const clusters = await renderClusterCards(query);
  if (query.q || query.engine) return clusters;
  const isImportant = (section) => section.isTable || section.severity !== "plain";
  // With a baseline the question is what is new, so the clusters keep the first screen.
  const hasBaseline = Boolean(OVERVIEW.baselineCounts);
  const scorecards = OVERVIEW.scorecards.map(renderScorecard);
  return [
    renderResultBanner(),
    renderSections(OVERVIEW.sections.filter(isImportant)),
    !hasBaseline && scorecards,
    createElement(".domains", OVERVIEW.domains.map(renderDomainSummary)),
    clusters,
    hasBaseline && scorecards,
    renderSections(OVERVIEW.sections.filter((section) => !isImportant(section))),
  ];
}

function renderResultBanner() {
  const { passed, subject, headline, facts, failureReasons, warnings, baselineCounts } = OVERVIEW;
  const renderFactList = (lines) =>
    lines.length > 0 &&
    createElement(
      "ul.facts",
      lines.map((line) => createElement("li", line)),
    );
  const renderCountTile = ([name, count]) =>
    createElement(`.tile.${count ? name : "zero"}`, createElement("b", formatNumber(count)), name);
  return createElement(
    passed ? "section.hero.pass" : "section.hero.fail",
    createElement(".status-badge", passed ? "✓ PASS" : "✕ FAIL"),
    createElement(
      ".result",
      createElement(
        "h1",
        subject ? [createElement("bdi", subject), ": ", headline] : capitalizeText(headline),
      ),
      renderFactList(facts),
      renderFactList(failureReasons),
      warnings.map((warning) => createElement("p.warning", createElement("b", "WARN "), warning)),
      OVERVIEW.terse && renderNote("A terse report: nothing from the documents is in it."),
    ),
    baselineCounts && createElement(".tiles", Object.entries(baselineCounts).map(renderCountTile)),
  );
}

function renderSections(sections) {
  return sections.length > 0 && createElement(".sections", sections.map(renderSection));
}

function renderSection({ title, severity, rows, omittedCount }) {
  function renderRow({ label, text, examples, command }) {
    const codeLines = [...examples, command]
      .filter(Boolean)
      .map((line) => createElement("code", line));
    return createElement("li", createElement("b", label), createElement("div", text, codeLines));
  }
  const omissionNotice =
    omittedCount > 0 && createElement("li", `${formatNumber(omittedCount)} more are in sweep.json`);
  return createElement(
    `section.report-section.${severity}`,
    createElement("h2", title),
    rows.length > 0 && createElement("ul", rows.map(renderRow), omissionNotice),
  );
}

function renderDomainSummary(domain) {
  const verdictCounts = Object.entries(OVERVIEW.verdicts[domain])
    .filter(([, count]) => count > 0)
    .reverse();
  const barSegments = verdictCounts.map(([verdict, count]) =>
    createElement(`span.${verdict}`, { title: `${count} ${verdict}`, style: { flexGrow: count } }),
  );
  const legendLinks = verdictCounts.map(([verdict, count]) => {
    const href = buildRouteUrl(["documents"], { domain, verdict });
    return createElement(
      "a",
      { href },
      renderVerdictSymbol(verdict),
      `${formatNumber(count)} ${verdict}`,
    );
  });
  return createElement(
    "section.domain",
    { "aria-label": domain },
    createElement("h2", domain, createElement("small", "agreement")),
    renderAgreementMatrix(OVERVIEW.agreement.filter((pair) => pair.domain === domain)),
    createElement(".bar", barSegments),
    createElement("p.legend", legendLinks),
  );
}

/** Render the lower triangle of the agreement matrix, which is symmetric. */
function renderAgreementMatrix(pairs) {
  // The side of an expected file is not one of the engines.
  const sides = removeDuplicates(["expected", ...OVERVIEW.engines.map(({ name }) => name)]);
  const engines = sides.filter((name) => pairs.some((pair) => pair.engines.includes(name)));
  if (engines.length < 2) return renderNote("No two engines answered.");
  const sizeClass = engines.length > MAX_NARROW_MATRIX_ENGINES ? "wide" : "";
  const renderHeading = (engine, scope) =>
    createElement("th", { scope }, createElement("span", engine));
  const renderMatrix = (...rows) =>
    createElement(`table.matrix.${sizeClass}`, { "aria-label": "Agreement" }, rows);
  if (OVERVIEW.mode === "replay") {
    // Each engine is compared only with its own archived side.
    return renderMatrix(
      pairs.map((pair) =>
        createElement("tr", renderHeading(pair.engines[1], "row"), renderAgreementCell(pair)),
      ),
    );
  }
  const findPair = (left, right) =>
    pairs.find((pair) => pair.engines.includes(left) && pair.engines.includes(right));
  const columnHeadings = engines.slice(0, -1).map((engine) => renderHeading(engine, "col"));
  const rows = engines.slice(1).map((rowEngine, rowIndex) => {
    const cells = engines
      .slice(0, rowIndex + 1)
      .map((columnEngine) => renderAgreementCell(findPair(rowEngine, columnEngine)));
    return createElement("tr", renderHeading(rowEngine, "row"), cells);
  });
  return createElement(
    ".scroll",
    renderMatrix(createElement("tr", createElement("td"), columnHeadings), rows),
  );
}

function renderAgreementCell(pair) {
  if (!pair) return createElement("td", "–");
  const { engines, agreed, compared } = pair;
  const level = AGREEMENT_LEVELS.find(({ minRatio }) => agreed / compared >= minRatio);
  const fraction = `${formatNumber(agreed)} of ${formatCount(compared, "document")}`;
  const title = `${engines.join(" and ")} agree on ${fraction} that both answered`;
  // A phone has no room for the decimals of a wide matrix.
  const [integerPart, decimals] = formatPercentage(agreed, compared).split(/(?=[.%])(.*)/);
  return createElement(
    `td.${level?.className ?? "low"}`,
    { title },
    integerPart,
    createElement("span.decimals", decimals),
  );
}
