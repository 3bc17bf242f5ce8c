import functools
import io
import os

import pytest

from pdfprobe.reports.views import write_view
from pdfprobe.results.archive.load import open_archive
from support import run_cli, write_file
from support.hostile import HOSTILE_STRINGS, make_hostile_adapter, make_hostile_document

DEFAULT_SCREEN_SIZE = 100, 40
FAILING_DOCUMENT_INTERVAL = 3


def make_cli_runner(directory):
    """Return a `run_cli` that runs in `directory`, and keeps its cache there."""
    environment = {"PDFPROBE_CACHE_DIR": str(directory / "cache")}
    return functools.partial(run_cli, cwd=directory, env=environment)


@pytest.fixture(scope="session")
def builtin_archive(tmp_path_factory):
    """Return an archive of the built-in corpus, whose baseline accepts the `parser` cluster."""
    directory = tmp_path_factory.mktemp("builtin")
    run_command = make_cli_runner(directory)
    sweep = "sweep", "--repeats", 2, "-d", "parser", "-d", "renderer", "-d", "text"
    first_run = run_command(*sweep, "--out", "first", "--format", "json", expected_code=1)
    clusters = first_run.json["clusters"]
    [cluster_id] = (cluster["id"] for cluster in clusters if cluster["domain"] == "parser")
    baseline_option = "--baseline", "known.json"
    run_command("accept", "first", *baseline_option, "--cluster", cluster_id, expected_code=0)
    run_command(*sweep, *baseline_option, "--out", "archive", expected_code=1)
    return directory / "archive"


@pytest.fixture(scope="session")
def hostile_archives(tmp_path_factory):
    """Return a directory with `sweep`, `diff` and `replay` archives full of injection strings."""
    directory = tmp_path_factory.mktemp("hostile")
    corpus_directory = directory / "pdfs"
    for index, payload in enumerate(HOSTILE_STRINGS):
        stem = payload.replace("/", "∕").replace("\0", "")
        pdf = make_hostile_document(payload, should_fail=index % FAILING_DOCUMENT_INTERVAL == 0)
        write_file(corpus_directory / f"{stem}.pdf", pdf)
    write_file(corpus_directory / os.fsdecode(b"SECRET\xff.pdf"), make_hostile_document("SECRET"))
    write_file(corpus_directory / "SECRET-invalid.pdf", b"SECRET")
    for engine_name in "old", "new":
        write_file(directory / f"{engine_name}.py", make_hostile_adapter(engine_name))

    run_command = functools.partial(make_cli_runner(directory), expected_code=1)
    options = "--repeats", 2, "-d", "parser", "-d", "text", "-d", "signature"
    run_command("sweep", "pdfs", "-e", "old.py", "-e", "new.py", *options, "--out", "sweep")
    run_command("diff", "old.py", "new.py", "pdfs", *options, "--out", "diff")
    write_file(corpus_directory / "SECRET-extra.pdf", make_hostile_document("SECRET extra"))
    run_command("replay", "sweep", "pdfs", "-e", "old=new.py", "--out", "replay")
    return directory


@pytest.fixture
def render_report(monkeypatch):
    """Return a function that renders an archive path or a `RunResults` as a string."""

    def render_to_string(
        source, format_name="text", *, single=False, terse=False, size=DEFAULT_SCREEN_SIZE
    ):
        columns, lines = size
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("LINES", str(lines))
        output = io.StringIO()
        results = open_archive(source) if isinstance(source, os.PathLike) else source
        write_view(results, output, form=format_name, single=single, terse=terse)
        return output.getvalue()

    return render_to_string
