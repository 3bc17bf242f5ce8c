"""Selects the cells that make up the grid, and builds the PDF of each."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pdfprobe.corpus.generate.document import make_catalog, make_content_stream
from pdfprobe.corpus.generate.font_encodings import UnrepresentableError
from pdfprobe.corpus.generate.fonts import make_font
from pdfprobe.corpus.generate.graphics import TRANSPARENCIES, Drawing, apply_colour_space
from pdfprobe.corpus.generate.objects import Value, format_numbers
from pdfprobe.corpus.generate.spacing import FONT_NAME, make_text_operators
from pdfprobe.corpus.generate.writer import write_pdf
from pdfprobe.corpus.grid.axes import (
    ANNOTATIONS,
    AXES,
    BOXES,
    PAGE_SIZE,
    ROTATIONS,
    SCRIPTS,
    Cell,
    Choice,
)
from pdfprobe.corpus.grid.expected_text import get_expected_text

type _ChoicePair = frozenset[Choice]

# These axes interact in text extraction, so each pair of their values has a cell of its own.
_INTERACTING_AXES = (("font", "script"), ("font", "spacing"), ("script", "spacing"))

_FONT_SIZE = 14
_COSINE_AND_SINE_BY_DEGREES = {0: (1, 0), 15: (0.9659, 0.2588), 90: (0, 1)}
# A rectangle behind the image, which makes the image's transparency visible.
_BACKDROP_OPERATORS = "q 1 0.85 0.4 rg 170 12 50 20 re f Q"
_IMAGE_BOX = (150, 20, 210, 44)


@dataclass(frozen=True)
class BuiltCell:
    """A cell's PDF, and the text that an engine is expected to extract from it."""

    pdf: bytes
    text: str


@dataclass(frozen=True)
class Unbuildable:
    """The result of building a cell whose values PDF cannot combine."""

    reason: str


@cache
def list_cells() -> tuple[Cell, ...]:
    """Return the grid's cells.

    They are the default, each value alone, each pair of interacting values alone, and then cells
    that cover all other pairs.
    """
    single_value_cells = [
        Cell.from_values(**{axis: value}) for axis, values in AXES.items() for value in values
    ]
    pair_cells = [
        Cell.from_values(**dict(pair))
        for axes in _INTERACTING_AXES
        for pair in _list_choice_pairs(*axes)
    ]
    sparse_cells = list(dict.fromkeys(single_value_cells + pair_cells))
    return (*sparse_cells, *_iter_covering_cells(sparse_cells))


def build_cell(cell: Cell) -> BuiltCell | Unbuildable:
    try:
        drawing = _draw_text(cell)
    except UnrepresentableError as error:
        return Unbuildable(str(error))
    drawing = apply_colour_space(drawing, cell["colour"], _IMAGE_BOX)
    drawing = TRANSPARENCIES[cell["transparency"]](drawing)

    inheritable_entries: dict[str, Value] = {"MediaBox": [0, 0, PAGE_SIZE, PAGE_SIZE]}
    inheritable_entries.update(BOXES[cell["boxes"]])
    if page_degrees := ROTATIONS[cell["rotation"]].page_degrees:
        inheritable_entries["Rotate"] = page_degrees
    inheritable_entries["Resources"] = drawing.resources
    contents = make_content_stream(f"{_BACKDROP_OPERATORS}\n{drawing.operators}")
    annotations = ANNOTATIONS[cell["annotation"]]()
    if cell["boxes"] == "inherited":
        catalog = make_catalog([{"Contents": contents}], [annotations], inheritable_entries)
    else:
        catalog = make_catalog([{**inheritable_entries, "Contents": contents}], [annotations])

    pdf = write_pdf(
        catalog,
        info={"Title": b"Delivery note"},
        version="2.0" if cell["encryption"] == "aes-256" else "1.7",
        filter=cell["filter"],
        xref=cell["xref"],
        encryption=cell["encryption"],
    )
    return BuiltCell(pdf, get_expected_text(cell))


def _draw_text(cell: Cell) -> Drawing:
    text = SCRIPTS[cell["script"]]
    font = make_font(cell["font"], text)
    cosine, sine = _COSINE_AND_SINE_BY_DEGREES[ROTATIONS[cell["rotation"]].text_degrees]
    # The origin is near the centre of the page, so that the text stays on it at any angle.
    matrix = format_numbers(cosine, sine, -sine, cosine, PAGE_SIZE / 2, PAGE_SIZE / 2 + 10)
    operators = make_text_operators(
        text.split("\n"), font, _FONT_SIZE, x=-100, y=10, spacing=cell["spacing"]
    )
    return Drawing(f"q {matrix} cm\n{operators}\nQ", {"Font": {FONT_NAME: font.dictionary}})


def _list_choice_pairs(first_axis: str, second_axis: str) -> list[tuple[Choice, Choice]]:
    return [
        ((first_axis, first_value), (second_axis, second_value))
        for first_value, second_value in itertools.product(AXES[first_axis], AXES[second_axis])
    ]


def _get_covered_pairs(cell: Cell) -> set[_ChoicePair]:
    return set(map(frozenset, itertools.combinations(cell.choices, 2)))


def _is_buildable(cell: Cell) -> bool:
    try:
        _draw_text(cell)
    except UnrepresentableError:
        return False
    return True


def _iter_covering_cells(sparse_cells: list[Cell]) -> Iterator[Cell]:
    """Greedily yield buildable cells, until every buildable pair of values is in some cell."""
    # Only interacting values can be unbuildable together, and `sparse_cells` has all such pairs.
    unbuildable_pairs: set[_ChoicePair] = set()
    covered_pairs: set[_ChoicePair] = set()
    for cell in sparse_cells:
        if _is_buildable(cell):
            covered_pairs |= _get_covered_pairs(cell)
        else:
            unbuildable_pairs.add(frozenset(cell.overrides))

    use_counts: Counter[Choice] = Counter()

    def choose_value(axis: str, value_by_axis: dict[str, str]) -> str:
        """Return the value of `axis` that covers the most new pairs with `value_by_axis`."""
        score_by_value = {}
        for value in AXES[axis]:
            pairs = {frozenset([(axis, value), choice]) for choice in value_by_axis.items()}
            if pairs.isdisjoint(unbuildable_pairs):
                # Rarely used values break ties, so that no two values always appear together.
                score_by_value[value] = (len(pairs - covered_pairs), -use_counts[axis, value])
        return max(score_by_value, key=score_by_value.__getitem__)

    for axes in itertools.combinations(AXES, 2):
        for seed_pair in _list_choice_pairs(*axes):
            if frozenset(seed_pair) in covered_pairs or frozenset(seed_pair) in unbuildable_pairs:
                continue
            value_by_axis = dict(seed_pair)
            for axis in AXES:
                if axis not in value_by_axis:
                    value_by_axis[axis] = choose_value(axis, value_by_axis)
            cell = Cell.from_values(**value_by_axis)
            covered_pairs |= _get_covered_pairs(cell)
            use_counts.update(value_by_axis.items())
            yield cell
