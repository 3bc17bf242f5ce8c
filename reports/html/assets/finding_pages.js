// The cluster page and the document page. Both have a side list on the left and one finding on the right.

const MAX_LISTED_DOCUMENTS = 200;

/** Render `#/cluster/ID/DOCUMENT_NAME/FINDING_KEY`. The last two segments are optional. */
async function renderClusterPage([clusterId, documentName, findingKey], query, backUrl) {
  const cluster = CLUSTERS.find(({ id }) => id === clusterId);
  if (!cluster) throw new Error("This report has no such cluster.");
  const entry = await loadDocument(documentName ?? cluster.example?.documentName);
  const findings = entry.findings.filter((finding) => finding.clusterIndex === cluster.index);
  if (findings.length === 0) throw new Error("That document is not in this cluster.");
  const selectedFinding =
    findings.find((finding) => getClusterFindingKey(finding) === findingKey) ??
    chooseBestFinding(findings);

  const results = await findClusterResults(query);
  const position = results.findIndex((result) => result.cluster === cluster);
  const buildClusterUrl = (adjacent) => adjacent && buildClusterResultUrl(adjacent, query);
  const header = renderPageHeader({
    title: capitalizeText(cluster.title),
    subtitle: [renderClusterChips(cluster), describeCluster(cluster)],
    backUrl,
    previousUrl: buildClusterUrl(results[position - 1]),
    nextUrl: buildClusterUrl(results[position + 1]),
  });
  const findingLinks = findings.map((finding) => {
    const attributes = {
      href: buildRouteUrl(["cluster", cluster.id, entry.name, getClusterFindingKey(finding)], query),
      "aria-current": toAriaCurrent(finding === selectedFinding),
    };
    return createElement("a.button", attributes, formatPageNumber(finding) || finding.domain.name);
  });
  const detail = createElement(
    "div",
    findings.length > 1 && createElement("nav.pager", { "aria-label": "Findings" }, findingLinks),
    renderFinding(entry, selectedFinding, { isClusterPage: true }),
  );
  return [
    header,
    createElement(".split", renderClusterDocumentList(cluster, entry.number, query), detail),
  ];
}

// A cluster of errors can have findings with the same key in several domains of a document.
const getClusterFindingKey = (finding) => `${finding.domain.name}-${finding.key}`;

/** Render `#/document/NAME/DOMAIN/FINDING_KEY`. The last two segments are optional. */
async function renderDocumentPage([documentName, domainName, findingKey], { engine }, backUrl) {
  const entry = await loadDocument(documentName);
  const findings = entry.findings.filter(({ outliers }) => !engine || outliers.includes(engine));
  const linkedFinding = findings.find(
    ({ domain, key }) => domain.name === domainName && key === findingKey,
  );
  const selectedFinding = domainName ? linkedFinding : selectDefaultFinding(findings);
  const [previous, next] = await findAdjacentDocuments(entry);
  const header = renderPageHeader({
    title: createElement("bdi", entry.name),
    subtitle: [
      formatBytes(entry.bytes),
      entry.sha256 && [" · SHA-256 ", createElement("code", entry.sha256)],
    ],
    backUrl,
    previousUrl: previous && buildDocumentUrl(previous, { engine }),
    nextUrl: next && buildDocumentUrl(next, { engine }),
  });
  const observations = createElement(
    "details.observations",
    { open: selectedFinding ? null : "" },
    createElement("summary", "What each engine answered"),
    renderObservationTable(selectedFinding ? [selectedFinding.domain] : entry.domains),
  );
  const detail = createElement(
    "div",
    domainName &&
      !linkedFinding &&
      createElement("p.warning", { role: "alert" }, "In this run, it has no such finding."),
    selectedFinding && renderFinding(entry, selectedFinding, { isClusterPage: false }),
    observations,
  );
  const list = renderFindingList(entry, { findings, selectedFinding, engine });
  return [header, createElement(".split", list, detail)];
}

