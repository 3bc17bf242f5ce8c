"""What a pytest run says about its snapshots as a whole: the unused files, and the masks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from pdfprobe.commands.pair.snapshot import SNAPSHOT_DIRECTORY, get_readable_stem
from pdfprobe.core.model.report import Report
from pdfprobe.reports.formatting import format_count
from pdfprobe.reports.pair_sections import describe_mask


def list_mask_matches(report: Report) -> list[tuple[str, bool]]:
    """Return the description of each mask that `report` applied, and whether it matched."""
    usages = [usage for result in report.domains for usage in result.masks]
    matched_numbers = {usage.mask for usage in usages if usage.has_matched}
    return [
        (describe_mask(mask), number in matched_numbers)
        for number, mask in enumerate(report.rules.values["masks"] if usages else (), 1)
    ]


def iter_mask_lines(mask_matches: Iterable[tuple[str, bool]]) -> Iterator[str]:
    """Yield a line for each distinct mask in the results of `list_mask_matches`."""
    count_by_mask: Counter[str] = Counter()
    for description, has_matched in mask_matches:
        count_by_mask[description] += has_matched
    for description, count in sorted(count_by_mask.items()):
        outcome = f"matched in {format_count(count, 'snapshot')}" if count else "matched nothing"
        yield f"{description} {outcome}"


def find_unused_snapshots(
    directories: Iterable[Path],
    unfinished_ids_by_file: Mapping[Path, Collection[str]],
    used_paths: Collection[Path],
) -> list[Path]:
    """Return the snapshots beside the test files in `directories` that no test can have used.

    Args:
        unfinished_ids_by_file: For each test file that ran, the node ids of the tests that did not
            pass. Such a test may have stopped before it used its snapshots.
    """
    unused_paths = []
    for directory in directories:
        existing_stems = {path.stem for path in directory.iterdir() if path.is_file()}
        prefixes_by_stem = {
            test_file.stem: tuple(map(_get_snapshot_prefix, node_ids))
            for test_file, node_ids in unfinished_ids_by_file.items()
            if test_file.parent == directory
        }
        for path in (directory / SNAPSHOT_DIRECTORY).glob("*/*.pdf"):
            stem = path.parent.name
            if path in used_paths or (stem in existing_stems and stem not in prefixes_by_stem):
                continue
            if not path.name.startswith(prefixes_by_stem.get(stem, ())):
                unused_paths.append(path)
    return sorted(unused_paths)


def _get_snapshot_prefix(node_id: str) -> str:
    """Return how the names of a test's snapshots start. For a whole file, that is ""."""
    # Parameters follow "[", and xdist's group follows "@".
    _, _, test_id = node_id.partition("::")
    return get_readable_stem(re.split(r"[\[@]", test_id)[0].split("::"))
