"""The reduction steps, in order. No step deletes anything that a valid PDF requires."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from pdfprobe.commands.reduce.content_streams import (
    find_nonpainting_blocks,
    find_painting_statements,
    find_state_operations,
    find_text_lines_and_graphics,
)
from pdfprobe.commands.reduce.object_graph import (
    STREAM_DATA_KEY,
    DeletionGroup,
    Dictionary,
    PrunedGraph,
)
from pdfprobe.commands.reduce.syntax import REGULAR_CHARACTER, Node, decode_name

FONT_PROGRAM_KEYS = b"/FontFile", b"/FontFile2", b"/FontFile3"

_NAME = re.compile(rb"/%s*" % REGULAR_CHARACTER)
_RESOURCE_TYPES = b"/Font /XObject /ExtGState /ColorSpace /Pattern /Shading /Properties".split()
_ALWAYS_OPTIONAL_KEYS = (
    b"/Metadata /PieceInfo /LastModified /ProcSet /CIDSet /CharSet /Alternates /OPI /StructParent "
    b"/PTEX.FileName /PTEX.InfoDict /PTEX.PageNumber /SE /AA /TU /TM /DV /RV /Desc /Params"
).split()
_REQUIRED_PAGE_KEYS = b"/Type /Parent /MediaBox /Resources /Contents /Annots".split()
_REQUIRED_ANNOTATION_KEYS = (
    b"/Subtype /Rect /FT /Parent /DA /QuadPoints /InkList /L /Vertices".split()
)
# A small font stays embedded: without it, the page renders differently on every machine.
_MAX_SMALL_FONT_BYTES = 6000
_MAX_SMALL_STREAM_BYTES = 64


@dataclass(frozen=True)
class Step:
    """One kind of deletion that the search tries."""

    find_deletions: Callable[[PrunedGraph], Iterable[DeletionGroup]]
    """Finds the groups of deletions to try on a candidate."""
    preserves_output: bool
    """Whether each page's text and pixels must stay identical. If they change, the deletion itself
    may have caused the difference that the engines now show."""


def find_pages(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield each page, unless it is the only one."""
    if len(candidate.pages) > 1:
        for page in candidate.pages:
            yield (page,)


