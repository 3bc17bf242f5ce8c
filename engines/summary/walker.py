"""The parser summary: one definition of each field, read through any library's `Objects`.

Every traversal in this package uses an explicit stack and visits an indirect object once, so
cycles and deep nesting are safe.
"""

import re
from collections.abc import Iterator, Sequence

from pdfprobe.engines.summary.attachments import hash_attachments, list_attachment_names
from pdfprobe.engines.summary.form_fields import summarize_form
from pdfprobe.engines.summary.links import read_link_targets
from pdfprobe.engines.summary.objects import Node, Objects
from pdfprobe.engines.summary.page_labels import read_page_labels
from pdfprobe.engines.summary.resources import count_resources
from pdfprobe.engines.summary.trees import VisitedSet

FIELDS = (
    "acroform",
    "annotations",
    "attachments",
    "bookmarks",
    "encrypted",
    "fields",
    "fonts",
    "forms",
    "images",
    "info",
    "objects",
    "page_labels",
    "pages",
    "signatures",
    "structure",
    "tagged",
    "version",
    "xmp",
)

_CONTROLS_TO_SPACES = dict.fromkeys(range(0x20), " ")


def summarize(pdf: bytes, objects: Objects, for_pair: bool = False) -> dict[str, object]:
    """Return every field in `FIELDS`, for the document that `objects` has opened from `pdf`.

    With `for_pair`, the fields `links` and `attachment_hashes` replace the expensive `objects`.
    """
    # The order of the reads is observable: it determines a library's warnings and first error.
    pages = objects.pages()
    trailer = objects.dictionary(objects.trailer())
    catalog = objects.dictionary(trailer.get("Root"))
    resource_counts = count_resources(objects, pages)
    form = summarize_form(objects, catalog.get("AcroForm"))
    mark_info = objects.dictionary(catalog.get("MarkInfo"))
    summary: dict[str, object] = {
        "acroform": objects.is_dictionary(catalog.get("AcroForm")),
        "annotations": _count_annotations(objects, pages),
        "attachments": list_attachment_names(objects, catalog),
        "bookmarks": list(_iter_bookmark_titles(objects, catalog.get("Outlines"))),
        "encrypted": objects.is_dictionary(trailer.get("Encrypt")),
        "fields": form.value_by_name,
        "fonts": resource_counts.font_count,
        "forms": resource_counts.form_count,
        "images": resource_counts.image_count,
        "info": _read_info(objects, trailer.get("Info")),
        "page_labels": read_page_labels(objects, catalog.get("PageLabels"), len(pages)),
        "pages": len(pages),
        "signatures": form.signature_count,
        "structure": objects.is_dictionary(catalog.get("StructTreeRoot")),
        "tagged": objects.value(mark_info.get("Marked")) is True,
        "version": _get_effective_version(pdf, objects.value(catalog.get("Version"))),
        "xmp": objects.is_stream(catalog.get("Metadata")),
    }
    if for_pair:
        link_targets = read_link_targets(objects, catalog, pages)
        summary["attachment_hashes"] = hash_attachments(objects, catalog)
        summary["links"] = link_targets
    else:
        summary["objects"] = _count_objects(objects, [trailer.get("Root"), trailer.get("Info")])
    return summary


def read_header_version(pdf: bytes) -> str | None:
    """Return the version in the first `%PDF-` header, at any offset."""
    match = re.search(rb"%PDF-(\d\.\d)", pdf)
    return match[1].decode() if match else None


def _get_effective_version(pdf: bytes, catalog_version: object) -> str | None:
    file_version = read_header_version(pdf)
    if isinstance(catalog_version, str) and re.fullmatch(r"[0-9]\.[0-9]", catalog_version):
        return max(file_version or "", catalog_version)
    return file_version


def _count_objects(objects: Objects, roots: list[Node]) -> int:
    """Count the indirect dictionaries, arrays and streams that are reachable from `roots`."""
    # This is the hottest loop of a summary, so `VisitedSet` is inlined.
    get_number, get_children = objects.number, objects.children
    visited_numbers: set[int] = set()
    object_count = 0
    stack = list(roots)
    while stack:
        node = stack.pop()
        number = get_number(node)
        if number is not None:
            if number in visited_numbers:
                continue
            visited_numbers.add(number)
        children = get_children(node)
        if children is not None:
            if number is not None:
                object_count += 1
            stack.extend(children)
    return object_count


def _count_annotations(objects: Objects, pages: Sequence[Node]) -> int:
    return sum(
        objects.is_dictionary(annotation)
        for page in pages
        for annotation in objects.array(objects.dictionary(page).get("Annots"))
    )


def _read_info(objects: Objects, info: Node) -> dict[str, str]:
    text_by_key = {key: objects.text(node) for key, node in objects.dictionary(info).items()}
    return {key: text for key, text in sorted(text_by_key.items()) if text is not None}


def _iter_bookmark_titles(objects: Objects, outlines: Node) -> Iterator[str]:
    visited = VisitedSet(objects)
    stack = [objects.dictionary(outlines).get("First")]
    while stack:
        node = stack.pop()
        if not visited.add_if_new(node):
            continue
        entries = objects.value(node)
        if isinstance(entries, dict):
            title = objects.text(entries.get("Title")) or ""
            # PDFium returns titles only in this form, and viewers display them this way too.
            yield title.translate(_CONTROLS_TO_SPACES)
            stack += entries.get("Next"), entries.get("First")
