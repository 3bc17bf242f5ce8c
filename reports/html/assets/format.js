// Formatting of numbers and text.

const KIB = 2 ** 10;
const MIB = 2 ** 20;
// Control, format and unassigned characters except "\n", and line and paragraph separators.
const INVISIBLE_CHARACTER = /[^\P{C}\n]|[\p{Zl}\p{Zp}]/gu;

/** Return `value` as a string in which each invisible character is written as `\u{hex}`. */
function escapeInvisible(value) {
  return String(value).replace(
    INVISIBLE_CHARACTER,
    (character) => `\\u{${character.codePointAt(0).toString(16)}}`,
  );
}

const formatNumber = (value) => value.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatIdentifier = (identifier) => identifier.replaceAll("_", " ");
const formatPageNumber = (finding) => (finding.page ? `page ${finding.page}` : "");
const capitalizeText = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const joinNonEmpty = (parts, separator) => parts.filter(Boolean).join(separator);

/** Return "3 of 12 documents", or "12 documents" if `count` equals `total`. */
function formatFilteredCount(count, total, noun) {
  const totalText = formatCount(total, noun);
  return count === total ? totalText : `${formatNumber(count)} of ${totalText}`;
}

/** Return `count / total` rounded down to 0.1%, so that 100% means that they are equal. */
function formatPercentage(count, total) {
  return `${Math.floor((count * 1000) / total) / 10}%`;
}

function formatBytes(byteCount) {
  if (byteCount < KIB) return `${byteCount} B`;
  if (byteCount < MIB) return `${Math.round(byteCount / KIB)} KiB`;
  return `${(byteCount / MIB).toFixed(1)} MiB`;
}
