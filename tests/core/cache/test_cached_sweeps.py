"""The cache, through repeated sweeps: it saves runs and never changes an answer."""

import shutil
import subprocess
from pathlib import Path

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import COMMAND, ROOT, run_cli, write_file
from support.installed import SUBPACKAGES
from support.stubs import (
    make_stub_corpus,
    make_stub_engines,
    make_stub_pdf,
    read_reports,
    read_work_counts,
)

RUNS_PER_ENGINE = 3  # The default of --repeats.
RUNS_PER_DOCUMENT = 2 * RUNS_PER_ENGINE
# It stands for a rare instability: the file's size reaches it by a call that nothing records.
FILE_READING_ADAPTER = """
import posix
def text(pdf, options):
    size = posix.stat('answer.txt').st_size
    return ['the same words' if size == len('the same words') else f'total {size}']
"""


class SweepRunner:
    """Repeated sweeps of one corpus with the stub engines `a` and `b`, each into a new archive."""

    def __init__(self, directory):
        self.directory = directory
        self.options = make_stub_engines(directory, "a", "b")
        self.env = {"PYTHONPATH": str(directory / "site"), "XDG_DATA_HOME": str(directory / "data")}
        self.archives = []
        self.last_result = None
        make_stub_corpus(directory / "corpus", document=make_stub_pdf())

    def run_sweep(self, *options, expected_code=None):
        """Run one more sweep, and return its number of engine runs."""
        archive = self.directory / f"archive-{len(self.archives)}"
        self.archives.append(archive)
        arguments = "sweep", "corpus", *self.options, "--recheck", 0, *options, "--out", archive
        self.last_result = run_cli(*arguments, env=self.env, expected_code=expected_code)
        return read_work_counts(archive)["runs"]

    def append_to_adapter_a(self, source):
        with (self.directory / "a.py").open("a") as adapter:
            adapter.write(source + "\n")

    def read_last_statuses(self):
        [domain] = read_reports(self.archives[-1])["document.pdf"]["domains"]
        return [observation["status"] for observation in domain["observations"]]


@pytest.fixture
def runner(working_directory):
    return SweepRunner(working_directory)


def install_package(name, version, source=""):
    """Install a package in `site/`, replacing any other version of it."""
    for metadata_directory in Path("site").glob(f"{name}-*.dist-info"):
        shutil.rmtree(metadata_directory)
    write_file(f"site/{name}/__init__.py", source)
    write_file(f"site/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    write_file(f"site/{name}-{version}.dist-info/RECORD", f"{name}/__init__.py,,\n")


def test_unchanged_sweep_runs_no_engine_and_writes_identical_files(runner):
    write_file("corpus/different.pdf", make_stub_pdf(a="total 17", b="total 71"))
    # The finding's page image adds reference runs, whose number depends on the installed engines.
    first_run_count = runner.run_sweep()
    assert first_run_count >= 2 * RUNS_PER_DOCUMENT
    assert runner.run_sweep() == 0
    first_archive, second_archive = runner.archives
    for name in "documents.ndjson", "sweep.json", "evidence/index.ndjson":
        assert (first_archive / name).read_bytes() == (second_archive / name).read_bytes()
    assert (second_archive / "evidence/index.ndjson").read_bytes()
    assert runner.run_sweep("--no-cache") == first_run_count


@pytest.mark.slow
def test_every_option_and_limit_is_part_of_the_key(runner):
    runner.run_sweep()
    assert runner.run_sweep("--dpi", 72) == RUNS_PER_DOCUMENT
    assert runner.run_sweep("--max-pages", 9) == RUNS_PER_DOCUMENT
    assert runner.run_sweep("--timeout", 59) == RUNS_PER_DOCUMENT
    assert runner.run_sweep("--max-memory", "1G") == RUNS_PER_DOCUMENT
    assert runner.run_sweep("--max-output", "9M") == RUNS_PER_DOCUMENT
    assert runner.run_sweep("--repeats", 4) == 2 * 4
    assert runner.run_sweep("--jobs", 1) == 0


def test_changed_document_is_a_miss_and_renamed_document_is_a_hit(runner):
    runner.run_sweep()
    Path("corpus/document.pdf").rename("corpus/renamed.pdf")
    assert runner.run_sweep() == 0
    write_file("corpus/renamed.pdf", make_stub_pdf(all="other words"))
    assert runner.run_sweep() == RUNS_PER_DOCUMENT


def test_changed_adapter_or_library_reruns_only_that_engine(runner):
    install_package("library", "1.0")
    install_package("unrelated", "1.0")
    runner.append_to_adapter_a("import library")
    runner.run_sweep()
    install_package("unrelated", "2.0")
    assert runner.run_sweep() == 0
    runner.append_to_adapter_a("# edited")
    assert runner.run_sweep() == RUNS_PER_ENGINE
    install_package("library", "2.0")
    assert runner.run_sweep() == RUNS_PER_ENGINE
    install_package("library", "2.0", "patched = True")
    assert runner.run_sweep() == RUNS_PER_ENGINE


def test_lazily_imported_module_is_part_of_the_key(runner):
    install_package("deferred", "1.0", "words = 'the same words'")
    # The length check keeps the import out of the warm-up, whose PDF is larger.
    runner.append_to_adapter_a(
        "def text(pdf, options):\n"
        "    return [__import__('deferred').words if len(pdf) < 99 else 'warm-up']"
    )
    runner.run_sweep(expected_code=0)
    install_package("deferred", "1.0", "words = 'quite other words'")
    runner.run_sweep(expected_code=1)


def test_failed_import_is_retried_after_the_module_is_installed(runner):
    runner.append_to_adapter_a("def text(pdf, options):\n    return [__import__('deferred').words]")
    runner.run_sweep(expected_code=1)
    install_package("deferred", "1.0", "words = 'the same words'")
    runner.run_sweep(expected_code=0)


def test_optional_distribution_is_part_of_the_key(runner):
    write_file("corpus/document.pdf", simple_pdf("Seven crates"))
    runner.options = "-e", "pdfium", "-e", "pypdf", "-d", "text"
    runner.run_sweep()
    install_package("pycryptodome", "0.1")
    assert runner.run_sweep() == RUNS_PER_ENGINE


def test_installed_fonts_are_part_of_the_key(runner):
    runner.run_sweep()
    write_file("data/fonts/new.ttf", b"glyphs")
    assert runner.run_sweep() == RUNS_PER_DOCUMENT


def test_pdfprobe_source_is_part_of_the_key(runner, working_directory):
    installed_package = shutil.copytree(ROOT / "api", working_directory / "site/pdfprobe")
    for package in SUBPACKAGES:
        shutil.copytree(ROOT / package, installed_package / package)
    assert runner.run_sweep() == RUNS_PER_DOCUMENT
    assert runner.run_sweep() == 0
    with (installed_package / "core/__init__.py").open("a") as source:
        source.write("# edited\n")
    assert runner.run_sweep() == RUNS_PER_DOCUMENT


def test_new_rules_need_one_run_per_engine_to_judge_again(runner):
    write_file("corpus/document.pdf", make_stub_pdf(a="total 17", b="total 18"))
    runner.run_sweep(expected_code=1)
    rules = write_file("rules.toml", "[text]\nmax_characters = 9")
    assert runner.run_sweep("--rules", rules, expected_code=0) == 2


def test_adapter_file_without_a_fingerprint_is_not_cached(runner):
    runner.append_to_adapter_a("del fingerprint")
    assert runner.run_sweep() == RUNS_PER_DOCUMENT
    assert runner.run_sweep() == RUNS_PER_ENGINE


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["time.sleep(600)", "os.kill(os.getpid(), 9)", "return [os.urandom(8).hex()]"]
)
def test_timeouts_crashes_and_unstable_answers_are_not_cached(runner, fault):
    runner.append_to_adapter_a(
        "import os, time\n"
        "def text(pdf, options):\n"
        f"    if len(pdf) < 99 and os.path.exists('fault-enabled'): {fault}\n"
        "    return ['the same words']"
    )
    Path("fault-enabled").touch()
    runner.run_sweep("--timeout", 2, "--jobs", 3, expected_code=1)
    Path("fault-enabled").unlink()
    assert runner.run_sweep("--timeout", 2, expected_code=0) == RUNS_PER_ENGINE


