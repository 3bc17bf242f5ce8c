"""Hashes of all the changes that a finding stands for, of which its excerpt shows only one.

Baselines store these hashes. A change to the hashed content makes accepted findings new.
"""

import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.report import ChangeSet

MAX_HASH_COUNT = 64
"""A pair of sides with more changes gets a single hash of all of them."""
_HASH_LENGTH = 10

type SidePair = tuple[str, str]


def describe_change(location: object, values: Iterable[object]) -> str:
    """Return a string for a change that does not depend on the order of the sides' `values`."""
    encoded_values = sorted(json.dumps(value, sort_keys=True, default=repr) for value in values)
    return json.dumps([location, encoded_values])


def build_change_sets(changes_by_pair: Mapping[SidePair, Iterable[str]]) -> tuple[ChangeSet, ...]:
    """Hash the changes of each pair of sides. Pairs with equal changes share a set."""
    pairs_by_hashes: dict[tuple[str, ...], list[SidePair]] = defaultdict(list)
    for pair, changes in changes_by_pair.items():
        if hashes := _hash_changes(changes):
            pairs_by_hashes[hashes].append((min(pair), max(pair)))
    return tuple(ChangeSet(tuple(pairs), hashes) for hashes, pairs in pairs_by_hashes.items())


def apply_hash_key(change_sets: Iterable[ChangeSet], key: bytes) -> tuple[ChangeSet, ...]:
    """Return `change_sets` with hashes against which no text can be tested without `key`."""

    def hash_with_key(change_hash: str) -> str:
        return hmac.digest(key, change_hash.encode(), "sha256").hex()[:_HASH_LENGTH]

    return tuple(
        replace(change_set, hashes=tuple(sorted(map(hash_with_key, change_set.hashes))))
        for change_set in change_sets
    )


def are_changes_covered(current: Sequence[ChangeSet], accepted: Sequence[ChangeSet]) -> bool:
    """Return whether each pair of sides in `accepted` has only accepted changes in `current`."""
    accepted_hashes: dict[SidePair, set[str]] = defaultdict(set)
    for change_set in accepted:
        for pair in change_set.pairs:
            accepted_hashes[pair].update(change_set.hashes)
    return all(
        accepted_hashes[pair].issuperset(change_set.hashes)
        for change_set in current
        for pair in change_set.pairs
        if pair in accepted_hashes
    )


def _hash_changes(changes: Iterable[str]) -> tuple[str, ...]:
    """Return a hash for each of `changes`. Each repetition of a change has another hash."""
    numbered_changes = sorted(
        f"{number} {change}"
        for change, count in Counter(changes).items()
        for number in range(count)
    )
    if len(numbered_changes) > MAX_HASH_COUNT:
        numbered_changes = ["\n".join(numbered_changes)]
    return tuple(
        compute_sha256(change.encode(errors="surrogatepass"))[:_HASH_LENGTH]
        for change in numbered_changes
    )
