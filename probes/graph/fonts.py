"""What the graph needs of a font: its entries apart from the subset, and its text and widths."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pdfprobe.probes.graph.filters import DecodeError, decode_stream
from pdfprobe.probes.graph.harmless import FONT_SUBSET_KEYS
from pdfprobe.probes.graph.model import Entries, Stream, as_dict, as_list, get_text, is_number
from pdfprobe.probes.graph.operators import iter_operators

_SUBSET_TAG = re.compile(r"(?<=^/)[A-Z]{6}\+")
_PROGRAM_KEYS = "FontFile", "FontFile2", "FontFile3", "CharProcs"
_MAX_FONT_DEPTH = 3
_GLYPH_UNITS = 1000
# Standard fonts have no /Widths. These approximate Helvetica, in thousandths of the font size.
_DEFAULT_WIDTH, _MONOSPACE_WIDTH = 556, 600
_ESTIMATED_WIDTH_BY_CODE = {
    **dict.fromkeys(b"ABCDEFGHKLNOPQRSTUVXYZ", 700),
    **dict.fromkeys(b"mwMW", 830),
    **dict.fromkeys(b" !',./:;I[]fijlrt()-|", 270),
}


class Font:
    """The font dictionary `entries`."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self._is_composite = entries.get("Subtype") == "/Type0"
        descendants = as_list(entries.get("DescendantFonts"))
        self._base_font = as_dict(descendants[0]) if descendants else entries

    @cached_property
    def description(self) -> Entries:
        """The entries that all subsets share, with `Embedded` and `ToUnicode` as flags."""
        holders = self._base_font, as_dict(self._base_font.get("FontDescriptor"))
        programs = [holder.get(key) for holder in holders for key in _PROGRAM_KEYS]
        is_embedded = any(
            program.raw_data != b"" if isinstance(program, Stream) else isinstance(program, dict)
            for program in programs
        )
        flags = {"Embedded": is_embedded, "ToUnicode": "ToUnicode" in self._entries}
        return as_dict(_remove_subset_entries(self._entries, 0)) | flags

    @property
    def name(self) -> str:
        return get_font_name(self.description)

    def split_codes(self, string: bytes) -> Sequence[int]:
        if not self._is_composite:
            return string
        return [int.from_bytes(string[index : index + 2]) for index in range(0, len(string), 2)]

    def measure_width(self, codes: Sequence[int]) -> float:
        """Return the advance of `codes` at a font size of 1."""
        width_by_code, default_width = self._widths
        return sum(width_by_code.get(code, default_width) for code in codes) * self._glyph_scale

    def decode_text(self, codes: Sequence[int]) -> str:
        """Map `codes` through /ToUnicode, since a subset assigns them in order of use."""
        characters = []
        for code in codes:
            index = bisect_right(self._unicode_ranges, code, key=lambda item: item[0]) - 1
            first, last, text = self._unicode_ranges[index] if index >= 0 else (0, -1, "")
            if code > last or not text:
                characters.append(chr(code))
            else:
                characters.append(text[:-1] + chr(min(ord(text[-1]) + code - first, 0x10FFFF)))
        return "".join(characters).encode("utf-8", "backslashreplace").decode()

    @cached_property
    def _glyph_scale(self) -> float:
        matrix = as_list(self._entries.get("FontMatrix"))
        return float(matrix[0]) if matrix and is_number(matrix[0]) else 1 / _GLYPH_UNITS

    @cached_property
    def _widths(self) -> tuple[dict[int, Any], Any]:
        """The width by code, and the default width."""
        font = self._base_font
        if not self._is_composite and "Widths" not in font:
            if "Courier" in self.name:
                return {}, _MONOSPACE_WIDTH
            return _ESTIMATED_WIDTH_BY_CODE, _DEFAULT_WIDTH
        items = as_list(font.get("W")) or [font.get("FirstChar"), font.get("Widths")]
        width_by_code: dict[int, Any] = {}
        index = 0
        while index < len(items):
            match items[index : index + 3]:
                case [int(first), list(widths), *_]:
                    width_by_code.update(enumerate(widths, first))
                    index += 2
                case [int(first), int(last), width] if 0 <= first <= last <= 0xFFFF:
                    width_by_code.update(dict.fromkeys(range(first, last + 1), width))
                    index += 3
                case _:
                    break
        default_width = font.get("DW", _GLYPH_UNITS) if self._is_composite else 0
        valid_widths = {code: width for code, width in width_by_code.items() if is_number(width)}
        return valid_widths, default_width if is_number(default_width) else _GLYPH_UNITS

    @cached_property
    def _unicode_ranges(self) -> list[tuple[int, int, str]]:
        """The first code, the last code and the first text of each range, sorted."""
        stream = self._entries.get("ToUnicode")
        try:
            data = decode_stream(stream).data if isinstance(stream, Stream) else b""
        except DecodeError:
            return []
        ranges: list[tuple[Any, Any, Any]] = []
        for operator, operands in iter_operators(data):
            if operator == b"endbfchar":
                ranges += zip(operands[::2], operands[::2], operands[1::2], strict=False)
            elif operator == b"endbfrange":
                ranges += zip(operands[::3], operands[1::3], operands[2::3], strict=False)
        parsed_ranges = []
        for first, last, target in ranges:
            if not isinstance(first, bytes) or not isinstance(last, bytes):
                continue
            first_code = int.from_bytes(first)
            if isinstance(target, bytes):
                parsed_ranges.append((first_code, int.from_bytes(last), _decode_target(target)))
            for code, item in enumerate(as_list(target), first_code):
                parsed_ranges.append((code, code, _decode_target(item)))
        return sorted(parsed_ranges)


def get_font_name(description: Entries) -> str:
    """Return the name in a `Font.description`."""
    descriptor = as_dict(description.get("FontDescriptor"))
    return get_text(description.get("BaseFont", descriptor.get("FontName"))) or "unnamed"


def _decode_target(target: Any) -> str:
    return target.decode("utf-16-be", "replace") if isinstance(target, bytes) else ""


def _remove_subset_entries(value: Any, depth: int) -> Any:
    if depth > _MAX_FONT_DEPTH or not isinstance(value, dict) or isinstance(value, Stream):
        return value
    entries = {key: child for key, child in value.items() if key not in FONT_SUBSET_KEYS}
    for key, child in entries.items():
        if key in ("BaseFont", "FontName") and isinstance(child, str):
            entries[key] = _SUBSET_TAG.sub("", child)
        elif key in ("FontDescriptor", "Encoding"):
            entries[key] = _remove_subset_entries(child, depth + 1)
        elif key == "DescendantFonts" and isinstance(child, list):
            entries[key] = [_remove_subset_entries(font, depth + 1) for font in child]
    return entries
