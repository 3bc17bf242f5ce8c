"""Tests of the text judge on pairs of strings."""

import json
import random
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.text.judge import judge
from pdfprobe.probes.text.signature import KINDS, Settings
from pdfprobe.probes.text.word_diff import MAX_HUNK_COUNT

ENGINES = "alpha", "beta", "gamma", "delta"
LONG_TEXT_LINE_COUNT = 300
LONG_TEXT = "\n".join(
    f"Line {number} of the report lists {number * 7} crates at dock {number % 5}."
    for number in range(LONG_TEXT_LINE_COUNT)
)
TABLE_TEXT = "apples 12 kg\npears 7 kg\nplums 31 kg"


def run_judge(*texts, **case_options):
    """Judge a single page, for which each of `ENGINES` gives the respective item of `texts`."""
    answers = tuple(
        Answer(
            engine=engine,
            library=engine,
            signature="",
            pages=({"sha256": text},),
            content=[text.encode("utf-8", "surrogatepass")],
        )
        for engine, text in zip(ENGINES, texts, strict=False)
    )
    return list(judge(Case(answers, **case_options)))


def get_findings(*texts, **case_options):
    return [judged.finding for judged in run_judge(*texts, **case_options)]


def get_failing_kinds(*texts, **case_options):
    return [finding.kind for finding in get_findings(*texts, **case_options) if not finding.passes]


def get_exact_finding(kind, *texts):
    [finding] = [finding for finding in get_findings(*texts, exact=True) if finding.kind == kind]
    return finding


def load_word_diff(judged):
    return json.loads(judged.evidence()[0].data)


SUPPRESSED_CASES = [
    ("white_space", "seven crates", "seven \u00a0crates"),
    ("white_space", "seven crates", "\nseven crates \n"),
    ("white_space", "seven crates, shipped", "seven crates ,shipped"),
    ("white_space", "全世界无产者", "全 世 界 无 产 者"),
    ("white_space", "", " \n"),
    ("spelling", "the first five", "the \ufb01rst \ufb01ve"),
    ("spelling", "café crème", "cafe\u0301 cre\u0300me"),
    ("spelling", "un café", "un caf´e"),
    ("spelling", "5 \u00b5m, wait...", "5 \u03bcm, wait\u2026"),
    ("spelling", "\ufeb3\ufefc\ufee1", "\u0633\u0644\u0627\u0645"),
    ("spelling", "seven crates", "seven\u200b crates"),
    ("spelling", "a ship-\nment", "a ship\ufffement"),
    ("spelling", "a ship-\nment", "a ship\x02ment"),
    ("spelling", "a 45-year COVID-19 study", "a 45\xadyear COVID\xad19 study"),
    ("white_space", "Index . . . .5", "Index . . . . 5"),
    ("white_space", "see Fig.5", "see Fig. 5"),
    ("hyphenation", "a shipment left", "a ship-\nment left"),
    ("hyphenation", "a shipment left", "a ship\xadment left"),
    ("hyphenation", "** To apply", "**\xad To apply"),
    ("hyphenation", "a well-known port", "a well-\nknown port"),
]

