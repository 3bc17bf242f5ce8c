"""Scans a page as if it lacked the marked content and the resources that only a mask covers."""

from collections.abc import Callable, Sequence
from typing import Any, override

from pdfprobe.core.boxes import Box
from pdfprobe.probes.graph.fonts import Font
from pdfprobe.probes.graph.model import Content, Entries, Stream
from pdfprobe.probes.graph.scanner import (
    CATEGORY_BY_OPERATOR,
    UNIT_SQUARE,
    ContentScanner,
    Scan,
)
from pdfprobe.probes.graph.text_state import GraphicsState, PathSegment, TextRun

MASKABLE_PARTS = frozenset({"MarkedContent", "Untagged", "Forms", *CATEGORY_BY_OPERATOR.values()})
"""The parts of a page's content that have no position, except that of what they apply to."""


class MaskingScanner(ContentScanner):
    """Omits each mark and resource for which everything that it applies to `is_masked`."""

    def __init__(
        self,
        get_font: Callable[[Entries], Font],
        is_hidden_layer: Callable[[Any], bool],
        *,
        is_masked: Callable[[Box], bool],
    ) -> None:
        super().__init__(get_font, is_hidden_layer)
        self._is_masked = is_masked
        self._masked_ids: set[int] = set()
        self._unmasked_ids: set[int] = set()

    @override
    def scan_content(self, content: Content) -> Scan:
        scan = super().scan_content(content)
        omitted_ids = self._masked_ids - self._unmasked_ids
        scan.marks = [mark for mark in scan.marks if id(mark) not in omitted_ids]
        for resource_by_id in scan.resources_by_category.values():
            for resource_id in omitted_ids & resource_by_id.keys():
                del resource_by_id[resource_id]
        return scan

    @override
    def _use_operands(
        self,
        operator: bytes,
        operands: list[Any],
        resources: Entries,
        state: GraphicsState,
        is_hidden: bool,
    ) -> None:
        super()._use_operands(operator, operands, resources, state, is_hidden)
        if category := CATEGORY_BY_OPERATOR.get(operator):
            # A resource counts as in effect until `Q`, even if another one has replaced it.
            state.resource_ids |= {id(self._use_resource(resources, category, operands[-1]))}

    @override
    def _scan_form(
        self, form: Stream, resources: Entries, state: GraphicsState, is_hidden: bool
    ) -> None:
        form_state = state.copy()
        form_state.resource_ids |= {id(form)}
        super()._scan_form(form, resources, form_state, is_hidden)

    @override
    def _add_path(self, segments: Sequence[PathSegment], state: GraphicsState) -> None:
        # `sh` has no segments, and fills the clipping path.
        if not self._record_painting(state.get_path_box(segments) or state.clip_box, state):
            super()._add_path(segments, state)

    @override
    def _add_image(self, image: Stream, state: GraphicsState) -> None:
        if not self._record_painting(state.transform_box(UNIT_SQUARE), state):
            super()._add_image(image, state)

    @override
    def _add_text(self, run: TextRun, state: GraphicsState, is_hidden: bool) -> None:
        if not self._record_painting(run.box, state):
            super()._add_text(run, state, is_hidden)

    def _record_painting(self, box: Box | None, state: GraphicsState) -> bool:
        """Attribute `box` to the open marks and the resources, and return whether it is masked."""
        is_masked = box is not None and self._is_masked(box)
        ids = self._masked_ids if is_masked else self._unmasked_ids
        ids.update(state.resource_ids, map(id, self._open_marks))
        return is_masked
