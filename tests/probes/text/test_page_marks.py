import json

import pytest
from PIL import Image

from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.plugins.case import Answer, Case, ReferenceResult
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.probes.text.change import EMPTY_SPAN, Change
from pdfprobe.probes.text.page_marks import locate_change
from pdfprobe.probes.text.positions import Box, TokenPositions
from pdfprobe.probes.text.tokens import tokenize_text
from pdfprobe.results.archive.load import open_archive
from support import run_cli, write_file

LAYOUT = [["one", 0, 0, 20, 10], ["two", 25, 0, 45, 10], ["three", 0, 20, 30, 30]]
ADAPTER_SOURCE = """
version = "1"

def text(pdf, options):
    return ["First page", "Total {}"]
"""
MAX_INK_LEVEL = 128


@pytest.mark.parametrize(
    ("left_text", "left_span", "right_span", "expected"),
    [
        ("onetwothree", range(1), range(3), [Box(0, 0, 45, 10), Box(0, 20, 30, 30)]),
        ("one two three extra", range(3, 4), EMPTY_SPAN, [Box(0, 20, 30, 30)]),
        ("unrelated", range(1), EMPTY_SPAN, []),
    ],
    ids=["box per line", "neighbor of unknown word", "unknown position"],
)
def test_locate_change(left_text, left_span, right_span, expected):
    positions = [
        TokenPositions(tokenize_text(text), lambda: json.dumps(LAYOUT).encode())
        for text in (left_text, "one two three")
    ]
    assert locate_change(Change("changed", 1, left_span, right_span), positions) == expected


def test_page_requested_for_evidence_is_hidden_from_the_comparison():
    requests = []
    references = ReferencePages(Case(answers=(), request_reference=requests.append))
    references.load_page("layout", 0)
    references.load_evidence_page("layout", 1)
    references.request_missing_pages()
    answer = Answer("engine", "library", "", pages=({}, {}, {}), content=[b"0", b"1", b"2"])
    result = ReferenceResult(*requests, input=answer)
    references = ReferencePages(Case(answers=(), references=(result,)))
    assert [references.load_page("layout", index) for index in range(3)] == [b"0", None, None]
    assert references.load_evidence_page("layout", 1) == b"1"


def test_mark_encloses_the_changed_word_on_its_page(working_directory):
    write_file("a.pdf", simple_pdf(["First page", "Total 4821"]))
    write_file("right.py", ADAPTER_SOURCE.format(4821))
    write_file("wrong.py", ADAPTER_SOURCE.format(4827))
    options = "-e", "right.py", "-e", "wrong.py", "-d", "text", "--out", "archive"
    run_cli("compare", "a.pdf", *options, expected_code=1)
    archive = working_directory / "archive"
    [line] = open_archive(archive).iter_evidence()
    path_by_role = {file.role: archive / file.path for file in line.files}
    [mark] = json.loads(path_by_role["marks"].read_bytes())["marks"]
    with Image.open(path_by_role["page"]) as image:
        ink_box = image.convert("L").point(lambda level: level < MAX_INK_LEVEL).getbbox()
    ink_left, ink_top, ink_right, ink_bottom = ink_box
    left, top, right, bottom = mark["box"]
    assert left == pytest.approx((ink_left + ink_right) / 2, abs=(ink_right - ink_left) / 5)
    assert ink_right <= right and top <= ink_top and ink_bottom <= bottom
