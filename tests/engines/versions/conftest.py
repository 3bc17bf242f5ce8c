import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file
from support.libraries import StubLibrary


@pytest.fixture
def library(working_directory, monkeypatch):
    library = StubLibrary(working_directory / "stub_library")
    for name, value in library.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(library.site)
    write_file("a.pdf", simple_pdf())
    return library
