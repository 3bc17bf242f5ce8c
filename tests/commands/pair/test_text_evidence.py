"""The page image and the marks of a text finding in `pair`."""

from pathlib import Path

import pytest
from PIL import Image

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import read_json, read_ndjson

pytestmark = pytest.mark.usefixtures("working_directory")


def test_changed_word_is_marked_on_the_page_of_b():
    pdf_a = simple_pdf(["Total due 1450"])
    pdf_b = simple_pdf(["", "Total due 9999"])
    Path("a.pdf").write_bytes(pdf_a)
    Path("b.pdf").write_bytes(pdf_b)
    options = {"domains": ["text"], "repeats": 2}
    report = pdfprobe.pair("a.pdf", "b.pdf", out="found", **options)
    assert report.domains == pdfprobe.pair("a.pdf", "b.pdf", **options).domains

    [line] = [
        line
        for line in read_ndjson("found/evidence/index.ndjson")
        if any(file["role"] == "words" for file in line["files"])
    ]
    file_by_role = {file["role"]: file for file in line["files"]}
    assert file_by_role["page"]["engine"] == "B"
    [mark] = read_json(Path("found", file_by_role["marks"]["path"]))["marks"]
    with Image.open(Path("found", file_by_role["page"]["path"])) as image:
        ink = image.convert("L").point(lambda value: value < 128)
    left, _, right, _ = ink.getbbox()
    assert (left + right) / 2 < mark["box"][0] < right <= mark["box"][2] + 1


def test_page_image_is_omitted_if_it_could_show_masked_text():
    Path("a.pdf").write_bytes(simple_pdf(["Account 77 owes 1450"]))
    Path("b.pdf").write_bytes(simple_pdf(["Account 77 owes 9999"]))
    rules = {"masks": [{"text": "Account 77"}]}
    pdfprobe.pair("a.pdf", "b.pdf", out="found", domains=["text"], repeats=2, rules=rules)
    [line] = read_ndjson("found/evidence/index.ndjson")
    assert [file["role"] for file in line["files"]] == ["words"]
