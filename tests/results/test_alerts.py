import pytest

from pdfprobe.results.alerts import describe_drifts
from support import run_cli, write_file
from support.stubs import make_stub_pdf

INCONSISTENT_ADAPTER = """
    from PIL import Image
    def parser(pdf, options):
        return {"pages": 2, "annotations": -1}
    def renderer(pdf, options):
        return [Image.new("RGB", (0, 0))]
    def text(pdf, options):
        return []
"""


def test_residual_counts_each_violated_invariant(working_directory):
    document = write_file("a.pdf", make_stub_pdf())
    adapter = write_file("inconsistent.py", INCONSISTENT_ADAPTER)
    summary = run_cli("sweep", document, "-e", adapter, "--format", "json").json
    invariants = ("page_count", "zero_pages", "zero_pixels", "out_of_range")
    assert summary["residual"] == dict.fromkeys(invariants, 1)
    assert [alert["name"] for alert in summary["alerts"]] == ["residual_nonzero"]


@pytest.mark.parametrize(
    ("old_counts", "new_counts", "limit_permille", "expected"),
    [
        ({}, {}, 0, []),
        ({"a": 1, "b": 1}, {"a": 50, "b": 50}, 0, []),
        ({"a": 1, "b": 1}, {"a": 3, "b": 1}, 250, []),
        ({"a": 1, "b": 1}, {"a": 3, "b": 1}, 249, ["a from 50% to 75%", "b from 50% to 25%"]),
        ({}, {"a": 1}, 5, ["a from 0% to 100%"]),
    ],
)
def test_drift_is_a_change_of_share_above_the_limit(
    old_counts, new_counts, limit_permille, expected
):
    assert describe_drifts(old_counts, new_counts, limit_permille) == expected
