"""Classification of the differences between two rendered pages. One cause gives one kind."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from pdfprobe.core.plugins.case import Difference
from pdfprobe.probes.renderer.arrays import ByteArray
from pdfprobe.probes.renderer.components import (
    ConnectedComponent,
    find_connected_components,
    merge_adjacent_boxes,
    select_largest_regions,
)
from pdfprobe.probes.renderer.exact import flag_changed_pixels
from pdfprobe.probes.renderer.flags import FILL, HUE, MARK, MISSING_INK, SHAPE, SOLID, TINT
from pdfprobe.probes.renderer.geometry import describe_reorientation, is_same_size
from pdfprobe.probes.renderer.glyph_similarity import classify_glyphs
from pdfprobe.probes.renderer.number_comparison import find_wrong_number_glyphs
from pdfprobe.probes.renderer.number_glyphs import NumberGroup, iter_number_glyphs
from pdfprobe.probes.renderer.raster import Raster
from pdfprobe.probes.renderer.scan import flag_pixels
from pdfprobe.probes.renderer.signature import KINDS, MAX_SHIFT_TOLERANCE, Settings
from pdfprobe.probes.renderer.substituted_glyphs import SubstitutedGlyphs

type ComponentsByKind = dict[str, list[ConnectedComponent]]

_PASSING_KINDS = {"noise", "substitute_font"}
_SHIFT_TOLERANCE_DPI = 96
# Engines position glyphs up to a point apart, and the cost of the shift search is quadratic in that
# distance. So a page is downsampled to about this resolution before the tolerant tests.
_TARGET_DPI = 135
# A cell is about as wide as a letter.
_CELLS_PER_INCH = 12
_MIN_CELL_SIZE = 8
_MIN_COMPONENT_PIXELS_PER_CELL_SIZE = 1.5
_MIN_LINE_CELLS = 3
# When flags compete for a component's kind, a MARK pixel counts as this many others.
_MARK_WEIGHT = 4


def classify_differences(
    rasters: Sequence[Raster],
    *,
    settings: Settings,
    dpi: int,
    glyphs: SubstitutedGlyphs,
    numbers: Sequence[NumberGroup],
    exact: bool,
) -> Iterator[Difference]:
    """Yield one difference per kind, in the order of the kinds' names."""
    first, second = rasters
    if not is_same_size(first.size, second.size, settings.size_tolerance):
        reorientation = describe_reorientation(first, second, settings.size_tolerance)
        yield _make_page_difference(first, second, reorientation)
        return

    factor = max(1, round(dpi / first.scale / _TARGET_DPI))
    downsampled = first.reduce_resolution(factor), second.reduce_resolution(factor)
    scale = downsampled[0].scale
    components_by_kind = _compare_tolerantly(downsampled, settings, dpi / scale, glyphs)

    has_failing_kind = bool(components_by_kind.keys() - _PASSING_KINDS)
    if has_failing_kind:
        if first.is_blank != second.is_blank and "missing_glyphs" not in components_by_kind:
            components_by_kind = {"blank": list(chain.from_iterable(components_by_kind.values()))}
        elif reorientation := describe_reorientation(*downsampled, settings.size_tolerance):
            yield _make_page_difference(first, second, reorientation)
            return
    elif exact:
        scale = first.scale
        components_by_kind = _compare_exactly(rasters, settings, dpi / scale)
    if "blank" not in components_by_kind:
        max_shift = _compute_max_shift(settings, dpi / scale)
        components_by_kind |= _compare_numbers(downsampled, numbers, max_shift, components_by_kind)

    common_size = min(first.size[0], second.size[0]), min(first.size[1], second.size[1])
    for kind, components in sorted(components_by_kind.items()):
        yield Difference(
            kind=kind,
            size=sum(component.pixel_count for component in components) * scale**2,
            detail=KINDS[kind],
            # Only an exact comparison looks for `retouched`, so a tolerant one passes it.
            passes=kind in _PASSING_KINDS or kind == "retouched",
            rounding=kind != "retouched",
            regions=select_largest_regions(components, scale, common_size),
        )


def _compare_tolerantly(
    rasters: Sequence[Raster], settings: Settings, dpi: float, glyphs: SubstitutedGlyphs
) -> ComponentsByKind:
    """Find the differences that exceed the tolerances, and those of substituted glyphs."""
    images = _crop_to_common_size(rasters)
    settings = replace(settings, shift_tolerance=_compute_max_shift(settings, dpi))
    height, width, _ = rasters[0].pixels.shape
    glyphs = glyphs.scale_to_pixels(width, height)
    flags = flag_pixels(*images, settings, shape_exclusions=[word.box for word in glyphs.words])

    components_by_kind: ComponentsByKind = {}
    if glyphs.boxes_by_font:
        components_by_kind = _compare_substituted_glyphs(glyphs, images, flags, settings)
    cell_size = _compute_cell_size(dpi)
    for component in find_connected_components(flags, cell_size):
        if kind := _classify_component(component, cell_size):
            components_by_kind.setdefault(kind, []).append(component)
    return components_by_kind


