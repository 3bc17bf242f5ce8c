"""End-to-end tests of the `save` round trip."""

import textwrap

import pytest

import pdfprobe
from support.delivery_note import write_delivery_note

IGNORE_PAGE_MODE = {"save": {"ignore": ["/Root/PageMode"]}}


@pytest.fixture
def run_save_adapter(tmp_path):
    """Return a function that runs an adapter whose `save` has the given body."""

    def run_adapter(body, **options):
        adapter_path = tmp_path / "custom.py"
        adapter_path.write_text(
            "def save(pdf, options, out):\n" + textwrap.indent(textwrap.dedent(body), "    ")
        )
        return get_save_result(
            write_delivery_note(tmp_path / "note.pdf"), [str(adapter_path)], **options
        )

    return run_adapter


def get_save_result(pdf_path, engines, **options):
    report = pdfprobe.compare(pdf_path, engines=engines, domains=["save"], repeats=2, **options)
    return report.domains[0]


@pytest.mark.parametrize("encryption", ["none", "aes-128"])
def test_built_in_engines_save_without_loss(tmp_path, encryption):
    pdf_path = write_delivery_note(tmp_path / "note.pdf", encryption=encryption)
    result = get_save_result(pdf_path, ["pdfium", "pdfplumber", "pymupdf", "pypdf"])
    # PyMuPDF makes a viewer open the attachments panel.
    [finding] = result.findings
    assert (finding.engines, finding.values["output"]) == (
        ("pymupdf",),
        {"/Root/PageMode": "/UseAttachments"},
    )
    assert {round_trip.pages for round_trip in result.round_trips} == {3}
    referees = [round_trip.referee for round_trip in result.round_trips]
    assert referees == [
        *("pymupdf", "pymupdf", "pymupdf", "pymupdf"),
        *("pypdf", "pdfium", "pdfium", "pypdf"),
        *("pymupdf", "pdfium", "pdfium", "pymupdf"),
    ]


def test_selected_engine_is_preferred_as_reference(tmp_path):
    result = get_save_result(write_delivery_note(tmp_path / "note.pdf"), ["pypdf", "pdfplumber"])
    assert [round_trip.referee for round_trip in result.round_trips] == [
        "pdfplumber",
        "pdfplumber",
        "pdfium",
        "pdfplumber",
    ]


def test_exact_judgement_also_compares_the_bytes(tmp_path):
    result = get_save_result(
        write_delivery_note(tmp_path / "note.pdf"), ["pdfium", "pypdf"], exact=True
    )
    assert (result.verdict, [finding.kind for finding in result.findings]) == (
        "different",
        ["bytes"],
    )


def test_copying_pages_loses_all_document_level_fields(run_save_adapter):
    result = run_save_adapter("""
        import io, pypdf
        writer = pypdf.PdfWriter()
        for page in pypdf.PdfReader(io.BytesIO(pdf)).pages:
            writer.add_page(page)
        writer.write(out)
    """)
    excerpt_by_lost_field = {
        finding.field: finding.excerpt for finding in result.findings if finding.kind == "lost"
    }
    assert result.verdict == "different"
    assert excerpt_by_lost_field == {
        "fields": '"qty"',
        "info": '"Title"',
        "bookmarks": '"Crates"',
        "attachments": '"list.txt"',
    } | dict.fromkeys(["acroform", "page_labels", "structure", "tagged", "xmp"])


def test_lowered_header_version_is_reported_as_lost(run_save_adapter):
    result = run_save_adapter("""
        import io, pypdf
        pypdf.PdfWriter(clone_from=io.BytesIO(pdf)).write(out)
    """)
    [finding] = result.findings
    assert (result.verdict, finding.field, finding.engines) == ("different", "version", ("custom",))
    assert finding.values == {"input": "1.7", "output": "1.3"}


def test_random_file_id_is_unstable_and_hides_no_loss(run_save_adapter):
    result = run_save_adapter(
        """
        import pymupdf
        document = pymupdf.open(stream=pdf)
        document.set_toc([])
        document.save(out)
    """,
        rules=IGNORE_PAGE_MODE,
    )
    assert result.verdict == "unstable"
    assert [(finding.kind, finding.field) for finding in result.findings] == [
        ("unstable", None),
        ("lost", "bookmarks"),
    ]


def test_changed_digit_is_reported_in_text_and_pixels(run_save_adapter):
    result = run_save_adapter("out.write(pdf.replace(b'1450', b'1480'))")
    finding_by_kind = {finding.kind: finding for finding in result.findings}
    assert (result.verdict, sorted(finding_by_kind)) == ("different", ["pixels", "text"])
    assert finding_by_kind["text"].page == finding_by_kind["pixels"].page == 2
    assert "1480" in finding_by_kind["text"].excerpt
    assert finding_by_kind["pixels"].regions


def test_dropped_page_is_a_single_finding(run_save_adapter):
    result = run_save_adapter(
        """
        import pymupdf
        document = pymupdf.open(stream=pdf)
        document.delete_page(1)
        document.save(out, no_new_id=True)
    """,
        rules=IGNORE_PAGE_MODE,
    )
    assert [(finding.kind, finding.field, finding.page) for finding in result.findings] == [
        ("lost", "pages", 2)
    ]


def test_unreadable_output_is_a_single_error(run_save_adapter):
    result = run_save_adapter("out.write(b'not a PDF')")
    assert (result.verdict, [finding.kind for finding in result.findings]) == ("error", ["error"])


def test_round_trip_without_a_reference_engine_is_an_error(tmp_path):
    (tmp_path / "copier.py").write_text("def save(pdf, options, out):\n    out.write(pdf)\n")
    (tmp_path / "invalid.pdf").write_bytes(b"%PDF-1.7\nstartxref\n0\n%%EOF\n")
    result = get_save_result(tmp_path / "invalid.pdf", [str(tmp_path / "copier.py")])
    assert result.verdict == "error"
    assert [finding.error.type for finding in result.findings] == ["NoReferee"]
