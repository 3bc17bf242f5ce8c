"""Tokenization of a page's text, such that insignificant white space does not change the tokens."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, compress, count, pairwise
from operator import ne

from pdfprobe.probes.text.normalization import (
    CID_PATTERN,
    NON_TEXT_CHARACTERS,
    SPACING_ACCENTS,
    normalize_text,
)

SOFT_HYPHEN = "\xad"

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and ideographs: spaces do not delimit their words.
_UNSPACED_SCRIPTS = (
    r"\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff"
    r"\U00020000-\U0003ffff"
)
_COMBINING_MARK_CODE_POINTS = range(0x300, 0xFE30)
_LINE_SEPARATOR = re.compile("[\r\v\f\u2028\u2029]")
_RIGHT_TO_LEFT_CHARACTER = re.compile("[\u0590-\u08ff]")
# PDFium replaces a hyphen at the end of a line with U+FFFE or U+0002.
_ANY_HYPHEN_MARKER = re.compile(r"(?<=\S)[\x02\ufffe]\n?")
_FFFE_HYPHEN_MARKER = re.compile(r"(?<=\S)\ufffe\n?")
_NON_MARKER_CONTROL_CODE = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f]|(?<!\S)\x02")
_CURRENCY = "[$¢-¥\u20a0-\u20c0]"
# A soft hyphen is not displayed, so in these positions it loses the sign of a number or a range.
_SOFT_HYPHEN_AS_SIGN = re.compile(
    rf"(?<![^\W\d])\xad(?= ?(?:(?:[A-Z]{{0,3}}{_CURRENCY}|[A-Z]{{3}}|\() ?)?[.,]?\d)"
    rf"|(?<=\d[eE])\xad(?=\d)"
    rf"|(?:(?<=\d)|(?<=\d[ %)])|(?<=\d{_CURRENCY})|(?<=\d {_CURRENCY}))\xad(?![^\W\d])"
)
_FRACTION_PREFIX = re.compile(rf"[(\[<=>+±−\xad-]|{_CURRENCY}")
_MAX_DIGITS_AFTER_COMMA = 3

type Line = tuple[str, ...]
"""The tokens of a line."""


@dataclass(frozen=True)
class Tokens:
    """A tokenized page. An `index` is a position in `words`, and a `span` is a range of them."""

    words: list[str]
    """Words, numbers, single punctuation marks, and single characters of unspaced scripts."""
    gaps: list[str]
    """The white space before each token, and after the last.

    The gap after a hyphen ends with SOFT_HYPHEN if the hyphen was a soft hyphen.
    """

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(self.words)

    @cached_property
    def line_boundaries(self) -> list[int]:
        """The index of the first token of each line, followed by the token count."""
        inner_boundaries = [index for index, gap in enumerate(self.gaps[1:-1], 1) if "\n" in gap]
        return [0, *inner_boundaries, len(self.words)]

    @cached_property
    def line_by_span(self) -> dict[range, Line]:
        return {
            range(start, stop): tuple(self.words[start:stop])
            for start, stop in pairwise(self.line_boundaries)
        }

    @cached_property
    def line_numbers(self) -> list[int]:
        """The zero-based line number of each token."""
        return list(accumulate(("\n" in gap for gap in self.gaps[1:-1]), initial=0))

    def get_gap(self, index: int) -> str:
        """Return the white space before the token at `index`."""
        return self.gaps[index].replace(SOFT_HYPHEN, "")

    def get_words(self, span: range) -> list[str]:
        return self.words[span.start : span.stop]

    def get_text(self, span: range) -> str:
        """Return the tokens in `span` with the white space between them."""
        if not span:
            return ""
        remaining_parts = [self.get_gap(index) + self.words[index] for index in span[1:]]
        return self.words[span.start] + "".join(remaining_parts)

    def get_padded_text(self, span: range) -> str:
        """Return the text of `span` with any adjacent white space that starts or ends the page."""
        prefix = self.get_gap(0) if span.start == 0 else ""
        suffix = self.get_gap(span.stop) if span and span.stop == len(self.words) else ""
        return prefix + self.get_text(span) + suffix

    def count_characters(self, span: range) -> int:
        """Return the total length of the tokens in `span`."""
        return sum(map(len, self.get_words(span)))

    def get_line_boundaries(self, start: int, stop: int) -> list[int]:
        """Return the line boundaries in `range(start, stop)`."""
        boundaries = self.line_boundaries
        return boundaries[bisect_left(boundaries, start) : bisect_left(boundaries, stop)]

    def is_line_boundary(self, index: int) -> bool:
        """Return whether `index` is the start of a line or the end of the page."""
        return index in (0, len(self.words)) or "\n" in self.gaps[index]

    def covers_whole_lines(self, span: range) -> bool:
        return self.is_line_boundary(span.start) and self.is_line_boundary(span.stop)

    def is_inside_line(self, span: range) -> bool:
        """Return whether `span` neither contains nor touches a line boundary."""
        return not self.get_line_boundaries(span.start, span.stop + 1)

    def start_on_same_line(self, first_span: range, second_span: range) -> bool:
        return self.line_numbers[first_span.start] == self.line_numbers[second_span.start]

    def is_hyphen_after_letter(self, index: int) -> bool:
        return (
            0 < index < len(self.words)
            and self.words[index] == "-"
            and is_letter(self.words[index - 1][-1])
        )

    def is_ignorable_soft_hyphen(self, index: int) -> bool:
        """Return whether the token is a soft hyphen that cannot be a minus sign or a range dash."""
        next_word = "".join(self.words[index + 1 : index + 2])
        return SOFT_HYPHEN in self.gaps[index + 1] and not next_word[:1].isdecimal()

    def is_leading_decimal_point(self, index: int) -> bool:
        """Return whether the token starts a number such as `.5`, and is not part of a leader."""
        word, next_word = self.words[index], "".join(self.words[index + 1 : index + 2])
        if word not in (".", ",") or not next_word[:1].isdecimal() or self.gaps[index + 1]:
            return False
        if word == "," and len(next_word) > _MAX_DIGITS_AFTER_COMMA:
            return False
        if index == 0:
            return True
        previous_word = self.words[index - 1]
        if self.gaps[index]:
            return previous_word not in (".", ",")
        return _FRACTION_PREFIX.fullmatch(previous_word) is not None

    def is_line_break_hyphen(self, index: int) -> bool:
        """Return whether the token is a hyphen that may exist only because of a line break."""
        return (
            self.is_hyphen_after_letter(index)
            and index + 1 < len(self.words)
            and is_letter(self.words[index + 1][0])
            and (SOFT_HYPHEN in self.gaps[index + 1] or "\n" in self.gaps[index + 1])
        )


type TokensPair = tuple[Tokens, Tokens]
"""The left and the right page."""


def tokenize_text(text: str) -> Tokens:
    """Normalize `text` and split it into tokens."""
    text = _replace_hyphen_markers(_LINE_SEPARATOR.sub("\n", normalize_text(text)))
    # Some fonts map their visible hyphen to the soft hyphen. So it becomes a hyphen token, and the
    # following gap records that it was soft.
    parts = _compile_token_pattern().split(_replace_soft_hyphens(text))
    words, gaps = parts[1::2], parts[::2]
    if SOFT_HYPHEN in text:
        end_offsets = list(accumulate(map(len, parts)))[1::2]
        for index, end_offset in enumerate(end_offsets):
            if text[end_offset - 1] == SOFT_HYPHEN and words[index] == "-":
                gaps[index + 1] += SOFT_HYPHEN
    return Tokens(words, gaps)


def tokenize_verbatim(text: str) -> Tokens:
    """Split `text` at white space only, without normalizing it."""
    parts = re.split(r"(\S+)", text)
    return Tokens(words=parts[1::2], gaps=parts[::2])


def normalize_word(word: str) -> str:
    """Normalize a token from `tokenize_verbatim` as `tokenize_text` would."""
    return normalize_text(word).replace(SOFT_HYPHEN, "-").replace("\ufffe", "-")


def _replace_soft_hyphens(text: str) -> str:
    """Replace each soft hyphen by a hyphen, unless it is in the position of a minus sign."""
    if SOFT_HYPHEN not in text:
        return text
    pieces = _SOFT_HYPHEN_AS_SIGN.split(text)
    return SOFT_HYPHEN.join(piece.replace(SOFT_HYPHEN, "-") for piece in pieces)


def _replace_hyphen_markers(text: str) -> str:
    """Replace PDFium's hyphen markers by a hyphen and a line break."""
    if "\ufffe" not in text and "\x02" not in text:
        return text
    # In text that has other control codes, U+0002 is an unmapped glyph and not a marker.
    if "\x02" in text and _NON_MARKER_CONTROL_CODE.search(text):
        return _FFFE_HYPHEN_MARKER.sub("-\n", text)
    return _ANY_HYPHEN_MARKER.sub("-\n", text)


