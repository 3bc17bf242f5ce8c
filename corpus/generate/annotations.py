"""Annotations and form fields for a `Page`. All but links and notes have an appearance stream."""

from pdfprobe.corpus.generate.fonts import make_font
from pdfprobe.corpus.generate.objects import (
    Entries,
    Stream,
    encode_text_string,
    format_number,
    format_numbers,
)
from pdfprobe.corpus.generate.spacing import FONT_NAME, make_text_operators

type Rect = tuple[float, float, float, float]

ICON_RECT: Rect = (20, 20, 44, 44)
_DEFAULT_RECT: Rect = (20, 20, 120, 44)
_PRINT_FLAG = 4


def make_link(uri: str, rect: Rect = _DEFAULT_RECT) -> Entries:
    return {
        **_make_annotation("Link", rect),
        "Border": [0, 0, 0],
        "A": {"S": "URI", "URI": uri.encode()},
    }


def make_note(text: str, rect: Rect = _DEFAULT_RECT) -> Entries:
    """Return a text annotation without an appearance. A renderer draws its own icon, or none."""
    return {
        **_make_annotation("Text", rect),
        "Contents": encode_text_string(text),
        "C": [1, 0.8, 0],
    }


def make_highlight(rect: Rect = _DEFAULT_RECT) -> Entries:
    left, bottom, right, top = rect
    resources: Entries = {"ExtGState": {"Marker": {"BM": "Multiply"}}}
    operators = f"/Marker gs 1 1 0 rg {_make_rectangle_path(rect)} f"
    return {
        **_make_annotation("Highlight", rect),
        "C": [1, 1, 0],
        "QuadPoints": [left, top, right, top, left, bottom, right, bottom],
        "AP": {"N": _make_appearance(rect, operators, resources)},
    }


def text_field(name: str, value: str, rect: Rect = _DEFAULT_RECT) -> Entries:
    """Return a text field whose appearance shows `value` inside a border."""
    _, bottom, _, top = rect
    font = make_font("truetype", value)
    font_size = (top - bottom) / 2
    resources: Entries = {"Font": {FONT_NAME: font.dictionary}}
    text_operators = make_text_operators([value], font, font_size, x=4, y=font_size * 0.6)
    operators = f"{_make_rectangle_path(rect, inset=1)} S /Tx BMC {text_operators} EMC"
    return {
        **_make_widget("Tx", name, rect),
        "V": encode_text_string(value),
        "DA": f"/{FONT_NAME} {format_number(font_size)} Tf 0 g".encode(),
        "AP": {"N": _make_appearance(rect, operators, resources)},
    }


def make_checkbox(name: str, rect: Rect = ICON_RECT) -> Entries:
    """Return a checked checkbox field."""
    border = f"{_make_rectangle_path(rect, inset=1)} S"
    check_mark = f"{_make_rectangle_path(rect, inset=6)} f"
    states = {
        "Yes": _make_appearance(rect, f"{border} {check_mark}", resources={}),
        "Off": _make_appearance(rect, border, resources={}),
    }
    return {**_make_widget("Btn", name, rect), "V": "Yes", "AS": "Yes", "AP": {"N": states}}


def make_form_xobject(box: Rect, operators: str, entries: Entries) -> Stream:
    return Stream(
        operators.encode(), {"Type": "XObject", "Subtype": "Form", "BBox": box, **entries}
    )


def _make_annotation(subtype: str, rect: Rect) -> Entries:
    return {"Type": "Annot", "Subtype": subtype, "Rect": rect, "F": _PRINT_FLAG}


def _make_widget(field_type: str, name: str, rect: Rect) -> Entries:
    return {**_make_annotation("Widget", rect), "FT": field_type, "T": encode_text_string(name)}


def _make_rectangle_path(rect: Rect, inset: float = 0) -> str:
    """Return the path of `rect` reduced by `inset`, in the coordinates of its appearance."""
    left, bottom, right, top = rect
    width, height = right - left - 2 * inset, top - bottom - 2 * inset
    return f"{format_numbers(inset, inset, width, height)} re"


def _make_appearance(rect: Rect, operators: str, resources: Entries) -> Stream:
    left, bottom, right, top = rect
    box = (0, 0, right - left, top - bottom)
    return make_form_xobject(box, operators, {"Resources": resources})
