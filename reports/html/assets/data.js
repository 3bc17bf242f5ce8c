// Loading and decoding of the report data, which ../overview.py and ../model.py define.
// The overview is embedded in the page. Documents are in shards, each loaded on first use.

const OVERVIEW = JSON.parse(document.getElementById("overview").textContent);
const CLUSTERS = OVERVIEW.clusters.map(decodeCluster);

const buildShardUrl = (name) => `report/${encodeURIComponent(name)}.js`;
const shardPolicy = window.trustedTypes?.createPolicy("shards", { createScriptURL: buildShardUrl });
const shardRequests = new Map();
// The documents that the overview names. Loading an index shard adds its documents.
const documentNumbers = new Map([
  ...CLUSTERS.filter(({ example }) => example).map(({ example }) => [
    example.documentName,
    example.documentNumber,
  ]),
  ...OVERVIEW.scorecards
    .flatMap(({ rows }) => rows.flatMap((row) => row.worstDocuments))
    .map(({ name, number }) => [name, number]),
]);
let indexPromise;

/** Receive the content of a shard. Each shard file is one call of this function. */
function pdfprobeShard(name, jsonText) {
  shardRequests.get(name).resolve(JSON.parse(jsonText));
}

function loadShard(name) {
  if (!shardRequests.has(name)) {
    const request = Promise.withResolvers();
    shardRequests.set(name, request);
    const script = document.createElement("script");
    script.src = shardPolicy?.createScriptURL(name) ?? buildShardUrl(name);
    // A valid shard resolves the promise before `load` fires, so the rejection is then ignored.
    script.onload = script.onerror = () => {
      script.remove();
      const advice = "Keep the directories report/ and evidence/ next to this page.";
      request.reject(new Error(`${buildShardUrl(name)} cannot be read. ${advice}`));
    };
    document.head.append(script);
  }
  return shardRequests.get(name).promise;
}

async function findDocumentNumber(name) {
  if (!documentNumbers.has(name)) {
    // Documents are usually sorted by name, so one index shard is usually enough.
    const shardIndex = OVERVIEW.shards.firstNames.findLastIndex((firstName) => firstName <= name);
    if (shardIndex >= 0) await loadIndexShard(shardIndex);
  }
  if (!documentNumbers.has(name)) await loadIndex();
  if (!documentNumbers.has(name)) throw new Error("This report has no such document.");
  return documentNumbers.get(name);
}

/** Load a document by name. Its `number` is its line in documents.ndjson, which starts at 1. */
async function loadDocument(name) {
  const number = await findDocumentNumber(name);
  const { documentsPerShard } = OVERVIEW.shards;
  const shard = await loadShard(`documents-${Math.floor((number - 1) / documentsPerShard)}`);
  const entry = shard[(number - 1) % documentsPerShard];
  const findings = entry.domains.flatMap((domain) =>
    domain.findings.map((finding) => ({ ...decodeFinding(finding), domain })),
  );
  return { ...entry, number, findings };
}

/** Load the index, which has one row for each document. */
function loadIndex() {
  indexPromise ??= Promise.all(
    OVERVIEW.shards.firstNames.map((_, shardIndex) => loadIndexShard(shardIndex)),
  ).then((shards) => shards.flat());
  return indexPromise;
}

async function loadIndexShard(shardIndex) {
  const firstNumber = shardIndex * OVERVIEW.shards.rowsPerIndexShard + 1;
  const shard = await loadShard(`index-${shardIndex}`);
  const rows = shard.map((row, index) => decodeIndexRow(row, firstNumber + index));
  for (const { name, number } of rows) documentNumbers.set(name, number);
  return rows;
}

function decodeIndexRow([name, verdictDigits, clusterIndexes, newClusterIndexes], number) {
  return { number, name, verdictDigits, clusterIndexes, newClusterIndexes };
}

function decodeValueTable({ sides, rows, cut }) {
  return { sides, rows: rows.map(([path, values]) => ({ path, values })), isTruncated: cut };
}

function decodeCluster(cluster, index) {
  const example = cluster.example && {
    ...cluster.example,
    finding: decodeFinding(cluster.example.finding),
  };
  return { ...cluster, index, example };
}

/** Return a `FindingEntry` with its omitted defaults filled in, and objects in place of tuples. */
function decodeFinding(encoded) {
  const { key, title, detail, size, engines, passes, page, excerpt, error, table } = encoded;
  return {
    key,
    title,
    detail,
    size,
    engines,
    passes,
    page,
    excerpt,
    outliers: encoded.outliers ?? [],
    labels: encoded.marks ?? [],
    clusterIndex: encoded.cluster,
    isNew: encoded.new ?? false,
    count: encoded.count ?? 1,
    error: error && { type: error[0], message: error[1] },
    table: table && decodeValueTable(table),
    graphChanges: encoded.graph && decodeValueTable(encoded.graph),
    regions: encoded.regions ?? [],
    files: (encoded.files ?? []).map(([role, engine, path]) => ({ role, engine, path })),
    pageWidths: encoded.widths ?? {},
    exhibitTexts: encoded.texts ?? {},
  };
}

/** Return the JSON evidence of `finding` that has `role`, or null if it is absent or invalid. */
function parseJsonExhibit(finding, role) {
  try {
    return JSON.parse(finding.exhibitTexts[role]);
  } catch {
    return null;
  }
}

/** Return the finding to show first: one with evidence, and among those the largest. */
function chooseBestFinding(findings) {
  const hasFiles = (finding) => finding.files.length > 0;
  return findings.toSorted(
    (left, right) => hasFiles(right) - hasFiles(left) || right.size - left.size,
  )[0];
}

/** Return the clusters in the terminal's order: new ones first, and suspect rounding last. */
function getSortedClusters() {
  return [...CLUSTERS].sort(
    (left, right) =>
      Math.sign(right.newCount) - Math.sign(left.newCount) ||
      left.suspectRounding - right.suspectRounding,
  );
}
