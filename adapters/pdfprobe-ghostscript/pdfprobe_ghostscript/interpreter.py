"""Runs Ghostscript's PDF interpreter on one document, page by page.

Ghostscript executes a file argument as PostScript unless it looks like a PDF, and its arguments
are visible to every user. So it gets only fixed options as arguments. Commands on its stdin pass
the password as a hexadecimal string, and open the document with the PDF interpreter.
"""

import contextlib
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pdfprobe
from pdfprobe_ghostscript.installation import EXECUTABLE_PATH, get_environment

_INPUT_NAME = "input.pdf"
_OUTPUT_NAME = "output"
_COMMON_ARGUMENTS = (
    "-dSAFER",
    "-dBATCH",
    "-dNOPAUSE",
    "-dNOPROMPT",
    "-q",
    # Selects the annotations and optional content for a screen, as other engines do.
    "-dPrinted=false",
    f"--permit-file-read={_INPUT_NAME}",
)
_MAX_LOG_BYTES = 1 << 20
_PASSWORD_PATTERN = re.compile(r"requires a password|Password did not work")
_ERROR_PATTERN = re.compile(r"Error: (.*)")


class GhostscriptError(Exception):
    """Ghostscript could not process the document."""


def iter_page_outputs(
    arguments: Sequence[str], pdf: bytes, options: pdfprobe.Options
) -> Iterator[bytes]:
    """Yield what the device in `arguments` writes for each page, up to `options.max_pages`."""
    with _start_interpreter([*arguments, f"-sOutputFile={_OUTPUT_NAME}-%d"], pdf) as interpreter:
        page_numbers = interpreter.open_document(options.password)[: options.max_pages]
        for page_number in page_numbers:
            interpreter.draw_page(page_number)
            output = interpreter.pop_output(f"{_OUTPUT_NAME}-{page_number}")
            if page_number != page_numbers[-1]:
                yield output
        interpreter.close_document()
    # The caller may stop reading at the last page, so the cleanup precedes it.
    yield output


def convert_document(arguments: Sequence[str], pdf: bytes, options: pdfprobe.Options) -> bytes:
    """Return the single file that the device in `arguments` writes for all pages."""
    with _start_interpreter([*arguments, f"-sOutputFile={_OUTPUT_NAME}"], pdf) as interpreter:
        for page_number in interpreter.open_document(options.password):
            interpreter.draw_page(page_number)
        interpreter.close_document()
        return interpreter.pop_output(_OUTPUT_NAME)


class _Interpreter:
    """A Ghostscript `process` that executes its stdin, and whose files are in `directory`."""

    def __init__(self, process: subprocess.Popen[bytes], directory: Path) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._stdin, self._stdout = process.stdin, process.stdout
        self._directory = directory
        # Messages can quote the document, so the prefix of a result line is unpredictable.
        self._result_prefix = secrets.token_hex()
        self.log = bytearray()

    def open_document(self, password: str | None) -> range:
        """Open the input file, and return its page numbers."""
        # Without this header, Ghostscript waits for 1023 bytes to detect the format of its stdin.
        self._send_command("%!PS")
        if password:
            self._send_command(f"/PDFPassword <{password.encode().hex()}> def")
        # Unlike `runpdf`, this reads a portfolio's own pages, not those of its embedded files.
        page_count = self._evaluate_integer(f"({_INPUT_NAME}) (r) file runpdfbegin pdfpagecount")
        if page_count < 1:
            raise self._build_error("the document has no pages")
        return range(1, page_count + 1)

    def draw_page(self, page_number: int) -> None:
        """Send the page `page_number`, which starts at 1, to the device."""
        self._evaluate_integer(f"{page_number} dup dopdfpages 0")

    def close_document(self) -> None:
        """Close the input file, and wait for the process to finish its output and exit."""
        self._send_command("runpdfend quit")
        for line in self._stdout:
            self._append_to_log(line)
        if self._process.wait():
            raise self._build_exit_error()

    def pop_output(self, name: str) -> bytes:
        """Return the content of the output file `name`, and delete the file."""
        path = self._directory / name
        if not path.exists():
            raise self._build_error("the device wrote no output")
        output = path.read_bytes()
        path.unlink()
        return output

    def _send_command(self, command: str) -> None:
        # If the process has exited, the next read reports why.
        with contextlib.suppress(BrokenPipeError):
            os.write(self._stdin.fileno(), f"{command}\n".encode())

    def _evaluate_integer(self, command: str) -> int:
        """Execute `command`, and return the integer that it leaves on the operand stack."""
        self._send_command(f"{command} ({self._result_prefix}) print = flush")
        for line in self._stdout:
            message, prefix, result = line.partition(self._result_prefix.encode())
            self._append_to_log(message)
            if prefix:
                return int(result)
        raise self._build_exit_error()

    def _append_to_log(self, message: bytes) -> None:
        self.log += message[: _MAX_LOG_BYTES - len(self.log)]

    def _build_exit_error(self) -> Exception:
        exit_code = self._process.wait()
        if exit_code < 0:
            return pdfprobe.Crash(f"gs was killed by signal {-exit_code}")
        return self._build_error(f"gs exited with code {exit_code}")

    def _build_error(self, default_message: str) -> Exception:
        log = self.log.decode("utf-8", "replace")
        if _PASSWORD_PATTERN.search(log):
            return pdfprobe.PasswordError()
        if "VMerror" in log:
            return MemoryError()
        match = _ERROR_PATTERN.search(log)
        return GhostscriptError(match[1].strip() if match else default_message)


@contextlib.contextmanager
def _start_interpreter(arguments: Sequence[str], pdf: bytes) -> Iterator[_Interpreter]:
    """Start Ghostscript in a directory with `pdf`. Afterwards, copy its messages to stderr."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, _INPUT_NAME).write_bytes(pdf)
        with subprocess.Popen(
            [EXECUTABLE_PATH, *_COMMON_ARGUMENTS, *arguments, "-"],
            cwd=directory,
            # -dSAFER permits access to every file in TMPDIR.
            env=get_environment() | {"TMPDIR": directory},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            interpreter = _Interpreter(process, Path(directory))
            try:
                yield interpreter
            finally:
                process.kill()
                sys.stderr.write(interpreter.log.decode("utf-8", "replace"))
