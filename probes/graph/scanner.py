"""Scans content streams for what `text` and `renderer` do not show."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pdfprobe.core.boxes import Box
from pdfprobe.core.plugins.graph_format import STRING_PREFIX
from pdfprobe.probes.graph.filters import DecodeError, decode_stream
from pdfprobe.probes.graph.fonts import Font
from pdfprobe.probes.graph.model import (
    Content,
    Entries,
    Stream,
    as_dict,
    get_text,
    get_visible_box,
    parse_box,
)
from pdfprobe.probes.graph.operators import convert_operand, iter_operators
from pdfprobe.probes.graph.text_state import TEXT_OPERATORS, GraphicsState, PathSegment, TextRun

MAX_FORM_DEPTH = 50
MAX_OPERATOR_COUNT = 10_000_000
"""Per page, counting a form each time that it is drawn."""

_PATH_OPERATORS = frozenset({b"S", b"s", b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*", b"sh"})
_SEGMENT_OPERATORS = frozenset({b"m", b"l", b"c", b"v", b"y", b"re"})
CATEGORY_BY_OPERATOR = {
    b"gs": "ExtGState",
    b"sh": "Shading",
    **dict.fromkeys((b"cs", b"CS"), "ColorSpace"),
    **dict.fromkeys((b"scn", b"SCN"), "Pattern"),
}
_MARK_OPERATORS = frozenset({b"BMC", b"BDC", b"EMC", b"MP", b"DP"})
UNIT_SQUARE = 0, 0, 1, 1


@dataclass
class Scan:
    """What one page, or one form that is not part of a page, contains."""

    resources_by_category: defaultdict[str, dict[int, Any]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """The resources in use, each by its `id`, in the order of first use."""
    resource_dictionaries: dict[int, Entries] = field(default_factory=dict)
    images: list[tuple[Stream, Box]] = field(default_factory=list)
    marks: list[Entries] = field(default_factory=list)
    untagged_kinds: set[str] = field(default_factory=set)
    off_page_runs: list[TextRun] = field(default_factory=list)
    hidden_runs: list[TextRun] = field(default_factory=list)
    hidden_drawing_hash: str | None = None
    unbalanced_counts: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))


def read_content_data(streams: list[Any]) -> bytes:
    """Return the decoded and joined content `streams`. Raise DecodeError if one is unreadable."""
    parts = []
    for stream in streams:
        if stream is None:
            continue
        if not isinstance(stream, Stream):
            raise DecodeError("the content is not a readable stream")
        data, codecs = decode_stream(stream)
        if codecs:
            raise DecodeError("the content has a filter that pdfprobe cannot decode")
        parts.append(data)
    return b"\n".join(parts)


class ContentScanner:
    """Scans one `Content`. A form that is not part of a page counts as hidden throughout."""

    def __init__(
        self, get_font: Callable[[Entries], Font], is_hidden_layer: Callable[[Any], bool]
    ) -> None:
        self._get_font = get_font
        self._is_hidden_layer = is_hidden_layer
        self._scan = Scan()
        self._open_marks: list[Entries] = []
        self._active_form_ids: list[int] = []
        self._hasher = hashlib.sha256()
        self._operator_count = 0

    def scan_content(self, content: Content) -> Scan:
        state = GraphicsState()
        if content.page is not None:
            state.clip_to_box(get_visible_box(content.page))
        self._scan_streams(content.streams, content.resources, state, content.page is None)
        return self._scan

    def _scan_streams(
        self, streams: list[Any], resources: Entries, state: GraphicsState, is_hidden: bool
    ) -> None:
        scan = self._scan
        scan.resource_dictionaries[id(resources)] = resources
        saved_states: list[GraphicsState] = []
        saved_marks: list[tuple[bool, int]] = []
        segments: list[PathSegment] = []
        for operator, operands in iter_operators(read_content_data(streams)):
            self._operator_count += 1
            if self._operator_count > MAX_OPERATOR_COUNT:
                raise DecodeError(f"the page has more than {MAX_OPERATOR_COUNT} operators")
            if is_hidden and operator not in _MARK_OPERATORS:
                self._hash_operator(operator, operands)
            if operator in TEXT_OPERATORS:
                if run := state.apply_operator(operator, operands):
                    self._add_text(run, state, is_hidden)
            elif operator in _SEGMENT_OPERATORS:
                segments.append((operator, operands))
            elif operator in (b"W", b"W*"):
                state.clip_to_path(segments)
            elif operator == b"q":
                saved_states.append(state.copy())
            elif operator == b"Q" and saved_states:
                state = saved_states.pop()
            elif operator == b"EMC" and saved_marks:
                is_hidden, open_count = saved_marks.pop()
                del self._open_marks[open_count:]
            elif operator in (b"Q", b"EMC"):
                scan.unbalanced_counts[operator.decode()] += 1
            elif operator in (b"BMC", b"BDC"):
                saved_marks.append((is_hidden, len(self._open_marks)))
                is_hidden |= self._begin_mark(operands, resources, is_hidden)
            elif operands:
                self._use_operands(operator, operands, resources, state, is_hidden)
            if operator in _PATH_OPERATORS:
                self._add_path(segments, state)
            if operator in _PATH_OPERATORS or operator == b"n":
                segments.clear()
        for name, count in ("q", len(saved_states)), ("BDC", len(saved_marks)):
            if count:
                scan.unbalanced_counts[name] += count
        if saved_marks:
            del self._open_marks[saved_marks[0][1] :]

    def _use_operands(
        self,
        operator: bytes,
        operands: list[Any],
        resources: Entries,
        state: GraphicsState,
        is_hidden: bool,
    ) -> None:
        if operator == b"Tf":
            font = as_dict(self._use_resource(resources, "Font", operands[0]))
            state.set_font(self._get_font(font) if font else None, operands[-1])
        elif operator in (b"MP", b"DP"):
            self._scan.marks.append(self._build_mark(operands, resources))
        elif operator == b"BI":
            self._use_resource(resources, "ColorSpace", operands[0].get("ColorSpace"))
            self._add_image(operands[0], state)
        elif operator == b"Do":
            xobject = self._use_resource(resources, "XObject", operands[0])
            if isinstance(xobject, Stream) and xobject.get("Subtype") == "/Form":
                self._scan_form(xobject, resources, state, is_hidden)
            elif isinstance(xobject, Stream):
                self._add_image(xobject, state)
        elif category := CATEGORY_BY_OPERATOR.get(operator):
            self._use_resource(resources, category, operands[-1])

    def _scan_form(
        self, form: Stream, resources: Entries, state: GraphicsState, is_hidden: bool
    ) -> None:
        if id(form) in self._active_form_ids:
            return
        if len(self._active_form_ids) >= MAX_FORM_DEPTH:
            raise DecodeError(f"forms are nested more than {MAX_FORM_DEPTH} deep")
        self._active_form_ids.append(id(form))
        form_state = state.copy()
        form_state.apply_operator(b"cm", form.get("Matrix"))
        if form_box := parse_box(form.get("BBox")):
            form_state.clip_to_box(form_box)
        is_hidden = is_hidden or self._is_hidden_layer(form.get("OC"))
        self._scan_streams([form], as_dict(form.get("Resources", resources)), form_state, is_hidden)
        self._active_form_ids.pop()

    def _use_resource(self, resources: Entries, category: str, name: Any) -> Any:
        resource = as_dict(resources.get(category)).get(get_text(name))
        if resource is not None:
            self._scan.resources_by_category[category][id(resource)] = resource
        return resource

    def _build_mark(self, operands: list[Any], resources: Entries) -> Entries:
        mark = {"Tag": convert_operand(operands[0]) if operands else None}
        if operands[1:] and isinstance(operands[1], dict):
            mark["Properties"] = convert_operand(operands[1])
        elif operands[1:]:
            mark["Properties"] = self._use_resource(resources, "Properties", operands[1])
        return mark | {"Depth": len(self._open_marks)}

    def _begin_mark(self, operands: list[Any], resources: Entries, is_hidden: bool) -> bool:
        """Record a marked-content sequence, and return whether it is in a hidden layer."""
        mark = self._build_mark(operands, resources)
        properties = mark.get("Properties")
        # These annotate glyphs, such as a ligature, and `text` reports their effect.
        is_text = as_dict(properties).keys() == {"ActualText"} or mark["Tag"] == "/ReversedChars"
        if is_hidden or not is_text:
            self._scan.marks.append(mark)
            self._open_marks.append(mark)
        return mark["Tag"] == "/OC" and self._is_hidden_layer(properties)

    def _add_painted_kind(self, kind: str) -> None:
        if self._open_marks:
            self._open_marks[-1][kind.title()] = True
        else:
            self._scan.untagged_kinds.add(kind)

    def _add_path(self, segments: Sequence[PathSegment], state: GraphicsState) -> None:
        self._add_painted_kind("paths")

    def _add_image(self, image: Stream, state: GraphicsState) -> None:
        self._add_painted_kind("images")
        self._scan.images.append((image, state.transform_box(UNIT_SQUARE)))

    def _add_text(self, run: TextRun, state: GraphicsState, is_hidden: bool) -> None:
        if is_hidden:
            self._scan.hidden_runs.append(run)
        elif state.clip_box and not run.is_within(state.clip_box):
            self._scan.off_page_runs.append(run)
        else:
            self._add_painted_kind("text")

    def _hash_operator(self, operator: bytes, operands: list[Any]) -> None:
        # Strings and names depend on the subset and on resource names, and are compared separately.
        numbers = [round(operand, 3) + 0.0 for operand in operands if type(operand) is float]
        if operator == b"d" and operands:
            numbers.append(operands[0])
        self._hasher.update(repr((operator.replace(b"TJ", b"Tj"), numbers)).encode())
        self._scan.hidden_drawing_hash = f"{STRING_PREFIX}sha256:{self._hasher.hexdigest()[:16]}"
