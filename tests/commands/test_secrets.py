"""No output has the content of a locked document, or a password of an `exec:` command."""

import shutil
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.engines.specs import redact_spec
from support import run_cli, write_file

pytestmark = pytest.mark.usefixtures("working_directory")

LOCKED_ADAPTER = """
import pdfprobe
from pathlib import Path

def read_secret(options):
    if options.password != "sesame":
        raise pdfprobe.PasswordError
    print("bad glyph in Confidential warning")
    return "Confidential " + Path(__file__).with_suffix(".txt").read_text()

def parser(pdf, options):
    return {"pages": 1, "info": {"Title": read_secret(options)}}

def conformance(pdf, options):
    return {read_secret(options): 1, "rule": read_secret(options)}

def text(pdf, options):
    raise ValueError(read_secret(options))
"""
PROGRAM = """
echo '{"name": "tool", "version": "1", "domains": ["text"], "fingerprint": "1"}'
[ -n "$(cat)" ] || exit 0
echo "started with $*" >&2
echo "{\\"error\\": \\"failed with $*\\"}"
"""


def read_all_files(*directories):
    paths = (path for directory in directories for path in Path(directory).rglob("*"))
    return b"".join(path.read_bytes() for path in paths if path.is_file()).decode("latin-1")


@pytest.fixture
def locked_options(working_directory):
    write_file("corpus/locked.pdf", simple_pdf("x", encryption="rc4-40", password="sesame"))
    for name in "a", "b":
        write_file(f"{name}.py", LOCKED_ADAPTER)
        write_file(f"{name}.txt", name)
    return {"engines": ["a.py", "b.py"], "password": "sesame", "repeats": 2}


def test_locked_document_is_not_quoted_and_can_be_replayed(locked_options, private_cache):
    domains = ["parser", "text", "conformance"]
    summary = pdfprobe.sweep("corpus", domains=domains, out="out", **locked_options)
    assert {cluster.domain for cluster in summary.clusters} == set(domains)
    assert "Confidential" not in read_all_files("out", private_cache)

    assert pdfprobe.replay("out", "corpus", **locked_options).passed
    shutil.copy("a.txt", "b.txt")
    summary = pdfprobe.replay("out", "corpus", out="replayed", **locked_options)
    assert {cluster.domain for cluster in summary.clusters} == set(domains)
    assert "Confidential" not in read_all_files("replayed")


def test_locked_evidence_shows_messages_without_an_archive(locked_options):
    report = pdfprobe.compare(
        "corpus/locked.pdf", domains=["text"], locked_evidence=True, **locked_options
    )
    observation = report.domains[0].observations[0]
    assert observation.error.message == "Confidential a"
    assert observation.warnings == ("bad glyph in Confidential warning",)


def test_password_in_a_command_is_never_written(private_cache):
    write_file("corpus/open.pdf", simple_pdf("x"))
    write_file("tool.sh", PROGRAM)
    spec = "exec:sh tool.sh -p sesame --token=hunter2 --mode fast"
    options = "-e", spec, "--repeats", 2, "--password", "sesame", "--out", "out"
    result = run_cli("sweep", "corpus", *options, expected_code=1)
    output = read_all_files("out", private_cache) + result.out + result.err
    assert "sesame" not in output
    assert "hunter2" not in output
    assert "started with -p <password> --token=<password> --mode fast" in output


@pytest.mark.parametrize(
    "spec",
    [
        "exec:sh -c 'echo $0 >&2' --password=hunter2",
        "exec:a --password hunter2 '",
        "pypdf[password=hunter2]",
    ],
)
def test_usage_error_has_no_password(spec):
    with pytest.raises(pdfprobe.UsageError) as raised:
        pdfprobe.compare(simple_pdf("x"), engines=[spec])
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "command",
    [
        "tool --password hunter2",
        "tool --owner-password='hunter2 x'",
        "tool -upw hunter2",
        "env PDF_PASSWORD=hunter2 tool",
        "tool https://user:hunter2@host/",
        "tool https://host/?api_key=hunter2",
        "sh -c 'tool --password hun\\ter2'",
        "tool -p se\\same",
    ],
)
def test_redact_spec_masks_secrets(command):
    redacted_spec = redact_spec(f"label=exec:{command}", "sesame")
    assert "<password>" in redacted_spec
    assert "ter2" not in redacted_spec
    assert "same" not in redacted_spec


def test_redact_spec_keeps_other_commands():
    spec = 'exec:tool --password-file "my file" --max-tokens 5 --bypass x --no-password a.js'
    assert redact_spec(spec, "sesame") == spec
