from pdfprobe.corpus.generate.document import simple_pdf
from support import run_cli, write_file


def test_an_adapter_may_import_asyncio(working_directory):
    write_file("adapter.py", "import asyncio\ndef text(pdf, options):\n    yield 'answer'")
    path = write_file("a.pdf", simple_pdf())
    result = run_cli("show", path, "-d", "text", "-e", "adapter.py", expected_code=0)
    assert result.out.strip() == "answer"
