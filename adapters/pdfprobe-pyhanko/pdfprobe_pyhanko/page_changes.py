"""Compares two revisions, or only their pages, without their annotations."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import HistoricalResolver, PdfFileReader

_INHERITED_KEYS = "/Resources", "/MediaBox", "/CropBox", "/Rotate"
_PAGE_KEYS = "/Contents", "/UserUnit", "/Group"


def have_pages_changed(reader: PdfFileReader, signed_revision: int) -> bool:
    """Return whether a page's content, resources or geometry changed after `signed_revision`."""
    old_pages, new_pages = (
        list(_iter_pages(reader.get_historical_resolver(revision).root["/Pages"]))
        for revision in (signed_revision, reader.total_revisions - 1)
    )
    return not _are_equal(old_pages, new_pages)


def have_only_annotations_changed(old: HistoricalResolver, new: HistoricalResolver) -> bool:
    """Return whether two revisions are equal, apart from XMP and annotations other than widgets."""
    return _are_equal(old.root, new.root, select_entries=_drop_annotations_and_metadata)


def are_equal_without_annotations(
    old: HistoricalResolver, new: HistoricalResolver, object_numbers: Collection[int]
) -> bool:
    """Return whether two revisions are equal, apart from the annotations with `object_numbers`."""

    def select_entries(dictionary: Any) -> dict[str, Any]:
        entries = _get_comparable_entries(dictionary)
        items = _resolve_object(entries.get("/Annots", []))
        if _resolve_object(entries.get("/Type")) == "/Page" and isinstance(items, list):
            entries["/Annots"] = [
                item
                for item in list.__iter__(items)
                if not (isinstance(item, generic.IndirectObject) and item.idnum in object_numbers)
            ]
        return entries

    return _are_equal(old.root, new.root, select_entries)


def _get_comparable_entries(dictionary: Any) -> dict[str, Any]:
    entries = _get_raw_entries(dictionary)
    if "/ByteRange" in entries and isinstance(
        contents := entries.get("/Contents"), generic.DecryptedObjectProxy
    ):
        entries["/Contents"] = contents.raw_object  # A signature is exempt from encryption.
    return entries


def _drop_annotations_and_metadata(dictionary: Any) -> dict[str, Any]:
    entries = _get_comparable_entries(dictionary)
    match _resolve_object(entries.get("/Type")):
        case "/Catalog":
            entries.pop("/Metadata", None)
        case "/Page" if isinstance(items := _resolve_object(entries.get("/Annots", [])), list):
            entries["/Annots"] = list(filter(_may_be_widget, list.__iter__(items)))
    return entries


def _may_be_widget(reference: Any) -> bool:
    annotation = _resolve_object(reference)
    if not isinstance(annotation, dict):
        return True
    return _resolve_object(dict.get(annotation, "/Subtype")) in ("/Widget", None)


def _get_raw_entries(dictionary: Any) -> dict[str, Any]:
    """Return a copy of `dictionary` whose references are not resolved."""
    return dict(dict.items(dictionary))


def iter_annotations(reader: PdfFileReader | HistoricalResolver) -> Iterator[Any]:
    """Yield the reference of each annotation of each page."""
    for page in _iter_pages(reader.root["/Pages"], page_keys=["/Annots"]):
        if isinstance(annotations := page.get("/Annots"), list):
            yield from list.__iter__(annotations)


def _iter_pages(root: Any, page_keys: Sequence[str] = _PAGE_KEYS) -> Iterator[dict[str, Any]]:
    """Yield the inherited entries of each page, and those with `page_keys`."""
    stack: list[tuple[Any, dict[str, Any]]] = [(root, {})]
    visited_ids = set()
    while stack:
        node, inherited = stack.pop()
        entries = inherited | {key: node[key] for key in _INHERITED_KEYS if key in node}
        if "/Kids" not in node:
            yield entries | {key: node[key] for key in page_keys if key in node}
        elif id(node) not in visited_ids:
            visited_ids.add(id(node))
            stack += [(kid.get_object(), entries) for kid in reversed(node["/Kids"])]


def _are_equal(
    old_root: object,
    new_root: object,
    select_entries: Callable[[Any], dict[str, Any]] = _get_raw_entries,
) -> bool:
    """Compare two object graphs, which may have cycles, by each dictionary's `select_entries`."""
    stack: list[tuple[Any, Any]] = [(old_root, new_root)]
    visited_references = set()
    while stack:
        old, new = stack.pop()
        if isinstance(old, generic.IndirectObject) and isinstance(new, generic.IndirectObject):
            if (old.idnum, new.idnum) in visited_references:
                continue
            visited_references.add((old.idnum, new.idnum))
        old, new = _resolve_object(old), _resolve_object(new)
        if isinstance(old, dict) and isinstance(new, dict):
            old_entries, new_entries = select_entries(old), select_entries(new)
            has_equal_data = _get_stream_data(old) == _get_stream_data(new)
            if old_entries.keys() != new_entries.keys() or not has_equal_data:
                return False
            stack += [(value, new_entries[key]) for key, value in old_entries.items()]
        elif isinstance(old, list) and isinstance(new, list):
            if len(old) != len(new):
                return False
            stack += zip(list.__iter__(old), list.__iter__(new), strict=True)
        elif old != new:
            return False
    return True


def _resolve_object(value: Any) -> Any:
    return value.get_object() if hasattr(value, "get_object") else value


def _get_stream_data(value: object) -> bytes | None:
    return value.encoded_data if isinstance(value, generic.StreamObject) else None
