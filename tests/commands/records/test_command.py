import functools
import hashlib
import json
import os
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pdfprobe
from pdfprobe import UsageError
from pdfprobe.commands.records.failures import MAX_GROUPS_PER_KIND
from support import get_usage_error, run_cli, validate_schema, write_file
from support.manual import run_doc_examples

MAX_TIME = 2**64 - 1
MEBIBYTE = 1 << 20
TOTAL_RULE = {"path": "/total", "kind": "number", "abs_tolerance": "0.01"}

pytestmark = pytest.mark.usefixtures("working_directory")


def make_line(time, data="1", topic="t"):
    return f'{{"topic": "{topic}", "log_time": "{time}", "data": {data}}}\n'


def make_lines(*times):
    return [make_line(time) for time in times]


def make_event(start, end, label=None):
    event = {"start": str(start), "end": str(end)}
    if label:
        event["label"] = label
    return event


def compare_streams(baseline, candidate, out=None, **rules):
    """Write two streams, each given as bytes or as a list of lines, and compare them."""
    for name, stream in ("a.ndjson", baseline), ("b.ndjson", candidate):
        write_file(name, stream if isinstance(stream, bytes) else "".join(stream).encode())
    return pdfprobe.records("a.ndjson", "b.ndjson", rules=rules, out=out)


def compare_events(baseline, candidate, tolerance="0", candidate_time=0, **rules):
    """Write two event files, and compare them along with streams of one record each."""
    write_file("a.json", json.dumps(baseline))
    write_file("b.json", json.dumps({"events": candidate}))
    event_rules = {"baseline": "a.json", "candidate": "b.json", "tolerance": tolerance}
    return compare_streams(make_lines(0), make_lines(candidate_time), events=event_rules, **rules)


def summarize_groups(report):
    return [
        (group.kind, group.topic, group.path, group.reason, group.count)
        for group in report.failures
    ]


@pytest.mark.parametrize(
    ("baseline_data", "candidate_data", "passes"),
    [
        ("1450", "1450.0", True),
        ('{"a": 1, "b": [2]}', '{"b":[2.00],"a":1e0}', True),
        ('"\\u00e9"', '"é"', True),
        ("0.1", "0.10000000000000000001", False),
        ("9007199254740993", "9007199254740992.0", False),
        (str(10**30), str(10**30 + 1), False),
        ('{"a": 1}', '{"a": true}', False),
        ('{"a": [0]}', '{"a": [false]}', False),
        ('{"a": null}', "{}", False),
        ('{"a": 1}', '{"b": 1}', False),
        ("1", '"1"', False),
    ],
)
def test_data_without_a_rule_is_compared_exactly(baseline_data, candidate_data, passes):
    report = compare_streams([make_line(1, baseline_data)], [make_line(1, candidate_data)])
    assert report.passed is passes


def test_tolerance_is_exact_and_the_largest_failure_is_the_witness():
    totals = ["1.11", "1.1100000000000000001", "3.1", "1.6"]
    report = compare_streams(
        [make_line(time, '{"total": 1.10}') for time in range(len(totals))],
        [make_line(time, f'{{"total": {total}}}') for time, total in enumerate(totals)],
        fields=[TOTAL_RULE],
    )
    [group] = report.failures
    assert summarize_groups(report) == [("field", "t", "/total", "tolerance", 3)]
    assert (group.smallest, group.largest) == ("0.0100000000000000001", "2.00")
    assert (group.baseline.value, group.candidate.value, group.candidate.line) == ("1.10", "3.1", 3)


def test_fields_without_a_rule_fail_unless_ignored():
    compare = functools.partial(
        compare_streams,
        [make_line(1, '{"total": 1, "who": "a", "run": {"ms": 5}}')],
        [make_line(1, '{"total": 1.01, "who": "b", "run": {"ms": 6}}')],
        fields=[TOTAL_RULE],
    )
    assert [group.path for group in compare().failures] == ["/run/ms", "/who"]
    assert [group.path for group in compare(ignore=["/run"]).failures] == ["/who"]
    assert compare(other_fields="ignore").passed