/** Return the first new finding, or else the first failing one. One with evidence goes first. */
function selectDefaultFinding(findings) {
  const failingFindings = findings.filter(({ passes }) => !passes);
  const newFindings = failingFindings.filter(({ isNew }) => isNew);
  const candidates = newFindings.length > 0 ? newFindings : failingFindings;
  return candidates.find(({ files }) => files.length > 0) ?? candidates[0];
}

function describeCluster({ findingCount, documentCount, size, commonProperties }) {
  const parts = [formatCount(findingCount, "finding")];
  if (size.max > 1) {
    const maxSize = formatNumber(size.max);
    parts.push(
      size.min === size.max ? `size ${maxSize}` : `sizes ${formatNumber(size.min)} to ${maxSize}`,
    );
  }
  if (documentCount > 1 && commonProperties.length > 0) {
    parts.push(
      `all have ${commonProperties.map(([name, value]) => `${name} “${value}”`).join(", ")}`,
    );
  }
  return parts.join(" · ");
}

function describeFinding(finding) {
  const parts = [
    formatPageNumber(finding),
    finding.detail !== finding.title && finding.detail,
    finding.size > 1 && `size ${formatNumber(finding.size)}`,
    finding.engines.join(", "),
    finding.count > 1 && `the largest of ${formatNumber(finding.count)} that are not listed`,
  ];
  return joinNonEmpty(parts, " · ");
}

function renderPageHeader({ title, subtitle, backUrl, previousUrl, nextUrl }) {
  const renderShortcutLink = (href, key, text) =>
    href && createElement("a.button", { href, "data-key": key, title: `Key (${key})` }, text);
  return createElement(
    "header.page-header",
    createElement(
      "a.button",
      { href: backUrl, "data-key": "Escape", title: "Key (Esc)" },
      "← Back",
    ),
    createElement("div", createElement("h1", title), createElement("p.meta", subtitle)),
    createElement(
      ".actions",
      renderShortcutLink(previousUrl, "p", "‹ Previous"),
      renderShortcutLink(nextUrl, "n", "Next ›"),
    ),
  );
}

function renderListItem({ href, isCurrent }, ...content) {
  return createElement(
    "a.item",
    { href, "data-item": "", "aria-current": toAriaCurrent(isCurrent) },
    content,
  );
}

function scrollToCurrentItem(list) {
  const currentItem = list.querySelector("[aria-current]");
  if (currentItem) list.scrollTop = currentItem.offsetTop - list.clientHeight / 2;
}

/** Render the documents of `cluster` that surround the current one, new documents first. */
function renderClusterDocumentList(cluster, currentNumber, query) {
  const heading = createElement("h3", formatCount(cluster.documentCount, "document"));
  const list = createElement("nav.list", { "aria-label": "Documents" }, heading);
  const clusterText = getClusterSearchText(cluster);
  const nameTerms = parseSearchTerms(query.q).filter((term) => !clusterText.includes(term));
  const isListed = (row) =>
    row.clusterIndexes.includes(cluster.index) &&
    includesAllTerms(getDocumentSearchText(row), nameTerms);
  const isNew = (row) => row.newClusterIndexes.includes(cluster.index);

  function renderRow(row) {
    const href = buildRouteUrl(["cluster", cluster.id, row.name], query);
    return renderListItem(
      { href, isCurrent: row.number === currentNumber },
      createElement("bdi", row.name),
      isNew(row) && renderNewChip(),
    );
  }

  function populateList(indexRows) {
    const rows = indexRows.filter(isListed);
    if (rows.length < cluster.documentCount) {
      setChildren(heading, formatFilteredCount(rows.length, cluster.documentCount, "document"));
    }
    rows.sort((left, right) => isNew(right) - isNew(left));
    const currentPosition = rows.findIndex((row) => row.number === currentNumber);
    const start = Math.max(0, currentPosition - MAX_LISTED_DOCUMENTS / 2);
    list.append(...rows.slice(start, start + MAX_LISTED_DOCUMENTS).map(renderRow));
    if (rows.length > MAX_LISTED_DOCUMENTS) {
      const href = buildRouteUrl(["documents"], { q: cluster.id });
      list.append(createElement("a.item", { href }, "All of them…"));
    }
    scrollToCurrentItem(list);
  }

  // Not awaited, so that the finding appears before the index of a large corpus has loaded.
  loadIndex().then(populateList, (error) => list.append(renderNote(error.message)));
  return list;
}

