"""What `pair` reports: changed lines and regions, the usage of masks, and the number of runs."""

import pymupdf
import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from support import read_json, run_cli, validate_schema, write_file
from support.digital_signatures import make_signed_pdf, save_with_pypdf
from support.pairs import get_failing_findings

DOMAINS = ["parser", "renderer", "text"]
DATE_MASK = {"text": r"\d+ May"}
MASKS = [DATE_MASK, {"text": "Draft"}, {"region": [250, 150, 290, 190]}]
COUNTING_ADAPTER = """
    import os
    def parser(pdf, options):
        return {"pages": 1}
    def text(pdf, options):
        if options.for_pair:  # A fork server's warm-up is no run.
            with open("runs.log", "a") as log:
                log.write("x")
        yield str(os.getpid()) if b"random" in pdf else "changed" if b"Title" in pdf else "same"
"""


def make_invoice_pdf(date="1 May", total="1,450.00", iban="DE89 3704", **options):
    return simple_pdf(f"Printed {date}\nTotal {total}\nThank you\nIBAN {iban}", **options)


INVOICE = make_invoice_pdf()
CHANGED_INVOICE = make_invoice_pdf("28 May", "1,480.00", "GB29 6016")


def get_run_counts(report):
    return {result.domain: [side.runs for side in result.observations] for result in report.domains}


def test_output_lists_every_changed_line_and_what_each_mask_hid(working_directory):
    write_file("a.pdf", INVOICE)
    write_file("b.pdf", CHANGED_INVOICE)
    write_file("rules.toml", "[[masks]]\ntext = '\\d+ May'\n[[masks]]\ntext = 'Draft'")
    arguments = "pair", "a.pdf", "b.pdf", "--rules", "rules.toml"
    output = run_cli(*arguments, "--out", "out", env={"LINES": "10"}, expected_code=1).out
    for expected_text in (
        "A: Total 1,450.00\n",
        "B: Total 1,480.00\n",
        "B: IBAN GB29 6016\n",
        "text = '\\d+ May' hid 1 string on page 1",
        'B: "28 May"',
        "text = 'Draft' matched nothing",
        "page 1  region = [",
        "renderer 6, text 6",
    ):
        assert expected_text in output
    validate_schema("differential.v1", read_json("out/documents.ndjson"))
    terse_output = run_cli(*arguments, "--terse", "--format", "json", expected_code=1).out
    assert not any(text in terse_output for text in ("1,480", "GB29", "28 May"))


def test_locked_documents_leak_no_line_or_masked_text():
    pdf_a = make_invoice_pdf(password="secret")
    pdf_b = make_invoice_pdf("28 May", "1,480.00", password="secret")
    report = pdfprobe.pair(
        pdf_a, pdf_b, password="secret", domains=["text"], rules={"masks": MASKS}
    )
    assert report.differing == ("text",)
    assert not any(text in report.to_json() for text in ("1,480", "28 May"))


@pytest.mark.parametrize("domains", [DOMAINS, ["text"]], ids=["pixels", "text"])
def test_changed_regions_are_masks_that_make_the_pair_pass(domains):
    report = pdfprobe.pair(INVOICE, CHANGED_INVOICE, domains=domains, rules={"masks": [DATE_MASK]})
    (_, finding), *_ = get_failing_findings(report)
    assert len(finding.mask_regions) == 2
    masks = [DATE_MASK, *({"region": region} for region in finding.mask_regions)]
    report = pdfprobe.pair(INVOICE, CHANGED_INVOICE, domains=domains, rules={"masks": masks})
    assert report.equal
    assert get_run_counts(report) == {domain: [1, 1] for domain in domains}
    total_usage = next(result.masks[1] for result in report.domains if result.domain != "parser")
    assert (total_usage.a, total_usage.b) == (("1,450.00",), ("1,480.00",))