def test_recheck_detects_an_unstable_answer_that_the_cache_hides(runner):
    runner.append_to_adapter_a(FILE_READING_ADAPTER)
    write_file("answer.txt", "the same words")
    runner.run_sweep(expected_code=0)
    write_file("answer.txt", "other words")
    runner.run_sweep(expected_code=0)
    runner.run_sweep("--recheck", 100, expected_code=1)
    assert runner.read_last_statuses() == ["unstable", "ok"]


def test_content_that_no_longer_matches_its_signature_is_unstable(runner):
    runner.append_to_adapter_a(FILE_READING_ADAPTER)
    write_file("answer.txt", "total 17")
    runner.run_sweep()
    write_file("answer.txt", "total 1800")
    runner.run_sweep("--exact", expected_code=1)
    assert runner.read_last_statuses() == ["unstable", "ok"]


@pytest.mark.slow
def test_successive_rechecks_cover_the_whole_corpus(runner):
    document_count = 8
    for index in range(document_count - 1):
        write_file(f"corpus/{index}.pdf", make_stub_pdf(all=f"page {index}"))
    runner.run_sweep()
    run_counts = [runner.run_sweep("--recheck", 25) for _ in range(4)]
    assert sum(run_counts) == document_count * RUNS_PER_DOCUMENT > max(run_counts)


def test_corrupt_cache_is_rebuilt_with_private_permissions(runner, private_cache):
    runner.run_sweep()
    database = private_cache / "cache.sqlite"
    database.write_bytes(b"not a database" * 999)
    assert runner.run_sweep(expected_code=0) == RUNS_PER_DOCUMENT
    assert "damaged" in runner.last_result.err
    assert runner.run_sweep() == 0
    assert database.stat().st_mode & 0o077 == 0


def test_sweep_continues_if_the_cache_cannot_be_created(runner):
    runner.env["PDFPROBE_CACHE_DIR"] = str(write_file("file", "") / "child")
    runner.run_sweep(expected_code=0)
    assert "without the cache" in runner.last_result.err


def test_concurrent_sweeps_can_share_the_cache(runner):
    for index in range(10):
        write_file(f"corpus/{index}.pdf", make_stub_pdf(a=f"page {index}"))
    arguments = "sweep", "corpus", *runner.options, "--format", "json"
    processes = [
        subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for _ in range(2)
    ]
    first_output, second_output = (process.communicate(timeout=200) for process in processes)
    assert first_output == second_output == (run_cli(*arguments).out.encode(), b"")


def test_info_counts_entries_and_clear_keeps_unrelated_files(runner, private_cache):
    runner.run_sweep()
    unrelated_file = write_file(private_cache / "notes.txt", "unrelated")
    assert run_cli("cache", "info", "--format", "json").json["entries"]["observation"] == 2
    run_cli("cache", "clear", expected_code=0)
    assert list(private_cache.iterdir()) == [unrelated_file]
    assert runner.run_sweep() == RUNS_PER_DOCUMENT
