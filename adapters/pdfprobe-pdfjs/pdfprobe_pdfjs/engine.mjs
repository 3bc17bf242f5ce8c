// pdf.js as a JSON Lines program for pdfprobe. Usage: node engine.mjs PDFJS_DIST_DIRECTORY

import { readFileSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const MIN_NODE_VERSION = 26;
const POINTS_PER_INCH = 72;
const ROUNDING_TOLERANCE = 1e-6;
const RGB_BYTES = 3;
const RGBA_BYTES = 4;

if (parseInt(process.versions.node) < MIN_NODE_VERSION) {
  console.error(`Node ${MIN_NODE_VERSION} or later is required, got ${process.version}`);
  process.exit(1);
}

const pdfjsDirectory = path.resolve(process.argv[2]);

// pdf.js prints its warnings to stdout, which carries the protocol.
console.log = console.info = console.warn;

function sendMessage(message) {
  return new Promise((resolve) => process.stdout.write(JSON.stringify(message) + "\n", resolve));
}

// pdf.js is replacing its plain objects with Maps, one function at a time, and a Map that is read
// as an object looks empty. So every dictionary that it returns goes through this function.
function convertToMap(dictionary) {
  return dictionary instanceof Map ? dictionary : new Map(Object.entries(dictionary ?? {}));
}

function listOutlineTitles(outlineItems) {
  return (outlineItems ?? []).flatMap((item) => [
    item.title.replace(/[\0-\x1f]/g, " "),
    ...listOutlineTitles(item.items),
  ]);
}

// UTF-8 bytes sort by code point, as pdfprobe's summary does.
function compareByCodePoint(left, right) {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}

// For the other fields, pdf.js has no function with the same meaning.
const fieldReaders = {
  async attachments(document) {
    const files = convertToMap(await document.getAttachments()).values();
    return Array.from(files, (file) => file.rawFilename).sort(compareByCodePoint);
  },
  async bookmarks(document) {
    return listOutlineTitles(await document.getOutline());
  },
  async encrypted(document) {
    const { info } = await document.getMetadata();
    return Boolean(convertToMap(info).get("EncryptFilterName"));
  },
  async page_labels(document) {
    return (await document.getPageLabels()) ?? [];
  },
  async pages(document) {
    return document.numPages;
  },
  async tagged(document) {
    return convertToMap(await document.getMarkInfo()).get("Marked") === true;
  },
};

const domains = {
  async parser(document) {
    const answer = {};
    for (const [name, readField] of Object.entries(fieldReaders)) {
      answer[name] = await readField(document);
    }
    await sendMessage({ answer });
  },

  async renderer(document, request) {
    for await (const page of iteratePages(document, request.max_pages)) {
      const viewport = page.getViewport({ scale: request.dpi / POINTS_PER_INCH });
      // Rounded up, but not because of a floating-point error.
      const width = Math.ceil(viewport.width - ROUNDING_TOLERANCE);
      const height = Math.ceil(viewport.height - ROUNDING_TOLERANCE);
      const target = document.canvasFactory.create(width, height);
      await page.render({ canvasContext: target.context, viewport }).promise;
      const { data } = target.context.getImageData(0, 0, width, height);
      document.canvasFactory.destroy(target);
      await sendMessage({ image: encodePpm(width, height, data).toString("base64") });
    }
  },

  async text(document, request) {
    for await (const page of iteratePages(document, request.max_pages)) {
      const { items } = await page.getTextContent();
      await sendMessage({ page: joinTextItems(items) });
    }
  },
};

async function* iteratePages(document, maxPages) {
  const pageCount = Math.min(document.numPages, maxPages ?? Infinity);
  for (let pageNumber = 1; pageNumber <= pageCount; pageNumber++) {
    const page = await document.getPage(pageNumber);
    yield page;
    page.cleanup();
  }
}

// pdf.js returns positioned text items, and marks most line ends, but not all.
function joinTextItems(items) {
  let text = "";
  let previousItem;
  for (const item of items) {
    if (item.str.trim()) {
      if (previousItem && startsNewLine(previousItem, item)) text += "\n";
      previousItem = item;
    }
    text += item.str;
    if (item.hasEOL) {
      text += "\n";
      previousItem = undefined;
    }
  }
  return text;
}

// Returns whether `item` is rotated, on another baseline, or far back on the same baseline.
// A superscript is none of these.
function startsNewLine(previousItem, item) {
  if (item.dir === "ttb") return false;
  const [directionX, directionY, , , previousX, previousY] = previousItem.transform;
  const [itemDirectionX, itemDirectionY, , , itemX, itemY] = item.transform;
  const deltaX = itemX - previousX;
  const deltaY = itemY - previousY;
  const scale = Math.hypot(directionX, directionY);
  const parallelOffset = (directionX * deltaX + directionY * deltaY) / scale;
  const perpendicularOffset = (directionX * deltaY - directionY * deltaX) / scale;
  const lineHeight = Math.min(previousItem.height, item.height);

  const isRotated = directionX * itemDirectionX + directionY * itemDirectionY <= 0;
  const isOnOtherBaseline = Math.abs(perpendicularOffset) > lineHeight;
  const isFarBack = parallelOffset + item.width < -lineHeight;
  return isRotated || isOnOtherBaseline || isFarBack;
}

// Compressing a PNG would cost more than rendering. pdf.js paints on opaque white, so the alpha
// channel can be dropped.
function encodePpm(width, height, rgba) {
  const header = `P6\n${width} ${height}\n255\n`;
  const ppm = Buffer.allocUnsafe(header.length + RGB_BYTES * width * height);
  let targetIndex = ppm.write(header);
  for (let sourceIndex = 0; sourceIndex < rgba.length; sourceIndex += RGBA_BYTES) {
    ppm[targetIndex] = rgba[sourceIndex];
    ppm[targetIndex + 1] = rgba[sourceIndex + 1];
    ppm[targetIndex + 2] = rgba[sourceIndex + 2];
    targetIndex += RGB_BYTES;
  }
  return ppm;
}

async function openDocument({ domain, pdf, password }) {
  // The canvas would read every installed font, which only rendering needs.
  if (domain !== "renderer") process.env.DISABLE_SYSTEM_FONTS_LOAD = "1";
  const moduleUrl = pathToFileURL(path.join(pdfjsDirectory, "legacy/build/pdf.mjs"));
  const { getDocument } = await import(moduleUrl);
  return getDocument({
    data: new Uint8Array(Buffer.from(pdf, "base64")),
    password,
    cMapUrl: `${pdfjsDirectory}/cmaps/`,
    iccUrl: `${pdfjsDirectory}/iccs/`,
    standardFontDataUrl: `${pdfjsDirectory}/standard_fonts/`,
    wasmUrl: `${pdfjsDirectory}/wasm/`,
    // Older releases can compile parts of a document to JavaScript.
    isEvalSupported: false,
  }).promise;
}

await sendMessage({
  name: "pdfjs",
  version: JSON.parse(readFileSync(path.join(pdfjsDirectory, "package.json"))).version,
  domains: Object.keys(domains),
  fields: Object.keys(fieldReaders),
});
const requestLine = await buffer(process.stdin);
if (requestLine.length) {
  const request = JSON.parse(requestLine);
  try {
    await domains[request.domain](await openDocument(request), request);
    await sendMessage({ done: true });
  } catch (error) {
    const isLocked = error.name === "PasswordException";
    await sendMessage(isLocked ? { locked: true } : { error: String(error) });
  }
}
