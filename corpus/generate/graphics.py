"""Colour spaces and kinds of transparency, as operators with the resources that they need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from pdfprobe.corpus.generate.annotations import Rect, make_form_xobject
from pdfprobe.corpus.generate.objects import Entries, Stream, Value, format_numbers

_D65_WHITE_POINT = [0.9505, 1, 1.089]
_GROUP_BBOX: Rect = (-500, -500, 500, 500)  # Contains the whole page.
_GROUP_ATTRIBUTES: Entries = {"S": "Transparency", "CS": "DeviceRGB", "I": True}
_FILL_OPERATOR_BY_DEVICE_SPACE = {"DeviceGray": "g", "DeviceRGB": "rg", "DeviceCMYK": "k"}
_TINT_TRANSFORM: Entries = {
    "FunctionType": 2,
    "Domain": [0, 1],
    "C0": [1, 1, 1],
    "C1": [0.5, 0, 0.4],
    "N": 1,
}


@dataclass(frozen=True)
class Drawing:
    operators: str
    resources: Mapping[str, Entries]

    def with_resource(self, category: str, name: str, value: Value) -> Drawing:
        """Return a copy that has `value` as the resource `name` in `category`."""
        entries = {**self.resources.get(category, {}), name: value}
        return Drawing(self.operators, {**self.resources, category: entries})


@dataclass(frozen=True)
class ColourSpace:
    definition: Value
    text_colour: tuple[float, ...]
    """A colour that is dark enough for text."""
    image_samples: tuple[int, ...]
    """The samples of an image of two pixels."""


COLOUR_SPACES = {
    "gray": ColourSpace("DeviceGray", text_colour=(0.15,), image_samples=(70, 190)),
    "rgb": ColourSpace(
        "DeviceRGB", text_colour=(0.1, 0.2, 0.7), image_samples=(220, 40, 40, 40, 180, 90)
    ),
    "cmyk": ColourSpace(
        "DeviceCMYK",
        text_colour=(0.9, 0.3, 0.8, 0.3),
        image_samples=(255, 0, 0, 0, 0, 200, 200, 40),
    ),
    "calrgb": ColourSpace(
        ["CalRGB", {"WhitePoint": _D65_WHITE_POINT, "Gamma": [2.2, 2.2, 2.2]}],
        text_colour=(0.3, 0.1, 0.1),
        image_samples=(200, 90, 40, 40, 120, 200),
    ),
    "lab": ColourSpace(
        ["Lab", {"WhitePoint": _D65_WHITE_POINT, "Range": [-128, 127, -128, 127]}],
        text_colour=(35, 50, 30),
        image_samples=(140, 80, 160, 190, 140, 70),
    ),
    "indexed": ColourSpace(
        ["Indexed", "DeviceRGB", 2, bytes([0, 80, 90, 240, 160, 0, 120, 60, 200])],
        text_colour=(0,),
        image_samples=(1, 2),
    ),
    "separation": ColourSpace(
        ["Separation", "Plum", "DeviceRGB", _TINT_TRANSFORM],
        text_colour=(1,),
        image_samples=(200, 70),
    ),
}


def apply_colour_space(drawing: Drawing, space_name: str, image_box: Rect) -> Drawing:
    """Fill `drawing` with the space's text colour, and add an image in the same space."""
    space = COLOUR_SPACES[space_name]
    image_entries: Entries = {
        "Type": "XObject",
        "Subtype": "Image",
        "Width": 2,
        "Height": 1,
        "BitsPerComponent": 8,
        "ColorSpace": space.definition,
    }
    image = Stream(bytes(space.image_samples), image_entries)
    drawing = drawing.with_resource("XObject", "Picture", image)
    colour = format_numbers(*space.text_colour)
    if isinstance(space.definition, str):
        set_colour = f"{colour} {_FILL_OPERATOR_BY_DEVICE_SPACE[space.definition]}"
    else:
        set_colour = f"/Ink cs {colour} scn"
        drawing = drawing.with_resource("ColorSpace", "Ink", space.definition)
    left, bottom, right, top = image_box
    image_matrix = format_numbers(right - left, 0, 0, top - bottom, left, bottom)
    operators = f"{set_colour}\n{drawing.operators}\nq {image_matrix} cm /Picture Do Q"
    return Drawing(operators, drawing.resources)


def _apply_graphics_state(drawing: Drawing, state: Entries) -> Drawing:
    prefixed_drawing = Drawing(f"/State gs\n{drawing.operators}", drawing.resources)
    return prefixed_drawing.with_resource("ExtGState", "State", state)


def _make_transparency_group(drawing: Drawing) -> Stream:
    entries: Entries = {"Group": _GROUP_ATTRIBUTES, "Resources": drawing.resources}
    return make_form_xobject(_GROUP_BBOX, drawing.operators, entries)


def _apply_group_alpha(drawing: Drawing) -> Drawing:
    group = _make_transparency_group(drawing)
    return _apply_graphics_state(Drawing("/Group Do", {"XObject": {"Group": group}}), {"ca": 0.7})


def _apply_soft_mask(drawing: Drawing) -> Drawing:
    # The left half of the page is opaque, and the right half is 50% transparent.
    mask = Drawing("0.5 g -500 -500 1000 1000 re f 1 g -500 -500 620 1000 re f", resources={})
    soft_mask: Entries = {"S": "Luminosity", "G": _make_transparency_group(mask)}
    return _apply_graphics_state(drawing, {"SMask": soft_mask})


TRANSPARENCIES: dict[str, Callable[[Drawing], Drawing]] = {
    "none": lambda drawing: drawing,
    "alpha": partial(_apply_graphics_state, state={"ca": 0.6}),
    "blend": partial(_apply_graphics_state, state={"BM": "Multiply"}),
    "group": _apply_group_alpha,
    "soft-mask": _apply_soft_mask,
}
