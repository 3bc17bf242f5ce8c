"""Tests of the text findings that depend on positions or on visibility."""

import json
from dataclasses import replace
from itertools import chain

import pytest

from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest, ReferenceResult
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.probes.text.judge import judge
from support import run_cli, write_file

LEFT_COLUMN = [
    "The ferry leaves at dawn and",
    "reaches the island before",
    "noon, unless fog keeps it",
    "waiting in the harbour.",
]
RIGHT_COLUMN = [
    "Dogs may travel on the upper",
    "deck without a ticket, while",
    "bicycles must be booked two",
    "days ahead of the trip.",
]
LOWERCASE_CELLS = [
    ["red apples from the north", "ripe pears from an orchard", "blue plums in wooden boxes"],
    ["sold out since last week", "back in stock next month", "only two crates are left"],
]
JAPANESE_COLUMNS = ["朝の船は港を出て、", "昼前に島へ着きます", "犬も甲板に乗れる。"]
LINE_HEIGHT = 12


def make_answer(engine, content):
    return Answer(engine, engine, "", pages=({"sha256": content},), content=[content.encode()])


def run_judge(texts, **entries_by_domain):
    """Return the failing findings for `texts` as (kind, outliers), and the requested domains."""
    references = tuple(
        ReferenceResult(ReferenceRequest(domain), "pdfium", make_answer("", json.dumps(entries)))
        for domain, entries in entries_by_domain.items()
    )
    answers = tuple(map(make_answer, "abcd", texts, strict=False))
    requests = []
    results = judge(Case(answers, references=references, request_reference=requests.append))
    findings = [judged.finding for judged in results if not judged.finding.passes]
    return (
        [(finding.kind, "".join(finding.outliers)) for finding in findings],
        [request.domain for request in requests],
    )


def read_by_columns(columns):
    return "\n".join(chain.from_iterable(columns))


def read_by_rows(columns, separator=" "):
    return "\n".join(map(separator.join, zip(*columns, strict=True)))


def build_layout(columns, pitch=LINE_HEIGHT + 2):
    return [
        [line, 200 * column, pitch * row, 200 * column + 150, pitch * row + LINE_HEIGHT]
        for column, lines in enumerate(columns)
        for row, line in enumerate(lines)
    ]


def build_runs(**text_by_state):
    return [[text, 0, 0, 9, 9, state] for state, text in text_by_state.items()]


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_engines_that_splice_columns_are_outliers_even_as_a_majority(separator):
    columns = LEFT_COLUMN, RIGHT_COLUMN
    texts = [read_by_columns(columns), *[read_by_rows(columns, separator)] * 2]
    assert run_judge(texts, layout=build_layout(columns)) == ([("interleaved", "bc")], [])


@pytest.mark.parametrize(
    ("read_page", "expected_kinds"), [(read_by_rows, ["interleaved"]), (read_by_columns, [])]
)
@pytest.mark.parametrize("order", [1, -1])
def test_expected_text_with_a_paragraph_per_line_shows_spliced_columns(
    read_page, expected_kinds, order
):
    columns = LEFT_COLUMN, RIGHT_COLUMN
    paragraphs = make_answer("expected", "\n".join(map(" ".join, columns)))
    answers = replace(paragraphs, library=EXPECTED_LIBRARY), make_answer("a", read_page(columns))
    layout = make_answer("", json.dumps(build_layout(columns)))
    references = (ReferenceResult(ReferenceRequest("layout"), "pdfium", layout),)
    findings = [judged.finding for judged in judge(Case(answers[::order], references=references))]
    assert [finding.kind for finding in findings if not finding.passes] == expected_kinds


def test_a_sentence_break_within_a_line_needs_no_positions():
    columns = [*LEFT_COLUMN[:2], "noon. Dense fog keeps it", LEFT_COLUMN[3]], ["12 crates"] * 4
    texts = read_by_columns(columns), read_by_rows(columns)
    assert run_judge(texts) == ([("interleaved", "b")], [])


@pytest.mark.parametrize(("pitch", "expected"), [(14, [("interleaved", "b")]), (24, [])])
def test_positions_tell_unpunctuated_prose_from_table_cells(pitch, expected):
    texts = read_by_columns(LOWERCASE_CELLS), read_by_rows(LOWERCASE_CELLS)
    assert run_judge(texts) == ([], ["layout"])
    assert run_judge(texts, layout=build_layout(LOWERCASE_CELLS, pitch)) == (expected, [])


