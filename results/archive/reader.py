"""Streaming access to an archive, in memory that does not depend on the number of documents."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Report
from pdfprobe.results.archive.checksums import is_file_listed, require_unaltered_file
from pdfprobe.results.archive.layout import (
    BASELINE_FILE,
    DOCUMENTS_FILE,
    SWEEP_FILE,
    require_complete_archive,
)
from pdfprobe.results.archive.load import iter_records, read_record
from pdfprobe.results.finding_rows import FindingRow, iter_finding_rows
from pdfprobe.results.formats.sweep import Sweep


class Archive:
    """A stored run. Each file is verified against its checksum before it is read."""

    def __init__(self, path: Path):
        require_complete_archive(path)
        self.path = path

    @cached_property
    def summary(self) -> Sweep:
        """The content of `sweep.json`, which is read on first use."""
        return read_record(require_unaltered_file(self.path, SWEEP_FILE), Sweep)

    def reports(self) -> Iterator[Report]:
        """Stream the report of each document, ordered by name."""
        return iter_records(require_unaltered_file(self.path, DOCUMENTS_FILE), Report)

    def findings(self) -> Iterator[FindingRow]:
        """Stream every finding, including those that pass, in the order of the reports."""
        with self._open_new_index() as is_new:
            for report in self.reports():
                yield from iter_finding_rows(report, is_new)

    @contextlib.contextmanager
    def _open_new_index(self) -> Iterator[Callable[[str, str], bool]]:
        """Yield a function that tests whether a cluster is new in a document."""
        if not is_file_listed(self.path, BASELINE_FILE):
            yield lambda _cluster_id, _document: True
            return
        # The empty name is a temporary database that spills to disk. A generator can be resumed
        # in any thread.
        with contextlib.closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.execute("CREATE TABLE new (cluster, document, UNIQUE (cluster, document))")
            members = _iter_new_members(require_unaltered_file(self.path, SWEEP_FILE))
            database.executemany("INSERT OR IGNORE INTO new VALUES (?, ?)", members)
            query = "SELECT 1 FROM new WHERE cluster = ? AND document = ?"
            yield lambda *member: bool(database.execute(query, member).fetchone())


def load_archive(path: str | os.PathLike[str]) -> Archive:
    """Open the archive at `path`. Raise UsageError if it is not a complete archive."""
    return Archive(Path(path))


def _iter_new_members(sweep_path: Path) -> Iterator[tuple[str, str]]:
    """Stream the cluster id and the name of each entry of `clusters[].new`."""
    import ijson

    cluster_id = ""
    with sweep_path.open("rb") as file:
        try:
            for prefix, _, value in ijson.parse(file):
                if prefix == "clusters.item.id":
                    cluster_id = value
                elif prefix == "clusters.item.new.item":
                    yield cluster_id, value
        except ijson.JSONError as error:
            raise UsageError(f"{sweep_path}: {error}") from None
