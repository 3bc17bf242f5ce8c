"""Pairing of each baseline record with the candidate of its topic that is nearest in time.

The candidates within the tolerance of the current time form a sliding window in memory. If the
window exceeds its size limit, the rest of the run queries the database for each record instead,
which is slower but needs constant memory.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Container, Iterable, Iterator
from itertools import chain

from pdfprobe.commands.records.candidate_index import TIME_BIAS, CandidateIndex
from pdfprobe.commands.records.inputs import Row
from pdfprobe.results.formats.records_rules import MAX_TIME

type Match = tuple[Row | None, Row | None]
"""A baseline row and a candidate row. A missing record has no candidate; an extra, no baseline."""

MAX_WINDOW_BYTES = 8 << 20
_ROW_OVERHEAD_BYTES = 256
# Its time is greater than any time plus any tolerance, so it never enters the window.
_END_SENTINEL: Row = (2 * MAX_TIME + 1, 0, "", b"")

_CREATE_POOL = """
    CREATE TABLE pool (topic, time, line, used, PRIMARY KEY (topic, time, line)) WITHOUT ROWID"""
_SELECT_FIRST_IN_RANGE = """
    SELECT pool.time, line, data FROM pool CROSS JOIN rows USING (line)
    WHERE pool.topic = ? AND pool.time BETWEEN ? AND ? ORDER BY pool.time, line LIMIT 1"""
_SELECT_LAST_TIME_BEFORE = "SELECT max(time) FROM pool WHERE topic = ? AND time >= ? AND time < ?"
_SELECT_UNPAIRED = "SELECT rows.* FROM pool CROSS JOIN rows USING (line) WHERE NOT used"
_DELETE_CANDIDATE = "DELETE FROM pool WHERE topic = ? AND time = ? AND line = ?"
_MARK_CANDIDATE = "UPDATE pool SET used = 1 WHERE topic = ? AND time = ? AND line = ?"


def match_rows(
    baseline_rows: Iterator[Row],
    index: CandidateIndex,
    *,
    tolerance: int,
    consume: bool,
    max_window_bytes: int = MAX_WINDOW_BYTES,
) -> Iterator[Match]:
    """Yield a match for each of the sorted `baseline_rows`, and for each unpaired candidate.

    A tie in distance goes to the earlier time, then to the earlier line. With `consume`, a
    candidate is paired at most once.
    """
    # The window is kept in local variables because this loop runs for every record.
    candidates = index.iter_sorted_rows()
    next_candidate = next(candidates, _END_SENTINEL)
    window: deque[Row] = deque()
    available_by_topic: dict[str, list[Row]] = {}
    paired_lines: set[int] = set()
    free_bytes = max_window_bytes
    for baseline_row in baseline_rows:
        time, _, topic, _ = baseline_row
        if consume and not window and next_candidate[0] == time and next_candidate[2] == topic:
            # No candidate can be nearer, so streams that are in step need no window.
            yield baseline_row, next_candidate
            next_candidate = next(candidates, _END_SENTINEL)
            continue
        window_start = time - tolerance
        window_end = time + tolerance

        # Evict the candidates that are too early for this row, and so for all later rows.
        while window and window[0][0] < window_start:
            evicted_row = window.popleft()
            _, evicted_line, evicted_topic, evicted_data = evicted_row
            free_bytes += _ROW_OVERHEAD_BYTES + len(evicted_topic) + len(evicted_data)
            if evicted_line in paired_lines:
                paired_lines.remove(evicted_line)
                if consume:
                    continue  # It left `available_by_topic` when it was paired.
            else:
                yield None, evicted_row
            _pop_candidate(available_by_topic, evicted_topic, 0)

        # Admit the candidates up to the end of the window.
        while next_candidate[0] <= window_end and free_bytes >= 0:
            candidate_time, _, candidate_topic, candidate_data = next_candidate
            if candidate_time < window_start:
                yield None, next_candidate
            else:
                window.append(next_candidate)
                available_by_topic.setdefault(candidate_topic, []).append(next_candidate)
                free_bytes -= _ROW_OVERHEAD_BYTES + len(candidate_topic) + len(candidate_data)
            next_candidate = next(candidates, _END_SENTINEL)

        if free_bytes < 0:
            unread_rows = _prepend_lookahead(next_candidate, candidates)
            _create_pool(index, chain(*available_by_topic.values(), unread_rows), paired_lines)
            remaining_rows = chain([baseline_row], baseline_rows)
            yield from _match_in_pool(remaining_rows, index, tolerance=tolerance, consume=consume)
            return

        if available_rows := available_by_topic.get(topic):
            nearest_index = _find_nearest(available_rows, time) if len(available_rows) > 1 else 0
            if consume:
                candidate_row = _pop_candidate(available_by_topic, topic, nearest_index)
            else:
                candidate_row = available_rows[nearest_index]
            paired_lines.add(candidate_row[1])
            yield baseline_row, candidate_row
        else:
            yield baseline_row, None

    for candidate_row in chain(window, _prepend_lookahead(next_candidate, candidates)):
        if candidate_row[1] not in paired_lines:
            yield None, candidate_row


def _prepend_lookahead(next_candidate: Row, candidates: Iterator[Row]) -> Iterator[Row]:
    if next_candidate is _END_SENTINEL:
        return candidates
    return chain([next_candidate], candidates)


def _pop_candidate(available_by_topic: dict[str, list[Row]], topic: str, row_index: int) -> Row:
    """Remove and return a row of `topic`. An empty list is deleted, which bounds the memory."""
    rows = available_by_topic[topic]
    if len(rows) == 1:
        del available_by_topic[topic]
    return rows.pop(row_index)


def _find_nearest(sorted_rows: list[Row], time: int) -> int:
    """Return the index of the first row with the smallest distance from `time`."""
    later_index = bisect_left(sorted_rows, (time,))
    if later_index == 0:
        return 0
    earlier_time = sorted_rows[later_index - 1][0]
    if later_index < len(sorted_rows) and sorted_rows[later_index][0] - time < time - earlier_time:
        return later_index
    return bisect_left(sorted_rows, (earlier_time,), 0, later_index)


def _create_pool(index: CandidateIndex, rows: Iterable[Row], paired_lines: Container[int]) -> None:
    """Create the table `pool` of the candidates that can still be paired."""
    index.database.execute(_CREATE_POOL)
    parameters = (
        (topic, time - TIME_BIAS, line_number, line_number in paired_lines)
        for time, line_number, topic, _ in rows
    )
    index.database.executemany("INSERT INTO pool VALUES (?, ?, ?, ?)", parameters)


def _match_in_pool(
    baseline_rows: Iterable[Row], index: CandidateIndex, *, tolerance: int, consume: bool
) -> Iterator[Match]:
    """Continue `match_rows` with queries on `pool`. All times in this function are biased."""
    execute = index.database.execute
    pair_statement = _DELETE_CANDIDATE if consume else _MARK_CANDIDATE
    for baseline_row in baseline_rows:
        time = baseline_row[0] - TIME_BIAS
        topic = baseline_row[2]
        range_end = min(time + tolerance, TIME_BIAS - 1)
        nearest = execute(_SELECT_FIRST_IN_RANGE, (topic, time, range_end)).fetchone()

        # An earlier candidate takes precedence if it is at most as far away.
        max_distance = nearest[0] - time if nearest else tolerance
        if max_distance:
            range_start = max(time - max_distance, -TIME_BIAS)
            [earlier] = execute(_SELECT_LAST_TIME_BEFORE, (topic, range_start, time)).fetchone()
            if earlier is not None:
                nearest = execute(_SELECT_FIRST_IN_RANGE, (topic, earlier, earlier)).fetchone()

        if nearest:
            candidate_time, line_number, data = nearest
            execute(pair_statement, (topic, candidate_time, line_number))
            yield baseline_row, (candidate_time + TIME_BIAS, line_number, topic, data)
        else:
            yield baseline_row, None
    for time, line_number, topic, data in execute(_SELECT_UNPAIRED):
        yield None, (time + TIME_BIAS, line_number, topic, data)
