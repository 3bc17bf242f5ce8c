"""Changes that a save makes to the parser summary, other than those that any correct save makes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pdfprobe.core.comparison.fields import compare_exactly, count_differing_entries
from pdfprobe.core.comparison.json_pointer import KeyPath

# Each table maps a field to the noun that `SummaryChange.detail` uses for it.
# `objects`, `fonts`, `images` and `forms` are not compared: a save may drop unused objects and
# merge duplicates, and the loss of an object that is in use changes the rendered page.
_COUNT_FIELDS = {"pages": "page", "annotations": "annotation", "signatures": "signature"}
_FLAG_FIELDS = {
    "acroform": "the form",
    "structure": "the tag tree",
    "tagged": "the mark of a tagged PDF",
    "xmp": "the XMP metadata",
}
_COLLECTION_FIELDS = {
    "info": "metadata item",
    "fields": "form field",
    "bookmarks": "bookmark",
    "attachments": "attachment",
}
_COMPARED_FIELDS = (
    *_COUNT_FIELDS,
    "version",
    "encrypted",
    *_FLAG_FIELDS,
    *_COLLECTION_FIELDS,
    "page_labels",
)
_INFO_KEYS_OVERWRITTEN_ON_SAVE = ("Producer", "ModDate")
_INFO_KEYS_DEFAULTED_ON_SAVE = ("Creator", "CreationDate")


@dataclass(frozen=True, kw_only=True)
class SummaryChange:
    """A difference between the input and the saved output in a single field."""

    kind: str
    field: str
    detail: str
    before: Any
    after: Any
    size: int = 1
    entry_names: tuple[str, ...] = ()
    """The affected entries of a collection. If set, `before` and `after` hold only these."""


def find_summary_changes(
    before: Mapping[str, Any], after: Mapping[str, Any], ignored_paths: Collection[KeyPath] = ()
) -> Iterator[SummaryChange]:
    """Yield the changes from the input's summary, `before`, to the output's summary, `after`."""
    for field in _COMPARED_FIELDS:
        if before.get(field) is None or (field,) in ignored_paths:
            continue
        if field == "page_labels" and before.get("pages") != after.get("pages"):
            continue  # The labels change with the page count, which is already reported.
        old_value, new_value = before[field], after.get(field)
        if type(old_value) is not type(new_value):
            detail = "the field no longer reads as it did"
            yield SummaryChange(
                kind="changed", field=field, detail=detail, before=old_value, after=new_value
            )
        elif compare_exactly(old_value, new_value):
            ignored_names = {
                keys[1] for keys in ignored_paths if len(keys) == 2 and keys[0] == field
            }
            yield from _find_field_changes(field, old_value, new_value, ignored_names)


def build_count_change(field: str, before: int, after: int) -> SummaryChange:
    """Describe the change of the count `field` from `before` to `after`."""
    kind = "lost" if after < before else "added"
    return _build_item_change(kind, field, count=abs(before - after), before=before, after=after)


def _find_field_changes(
    field: str, before: Any, after: Any, ignored_names: set[str]
) -> Iterator[SummaryChange]:
    """Yield the changes between two unequal values of `field` that have the same type."""

    def build_change(kind: str, detail: str, size: int = 1) -> SummaryChange:
        return SummaryChange(
            kind=kind, field=field, detail=detail, before=before, after=after, size=size
        )

    if field in _COUNT_FIELDS and type(before) is int:
        yield build_count_change(field, before, after)
    elif field in _FLAG_FIELDS:
        kind = "lost" if before else "added"
        yield build_change(kind, f"{_FLAG_FIELDS[field]} was {kind}")
    elif field == "encrypted":
        if after:
            yield build_change("added", "encryption was added")
    elif field == "version":
        # PDF versions are backward compatible, so raising the version loses nothing.
        if _parse_version(after) < _parse_version(before):
            yield build_change("lost", "the PDF version was lowered")
    elif field == "info" and isinstance(before, dict):
        yield from _find_dict_changes(field, *_drop_writer_metadata(before, after), ignored_names)
    elif field in _COLLECTION_FIELDS and isinstance(before, dict):
        yield from _find_dict_changes(field, before, after, ignored_names)
    elif field in _COLLECTION_FIELDS and isinstance(before, list):
        yield from _find_list_changes(field, before, after)
    else:
        kind = "changed" if after else "lost"
        detail = f"the {field.replace('_', ' ')} were {kind}"
        yield build_change(kind, detail, size=count_differing_entries(before, after))


def _drop_writer_metadata(
    before: dict[str, Any], after: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return both `info` values without empty entries and the entries that a PDF writer sets."""

    def filter_entries(info: dict[str, Any]) -> dict[str, Any]:
        return {
            key: value
            for key, value in info.items()
            if value != "" and key.lstrip("/") not in _INFO_KEYS_OVERWRITTEN_ON_SAVE
        }

    before = filter_entries(before)
    after = {
        key: value
        for key, value in filter_entries(after).items()
        if key in before or key.lstrip("/") not in _INFO_KEYS_DEFAULTED_ON_SAVE
    }
    return before, after


def _find_dict_changes(
    field: str, before: dict[str, Any], after: dict[str, Any], ignored_names: set[str]
) -> Iterator[SummaryChange]:
    common_names = before.keys() & after.keys()
    names_by_kind = {
        "lost": before.keys() - after.keys(),
        "changed": {name for name in common_names if compare_exactly(before[name], after[name])},
        "added": after.keys() - before.keys(),
    }
    for kind, affected_names in names_by_kind.items():
        if names := tuple(sorted(affected_names - ignored_names)):
            yield _build_item_change(
                kind,
                field,
                count=len(names),
                before={name: before[name] for name in names if name in before},
                after={name: after[name] for name in names if name in after},
                entry_names=names,
            )


def _find_list_changes(field: str, before: list[Any], after: list[Any]) -> Iterator[SummaryChange]:
    counts_before, counts_after = Counter(map(str, before)), Counter(map(str, after))
    if names := tuple((counts_before - counts_after).elements()):
        yield _build_item_change(
            "lost", field, count=len(names), before=list(names), after=[], entry_names=names
        )
    if names := tuple((counts_after - counts_before).elements()):
        yield _build_item_change(
            "added", field, count=len(names), before=[], after=list(names), entry_names=names
        )
    if counts_before == counts_after and field == "bookmarks":  # Attachments are unordered.
        yield SummaryChange(
            kind="changed",
            field=field,
            detail="the bookmarks are in another order",
            before=before,
            after=after,
            size=sum(
                old_item != new_item for old_item, new_item in zip(before, after, strict=True)
            ),
        )


def _build_item_change(
    kind: str, field: str, *, count: int, before: Any, after: Any, entry_names: tuple[str, ...] = ()
) -> SummaryChange:
    """Describe a change to `count` items of `field`, such as "2 bookmarks were lost"."""
    noun = (_COUNT_FIELDS | _COLLECTION_FIELDS)[field]
    return SummaryChange(
        kind=kind,
        field=field,
        detail=f"1 {noun} was {kind}" if count == 1 else f"{count} {noun}s were {kind}",
        before=before,
        after=after,
        size=count,
        entry_names=entry_names,
    )


def _parse_version(version: object) -> tuple[int, ...]:
    """Parse "1.7" to (1, 7). An invalid `version` gives (), which is lower than any valid one."""
    match = re.fullmatch(r"([0-9])\.([0-9]{1,3})", str(version))
    return tuple(map(int, match.groups())) if match else ()
