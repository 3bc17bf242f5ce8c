"""Describes a group of changes with one feature and kind."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from pdfprobe.core.plugins.graph_format import STRING_PREFIX
from pdfprobe.probes.graph.changes import ORDER_KEY, Change, Location
from pdfprobe.probes.graph.features import Subject, find_subject
from pdfprobe.probes.graph.model import (
    Content,
    Destination,
    Graph,
    as_dict,
    as_list,
    get_text,
    is_unreadable,
)
from pdfprobe.probes.mapping.truncation import truncate_text

_MAX_VALUE_DEPTH = 3
_MAX_ITEM_COUNT = 12
_MAX_NAME_COUNT = 5
_NAME_KEYS = "UF", "Title", "T", "Name", "Text", "F"
_NOUNS_NAMED_BY_KEY = frozenset(
    {"named destination", "script", "font", "XMP property", "metadata item", "viewer preference"}
    | {"catalog entry", "page entry", "trailer entry", "page box", "unbalanced operator"}
)
_PROPERTY_BY_KEY = {
    **dict.fromkeys(("A", "AA"), "action"),
    **dict.fromkeys(("Dest", "URI"), "target"),
    **dict.fromkeys(("F", "Ff"), "flags"),
    "ActualText": "replacement text",
    "Alt": "alternative text",
    "AP": "appearance",
    "Contents": "text",
    "Embedded": "embedding",
    "Lang": "language",
    "Opt": "options",
    "Rect": "position",
    "S": "type",
    "StructParent": "link to the tag tree",
    "TU": "tooltip",
    "V": "value",
}
_PREDICATE_BY_KIND = {
    "lost": "{was} lost",
    "added": "{was} added",
    "changed": "changed",
    "recompressed": "{was} recompressed without a visible change",
    "unreadable": "cannot be read",
}


def convert_value(value: Any, graph: Graph, depth: int = _MAX_VALUE_DEPTH) -> Any:
    """Convert a graph value to bounded JSON. Names keep their slash."""
    if isinstance(value, Destination):
        view = [str(convert_value(item, graph, 0)) for item in value.view[:_MAX_ITEM_COUNT]]
        return " ".join([_describe_page(value.page, graph), *view])
    if isinstance(value, str):
        return f"<{value[1:]}>" if is_unreadable(value) else value.removeprefix(STRING_PREFIX)
    if isinstance(value, Content):
        return "<content>"
    if not isinstance(value, dict | list):
        return value
    if graph.role_by_id.get(id(value)) == "page":
        return _describe_page(value, graph)
    if not depth:
        return f"<{len(value)} entries>"
    if isinstance(value, list):
        items = [convert_value(item, graph, depth - 1) for item in value[:_MAX_ITEM_COUNT]]
        return items + ["…"] * (len(value) > _MAX_ITEM_COUNT)
    entries = islice(value.items(), _MAX_ITEM_COUNT)
    return {key: convert_value(item, graph, depth - 1) for key, item in entries}


def describe_changes(
    changes: Sequence[Change], left: Graph, right: Graph
) -> tuple[str, str | None]:
    """Return a sentence with nothing from the document, and one with the items' names if any."""
    subjects = list({id(item.location): item for item in map(find_subject, changes)}.values())
    first_change, first_subject = changes[0], find_subject(changes[0])
    noun = first_subject.noun
    items = [subject.location for subject in subjects if subject.noun == noun]
    if first_change.keys == ("Root", "OCProperties"):
        layers = as_list(as_dict(first_change.location.node).get("OCGs"))
        if layers and first_change.kind != "changed":
            noun, items = "layer", [Location(None, "", layer, None) for layer in layers]
    other_count = sum(subject.noun != first_subject.noun for subject in subjects)
    suffix = f", and {other_count} more" if other_count else ""
    page_numbers = {change.page_number for change in changes}
    is_on_one_page = len(page_numbers) == 1 and None not in page_numbers and noun != "page"
    where = f" on page {first_change.page_number}" if is_on_one_page else ""

    def build_sentence(phrase: str) -> str:
        if len(changes) == 1 and (
            move := _describe_retargeting(first_change.location, left, right)
        ):
            return f"{phrase}{where} {move}"
        is_plural = len(items) > 1
        predicate = _PREDICATE_BY_KIND[first_change.kind]
        is_whole = all(change.location is find_subject(change).location for change in changes)
        if name := _find_common_property(changes):
            was = "were" if name in ("flags", "options") else "was"
            return f"the {name} of {phrase}{where} {predicate.format(was=was)}{suffix}"
        if not is_whole and first_change.kind in ("lost", "added"):
            verb = "lost" if first_change.kind == "lost" else "gained"
            entries = "an entry" if len(changes) == 1 else "entries"
            return f"{phrase}{where} {verb} {entries}{suffix}"
        return f"{phrase}{where} {predicate.format(was='were' if is_plural else 'was')}{suffix}"

    if first_change.keys[-1] == ORDER_KEY and len(changes) == 1:
        return f"the order of items in {_get_list_phrase(first_subject)}{where} changed", None
    plural = noun if len(items) == 1 else _pluralize_noun(noun)
    detail = build_sentence(f"the {noun}" if len(items) == 1 else f"{len(items)} {plural}")
    names = list(dict.fromkeys(filter(None, (_get_name(item, noun) for item in items))))
    if not names:
        return detail, None
    return detail, build_sentence(f"the {plural} {_join_names(names, len(items))}")


