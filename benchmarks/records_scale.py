"""Measure the time and memory of `records`, for 100,000 and for a million records per side.

    python benchmarks/records_scale.py [--records 1000000]

As a baseline, it also times a plain loop that only parses both files with Python's `json`.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from timing import PDFPROBE_COMMAND, Measurement, measure_command

SCALE_FACTOR = 10
SHUFFLE_STRIDE = 7919
"""A prime, so that stepping by it visits every record once."""
REFERENCE_DECIMALS, TOLERATED_DECIMALS = "25", "251"
REFERENCE_FILE, CANDIDATE_FILE, RULES_FILE = "a.ndjson", "b.ndjson", "rules.toml"
FIELD_RULE = '[[fields]]\npath = "/total"\nkind = "number"\nabs_tolerance = "0.01"\n'
PARSE_SCRIPT = """
import json, sys
for name in sys.argv[1:]:
    for line in open(name):
        json.loads(line)
"""


@dataclass(frozen=True, kw_only=True)
class Scenario:
    rules: str
    candidate_decimals: str = TOLERATED_DECIMALS
    is_shuffled: bool = False


SCENARIOS = {
    "equal data, no rule": Scenario(rules="", candidate_decimals=REFERENCE_DECIMALS),
    "every total differs within its rule": Scenario(rules=f'time_tolerance = "3"\n{FIELD_RULE}'),
    "the same, candidate out of order": Scenario(
        rules=f'time_tolerance = "3"\n{FIELD_RULE}', is_shuffled=True
    ),
    "the same, any time matches": Scenario(rules=f'time_tolerance = "{2**63}"\n{FIELD_RULE}'),
}


def write_records(path: Path, indexes: Iterable[int], decimals: str) -> None:
    with path.open("w") as file:
        for index in indexes:
            total, customer, page = f"{index % 9973}.{decimals}", f"c{index % 641}", index // 40
            data = f'{{"total": {total}, "customer": "{customer}", "page": {page}}}'
            file.write(f'{{"topic": "t{index % 5}", "log_time": "{index * 10}", "data": {data}}}\n')


def measure_scenario(scenario: Scenario, record_count: int, directory: Path) -> Measurement:
    stride = SHUFFLE_STRIDE if scenario.is_shuffled else 1
    candidate_indexes = (index * stride % record_count for index in range(record_count))
    write_records(directory / REFERENCE_FILE, range(record_count), REFERENCE_DECIMALS)
    write_records(directory / CANDIDATE_FILE, candidate_indexes, scenario.candidate_decimals)
    (directory / RULES_FILE).write_text(scenario.rules)
    command = [*PDFPROBE_COMMAND, "records", REFERENCE_FILE, CANDIDATE_FILE, "--rules", RULES_FILE]
    return measure_command(command, expected_codes=[0], cwd=directory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    large_count = parser.parse_args().records
    small_count = large_count // SCALE_FACTOR
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        for name, scenario in SCENARIOS.items():
            small = measure_scenario(scenario, small_count, directory)
            large = measure_scenario(scenario, large_count, directory)
            print(
                f"{name}: {large_count:,} in {large.wall_seconds:.1f} s "
                f"({large.cpu_seconds:.1f} s CPU); "
                f"{large.wall_seconds / small.wall_seconds:.1f}x "
                f"({large.cpu_seconds / small.cpu_seconds:.1f}x CPU) the time of {small_count:,}; "
                f"{small.peak_memory_mib:.0f} MiB, then {large.peak_memory_mib:.0f} MiB",
                flush=True,
            )
        command = [sys.executable, "-c", PARSE_SCRIPT, REFERENCE_FILE, CANDIDATE_FILE]
        baseline = measure_command(command, expected_codes=[0], cwd=directory)
    print(
        "only parsing both files with json: "
        f"{baseline.wall_seconds:.1f} s ({baseline.cpu_seconds:.1f} s CPU)"
    )


if __name__ == "__main__":
    main()