@pytest.mark.parametrize("format_cell", [str.capitalize, "{}.".format])
def test_a_table_of_phrases_passes_by_rows_or_columns(format_cell):
    columns = [list(map(format_cell, cells)) for cells in LOWERCASE_CELLS]
    assert run_judge([read_by_columns(columns), read_by_rows(columns)]) == ([], [])


def test_repeated_prose_in_reverse_line_order_passes():
    lines = [*LEFT_COLUMN, *RIGHT_COLUMN[:1]] * 3
    assert run_judge(["\n".join(lines), "\n".join(reversed(lines))])[0] == []


def test_a_moved_footnote_passes():
    footnote = "1 Timetables may change without notice."
    texts = [*LEFT_COLUMN, footnote], [*LEFT_COLUMN[:2], footnote, *LEFT_COLUMN[2:]]
    assert run_judge(map("\n".join, texts)) == ([], [])


def test_vertical_japanese_that_is_read_across_is_interleaved():
    layout = [
        [character, 100 - 20 * column, 12 * row, 112 - 20 * column, 12 * row + 12]
        for column, line in enumerate(JAPANESE_COLUMNS)
        for row, character in enumerate(line)
    ]
    texts = "\n".join(JAPANESE_COLUMNS), read_by_rows(JAPANESE_COLUMNS[::-1])
    assert ("interleaved", "b") in run_judge(texts, layout=layout)[0]


def test_a_table_of_single_ideographs_is_not_interleaved():
    columns = ["月火水木金", "晴雨雪曇風", "東西南北中"]
    findings, _ = run_judge(["\n".join(columns), read_by_rows(columns)])
    assert "interleaved" not in dict(findings)


@pytest.mark.parametrize(("column_count", "expected"), [(2, [("exchanged", "")]), (1, [])])
def test_positions_tell_swapped_cells_from_swapped_rows(column_count, expected):
    lines = ["Alice Smith", "Not approved", "Bob Jones", "Under review"]
    swapped_lines = [lines[0], lines[3], lines[2], lines[1]]
    layout = build_layout([lines[start::column_count] for start in range(column_count)])
    assert run_judge(map("\n".join, (lines, swapped_lines)), layout=layout) == (expected, [])


@pytest.mark.parametrize(
    ("short_text", "runs", "expected_kinds"),
    [
        (
            "Summer fares",
            build_runs(shown="Summer fares", hidden="Winter fares"),
            {"invisible_text"},
        ),
        (
            "Summer fares Win",
            build_runs(shown="Summer fares Win", hidden="ter fares"),
            {"invisible_text"},
        ),
        ("", build_runs(hidden="Summer fares Winter fares"), {"invisible_text"}),
        (
            "fares",
            build_runs(shown="Summer fares", hidden="Winter fares"),
            {"invisible_text", "missing"},
        ),
        (
            "Summer fares",
            build_runs(shown="Summer fares Winter fares", hidden="fares"),
            {"missing"},
        ),
        ("", build_runs(scanned="Summer fares Winter fares"), {"no_text"}),
    ],
)
def test_only_hidden_text_is_reported_as_invisible(short_text, runs, expected_kinds):
    texts = "Summer fares\nWinter fares", short_text, "Summer fares\nWinter fares"
    assert run_judge(texts)[1] == ["visibility"]
    findings, _ = run_judge(texts, visibility=runs)
    outliers_by_kind = {"invisible_text": "ac", "missing": "b", "no_text": "b"}
    assert dict(findings) == {kind: outliers_by_kind[kind] for kind in expected_kinds}


def test_differences_in_spacing_request_no_reference():
    assert run_judge(["seven crates\n", "sevencrates"]) == ([("glued_words", "")], [])


def test_the_builtin_engines_on_columns_and_on_text_outside_the_page(working_directory):
    operators = " ".join(
        f"BT /F1 8 Tf {10 + 150 * column} {150 - 10 * row} Td ({line}) Tj ET"
        for column, lines in enumerate([LEFT_COLUMN, RIGHT_COLUMN])
        for row, line in enumerate(lines)
    )
    off_page = Page("Summer timetable", "BT /F1 12 Tf 40 -50 Td (Winter fares) Tj ET")
    write_file("ferry.pdf", simple_pdf(["Cover", Page(operators=operators), off_page]))
    arguments = "ferry.pdf", "-d", "text", "--repeats", 2, "--format", "json"
    [result] = run_cli("compare", *arguments, expected_code=1).json["domains"]
    assert [(item["page"], item["kind"], item["outliers"]) for item in result["findings"]] == [
        (2, "interleaved", ["pdfplumber"]),
        (3, "invisible_text", ["pdfium", "pdfplumber", "pypdf"]),
    ]
    assert result["findings"][1]["excerpt"].endswith('"Winter fares", which the page does not show')
