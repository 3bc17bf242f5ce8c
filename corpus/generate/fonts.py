"""PDF fonts. Each kind is a font type with an encoding, subset to the characters in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from string import ascii_uppercase

from pdfprobe.corpus.generate.encryption import compute_md5
from pdfprobe.corpus.generate.font_encodings import (
    CodeMap,
    UnrepresentableError,
    assign_ascii_codes,
    assign_consecutive_codes,
    assign_standard_codes,
    make_differences,
    make_to_unicode,
)
from pdfprobe.corpus.generate.glyphs import (
    ASCENT,
    DESCENT,
    FAMILY_NAME,
    FONT_BBOX,
    UNITS_PER_EM,
    get_glyph,
)
from pdfprobe.corpus.generate.objects import Entries, Indirect, Stream, Value, format_numbers
from pdfprobe.corpus.generate.postscript import build_cff_file, build_type1_file, get_glyph_name
from pdfprobe.corpus.generate.truetype import build_truetype_file

_SYMBOLIC_FLAG, _NONSYMBOLIC_FLAG = 4, 32
_SUBSET_TAG_LENGTH = 6
_CID_LENGTH = 2
_COURIER_ADVANCE = 600


@dataclass(frozen=True)
class Font:
    dictionary: Indirect
    codes: CodeMap
    code_length: int = 1
    """In bytes."""
    fixed_advance: int | None = None

    def encode_text(self, text: str) -> bytes:
        return b"".join(self.codes[character].to_bytes(self.code_length) for character in text)

    def measure_advance(self, text: str) -> int:
        """Return the width of `text`, in thousandths of the font size."""
        return sum(self.fixed_advance or get_glyph(character).advance for character in text)


def make_font(kind: str, text: str) -> Font:
    """Return a font that can show `text`, or raise `UnrepresentableError`.

    `kind` is a key of `FONTS`.
    """
    characters = {" ", ".", *text} - {"\n"}
    return _make_subset(kind, "".join(sorted(characters)))


@lru_cache(maxsize=128)
def _make_subset(kind: str, characters: str) -> Font:
    return FONTS[kind](characters)


def _make_width_entries(codes: CodeMap, unit: int = 1) -> Entries:
    width_by_code = {code: get_glyph(character).advance / unit for character, code in codes.items()}
    first_code, last_code = min(width_by_code), max(width_by_code)
    widths = [width_by_code.get(code, 0) for code in range(first_code, last_code + 1)]
    return {"FirstChar": first_code, "LastChar": last_code, "Widths": widths}


def _make_embedding_entries(font_file: Stream, file_key: str, flags: int) -> Entries:
    """Return the entries of a font dictionary whose descriptor has `font_file` at `file_key`."""
    digest = compute_md5(font_file.data)[:_SUBSET_TAG_LENGTH]
    subset_tag = "".join(ascii_uppercase[byte % len(ascii_uppercase)] for byte in digest)
    name = f"{subset_tag}+{FAMILY_NAME}"
    descriptor: Entries = {
        "Type": "FontDescriptor",
        "FontName": name,
        "Flags": flags,
        "FontBBox": FONT_BBOX,
        "ItalicAngle": 0,
        "Ascent": ASCENT,
        "Descent": DESCENT,
        "CapHeight": ASCENT,
        "StemV": 100,
        file_key: font_file,
    }
    return {"Type": "Font", "BaseFont": name, "FontDescriptor": Indirect(descriptor)}


def _make_truetype(codes: CodeMap, encoding: Value = None) -> Font:
    """Return a font that maps to Unicode only by `encoding`, or if that is None, by /ToUnicode."""
    characters = "".join(codes)
    entries: Entries
    if encoding:
        font_file = build_truetype_file(characters)
        entries = {
            **_make_embedding_entries(font_file, "FontFile2", _NONSYMBOLIC_FLAG),
            "Encoding": encoding,
        }
    else:
        font_file = build_truetype_file(characters, symbol_codes=codes)
        entries = {
            **_make_embedding_entries(font_file, "FontFile2", _SYMBOLIC_FLAG),
            "ToUnicode": make_to_unicode(codes),
        }
    return Font(Indirect({**entries, "Subtype": "TrueType", **_make_width_entries(codes)}), codes)


def _make_ascii_truetype(characters: str) -> Font:
    return _make_truetype(assign_ascii_codes(characters))


def _make_standard_truetype(characters: str, encoding: str) -> Font:
    return _make_truetype(assign_standard_codes(characters, encoding), encoding)


def _make_differences_truetype(characters: str) -> Font:
    if max(characters) > "\uffff":
        raise UnrepresentableError("this TrueType font maps no glyph name above U+FFFF")
    codes = assign_consecutive_codes(characters, first_code=64)
    encoding: Entries = {"BaseEncoding": "WinAnsiEncoding", "Differences": make_differences(codes)}
    return _make_truetype(codes, encoding)


def _make_renumbered_truetype(characters: str) -> Font:
    # The narrowest glyph is first, so that code 32 is neither a space nor as wide as one.
    sorted_by_width = sorted(characters, key=lambda character: get_glyph(character).advance)
    return _make_truetype(assign_consecutive_codes("".join(sorted_by_width), first_code=32))


def _make_type1(characters: str) -> Font:
    """Return a font that maps to Unicode only by the encoding inside its font file."""
    codes = assign_ascii_codes(characters)
    entries = _make_embedding_entries(build_type1_file(codes), "FontFile", _SYMBOLIC_FLAG)
    return Font(Indirect({**entries, "Subtype": "Type1", **_make_width_entries(codes)}), codes)


def _make_cff(characters: str) -> Font:
    codes = assign_ascii_codes(characters)
    entries: Entries = {
        **_make_embedding_entries(build_cff_file(characters), "FontFile3", _SYMBOLIC_FLAG),
        "Subtype": "Type1",
        "Encoding": {"Differences": make_differences(codes)},
        "ToUnicode": make_to_unicode(codes),
        **_make_width_entries(codes),
    }
    return Font(Indirect(entries), codes)


def _make_cid(characters: str, first_code: int = 1) -> Font:
    codes = {character: code for code, character in enumerate(characters, first_code)}
    cid_to_gid_map: Value = "Identity"
    if first_code != 1:
        glyph_ids = [0] * first_code + list(range(1, len(characters) + 1))
        cid_to_gid_map = Stream(b"".join(glyph_id.to_bytes(2) for glyph_id in glyph_ids))
    font_file = build_truetype_file(characters)
    embedding_entries = _make_embedding_entries(font_file, "FontFile2", _SYMBOLIC_FLAG)
    descendant: Entries = {
        **embedding_entries,
        "Subtype": "CIDFontType2",
        "CIDSystemInfo": {"Registry": b"Adobe", "Ordering": b"Identity", "Supplement": 0},
        "CIDToGIDMap": cid_to_gid_map,
        "W": [first_code, [get_glyph(character).advance for character in characters]],
    }
    entries: Entries = {
        "Type": "Font",
        "Subtype": "Type0",
        "BaseFont": embedding_entries["BaseFont"],
        "Encoding": "Identity-H",
        "DescendantFonts": [Indirect(descendant)],
        "ToUnicode": make_to_unicode(codes, _CID_LENGTH),
    }
    return Font(Indirect(entries), codes, code_length=_CID_LENGTH)


def _make_type3(characters: str, unit: int = 1) -> Font:
    """Return a Type 3 font whose glyph space has a `unit` in thousandths of the font size."""
    codes = assign_ascii_codes(characters)
    scale = unit / UNITS_PER_EM
    entries: Entries = {
        "Type": "Font",
        "Subtype": "Type3",
        "FontBBox": [edge / unit for edge in FONT_BBOX],
        "FontMatrix": [scale, 0, 0, scale, 0, 0],
        "CharProcs": {
            get_glyph_name(character): _make_glyph_procedure(character, unit)
            for character in characters
        },
        "Encoding": {"Differences": make_differences(codes)},
        "ToUnicode": make_to_unicode(codes),
        "Resources": {},
        **_make_width_entries(codes, unit),
    }
    return Font(Indirect(entries), codes)


def _make_glyph_procedure(character: str, unit: int) -> Stream:
    def format_scaled(*values: int) -> str:
        return format_numbers(*(value / unit for value in values))

    glyph = get_glyph(character)
    lines = [f"{format_scaled(glyph.advance, 0, 0, DESCENT, glyph.advance, ASCENT)} d1"]
    for left, bottom, right, top in glyph.boxes:
        lines.append(f"{format_scaled(left, bottom, right - left, top - bottom)} re")
    if glyph.boxes:
        lines.append("f")
    return Stream("\n".join(lines).encode())


def _make_courier(characters: str) -> Font:
    encoding = "WinAnsiEncoding"
    entries = {"Type": "Font", "Subtype": "Type1", "BaseFont": "Courier", "Encoding": encoding}
    codes = assign_standard_codes(characters, encoding)
    return Font(Indirect(entries), codes, fixed_advance=_COURIER_ADVANCE)


# Each factory takes the characters of the subset.
FONTS: dict[str, Callable[[str], Font]] = {
    "truetype": _make_ascii_truetype,
    "winansi": partial(_make_standard_truetype, encoding="WinAnsiEncoding"),
    "macroman": partial(_make_standard_truetype, encoding="MacRomanEncoding"),
    "differences": _make_differences_truetype,
    "renumbered": _make_renumbered_truetype,
    "type1": _make_type1,
    "cff": _make_cff,
    "cid": _make_cid,
    "cid-mapped": partial(_make_cid, first_code=300),
    "type3": _make_type3,
    "type3-scaled": partial(_make_type3, unit=100),
    "courier": _make_courier,
}