def test_equal_bytes_are_read_once_and_name_the_masks_that_matched_nothing():
    report = pdfprobe.pair(INVOICE, INVOICE, domains=["renderer"], rules={"masks": MASKS})
    assert get_run_counts(report) == {"renderer": [1, 0]}
    assert [usage.has_matched for usage in report.domains[0].masks] == [True, False, False]


@pytest.mark.parametrize(
    ("info", "repeats", "expected_verdict", "expected_run_count"),
    [
        ({"Producer": "other"}, None, "identical", 1),
        ({"Producer": "other"}, 3, "identical", 3),
        ({"Title": "T"}, None, "different", 3),
        ({"Title": "random"}, None, "unstable", 3),
    ],
)
def test_only_a_difference_is_repeated_unless_repeats_is_set(
    working_directory, info, repeats, expected_verdict, expected_run_count
):
    write_file("counting.py", COUNTING_ADAPTER)
    pdf_a = simple_pdf()
    pdf_b = simple_pdf(info={"Producer": "other"}) + b"%% %s\n%%%%EOF\n" % str(info).encode()
    report = pdfprobe.pair(
        pdf_a, pdf_b, engines=["counting.py"], domains=["parser", "text"], repeats=repeats
    )
    assert report.domains[1].verdict == expected_verdict
    assert get_run_counts(report) == {
        "parser": [repeats or 1] * 2,
        "text": [expected_run_count] * 2,
    }
    assert len((working_directory / "runs.log").read_text()) == 2 * expected_run_count


def test_shift_that_tolerant_passes_is_suspect_rounding_and_names_the_flag(working_directory):
    write_file("a.pdf", simple_pdf(Page(operators="20 20 30 150 re f")))
    write_file("b.pdf", simple_pdf(Page(operators="20.75 20 30 150 re f")))
    arguments = "pair", "a.pdf", "b.pdf", "-d", "renderer"
    output = run_cli(*arguments, expected_code=1).out
    assert "a small mark has moved or changed; suspect rounding" in output
    assert "--tolerant" in output
    run_cli(*arguments, "--tolerant", expected_code=0)


def test_signature_that_the_second_file_has_broken_fails():
    signed_pdf = make_signed_pdf()
    rewritten_pdf = save_with_pypdf(signed_pdf, incremental=False)
    report = pdfprobe.pair(signed_pdf, rewritten_pdf, domains=["parser"])
    assert [finding.kind for _, finding in get_failing_findings(report)] == ["broken_signature"]
    rules = {"parser": {"ignore": ["/signatures"]}}
    assert pdfprobe.pair(signed_pdf, rewritten_pdf, domains=["parser"], rules=rules).equal


def test_changed_permissions_fail_but_another_owner_password_passes():
    def encrypt_invoice(owner_password, permissions):
        return pymupdf.open(stream=INVOICE).tobytes(
            encryption=pymupdf.PDF_ENCRYPT_AES_128, owner_pw=owner_password, permissions=permissions
        )

    pdf_a = encrypt_invoice("first", 0)
    assert pdfprobe.pair(pdf_a, encrypt_invoice("second", 0), domains=["parser"]).equal
    report = pdfprobe.pair(pdf_a, encrypt_invoice("first", -1), domains=["parser"])
    assert [finding.field for _, finding in get_failing_findings(report)] == ["permissions"]


@pytest.mark.parametrize(
    ("second_page", "expected_verdict"),
    [
        ("str(len(pdf))", "different"),
        ("str(os.getpid())", "unstable"),
        # The page depends on whether the first page was read, but every complete run agrees.
        ("str((len(pdf), options.page_indices))", "different"),
    ],
)
def test_repeats_of_the_changed_pages_find_only_real_instability(
    second_page, expected_verdict, working_directory
):
    source = f"import os\ndef text(pdf, options):\n    return ['same', {second_page}]\n"
    adapter = write_file(working_directory / "pages.py", source)
    report = pdfprobe.pair(
        simple_pdf("a"), simple_pdf("b" * 99), engines=[str(adapter)], domains=["text"]
    )
    assert report.domains[0].verdict == expected_verdict
