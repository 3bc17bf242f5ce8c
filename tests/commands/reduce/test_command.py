"""The `reduce` command, with real engines and with small adapters that have one fault each."""

import io
import random
import subprocess
import sys
from pathlib import Path

import pypdf
import pytest

from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from support import get_usage_error, run_cli, validate_schema, write_file
from support.libraries import StubLibrary
from support.manual import run_doc_examples

ADAPTER_TEMPLATE = """
import io, os, time, pypdf

def text(pdf, options):
    for page in pypdf.PdfReader(io.BytesIO(pdf)).pages:
        text = page.extract_text()
        {fault}
        yield text
"""
REDUCE_ARGUMENTS = "reduce", "large.pdf", "-o", "small.pdf"
AMPLE_BUDGET = "--budget", 200


def make_large_pdf(**options):
    """Return a PDF of three pages and 60 KB, of which each test's fault needs one line."""
    pixels = random.Random(1).randbytes(200 * 100 * 3)
    image = {"Subtype": "Image", "Width": 200, "Height": 100, "BitsPerComponent": 8}
    second_page = Page(
        "Account 4711\nSeven crates shipped\nSalary 90000",
        operators="q 50 0 0 50 200 10 cm /Im Do Q",
        resources={"XObject": {"Im": Stream(pixels, image | {"ColorSpace": "DeviceRGB"})}},
        annotations=[{"Subtype": "Text", "Rect": [0, 0, 9, 9], "Contents": b"private note"}],
    )
    return simple_pdf(["Dear Ada", second_page, "Nine barrels"], info={"Author": "Ada"}, **options)


@pytest.fixture(autouse=True)
def input_path(working_directory):
    return write_file("large.pdf", make_large_pdf())


def make_faulty_engines(fault):
    """Return the options that select pypdf, and a copy of it that runs the statement `fault`."""
    adapter_path = write_file("faulty.py", ADAPTER_TEMPLATE.format(fault=fault))
    return "-e", "pypdf", "-e", adapter_path, "-d", "text"


def run_reduce(*options, env=None):
    """Reduce `large.pdf` to `small.pdf`, and return the validated JSON output."""
    arguments = *REDUCE_ARGUMENTS, *AMPLE_BUDGET, "--format", "json", "--repeats", 2, *options
    reduction = run_cli(*arguments, expected_code=0, env=env).json
    validate_schema("reduction.v1", reduction)
    assert reduction["output"]["bytes"] == Path("small.pdf").stat().st_size
    return reduction


def run_script(*arguments):
    """Run the reproduction script in a process that cannot import pdfprobe."""
    launcher = (
        "import runpy, sys; sys.modules['pdfprobe'] = None; "
        "runpy.run_path('small_repro.py', run_name='__main__')"
    )
    command = sys.executable, "-c", launcher, *arguments
    return subprocess.run(command, capture_output=True, text=True)


def test_only_the_line_with_the_difference_remains(input_path):
    reduction = run_reduce(
        *make_faulty_engines("text = text.replace('Seven crates', 'Sevencrates')")
    )
    assert input_path.read_bytes() == make_large_pdf()
    assert (reduction["before"]["page"], reduction["after"]["page"]) == (2, 1)
    assert reduction["before"]["kind"] == reduction["after"]["kind"] == "glued_words"
    assert reduction["output"]["bytes"] * 10 < reduction["input"]["bytes"]
    assert reduction["finished"]
    assert reduction["remains"]["pages"] == ["Seven crates shipped"]
    assert reduction["remains"]["strings"] == []

    reader = pypdf.PdfReader("small.pdf", strict=True)
    assert [page.extract_text().strip() for page in reader.pages] == ["Seven crates shipped"]
    assert not (reader.metadata or reader.pages[0].images or reader.pages[0].annotations)
    assert reduction["script"] == {"name": "small_repro.py", "standalone": True, "checked": True}
    correct_output, faulty_output = run_script().stdout.splitlines()
    assert "Seven crates" in correct_output
    assert "Sevencrates" in faulty_output


