"""Matches documents with archived records by hash: a renamed file matches, an edited one not."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any

from msgspec import Struct, field

from pdfprobe.commands.replay.record_index import Coverage, RecordIndex
from pdfprobe.commands.replay.strategy import ReplayPayload
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.model.documents import Source, load_document
from pdfprobe.core.pipeline.scheduler import WorkItem


class RecordMatches(Struct):
    coverage: Coverage
    """The selected domains and engines for which the archive has observations."""
    items: list[WorkItem] = field(default_factory=list)
    unprobed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By reason, the documents and records that cannot be compared."""
    filled_names: set[str] = field(default_factory=set)
    """The documents whose record took an option from the defaults."""


def match_records(
    sources: Iterable[Source], index: RecordIndex, config: RunConfig, defaults: dict[str, Any]
) -> RecordMatches:
    selected = frozenset(product(config.domains, [adapter.name for adapter in config.engines]))
    matches = RecordMatches(coverage=selected & index.coverage)
    matches.unprobed |= index.unusable
    unmatched_hashes = set(index.records_by_hash)
    never_read_names = set(index.unusable.get("never_read", ()))
    for source in sorted(sources, key=lambda source: source.name):
        document = load_document(source, config.limits.max_input)
        sha256 = document.input.sha256
        if not sha256:
            # The file may belong to any record, so it must not pass as an extra one.
            assert document.rejection
            if source.name not in never_read_names:
                matches.unprobed["unreadable"].append(
                    f"{source.name}: {document.rejection.message}"
                )
            continue
        records_by_name = index.records_by_hash.get(sha256)
        if not records_by_name:
            if sha256 not in index.unusable_hashes:
                matches.unprobed["extra"].append(source.name)
            continue

        unmatched_hashes.discard(sha256)
        record = records_by_name.get(source.name) or next(iter(records_by_name.values()))
        if missing_observations := matches.coverage - record.coverage:
            domain, engine = min(missing_observations)
            matches.unprobed["lacks_field"].append(f"{source.name}: no {domain} of {engine}")
            continue
        matches.items.append(WorkItem((source,), ReplayPayload(record.location, defaults)))
        if record.uses_defaults:
            matches.filled_names.add(source.name)
    if unmatched_hashes:
        names = [name for sha256 in unmatched_hashes for name in index.records_by_hash[sha256]]
        matches.unprobed["missing"] = sorted(names)
    return matches
