"""A repeated key in a record would hide the value that it replaces."""

import pytest

import pdfprobe
from support import write_file

PRECEDING_LINE_COUNT = 1000


def compare_with_itself(directory, data):
    line = '{"topic": "t", "log_time": "1", "data": %s}\r\n'
    content = "\ufeff" + line % '{"a": 1}' * PRECEDING_LINE_COUNT + line % data
    path = write_file(directory / "stream.ndjson", content.encode())
    return pdfprobe.records(path, path)


@pytest.mark.parametrize(
    "data",
    [
        '{"total": "9", "total": "1"}',
        '[{"rows": {"total": 1e999, "total": 1}}]',
        r'{"total": 9, "t\u006ftal": 1}',
        r'{"total": 9, "total": "\u003a"}',
        '9, "data": 1',
        '{"a": 1}, "data": {"a": 1}',
        r'{"total": 9, "tot\u0061l": 1}',
    ],
)
def test_repeated_key_is_refused(tmp_path, data):
    message = rf"line {PRECEDING_LINE_COUNT + 1}: the key '(total|data)' is given twice"
    with pytest.raises(pdfprobe.UsageError, match=message):
        compare_with_itself(tmp_path, data)


@pytest.mark.parametrize(
    "data",
    [
        '[{"total": 9}, {"total": 1}]',
        r'{"total": {"total": "\"total\": \u003a"}}',
        "1e999",
        '{"x1": 1, "x2": 2}',
    ],
)
def test_equal_keys_in_different_objects_are_accepted(tmp_path, data):
    assert compare_with_itself(tmp_path, data).passed


def test_repeated_key_in_the_candidate_alone_is_refused(tmp_path):
    line = '{"topic": "t", "log_time": "1", "data": {"x1": 1, "x%d": 2}}\n'
    baseline = write_file(tmp_path / "baseline.ndjson", line % 2 * 9)
    candidate = write_file(tmp_path / "candidate.ndjson", line % 2 * 8 + line % 1)
    with pytest.raises(pdfprobe.UsageError, match=r"candidate\.ndjson, line 9: the key 'x1'"):
        pdfprobe.records(baseline, candidate)
