import random

import pytest

from pdfprobe.commands.records.candidate_index import open_candidate_index
from pdfprobe.commands.records.matching import MAX_WINDOW_BYTES, match_rows

MAX_TIME = 2**64 - 1
MAX_SIGNED_TIME = 2**63 - 1
MAX_ROW_COUNT = 30
SEED_COUNT = 400


def match_by_brute_force(baseline_rows, candidate_rows, tolerance, consume):
    """Return the pairs of line numbers, and the line numbers of the unpaired candidates."""
    paired_lines = set()
    pairs = []
    for time, line_number, topic, _ in baseline_rows:
        eligible_candidates = [
            (abs(candidate_time - time), candidate_time, candidate_line)
            for candidate_time, candidate_line, candidate_topic, _ in candidate_rows
            if candidate_topic == topic and abs(candidate_time - time) <= tolerance
            if not (consume and candidate_line in paired_lines)
        ]
        _, _, nearest_line = min(eligible_candidates, default=(None, None, None))
        pairs.append((line_number, nearest_line))
        paired_lines.add(nearest_line)
    return pairs, [line for _, line, _, _ in candidate_rows if line not in paired_lines]


def generate_times(rng, range_starts, range_length):
    row_count = rng.randrange(MAX_ROW_COUNT)
    return [rng.choice(range_starts) + rng.randint(0, range_length) for _ in range(row_count)]


def generate_rows(rng, times):
    topics = ["a", "b", "", "a\0b"][: rng.randint(1, 4)]
    return [
        (time, line_number, rng.choice(topics), b"%d" % line_number)
        for line_number, time in enumerate(times, start=1)
    ]


@pytest.mark.parametrize(
    "max_window_bytes", [MAX_WINDOW_BYTES, 1500, 0], ids=["memory", "switching", "disk"]
)
@pytest.mark.parametrize("consume", [True, False])
def test_matches_equal_those_of_a_brute_force_search(max_window_bytes, consume):
    for seed in range(SEED_COUNT):
        rng = random.Random(seed)
        range_length = rng.choice([1, 4, 30])
        last_start = MAX_TIME - range_length
        range_starts = rng.choice([[0], [last_start], [MAX_SIGNED_TIME - 1], [0, last_start]])
        baseline_times = sorted(generate_times(rng, range_starts, range_length))
        candidate_times = generate_times(rng, range_starts, range_length)
        if seed % 3 == 0:
            candidate_times.sort()
        baseline_rows = generate_rows(rng, baseline_times)
        candidate_rows = generate_rows(rng, candidate_times)
        tolerance = rng.choice([0, 1, 2, 7, MAX_TIME - 1, MAX_TIME])

        with open_candidate_index(candidate_rows, disk_bytes=1 << 20) as index:
            matches = list(
                match_rows(
                    iter(baseline_rows),
                    index,
                    tolerance=tolerance,
                    consume=consume,
                    max_window_bytes=max_window_bytes,
                )
            )

        pairs = []
        extra_lines = []
        for baseline_row, candidate_row in matches:
            candidate_line = None
            if candidate_row:
                candidate_line = candidate_row[1]
                assert candidate_row == candidate_rows[candidate_line - 1]
            if baseline_row:
                pairs.append((baseline_row[1], candidate_line))
            else:
                extra_lines.append(candidate_line)
        expected = match_by_brute_force(baseline_rows, candidate_rows, tolerance, consume)
        assert (pairs, sorted(extra_lines)) == expected, seed
