// Small interface components that several pages use.

const COPY_FEEDBACK_MS = 1500;
const VERDICT_SYMBOLS = {
  error: "✕",
  unstable: "↻",
  different: "≠",
  unanswered: "?",
  recorded: "•",
  equivalent: "≈",
  identical: "=",
};

const renderNote = (text) => createElement("p.note", text);
const renderChip = (text, className = "") => createElement(`span.chip.${className}`, text);
const renderNewChip = () => renderChip("★ new", "new");

/** Render "new" or "known", or nothing if the run has no baseline. */
function renderBaselineChip(isNew) {
  if (!OVERVIEW.baselineCounts) return null;
  return isNew ? renderNewChip() : renderChip("known");
}

function renderClusterChips(cluster) {
  return [
    renderBaselineChip(cluster.newCount > 0),
    renderChip(cluster.domain),
    cluster.outliers.map((engine) => renderChip(engine, "outlier")),
    // If the cluster has a direction, the first label describes it.
    cluster.labels.map((label, index) =>
      renderChip(label, index === 0 && cluster.direction ? cluster.direction : ""),
    ),
  ];
}

function renderVerdictSymbol(verdict) {
  return createElement(
    `span.symbol.${verdict}`,
    { "aria-hidden": "true" },
    VERDICT_SYMBOLS[verdict],
  );
}

function renderVerdict(verdict) {
  return createElement(`span.verdict.${verdict}`, renderVerdictSymbol(verdict), verdict);
}

function renderTableHead(headings) {
  const cells = headings.map((heading) => createElement("th", { scope: "col" }, heading));
  return createElement("thead", createElement("tr", cells));
}

/** Render a table. Each cell of `rows` is a `td` element or the content for one. */
function renderTable(headings, rows) {
  const renderCell = (cell) => (cell?.tagName === "TD" ? cell : createElement("td", cell));
  const body = createElement(
    "tbody",
    rows.map((row) => createElement("tr", row.map(renderCell))),
  );
  return createElement(".scroll", createElement("table.grid", renderTableHead(headings), body));
}

/** Append the first `batchSize` items to `container`, and return a button that appends more. */
function appendInBatches({ container, items, renderItem, batchSize }) {
  let renderedCount = 0;
  const button = createElement("button.show-more", { type: "button", onclick: appendBatch });
  function appendBatch() {
    const batch = items.slice(renderedCount, renderedCount + batchSize);
    container.append(...batch.map(renderItem));
    renderedCount += batch.length;
    button.hidden = renderedCount === items.length;
    button.textContent = `Show more (${formatNumber(items.length - renderedCount)} left)`;
  }
  appendBatch();
  return button;
}

/** Render a button that copies `getText()`, or selects `fallbackElement` if the browser refuses. */
function renderCopyButton(label, getText, fallbackElement) {
  const button = createElement("button", { type: "button", onclick: copyText }, label);
  async function copyText() {
    try {
      await navigator.clipboard.writeText(getText());
      button.textContent = "Copied";
    } catch {
      if (fallbackElement) getSelection().selectAllChildren(fallbackElement);
      button.textContent = "Copy it manually";
    }
    setTimeout(() => (button.textContent = label), COPY_FEEDBACK_MS);
  }
  return button;
}

/** Render a link for each of `values` that toggles it as `query[key]`, unless there is no choice. */
function renderFilter({ pageName, query, key, values, labels = {} }) {
  if (values.length < 2 && !query[key]) return null;
  const links = values.map((value) => {
    const isActive = query[key] === value;
    const attributes = {
      href: buildRouteUrl([pageName], { ...query, [key]: isActive ? "" : value }),
      "data-filter": `${key}=${value}`,
      "aria-current": toAriaCurrent(isActive),
    };
    return createElement(
      "a.button",
      attributes,
      Object.hasOwn(labels, value) ? labels[value] : value,
    );
  });
  return createElement(".segments", { role: "group", "aria-label": key }, links);
}
