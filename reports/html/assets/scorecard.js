// The scorecard: a table for each domain and reference, with the sentence that concludes it.

const SCORE_PATTERN = /^[01]\.\d{3}$/;

function renderScorecard({ title, headings, rows, conclusion }) {
  const renderDocumentLink = ({ name, score }) =>
    createElement(
      "a",
      { href: buildDocumentUrl(name), title: name },
      createElement("bdi", name.split("/").at(-1)),
      createElement("small", score),
    );
  const tableRows = rows.map(({ cells: [engine, ...values], worstDocuments }) => [
    createElement("b", engine),
    ...values.map((value, index) => renderScoreCell(value, headings[index + 1])),
    createElement("td.worst", worstDocuments.map(renderDocumentLink)),
  ]);
  return createElement(
    "section.report-section.scorecard.plain",
    createElement("h2", title),
    createElement("p.conclusion", conclusion),
    renderTable([...headings, "worst documents"], tableRows),
  );
}

/** Render a value. A score from 0 to 1 also gets a bar. */
function renderScoreCell(value, heading) {
  const bar =
    SCORE_PATTERN.test(value) &&
    createElement(".score-bar", createElement("span", { style: { width: `${value * 100}%` } }));
  return createElement("td", { "data-heading": heading }, bar, value);
}