FAILING_CASES = [
    ("no_text", "seven crates", " \n"),
    ("missing", "seven crates shipped", "seven shipped"),
    ("missing", "seven crates shipped", "seven crate shipped"),
    ("missing", "balance -5 EUR", "balance 5 EUR"),
    ("missing", "balance \u22125 EUR", "balance 5 EUR"),
    ("missing", "balance -\n5 EUR", "balance 5 EUR"),
    ("missing", "balance \xad 5 EUR", "balance 5 EUR"),
    ("missing", "balance (5) EUR", "balance 5 EUR"),
    ("missing", "from -5 to 7", "from 5 to -7"),
    ("missing", "pages 10-\n20", "pages 10\n20"),
    ("missing", "please re-sign it", "please resign it"),
    ("missing", "total 0 0 0 0", "total 0 0 0"),
    ("changed", "total 4821", "total 4827"),
    ("changed", "total 1.500", "total 1,500"),
    ("changed", "10 now and 21 later", "20 now and 11 later"),
    ("changed", "area 10\u00b2 m", "area 102 m"),
    ("changed", "add \u00bd cup", "add 1\u20442 cup"),
    ("changed", "Seven crates", "seven crates"),
    ("changed", "un café", "un cafe"),
    ("changed", "Масса и масштаб детали", "ÐœÐ°Ñ Ñ Ð° Ð¸ Ð¼Ð°Ñ ÑˆÑ‚Ð°Ð±"),
    ("lookalikes", "it\u2019s \u201cdone\u201d", 'it\'s "done"'),
    ("lookalikes", "balance \u22125", "balance -5"),
    ("lookalikes", "balance -45", "balance \xad45"),
    ("lookalikes", "balance -$45", "balance \xad$45"),
    ("lookalikes", "balance -EUR 45", "balance \xadEUR 45"),
    ("lookalikes", "balance -.45", "balance \xad.45"),
    ("lookalikes", "balance 45-", "balance 45\xad"),
    ("lookalikes", "45 €-\ndue in May", "45 €\xad\ndue in May"),
    ("lookalikes", "error 1e-5", "error 1e\xad5"),
    ("missing", "balance \xad$45", "balance $45"),
    ("missing", "balance \xad.45", "balance .45"),
    ("missing", "balance 45\xad", "balance 45"),
    ("unmapped", "seven crates", "s(cid:72)ven crates"),
    ("unmapped", "seven crates", "s\ufffdven crates"),
    ("unmapped", "seven crates", "s\ud800ven crates"),
    ("unmapped", "seven crates", "s\uf065ven crates"),
    ("unmapped", "seven € crates", "seven /g128 crates"),
    ("unmapped", "seven crates", "".join(f"\0{c}" for c in "seven crates")),
    ("unmapped", "seven crates", "".join(f"(cid:{ord(c)})" for c in "seven crates")),
    ("glued_words", "seven crates shipped", "sevencratesshipped"),
    ("glued_words", "Seven crates", "S e v e n  c r a t e s"),
    ("glued_words", "Town and\nState\nCode here", "Town and\nhere\nCodeState"),
    ("glued_numbers", "sizes 10 20", "sizes 1020"),
    ("glued_numbers", "sizes 10, 20", "sizes 10,20"),
    ("glued_numbers", "Rate .5", "Rate. 5"),
    ("glued_numbers", "Rate .5", "Rate.5"),
    ("glued_numbers", "Rate ,5", "Rate, 5"),
    ("glued_numbers", "fee $.50", "fee $. 50"),
    ("glued_numbers", "change -.45", "change -. 45"),
    ("glued_numbers", "sizes 10 -5", "sizes 10-5"),
    ("glued_numbers", "total 1,633.7", "total 1 ,633.7"),
    ("glued_numbers", LONG_TEXT + "\n10 20\n" + LONG_TEXT, LONG_TEXT + "\n1020\n" + LONG_TEXT),
    ("reversed", "Heart rate now", "traeH rate now"),
    ("reversed", "Seven crates, all shipped.", "Seven crates, all shipped."[::-1]),
    ("reversed", "שלום עולם", "םלוע םולש"),
    ("reversed", "שלום עולם", "עולם שלום"),
    ("doubled", "Total due: 55", "TToottaall dduuee:: 5555"),
    ("doubled", "Total due\nin May", "Total due\nTotal due\nin May"),
    ("doubled", "教育经历", "教教育育经经历历"),
    ("scrambled", "total 4821", "total 4281"),
    ("word_order", "from 5 to 7 now", "from 7 to 5 now"),
    ("word_order", "sizes 1 11", "sizes 11 1"),
    ("word_order", "the dog bit\nthe man", "the bit dog the man"),
    ("word_order", "it is not ready\nit was sent off", "it is ready\nit was not sent off"),
    ("exchanged", TABLE_TEXT, "apples 7 kg\npears 12 kg\nplums 31 kg"),
    ("exchanged", TABLE_TEXT, "plums 31 kg\npears 12 kg\napples 7 kg"),
    ("exchanged", TABLE_TEXT, "apples 7 kg\npears 31 kg\nplums 12 kg"),
    ("exchanged", TABLE_TEXT, "apples\n31\nkg\npears\n7\nkg\nplums\n12\nkg"),
    ("exchanged", "Alice\n100\nBob\n200", "Alice\n200\nBob\n100"),
    *(
        ("exchanged", left.replace("/", "\n"), right.replace("/", "\n"))
        for left, right in [
            ("Alice/Approved/Bob/Rejected", "Alice/Rejected/Bob/Approved"),
            ("Alice/Approved/Bob/Rejected", "Bob/Approved/Alice/Rejected"),
            ("Al Li/Approved/Bo Wu/On hold/End", "Al Li/On hold/Bo Wu/Approved/End"),
            ("Al/Yes/Bo/No/Cy/Yes/Di/No", "Al/Yes/Bo/Yes/Cy/No/Di/No"),
            ("Al/red/Bo/green/Cy/blue", "Al/green/Bo/blue/Cy/red"),
            ("Al/red/Bo/green/Cy/blue", "Al/Bo/red/Cy/green/blue"),
            ("Apples/10/Pears/20/Plums/30", "Apples/Pears/10/Plums/20/30"),
            ("Stock/Figs/1 kg/Nuts/2 kg/Yams/3 kg", "Stock/Figs/Nuts/1 kg/Yams/2 kg/3 kg"),
            ("Al/1/5/Bo/2/6/Cy/3/7/End", "Al/Bo/1/5/Cy/2/6/3/7/End"),
        ]
    ),
    ("exchanged", "Ann\n7\n$1.50\nBob\n7\n-2\nSum", "Ann\n7\n-2\nBob\n7\n$1.50\nSum"),
    ("exchanged", "due 1 May 2020\npaid 9 June 2021", "due 9 June 2021\npaid 1 May 2020"),
]


