import pytest

from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.mapping import signature as mapping
from pdfprobe.probes.signature.judge import judge
from pdfprobe.probes.signature.signature import sign

INTACT = {"field": "Approval", "signer": "Ada", "intact": True, "coverage": "file"}
REVISED = INTACT | {"coverage": "revision", "pages_changed": False}
BROKEN = INTACT | {"intact": False}
UNDECIDED = {"field": "Approval", "coverage": "file"}
MAX_OUTPUT = 1 << 20


def sign_mapping(answer, sign_function=sign):
    return sign_function(lambda *_: answer, b"", Options(), Spool(None, MAX_OUTPUT, lambda: None))


def judge_entries(*entries, **case_fields):
    answers = []
    for name, entry in zip("AB", entries, strict=False):
        signed = sign_mapping({"format": "signature.v1", "signatures": [entry]})
        answers.append(Answer(name, name, signed.signature, summary=signed.summary))
    return [judged.finding for judged in judge(Case(tuple(answers), **case_fields))]


@pytest.mark.parametrize(
    ("entries", "expected_kinds"),
    [
        ([INTACT], []),
        ([REVISED, REVISED | {"changes": "forms", "changes_permitted": True}], []),
        ([BROKEN], ["broken_signature"]),
        ([BROKEN, BROKEN], ["broken_signature"]),
        ([BROKEN, INTACT], ["broken_signature", "field"]),
        (
            [{"field": "Approval", "intact": False}, UNDECIDED | {"coverage": "partial"}],
            ["broken_signature"],
        ),
        ([INTACT | {"coverage": "partial"}], ["partial_coverage"]),
        ([REVISED | {"pages_changed": True, "changes_permitted": False}], ["changed_page"]),
        ([REVISED, REVISED | {"changes_permitted": False}], ["disallowed_change"]),
        ([INTACT | {"coverage": "revision"}], ["unverified"]),
        ([UNDECIDED], ["unverified"]),
        ([UNDECIDED, INTACT], []),
        ([INTACT, INTACT | {"signer": "Grace"}], ["field"]),
    ],
)
def test_findings_of_signatures(entries, expected_kinds):
    findings = judge_entries(*entries)
    assert [finding.kind for finding in findings] == expected_kinds
    assert not any(finding.passes or "Ada" in finding.detail for finding in findings)


def test_a_pair_reports_only_what_the_second_file_breaks():
    options = Options(for_pair=True)
    assert not judge_entries(BROKEN, BROKEN, options=options)
    finding, _ = judge_entries(INTACT, BROKEN, options=options)
    assert (finding.kind, finding.engines) == ("broken_signature", ("B",))


def test_the_answer_states_that_trust_is_not_judged():
    assert (
        sign_mapping({"format": "signature.v1", "signatures": []}).summary["trust"] == "not judged"
    )


def test_a_mapping_without_the_format_keeps_its_signature_and_has_no_fault():
    answer = {"signatures": [BROKEN]}
    signed = sign_mapping(answer)
    assert signed == sign_mapping(answer, mapping.sign)
    assert not list(judge(Case((Answer("A", "A", signed.signature, summary=signed.summary),))))


def test_a_value_of_the_wrong_type_is_rejected():
    with pytest.raises(TypeError, match="`intact` must be bool, got str"):
        judge_entries(INTACT | {"intact": "no"})
