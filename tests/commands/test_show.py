"""The `show` command."""

import pytest
from PIL import Image

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, write_file

DARK_LEVEL = 100


@pytest.fixture(autouse=True)
def write_input_pdf(working_directory):
    write_file("a.pdf", simple_pdf(["First page", "Second page"]))


def run_show(domain, *options, expected_code=0):
    arguments = "show", "a.pdf", "-e", "pdfium", "-d", domain, *options
    return run_cli(*arguments, expected_code=expected_code)


def test_text_has_a_form_feed_after_each_page():
    assert run_show("text").out == "First page\fSecond page\f"
    assert run_show("text", "--page", 2, "--format", "json").json == ["Second page"]


def test_parser_summary_is_json():
    assert run_show("parser").json["pages"] == 2


def test_renderer_writes_a_png_and_save_writes_a_pdf(working_directory):
    run_show("renderer", "--page", 2, "-o", "page.png")
    darkest_level, _ = Image.open("page.png").convert("L").getextrema()
    assert darkest_level < DARK_LEVEL
    run_show("save", "-o", "saved.pdf")
    assert (working_directory / "saved.pdf").read_bytes().startswith(b"%PDF")


def test_invalid_page_output_path_and_domain_are_rejected():
    assert "found 2 pages" in run_show("text", "--page", 3, expected_code=2).err
    assert "is the input" in run_show("save", "-o", "a.pdf", expected_code=2).err
    message = get_usage_error("show", "a.pdf", "-e", "pypdf", "-d", "renderer")
    assert "no domain 'renderer'" in message
