// A viewer that shows one image of a page, or compares two in five modes.
// An image from file:// cannot be read back from a canvas, so CSS does all blending.

const VIEWER_MODES = [
  { className: "side-by-side", label: "Side by side" },
  { className: "swipe", label: "Swipe" },
  { className: "blink", label: "Blink" },
  { className: "overlay", label: "Overlay" },
  { className: "difference", label: "Difference" },
];
const MAX_ZOOM = 24;
const MAX_REGION_ZOOM = 4;
const MIN_PIXELATED_ZOOM = 2;
const ZOOM_STEP = 1.5;
// In screen pixels. The first two are totals for both edges.
const PAGE_MARGIN = 24;
const REGION_MARGIN = 120;
const MAX_EMPTY_EDGE = 40;
const OUTLINE_PADDING = 6;

const clampValue = (value, min, max) => Math.min(Math.max(value, min), max);

class PageViewer {
  /**
   * `sides` has one or two `{ name, url, width }` objects. Each of `regions` is `[left, top, right,
   * bottom]`, in the pixels of those widths. `onSelect` receives the selected region's index.
   */
  constructor(sides, regions, { maxRegionZoom = MAX_REGION_ZOOM, onSelect = () => {} } = {}) {
    Object.assign(this, { sides, regions, maxRegionZoom, onSelect });
    this.modes = sides.length === 2 ? VIEWER_MODES : VIEWER_MODES.slice(0, 1);
    // null selects the whole page.
    this.regionIndex = regions.length > 0 && !preferences.showWholePage ? 0 : null;
    this.swipePercent = 50;
    this.pane = null; // null until the images have loaded.
    this.viewport = createElement(".viewport");
    addGestureListeners(this.viewport, {
      onPan: (deltaX, deltaY) => this.panBy(deltaX, deltaY),
      onZoom: (factor, point) => this.zoomBy(factor, this.convertToAnchor(point)),
      onDividerDrag: ({ x }) => {
        const { left, width } = this.pane.getBoundingClientRect();
        this.setSwipePercent(((x - left) / width) * 100);
      },
    });
    this.element = createElement(
      "section.viewer",
      { "aria-label": "Pages" },
      this.renderToolbar(),
      this.viewport,
    );
    const message = "The images are missing. Keep the directory evidence/ next to this page.";
    Promise.all(sides.map(loadPageSize)).then(
      // The observer also fires once at the start, which draws the first frame.
      () => new ResizeObserver(() => this.handleResize()).observe(this.viewport),
      () => setChildren(this.viewport, createElement("p.empty", message)),
    );
  }

  renderToolbar() {
    this.modeButtons = this.modes.map((mode, index) =>
      renderViewerButton(mode.label, String(index + 1), () => this.selectMode(mode)),
    );
    this.regionButton = renderViewerButton("", "r", () => this.selectNextRegion());
    this.wholePageButton = renderViewerButton("Whole page", "z", () => this.toggleWholePage());
    this.outlineButton = renderViewerButton("Marks", "m", () => this.toggleOutlines());
    return createElement(
      ".toolbar",
      this.modes.length > 1 && createElement(".segments", this.modeButtons),
      this.regions.length > 0 &&
        createElement(".segments", this.regionButton, this.wholePageButton, this.outlineButton),
      createElement(
        ".segments",
        renderViewerButton("−", "-", () => this.zoomBy(1 / ZOOM_STEP), "Zoom out"),
        renderViewerButton("+", "+", () => this.zoomBy(ZOOM_STEP), "Zoom in"),
        renderViewerButton("Fit", "0", () => this.resetZoom()),
      ),
    );
  }

  handleResize() {
    if (!this.viewport.isConnected) return;
    if (this.pane) this.updateLayout();
    else this.renderPanes();
  }

  selectMode({ className }) {
    updatePreferences({ viewerMode: className });
    if (this.pane) this.renderPanes();
  }

  /** Render the preferred mode. Only the first call sets the zoom and the center. */
  renderPanes() {
    const { sides, regions, modes } = this;
    const mode = modes.find(({ className }) => className === preferences.viewerMode) ?? modes[0];
    this.modeButtons.forEach((button, index) =>
      button.setAttribute("aria-pressed", modes[index] === mode),
    );
    this.viewport.className = `viewport ${mode.className}`;
    const controls = mode.className === "swipe" && this.renderSwipeControls();
    const panes = renderViewerPanes({ modeName: mode.className, sides, regions, controls });
    setChildren(this.viewport, panes);
    const isFirstRender = this.pane === null;
    this.pane = panes[0];
    this.setSwipePercent(this.swipePercent);
    if (isFirstRender) this.zoomToSelection();
    else this.updateLayout();
  }

  renderSwipeControls() {
    const slider = createElement("input.slider", {
      type: "range",
      min: 0,
      max: 100,
      value: this.swipePercent,
      "aria-label": "Swipe",
      oninput: () => this.setSwipePercent(slider.valueAsNumber),
    });
    return [createElement(".divider", createElement("span", "◂ ▸")), slider];
  }

  setSwipePercent(percent) {
    this.swipePercent = clampValue(percent, 0, 100);
    this.viewport.style.setProperty("--split", `${this.swipePercent}%`);
    const slider = this.viewport.querySelector(".slider");
    if (slider) slider.value = this.swipePercent;
  }