@pytest.mark.slow
def test_deletion_that_causes_another_difference_is_rejected():
    # Without its annotation, the page has another fault of the same kind.
    fault = "text = text.replace(*(['n c', 'nc'] if page.annotations else ['s s', 'ss']))"
    reduction = run_reduce(*make_faulty_engines(fault), "--page", 2)
    assert "Sevencrates" in reduction["after"]["excerpt"]
    assert reduction["remains"]["strings"] == []


@pytest.mark.slow
def test_finding_can_be_selected_and_alternatives_are_listed():
    fault = "text = text.replace('Ada', 'Eve').replace('Nine barrels', 'Ninebarrels')"
    arguments = *REDUCE_ARGUMENTS, *make_faulty_engines(fault)
    no_match = run_cli(*arguments, "--page", 2, expected_code=1)
    assert "-d text --kind glued_words --page 3" in no_match.err
    assert not Path("small.pdf").exists()
    output = run_cli(*arguments, "--kind", "glued_words", expected_code=0).out
    assert 'page text: "Nine barrels"' in output


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "kind"), [("{}['Salary']", "error"), ("os.abort()", "crash")])
def test_failure_is_preserved_and_its_trigger_is_disclosed(fault, kind):
    trigger = (
        "page.annotations and 'Salary' in text "
        "and any('/Contents' in annotation.get_object() for annotation in page.annotations)"
    )
    reduction = run_reduce(*make_faulty_engines(f"if {trigger}: {fault}"))
    assert reduction["after"]["kind"] == kind
    assert reduction["remains"]["pages"] == ["Salary 90000"]
    assert reduction["remains"]["strings"] == ["private note"]
    assert reduction["script"]["checked"]
    process = run_script("faulty")
    if kind == "error":
        assert "KeyError: 'Salary'" in process.stderr
    else:
        assert process.returncode < 0


@pytest.mark.slow
def test_two_versions_are_compared_exactly(working_directory):
    library = StubLibrary(working_directory / "library")
    library.publish_release("1.0", ADAPTER_TEMPLATE.format(fault="pass"))
    library.publish_release(
        "2.0", ADAPTER_TEMPLATE.format(fault="text = text.replace('Nine ', 'Nine  ')")
    )
    reduction = run_reduce("-e", "stub==1.0", "-e", "stub==2.0", "-d", "text", env=library.env)
    assert reduction["after"]["kind"] == "white_space"
    assert reduction["remains"]["pages"] == ["Nine barrels"]
    assert reduction["script"]["checked"]
    assert "--with stubpdf==1.0 small_repro.py" in Path("small_repro.py").read_text()


@pytest.mark.slow
def test_renderer_finding_is_reduced_to_the_differing_image():
    adapter = """
        from pdfprobe.engines.pdfium import adapter as pdfium

        def renderer(pdf, options):
            for image in pdfium.renderer(pdf, options):
                image.paste("white", (250, 170, 400, 267))
                yield image
    """
    reduction = run_reduce(
        "-e", "pdfium", "-e", write_file("erasing.py", adapter), "-d", "renderer"
    )
    assert reduction["after"]["kind"] == reduction["before"]["kind"] != "blank"
    assert reduction["remains"]["streams"]["image"] == 1
    # Without any text, the finding would become a blank page.
    assert reduction["remains"]["pages"] == ["Salary 90000"]
    assert reduction["script"] == {"name": "small_repro.py", "standalone": False, "checked": True}


@pytest.mark.slow
def test_script_reports_blank_pages_of_two_sizes_as_white_and_saves_both(working_directory):
    document = "builtin:renderer-user-unit.pdf"
    run_cli("reduce", document, "-o", "small.pdf", "-d", "renderer", expected_code=0)
    assert run_script().stdout.count("mean colour [255, 255, 255]") == 2
    assert len(list(working_directory.glob("small-*.png"))) == 2


