"""The inventory of what a reduced file still discloses, for review before it is published."""

from collections import Counter
from collections.abc import Iterator

from pdfprobe.commands.reduce.content_streams import TEXT_SHOWING_OPERATORS
from pdfprobe.commands.reduce.model import RemainingContent
from pdfprobe.commands.reduce.object_graph import Dictionary, ObjectGraph, PrunedGraph
from pdfprobe.commands.reduce.steps import FONT_PROGRAM_KEYS
from pdfprobe.commands.reduce.syntax import Node, decode_string, iter_tokens
from pdfprobe.commands.reduce.worker_client import extract_page_texts, read_object_graph
from pdfprobe.core.model.report import Failure
from pdfprobe.core.pipeline.context import ExecutionContext

# The strings under these keys are font and format parameters, not user content.
_IGNORED_KEYS = b"/Registry", b"/Ordering", b"/DA", b"/CharSet", b"/Panose", b"/CheckSum"
_MARKED_CONTENT_OPERATORS = b"BDC", b"DP"
_INLINE_IMAGE_OPERATOR = b"ID"
_STREAM_KIND_BY_SUBTYPE = {b"/Image": "image", b"/XML": "XMP packet"}
_UTF16_BOMS = b"\xfe\xff", b"\xff\xfe"
_UTF8_BOM = b"\xef\xbb\xbf"
_MIN_ALPHANUMERIC_RATIO = 0.5
_MAX_UNPRINTABLE_RATIO = 0.25


def find_remaining_content(
    context: ExecutionContext, pdf: bytes, *, rewritten: bool
) -> RemainingContent:
    """List the page text, the other strings and the streams of `pdf`."""
    page_texts = extract_page_texts(context, pdf)
    pages: tuple[str, ...] = ()
    if not isinstance(page_texts, Failure):
        pages = tuple(filter(None, (" ".join(text.split()) for text in page_texts)))
    graph = read_object_graph(context, pdf)
    if isinstance(graph, Failure):
        return RemainingContent(pages=pages, strings=(), streams={}, complete=False)

    document = PrunedGraph(graph)
    strings = [text for node in document.objects.values() for text in _iter_object_strings(node)]
    page_characters = _remove_whitespace("".join(pages))
    for text in _iter_content_strings(document):
        if _remove_whitespace(text) not in page_characters:
            strings.append(text)
    return RemainingContent(
        pages=pages,
        strings=tuple(dict.fromkeys(filter(None, strings))),
        streams=dict(sorted(Counter(_iter_stream_kinds(document)).items())),
        complete=rewritten and not isinstance(page_texts, Failure),
    )


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _iter_object_strings(node: Node) -> Iterator[str]:
    if isinstance(node, bytes):
        yield _decode_text(decode_string(node) or b"")
    elif isinstance(node, list):
        for item in node:
            yield from _iter_object_strings(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key not in _IGNORED_KEYS:
                yield from _iter_object_strings(value)


def _iter_content_strings(document: PrunedGraph) -> Iterator[str]:
    """Yield the text in content streams. Page text omits that of hidden layers and annotations."""
    for object_number in sorted(document.objects.keys() & document.graph.contents.keys()):
        for _, (operator, source) in document.iter_operations(object_number):
            if operator not in TEXT_SHOWING_OPERATORS and operator not in _MARKED_CONTENT_OPERATORS:
                continue
            operands = (decode_string(token) or b"" for token, _ in iter_tokens(source))
            text = _decode_text(b"".join(operands))
            # A subset font numbers its glyphs from 33, which decodes as punctuation.
            if sum(map(str.isalnum, text)) > _MIN_ALPHANUMERIC_RATIO * len(text):
                yield text


def _decode_text(string: bytes) -> str:
    """Decode `string`. Return "" for binary data, such as a palette or glyph indexes."""
    if string.startswith(_UTF16_BOMS):
        text = string.decode("utf-16", "replace")
    elif string.startswith(_UTF8_BOM):
        text = string.decode("utf-8-sig", "replace")
    else:
        text = string.decode("cp1252", "replace")
        unprintable_count = sum(not (char.isprintable() or char.isspace()) for char in text)
        if unprintable_count > _MAX_UNPRINTABLE_RATIO * len(text):
            return ""
    return " ".join(text.split())


def _iter_stream_kinds(document: PrunedGraph) -> Iterator[str]:
    """Yield the kind of each stream or inline image whose content is not inspected."""
    for dictionary in document.dictionaries:
        yield from _iter_dictionary_stream_kinds(document.graph, dictionary)
    for object_number in document.objects.keys() & document.graph.contents.keys():
        for _, operation in document.iter_operations(object_number):
            if operation.operator == _INLINE_IMAGE_OPERATOR:
                yield "image"


def _iter_dictionary_stream_kinds(graph: ObjectGraph, dictionary: Dictionary) -> Iterator[str]:
    subtype = dictionary.get(b"/Subtype")
    is_single_pixel = dictionary.get(b"/Width") == dictionary.get(b"/Height") == b"1"
    if isinstance(subtype, bytes) and subtype in _STREAM_KIND_BY_SUBTYPE and not is_single_pixel:
        yield _STREAM_KIND_BY_SUBTYPE[subtype]
    for key in FONT_PROGRAM_KEYS:
        if key in dictionary:
            yield "font program"
    if b"/XFA" in dictionary:
        yield "XFA form"
    embedded_file = next(iter(graph.get_dictionary(dictionary.get(b"/EF")).values()), None)
    for kind, node in ("attachment", embedded_file), ("script", dictionary.get(b"/JS")):
        if isinstance(node, int) and graph.streams.get(node):
            yield kind