  /** Center the selected region or the whole page, at the preferred zoom or else to fit. */
  zoomToSelection() {
    if (!this.pane) return;
    const { clientWidth, clientHeight } = this.pane;
    const pageWidth = Math.max(...this.sides.map((side) => side.width));
    const pageHeight = Math.max(...this.sides.map((side) => side.height));
    const isWholePage = this.regionIndex === null;
    const [left, top, right, bottom] = this.regions[this.regionIndex] ?? [
      0,
      0,
      pageWidth,
      pageHeight,
    ];

    const computeFitZoom = (width, height, margin) =>
      Math.min((clientWidth - margin) / width, (clientHeight - margin) / height);
    const pageZoom = computeFitZoom(pageWidth, pageHeight, PAGE_MARGIN);
    const selectionZoom = computeFitZoom(
      right - left,
      bottom - top,
      isWholePage ? PAGE_MARGIN : REGION_MARGIN,
    );
    this.minZoom = pageZoom / 2;
    const fitZoom = Math.max(pageZoom, Math.min(selectionZoom, this.maxRegionZoom));
    this.zoom = clampValue(preferences.zoom ?? fitZoom, this.minZoom, MAX_ZOOM);
    this.center = {
      x: this.constrainCenter((left + right) / 2, pageWidth, clientWidth),
      y: this.constrainCenter((top + bottom) / 2, pageHeight, clientHeight),
    };

    this.regionButton.textContent = `Region ${(this.regionIndex ?? 0) + 1} of ${this.regions.length}`;
    this.regionButton.setAttribute("aria-pressed", !isWholePage);
    this.wholePageButton.setAttribute("aria-pressed", isWholePage);
    this.onSelect(this.regionIndex);
    this.updateLayout();
  }

  /** On one axis, move `center` so that at most MAX_EMPTY_EDGE is visible outside the page. */
  constrainCenter(center, pageLength, paneLength) {
    const halfVisibleLength = (paneLength / 2 - MAX_EMPTY_EDGE) / this.zoom;
    if (2 * halfVisibleLength >= pageLength) return pageLength / 2;
    return clampValue(center, halfVisibleLength, pageLength - halfVisibleLength);
  }

  /** Position the images and the outlines for the current zoom and center. */
  updateLayout() {
    if (!this.pane) return;
    const { zoom, center, pane } = this;
    const originX = pane.clientWidth / 2 - center.x * zoom;
    const originY = pane.clientHeight / 2 - center.y * zoom;
    function positionElement(element, [left, top, right, bottom], padding) {
      element.style.left = `${Math.round(originX + left * zoom) - padding}px`;
      element.style.top = `${Math.round(originY + top * zoom) - padding}px`;
      element.style.width = `${(right - left) * zoom + 2 * padding}px`;
      element.style.height = `${(bottom - top) * zoom + 2 * padding}px`;
    }
    for (const pageImage of this.viewport.querySelectorAll(".page-image")) {
      const { width, height } = this.sides[pageImage.dataset.side];
      positionElement(pageImage, [0, 0, width, height], 0);
    }
    for (const outlines of this.viewport.querySelectorAll(".outlines")) {
      outlines.hidden = !preferences.showOutlines;
      this.regions.forEach((region, index) => {
        positionElement(outlines.children[index], region, OUTLINE_PADDING);
        outlines.children[index].classList.toggle("selected", index === this.regionIndex);
      });
    }
    this.outlineButton.setAttribute("aria-pressed", preferences.showOutlines);
    this.viewport.classList.toggle("pixelated", zoom >= MIN_PIXELATED_ZOOM);
  }

  /** Select a region, or the whole page for null. Changing between the two resets the zoom. */
  selectRegion(regionIndex) {
    const showWholePage = regionIndex === null;
    if (showWholePage !== (this.regionIndex === null)) {
      updatePreferences({ showWholePage, zoom: null });
    }
    this.regionIndex = regionIndex;
    this.zoomToSelection();
  }

  selectNextRegion() {
    this.selectRegion(this.regionIndex === null ? 0 : (this.regionIndex + 1) % this.regions.length);
  }

  toggleWholePage() {
    this.selectRegion(this.regionIndex === null ? 0 : null);
  }

  resetZoom() {
    updatePreferences({ zoom: null });
    this.zoomToSelection();
  }

  toggleOutlines() {
    updatePreferences({ showOutlines: !preferences.showOutlines });
    this.updateLayout();
  }

  /** Zoom around `anchor`, which is in screen pixels from the center of the pane. */
  zoomBy(factor, anchor = { x: 0, y: 0 }) {
    if (!this.pane) return;
    const zoom = clampValue(this.zoom * factor, this.minZoom, MAX_ZOOM);
    this.center = {
      x: this.center.x + anchor.x / this.zoom - anchor.x / zoom,
      y: this.center.y + anchor.y / this.zoom - anchor.y / zoom,
    };
    this.zoom = zoom;
    updatePreferences({ zoom });
    this.updateLayout();
  }

  panBy(deltaX, deltaY) {
    if (!this.pane) return;
    this.center = { x: this.center.x - deltaX / this.zoom, y: this.center.y - deltaY / this.zoom };
    this.updateLayout();
  }

  /** Convert a point in client coordinates to an offset from the center of its pane. */
  convertToAnchor({ x, y }) {
    const pane = document.elementFromPoint(x, y)?.closest(".pane") ?? this.viewport;
    const { left, top, width, height } = pane.getBoundingClientRect();
    return { x: x - left - width / 2, y: y - top - height / 2 };
  }
}
