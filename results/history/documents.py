"""Matching of the documents of two runs, by name and content."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

type HashByName = Mapping[str, str | None]
"""Each document's SHA-256, or None if it is identified by its name."""


class DocumentMatch(Struct, frozen=True, kw_only=True):
    """The documents of a new run in relation to those of an old one."""

    old_names: dict[str, str]
    """By new name, the old name of each document whose content is the same."""
    added: list[str]
    removed: list[str]
    replaced: list[str]


def match_documents(old: HashByName, new: HashByName) -> DocumentMatch:
    """Match by name and hash, then by hash (renamed), then by name (replaced)."""
    old_names = {name: name for name, sha256 in new.items() if name in old and old[name] == sha256}
    unmatched_by_hash: dict[str, list[str]] = defaultdict(list)
    for name, sha256 in reversed(list(old.items())):
        if sha256 and name not in old_names:
            unmatched_by_hash[sha256].append(name)
    for name, sha256 in new.items():
        if sha256 and name not in old_names and unmatched_by_hash.get(sha256):
            old_names[name] = unmatched_by_hash[sha256].pop()
    unmatched_old = old.keys() - old_names.values()
    unmatched_new = new.keys() - old_names.keys()
    return DocumentMatch(
        old_names=old_names,
        added=sorted(unmatched_new - unmatched_old),
        removed=sorted(unmatched_old - unmatched_new),
        replaced=sorted(unmatched_new & unmatched_old),
    )
