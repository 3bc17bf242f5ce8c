"""The positions of the glyphs of numbers on a rendered page."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdfprobe.probes.renderer.arrays import Array
from pdfprobe.probes.substitutes.signature import GRID_SIZE, NUMBER_BOX_EMS

_QUARTER_TURNS_BY_DIAGONAL = {(1, 1): 0, (-1, 1): 1, (-1, -1): 2, (1, -1): 3}

type NumberGroup = Mapping[str, Any]
"""An item of the numbers in a page of the `substitutes` domain."""


@dataclass(frozen=True)
class NumberGlyphs:
    """Digits and separators that have one font, size and direction."""

    characters: Array
    boxes: Array
    """One row per glyph: left, top, right and bottom, in pixels."""
    quarter_turns: int
    """The clockwise rotation of the glyphs."""
    is_embedded: bool

    @property
    def font_size(self) -> float:
        """In pixels."""
        return self._compute_extent(1 - self.quarter_turns % 2) / NUMBER_BOX_EMS

    @property
    def advance(self) -> float:
        """The mean length of a box along the baseline, in pixels."""
        return self._compute_extent(self.quarter_turns % 2)

    def select_glyphs(self, selection: Array) -> NumberGlyphs:
        return replace(self, characters=self.characters[selection], boxes=self.boxes[selection])

    def _compute_extent(self, axis: int) -> float:
        return float((self.boxes[:, 2 + axis] - self.boxes[:, axis]).mean())


def iter_number_glyphs(
    groups: Iterable[NumberGroup], width: int, height: int
) -> Iterator[NumberGlyphs]:
    """Scale `groups` to a page of `width` by `height` pixels, omitting glyphs outside it."""
    for group in groups:
        coordinates = np.array(group["coordinates"]).reshape(-1, 2, 2)
        is_on_page = ((coordinates >= 0) & (coordinates <= GRID_SIZE)).all(axis=(1, 2))
        corners = coordinates[is_on_page] * np.array([width, height]) / GRID_SIZE
        x_sign, y_sign = np.sign((corners[:, 1] - corners[:, 0]).sum(axis=0)).tolist()
        if x_sign and y_sign:
            yield NumberGlyphs(
                characters=np.array(list(group["characters"]))[is_on_page],
                boxes=np.sort(corners, axis=1).reshape(-1, 4),
                quarter_turns=_QUARTER_TURNS_BY_DIAGONAL[x_sign, y_sign],
                is_embedded=group["is_embedded"],
            )
