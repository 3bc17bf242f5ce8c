"""The test for a digit that one side draws as another digit.

Each digit is correlated with the other side's, at the best subpixel shift. A low correlation alone
may be due to hinting or a substitute font. So the page's other digits of the same font and size
serve as templates: a digit is wrong if it matches a template of another value clearly better.
The templates of its own value are its peers.
"""

import string
from collections.abc import Sequence
from functools import reduce

import numpy as np

from pdfprobe.probes.renderer.arrays import Array, BoolArray, ByteArray
from pdfprobe.probes.renderer.glyph_patches import GlyphPatches, normalize_patches, sample_patches
from pdfprobe.probes.renderer.number_glyphs import NumberGlyphs

_SIGMA_STEPS = 1.1
# Outside this range, the boxes do not describe digits of ordinary proportions.
_MIN_ADVANCE_EMS, _MAX_ADVANCE_EMS = 0.3, 1.1
# In levels: a patch with a lower standard deviation shows no glyph.
_MIN_GLYPH_DEVIATION = 8
_MAX_CANDIDATES = 32
_TEMPLATES_PER_DIGIT = 3

# Two digits with this correlation are equal, and need no templates.
_MATCH_CORRELATION = 0.92
# By the digit's side and the template's side: one engine repeats a glyph more exactly than two do.
_TEMPLATE_CORRELATIONS = np.array([[0.94, 0.9], [0.9, 0.94]])[..., None, None]
_MIN_TEMPLATE_ADVANTAGE = 0.06
_PEER_CORRELATION = 0.85
# If every 3 is drawn as an 8, then its peers match as well as the templates of 8 do.
_PEER_TOLERANCE = 0.005
# Below these correlations, two digits differ even if no template matches.
_SAME_TYPEFACE_MISMATCH_CORRELATION = 0.7
_OTHER_TYPEFACE_MISMATCH_CORRELATION = 0.35
# Without coloured ink, an overprinted digit gains this much correlation, and keeps this fraction of
# its standard deviation.
_MIN_OVERPRINT_GAIN = 0.1
_MIN_OVERPRINT_DEVIATION_RATIO = 0.7


def find_wrong_digits(digits: NumberGlyphs, images: Sequence[ByteArray], max_shift: int) -> Array:
    """Return the boxes of the `digits` that differ at every shift of up to `max_shift` pixels."""
    if not _MIN_ADVANCE_EMS < digits.advance / digits.font_size < _MAX_ADVANCE_EMS:
        return digits.boxes[:0]
    patches = _sample_digits(digits, images, max_shift)
    has_glyph = np.std(patches.cores, axis=(2, 3)).max(axis=0) > _MIN_GLYPH_DEVIATION
    correlations = _correlate_sides(patches)
    best_first = np.argsort(-correlations, kind="stable")
    best_first = best_first[has_glyph[best_first]]
    candidates = best_first[correlations[best_first] < _MATCH_CORRELATION][-_MAX_CANDIDATES:]
    if not candidates.size:
        return digits.boxes[:0]

    ranked_characters = digits.characters[best_first]
    templates = np.concatenate(
        [best_first[ranked_characters == digit][:_TEMPLATES_PER_DIGIT] for digit in string.digits]
    )
    table = _correlate_glyphs(patches, candidates, np.concatenate((candidates, templates)))
    own_correlations = np.maximum(table[0, 1].diagonal(), table[1, 0].diagonal())
    table = table[..., candidates.size :]
    has_other_value = digits.characters[candidates, None] != digits.characters[templates]
    is_peer = ~has_other_value & (candidates[:, None] != templates)

    peer_correlations = np.where(is_peer, table, 0).max(axis=3)
    is_match = _match_templates(table, own_correlations, peer_correlations) & has_other_value
    has_match = is_match.any(axis=3)
    # One side's 6 may resemble the other side's 8, so a match across the sides must be mutual.
    is_wrong = has_match[0, 0] | has_match[1, 1] | (has_match[0, 1] & has_match[1, 0])
    if digits.is_embedded or np.median(correlations[best_first]) > _MATCH_CORRELATION:
        is_wrong |= own_correlations < _SAME_TYPEFACE_MISMATCH_CORRELATION
    # A digit that matches its peers on neither side is overprinted, or is not within its box.
    matches_peer = np.maximum(peer_correlations[0, 0], peer_correlations[1, 1]) > _PEER_CORRELATION
    is_wrong &= matches_peer | ~is_peer.any(axis=1)
    is_wrong |= own_correlations < _OTHER_TYPEFACE_MISMATCH_CORRELATION
    wrong_digits = digits.select_glyphs(np.sort(candidates[is_wrong]))
    if not is_wrong.any():
        return wrong_digits.boxes
    wrong_boxes: Array = wrong_digits.boxes[~_find_overprinted(wrong_digits, images, max_shift)]
    return wrong_boxes


def _sample_digits(
    digits: NumberGlyphs, images: Sequence[ByteArray], max_shift: int
) -> GlyphPatches:
    return sample_patches(
        digits, images, width=digits.advance, max_shift=max_shift, sigma_steps=_SIGMA_STEPS
    )


def _correlate_sides(patches: GlyphPatches) -> Array:
    correlations: Array = np.vecdot(*map(normalize_patches, patches.align_cores()))
    return correlations


def _find_overprinted(
    digits: NumberGlyphs, images: Sequence[ByteArray], max_shift: int
) -> BoolArray:
    """Mark the `digits` that differ only in coloured ink across them, such as a link's border."""
    # In each pixel's brightest channel, saturated ink is as light as the paper.
    brightest_channels = [
        np.broadcast_to(reduce(np.maximum, np.split(image, image.shape[2], axis=2)), image.shape)
        for image in images
    ]
    original = _sample_digits(digits, images, max_shift)
    uncoloured = _sample_digits(digits, brightest_channels, max_shift)
    min_correlations = _correlate_sides(original) + _MIN_OVERPRINT_GAIN
    is_match = _correlate_sides(uncoloured) > np.maximum(min_correlations, _MATCH_CORRELATION)
    # A digit that is itself coloured disappears, and what remains says nothing about it.
    min_deviations = _MIN_OVERPRINT_DEVIATION_RATIO * np.std(original.cores, axis=(2, 3))
    is_visible = (np.std(uncoloured.cores, axis=(2, 3)) > min_deviations).all(axis=0)
    is_overprinted: BoolArray = is_match & is_visible
    return is_overprinted


def _correlate_glyphs(patches: GlyphPatches, shifted_indexes: Array, fixed_indexes: Array) -> Array:
    """Return the best correlations by shifted side, fixed side, shifted glyph and fixed glyph."""
    fixed = [normalize_patches(cores[fixed_indexes]).T for cores in patches.cores]
    table = []
    for side in 0, 1:
        shifted = normalize_patches(patches.get_shifted_cores(side)[shifted_indexes])
        shifted = shifted.reshape(shifted_indexes.size, -1, shifted.shape[-1])
        table.append([(shifted @ vectors).max(axis=1) for vectors in fixed])
    return np.array(table)


def _match_templates(table: Array, own_correlations: Array, peer_correlations: Array) -> BoolArray:
    """Mark the entries of `table` that exceed the other side's, and those of the digit's peers.

    `table` is indexed by the candidate's side, the template's side, candidate and template.
    """
    advantage = table - np.maximum(table[::-1], own_correlations[:, None])
    is_match: BoolArray = (table > _TEMPLATE_CORRELATIONS) & (advantage > _MIN_TEMPLATE_ADVANTAGE)
    return is_match & (table > peer_correlations[..., None] - _PEER_TOLERANCE)