def format_test_id(value):
    return ascii(value)[1:30]


@pytest.mark.parametrize(("kind", "left", "right"), SUPPRESSED_CASES, ids=format_test_id)
def test_suppressed_kinds_are_reported_only_if_exact_or_in_fail(kind, left, right):
    assert get_findings(left, right) == []
    assert get_failing_kinds(left, right, fail=frozenset([kind])) == [kind]
    exact_findings = get_findings(left, right, exact=True)
    assert kind in [finding.kind for finding in exact_findings]
    assert all(finding.suspect_rounding and not finding.passes for finding in exact_findings)


@pytest.mark.parametrize(("kind", "left", "right"), FAILING_CASES, ids=format_test_id)
def test_failing_differences_have_the_expected_kind(kind, left, right):
    assert get_failing_kinds(left, right) == get_failing_kinds(right, left) == [kind]
    exact_finding = get_exact_finding(kind, left, right)
    assert exact_finding.size > 0
    assert not exact_finding.suspect_rounding


def test_case_tables_cover_every_kind_without_a_dedicated_test():
    covered_kinds = {kind for kind, _, _ in SUPPRESSED_CASES + FAILING_CASES}
    tested_elsewhere = {"added", "interleaved", "invisible_text", "page_count"}
    assert KINDS.keys() - covered_kinds == tested_elsewhere | {"line_order", "line_breaks"}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("line_order", "plums 31 kg\napples 12 kg\npears 7 kg"),
        ("line_order", "apples\npears\nplums\n12 kg\n7 kg\n31 kg"),
        ("line_order", "kg\napples\n12\nkg\npears\n7\nkg\nplums\n31"),
        ("line_breaks", "apples 12\nkg pears 7 kg plums\n31 kg"),
    ],
)
def test_line_differences_pass_unless_exact_or_in_fail(kind, text):
    [finding] = get_findings(TABLE_TEXT, text)
    assert (finding.kind, finding.passes) == (kind, True)
    assert get_failing_kinds(TABLE_TEXT, text, fail=frozenset([kind])) == [kind]
    exact_finding = get_exact_finding(kind, TABLE_TEXT, text)
    assert (exact_finding.passes, exact_finding.suspect_rounding) == (False, kind != "line_order")


def test_reordered_cells_are_not_reported_as_exchanged():
    rows = "11 12 13\n21 22 23\n31 32 33\n41 42 43"
    cells = "13 11 12 23 21 22 33 31 32 43 41 42".replace(" ", "\n")
    assert get_failing_kinds(rows, cells) == []


@pytest.mark.parametrize(
    "reordered_cells",
    [
        "Stock Apples Pears Plums 10 20 30 End",
        "Stock 10 Apples 20 Pears 30 Plums End",
        "Stock Plums 30 Apples 10 Pears 20 End",
        "End 30 Plums 20 Pears 10 Apples Stock",
        "End Apples 10 Pears 20 Plums 30 Stock",
        "Apples 10 Pears 20 Plums 30 End Stock",
    ],
)
def test_cells_pass_in_an_order_that_keeps_their_rows_or_columns(reordered_cells):
    texts = "Stock Apples 10 Pears 20 Plums 30 End", reordered_cells
    assert get_failing_kinds(*(text.replace(" ", "\n") for text in texts)) == []


def test_reversed_chart_axis_is_not_reported_as_exchanged():
    assert get_failing_kinds("Sales\n10\n20\n30\nMay", "Sales\n30\n20\n10\nMay") == []


