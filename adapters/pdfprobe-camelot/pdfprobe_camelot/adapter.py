"""The Camelot adapter.

Importing camelot takes seconds, and a sweep loads every installed adapter. So `tables` imports it,
and pdfprobe reads the version from the distribution's metadata.
"""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pdfprobe

accepted_settings = {
    "tables": {
        "column_tol": float,
        "edge_tol": float,
        "engine": ("combined", "raster", "vector"),
        "flag_size": bool,
        "flavor": ("lattice", "stream", "network", "hybrid", "auto"),
        "iterations": int,
        "joint_tol": float,
        "line_scale": int,
        "line_tol": float,
        "process_background": bool,
        "resolution": int,
        "row_tol": float,
        "split_text": bool,
        "strip_text": str,
        "threshold_blocksize": int,
        "threshold_constant": int,
    }
}

# Camelot 1 raises the exceptions of pypdf and pdfminer, and Camelot 2 those of playa.
_PASSWORD_ERROR_NAMES = "FileNotDecryptedError", "PDFPasswordIncorrect"
_PERMISSION_ERROR_NAME = "PDFTextExtractionNotAllowed"
_POINTS_PER_INCH = 72


def tables(pdf: bytes, options: pdfprobe.Options) -> Iterator[list[list[list[str]]]]:
    """Yield the tables of each page."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "input.pdf")
        path.write_bytes(pdf)
        try:
            yield from _iter_page_tables(str(path), options)
        except Exception as error:
            if type(error).__name__ in _PASSWORD_ERROR_NAMES:
                raise pdfprobe.PasswordError from None
            if type(error).__name__ == _PERMISSION_ERROR_NAME:
                raise pdfprobe.Unsupported("the document forbids text extraction") from None
            raise


def _iter_page_tables(path: str, options: pdfprobe.Options) -> Iterator[list[list[list[str]]]]:
    import cv2
    from camelot.handlers import PDFHandler
    from camelot.io import read_pdf

    cv2.setNumThreads(0)  # A fork does not inherit the threads of OpenCV's pool.
    settings = dict(options.settings)
    if options.password:
        settings["backend"] = _PasswordBackend(options.password)
    page_numbers = PDFHandler(path, pages="all", password=options.password).pages
    for page_number in page_numbers[: options.max_pages]:
        page_tables = read_pdf(
            path,
            pages=str(page_number),
            password=options.password,
            suppress_stdout=True,
            **settings,
        )
        yield [table.data for table in page_tables]


class _PasswordBackend:
    """Renders a page as Camelot's PDFium backend does, which never receives the password."""

    def __init__(self, password: str) -> None:
        self._password = password

    def convert(self, pdf_path: str, png_path: str, resolution: int = 300, page: int = 1) -> None:
        import pypdfium2

        with closing(pypdfium2.PdfDocument(pdf_path, password=self._password)) as document:
            document.init_forms()
            bitmap = document[page - 1].render(scale=resolution / _POINTS_PER_INCH)
            bitmap.to_pil().save(png_path)
