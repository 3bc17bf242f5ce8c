import json
import shutil
from copy import replace

import pytest

from pdfprobe import UsageError
from pdfprobe.commands.history import render_history
from pdfprobe.results.archive.chain import make_archive_link
from pdfprobe.results.history.trend import build_history
from support import validate_schema, write_file
from support.stored_runs import STORED_REPORTS, STORED_RUN, make_run, store_run

PASSING_REPORTS = [report for report in STORED_REPORTS if report.equal]


@pytest.fixture
def directory(tmp_path):
    """Return five chained runs. Only the second has no finding, and the fourth is an upgrade."""
    first, *others = STORED_RUN.run.engines
    previous = None
    for name, day in ("e", 1), ("d", 2), ("c", 3), ("b", 4), ("a<b>", 8):
        path = tmp_path / name
        results = make_run(
            PASSING_REPORTS if name == "d" else STORED_REPORTS,
            started=f"2027-03-0{day}T02:00:00+00:00",
            previous=previous and make_archive_link(previous, path),
            engines=(replace(first, version="99") if day >= 4 else first, *others),
        )
        previous = store_run(path, results)
    return tmp_path


def test_history_has_upgrades_intermittent_clusters_and_skipped_days(directory):
    (directory / "0-latest").symlink_to("a<b>")
    history = build_history(directory)
    assert [run.archive for run in history.runs] == ["e", "d", "c", "b", "a<b>"]
    assert [run.archive for run in history.runs if run.changes] == ["b"]
    assert [(run.gap, run.skipped_days) for run in history.runs] == [(None, 0)] * 4 + [(None, 3)]
    assert {
        (cluster.first, cluster.last, cluster.spans, cluster.is_intermittent)
        for cluster in history.clusters
    } == {("e", "a<b>", ((0, 0), (2, 4)), True)}
    validate_schema("history.v1", json.loads(render_history(directory, "json")))
    assert "→ 99" in render_history(directory, "text")
    page = render_history(directory, "html")
    assert "→ 99" in page and "a&lt;b&gt;" in page and "a<b>" not in page


def test_deleted_or_altered_archive_is_a_gap(directory):
    shutil.rmtree(directory / "d")
    write_file(directory / "b/sweep.json", "{}")
    history = build_history(directory)
    assert [run.gap for run in history.runs] == [None, "missing", "missing"]
    assert "does not match its checksum" in history.skipped["b"]


def test_directory_without_archives_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="expected a directory that contains archives"):
        build_history(tmp_path)