def _get_list_phrase(subject: Subject) -> str:
    is_own_list = subject.location.key == ORDER_KEY
    return f"the {subject.noun} list" if is_own_list else f"the {subject.noun}"


def _describe_page(page: Any, graph: Graph) -> str:
    if page is None:
        return "nowhere"
    number = graph.page_number_by_id.get(id(page))
    return f"page {number}" if number else "a page that the other side lacks"


def _describe_retargeting(location: Location, left: Graph, right: Graph) -> str | None:
    if location.key != "Dest" or not isinstance(location.left, Destination):
        return None
    if not isinstance(location.right, Destination | None):
        return None
    old_page = _describe_page(location.left.page, left)
    new_page = _describe_page(location.right and location.right.page, right)
    if old_page == new_page:
        return None
    old_target, new_target = (
        page if page == "nowhere" else f"to {page}" for page in (old_page, new_page)
    )
    return f"led {old_target}, and now leads {new_target}"


def _find_common_property(changes: Sequence[Change]) -> str | None:
    """Return the name of the well-known property that all `changes` are in, or None."""
    names = set()
    for change in changes:
        subject = find_subject(change)
        inner_keys = change.keys[subject.location.depth :]
        key = "URI" if inner_keys == ("A", "URI") else next(iter(inner_keys), "")
        is_whole_property = len(inner_keys) == 1 or change.kind == "changed"
        is_described = is_whole_property and (subject.noun, key) != ("attachment", "F")
        names.add(_PROPERTY_BY_KEY.get(key) if is_described else None)
    return names.pop() if len(names) == 1 else None


def _get_name(location: Location, noun: str) -> str:
    if noun in _NOUNS_NAMED_BY_KEY:
        return location.key
    entries = as_dict(location.right if location.left is None else location.left)
    entries = as_dict(entries.get("FS")) or entries
    if noun == "tag":
        return get_text(entries.get("S"))
    return next(filter(None, (get_text(entries.get(key)) for key in _NAME_KEYS)), "")


def _join_names(names: list[str], item_count: int) -> str:
    listed_names = [truncate_text(name) for name in names[:_MAX_NAME_COUNT]]
    if item_count > len(listed_names):
        listed_names.append(f"{item_count - len(listed_names)} more")
    *first_names, last_name = listed_names
    return f"{', '.join(first_names)} and {last_name}" if first_names else last_name


def _pluralize_noun(noun: str) -> str:
    head, separator, tail = noun.partition(" of " if " of " in noun else " to ")
    if head.endswith("y"):
        return f"{head[:-1]}ies{separator}{tail}"
    return f"{head}{'es' if head.endswith('x') else 's'}{separator}{tail}"
