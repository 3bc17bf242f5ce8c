"""A program whose child inherits its stdout."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

PROGRAM = """
echo '{"name": "parent", "version": "1", "domains": ["text"]}'
[ -n "$(cat)" ] || exit 0
sleep 60 &
echo '{"page": "a"}'
"""


@pytest.mark.parametrize(
    ("last_line", "expected_status"), [("exit 3", "crash"), ("""echo '{"done": true}'""", "ok")]
)
def test_exit_of_the_program_ends_its_answer(working_directory, last_line, expected_status):
    write_file("parent.sh", PROGRAM + last_line)
    report = pdfprobe.compare(
        simple_pdf("a"), engines=["exec:sh parent.sh"], domains=["text"], repeats=2, timeout=20
    )
    assert report.domains[0].observations[0].status == expected_status
