import signal
import subprocess
import sys

from support import run_cli, write_file
from support.stubs import make_stub_engines, make_stub_pdf

OWNER_SOURCE = """
import sys
from pdfprobe.core.isolation.temporary_directory import LockedTemporaryDirectory
directory = LockedTemporaryDirectory()
(directory.path / "page").write_text("spooled text")
print(directory.path.name, flush=True)
sys.stdin.read()
"""


def test_next_run_removes_only_the_directory_of_a_killed_process(working_directory, monkeypatch):
    users_file = write_file("tmp/pdfprobe-checkout/README", "not ours")
    monkeypatch.setenv("TMPDIR", str(working_directory / "tmp"))
    arguments = (
        "compare",
        write_file("a.pdf", make_stub_pdf()),
        *make_stub_engines(working_directory, "a"),
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWNER_SOURCE], **pipes) as owner:
        directory = working_directory / "tmp" / owner.stdout.readline().strip()
        run_cli(*arguments, expected_code=0)
        assert (directory / "page").exists()
        owner.send_signal(signal.SIGKILL)
    run_cli(*arguments, expected_code=0)
    assert list((working_directory / "tmp").iterdir()) == [users_file.parent.absolute()]
