"""A `graph` answer in memory: dicts and lists that refer to each other directly."""

import json
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from pdfprobe.core.boxes import Box, intersect_boxes, rotate_box
from pdfprobe.core.plugins.graph_format import (
    NAME_PREFIX,
    REFERENCE_PREFIX,
    STREAM_KEY,
    STRING_PREFIX,
    UNREADABLE_PREFIX,
)
from pdfprobe.core.plugins.spool import SpooledPages
from pdfprobe.probes.graph.harmless import STREAM_ENCODING_KEYS

type Entries = dict[str, Any]

_LETTER_BOX = 0, 0, 612, 792
_BOX_LENGTH = 4


class Stream(dict[str, Any]):
    """The entries of a stream, without those that describe its encoding."""

    raw_data: bytes | None = None
    """None if the engine could not read it."""
    filters: list[tuple[str, Entries]]
    """The name and the parameters of each filter."""


@dataclass(eq=False)
class Destination:
    """A resolved destination. `page` is None if it leads to no page of the document."""

    page: Entries | None
    view: list[Any]


@dataclass(eq=False)
class Content:
    """The content streams of a page or a form, which are scanned only if they differ."""

    streams: list[Any]
    resources: Entries
    page: Entries | None = None


@dataclass(eq=False)
class Graph:
    """One document. Nodes are identified by `id`, so `dictionaries` keeps them all alive."""

    trailer: Entries
    pages: list[Entries]
    dictionaries: list[Entries]
    role_by_id: dict[int, str] = field(default_factory=dict)
    """The nodes with an identity: pages, annotations, fields, tags, layers and attachments."""
    role_by_owner_id: dict[int, str] = field(default_factory=dict)
    """The containers in which those nodes are compared. Anywhere else they are references."""
    page_number_by_id: dict[int, int] = field(default_factory=dict)
    """Aligned with the other document. It omits the pages that only this one has."""

    @property
    def catalog(self) -> Entries:
        return as_dict(self.trailer.get("Root"))


def load_graph(content: SpooledPages | list[bytes]) -> Graph:
    """Parse the two pages that `sign` spooled, and resolve all references."""
    answer, stream_data = json.loads(content[0]), content[1]
    offsets = list(pairwise(accumulate(answer["streams"], initial=0)))
    objects = [
        Stream(node) if isinstance(node, dict) and STREAM_KEY in node else node
        for node in answer["objects"]
    ]
    dictionaries = []
    stack: list[Any] = [answer["trailer"], *(node for node in objects if not isinstance(node, str))]
    while stack:
        node = stack.pop()
        if isinstance(node, dict):
            dictionaries.append(node)
        items: Any = node.items() if isinstance(node, dict) else enumerate(node)
        for key, child in items:
            if type(child) is str:
                if child[0] == REFERENCE_PREFIX:
                    node[key] = objects[int(child[1:])]
            elif isinstance(child, dict | list):
                stack.append(child)
    for node in objects:
        if isinstance(node, Stream):
            if isinstance(index := node.pop(STREAM_KEY), int):
                node.raw_data = stream_data[slice(*offsets[index])]
            _extract_filters(node)
    return Graph(answer["trailer"], objects[: answer["page_count"]], dictionaries)


def _extract_filters(stream: Stream) -> None:
    names, parameters, _ = (stream.pop(key, None) for key in STREAM_ENCODING_KEYS)
    parameter_by_index = dict(enumerate(wrap_in_list(parameters)))
    stream.filters = [
        (get_text(name), as_dict(parameter_by_index.get(index)))
        for index, name in enumerate(wrap_in_list(names))
    ]


def make_stream(entries: Entries, raw_data: bytes) -> Stream:
    """Return a stream with `entries`, which may include /Filter and /DecodeParms."""
    stream = Stream(entries)
    stream.raw_data = raw_data
    _extract_filters(stream)
    return stream


def as_dict(value: Any) -> Entries:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def wrap_in_list(value: Any) -> list[Any]:
    """Return the items of an entry that is either an array, a single item, or absent."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def get_text(value: Any) -> str:
    """Return a name or a string without its prefix, and "" for any other value."""
    return value[1:] if isinstance(value, str) and value[0] in NAME_PREFIX + STRING_PREFIX else ""


def is_number(value: Any) -> bool:
    return type(value) is int or type(value) is float


def is_unreadable(value: Any) -> bool:
    return type(value) is str and value[0] == UNREADABLE_PREFIX


def parse_box(value: Any) -> Box | None:
    """Return a PDF rectangle as left, bottom, right and top, or None if it is invalid."""
    if len(as_list(value)) != _BOX_LENGTH or not all(map(is_number, value)):
        return None
    left, right = sorted(value[::2])
    bottom, top = sorted(value[1::2])
    return left, bottom, right, top


def get_visible_box(page: Entries) -> Box:
    """Return the intersection of the crop box and the media box of `page`."""
    media_box = parse_box(page.get("MediaBox")) or _LETTER_BOX
    crop_box = parse_box(page.get("CropBox")) or media_box
    return intersect_boxes(media_box, crop_box)


def convert_to_displayed_box(box: Box, page: Entries) -> Box:
    """Convert `box` from user space to points from the top left of the displayed `page`."""
    rotation: Any = page["Rotate"] if is_number(page.get("Rotate")) else 0
    scale: Any = page["UserUnit"] if is_number(page.get("UserUnit")) else 1
    left, top, right, bottom = rotate_box(box, get_visible_box(page), int(rotation))
    return left * scale, top * scale, right * scale, bottom * scale
