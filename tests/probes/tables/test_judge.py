"""The tables judge and score, on constructed pages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfprobe.core.model.change_sets import are_changes_covered
from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.tables.judge import judge, score

HEADER = ["Item", "Paid", "Owed"]
ROPE, CHAIN, HOOK = ["Rope", "12", "30"], ["Chain", "85", ""], ["Hook", "7", "41"]
INVOICE = [HEADER, ROPE, CHAIN, HOOK]
PORTS = [["Port", "Crates"], ["Oslo", "19"]]


def make_case(*pages, libraries="abc"):
    """Return a case in which `pages` are the answers of the engines a, b and c."""
    answers = []
    for name, library, tables in zip("abc", libraries, pages, strict=False):
        content = json.dumps(tables)
        answers.append(
            Answer(name, library, "", ({"sha256": content},), content=[content.encode()])
        )
    return Case(tuple(answers))


def count_by_kind(*pages):
    return {judged.finding.kind: judged.finding.size for judged in judge(make_case(*pages))}


@pytest.mark.parametrize(
    ("tables", "expected_counts", "reversed_counts"),
    [
        ([], {"missing_table": 1}, {"extra_table": 1}),
        ([INVOICE[:2], INVOICE[2:]], {"split_table": 1}, {"merged_tables": 1}),
        ([[HEADER, ROPE, HOOK]], {"missing_row": 1}, {"extra_row": 1}),
        ([[row[1:] for row in INVOICE]], {"missing_column": 1}, {"extra_column": 1}),
        (
            [[HEADER, ["Rope\nChain", "12\n85", "30"], HOOK]],
            {"merged_rows": 1},
            {"split_row": 1},
        ),
        (
            [[[item, f"{paid} {owed}"] for item, paid, owed in INVOICE]],
            {"merged_columns": 1},
            {"split_column": 1},
        ),
        ([[HEADER, ROPE, ["Chain", "85", "85"], HOOK]], {"changed_cell": 1}, {"changed_cell": 1}),
        ([[HEADER, ["Rope", "21", "30"], CHAIN, HOOK]], {"changed_cell": 1}, {"changed_cell": 1}),
        ([[HEADER, ROPE, ["Chain", "", "85"], HOOK]], {"moved_text": 2}, {"moved_text": 2}),
        (
            [[HEADER, CHAIN, ["Hook", "1", "41"]]],
            {"missing_row": 1, "changed_cell": 1},
            {"extra_row": 1, "changed_cell": 1},
        ),
        (
            [INVOICE[:2], [CHAIN, ["Hook", "1", "41"]]],
            {"split_table": 1, "changed_cell": 1},
            {"merged_tables": 1, "changed_cell": 1},
        ),
    ],
)
def test_differences_are_classified(tables, expected_counts, reversed_counts):
    assert count_by_kind([INVOICE], tables) == expected_counts
    assert count_by_kind(tables, [INVOICE]) == reversed_counts
    assert not any(judged.finding.passes for judged in judge(make_case([INVOICE], tables)))


def test_white_space_empty_lines_and_table_order_pass():
    padded_ports = [["", "Po rt", "Crates\n"], [], ["", "Oslo", "１９"]]
    [judged] = judge(make_case([INVOICE, PORTS], [padded_ports, [[""]], INVOICE]))
    assert (judged.finding.kind, judged.finding.passes) == ("formatting", True)


def test_tables_are_matched_when_one_engine_omits_spaces():
    spaced = [["PAYEE NAME", "DATE POSTED"], ["ANN LEE", "MAY 3"], ["BO RAY", "MAY 4"]]
    glued = [["PAYEENAME", "DATEPOSTED"], ["ANNLEE", "MAY3"], ["BORAY", "MAY9"]]
    assert count_by_kind([spaced], [glued]) == {"changed_cell": 1}


def test_long_cell_in_another_column_does_not_misalign_the_columns():
    note = "paid by cheque on the third of May"
    assert count_by_kind([[HEADER, [note, "", ""]]], [[HEADER, ["", "", note]]]) == {
        "moved_text": 2
    }


def test_repeated_header_does_not_join_two_tables():
    first, second = [HEADER, ROPE], [HEADER, HOOK]
    counts = count_by_kind([first, second], [[HEADER, ["Rope", "12", "31"]]])
    assert counts == {"changed_cell": 1, "missing_table": 1}


def test_markdown_is_compared_only_if_both_sides_have_it():
    old = {"rows": INVOICE, "markdown": INVOICE}
    new = {"rows": INVOICE, "markdown": [HEADER, ROPE, ["Chain", "85", "85"], HOOK]}
    assert count_by_kind([old], [new]) == {"changed_cell": 1}
    assert count_by_kind([INVOICE], [new]) == {"formatting": 1}


@pytest.mark.parametrize(
    ("libraries", "expected_outliers"),
    [
        ("abc", ("a",)),
        (["camelot", "pdfminer", "mupdf"], ()),
        (["mupdf", "pdfminer", "camelot"], ("a",)),
    ],
)
def test_pymupdf_and_pdfplumber_share_one_vote(libraries, expected_outliers):
    [judged] = judge(make_case([], [INVOICE], [INVOICE], libraries=libraries))
    assert judged.finding.outliers == expected_outliers


def test_majority_is_the_base_side():
    assert count_by_kind([], [INVOICE], [INVOICE]) == {"missing_table": 1}


def test_exhibit_marks_cells_by_the_indices_of_each_engine():
    changed_ports = [["", "", ""], ["", "Port", "Crates"], ["", "Oslo", "91"]]
    [judged] = judge(make_case([PORTS], [changed_ports]))
    [exhibit] = judged.evidence()
    assert exhibit.role == "table"
    assert json.loads(exhibit.data)["sides"] == [
        {"engine": "a", "tables": [{"number": 1, "rows": PORTS, "marked": [[1, 1]]}]},
        {"engine": "b", "tables": [{"number": 1, "rows": changed_ports, "marked": [[2, 2]]}]},
    ]
    assert judged.finding.excerpt == (
        "a: table 1, row 2, column 2 '19' ≠ b: table 1, row 3, column 3 '91'"
    )


def test_f1_counts_pairs_of_adjacent_cells():
    changed_ports = [PORTS[0], ["Oslo", "91"]]
    case = make_case([PORTS], [changed_ports], [], libraries=[EXPECTED_LIBRARY, "b", "c"])
    assert score(case) == {"b": {"f1": (2 * 2, 4 + 4)}, "c": {"f1": (0, 4)}}


def test_consensus_needs_three_independent_votes():
    pages = [[PORTS]] * 3
    assert score(make_case(*pages, libraries=["camelot", "pdfminer", "mupdf"])) == {}
    assert score(make_case(*pages))["a"] == {"f1": (8, 8)}


TABLES = st.lists(st.lists(st.sampled_from(["", "a", "b", "a b", "12"]), max_size=3), max_size=4)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(TABLES, max_size=2), st.lists(TABLES, max_size=2))
def test_pages_with_different_adjacent_pairs_fail(left, right):
    case = make_case(left, right, libraries=[EXPECTED_LIBRARY, "b"])
    failing = [judged for judged in judge(case) if not judged.finding.passes]
    numerator, denominator = score(case)["b"]["f1"]
    assert failing or numerator == denominator
    for judged in failing:
        [exhibit] = judged.evidence()
        sides = json.loads(exhibit.data)["sides"]
        assert any(table["marked"] for side in sides for table in side["tables"])


def test_thousands_of_rows_that_are_merged_into_one_are_one_change():
    rows = [[f"item{index}", f"price{index}"] for index in range(3000)]
    merged_row = ["\n".join(column) for column in zip(*rows, strict=True)]
    assert count_by_kind([rows], [[merged_row]]) == {"merged_rows": 1}


def test_change_sets_cover_the_cells_beyond_the_excerpt():
    def judge_with_last_cell(text):
        [judged] = judge(
            make_case([INVOICE], [[HEADER, ["Rope", "13", "30"], CHAIN, ["Hook", "7", text]]])
        )
        return judged.finding

    accepted, current = judge_with_last_cell("42"), judge_with_last_cell("49")
    assert (accepted.excerpt, accepted.size) == (current.excerpt, current.size)
    assert not are_changes_covered(current.change_sets, accepted.change_sets)
