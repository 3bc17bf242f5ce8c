// Pan and zoom gestures: dragging, pinching with two fingers or on a touchpad, and Ctrl with the wheel.

const MAX_WHEEL_DELTA = 40;
const WHEEL_ZOOM_DIVISOR = 100;
const WHEEL_LINE_PIXELS = 16;

/**
 * Call `onPan(deltaX, deltaY)`, `onZoom(factor, point)` and `onDividerDrag(point)` for the gestures
 * on `element`. All values are in client coordinates.
 */
function addGestureListeners(element, { onPan, onZoom, onDividerDrag }) {
  const pointsById = new Map();
  let isDraggingDivider = false;
  let previousGestureScale = 1;
  const getPoint = (event) => ({ x: event.clientX, y: event.clientY });

  /** Return the midpoint and the distance of the first two pointers. */
  function measurePointers() {
    const [first, second = first] = pointsById.values();
    return {
      x: (first.x + second.x) / 2,
      y: (first.y + second.y) / 2,
      distance: Math.hypot(first.x - second.x, first.y - second.y),
    };
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointsById.set(event.pointerId, getPoint(event));
    isDraggingDivider = pointsById.size === 1 && event.target.closest(".divider") !== null;
    // A touch is captured implicitly.
    if (event.pointerType !== "touch") element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!pointsById.has(event.pointerId)) return;
    const before = measurePointers();
    pointsById.set(event.pointerId, getPoint(event));
    const after = measurePointers();
    if (isDraggingDivider) return onDividerDrag(after);
    onPan(after.x - before.x, after.y - before.y);
    if (before.distance > 0 && after.distance > 0) onZoom(after.distance / before.distance, after);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => pointsById.delete(event.pointerId));
  }

  function handleWheel(event) {
    // A plain wheel event scrolls the report. A touchpad pinch arrives as one with `ctrlKey`.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    const pixels = event.deltaY * (isInPixels ? 1 : WHEEL_LINE_PIXELS);
    const delta = clampValue(pixels, -MAX_WHEEL_DELTA, MAX_WHEEL_DELTA);
    onZoom(Math.exp(-delta / WHEEL_ZOOM_DIVISOR), getPoint(event));
  }
  element.addEventListener("wheel", handleWheel, { passive: false });

  // Safari reports a touchpad pinch with these events instead. On a touchscreen it sends both kinds.
  for (const type of ["gesturestart", "gesturechange"]) {
    element.addEventListener(type, (event) => {
      event.preventDefault();
      if (type === "gesturechange" && pointsById.size < 2) {
        onZoom(event.scale / previousGestureScale, getPoint(event));
      }
      previousGestureScale = event.scale;
    });
  }
}