@cache
def _compile_token_pattern() -> re.Pattern[str]:
    """Return a pattern whose only group matches a token."""
    combining_marks = "".join(
        character
        for character in map(chr, _COMBINING_MARK_CODE_POINTS)
        if unicodedata.category(character)[0] == "M"
    )
    alphanumeric = rf"[^\W_{_UNSPACED_SCRIPTS}]"
    minus_sign = r"(?<![\w)\]-])[-−\xad](?=\d)"
    digit_separator = r"(?<=\d)[.,](?=\d)"
    non_ascii_accents = SPACING_ACCENTS.removeprefix("`")
    mark_or_unmapped_glyph = (
        rf"(?![{_UNSPACED_SCRIPTS}])[{combining_marks}{NON_TEXT_CHARACTERS}{non_ascii_accents}]"
        rf"|{CID_PATTERN}"
    )
    other_word_part = rf"(?![ \n])(?:{minus_sign}|{digit_separator}|{mark_or_unmapped_glyph})"
    return re.compile(rf"((?:{alphanumeric}++|{other_word_part})++|\S)")


def get_common_prefix_length(left: Sequence[str], right: Sequence[str]) -> int:
    """Return the number of leading items that are equal in `left` and `right`."""
    differing_indices = compress(count(), map(ne, left, right, strict=False))
    return next(differing_indices, min(len(left), len(right)))


def get_common_suffix_length(left: Sequence[str], right: Sequence[str]) -> int:
    """Return the number of trailing items that are equal in `left` and `right`."""
    return get_common_prefix_length(left[::-1], right[::-1])


def is_letter(character: str) -> bool:
    """Return whether `character` is a letter or a combining mark."""
    return unicodedata.category(character)[0] in "LM"


def has_right_to_left_script(text: str) -> bool:
    return _RIGHT_TO_LEFT_CHARACTER.search(text) is not None
