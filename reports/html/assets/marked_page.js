// A word diff beside the image of its page, on which the words of each hunk are marked.

const MAX_TEXT_ZOOM = 1.5;

/** Return `{ file, marks }`, or null unless `finding` has a page image with marks. */
function parsePageMarks(finding) {
  const [file] = getEvidenceFiles(finding, "page");
  const exhibit = parseJsonExhibit(finding, "marks");
  return file && Array.isArray(exhibit?.marks) ? { file, ...exhibit } : null;
}

/** Render both views. Selecting a hunk selects its first mark, and the reverse. */
function renderMarkedPage({ file, width, marks }, wordDiff) {
  const diffElement = renderWordDiff(wordDiff);
  const hunkElements = [...diffElement.querySelectorAll(".hunk")];

  function highlightHunk(markIndex) {
    const selectedElement = hunkElements[marks[markIndex]?.hunk];
    for (const element of hunkElements) {
      element.classList.toggle("selected", element === selectedElement);
    }
    if (selectedElement) scrollWithinParent(selectedElement, diffElement);
  }

  const side = { name: `drawn by ${file.engine}`, url: buildEvidenceUrl(file.path), width };
  const viewer = new PageViewer(
    [side],
    marks.map(({ box }) => box),
    { maxRegionZoom: MAX_TEXT_ZOOM, onSelect: highlightHunk },
  );
  hunkElements.forEach((element, hunkIndex) => {
    const markIndex = marks.findIndex(({ hunk }) => hunk === hunkIndex);
    if (markIndex < 0) return;
    element.classList.add("located");
    element.addEventListener("click", () => viewer.selectRegion(markIndex));
  });
  const note = marks.length === 0 && renderNote(`${file.engine} cannot locate these words.`);
  return [createElement(".marked-page", viewer.element, diffElement), note];
}

/** Scroll only `parent` so that `element` is visible. `scrollIntoView` would scroll the page too. */
function scrollWithinParent(element, parent) {
  const minScrollTop = element.offsetTop + element.offsetHeight - parent.clientHeight;
  parent.scrollTop = Math.min(Math.max(parent.scrollTop, minScrollTop), element.offsetTop);
}