@pytest.mark.slow
def test_script_uses_the_adapters_for_a_field_without_a_library_call():
    adapter = """
        from pdfprobe.engines.pypdf import adapter as pypdf

        def parser(pdf, options):
            return pypdf.parser(pdf, options) | {"objects": 999}
    """
    reduction = run_reduce("-e", "pypdf", "-e", write_file("miscount.py", adapter), "-d", "parser")
    assert reduction["script"] == {"name": "small_repro.py", "standalone": False, "checked": True}


@pytest.mark.slow
def test_content_that_a_save_loses_is_preserved():
    adapter = """
        import io, pypdf

        def save(pdf, options, out):
            reader, writer = pypdf.PdfReader(io.BytesIO(pdf)), pypdf.PdfWriter()
            writer.pdf_header = reader.pdf_header
            writer.append(reader)
            writer.write(out)
    """
    reduction = run_reduce("-e", write_file("lossy.py", adapter), "-d", "save", "--field", "info")
    assert (reduction["remains"]["pages"], reduction["remains"]["strings"]) == ([], ["Ada"])
    assert reduction["script"]["checked"]
    input_answer, saved_answer = run_script().stdout.split("'saved'")
    assert "Ada" in input_answer
    assert "Ada" not in saved_answer


@pytest.mark.slow
def test_finding_lost_by_rewriting_is_reduced_by_byte_ranges(input_path):
    write_file(input_path, make_large_pdf(xref="stream"))
    engines = make_faulty_engines("if b'/XRef' in pdf: raise KeyError('xref stream')")
    result = run_cli(*REDUCE_ARGUMENTS, *engines, *AMPLE_BUDGET, expected_code=0)
    assert "rewriting the file loses the finding" in result.err
    assert "There may be more" in result.out
    assert "text: none" not in result.out
    assert b"/XRef" in Path("small.pdf").read_bytes()
    assert Path("small.pdf").stat().st_size < 20_000


@pytest.mark.slow
def test_encrypted_input_leaves_no_password_and_no_cache_entry(input_path, private_cache):
    write_file(input_path, make_large_pdf(password="hunter2"))
    adapter = """
        from pdfprobe.engines.pypdf import adapter as pypdf

        def text(pdf, options):
            return (page.replace("Nine", "Ten") for page in pypdf.text(pdf, options))
    """
    engines = "-e", "pypdf", "-e", write_file("other.py", adapter), "-d", "text"
    reduction = run_reduce(*engines, env={"PDFPROBE_PASSWORD": "hunter2"})
    assert reduction["decrypted"]
    assert not pypdf.PdfReader(io.BytesIO(Path("small.pdf").read_bytes())).is_encrypted
    assert "hunter2" not in Path("small_repro.py").read_text()
    assert not any(b"observation:" in path.read_bytes() for path in private_cache.iterdir())


@pytest.mark.slow
def test_budget_interrupts_a_hanging_trial():
    fault = "time.sleep(0 if b'Ada' in pdf else 200); text = text.replace('n c', 'nc')"
    arguments = *REDUCE_ARGUMENTS, *make_faulty_engines(fault), "--timeout", 300, "--budget", 3
    result = run_cli(*arguments, timeout=100)
    # On a busy machine the budget may expire before the first smaller file.
    assert "--budget" in (result.err if result.code else result.out)


def test_existing_files_are_never_overwritten(input_path):
    def get_error(input_name, output_name):
        return get_usage_error("reduce", input_name, "-o", output_name)

    Path("link.pdf").symlink_to(input_path)
    write_file("existing_repro.py", "unrelated")
    assert "is the input" in get_error(input_path, "link.pdf")
    assert "existing_repro.py exists already" in get_error(input_path, "existing.pdf")
    assert "not a writable directory" in get_error(input_path, "missing/small.pdf")
    assert "not a PDF" in get_error("existing_repro.py", "small.pdf")
    assert input_path.read_bytes() == make_large_pdf()


@pytest.mark.slow
def test_reduce_doc_examples(working_directory):
    output = run_doc_examples("docs/reduce.md", working_directory)
    assert "shows it without pdfprobe" in output
    assert "pdfplumber: " in output
