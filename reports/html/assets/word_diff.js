// Rendering of a word diff: hunks that each have a left and a right text, with context.

// Characters of context on each side of a change. `.word-diff .before` in style.css matches this.
const CONTEXT_LENGTH = 30;
const PREVIEW_CONTEXT_LENGTH = 14;

/** Return the word diff of `finding`, or null if it has none in pdfprobe's format. */
function parseWordDiff(finding) {
  const diff = parseJsonExhibit(finding, "words");
  // A file in a plugin's own format is only linked.
  return diff?.hunks?.[0]?.left?.text === undefined ? null : diff;
}

/** For two arrays of characters, flag those that are outside their longest common subsequence. */
function findChangedCharacters(left, right) {
  // lengths[i][j] is the length of the longest common subsequence of left[i…] and right[j…].
  const lengths = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      lengths[i][j] =
        left[i] === right[j]
          ? lengths[i + 1][j + 1] + 1
          : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const leftChanged = left.map(() => true);
  const rightChanged = right.map(() => true);
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    if (left[i] === right[j]) {
      leftChanged[i++] = false;
      rightChanged[j++] = false;
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) {
      i++;
    } else {
      j++;
    }
  }
  return { leftChanged, rightChanged, commonLength: lengths[0][0] };
}

const replaceLineBreaks = (text) => text.replaceAll("\n", "↵ ");

/** Render `characters`, with a `mark` element around each run that `highlightFlags` selects. */
function renderHighlightedText(characters, highlightFlags) {
  const runs = [];
  characters.forEach((character, index) => {
    const isHighlighted = highlightFlags[index] ?? false;
    if (runs.at(-1)?.isHighlighted === isHighlighted) runs.at(-1).text += character;
    else runs.push({ isHighlighted, text: character });
  });
  return runs.map(({ isHighlighted, text }) => {
    const line = replaceLineBreaks(text);
    return isHighlighted ? createElement("mark", line.replaceAll(" ", "␣")) : line;
  });
}

/** Render both texts. If at least half is common, highlight the characters that differ. */
function renderCharacterDiff(leftText, rightText) {
  const left = [...leftText];
  const right = [...rightText];
  const { leftChanged, rightChanged, commonLength } = findChangedCharacters(left, right);
  const areSimilar = commonLength > 0 && commonLength * 2 >= Math.max(left.length, right.length);
  return [
    renderHighlightedText(left, areSimilar ? leftChanged : []),
    renderHighlightedText(right, areSimilar ? rightChanged : []),
  ];
}

/** Return at most `maxLength` characters before and after a change. */
function truncateContext(side, maxLength) {
  const before = [...replaceLineBreaks(side.before)];
  const after = [...replaceLineBreaks(side.after)];
  // Without the ellipsis, `482` truncated from `4821` would look like a lost digit.
  return {
    before: (before.length > maxLength ? "…" : "") + before.slice(-maxLength).join(""),
    after: after.slice(0, maxLength).join("") + (after.length > maxLength ? "…" : ""),
  };
}

/** Render the code points of a short non-ASCII text, which may be a look-alike or lack a glyph. */
function renderCodePoints(text) {
  const isShort = /^.{1,2}$/u.test(text);
  const isPrintableAscii = /^[ -~]*$/.test(text);
  if (!isShort || isPrintableAscii) return null;
  const formatCodePoint = (character) =>
    `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return createElement("span.code-points", [...text].map(formatCodePoint).join(" "));
}

function renderHunk(diff, hunk, contextLength) {
  function renderLine(side, tag, content) {
    const context = truncateContext(side, contextLength);
    return createElement(
      "span.line",
      createElement("bdi.context.before", context.before),
      createElement(
        tag,
        createElement("bdi", content.length > 0 ? content : createElement("i", "nothing")),
      ),
      createElement("bdi.context", context.after),
      renderCodePoints(side.text),
    );
  }
  const [leftContent, rightContent] = renderCharacterDiff(hunk.left.text, hunk.right.text);
  return createElement(
    ".hunk",
    createElement("span.side-name.side0", "− ", diff.left),
    renderLine(hunk.left, "del", leftContent),
    createElement("span.side-name.side1", "+ ", diff.right),
    renderLine(hunk.right, "ins", rightContent),
  );
}

function renderWordDiff(diff) {
  return createElement(
    "section.word-diff",
    { "aria-label": "Word diff" },
    diff.hunks.map((hunk) => renderHunk(diff, hunk, CONTEXT_LENGTH)),
    diff.omitted > 0 && renderNote(`${formatCount(diff.omitted, "smaller change")} left out`),
  );
}

/** Render the largest hunk, with only the context on its own line. */
function renderWordDiffPreview(diff) {
  const getHunkLength = (hunk) => hunk.left.text.length + hunk.right.text.length;
  const limitContextToLine = ({ before, text, after }) => ({
    before: before.split("\n").at(-1),
    text,
    after: after.split("\n")[0],
  });
  const { left, right } = diff.hunks.reduce((largest, hunk) =>
    getHunkLength(hunk) > getHunkLength(largest) ? hunk : largest,
  );
  const hunk = { left: limitContextToLine(left), right: limitContextToLine(right) };
  return renderHunk(diff, hunk, PREVIEW_CONTEXT_LENGTH);
}
