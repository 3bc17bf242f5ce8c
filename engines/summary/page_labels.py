"""The summary field `page_labels` (ISO 32000-2, 12.4.2)."""

from collections.abc import Iterator, Mapping
from string import ascii_lowercase
from typing import NamedTuple

from pdfprobe.engines.summary.objects import Node, Objects
from pdfprobe.engines.summary.trees import iter_tree_items

_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_ROMAN_SYMBOLS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
# Roman and alphabetic labels grow linearly with the number, so a large /St would exhaust memory.
_MAX_NON_DECIMAL_NUMBER = 25_000


class LabelRange(NamedTuple):
    """The /S, /P and /St entries of a page label dictionary."""

    style: object
    prefix: str
    start: int


def read_page_labels(objects: Objects, tree: Node, page_count: int) -> list[str]:
    """Return one label per page, or an empty list if `tree` is not a number tree."""
    if not objects.is_dictionary(tree):
        return []
    range_by_page_index = {}
    for key, node in iter_tree_items(objects, tree, "Nums"):
        page_index = objects.value(key)
        if isinstance(page_index, int | float):
            entries = objects.dictionary(node)
            start = objects.value(entries.get("St"))
            range_by_page_index[int(page_index)] = LabelRange(
                style=objects.value(entries.get("S")),
                prefix=objects.text(entries.get("P")) or "",
                start=int(start) if isinstance(start, int | float) else 1,
            )
    return list(format_labels(range_by_page_index, page_count))


def format_labels(range_by_page_index: Mapping[int, LabelRange], page_count: int) -> Iterator[str]:
    """Yield one label per page. Each range is keyed by the index of its first page."""
    label_range = LabelRange(style="D", prefix="", start=1)
    first_index = 0
    for page_index in range(page_count):
        if page_index in range_by_page_index:
            label_range = range_by_page_index[page_index]
            first_index = page_index
        number = label_range.start + page_index - first_index
        yield label_range.prefix + _format_number(number, label_range.style)


def _format_number(number: int, style: object) -> str:
    if style not in ("D", "R", "r", "A", "a"):
        return ""
    if style == "D" or number > _MAX_NON_DECIMAL_NUMBER:
        return str(number)
    if number < 1:
        return ""
    numeral = _format_roman(number) if style in ("R", "r") else _format_alphabetic(number)
    return numeral.upper() if style in ("R", "A") else numeral


def _format_roman(number: int) -> str:
    numeral = ""
    for value, symbol in zip(_ROMAN_VALUES, _ROMAN_SYMBOLS, strict=True):
        symbol_count, number = divmod(number, value)
        numeral += symbol * symbol_count
    return numeral


def _format_alphabetic(number: int) -> str:
    cycle_count, letter_index = divmod(number - 1, len(ascii_lowercase))
    return ascii_lowercase[letter_index] * (cycle_count + 1)
