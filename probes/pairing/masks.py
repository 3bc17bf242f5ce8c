"""The `[[masks]]` of a rules file: what `pair` excludes from its comparison."""

import re
from typing import Annotated

from msgspec import Meta

from pdfprobe.core.model.report import Record

Points = Annotated[float, Meta(ge=-1e7, le=1e7)]
Box = tuple[Points, Points, Points, Points]
"""Left, top, right and bottom in points, from the top left of the displayed page."""


class Mask(Record, frozen=True, omit_defaults=True):
    """A region, or all text that a regular expression matches."""

    region: Box | None = None
    text: Annotated[str, Meta(max_length=1024)] | None = None
    pages: Annotated[tuple[int, ...], Meta(min_length=1)] | None = None
    """Counted from 1, or back from -1. By default, all."""

    def __post_init__(self) -> None:
        if (self.region is None) == (self.text is None):
            raise ValueError("a mask needs either `region` or `text`")
        if self.pages and 0 in self.pages:
            raise ValueError("pages count from 1, or back from -1")
        if self.region:
            _validate_region(self.region)
        if self.text is not None:
            _validate_pattern(self.text)

    def applies_to(self, page_numbers: set[int]) -> bool:
        """Return whether it applies to a page with `page_numbers`, from the start and the end."""
        return not self.pages or not page_numbers.isdisjoint(self.pages)


class TextArea(Record, frozen=True):
    """The box around a match of a pattern. `page` is the number in B, and both count from 1."""

    page: int
    mask: int
    box: tuple[float, float, float, float]


class GraphMasks(Record, frozen=True):
    """The masks for the `graph` judge, with what the other domains know about them."""

    masks: tuple[Mask, ...] = ()
    text_areas: tuple[TextArea, ...] = ()
    pages_with_only_masked_changes: tuple[int, ...] = ()
    """The pages of B whose pixels differ from A's, but are equal after masking."""


def _validate_region(region: Box) -> None:
    left, top, right, bottom = region
    if left >= right or top >= bottom:
        raise ValueError(
            f"a region is [left, top, right, bottom], from the page's top left; got {list(region)}"
        )


def _validate_pattern(pattern: str) -> None:
    try:
        matches_empty_text = re.compile(pattern).fullmatch("")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"invalid regular expression {pattern!r:.60}: {error}") from None
    if matches_empty_text:
        raise ValueError(f"the pattern {pattern!r:.60} must need at least one character")
