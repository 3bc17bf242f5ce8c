"""The adapter for a program that implements the JSON Lines protocol.

Standard library and Pillow only. The text of each exception here is part of a failure's signature.
"""

import contextlib
import io
import os
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, BinaryIO

from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile

from pdfprobe.core.isolation.worker.residency import RESIDENCY, retain_worker
from pdfprobe.core.isolation.worker.warmup_pdf import WARMUP_PDF
from pdfprobe.core.plugins.contract import Crash, Options, PasswordError, Unsupported
from pdfprobe.engines.external.process import ProgramError, ProgramProcess
from pdfprobe.engines.external.protocol import (
    Hello,
    ProtocolError,
    Reply,
    ReplyKind,
    encode_request,
    read_reply,
    reject_line,
)

_STDERR_FD = 2
_MAX_QUOTED_STDERR_BYTES = 4096
_CONTENT_KINDS_BY_DOMAIN = {
    "parser": [ReplyKind.ANSWER],
    "renderer": [ReplyKind.IMAGE],
    "text": [ReplyKind.PAGE],
    "save": [ReplyKind.BYTES],
}
_DEFAULT_CONTENT_KINDS = [ReplyKind.ANSWER, ReplyKind.PAGE]
_FINAL_KINDS = ReplyKind.DONE, ReplyKind.UNSUPPORTED, ReplyKind.LOCKED, ReplyKind.ERROR


class Program:
    """The adapter for `command`, which is started once for every answer unless it is resident.

    Its attributes are those of the program's hello, and a function for each domain in the hello.
    The functions for `domains` are available without starting the program for its hello.
    """

    def __init__(
        self,
        command: Sequence[str],
        working_directory: str | None = None,
        *,
        domains: Sequence[str] = (),
    ):
        self._known_domains = domains
        self._command = list(command)
        self._working_directory = working_directory
        self._resident_process: ProgramProcess | None = None
        self._has_unread_reply = False
        """Whether the caller stopped reading the last answer before its final line."""

    def __dir__(self) -> list[str]:
        return list(self._hello.domains)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._known_domains:
            return partial(self._run_domain, name)
        if name in vars(self._hello):
            return getattr(self._hello, name)
        if name in self._hello.domains:
            return partial(self._run_domain, name)
        raise AttributeError(f"the program has no domain {name!r}")

    @cached_property
    def _hello(self) -> Hello:
        with tempfile.TemporaryFile() as log:
            process = ProgramProcess(
                self._command, self._working_directory, stdin=subprocess.DEVNULL, stderr=log
            )
            try:
                with process.monitor_memory():
                    process.receive_hello()
                    if process.hello:
                        return process.hello
                    exit_description = process.wait_and_describe_exit()
            finally:
                process.stop_process()
            message = f"the program {exit_description} before its first line"
            log.seek(0)
            stderr = log.read(_MAX_QUOTED_STDERR_BYTES).decode("utf-8", "replace").strip()
            raise ProgramError(f"{message}: {stderr}" if stderr else message)

    def _run_domain(
        self, domain: str, pdf: bytes, options: Options, out: BinaryIO | None = None
    ) -> Any:
        """Return a mapping or an iterator of pages, or write to `out`, as `domain` requires."""
        if pdf is WARMUP_PDF:
            raise Unsupported("a fork cannot inherit a program, so it is not warmed up")
        content = self._iter_content(domain, pdf, options)
        if out:
            with contextlib.closing(content):
                out.writelines(content)
            return None
        first_item = next(content, None)
        if first_item is None:
            if domain == "parser":
                raise ProtocolError('the program said {"done": true} before its answer')
            return iter(())
        if isinstance(first_item, dict):
            next(content, None)  # Checks that `done` follows.
            return first_item
        return chain([first_item], content)

    def _iter_content(self, domain: str, pdf: bytes, options: Options) -> Generator[Any]:
        """Send the request, and yield each page, file chunk or mapping of the reply."""
        log_size = os.fstat(_STDERR_FD).st_size if RESIDENCY.is_worker else 0
        process = self._take_resident_process() or ProgramProcess(
            self._command, self._working_directory, stdin=subprocess.PIPE, stderr=None
        )
        is_resident = is_reusable = False
        try:
            with process.monitor_memory():
                if not process.hello:
                    process.receive_hello()
                if process.hello and process.hello.resident:
                    is_resident = RESIDENCY.is_allowed
                    _discard_startup_log(log_size)
                if is_resident:
                    retain_worker()
                process.send_request(encode_request(domain, pdf, options), is_last=not is_resident)
                for reply in _iter_replies(process, domain):
                    is_reusable = is_resident
                    self._has_unread_reply = reply.kind not in _FINAL_KINDS
                    _raise_if_failed(reply)
                    if reply.kind is ReplyKind.DONE:
                        return
                    yield reply.value
                    is_reusable = False
        finally:
            self._resident_process = process if is_reusable else None
            if not is_reusable:
                process.stop_process()

    def _take_resident_process(self) -> ProgramProcess | None:
        """Return the process of the previous request, if it is ready for another."""
        process, self._resident_process = self._resident_process, None
        if not process:
            return None
        if process.exit_code is None and (not self._has_unread_reply or _receive_done(process)):
            return process
        process.stop_process()
        return None


