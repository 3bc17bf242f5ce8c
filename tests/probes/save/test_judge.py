"""Tests of the `save` judge on constructed reference results."""

import pytest

from pdfprobe.core.model.report import Failure
from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest, ReferenceResult
from pdfprobe.probes.save.judge import judge
from pdfprobe.probes.save.signature import Settings, get_reference_requests

SUMMARY = {
    "pages": 2,
    "objects": 30,
    "version": "1.7",
    "annotations": 3,
    "fonts": 2,
    "signatures": 1,
    "encrypted": True,
    "acroform": True,
    "structure": True,
    "xmp": True,
    "info": {"Title": "Secret", "Producer": "old", "Subject": ""},
    "fields": {"qty": "12"},
    "bookmarks": ["One", "Two", "Two"],
    "attachments": ["a.txt", "b.txt"],
    "page_labels": ["i", "ii"],
}
SAVE_ANSWER = Answer(engine="saver", library="saver", signature="abc:3")


def run_judge(*references, answers=(SAVE_ANSWER,), ignore=(), **case_options):
    return list(judge(Case(answers, Settings(ignore), references=references, **case_options)))


def make_reference_answer(**fields):
    return Answer(engine="reference", library="reference", signature="", **fields)


def make_parser_result(**changed_fields):
    """Return a `parser` result in which saving applied `changed_fields` to SUMMARY."""
    return ReferenceResult(
        ReferenceRequest("parser", output_of="saver"),
        referee="reference",
        input=make_reference_answer(summary=SUMMARY),
        output=make_reference_answer(summary=SUMMARY | changed_fields),
    )


def make_paged_result(domain, input_hashes, output_hashes):
    """Return a result of a paged `domain`. Each character of the strings is the hash of a page."""
    input_answer, output_answer = (
        make_reference_answer(pages=tuple({"sha256": page_hash} for page_hash in hashes))
        for hashes in (input_hashes, output_hashes)
    )
    request = ReferenceRequest(domain, output_of="saver")
    return ReferenceResult(request, referee="reference", input=input_answer, output=output_answer)


def test_changes_of_a_correct_save_are_not_reported():
    info = {"Title": "Secret", "Producer": "new", "ModDate": "D:2001", "Creator": "new"}
    changed_fields = {"objects": 9, "fonts": 1, "version": "2.0", "info": info}
    assert run_judge(make_parser_result(attachments=["b.txt", "a.txt"], **changed_fields)) == []


@pytest.mark.parametrize(
    ("field", "value", "kind", "size", "excerpt"),
    [
        ("pages", 1, "lost", 1, None),
        ("pages", 4, "added", 2, None),
        ("annotations", 0, "lost", 3, None),
        ("signatures", 0, "lost", 1, None),
        ("version", "1.3", "lost", 1, None),
        ("version", "junk", "lost", 1, None),
        ("acroform", False, "lost", 1, None),
        ("structure", False, "lost", 1, None),
        ("xmp", False, "lost", 1, None),
        ("info", {}, "lost", 1, '"Title"'),
        ("info", {"Title": "Public"}, "changed", 1, '"Title"'),
        ("info", {"Title": "Secret", "Author": "x"}, "added", 1, '"Author"'),
        ("fields", {}, "lost", 1, '"qty"'),
        ("fields", {"qty": None}, "changed", 1, '"qty"'),
        ("fields", None, "changed", 1, None),
        ("bookmarks", ["One", "Two"], "lost", 1, '"Two"'),
        ("bookmarks", ["Two", "One", "Two"], "changed", 2, None),
        ("attachments", [], "lost", 2, '"a.txt", "b.txt"'),
        ("page_labels", ["1", "2"], "changed", 2, None),
    ],
)
def test_each_summary_change_is_reported(field, value, kind, size, excerpt):
    [judged] = run_judge(make_parser_result(**{field: value}))
    finding = judged.finding
    assert (finding.field, finding.kind, finding.size, finding.excerpt) == (
        field,
        kind,
        size,
        excerpt,
    )
    assert (finding.engines, finding.outliers, finding.passes) == (("saver",), (), False)
    assert not any(word in finding.detail for word in ("Secret", "qty", "Two", "a.txt"))


def test_evidence_is_complete_while_the_finding_is_truncated():
    attachment_count, max_finding_length = 1000, 1000
    names = [f"file {number}" for number in range(attachment_count)]
    [judged] = run_judge(make_parser_result(attachments=[*SUMMARY["attachments"], *names]))
    [exhibit] = judged.evidence()
    assert (exhibit.role, exhibit.suffix) == ("lost", ".json")
    assert exhibit.data.count(b"file ") == judged.finding.size == attachment_count
    assert len(repr(judged.finding)) < max_finding_length


def test_rules_can_allow_a_kind_or_ignore_a_field():
    reference = make_parser_result(info={}, xmp=False)
    assert run_judge(reference, ignore=("/info/Title", "/xmp")) == []
    results = run_judge(reference, allow={"lost"})
    assert [judged.finding.passes for judged in results] == [True, True]


def test_lost_page_is_a_single_finding_with_its_page_number():
    paged_results = [make_paged_result(domain, "abcd", "acd") for domain in ("text", "renderer")]
    for parser_result in (make_parser_result(pages=1, page_labels=["i"]), make_parser_result()):
        [judged] = run_judge(parser_result, *paged_results)
        finding = judged.finding
        assert (finding.kind, finding.field, finding.page) == ("lost", "pages", 2)


def test_changed_page_is_reported_in_addition_to_a_lost_page():
    results = run_judge(make_parser_result(pages=1), make_paged_result("text", "abcd", "bcx"))
    findings = [judged.finding for judged in results]
    assert [(finding.kind, finding.page) for finding in findings] == [("lost", 1), ("text", 4)]


def test_unreadable_output_is_a_single_error():
    failure = Failure("PdfError", "no trailer")
    references = [
        ReferenceResult(
            request, referee="reference", input=make_reference_answer(), failure=failure
        )
        for request in get_reference_requests([SAVE_ANSWER])
    ]
    [judged] = run_judge(*references)
    finding = judged.finding
    assert (finding.kind, finding.error, finding.passes) == ("error", failure, False)


def test_missing_reference_engine_is_an_error_and_losses_are_still_reported():
    error_result, loss_result = run_judge(
        make_parser_result(xmp=False), ReferenceResult(ReferenceRequest("renderer", "saver"))
    )
    assert error_result.finding.error.type == "NoReferee"
    assert "renderer" in error_result.finding.detail
    assert loss_result.finding.field == "xmp"


def test_differing_bytes_fail_only_an_exact_judgement():
    answers = SAVE_ANSWER, Answer("other", "other", "def:4")
    assert run_judge(answers=answers) == run_judge(answers=(SAVE_ANSWER,), exact=True) == []
    [judged] = run_judge(answers=answers, exact=True)
    assert (judged.finding.kind, judged.finding.pairs) == ("bytes", (("saver", "other"),))