def find_annotations(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    for page in candidate.pages:
        annotations = candidate.graph.get_dictionary(page).get(b"/Annots")
        yield from _find_array_items(candidate, annotations)


def find_top_level_entries(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield the outlines, form, tags, attachments and metadata, each as a whole."""
    graph = candidate.graph
    yield from _find_optional_entries(candidate, graph.catalog, [b"/Type", b"/Pages"])
    yield from _find_optional_entries(candidate, graph.trailer, [b"/Root"])
    for page in candidate.pages:
        page_dictionary = graph.get_dictionary(page)
        yield from _find_optional_entries(candidate, page_dictionary, _REQUIRED_PAGE_KEYS)


def find_unused_resources(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    graph = candidate.graph
    used_names = _collect_used_names(candidate)
    for dictionary in candidate.dictionaries:
        resources = graph.get_dictionary(dictionary.get(b"/Resources") or dictionary.get(b"/DR"))
        for resource_type in _RESOURCE_TYPES:
            resource_by_name = graph.get_dictionary(resources.get(resource_type))
            for name, _ in candidate.iter_entries(resource_by_name):
                if decode_name(name) not in used_names:
                    yield ((id(resource_by_name), name),)


def find_collection_items(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield form fields, the entries of name and number trees, and empty content streams."""
    for dictionary in candidate.dictionaries:
        entries = dict(candidate.iter_entries(dictionary))
        yield from _find_array_items(candidate, entries.get(b"/Fields"))
        if b"/T" in entries:
            yield from _find_array_items(candidate, entries.get(b"/Kids"))
        yield from _find_tree_entries(candidate, entries.get(b"/Names"))
        yield from _find_tree_entries(candidate, entries.get(b"/Nums"))
        yield from _find_empty_content_streams(candidate, entries.get(b"/Contents"))


def find_nested_entries(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield single entries of metadata, of annotations and of forms."""
    graph, catalog = candidate.graph, candidate.graph.catalog
    required_keys_by_id = {
        id(graph.get_dictionary(graph.trailer.get(b"/Info"))): (),
        id(graph.get_dictionary(catalog.get(b"/Names"))): (),
        id(graph.get_dictionary(catalog.get(b"/Dests"))): (),
        id(graph.get_dictionary(catalog.get(b"/AcroForm"))): (b"/Fields",),
        id(graph.get_dictionary(catalog.get(b"/StructTreeRoot"))): (b"/Type",),
    }
    required_keys: Collection[bytes]
    for dictionary in candidate.dictionaries:
        if id(dictionary) in required_keys_by_id:
            required_keys = required_keys_by_id[id(dictionary)]
        elif b"/Rect" in dictionary:
            required_keys = _REQUIRED_ANNOTATION_KEYS
        else:
            required_keys = dictionary.keys() - _ALWAYS_OPTIONAL_KEYS
        yield from _find_optional_entries(candidate, dictionary, required_keys)


def find_large_streams(candidate: PrunedGraph) -> Iterator[DeletionGroup]:
    """Yield the data of images and attachments, and large font programs."""
    graph = candidate.graph
    for object_number in candidate.objects.keys() & graph.streams.keys():
        dictionary = graph.get_dictionary(object_number)
        is_image = dictionary.get(b"/Subtype") == b"/Image"
        is_attachment = dictionary.get(b"/Type") == b"/EmbeddedFile"
        is_large = len(graph.streams[object_number]) > _MAX_SMALL_STREAM_BYTES
        if (is_image or is_attachment) and is_large and candidate.has_stream_data(object_number):
            yield ((id(dictionary), STREAM_DATA_KEY),)
    for dictionary in candidate.dictionaries:
        for key, value in candidate.iter_entries(dictionary):
            if key not in FONT_PROGRAM_KEYS or not isinstance(value, int):
                continue
            if len(graph.streams.get(value, b"")) > _MAX_SMALL_FONT_BYTES:
                yield ((id(dictionary), key),)


STRUCTURE_STEPS = (
    Step(find_pages, preserves_output=False),
    Step(find_annotations, preserves_output=False),
    Step(find_top_level_entries, preserves_output=True),
    Step(find_unused_resources, preserves_output=True),
    Step(find_text_lines_and_graphics, preserves_output=False),
    Step(find_painting_statements, preserves_output=False),
    Step(find_nonpainting_blocks, preserves_output=True),
    Step(find_unused_resources, preserves_output=True),
    Step(find_state_operations, preserves_output=True),
    Step(find_unused_resources, preserves_output=True),
    Step(find_collection_items, preserves_output=True),
    Step(find_nested_entries, preserves_output=True),
)
LARGE_STREAMS_STEP = Step(find_large_streams, preserves_output=True)
"""Runs after the fonts have been subset to the glyphs in use."""


def _collect_used_names(candidate: PrunedGraph) -> set[bytes]:
    """Return the decoded names in all content streams and default appearance strings."""
    sources = [
        operation.source
        for object_number in candidate.objects.keys() & candidate.graph.contents.keys()
        for _, operation in candidate.iter_operations(object_number)
    ]
    for dictionary in candidate.dictionaries:
        default_appearance = dictionary.get(b"/DA")
        if isinstance(default_appearance, bytes):
            sources.append(default_appearance)
    return {decode_name(name) for name in set(_NAME.findall(b" ".join(sources)))}


def _find_array_items(candidate: PrunedGraph, node: Node | None) -> Iterator[DeletionGroup]:
    array = candidate.graph.get_array(node)
    for index, item in candidate.iter_items(array):
        # An indirect object is deleted from every array: a widget from its page and its form.
        yield (item,) if isinstance(item, int) else ((id(array), index),)


def _find_tree_entries(candidate: PrunedGraph, node: Node | None) -> Iterator[DeletionGroup]:
    """Yield each key with its value, from an array in which they alternate."""
    array = candidate.graph.get_array(node)
    for index, _ in candidate.iter_items(array):
        if index % 2 == 0:
            yield (id(array), index), (id(array), index + 1)


def _find_empty_content_streams(
    candidate: PrunedGraph, node: Node | None
) -> Iterator[DeletionGroup]:
    array = candidate.graph.get_array(node)
    for index, item in candidate.iter_items(array):
        if not isinstance(item, int) or item not in candidate.graph.contents:
            continue
        if not any(candidate.iter_operations(item)):
            yield ((id(array), index),)


def _find_optional_entries(
    candidate: PrunedGraph, dictionary: Dictionary, required_keys: Collection[bytes]
) -> Iterator[DeletionGroup]:
    for key, _ in candidate.iter_entries(dictionary):
        if key not in required_keys:
            yield ((id(dictionary), key),)
