// Views of the evidence of tables, images and graphs, and of plain text such as a traceback.

const MAX_TABLE_ROWS = 300;
const PREVIEW_TABLE_ROWS = 3;
const PLAIN_TEXT_TITLES = new Map([
  ["traceback", "Traceback"],
  ["boxes", "Words and their boxes"],
]);

/** Return the two sides of a `table` exhibit, or null if `finding` has none in this format. */
function parseTableSides(finding) {
  const sides = parseJsonExhibit(finding, "table")?.sides;
  return Array.isArray(sides) && sides.every((side) => Array.isArray(side?.tables)) ? sides : null;
}

/** Render at most `maxRows` rows of a table, including the first marked one. */
function renderExtractedTable({ rows, marked }, maxRows) {
  const markedCells = new Set(marked.map(String));
  const firstMarkedRow = marked[0]?.[0] ?? 0;
  const start = firstMarkedRow < maxRows ? 0 : firstMarkedRow - 1;
  const renderRow = (cells, offset) =>
    createElement(
      "tr",
      cells.map((cell, column) =>
        createElement(
          markedCells.has(`${start + offset},${column}`) ? "td.marked" : "td",
          createElement("bdi", cell),
        ),
      ),
    );
  return createElement("table.extracted", rows.slice(start, start + maxRows).map(renderRow));
}

/** Render one column for each of `sides`, with its engine's name above `renderContent(side)`. */
function renderSideColumns(label, sides, renderContent) {
  const columns = sides.map((side, index) =>
    createElement(
      `.side-column.side${index}`,
      createElement(`span.side-name.side${index}`, side.engine),
      renderContent(side),
    ),
  );
  return createElement("section.side-columns", { "aria-label": label }, columns);
}

function renderTableSides(sides) {
  function renderCaptionedTable(table) {
    const { number, rows } = table;
    const size = `${formatCount(rows.length, "row")}, ${formatCount(rows[0]?.length ?? 0, "column")}`;
    const omission = rows.length > MAX_TABLE_ROWS ? ` (${MAX_TABLE_ROWS} rows shown)` : "";
    return [
      renderNote(`Table ${number}: ${size}${omission}`),
      createElement(".scroll", renderExtractedTable(table, MAX_TABLE_ROWS)),
    ];
  }
  return renderSideColumns("Tables", sides, ({ tables }) =>
    tables.length > 0 ? tables.map(renderCaptionedTable) : renderNote("No such table"),
  );
}

function renderTableSidesPreview(sides) {
  return renderSideColumns("Tables", sides, ({ tables: [table] }) =>
    table ? renderExtractedTable(table, PREVIEW_TABLE_ROWS) : renderNote("No such table"),
  );
}

/** Render each engine's decoding of an embedded image, on a pattern that shows transparency. */
function renderEmbeddedImages(finding) {
  const files = getEvidenceFiles(finding, "image");
  if (files.length === 0) return null;
  const absentSides = files.length === 1 ? [{ engine: describeOtherEngines(finding, files[0]) }] : [];
  return renderSideColumns("Images", [...files, ...absentSides], ({ engine, path }) =>
    path
      ? createElement("img.embedded-image", {
          src: buildEvidenceUrl(path),
          alt: `The image as ${engine} decodes it`,
        })
      : renderNote("No such image"),
  );
}

/** Return the names of the engines on the other side of the finding than that of `file`. */
function describeOtherEngines({ engines, outliers }, file) {
  const isOutlier = outliers.includes(file.engine);
  const opponents = engines.filter((engine) => outliers.includes(engine) !== isOutlier);
  if (opponents.length > 0) return opponents.join(", ");
  return engines.length === 2 ? engines.find((engine) => engine !== file.engine) : "another engine";
}

/** Render the changed paths of an object graph. The part shared with the previous path is muted. */
function renderGraphChanges({ graphChanges: { sides, rows, isTruncated }, excerpt }) {
  const splitPath = (path) => path.split(/(?=\/)/);
  const tableRows = rows.map(({ path, values }, index) => {
    const previousKeys = splitPath(rows[index - 1]?.path ?? "");
    const keys = splitPath(path);
    const sharedCount = Math.max(
      0,
      keys.findIndex((key, depth) => key !== previousKeys[depth]),
    );
    const pathCell = createElement(
      "td.key",
      createElement("bdi", keys.slice(0, sharedCount).join("")),
      createElement("b", createElement("bdi", keys.slice(sharedCount).join(""))),
    );
    const valueCells = values.map((value, side) =>
      createElement(
        "td.value",
        value === null ? renderValue(null) : createElement(side ? "ins" : "del", renderValue(value)),
      ),
    );
    return [pathCell, ...valueCells];
  });
  return createElement(
    "section.fields.graph",
    { "aria-label": "Changed objects" },
    excerpt && createElement("p.summary", excerpt),
    renderTable(["Path", ...sides], tableRows),
    isTruncated && renderNote("More paths differ."),
  );
}

function renderPlainTextExhibits({ exhibitTexts }) {
  return [...PLAIN_TEXT_TITLES]
    .filter(([role]) => Object.hasOwn(exhibitTexts, role))
    .map(([role, title]) =>
      createElement(
        `details.plain-text.${role}`,
        { open: "" },
        createElement("summary", title),
        createElement("pre", exhibitTexts[role].replaceAll("\t", "  ").trimEnd()),
      ),
    );
}
