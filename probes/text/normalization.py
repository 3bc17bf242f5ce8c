"""Unicode normalization of extracted text, and the patterns of unmapped glyphs."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

CID_PATTERN = r"\(cid:\d+\)"
NON_TEXT_CHARACTERS = (
    r"\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff"
)
UNMAPPED_GLYPH = re.compile(f"{CID_PATTERN}|[{NON_TEXT_CHARACTERS}]")

# The inclusive code point ranges to which NFKC is applied. Applied to all text, it would also fold
# superscripts, fractions, circled digits and mathematical letters.
_COMPATIBILITY_RANGES = (
    (0x00B5, 0x00B5),  # micro sign
    (0x0132, 0x0133),  # IJ
    (0x01C4, 0x01CC),  # Latin digraphs
    (0x01F1, 0x01F3),
    (0x0587, 0x0587),  # Armenian ligature
    (0x0E33, 0x0E33),  # Thai and Lao AM
    (0x0EB3, 0x0EB3),
    (0x2024, 0x2026),  # leaders and ellipsis
    (0x2E80, 0x2FD5),  # CJK radicals
    (0xFB00, 0xFDFB),  # ligatures, Hebrew and Arabic presentation forms
    (0xFE10, 0xFE19),  # vertical forms
    (0xFE30, 0xFEFC),  # small forms, Arabic presentation forms
    (0xFF01, 0xFFE6),  # full and half width
)
_INVISIBLE_CHARACTERS = (
    "\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)
# Radicals that share a glyph with an ideograph in fonts, but have no Unicode decomposition.
_IDEOGRAPH_BY_RADICAL = dict(
    zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲",
        "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀",
        strict=True,
    )
)
_CUSTOM_REPLACEMENTS = {
    **_IDEOGRAPH_BY_RADICAL,
    **dict.fromkeys(_INVISIBLE_CHARACTERS, ""),
    "\u2010": "-",
    "\u2011": "-",
    "\u2206": "\u0394",  # the glyph name Delta maps to either code point
}
_COMBINING_BY_SPACING_ACCENT = dict(
    zip(
        "`´¨¯¸ˆˇˉˊˋ˘˙˚˛˜˝",
        "\u0300\u0301\u0308\u0304\u0327\u0302\u030c\u0304\u0301\u0300\u0306\u0307\u030a\u0328\u0303\u030b",
        strict=True,
    )
)
SPACING_ACCENTS = "".join(_COMBINING_BY_SPACING_ACCENT)
_SPACING_TO_COMBINING = str.maketrans(_COMBINING_BY_SPACING_ACCENT)
_LOOKALIKE_GROUPS = (
    "'‘’‚‛`´′ʼʻ",
    '"“”„‟″',
    "-‒–—―−\xad",
    "•·∙●◦▪■‧・⋅",
    "*∗",
    "/⁄∕",
    "|∣",
    "~∼˜〜",
    "^ˆ",
)
_LOOKALIKE_TO_CANONICAL = str.maketrans(
    {character: group[0] for group in _LOOKALIKE_GROUPS for character in group}
)
_LONG_MARK_SEQUENCE = re.compile(r"[^\w\s\x00-\u02ff]{30}")
_COMBINING_GRAPHEME_JOINER = "\u034f"


class Accent(NamedTuple):
    """An accent that has been separated from its word."""

    combining_mark: str
    base_indices: set[int]
    """The indices of the letters to which it may belong."""


def normalize_text(text: str) -> str:
    """Return `text` with a single canonical form for all equivalent code point sequences."""
    if text.isascii():
        return text
    pattern, replacements = _build_replacement_table()
    text = pattern.sub(lambda match: replacements[match[0]], text)
    return unicodedata.normalize("NFC", _LONG_MARK_SEQUENCE.sub(_terminate_mark_sequence, text))


@cache
def _build_replacement_table() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return a pattern for the characters to replace, and the replacement of each."""
    replacements = dict(_CUSTOM_REPLACEMENTS)
    for first, last in _COMPATIBILITY_RANGES:
        for character in map(chr, range(first, last + 1)):
            normalized = unicodedata.normalize("NFKC", character)
            if normalized != character:
                # An isolated mark decomposes to a space followed by the mark.
                replacements[character] = normalized.lstrip(" ")
    return re.compile(f"[{''.join(replacements)}]"), replacements


def _terminate_mark_sequence(match: re.Match[str]) -> str:
    """Append a joiner to a sequence of combining marks (stream-safe text format, UAX #15)."""
    # Normalization takes quadratic time in the length of such a sequence.
    if all(unicodedata.category(character)[0] == "M" for character in match[0]):
        return match[0] + _COMBINING_GRAPHEME_JOINER
    return match[0]


def normalize_lookalikes(text: str) -> str:
    """Replace each quote, dash, bullet or similar character by the first of its group."""
    return text.translate(_LOOKALIKE_TO_CANONICAL)


def decompose_accents(text: str) -> str:
    """Return `text` with every accent, spacing or not, as a separate combining mark."""
    return unicodedata.normalize("NFD", text).translate(_SPACING_TO_COMBINING)


def split_accents(word: str) -> tuple[str, list[Accent]]:
    """Return the letters of `word` without their accents, and the accents."""
    letters: list[str] = []
    accents = []
    for character in unicodedata.normalize("NFD", word):
        next_index = len(letters)
        if character in _COMBINING_BY_SPACING_ACCENT:
            combining_mark = _COMBINING_BY_SPACING_ACCENT[character]
            accents.append(Accent(combining_mark, {next_index - 1, next_index}))
        elif unicodedata.combining(character):
            accents.append(Accent(character, {next_index - 1}))
        else:
            letters.append(character)
    for accent in accents:
        for index in accent.base_indices:
            if letters[index : index + 1] == ["ı"]:  # The accent replaces the dot of an i.
                letters[index] = "i"
    return "".join(letters), accents


def are_equal_with_accents_combined(left: str, right: str) -> bool:
    """Return whether two words are equal once each spacing accent is on an adjacent letter."""
    left_letters, left_accents = split_accents(left)
    right_letters, right_accents = split_accents(right)
    if left_letters != right_letters or len(left_accents) != len(right_accents):
        return False
    for left_accent, right_accent in zip(left_accents, right_accents, strict=True):
        if left_accent.combining_mark != right_accent.combining_mark:
            return False
        common_indices = left_accent.base_indices & right_accent.base_indices
        if not any(left_letters[index : index + 1].isalpha() for index in common_indices):
            return False
    return True
