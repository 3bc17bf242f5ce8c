import io
import itertools
import os
import subprocess
import sys

import pdfplumber
import pymupdf
import pypdf
import pypdfium2
import pytest

from pdfprobe.corpus.grid.axes import AXES, Cell
from pdfprobe.corpus.grid.cells import BuiltCell, Unbuildable, build_cell, list_cells
from pdfprobe.corpus.grid.expected_text import is_expected_text

# This changes only with the generator. A different value on another machine is a bug.
EXPECTED_DIGEST = "83936d367958aa367ce88b8df7efe652602c873a64684bd3e116c89ade0ea14e"
MAX_CELL_COUNT = 450
MAX_FILE_NAME_LENGTH = 255

DIGEST_SCRIPT = """
import hashlib, sys
from dataclasses import astuple
from pdfprobe.corpus.grid.cells import build_cell, list_cells
from pdfprobe.corpus.samples import generate_builtin_corpus
cells = [(cell.name, astuple(build_cell(cell))) for cell in list_cells()]
files = [generate_builtin_corpus(), cells]
print(hashlib.sha256(ascii(files).encode()).hexdigest())
print(*sys.modules)
"""


@pytest.fixture(scope="module")
def built_cells():
    results = {cell: build_cell(cell) for cell in list_cells()}
    return {cell: result for cell, result in results.items() if isinstance(result, BuiltCell)}


def test_cell_names_are_distinct_and_list_the_overrides():
    assert list_cells()[0].name == "default.pdf"
    assert (
        Cell.from_values(xref="stream", font="cid", script="latin").name
        == "font=cid,xref=stream.pdf"
    )
    assert len({cell.name for cell in list_cells()}) == len(list_cells()) < MAX_CELL_COUNT
    longest_values = {axis: max(AXES[axis][1:], key=len) for axis in AXES}
    assert len(Cell.from_values(**longest_values).name) < MAX_FILE_NAME_LENGTH


def test_an_unknown_value_is_rejected():
    with pytest.raises(ValueError, match="font=comic"):
        Cell.from_values(font="comic")


def test_every_value_is_built_alone_and_changes_the_file(built_cells):
    single_value_cells = {
        Cell.from_values(**{axis: value}) for axis in AXES for value in AXES[axis]
    }
    assert len({built_cells[cell].pdf for cell in single_value_cells}) == len(single_value_cells)


def test_every_pair_of_values_is_built_or_listed_as_unbuildable(built_cells):
    covered_pairs = {
        pair for cell in built_cells for pair in itertools.combinations(cell.choices, 2)
    }
    for first_axis, second_axis in itertools.combinations(AXES, 2):
        for first_value, second_value in itertools.product(AXES[first_axis], AXES[second_axis]):
            if ((first_axis, first_value), (second_axis, second_value)) not in covered_pairs:
                pair_cell = Cell.from_values(**{first_axis: first_value, second_axis: second_value})
                assert pair_cell in list_cells()
                assert pair_cell not in built_cells


def test_an_unbuildable_cell_has_a_reason():
    assert build_cell(Cell.from_values(font="winansi", script="cjk")) == Unbuildable(
        "WinAnsiEncoding has no code for U+4E2D"
    )
    assert "Tw" in build_cell(Cell.from_values(font="cid", spacing="word-spacing")).reason


@pytest.mark.slow
def test_every_file_opens_without_repair_and_a_library_extracts_the_expected_text(built_cells):
    pymupdf.TOOLS.reset_mupdf_warnings()
    for cell, result in built_cells.items():
        mupdf_document = pymupdf.open(stream=result.pdf)
        pdfium_document = pypdfium2.PdfDocument(result.pdf)
        texts = [
            pypdf.PdfReader(io.BytesIO(result.pdf), strict=True).pages[0].extract_text(),
            mupdf_document[0].get_text(),
            pdfium_document[0].get_textpage().get_text_range(),
            pdfplumber.open(io.BytesIO(result.pdf)).pages[0].extract_text(),
        ]
        assert is_expected_text(cell, result.text)
        assert any(is_expected_text(cell, text) for text in texts), cell.name
        assert not mupdf_document[0].get_pixmap(dpi=20).is_unicolor, cell.name
        assert not mupdf_document.is_repaired, cell.name
        assert pymupdf.TOOLS.mupdf_warnings() == "", cell.name


@pytest.mark.parametrize("axis", ["rotation", "colour", "transparency"])
def test_each_value_of_a_visual_axis_renders_differently(axis, built_cells):
    documents = [
        pymupdf.open(stream=built_cells[Cell.from_values(**{axis: value})].pdf)
        for value in AXES[axis]
    ]
    assert len({document[0].get_pixmap().samples for document in documents}) == len(AXES[axis])


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_generation_is_deterministic_and_imports_no_pdf_library(hash_seed):
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    command = [sys.executable, "-c", DIGEST_SCRIPT]
    digest, *modules = subprocess.check_output(command, env=environment, text=True).split()
    assert digest == EXPECTED_DIGEST
    assert not {"pypdf", "pymupdf", "pypdfium2", "pdfminer", "fontTools", "PIL"} & set(modules)
