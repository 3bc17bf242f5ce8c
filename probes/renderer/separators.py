"""The test for a decimal point or comma that only one side draws.

It is too small for the shape tests, and too close to its neighbours for the range tests. But its
position is known. After the neighbours are aligned, one side has ink on the baseline there, and
the other side has a gap.
"""

from collections.abc import Sequence

import numpy as np

from pdfprobe.probes.renderer.arrays import Array, ByteArray, apply_max_filter
from pdfprobe.probes.renderer.glyph_patches import make_centred_offsets, sample_patches
from pdfprobe.probes.renderer.number_glyphs import NumberGlyphs
from pdfprobe.probes.substitutes.signature import NUMBER_BOX_EMS, NUMBER_DESCENT_EMS

_SIGMA_STEPS = 0.8
_PATCH_WIDTH_EMS = 1.4
# The centre of a dot is 0.06 em above the baseline. This is its distance below the box's centre.
_DOT_OFFSET_EMS = NUMBER_BOX_EMS / 2 - NUMBER_DESCENT_EMS - 0.06
# In steps: how far from that position a dot is searched, and how far a gap extends to each side.
_ROW_RADIUS = 3.5
_EMBEDDED_COLUMN_RADIUS, _SUBSTITUTED_COLUMN_RADIUS = 2.5, 1
_MIN_GAP_RADIUS = 2
_MIN_DOT_LEVELS = 16
# A dot has at least this fraction of its neighbours' ink.
_MIN_DOT_INK_RATIO = 0.3
# A gap has less than this fraction of the dot's ink.
_MAX_GAP_INK_RATIO = 0.22


def find_lost_separators(
    separators: NumberGlyphs, images: Sequence[ByteArray], max_shift: int
) -> Array:
    """Return the boxes of the `separators` that one of the `images` lacks."""
    font_size = separators.font_size
    patches = sample_patches(
        separators,
        images,
        width=_PATCH_WIDTH_EMS * font_size,
        max_shift=max_shift,
        sigma_steps=_SIGMA_STEPS,
    )
    column_radius, gap_radius = _EMBEDDED_COLUMN_RADIUS, _MIN_GAP_RADIUS
    if not separators.is_embedded:
        # A substitute may extend its digits into the box, and have its dot anywhere in it.
        column_radius = _SUBSTITUTED_COLUMN_RADIUS
        box_radius = min(separators.advance, font_size) / patches.step / 2
        gap_radius = max(gap_radius, round(box_radius) - 1)

    ink = np.array(patches.align_cores())
    rows = make_centred_offsets(ink.shape[2], 1) - _DOT_OFFSET_EMS * font_size / patches.step
    # The axes are side, glyph and column.
    profiles = ink[:, :, abs(rows) <= _ROW_RADIUS].max(axis=2)
    nearby_ink = np.array([apply_max_filter(side, 1, 2 * gap_radius + 1) for side in profiles])
    own_ink = profiles[..., gap_radius:-gap_radius]

    neighbour_ink = profiles.max(axis=2, keepdims=True).min(axis=0)
    is_dot = own_ink > np.maximum(_MIN_DOT_INK_RATIO * neighbour_ink, _MIN_DOT_LEVELS)
    is_dot &= abs(make_centred_offsets(own_ink.shape[2], 1)) <= column_radius
    is_lost = is_dot & (nearby_ink[::-1] < _MAX_GAP_INK_RATIO * own_ink)
    lost_boxes: Array = separators.boxes[is_lost.any(axis=(0, 2))]
    return lost_boxes
