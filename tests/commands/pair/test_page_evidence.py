import pytest
from PIL import Image

from pdfprobe.results.archive.load import open_archive
from support import run_cli, write_file
from support.pairs import make_book_pdf


@pytest.mark.parametrize("domain", ["renderer", "text"])
def test_evidence_shows_each_inserted_page(domain, working_directory):
    write_file("a.pdf", make_book_pdf(1, 2))
    write_file("b.pdf", make_book_pdf(1, 7, 8, 2))
    run_cli("pair", "a.pdf", "b.pdf", "-d", domain, "--out", "archive", expected_code=1)
    [line] = open_archive(working_directory / "archive").iter_evidence()
    [file] = line.files
    assert (file.role, file.engine) == ("page", "B")
    with Image.open(working_directory / "archive" / file.path) as image:
        grey_image = image.convert("L")
    width, height = grey_image.size
    halves = (0, 0, width * 0.45, height), (width * 0.55, 0, width, height)
    first_page, second_page = (grey_image.crop(box) for box in halves)
    assert first_page.getextrema() == second_page.getextrema() == (0, 255)
