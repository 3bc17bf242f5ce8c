"""A temporary SQLite database of the candidate's records."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice

from pdfprobe.commands.records.inputs import Row
from pdfprobe.core.errors import ProbeError, UsageError

TIME_BIAS = 2**63
"""Subtracted from a time, so that it fits SQLite's signed 64-bit integers in the same order."""
_PAGE_BYTES = 4096
_PAGE_CACHE_KIB = 8192
_COLUMN_COUNT = 4
_MAX_BATCH_ROWS = 128
_MAX_BATCH_BYTES = 1 << 18


class CandidateIndex:
    """The table `rows`, which has the candidate's rows with biased times."""

    def __init__(self, database: sqlite3.Connection, rows: Iterable[Row]):
        self.database = database
        self._is_sorted = True
        database.execute("CREATE TABLE rows (time, line INTEGER PRIMARY KEY, topic, data)")
        self.row_count = 0
        # A statement with many rows takes half the time of `executemany`.
        for parameters in self._iter_batches(rows):
            row_count = len(parameters) // _COLUMN_COUNT
            placeholders = ",".join(["(?,?,?,?)"] * row_count)
            database.execute(f"INSERT INTO rows VALUES {placeholders}", parameters)
            self.row_count += row_count
        if not self._is_sorted:
            database.execute("CREATE INDEX by_time ON rows (time)")

    def iter_sorted_rows(self) -> Iterator[Row]:
        """Yield the rows ordered by time, then by line number."""
        sort_columns = "line" if self._is_sorted else "time, line"
        cursor = self.database.execute(f"SELECT * FROM rows ORDER BY {sort_columns}")
        for biased_time, line_number, topic, data in cursor:
            yield biased_time + TIME_BIAS, line_number, topic, data

    def _iter_batches(self, rows: Iterable[Row]) -> Iterator[list[int | str | bytearray]]:
        """Yield the SQL parameters of several `rows` at a time, and record if they are sorted."""
        remaining_rows = iter(rows)
        previous_time = 0
        while True:
            parameters: list[int | str | bytearray] = []
            byte_count = 0
            for time, line_number, topic, data in islice(remaining_rows, _MAX_BATCH_ROWS):
                if time < previous_time:
                    self._is_sorted = False
                previous_time = time
                # sqlite3 binds a bytearray directly, but first looks up an adapter for bytes.
                parameters += time - TIME_BIAS, line_number, topic, bytearray(data)
                byte_count += len(topic) + len(data)
                if byte_count > _MAX_BATCH_BYTES:
                    break
            if not parameters:
                return
            yield parameters


@contextlib.contextmanager
def open_candidate_index(rows: Iterable[Row], disk_bytes: int) -> Iterator[CandidateIndex]:
    """Load `rows` into a temporary database of at most `disk_bytes`, and yield its index."""
    pragmas = f"""
        PRAGMA page_size = {_PAGE_BYTES};
        PRAGMA max_page_count = {disk_bytes // _PAGE_BYTES};
        PRAGMA journal_mode = OFF;
        PRAGMA synchronous = OFF;
        PRAGMA cache_size = -{_PAGE_CACHE_KIB};
    """
    try:
        # SQLite unlinks an unnamed database immediately, so a killed process leaves no file.
        with contextlib.closing(sqlite3.connect("")) as database:
            database.executescript(pragmas)
            yield CandidateIndex(database, rows)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise UsageError(
                f"the candidate's index needs more than disk_bytes = {disk_bytes}, "
                "or the temporary directory is full"
            ) from None
        raise ProbeError(f"cannot write to the temporary directory: {error}") from None
