// Text search over documents and clusters. A match must contain every term of the query.

const normalizeText = (text) => text.normalize("NFC").toLowerCase();
const parseSearchTerms = (query) =>
  normalizeText(query ?? "")
    .split(/\s+/)
    .filter(Boolean);
const includesAllTerms = (text, terms) => terms.every((term) => text.includes(term));

function getClusterSearchText(cluster) {
  if (cluster.searchText === undefined) {
    const { error, excerpt } = cluster.example?.finding ?? {};
    const { id, title, domain, outliers, labels, commonProperties } = cluster;
    const parts = [
      id,
      title,
      domain,
      outliers,
      labels,
      commonProperties,
      error?.type,
      error?.message,
      excerpt,
    ];
    cluster.searchText = normalizeText(parts.flat(Infinity).join(" "));
  }
  return cluster.searchText;
}

function getDocumentSearchText(indexRow) {
  indexRow.searchText ??= normalizeText(indexRow.name);
  return indexRow.searchText;
}

/** Return the index rows for which each term is in the name or in one of the row's clusters. */
async function searchDocuments(terms) {
  const rows = await loadIndex();
  if (terms.length === 0) return rows;
  const matchers = terms.map((term) => {
    const clusterMatches = CLUSTERS.map((cluster) => getClusterSearchText(cluster).includes(term));
    return (row) =>
      getDocumentSearchText(row).includes(term) ||
      row.clusterIndexes.some((index) => clusterMatches[index]);
  });
  return rows.filter((row) => matchers.every((matchesRow) => matchesRow(row)));
}