/** Render the findings of a document by domain, failing ones first. */
function renderFindingList(entry, { findings, selectedFinding, engine }) {
  function renderItem(finding) {
    const title = capitalizeText(finding.title);
    return renderListItem(
      { href: buildFindingUrl(entry, finding, { engine }), isCurrent: finding === selectedFinding },
      finding.passes
        ? createElement("span.allowed", "✓ ", title)
        : createElement("span", "✕ ", title),
      finding.isNew && renderNewChip(),
      createElement("small", formatPageNumber(finding)),
    );
  }
  const groups = entry.domains.map((domain) => {
    const domainFindings = findings.filter((finding) => finding.domain === domain);
    domainFindings.sort((left, right) => left.passes - right.passes);
    return [
      createElement("h3", domain.name, renderVerdict(domain.verdict)),
      domainFindings.map(renderItem),
    ];
  });
  const filterNote =
    engine &&
    createElement(
      "p.note",
      `Only findings of ${engine}. `,
      createElement("a", { href: buildDocumentUrl(entry.name) }, "Show all"),
    );
  return createElement("nav.list", { "aria-label": "Findings" }, filterNote, groups);
}

/** Render a finding. The cluster page already shows its title and chips, so they are omitted there. */
function renderFinding(entry, finding, { isClusterPage }) {
  const cluster = CLUSTERS[finding.clusterIndex];
  const findingUrl = buildFindingUrl(entry, finding);
  const title = isClusterPage
    ? createElement("a", { href: findingUrl }, createElement("bdi", entry.name))
    : capitalizeText(finding.title);
  const chips = [
    finding.passes ? renderChip("✓ allowed", "passing") : renderBaselineChip(finding.isNew),
  ];
  const actions = [renderCopyButton("Copy link", () => new URL(findingUrl, location.href).href)];
  if (!isClusterPage) {
    const outlierPhrase = finding.outliers.length > 1 ? "an outlier" : "the odd one out";
    chips.push(
      renderChip(finding.domain.name),
      finding.outliers.map((engine) => renderChip(`${engine} is ${outlierPhrase}`, "outlier")),
      finding.labels.map((label) => renderChip(label)),
    );
    if (cluster) {
      const href = buildRouteUrl(["cluster", cluster.id, entry.name]);
      actions.unshift(
        createElement(
          "a.button",
          { href },
          `Cluster: ${formatCount(cluster.documentCount, "document")}`,
        ),
      );
    }
  }
  const header = createElement(
    "header",
    createElement(
      "div",
      createElement("h2", title),
      createElement("p.meta", chips, describeFinding(finding)),
    ),
    createElement(".actions", actions),
  );
  return createElement(
    "article.finding",
    header,
    renderEvidence(finding),
    renderCommands(finding, cluster),
  );
}

function renderObservationTable(domains) {
  const rows = domains.flatMap((domain) =>
    domain.sides.map((observation) => [
      domain.name,
      observation.engine,
      observation.status,
      observation.pages && formatNumber(observation.pages),
      createElement("code", observation.signature),
      observation.scores,
      createElement(
        "td.value",
        joinNonEmpty([observation.error, ...(observation.warnings ?? [])], "\n"),
      ),
    ]),
  );
  const headings = ["Domain", "Engine", "Status", "Pages", "Signature", "Scores", "Messages"];
  return renderTable(headings, rows);
}
