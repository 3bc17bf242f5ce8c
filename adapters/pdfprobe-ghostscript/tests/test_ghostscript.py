import shlex
import shutil
import subprocess
import sys
import tempfile

import pytest
from pdfprobe_ghostscript import adapter, interpreter

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Indirect, Stream

WHITE = 255, 255, 255
HIDDEN_FLAG, PRINT_FLAG = 2, 4


def extract_words(pdf, **options):
    return [page.split() for page in adapter.text(pdf, pdfprobe.Options(**options))]


def install_wrapper(monkeypatch, directory, script):
    """Make the adapter run the shell commands in `script` before the real `gs`."""
    path = directory / "gs"
    path.write_text(f'#!/bin/sh\n{script}\nexec {shlex.quote(shutil.which("gs"))} "$@"\n')
    path.chmod(0o755)
    monkeypatch.setattr(interpreter, "EXECUTABLE_PATH", str(path))


def test_the_adapter_conforms():
    checks = pdfprobe.check_adapter("ghostscript").checks
    assert {check.outcome for check in checks} == {"passed"}
    assert {check.domain for check in checks} == {"renderer", "text", "save"}


def test_save_runs_only_if_it_is_named(monkeypatch, tmp_path):
    def list_answered_domains(**options):
        report = pdfprobe.compare(simple_pdf(), engines="ghostscript", repeats=2, **options)
        return [result.domain for result in report.domains if result.observations]

    monkeypatch.setenv("PDFPROBE_CACHE_DIR", str(tmp_path))
    assert list_answered_domains() == ["renderer", "text"]
    assert list_answered_domains(domains=["text", "save"]) == ["text", "save"]


def test_a_postscript_file_is_not_executed():
    postscript = b"%!PS\n/Helvetica 12 selectfont 20 20 moveto (Executed) show showpage\n%PDF-1.7\n"
    with pytest.raises(interpreter.GhostscriptError):
        extract_words(postscript)


def test_a_password_is_data_and_is_not_in_the_arguments_or_environment(monkeypatch, tmp_path):
    log_path = tmp_path / "invocation"
    install_wrapper(monkeypatch, tmp_path, f'(echo "$@"; env) > {shlex.quote(str(log_path))}')
    monkeypatch.setenv("GS_OPTIONS", "-dNOSAFER")
    password = "a) quit (%\\ b"
    assert extract_words(simple_pdf("Secret", password=password), password=password) == [["Secret"]]
    invocation = log_path.read_text()
    assert invocation.startswith("-dSAFER ")
    assert not any(text in invocation for text in (password, password.encode().hex(), "NOSAFER"))


def test_a_portfolio_gives_its_own_pages():
    file_spec = {"F": b"a.pdf", "EF": {"F": Stream(simple_pdf("Embedded"))}}
    catalog = {
        "Collection": {"Type": "Collection"},
        "Names": {"EmbeddedFiles": {"Names": [b"a.pdf", Indirect(file_spec)]}},
    }
    assert extract_words(simple_pdf("Cover", catalog=catalog)) == [["Cover"]]


@pytest.mark.parametrize(("flags", "is_visible"), [(0, True), (HIDDEN_FLAG | PRINT_FLAG, False)])
def test_annotations_are_rendered_as_on_a_screen(flags, is_visible):
    appearance = Stream(b"0 0 300 200 re f", {"Subtype": "Form", "BBox": [0, 0, 300, 200]})
    annotation = {"Subtype": "Stamp", "Rect": [0, 0, 300, 200], "F": flags, "AP": {"N": appearance}}
    pdf = simple_pdf(Page(annotations=[annotation], size=(300, 200)))
    [image] = adapter.renderer(pdf, pdfprobe.Options())
    assert (image.getpixel((50, 50)) != WHITE) == is_visible


def test_temporary_files_are_removed_before_the_last_page(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pages = adapter.text(simple_pdf(["First", "Second"]), pdfprobe.Options(max_pages=1))
    assert next(pages).split() == ["First"]
    assert not list(tmp_path.iterdir())


def test_a_killed_process_is_a_crash(monkeypatch, tmp_path):
    install_wrapper(monkeypatch, tmp_path, "kill -KILL $$")
    with pytest.raises(pdfprobe.Crash, match="signal 9"):
        extract_words(simple_pdf())


def test_a_missing_program_names_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pdfprobe.UsageError, match="apt-get install ghostscript"):
        pdfprobe.compare(simple_pdf(), engines="ghostscript", cache=False)


def test_the_fingerprint_changes_with_a_resource_file(monkeypatch, tmp_path):
    def read_fingerprint():
        script = "from pdfprobe_ghostscript.adapter import fingerprint; print(fingerprint)"
        return subprocess.check_output([sys.executable, "-c", script])

    monkeypatch.setenv("GS_LIB", str(tmp_path))
    original_fingerprint = read_fingerprint()
    assert read_fingerprint() == original_fingerprint
    (tmp_path / "cidfmap").write_text("% An empty font map.\n")
    assert read_fingerprint() != original_fingerprint