def test_hyphenated_word_interrupted_by_another_column_passes():
    interleaved_columns = "the ship- Prices rose\nment left in May"
    assert get_failing_kinds("the shipment left\nPrices rose\nin May", interleaved_columns) == []


@pytest.mark.parametrize(
    "text", ["apples 7 kg\npears 12 kg\nplums 31 kg", "apples 7 kg\npears 12 kg\nplums kg"]
)
def test_exchanged_values_fail_under_the_most_permissive_rules(text):
    rules = {"allow": frozenset(KINDS), "settings": Settings(max_characters=1000)}
    assert get_failing_kinds(TABLE_TEXT, text, **rules) == ["exchanged"]


def test_allowing_glued_words_does_not_allow_glued_numbers():
    allow = frozenset(["glued_words"])
    assert get_failing_kinds("pay 10 20 now", "pay1020now", allow=allow) == ["glued_numbers"]


def test_max_characters_is_the_largest_size_that_passes():
    texts = "seven crates shipped", "seven shipped"
    size = len("crates")
    assert get_failing_kinds(*texts, settings=Settings(max_characters=size)) == []
    assert get_failing_kinds(*texts, settings=Settings(max_characters=size - 1)) == ["missing"]


def test_max_characters_does_not_apply_to_no_text():
    assert get_failing_kinds("a", "", settings=Settings(max_characters=5)) == ["no_text"]


def test_negative_max_characters_is_rejected():
    with pytest.raises(ValueError, match="max_characters must be >= 0, got -1"):
        Settings(max_characters=-1)


@pytest.mark.parametrize("short_text", ["Name:", ""])
def test_text_that_only_the_outlier_has_is_reported_as_added(short_text):
    long_text, allow = "Name: Alice", frozenset(["added"])
    [finding] = get_findings(short_text, long_text, short_text)
    assert (finding.kind, finding.outliers, finding.passes) == ("added", ("beta",), False)
    assert get_failing_kinds(short_text, long_text, short_text, allow=allow) == []
    assert get_failing_kinds(long_text, short_text, long_text, allow=allow) != []


def test_two_engines_with_unrelated_defects_are_both_outliers():
    text = "seven crates shipped on 4 May"
    findings = get_findings(text, text.replace("n c", "nc"), text, text.replace("4", "9"))
    outliers_by_kind = {finding.kind: finding.outliers for finding in findings}
    assert outliers_by_kind == {"glued_words": ("beta",), "changed": ("delta",)}


def test_three_distinct_answers_have_no_outlier():
    findings = get_findings("total 10", "total 20", "total 2")
    assert {finding.outliers for finding in findings} == {()}


@pytest.mark.parametrize(
    ("left", "right", "expected_excerpt"),
    [
        (
            "Total due 4821 EUR",
            "Total due 4827 EUR",
            'alpha: "Total due 4821 EUR" / beta: "Total due 4827 EUR"',
        ),
        ("seven shipped", "seven crates shipped", 'only beta has "crates" after "seven"'),
        ("Total due\nTotal due", "Total due", 'alpha repeats "Total due"'),
        ("a b c\nd", "d\na b c", '"d" is after "a b c" in alpha, first in beta'),
        ("red alert", "red \x1b[2Jalert", 'alpha: "red alert" / beta: "red \\x1b[2Jalert"'),
    ],
)
def test_excerpt_is_a_single_printable_line(left, right, expected_excerpt):
    assert [finding.excerpt for finding in get_findings(left, right)] == [expected_excerpt]


def test_evidence_is_a_word_diff_with_context():
    [judged] = run_judge("Total due 4821 EUR", "Total due 4827 EUR")
    [exhibit] = judged.evidence()
    assert (exhibit.role, exhibit.suffix) == ("words", ".json")
    context = {"before": "Total due ", "after": " EUR"}
    assert json.loads(exhibit.data) == {
        "left": "alpha",
        "right": "beta",
        "hunks": [{"left": context | {"text": "4821"}, "right": context | {"text": "4827"}}],
        "omitted": 0,
    }