def test_rule_applies_to_identical_data_and_can_be_limited_to_a_topic():
    lines = [make_line(1, '{"total": 1}', "invoice"), make_line(1, '{"ms": 1}', "timing")]
    report = compare_streams(lines, lines, fields=[TOTAL_RULE])
    assert summarize_groups(report) == [("field", "timing", "/total", "missing", 1)]
    assert compare_streams(lines, lines, fields=[TOTAL_RULE | {"topic": "invoice"}]).passed


def test_mistyped_topic_fails_if_other_fields_are_ignored():
    compare = functools.partial(
        compare_streams,
        [make_line(1, '{"total": 1}', "invoices")],
        [make_line(1, '{"total": 1.01}', "invoices")],
        other_fields="ignore",
    )
    assert compare(fields=[TOTAL_RULE | {"topic": "invoices"}]).passed
    assert compare(fields=[TOTAL_RULE | {"topic": "invoice", "missing": "equal"}]).passed
    assert compare(fields=[TOTAL_RULE | {"topic": "invoice"}]).reasons == (
        "a field rule names the topic 'invoice', which no pair has",
    )


def test_missing_and_extra_records_count_against_their_thresholds():
    compare = functools.partial(
        compare_streams, [*make_lines(1, 2, 3), make_line(3, topic="u")], make_lines(9, 1, 1)
    )
    report = compare()
    assert (report.counts.pairs, report.counts.missing, report.counts.extra) == (1, 3, 2)
    assert len(report.reasons) == 2
    assert compare(thresholds={"missing": 3, "extra": 2}).passed
    assert not compare(thresholds={"missing": 3, "extra": 2, "minimum_pairs": 2}).passed
    counts = compare(time_tolerance="2", consume=False).counts
    assert (counts.pairs, counts.missing, counts.extra) == (3, 1, 2)


def test_two_empty_streams_fail():
    assert compare_streams([], []).reasons == ("pairs: 0 (limit: thresholds.minimum_pairs = 1)",)


def test_offsets_and_tolerance_span_the_whole_time_range():
    assert compare_streams(make_lines(0, MAX_TIME), make_lines(MAX_TIME, 0)).passed
    compare = functools.partial(compare_streams, make_lines(0), make_lines(MAX_TIME))
    assert compare(baseline_offset=f"+{MAX_TIME}").passed
    assert compare(candidate_offset=f"-{MAX_TIME}").passed
    assert compare(time_tolerance=str(MAX_TIME)).passed
    assert not compare(time_tolerance=str(MAX_TIME - 1)).passed
    with pytest.raises(UsageError, match=r"a.ndjson, line 1: the time 0 with the offset -1"):
        compare_streams(make_lines(0), make_lines(0), baseline_offset="-1")
    with pytest.raises(UsageError, match=r"b.ndjson, line 2: .* is outside 0 to"):
        compare_streams(make_lines(0), make_lines(0, MAX_TIME), candidate_offset="1")


