"""`diff` and `replay` of a `save` whose bytes differ between repeats."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

OPTIONS = {"domains": ["save"], "repeats": 2, "rules": {"thresholds": {"unstable": 1}}}

pytestmark = pytest.mark.usefixtures("working_directory")


def write_adapter(path, *, is_stable, keeps_title):
    content = "pdf" if keeps_title else "pdf.replace(b'/Title', b'/Titl_')"
    suffix = "b''" if is_stable else "b'%' + os.urandom(8).hex().encode()"
    source = f"import os\ndef save(pdf, options, out):\n    out.write({content} + {suffix})"
    write_file(path, source)


def list_losses(summary):
    return [
        (cluster.field, cluster.outliers) for cluster in summary.clusters if cluster.kind == "lost"
    ]


@pytest.mark.parametrize("keeps_title", [True, False])
def test_diff_makes_the_round_trip(keeps_title):
    write_file("note.pdf", simple_pdf(info={"Title": "Note"}))
    write_adapter("old.py", is_stable=False, keeps_title=True)
    write_adapter("new.py", is_stable=False, keeps_title=keeps_title)
    summary = pdfprobe.diff("old.py", "new.py", "note.pdf", **OPTIONS)
    assert list_losses(summary) == ([] if keeps_title else [("info", ("new",))])
    assert summary.passed == keeps_title


def test_replay_makes_the_round_trip():
    write_file("note.pdf", simple_pdf(info={"Title": "Note"}))
    write_adapter("saver.py", is_stable=False, keeps_title=True)
    pdfprobe.sweep("note.pdf", engines=["saver.py"], out="archive", **OPTIONS)
    for is_stable in True, False:
        write_adapter("saver.py", is_stable=is_stable, keeps_title=False)
        summary = pdfprobe.replay("archive", "note.pdf", engines=["saver.py"], **OPTIONS)
        assert (summary.passed, list_losses(summary)) == (False, [("info", ("saver",))])
