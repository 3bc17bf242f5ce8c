"""Grouping of flagged pixels into connected components, each of which is one visible difference."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from pdfprobe.core.model.report import Region
from pdfprobe.probes.renderer.arrays import (
    Array,
    BoolArray,
    ByteArray,
    apply_max_filter,
    compute_box_gaps,
    split_into_tiles,
)
from pdfprobe.probes.renderer.flags import ALL_FLAGS

MAX_REGIONS = 16
# The flagged pixels of a cell are a line if they are at most this fraction of the cell thick, and
# fill more than this fraction of the rows and columns that they occupy.
_MAX_LINE_THICKNESS = 3 / 8
_MIN_LINE_DENSITY = 3 / 4


@dataclass(frozen=True)
class ConnectedComponent:
    """Flagged pixels that lie close together."""

    box: Region
    pixel_count: int
    count_by_flag: Mapping[int, int] = field(default_factory=dict)
    line_pixel_count: int = 0
    """How many of the pixels lie in thin horizontal or vertical lines."""


def find_connected_components(flags: ByteArray, cell_size: int) -> list[ConnectedComponent]:
    """Group the flagged pixels that have at most one empty cell between them."""
    if not flags.any():
        return []
    grid = split_into_tiles(flags, cell_size)
    rows, columns, component_starts = _group_cells(grid.max(axis=1).any(axis=2))

    def reduce_by_component(operation: np.ufunc, cell_values: Array) -> list[int]:
        return list(operation.reduceat(cell_values, component_starts).tolist())

    # With the cells on the last axis, every reduction runs over long rows.
    cells = np.ascontiguousarray(grid[rows, :, columns].transpose(1, 2, 0))
    is_flagged = cells > 0
    is_row_flagged, is_column_flagged = is_flagged.max(axis=1), is_flagged.max(axis=0)
    pixel_counts = _count_per_cell(is_flagged)
    extents = is_row_flagged.sum(axis=0), is_column_flagged.sum(axis=0)
    thickness, length = np.minimum(*extents), np.maximum(*extents)
    is_line = (thickness <= _MAX_LINE_THICKNESS * cell_size) & (length > thickness)
    is_line &= pixel_counts > _MIN_LINE_DENSITY * thickness * length

    lefts = columns * cell_size + is_column_flagged.argmax(axis=0)
    tops = rows * cell_size + is_row_flagged.argmax(axis=0)
    rights = (columns + 1) * cell_size - is_column_flagged[::-1].argmax(axis=0)
    bottoms = (rows + 1) * cell_size - is_row_flagged[::-1].argmax(axis=0)
    boxes = zip(
        reduce_by_component(np.minimum, lefts),
        reduce_by_component(np.minimum, tops),
        reduce_by_component(np.maximum, rights),
        reduce_by_component(np.maximum, bottoms),
        strict=True,
    )
    flag_counts = [
        reduce_by_component(np.add, _count_per_cell((cells & flag) > 0)) for flag in ALL_FLAGS
    ]
    return [
        ConnectedComponent(
            box=box,
            pixel_count=pixel_count,
            count_by_flag=dict(zip(ALL_FLAGS, counts, strict=True)),
            line_pixel_count=line_pixel_count,
        )
        for box, pixel_count, counts, line_pixel_count in zip(
            boxes,
            reduce_by_component(np.add, pixel_counts),
            zip(*flag_counts, strict=True),
            reduce_by_component(np.add, pixel_counts * is_line),
            strict=True,
        )
    ]


def merge_adjacent_boxes(boxes: Array) -> list[ConnectedComponent]:
    """Join each box to the previous one, if the gap between them is at most its own size."""
    top_left = np.maximum(boxes[:, :2], 0).astype(int)
    bottom_right = np.ceil(boxes[:, 2:]).astype(int)
    extents = bottom_right - top_left
    is_break = compute_box_gaps(top_left, bottom_right) > extents[1:].max(axis=1)
    starts = np.flatnonzero(np.append(True, is_break))
    corners = np.minimum.reduceat(top_left, starts), np.maximum.reduceat(bottom_right, starts)
    areas = np.add.reduceat(extents.prod(axis=1), starts)
    return [
        ConnectedComponent(box=tuple(box), pixel_count=area)
        for box, area in zip(np.hstack(corners).tolist(), areas.tolist(), strict=True)
    ]


def select_largest_regions(
    components: Iterable[ConnectedComponent], scale: int, page_size: tuple[int, int]
) -> tuple[Region, ...]:
    """Return the largest components' boxes in rendered pixels, omitting those inside another."""
    page_width, page_height = page_size
    largest_first = sorted(components, key=lambda item: (-item.pixel_count, item.box))
    regions: list[Region] = []
    for component in largest_first:
        left, top, right, bottom = (edge * scale for edge in component.box)
        box = left, top, min(right, page_width), min(bottom, page_height)
        if not any(_contains_box(region, box) for region in regions):
            regions.append(box)
        if len(regions) == MAX_REGIONS:
            break
    return tuple(regions)


def _contains_box(outer: Region, inner: Region) -> bool:
    left, top, right, bottom = inner
    return outer[0] <= left and outer[1] <= top and right <= outer[2] and bottom <= outer[3]


def _count_per_cell(cells: BoolArray) -> Array:
    counts: Array = cells.sum(axis=(0, 1), dtype=np.int32)
    return counts


def _group_cells(is_occupied: Array) -> tuple[Array, Array, Array]:
    """Return the occupied cells' rows and columns by component, and each component's start."""
    rows, columns = np.nonzero(is_occupied)
    dilated = apply_max_filter(np.pad(is_occupied, 1), 2, 2)
    labels = _label_components(dilated)[rows, columns]
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return rows[order], columns[order], starts


def _label_components(mask: BoolArray) -> Array:
    """Label each true entry with the number of its component's first horizontal run."""
    is_run_start = mask.copy()
    is_run_start[:, 1:] &= ~mask[:, :-1]
    runs = is_run_start.cumsum().reshape(mask.shape)
    # Of two runs that touch, one starts within the other.
    is_contact = mask[:-1] & mask[1:] & (is_run_start[:-1] | is_run_start[1:])
    parents = list(range(int(runs[-1, -1]) + 1))

    def find_root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    upper_runs, lower_runs = runs[:-1][is_contact].tolist(), runs[1:][is_contact].tolist()
    for upper_run, lower_run in zip(upper_runs, lower_runs, strict=True):
        first_root, second_root = sorted((find_root(upper_run), find_root(lower_run)))
        parents[second_root] = first_root
    labels: Array = np.array([find_root(run) for run in range(len(parents))])[runs]
    return labels