@pytest.mark.parametrize(
    ("invalid_line", "expected_message"),
    [
        (make_line(4), "log_time decreases from 5 to 4"),
        (make_line(MAX_TIME + 1), "log_time must be an integer"),
        *((line, "log_time must be") for line in make_lines("-1", "6.0", " 6", "6_0", "٦", "")),
        ('{"topic": "t", "log_time": 6, "data": 1}', "Expected `str`, got `int`"),
        ('{"topic": "t", "log_time": "6"}', "missing required field `data`"),
        ('{"topic": "t", "log_time": "6", "data": 1, "total": 2}', "unknown field `total`"),
        (make_line(6).removesuffix("1}\n"), "truncated"),
        (make_line(6, "NaN"), "no NaN"),
        (make_line(6, "1e" + "9" * 30), "exponent is too large"),
        (make_line(6, "[" * 100_000 + "]" * 100_000), "nested too deeply"),
        (make_line(6, '"é"').encode("latin-1"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[:60],
)
def test_invalid_line_is_rejected_with_its_file_and_number(invalid_line, expected_message):
    if isinstance(invalid_line, str):
        invalid_line = invalid_line.encode()
    baseline = make_line(5).encode() + b"\n" + invalid_line
    with pytest.raises(UsageError, match=f"^a.ndjson, line 3: .*{expected_message}"):
        compare_streams(baseline, make_lines(5, 6))


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", ""])
def test_line_limit_is_one_mebibyte_without_the_line_ending(line_ending):
    def make_stream(line_length):
        overhead = len(make_line(1, '""').strip())
        padding = "x" * (line_length - overhead)
        return [make_line(1, f'"{padding}"').strip() + line_ending]

    assert compare_streams(make_stream(MEBIBYTE), make_stream(MEBIBYTE)).passed
    with pytest.raises(UsageError, match="line 1: longer than the limit"):
        compare_streams(make_stream(MEBIBYTE), make_stream(MEBIBYTE + 1))


def test_bom_crlf_and_blank_lines_are_ignored():
    lines = [make_line(1, '"é"'), make_line(2)]
    windows_text = f"\ufeff {lines[0]}\n  \n{lines[1]}\n".replace("\n", "\r\n")
    assert compare_streams(lines, windows_text.encode()).passed


def test_index_is_limited_to_disk_bytes():
    lines = make_lines(*range(5000))
    with pytest.raises(UsageError, match="needs more than disk_bytes = 16384"):
        compare_streams(lines, lines, disk_bytes=16384)


def test_counts_include_failures_past_the_group_limits():
    topic_count = MAX_GROUPS_PER_KIND + 5
    baseline = [make_line(index, topic=index) for index in range(topic_count)]
    report = compare_streams(baseline, [make_line(0, topic="x")] * 2, details=2)
    assert summarize_groups(report) == [
        ("extra", "x", None, None, 2),
        ("missing", "0", None, None, 1),
    ]
    assert (report.counts.missing, report.unlisted) == (topic_count, topic_count - 1)


@pytest.mark.parametrize(
    ("rules", "expected_message"),
    [
        ({"time_tolerance": 5}, 'write "5" in quotes'),
        ({"time_tolerance": "-1"}, "time_tolerance must be an integer from 0"),
        ({"baseline_offset": str(-MAX_TIME - 1)}, "baseline_offset must be"),
        ({"evidence": {"max_cases": 33}}, "<= 32"),
        ({"thresholds": {"mising": 1}}, "did you mean 'missing'"),
        ({"ignore": [""]}, "other_fields"),
        ({"events": {"baseline": "no.json", "candidate": "no.json"}}, "no.json: No such file"),
    ],
)
def test_invalid_rules_are_rejected(rules, expected_message):
    with pytest.raises(UsageError, match=expected_message):
        compare_streams(make_lines(1), make_lines(1), **rules)


@pytest.mark.parametrize(
    ("start", "end", "passes"),
    [
        (8, 22, True),
        (12, 18, True),
        (7, 20, False),
        (13, 20, False),
        (10, 23, False),
        (10, 17, False),
    ],
)
def test_both_ends_of_an_event_may_move_by_the_tolerance(start, end, passes):
    report = compare_events([make_event(10, 20)], [make_event(start, end)], tolerance="2")
    assert report.passed is passes


def test_events_are_sorted_within_their_label_and_get_the_offsets():
    events = [make_event(5, 6, "x"), make_event(0, 0, "x"), make_event(0, MAX_TIME)]
    assert compare_events(events, events[::-1]).counts.event_pairs == len(events)

    relabelled_events = [make_event(0, 0, "x"), make_event(5, 6, "y"), make_event(0, MAX_TIME)]
    groups = summarize_groups(compare_events(events, relabelled_events))
    assert sorted(groups) == [("event", label, None, "missing", 1) for label in "xy"]

    report = compare_events(
        [make_event(0, 1)], [make_event(7, 8)], candidate_time=7, candidate_offset="-7"
    )
    assert report.passed


@pytest.mark.parametrize(
    ("events", "expected_message"),
    [
        ([make_event(9, 9), make_event(9, 8)], "b.json, event 2: end must be >= start"),
        ([make_event(0, 9)], "event 1: the time 0 with the offset -1"),
        ([{"start": 1, "end": 2}], 'write "1" in quotes'),
        ([make_event(1, 1)] * 10_001, "more than the limit of 10000 events"),
        ([make_event(1, 1, "x" * (4 * MEBIBYTE))], "larger than the limit"),
        (None, "expected an array of events"),
    ],
)
def test_invalid_events_are_rejected(events, expected_message):
    with pytest.raises(UsageError, match=expected_message):
        compare_events([], events, candidate_time=1, candidate_offset="-1")


def test_evidence_has_the_lines_around_a_failure_and_their_hash():
    def make_stream(changed_times, times=range(40), topics=("t", "context", "other")):
        return [
            make_line(time, int(time in changed_times and topic == "t"), topic)
            for time in times
            for topic in topics
        ]

    evidence_rules = {"pre": "2", "post": "1", "topics": ["context"], "max_cases": 2}
    report = compare_streams(
        make_stream([]), make_stream([10, 20, 30]), out="out", evidence=evidence_rules
    )
    assert [(case.start, case.end) for case in report.evidence] == [("8", "11"), ("18", "21")]
    excerpt = report.evidence[0].candidate
    content = Path("out", excerpt.path).read_bytes()
    expected_lines = make_stream([10], times=range(8, 12), topics=("t", "context"))
    assert content.decode() == "".join(expected_lines)
    assert excerpt.sha256 == hashlib.sha256(content).hexdigest()
    assert Path("out/report.json").read_text() == report.to_json()
    with pytest.raises(UsageError, match="exists already"):
        compare_streams([], [], out="out")


def test_truncated_excerpt_counts_omitted_lines_and_keeps_the_failing_line():
    # Two of these lines fit into an excerpt.
    long_lines = [make_line(1, json.dumps("x" * 400_000))] * 4
    failing_line = make_line(1, 2)
    report = compare_streams([*long_lines, make_line(1, 1)], [*long_lines, failing_line], out="out")
    excerpt = report.evidence[0].candidate
    assert (excerpt.records, excerpt.left_out) == (3, 2)
    assert Path("out", excerpt.path).read_text().endswith(failing_line)


def test_input_that_changes_during_the_run_leaves_no_output():
    for name in "ab":
        write_file(name, "".join(make_lines(*range(20_000))))
    stop_event = threading.Event()

    def append_blank_lines():
        with open("b", "ab", buffering=0) as file:
            while not stop_event.wait(0.001):
                file.write(b"\n")

    writer = threading.Thread(target=append_blank_lines)
    writer.start()
    try:
        error = get_usage_error("records", "a", "b", "--out", "out")
    finally:
        stop_event.set()
        writer.join()
    assert "b: the file changed during the run" in error
    assert sorted(os.listdir()) == ["a", "b"]


def test_every_format_shows_the_failure_and_terse_redacts_the_inputs():
    baseline_line = make_line(1, '{"total": 1, "secret": "secret"}', "secret<&>")
    candidate_line = make_line(1, '{"total": 1.5, "secret": "secret!"}', "secret<&>")
    write_file("secret.ndjson", baseline_line + make_line(2))
    write_file("b.ndjson", candidate_line + make_line(3))
    write_file("conf/e.json", json.dumps([make_event(1, 2, "secret")]))
    write_file("conf/f.json", json.dumps([make_event(1, 4, "secret")]))
    rules = {
        "$schema": "records-rules.json",
        "fields": [TOTAL_RULE],
        "events": {"baseline": "e.json", "candidate": "f.json"},
    }
    validate_schema("records-rules", rules)
    rules_path = write_file("conf/rules.json", json.dumps(rules))

    def get_output(output_format, *options):
        arguments = ["secret.ndjson", "b.ndjson", "--rules", rules_path, "--format", output_format]
        return run_cli("records", *arguments, *options, expected_code=1).out

    report = json.loads(get_output("json", "--out", "out"))
    validate_schema("records.v1", report)
    validate_schema("records-rules", report["rules"])
    rules_sha256 = hashlib.sha256(rules_path.read_bytes()).hexdigest()
    assert report["inputs"]["rules"]["sha256"] == rules_sha256
    assert "secret<&> /total: differs by more than the tolerance, by 0.5" in get_output("text")
    assert "an event moved, by 2" in get_output("markdown")
    assert len(ElementTree.fromstring(get_output("junit")).findall(".//failure")) == 6
    terse_json = get_output("json", "--terse", "--out", "out2")
    validate_schema("records.v1", json.loads(terse_json))
    assert "secret" not in terse_json + get_output("text", "--terse")


def test_documentation_examples_run(working_directory):
    output = run_doc_examples("docs/records.md", working_directory)
    assert "/amount: differs by more than the tolerance" in output
    assert "PASS" in output
