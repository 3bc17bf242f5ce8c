// The cards of the clusters that match the overview's filters and search.

const CARDS_PER_BATCH = 60;

/**
 * Return `{ cluster, documentName }` for each cluster that passes the filters and the search.
 * `documentName` is set if a search term matched a document's name instead of the cluster's text.
 */
async function findClusterResults(query) {
  const terms = parseSearchTerms(query.q);
  // Without a search, the overview loads no shard.
  const matchingRows = terms.length > 0 ? await searchDocuments(terms) : [];
  const rowsByCluster = CLUSTERS.map(() => []);
  for (const row of matchingRows) {
    for (const index of row.clusterIndexes) rowsByCluster[index].push(row);
  }
  return getSortedClusters().flatMap((cluster) => {
    if (!passesClusterFilters(cluster, query)) return [];
    const clusterText = getClusterSearchText(cluster);
    const nameTerms = terms.filter((term) => !clusterText.includes(term));
    const findRow = (requiredTerms) => {
      const rows = rowsByCluster[cluster.index].filter((row) =>
        includesAllTerms(getDocumentSearchText(row), requiredTerms),
      );
      return rows.find((row) => row.name === cluster.example?.documentName) ?? rows[0];
    };
    const row = findRow(terms) ?? findRow(nameTerms);
    return row || nameTerms.length === 0 ? [{ cluster, documentName: row?.name }] : [];
  });
}

function passesClusterFilters(cluster, { domain, engine, status }) {
  if (domain && cluster.domain !== domain) return false;
  if (engine && !cluster.outliers.includes(engine)) return false;
  return !status || cluster.newCount > 0 === (status === "new");
}

/** Return the URL of a result. It keeps `query`, so that `n` and `p` stay among the results. */
function buildClusterResultUrl({ cluster, documentName }, query) {
  return buildRouteUrl(["cluster", cluster.id, documentName].filter(Boolean), query);
}

const listOutlierEngines = () =>
  removeDuplicates(CLUSTERS.flatMap((cluster) => cluster.outliers)).sort();

function renderClusterFilters(query) {
  const clusterDomains = new Set(CLUSTERS.map((cluster) => cluster.domain));
  const valuesByKey = {
    status: OVERVIEW.baselineCounts ? ["new", "known"] : [],
    // The domains of the run in their order, then pseudo-domains such as `document`.
    domain: removeDuplicates([...OVERVIEW.domains, ...clusterDomains]).filter((domain) =>
      clusterDomains.has(domain),
    ),
    engine: listOutlierEngines(),
  };
  return Object.entries(valuesByKey).map(([key, values]) =>
    renderFilter({ pageName: "", query, key, values }),
  );
}

async function renderClusterCards(query) {
  const terms = parseSearchTerms(query.q);
  const results = await findClusterResults(query);
  const matchingRows = terms.length > 0 ? await searchDocuments(terms) : [];
  const toolbar = createElement(
    ".toolbar",
    createElement("h2", formatFilteredCount(results.length, CLUSTERS.length, "cluster")),
    renderClusterFilters(query),
    terms.length > 0 &&
      createElement(
        "a",
        { href: buildRouteUrl(["documents"], { q: query.q, engine: query.engine }) },
        `${formatCount(filterByEngine(matchingRows, query.engine).length, "matching document")} →`,
      ),
  );
  const cards = createElement(".cards");
  const showMoreButton = appendInBatches({
    container: cards,
    items: results,
    renderItem: (result) => renderClusterCard(result, query),
    batchSize: CARDS_PER_BATCH,
  });
  const emptyMessage = CLUSTERS.length > 0 ? "No cluster matches." : "No finding fails the rules.";
  return createElement(
    "section.clusters",
    toolbar,
    cards,
    showMoreButton,
    results.length === 0 && createElement("p.empty", emptyMessage),
  );
}

/** Render the evidence of the document that a search matched, or else of the cluster's example. */
function renderCardPreview({ cluster, documentName }) {
  const { example } = cluster;
  if (!documentName || documentName === example?.documentName) {
    return createElement(".preview", example && renderEvidencePreview(example.finding));
  }
  const preview = createElement(".preview");
  loadDocument(documentName).then(
    ({ findings }) => {
      const clusterFindings = findings.filter(({ clusterIndex }) => clusterIndex === cluster.index);
      setChildren(preview, renderEvidencePreview(chooseBestFinding(clusterFindings)));
    },
    (error) => setChildren(preview, renderNote(error.message)),
  );
  return preview;
}

function renderClusterCard(result, query) {
  const { cluster, documentName = cluster.example?.documentName } = result;
  const finding = cluster.example?.finding;
  // With a single document, findings and pages are more informative than documents and names.
  const isSingleDocument = OVERVIEW.shards.documentCount === 1;
  const exampleLocation =
    isSingleDocument && finding?.page ? formatPageNumber(finding) : documentName;
  let countText = isSingleDocument
    ? formatCount(cluster.findingCount, "finding")
    : formatCount(cluster.documentCount, "document");
  if (cluster.newCount > 0 && cluster.newCount < cluster.documentCount) {
    countText = `${formatNumber(cluster.newCount)} new of ${countText}`;
  }
  return createElement(
    "a.card",
    { href: buildClusterResultUrl(result, query), "data-item": "" },
    renderCardPreview(result),
    createElement(
      ".card-body",
      createElement("h3", capitalizeText(cluster.title)),
      createElement("p.meta", renderClusterChips(cluster)),
      createElement(
        "p.card-footer",
        createElement("b", countText),
        createElement("bdi", exampleLocation),
      ),
    ),
  );
}
