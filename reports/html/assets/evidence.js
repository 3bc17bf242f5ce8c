// Rendering of a finding's evidence: in full, and as the preview on a cluster's card.

const MAX_PREVIEW_COLUMNS = 3;

const getEvidenceFiles = (finding, role) => finding.files.filter((file) => file.role === role);

function renderEvidence(finding) {
  const { error, excerpt, files } = finding;
  const comparison = renderComparison(finding);
  return [
    !parsePageMarks(finding) && (renderPageViewer(finding) ?? renderEvidenceImage(finding)),
    renderEmbeddedImages(finding),
    comparison,
    error && renderError(error),
    !comparison && excerpt && createElement("pre.excerpt", excerpt),
    renderPlainTextExhibits(finding),
    files.length > 0
      ? createElement("p.files", "Files: ", files.map(renderFileLink))
      : renderMissingEvidenceNote(finding),
  ];
}

/** Render the most specific view of both sides' content, or return null if there is none. */
function renderComparison(finding) {
  const wordDiff = parseWordDiff(finding);
  const pageMarks = parsePageMarks(finding);
  if (wordDiff) return pageMarks ? renderMarkedPage(pageMarks, wordDiff) : renderWordDiff(wordDiff);
  const tableSides = parseTableSides(finding);
  if (tableSides) return renderTableSides(tableSides);
  if (finding.graphChanges) return renderGraphChanges(finding);
  return finding.table ? renderValueTable(finding) : null;
}

/** Link to the example of the cluster if that has evidence files, which `finding` lacks. */
function renderMissingEvidenceNote(finding) {
  const cluster = CLUSTERS[finding.clusterIndex];
  if (cluster?.example?.finding.files.length > 0) {
    return createElement(
      "p.note",
      "The archive keeps evidence for only some findings of a cluster. ",
      createElement("a", { href: buildRouteUrl(["cluster", cluster.id]) }, "Show one that has it"),
    );
  }
  const { table, error, excerpt, passes } = finding;
  const needsNote = !table && !error && !excerpt && !passes && !OVERVIEW.terse;
  return needsNote && renderNote("The archive has no evidence of this finding.");
}

function renderEvidencePreview(finding) {
  const wordDiff = parseWordDiff(finding);
  if (wordDiff) return renderWordDiffPreview(wordDiff);
  const image = renderEvidenceImage(finding) ?? renderEmbeddedImages(finding);
  if (image) return image;
  const tableSides = parseTableSides(finding);
  if (tableSides) return renderTableSidesPreview(tableSides);
  if (finding.table) return renderValueTablePreview(finding.table);
  if (finding.error) return renderError(finding.error);
  return renderNote(finding.excerpt ?? capitalizeText(finding.detail));
}

/** Render the interactive viewer, or return null unless `finding` has one or two page images. */
function renderPageViewer(finding) {
  const pageFiles = getEvidenceFiles(finding, "page");
  if (pageFiles.length !== 1 && pageFiles.length !== 2) return null;
  const [fallbackWidth] = Object.values(finding.pageWidths);
  const sides = pageFiles.map(({ engine, path }) => ({
    name: engine ?? "",
    url: buildEvidenceUrl(path),
    width: finding.pageWidths[engine] ?? fallbackWidth,
  }));
  // The regions of a single page image are in other units, and already drawn on it.
  return new PageViewer(sides, sides.length === 2 ? finding.regions : []).element;
}

/** Render the marked crop of both sides, or else a page that only one side has. */
function renderEvidenceImage(finding) {
  const [file] = [...getEvidenceFiles(finding, "crop"), ...getEvidenceFiles(finding, "page")];
  if (!file) return null;
  const alt =
    file.role === "crop" ? "Both sides, with the difference marked" : `The page in ${file.engine}`;
  return createElement("img.evidence-image", {
    src: buildEvidenceUrl(file.path),
    alt,
    loading: "lazy",
  });
}

function renderFileLink({ role, engine, path }) {
  return createElement(
    "a",
    { href: buildEvidenceUrl(path) },
    engine ? `${role} (${engine})` : role,
  );
}

function renderError({ type, message }) {
  return createElement("pre.failure", createElement("b", type), message && `\n${message}`);
}

/** Return the columns of a value table. Sides with equal values share a column. */
function groupColumns({ sides, rows }) {
  const columns = new Map();
  sides.forEach((side, sideIndex) => {
    const values = rows.map((row) => row.values[sideIndex]);
    const key = JSON.stringify(values);
    if (!columns.has(key)) columns.set(key, { sides: [], values });
    columns.get(key).sides.push(side);
  });
  return [...columns.values()];
}

function renderValue(value) {
  return value === null ? createElement("i", "absent") : createElement("bdi", value);
}

function renderValueTable({ table, outliers }) {
  const columns = groupColumns(table);
  const isOutlier = (column) => column.sides.some((side) => outliers.includes(side));
  const hasPaths = table.rows.some((row) => row.path);
  const headings = columns.map((column) => [
    column.sides.join(", "),
    isOutlier(column) && renderChip("odd one out", "outlier"),
  ]);
  if (hasPaths) headings.unshift("Entry");
  const rows = table.rows.map((row, rowIndex) => {
    const cells = columns.map((column) =>
      createElement(
        isOutlier(column) ? "td.value.outlier" : "td.value",
        renderValue(column.values[rowIndex]),
      ),
    );
    if (hasPaths) cells.unshift(createElement("td.key", createElement("bdi", row.path)));
    return cells;
  });
  return createElement(
    "section.fields",
    { "aria-label": "Values" },
    renderTable(headings, rows),
    table.isTruncated && renderNote("More entries differ."),
  );
}

/** Render the first row of `table`, with one line for each column. */
function renderValueTablePreview(table) {
  const { path } = table.rows[0];
  const lines = groupColumns(table)
    .slice(0, MAX_PREVIEW_COLUMNS)
    .map((column) => [
      createElement("span.side-name", column.sides.join(", ")),
      createElement(
        "span.line",
        path && createElement("bdi.context", `${path}: `),
        renderValue(column.values[0]),
      ),
    ]);
  return createElement(".hunk", lines);
}
