// The elements of the page viewer that do not depend on its state.

/** Render the panes of a mode, with an outline for each of `regions`. */
function renderViewerPanes({ modeName, sides, regions, controls }) {
  const layers = sides.map(renderPageLayer);
  const labels = sides.map(({ name }, index) =>
    createElement(`span.label.side${index}`, modeName === "overlay" ? `only ${name}` : name),
  );
  const renderOutlines = () =>
    createElement(
      ".outlines",
      regions.map(() => createElement(".outline")),
    );
  if (modeName === "side-by-side") {
    return layers.map((layer, index) =>
      createElement(".pane", layer, renderOutlines(), labels[index]),
    );
  }
  const blend = createElement(".blend", layers);
  return [createElement(".pane", blend, renderOutlines(), labels, controls)];
}

function renderViewerButton(text, key, onclick, accessibleName) {
  const title = `${accessibleName ?? "Key"} (${key})`;
  return createElement(
    "button",
    { type: "button", "data-key": key, title, "aria-label": accessibleName, onclick },
    text,
  );
}

function renderPageLayer({ name, url }, sideIndex) {
  const image = createElement("img", {
    src: url,
    alt: `The page as ${name} draws it`,
    draggable: "false",
  });
  return createElement(
    `.layer.side${sideIndex}`,
    createElement(".page-image", { "data-side": sideIndex }, image),
  );
}

/** Load the image of `side`, and set `side.width` and `side.height` to the rendered page size. */
async function loadPageSize(side) {
  const image = new Image();
  image.src = side.url;
  await image.decode();
  // The image of a very large page is stored downscaled by an integer factor.
  const scale = Math.max(1, Math.round((side.width ?? 0) / image.naturalWidth));
  side.width = image.naturalWidth * scale;
  side.height = image.naturalHeight * scale;
}