@pytest.mark.parametrize(
    ("left", "right", "expected_passages"),
    [
        ("D e l n o t e", "Del note", ["[D e l] n o t e", "[Del] note"]),
        ("a fine red\nday", "a fine day", ["a fine [red]\nday", "a fine [] day"]),
        ("seven crates", "", ["[seven crates]", "[]"]),
        ("a b c\nd", "d\na b c", ["a b c\n[d]", "[d]\na b c"]),
    ],
)
def test_each_side_of_a_word_diff_has_its_own_context(left, right, expected_passages):
    hunk = load_word_diff(run_judge(left, right, exact=True)[-1])["hunks"][0]
    passages = ["{before}[{text}]{after}".format(**passage) for passage in hunk.values()]
    assert passages == expected_passages


def test_evidence_limits_the_hunk_count_and_counts_omitted_hunks():
    [judged] = run_judge(LONG_TEXT, LONG_TEXT.replace("report", "rexort"))
    word_diff = load_word_diff(judged)
    assert len(word_diff["hunks"]) == MAX_HUNK_COUNT
    assert word_diff["omitted"] == LONG_TEXT_LINE_COUNT - MAX_HUNK_COUNT
    assert judged.finding.size == LONG_TEXT_LINE_COUNT


def test_single_change_is_detected_among_thousands_of_equal_tokens():
    token_count, changed_index = 20_000, 9_000
    changed_text = "0 " * changed_index + "1 " + "0 " * (token_count - changed_index - 1)
    [finding] = get_findings("0 " * token_count, changed_text)
    assert (finding.kind, finding.size) == ("changed", 1)


def format_table(rows):
    return "\n".join(map(" ".join, rows))


@pytest.mark.parametrize("distinct_value_count", [2, 10, 1000])
def test_any_two_exchanged_table_values_fail(distinct_value_count):
    trial_count, row_count, column_count = 40, 12, 4
    rng = random.Random(distinct_value_count)
    for _ in range(trial_count):
        rows = [
            [f"row{number}", *map(str, rng.choices(range(distinct_value_count), k=column_count))]
            for number in range(row_count)
        ]
        original_text = format_table(rows)
        first_row, second_row = rng.sample(rows, 2)
        first_column, second_column = rng.choices(range(1, column_count + 1), k=2)
        first_value, second_value = first_row[first_column], second_row[second_column]
        first_row[first_column], second_row[second_column] = second_value, first_value
        rng.shuffle(rows)
        expected_kinds = ["exchanged"] if first_value != second_value else []
        assert get_failing_kinds(original_text, format_table(rows)) == expected_kinds


TEXT_FRAGMENTS = [
    *"ab12-.,´é\ufb01\xad\ufffe\x02\0\u0301\u200b中ש\ud800",
    " ",
    " ",
    "\n",
    "-\n",
    "ab",
    "(cid:1)",
]
TEXTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=24).map("".join) | st.text(max_size=12)
DETERMINISTIC = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@DETERMINISTIC
@given(TEXTS, TEXTS, st.booleans())
def test_judge_is_symmetric(left, right, exact):
    def summarize_findings(*texts):
        return [
            (finding.kind, finding.size, finding.passes, finding.suspect_rounding)
            for finding in get_findings(*texts, exact=exact)
        ]

    assert summarize_findings(left, right) == summarize_findings(right, left)


@DETERMINISTIC
@given(TEXTS)
def test_judge_is_reflexive(text):
    assert get_findings(text, text, exact=True) == []
    # The trailing space changes the hash, so that the pages are actually compared.
    assert get_findings(text, f"{text} ") == []


@DETERMINISTIC
@given(TEXTS, TEXTS)
def test_exact_judgement_reports_any_change_with_excerpt_and_evidence(left, right):
    results = run_judge(left, right, exact=True)
    assert bool(results) == (left != right)
    for judged in results:
        assert judged.finding.excerpt.isprintable()
        assert load_word_diff(judged)["hunks"]


@DETERMINISTIC
@given(TEXTS, TEXTS, st.sampled_from("ab12é中ש².,"), st.sampled_from(["", *"ab12é中ש²-"]))
def test_any_changed_character_fails(prefix, suffix, original, replacement):
    assume(original != replacement)
    assert get_failing_kinds(prefix + original + suffix, prefix + replacement + suffix)


@DETERMINISTIC
@given(st.lists(st.text("ab1 ,é", max_size=12), max_size=10), st.randoms(use_true_random=False))
def test_rows_pass_in_any_order_and_normalization_form(cells, rng):
    lines = [f"row {number} of table: {cell}" for number, cell in enumerate(cells)]
    shuffled_text = unicodedata.normalize("NFD", "\n".join(rng.sample(lines, len(lines))))
    assert get_failing_kinds("\n".join(lines), shuffled_text) == []