def _compare_substituted_glyphs(
    glyphs: SubstitutedGlyphs, images: Sequence[ByteArray], flags: ByteArray, settings: Settings
) -> ComponentsByKind:
    """Classify the substituted glyphs, and clear in place the `flags` that they account for."""
    missing_boxes, reshaped_boxes = classify_glyphs(glyphs.boxes_by_font, images)
    if missing_boxes.size:
        # A missing glyph must not also be reported as another colour or as a missing line.
        for word in SubstitutedGlyphs([missing_boxes]).words:
            flags[word.slices] = 0
    glyphs.clear_typeface_flags(flags, images, settings.colour_tolerance)

    if missing_boxes.size:
        return {"missing_glyphs": merge_adjacent_boxes(missing_boxes)}
    if reshaped_boxes.size:
        return {"substitute_font": merge_adjacent_boxes(reshaped_boxes)}
    return {}


def _compare_numbers(
    rasters: Sequence[Raster],
    numbers: Sequence[NumberGroup],
    max_shift: int,
    components_by_kind: ComponentsByKind,
) -> ComponentsByKind:
    """Find the wrong glyphs of `numbers` that no failing component already covers."""
    images = _crop_to_common_size(rasters)
    height, width, _ = images[0].shape
    failing_boxes = [
        component.box
        for kind in components_by_kind.keys() - _PASSING_KINDS
        for component in components_by_kind[kind]
    ]
    groups = iter_number_glyphs(numbers, width, height)
    boxes = find_wrong_number_glyphs(
        groups, images, max_shift=max_shift, excluded_boxes=failing_boxes
    )
    return {"wrong_number": merge_adjacent_boxes(boxes)} if boxes.size else {}


def _compare_exactly(rasters: Sequence[Raster], settings: Settings, dpi: float) -> ComponentsByKind:
    """Find the visible changes or, if there are none, the invisible ones."""
    changed, visible = flag_changed_pixels(*_crop_to_common_size(rasters), settings.noise_tolerance)
    if not changed.any():
        return {}
    kind, flags = ("retouched", visible) if visible.any() else ("noise", changed)
    return {kind: find_connected_components(flags, _compute_cell_size(dpi))}


def _crop_to_common_size(rasters: Sequence[Raster]) -> tuple[ByteArray, ByteArray]:
    first, second = (raster.pixels for raster in rasters)
    height = min(first.shape[0], second.shape[0])
    width = min(first.shape[1], second.shape[1])
    return first[:height, :width], second[:height, :width]


def _compute_max_shift(settings: Settings, dpi: float) -> int:
    max_shift = round(settings.shift_tolerance * max(1, dpi / _SHIFT_TOLERANCE_DPI))
    return min(max_shift, MAX_SHIFT_TOLERANCE)


def _compute_cell_size(dpi: float) -> int:
    return max(_MIN_CELL_SIZE, int(dpi) // _CELLS_PER_INCH)


def _classify_component(component: ConnectedComponent, cell_size: int) -> str | None:
    """Return the finding kind of `component`, or None if it is too small to report."""
    counts, pixel_count = component.count_by_flag, component.pixel_count
    shape_count = counts[SHAPE] + counts[MISSING_INK]
    weighted_mark_count = _MARK_WEIGHT * counts[MARK]
    if pixel_count < _MIN_COMPONENT_PIXELS_PER_CELL_SIZE * cell_size and not shape_count:
        return None
    if counts[TINT] > pixel_count / 2:
        return "tint"
    if counts[FILL] > pixel_count / 2 and not counts[SOLID]:
        return "colour"
    if counts[HUE] > max(weighted_mark_count, shape_count // 4):
        return "colour"
    if counts[SHAPE] > counts[MISSING_INK] + weighted_mark_count:
        return "glyph_shape"
    left, top, right, bottom = component.box
    is_long = max(right - left, bottom - top) >= _MIN_LINE_CELLS * cell_size
    is_mostly_lines = 3 * component.line_pixel_count > 2 * pixel_count
    return "thin_line" if is_long and is_mostly_lines else "marks"


def _make_page_difference(first: Raster, second: Raster, reorientation: str | None) -> Difference:
    """Describe a difference of the whole page: in orientation if one is given, else in size."""
    (width_a, height_a), (width_b, height_b) = sorted((first.size, second.size))
    area_a, area_b = width_a * height_a, width_b * height_b
    regions = ((0, 0, max(width_a, width_b), max(height_a, height_b)),)
    if reorientation:
        return Difference(
            kind="rotation",
            size=max(area_a, area_b),
            detail=f"one side's page is {reorientation}",
            regions=regions,
        )
    common_area = min(width_a, width_b) * min(height_a, height_b)
    return Difference(
        kind="page_size",
        size=area_a + area_b - 2 * common_area,
        detail=(
            f"the page is {width_a}x{height_a} pixels on one side "
            f"and {width_b}x{height_b} on the other"
        ),
        regions=regions,
    )
