"""The grouping of flagged pixels into components and regions."""

import numpy as np
import pytest

from pdfprobe.probes.renderer.components import (
    MAX_REGIONS,
    ConnectedComponent,
    find_connected_components,
    merge_adjacent_boxes,
    select_largest_regions,
)
from pdfprobe.probes.renderer.flags import HUE, MARK, TINT

CELL_SIZE = 8


@pytest.mark.parametrize(("empty_cell_count", "expected_count"), [(0, 1), (1, 1), (2, 2)])
def test_components_span_at_most_one_empty_cell(empty_cell_count, expected_count):
    flags = np.zeros((CELL_SIZE, 5 * CELL_SIZE), np.uint8)
    flags[0, [0, (empty_cell_count + 1) * CELL_SIZE]] = MARK
    assert len(find_connected_components(flags, CELL_SIZE)) == expected_count


@pytest.mark.parametrize(("height", "is_line"), [(1, True), (CELL_SIZE, False)])
def test_component_has_its_box_and_counts(height, is_line):
    width = 2 * CELL_SIZE
    flags = np.zeros((30, 30), np.uint8)
    flags[CELL_SIZE : CELL_SIZE + height, :width] = MARK | HUE
    [component] = find_connected_components(flags, CELL_SIZE)
    area = width * height
    assert component.box == (0, CELL_SIZE, width, CELL_SIZE + height)
    assert component.pixel_count == area
    assert [component.count_by_flag[flag] for flag in (MARK, HUE, TINT)] == [area, area, 0]
    assert component.line_pixel_count == (area if is_line else 0)


def test_boxes_merge_across_a_gap_of_their_own_size():
    boxes = np.array([[0, 0, 5, 5], [10, 0, 15, 5], [21, 0, 26, 5]])
    assert merge_adjacent_boxes(boxes) == [
        ConnectedComponent(box=(0, 0, 15, 5), pixel_count=50),
        ConnectedComponent(box=(21, 0, 26, 5), pixel_count=25),
    ]


def test_regions_are_scaled_and_clipped_and_omit_nested_boxes():
    nested = ConnectedComponent(box=(1, 1, 2, 2), pixel_count=1)
    small = ConnectedComponent(box=(20, 0, 30, 1), pixel_count=10)
    large = ConnectedComponent(box=(0, 0, 10, 10), pixel_count=100)
    regions = select_largest_regions([nested, small, large], scale=2, page_size=(59, 19))
    assert regions == ((0, 0, 20, 19), (40, 0, 59, 2))


def test_region_count_is_limited():
    components = [ConnectedComponent((x, 0, x + 1, 1), 1) for x in range(MAX_REGIONS + 1)]
    assert len(select_largest_regions(components, scale=1, page_size=(99, 99))) == MAX_REGIONS
