// URLs. The fragment holds all state that a link must preserve: `#/path/segments?query`.

/** Return the fragment for a route, without the empty values of `query`. */
function buildRouteUrl(segments, query = {}) {
  const path = segments.map(encodeURIComponent).join("/");
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return search ? `#/${path}?${search}` : `#/${path}`;
}

function parseCurrentRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  return {
    segments: path.split("/").map(decodeURIComponent),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

/** Return the URL of a document. It has the name, because the line number differs between runs. */
const buildDocumentUrl = (name, query) => buildRouteUrl(["document", name], query);

function buildFindingUrl(documentEntry, finding, query) {
  return buildRouteUrl(["document", documentEntry.name, finding.domain.name, finding.key], query);
}

const buildEvidenceUrl = (path) => `./${path.split("/").map(encodeURIComponent).join("/")}`;
