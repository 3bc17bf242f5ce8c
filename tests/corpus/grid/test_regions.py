import random

import pytest

from pdfprobe.corpus.grid.axes import Cell
from pdfprobe.corpus.grid.cells import Unbuildable, build_cell, list_cells
from pdfprobe.corpus.grid.regions import find_changed_regions, list_follow_up_cells

FOLLOW_UP_ROUND_COUNT = 4
UNBUILDABLE_CELLS = {cell for cell in list_cells() if isinstance(build_cell(cell), Unbuildable)}


def simulate_outcomes(is_different, cells=None):
    outcomes = {}
    for cell in cells or list_cells():
        if cell in UNBUILDABLE_CELLS:
            outcomes[cell] = "impossible"
        else:
            outcomes[cell] = "different" if is_different(cell) else "same"
    return outcomes


def format_conditions(outcomes):
    return sorted(map(str, find_changed_regions(outcomes)))


def make_predicate(**values):
    """Return a predicate that a cell has one of the space-separated values on each axis."""
    return lambda cell: all(
        cell[axis] in allowed_values.split() for axis, allowed_values in values.items()
    )


@pytest.mark.parametrize(
    ("is_different", "expected"),
    [
        (lambda cell: False, []),
        (lambda cell: True, ["every cell"]),
        (make_predicate(filter="lzw"), ["filter = lzw"]),
        (make_predicate(xref="table"), ["xref = table"]),
        (lambda cell: cell["font"] != "courier", ["font != courier"]),
        (
            make_predicate(encryption="rc4-40 aes-128 aes-256"),
            ["encryption not in {none, rc4-128}"],
        ),
        (
            make_predicate(font="cid", spacing="gaps kerned"),
            ["font = cid and spacing in {kerned, gaps}"],
        ),
        (
            lambda cell: (
                cell["colour"] == "lab" or make_predicate(font="type3", script="cjk")(cell)
            ),
            ["colour = lab", "font = type3 and script = cjk"],
        ),
    ],
)
def test_an_injected_change_is_described_by_its_condition(is_different, expected):
    outcomes = simulate_outcomes(is_different)
    assert format_conditions(outcomes) == expected
    assert all(region.isolated for region in find_changed_regions(outcomes))
    assert list_follow_up_cells(outcomes) == []


def test_a_region_counts_its_cells_and_has_the_simplest_as_witness():
    outcomes = simulate_outcomes(make_predicate(spacing="gaps matrix"))
    outcomes[Cell.from_values(font="cid", spacing="gaps")] = "undecided"
    [region] = find_changed_regions(outcomes)
    assert region.witness == Cell.from_values(spacing="gaps")
    assert len(region.cells) == list(outcomes.values()).count("different")
    assert region.undecided_count == 1


def test_an_undecided_value_is_not_in_the_condition():
    outcomes = simulate_outcomes(make_predicate(filter="lzw"))
    outcomes |= {cell: "undecided" for cell in list_cells() if cell["filter"] == "hex"}
    assert format_conditions(outcomes) == ["filter = lzw"]


@pytest.mark.parametrize(
    "values",
    [
        {"filter": "predictor", "encryption": "aes-128"},
        {"colour": "cmyk", "transparency": "blend"},
        {"rotation": "page-270", "annotation": "note"},
        {"font": "type3", "boxes": "user-unit"},
    ],
)
def test_follow_ups_isolate_a_pair_that_only_covering_cells_have(values):
    outcomes = simulate_outcomes(make_predicate(**values))
    assert not any(region.isolated for region in find_changed_regions(outcomes))
    for _ in range(FOLLOW_UP_ROUND_COUNT):
        outcomes |= simulate_outcomes(make_predicate(**values), list_follow_up_cells(outcomes))
    [region] = find_changed_regions(outcomes)
    assert str(region) == " and ".join(f"{axis} = {value}" for axis, value in values.items())
    assert region.isolated
    assert region.witness == Cell.from_values(**values)


def test_follow_ups_find_the_exception_among_the_values_of_a_covering_cell():
    def is_different(cell):
        return cell["rotation"] == "page-90" and cell["script"] != "hebrew"

    outcomes = simulate_outcomes(is_different)
    assert not any(region.isolated for region in find_changed_regions(outcomes))
    for _ in range(FOLLOW_UP_ROUND_COUNT):
        outcomes |= simulate_outcomes(is_different, list_follow_up_cells(outcomes))
    assert format_conditions(outcomes) == ["script != hebrew and rotation = page-90"]
    assert find_changed_regions(outcomes)[0].isolated


@pytest.mark.parametrize("seed", range(25))
def test_regions_contain_every_different_cell_and_no_same_cell_in_any_order(seed):
    rng = random.Random(seed)
    outcome_values = ["same", "different", "undecided", "impossible"]
    random_outcomes = rng.choices(
        outcome_values, [rng.random() ** 2 for _ in outcome_values], k=len(list_cells())
    )
    outcomes = dict(zip(list_cells(), random_outcomes, strict=True))
    regions = find_changed_regions(outcomes)
    for region in regions:
        matching_cells = [
            cell
            for cell in list_cells()
            if all(cell[axis] in values for axis, values in region.condition)
        ]
        assert "same" not in {outcomes[cell] for cell in matching_cells}
        assert set(region.cells) == {
            cell for cell in matching_cells if outcomes[cell] == "different"
        }
    covered_cells = {cell for region in regions for cell in region.cells}
    assert len(covered_cells) == random_outcomes.count("different")
    assert find_changed_regions(dict(reversed(outcomes.items()))) == regions
