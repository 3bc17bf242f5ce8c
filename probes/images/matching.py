"""Pairs the images of two pages by their size and appearance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pdfprobe.probes.images.encoding import StoredImage

type ImagePair = tuple[StoredImage | None, StoredImage | None]

_MAX_RESIZED_DISTANCE = 16
"""The mean difference of two thumbnails up to which different sizes count as one image."""
_SIZE_PENALTY = 256
"""Above any difference of thumbnails, so that images of equal size are paired first."""


def match_images(left: Sequence[StoredImage], right: Sequence[StoredImage]) -> list[ImagePair]:
    """Return the pairs of images that are not identical. None is for a side that lacks one."""
    shared_images = set(left) & set(right)
    left = [image for image in left if image not in shared_images]
    right = [image for image in right if image not in shared_images]
    partner_by_index = _find_partners(left, right) if left and right else {}
    paired_indices = set(partner_by_index.values())
    pairs: list[ImagePair] = [
        (image, right[partner_by_index[index]] if index in partner_by_index else None)
        for index, image in enumerate(left)
    ]
    pairs += [(None, image) for index, image in enumerate(right) if index not in paired_indices]
    return pairs


def _find_partners(left: Sequence[StoredImage], right: Sequence[StoredImage]) -> dict[int, int]:
    """Map indices of `left` to indices of `right` greedily, starting with the closest."""
    left_thumbnails = _stack_thumbnails(left)
    right_thumbnails = _stack_thumbnails(right)
    right_sizes = np.array([image.size for image in right])

    def compute_distances(index: int) -> NDArray[np.float64]:
        distances = np.abs(right_thumbnails - left_thumbnails[index]).mean(axis=1)
        is_resized = (right_sizes != left[index].size).any(axis=1)
        return np.asarray(distances + is_resized * _SIZE_PENALTY, dtype=np.float64)

    partner_by_index = {}
    is_paired = np.zeros(len(right), dtype=bool)
    for index in sorted(range(len(left)), key=lambda index: compute_distances(index).min()):
        distances = np.where(is_paired, np.inf, compute_distances(index))
        partner_index = int(distances.argmin())
        if distances[partner_index] <= _SIZE_PENALTY + _MAX_RESIZED_DISTANCE:
            partner_by_index[index] = partner_index
            is_paired[partner_index] = True
    return partner_by_index


def _stack_thumbnails(images: Sequence[StoredImage]) -> NDArray[np.int16]:
    samples = np.frombuffer(b"".join(image.thumbnail_data for image in images), np.uint8)
    return samples.reshape(len(images), -1).astype(np.int16)
