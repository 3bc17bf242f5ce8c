"""The axes of the grid with their values, and `Cell`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pdfprobe.corpus.generate.annotations import (
    ICON_RECT,
    make_checkbox,
    make_highlight,
    make_link,
    make_note,
    text_field,
)
from pdfprobe.corpus.generate.encryption import CIPHERS
from pdfprobe.corpus.generate.filters import FILTERS
from pdfprobe.corpus.generate.fonts import FONTS
from pdfprobe.corpus.generate.graphics import COLOUR_SPACES, TRANSPARENCIES
from pdfprobe.corpus.generate.objects import Entries
from pdfprobe.corpus.generate.spacing import SPACINGS
from pdfprobe.corpus.generate.writer import XREF_STYLES

PAGE_SIZE = 240
FIELD_VALUE = "4821"

# Two lines each, in logical order.
SCRIPTS = {
    "latin": "Seven crates shipped\non day 12, by rail.",
    "accents": "Grüße vom Café\nseñor, garçon, crème",
    "ligatures": "The ﬁrst ﬂoor\nis ofﬁcially ﬁne.",
    "cyrillic": "дом и сад\nмост и штат",
    "hebrew": "שלום רב\nשם טוב",
    "arabic": "دار ورد\nزار دور",  # None of these letters joins the next, so none needs shaping.
    "cjk": "日本 山川\n田中 山本",
    "astral": "Let 𝐀𝐁 be 𝐂\nand 𝐱 be 𝐲.",
}


class Rotation(NamedTuple):
    page_degrees: int = 0
    """Clockwise."""
    text_degrees: int = 0
    """Anticlockwise, relative to the page."""


ROTATIONS = {
    "none": Rotation(),
    "page-90": Rotation(page_degrees=90),
    "page-180": Rotation(page_degrees=180),
    "page-270": Rotation(page_degrees=270),
    "text-90": Rotation(text_degrees=90),
    "text-15": Rotation(text_degrees=15),
    "landscape": Rotation(page_degrees=90, text_degrees=90),
}

# Each shows the whole square from the origin to PAGE_SIZE, which contains the page's content.
BOXES: dict[str, Entries] = {
    "plain": {},
    "cropped": {
        "MediaBox": [-30, -50, PAGE_SIZE + 70, PAGE_SIZE + 10],
        "CropBox": [0, 0, PAGE_SIZE, PAGE_SIZE],
    },
    "offset": {"MediaBox": [-40, -25, PAGE_SIZE, PAGE_SIZE]},
    "fractional": {"MediaBox": [0, 0, PAGE_SIZE + 0.28, PAGE_SIZE + 0.89]},
    "inherited": {},
    "user-unit": {"UserUnit": 1.5},
}

ANNOTATIONS: dict[str, Callable[[], list[Entries]]] = {
    "none": list,
    "link": lambda: [make_link("https://example.org/")],
    "highlight": lambda: [make_highlight()],
    "note": lambda: [make_note("Count again", ICON_RECT)],
    "text-field": lambda: [text_field("quantity", FIELD_VALUE)],
    "checkbox": lambda: [make_checkbox("paid")],
}

# The first value of each axis is its default.
AXES: dict[str, tuple[str, ...]] = {
    "font": tuple(FONTS),
    "script": tuple(SCRIPTS),
    "spacing": tuple(SPACINGS),
    "rotation": tuple(ROTATIONS),
    "boxes": tuple(BOXES),
    "filter": tuple(FILTERS),
    "colour": tuple(COLOUR_SPACES),
    "transparency": tuple(TRANSPARENCIES),
    "annotation": tuple(ANNOTATIONS),
    "xref": XREF_STYLES,
    "encryption": ("none", *CIPHERS),
}

type Choice = tuple[str, str]
"""An axis and one of its values."""


def get_default_value(axis: str) -> str:
    return AXES[axis][0]


@dataclass(frozen=True)
class Cell:
    """One value on each axis. `from_values` builds the canonical form, which equality needs."""

    overrides: tuple[Choice, ...] = ()
    """The choices that are not defaults, in the order of `AXES`."""

    @classmethod
    def from_values(cls, /, **value_by_axis: str) -> Cell:
        """Return the cell that has these values, and the default on every other axis."""
        for axis, value in value_by_axis.items():
            if axis not in AXES:
                raise ValueError(f"unknown axis in {axis}={value}: expected {', '.join(AXES)}")
            if value not in AXES[axis]:
                expected = ", ".join(AXES[axis])
                raise ValueError(f"unknown value in {axis}={value}: expected {expected}")
        overrides = (
            (axis, value_by_axis[axis])
            for axis in AXES
            if axis in value_by_axis and value_by_axis[axis] != get_default_value(axis)
        )
        return cls(tuple(overrides))

    @classmethod
    def from_name(cls, name: str) -> Cell:
        """Parse a cell's `name`. The `.pdf` suffix is optional, and the axes are in any order."""
        value_by_axis = {}
        for part in name.removesuffix(".pdf").split(","):
            if part == "default":
                continue
            axis, _, value = part.partition("=")
            if axis in value_by_axis:
                raise ValueError(f"cell {name} sets the axis {axis} twice")
            value_by_axis[axis] = value
        return cls.from_values(**value_by_axis)

    def __getitem__(self, axis: str) -> str:
        return dict(self.overrides).get(axis) or get_default_value(axis)

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The value on every axis, including defaults."""
        overrides = dict(self.overrides)
        return tuple((axis, overrides.get(axis, values[0])) for axis, values in AXES.items())

    @property
    def name(self) -> str:
        """The file name, such as `font=cid,xref=stream.pdf`."""
        stem = ",".join(f"{axis}={value}" for axis, value in self.overrides)
        return f"{stem or 'default'}.pdf"
