"""The names of archived sides in the reports of `replay`."""

from collections.abc import Iterable

ARCHIVED_SUFFIX = "@archived"


def list_archived_pairs(side_names: Iterable[str]) -> list[tuple[str, str]]:
    """Pair each archived side with its engine, the only side that it is compared with."""
    return [
        (name, name.removesuffix(ARCHIVED_SUFFIX))
        for name in side_names
        if name.endswith(ARCHIVED_SUFFIX)
    ]
