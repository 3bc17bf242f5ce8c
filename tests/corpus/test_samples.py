import pytest

import pdfprobe
from pdfprobe.core.errors import UsageError
from pdfprobe.corpus.grid.axes import Cell
from pdfprobe.corpus.grid.cells import build_cell, list_cells
from pdfprobe.corpus.samples import generate_builtin_corpus, generate_builtin_pdf
from support import get_usage_error, run_cli


def test_any_cell_is_generated_by_its_name():
    assert all(Cell.from_name(cell.name) == cell for cell in list_cells())
    assert (
        generate_builtin_pdf("xref=stream,font=cid")
        == build_cell(Cell.from_values(font="cid", xref="stream")).pdf
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("font=comic.pdf", "expected truetype"),
        ("cls=a.pdf", "expected font"),
        ("font=cid,font=cff.pdf", "the axis font twice"),
        ("font=winansi,script=cjk.pdf", "cannot be built: WinAnsiEncoding"),
        ("../other.pdf", "or one of agree-"),
    ],
)
def test_an_invalid_name_is_a_usage_error(name, message):
    with pytest.raises(UsageError, match=message):
        generate_builtin_pdf(name)


def test_generate_never_overwrites(working_directory):
    run_cli("generate", "builtin:font=cid", expected_code=0)
    assert (working_directory / "font=cid.pdf").read_bytes() == generate_builtin_pdf("font=cid.pdf")
    assert "font=cid.pdf: File exists" in get_usage_error(
        "generate", "default", "-o", "font=cid.pdf"
    )


@pytest.mark.slow
def test_sample_names_state_the_domain_in_which_the_engines_differ():
    differing_domains = {}

    def record_report(report):
        differing_domains[report.input.name] = report.differing or ("agree",)

    pdfprobe.sweep(
        engines=["pdfium", "pdfplumber", "pymupdf", "pypdf"],
        repeats=2,
        each=record_report,
    )
    assert differing_domains == {
        name: (name.partition("-")[0],) for name, _ in generate_builtin_corpus()
    }