def adapter(working_directory: str, *command: str) -> Program:
    """Return the adapter of an `exec:` engine. A worker calls this with the spec's arguments."""
    return Program(command, working_directory)


def _raise_if_failed(reply: Reply) -> None:
    match reply.kind:
        case ReplyKind.UNSUPPORTED:
            raise Unsupported(reply.value)
        case ReplyKind.LOCKED:
            raise PasswordError
        case ReplyKind.ERROR:
            raise ProgramError(reply.value)


def _iter_replies(process: ProgramProcess, domain: str) -> Iterator[Reply]:
    """Yield the validated replies to a request in `domain`, with images decoded."""
    expected_kinds = _CONTENT_KINDS_BY_DOMAIN.get(domain, _DEFAULT_CONTENT_KINDS)
    for line in process.iter_lines():
        reply = read_reply(line)
        if reply.kind not in _FINAL_KINDS and reply.kind not in expected_kinds:
            alternatives = " or ".join([*expected_kinds, ReplyKind.DONE])
            reject_line(line, f"{domain} expects {alternatives} here")
        expected_kinds = [] if reply.kind is ReplyKind.ANSWER else [reply.kind]
        if reply.kind is ReplyKind.IMAGE:
            reply = Reply(reply.kind, _decode_image(reply.value, line))
        yield reply
    exit_description = process.wait_and_describe_exit()
    if process.exit_code:
        raise Crash(f"the program {exit_description}")
    raise ProtocolError('the program ended without the line {"done": true}')


def _receive_done(process: ProgramProcess) -> bool:
    """Return whether the next line is `done`, as it is after `max_pages` pages."""
    try:
        with process.monitor_memory():
            return read_reply(next(process.iter_lines(), b"")).kind is ReplyKind.DONE
    except ProtocolError, MemoryError:
        return False


def _discard_startup_log(log_size: int) -> None:
    """Truncate the worker's log to `log_size`, so that warnings do not depend on a restart."""
    if RESIDENCY.is_worker:
        with contextlib.suppress(OSError):  # During the adapter's import, stderr is no file.
            os.ftruncate(_STDERR_FD, log_size)


def _decode_image(data: bytes, line: bytes) -> object:
    # `Image.open` would import other formats, and reject the size of a large page.
    image_class = PpmImageFile if data.startswith(b"P") else PngImageFile
    try:
        image = image_class(io.BytesIO(data))
        image.load()
    except OSError, SyntaxError, ValueError:
        reject_line(line, "the image is not a whole PNG or PPM file")
    return image
