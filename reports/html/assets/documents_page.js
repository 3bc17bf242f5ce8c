// The documents page: a filtered table with each document's verdicts.

const DOCUMENT_ROWS_PER_BATCH = 200;
const FAILING_VERDICTS = ["error", "unstable", "different"];
const STATUS_PREDICATES = new Map([
  ["failing", (row) => row.clusterIndexes.length > 0],
  ["passing", (row) => row.clusterIndexes.length === 0],
  ["new", (row) => row.newClusterIndexes.length > 0],
]);

let lastListedRows = [];

/** Return the names of the previous and next document: in the last table if it has `name`. */
async function findAdjacentDocuments({ name, number }) {
  const position = lastListedRows.findIndex((row) => row.name === name);
  if (position >= 0) return [-1, 1].map((offset) => lastListedRows[position + offset]?.name);
  const { documentCount, rowsPerIndexShard } = OVERVIEW.shards;
  async function loadName(index) {
    if (index < 0 || index >= documentCount) return null;
    const shard = await loadShard(`index-${Math.floor(index / rowsPerIndexShard)}`);
    return decodeIndexRow(shard[index % rowsPerIndexShard]).name;
  }
  return Promise.all([loadName(number - 2), loadName(number)]);
}

/** Render `#/documents`. */
async function renderDocumentsPage(query) {
  const matchingRows = await searchDocuments(parseSearchTerms(query.q));
  const engineRows = filterByEngine(matchingRows, query.engine);
  const rows = filterByStatus(filterByVerdict(engineRows, query), query.status);
  lastListedRows = rows;
  const heading = createElement(
    "h1",
    formatFilteredCount(rows.length, OVERVIEW.shards.documentCount, "document"),
  );
  const body = createElement("tbody");
  const showMoreButton = appendInBatches({
    container: body,
    items: rows,
    renderItem: (row) => renderDocumentRow(row, query),
    batchSize: DOCUMENT_ROWS_PER_BATCH,
  });
  const table = createElement(
    "table.grid.documents",
    renderTableHead(["Document", ...OVERVIEW.domains]),
    body,
  );
  return [
    createElement(".toolbar", heading, renderDocumentFilters(query)),
    createElement(".scroll", table),
    showMoreButton,
    rows.length === 0 && createElement("p.empty", "No document matches."),
  ];
}

/** Filter by `verdict` in `domain`. They default to any failing verdict, and to any domain. */
function filterByVerdict(rows, { domain, verdict }) {
  const domainIndex = OVERVIEW.domains.indexOf(domain);
  if (domainIndex < 0 && !verdict) return rows;
  const verdicts = verdict ? [verdict] : FAILING_VERDICTS;
  const expectedDigits = verdicts.map((name) => String(OVERVIEW.verdictNames.indexOf(name)));
  return rows.filter((row) => {
    const digits = domainIndex < 0 ? row.verdictDigits : row.verdictDigits[domainIndex];
    return expectedDigits.some((digit) => digits.includes(digit));
  });
}

/** Keep the documents with a finding in which `engine` is an outlier. */
function filterByEngine(rows, engine) {
  if (!engine) return rows;
  const isMatch = CLUSTERS.map((cluster) => cluster.outliers.includes(engine));
  return rows.filter((row) => row.clusterIndexes.some((index) => isMatch[index]));
}

function filterByStatus(rows, status) {
  return STATUS_PREDICATES.has(status) ? rows.filter(STATUS_PREDICATES.get(status)) : rows;
}

function renderDocumentFilters(query) {
  const { baselineCounts, domains, verdictNames, verdicts } = OVERVIEW;
  const filters = [
    {
      key: "status",
      values: baselineCounts ? ["failing", "passing", "new"] : ["failing", "passing"],
      labels: { failing: "with findings", passing: "without" },
    },
    { key: "domain", values: domains },
    { key: "engine", values: listOutlierEngines() },
    {
      key: "verdict",
      values: verdictNames.filter((verdict) => domains.some((domain) => verdicts[domain][verdict])),
    },
  ];
  return filters.map((filter) => renderFilter({ pageName: "documents", query, ...filter }));
}

function renderDocumentRow(row, { engine }) {
  const href = buildDocumentUrl(row.name, { engine });
  const link = createElement("a", { href, "data-item": "" }, createElement("bdi", row.name));
  const verdicts = [...row.verdictDigits].map((digit) => OVERVIEW.verdictNames[digit]);
  return createElement(
    "tr",
    createElement("td", link, row.newClusterIndexes.length > 0 && renderNewChip()),
    verdicts.map((verdict) => createElement("td", renderVerdict(verdict))),
  );
}
