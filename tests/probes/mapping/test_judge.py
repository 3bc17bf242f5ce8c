"""Tests of the judge of mapping answers."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pdfprobe.core.comparison.fields import FieldRule
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.core.serialization import encode_json
from pdfprobe.probes.mapping.judge import judge
from pdfprobe.probes.mapping.signature import Settings

TOLERANCE_RULE = FieldRule("/objects", "number", abs_tolerance="2")


def get_findings(*summaries, ignore=(), libraries="abcd", **case_options):
    """Judge `summaries` as the answers of the engines a, b, c and d."""
    answers = tuple(
        Answer(engine=engine, library=library, signature=engine, summary=summary)
        for engine, library, summary in zip("abcd", libraries, summaries, strict=False)
    )
    return [judged.finding for judged in judge(Case(answers, Settings(ignore), **case_options))]


def test_each_differing_field_has_a_finding_with_values_and_outliers():
    summary = {"pages": 2, "version": "1.7", "xmp": True}
    pages, version = get_findings(summary, summary | {"pages": 5}, summary | {"version": "1.3"})
    assert (pages.field, pages.size, pages.outliers, pages.passes) == ("pages", 3, ("b",), False)
    assert pages.values == {"a": 2, "b": 5, "c": 2}
    assert pages.pairs == (("a", "b"), ("b", "c"))
    assert (version.field, version.outliers) == ("version", ("c",))


def test_omitted_field_is_not_a_difference_and_does_not_vote():
    assert get_findings({"pages": 1}, {"pages": 1, "fonts": 2}) == []
    assert get_findings({"pages": 1}, {"pages": 1, "fonts": 2}, exact=True) == []
    [finding] = get_findings({"pages": 1}, {"pages": 1, "fonts": 2}, {"pages": 1, "fonts": 3})
    assert (finding.engines, finding.outliers) == (("b", "c"), ())


def test_omitted_nested_entry_is_a_difference():
    [finding] = get_findings({"info": {"Title": "T"}}, {"info": {}})
    assert (finding.field, finding.excerpt) == ("info", '/Title: "T" ≠ nothing')


def test_field_omitted_by_the_same_library_fails_an_exact_judgement():
    [finding] = get_findings({"pages": 1, "fonts": 2}, {"pages": 1}, exact=True, libraries="aa")
    assert (finding.kind, finding.field, finding.passes) == ("missing", "fonts", False)


def test_rule_can_require_a_field():
    summaries = {"pages": 1, "objects": 9}, {"pages": 1, "objects": 9}, {"pages": 1}
    [finding] = get_findings(*summaries, fields=(TOLERANCE_RULE,))
    assert (finding.kind, finding.field, finding.outliers) == ("missing", "objects", ("c",))
    assert get_findings(*summaries, fields=(FieldRule("/objects", missing="ignore"),)) == []


def test_answers_without_common_fields_are_disjoint():
    [finding] = get_findings({"pages": 1}, {"count": 1})
    assert (finding.kind, finding.passes) == ("disjoint", False)


def test_entries_outside_a_rule_are_compared_exactly():
    rule = FieldRule("/box/0", "number", abs_tolerance="0.3")
    assert get_findings({"box": [0.1, 5]}, {"box": [0.4, 5]}, fields=(rule,)) == []
    [finding] = get_findings({"box": [0.1, 5]}, {"box": [0.4, 6]}, fields=(rule,))
    assert (finding.field, finding.size, finding.excerpt) == ("box", 1, "/1: 5 ≠ 6")
    [finding] = get_findings({"box": [0.1, 5]}, {"box": [0.5, 5]}, fields=(rule,))
    assert (finding.field, finding.values) == ("/box/0", {"a": 0.1, "b": 0.5})


def test_exact_judgement_marks_tolerated_differences_as_suspect_rounding():
    [within_tolerance] = get_findings(
        {"objects": 10}, {"objects": 12}, fields=(TOLERANCE_RULE,), exact=True
    )
    [beyond_tolerance] = get_findings(
        {"objects": 10}, {"objects": 13}, fields=(TOLERANCE_RULE,), exact=True
    )
    assert (within_tolerance.passes, within_tolerance.suspect_rounding) == (False, True)
    assert (beyond_tolerance.passes, beyond_tolerance.suspect_rounding) == (False, False)


def test_allowed_kind_is_reported_and_passes():
    [finding] = get_findings({"pages": 1}, {"pages": 2}, allow=frozenset({"field"}))
    assert finding.passes


def test_ignored_paths_are_never_compared():
    old = {"info": {"ModDate": "1", "Title": "T"}, "objects": 1}
    new = {"info": {"Title": "T"}, "objects": 9}
    case_options = {
        "ignore": ("/info/ModDate", "/objects"),
        "fields": (TOLERANCE_RULE, FieldRule("/info")),
    }
    assert get_findings(old, new, exact=True, **case_options) == []
    [finding] = get_findings(old, new | {"info": {"Title": "U"}}, **case_options)
    assert (finding.field, finding.size) == ("info", 1)


def test_large_values_are_truncated_to_the_differing_part():
    label_count, max_finding_bytes = 20_000, 2000
    labels = [str(number) for number in range(label_count)]
    [finding] = get_findings({"labels": labels}, {"labels": [*labels[:-1], "last"]})
    assert finding.values == {"a": {"/19999": "19999"}, "b": {"/19999": "last"}}
    [finding] = get_findings({"labels": labels}, {"labels": labels[1:]})
    assert finding.size == label_count
    assert len(encode_json(finding)) < max_finding_bytes
    [finding] = get_findings({"note": "x" * 9000 + "1"}, {"note": "x" * 9000 + "2"})
    assert finding.values == {"a": f"…{'x' * 20}1", "b": f"…{'x' * 20}2"}


def test_size_is_clamped_to_the_largest_exact_json_integer():
    rule = FieldRule("/n", "number")
    [finding] = get_findings({"n": "1e100"}, {"n": 0}, fields=(rule,))
    assert b'"size":%d' % 2**53 in encode_json(finding)


KEYS = st.sampled_from(["objects", "x", "0"])
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 1.0, 4, "1", "long " * 300]),
    lambda children: st.lists(children, max_size=2) | st.dictionaries(KEYS, children),
    max_leaves=4,
)
SUMMARIES = st.dictionaries(KEYS, VALUES, min_size=1)
RULES = st.builds(
    FieldRule,
    st.sampled_from(["", "/x", "/x/0", "/objects"]),
    st.sampled_from(["exact", "number"]),
    missing=st.sampled_from(["fail", "ignore", "equal"]),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(SUMMARIES, SUMMARIES, st.lists(RULES | st.just(TOLERANCE_RULE), max_size=2), st.booleans())
def test_judge_is_symmetric_and_reflexive(left, right, fields, exact):
    def summarize_findings(*summaries):
        results = get_findings(*summaries, fields=tuple(fields), exact=exact)
        assert all(encode_json(finding) and finding.size >= 1 for finding in results)
        return [(finding.kind, finding.field, finding.size, finding.passes) for finding in results]

    assert summarize_findings(left, right) == summarize_findings(right, left)
    assert get_findings(left, left, exact=exact) == []
