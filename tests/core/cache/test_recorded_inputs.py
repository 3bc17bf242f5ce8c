"""A cached answer is served only while everything that its run read is unchanged."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import pdfprobe
from support import write_file
from support.stubs import make_stub_pdf, read_work_counts

LIBRARY_SOURCE = """
#include <stdlib.h>
const char *get_word(void) { return getenv("PROBE_WORD") ? getenv("PROBE_WORD") : "%s"; }
"""


class CachedAdapter:
    """Runs an adapter whose text is the Python expression `answer`."""

    def __init__(self, answer, setup="", fingerprint='"1"'):
        self.run_counts = []
        source = f"import os\nfingerprint = {fingerprint}\n{setup}\n"
        write_file("adapter/stub.py", f"{source}def text(pdf, options): return [str({answer})]")

    def get_signature(self):
        archive = Path(f"archive-{len(self.run_counts)}")
        options = {"engines": ["adapter/stub.py"], "domains": ["text"], "repeats": 2}
        report = pdfprobe.compare(make_stub_pdf(), out=archive, **options)
        self.run_counts.append(read_work_counts(archive)["runs"])
        [observation] = report.domains[0].observations
        assert observation.status == "ok", observation
        return observation.signature

    def assert_change_is_detected(self, apply_change):
        first_signature = self.get_signature()
        assert self.get_signature() == first_signature
        apply_change()
        assert self.get_signature() != first_signature
        assert self.run_counts == [2, 0, 2]


@pytest.fixture(autouse=True)
def site(working_directory, monkeypatch):
    (working_directory / "site").mkdir()
    monkeypatch.syspath_prepend(working_directory / "site")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def edit_keeping_size_and_time(path, old, new):
    status = os.stat(path)
    Path(path).write_text(Path(path).read_text().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def build_library(word):
    compiler = (sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler):
        pytest.skip("needs a C compiler")
    source = write_file("word.c", LIBRARY_SOURCE % word)
    Path("libword.so").unlink(missing_ok=True)
    subprocess.run([compiler, "-shared", "-fPIC", "-o", "libword.so", source], check=True)


def make_native_adapter():
    build_library("old")
    setup = "import ctypes\nword = ctypes.CDLL('./libword.so').get_word\n"
    return CachedAdapter("word()", setup + "word.restype = ctypes.c_char_p")


@pytest.mark.parametrize(
    ("answer", "setup", "changed_path"),
    [
        ("word", "word = open('data/word').read()", "data/word"),
        ("open('data/word').read()", "", "data/word"),
        ("os.path.exists('data/extra')", "", "data/extra"),
        ("os.listdir('data')", "", "data/extra"),
    ],
    ids=["read on import", "read in a run", "tested for", "listed"],
)
def test_changed_data_file_is_detected(answer, setup, changed_path):
    write_file("data/word", "old")
    CachedAdapter(answer, setup).assert_change_is_detected(lambda: write_file(changed_path, "new"))


@pytest.mark.parametrize(
    ("module", "path"),
    [
        ("extra", "site/extra.py"),
        ("extra", "adapter/extra.py"),
        ("package.extra", "site/package/extra.py"),
        ("namespace.extra", "adapter/namespace/extra.py"),
    ],
)
def test_module_that_was_missing_is_detected(module, path):
    write_file("site/package/__init__.py", "")
    write_file("site/namespace/other.py", "")
    setup = f"try:\n    from {module} import word\nexcept ImportError:\n    word = 'old'"
    CachedAdapter("word", setup).assert_change_is_detected(lambda: write_file(path, "word = 'new'"))


def test_edit_that_keeps_size_and_modification_time_is_detected():
    path = write_file("site/library.py", "word = 'old'")
    adapter = CachedAdapter("word", "from library import word")
    adapter.assert_change_is_detected(lambda: edit_keeping_size_and_time(path, "old", "new"))


def test_answer_is_not_cached_if_its_source_was_edited_during_the_run():
    write_file("site/library.py", "word = 'old'")
    # Only the real document triggers the edit, which happens after both servers' imports.
    edit = "len(pdf) < 99 and os.path.exists('edit') and open('site/library.py', 'a').write('#')"
    adapter = CachedAdapter(f"({edit}, word)[1]", "from library import word")
    write_file("edit", "")
    adapter.get_signature()
    adapter.get_signature()
    assert adapter.run_counts == [2, 2]


def test_variable_is_detected_only_if_it_was_read(monkeypatch):
    adapter = CachedAdapter("os.getenv('PROBE_WORD')")
    adapter.assert_change_is_detected(lambda: monkeypatch.setenv("PROBE_WORD", "new"))
    monkeypatch.setenv("PROBE_UNRELATED", "new")
    adapter.get_signature()
    assert adapter.run_counts[-1] == 0


def test_changed_native_library_is_detected():
    make_native_adapter().assert_change_is_detected(lambda: build_library("new"))


def test_variable_that_native_code_reads_is_detected(monkeypatch):
    make_native_adapter().assert_change_is_detected(lambda: monkeypatch.setenv("PROBE_WORD", "new"))


def test_variable_that_a_program_reads_is_detected(monkeypatch):
    adapter = CachedAdapter("subprocess.getoutput('echo $PROBE_WORD')", "import subprocess")
    adapter.assert_change_is_detected(lambda: monkeypatch.setenv("PROBE_WORD", "new"))


def test_font_in_a_linked_directory_is_part_of_the_key(working_directory, monkeypatch):
    font = write_file("elsewhere/font.ttf", "old")
    Path("data/fonts").mkdir(parents=True)
    Path("data/fonts/link").symlink_to(working_directory / "elsewhere")
    Path("elsewhere/loop").symlink_to(working_directory / "elsewhere")
    monkeypatch.setenv("XDG_DATA_HOME", str(working_directory / "data"))
    adapter = CachedAdapter("'word'")
    adapter.get_signature()
    adapter.get_signature()
    edit_keeping_size_and_time(font, "old", "new")
    adapter.get_signature()
    assert adapter.run_counts == [2, 0, 2]
