"""Removes passwords, paths and addresses from the messages of engines."""

import re
from collections.abc import Iterable

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.report import Failure

MAX_MESSAGE_LENGTH = 500
MAX_WARNINGS = 20
PASSWORD_PLACEHOLDER = "<password>"

_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}\b|\b\d{14,15}\b")
# A PDF name also starts with a slash, so a path needs a lower-case directory or a known root.
_PATH = re.compile(
    r"""(?<![\w/>)\]])(?:/(?:[a-z.][\w.@+-]*|Users|Volumes|Library|System)/|[A-Z]:\\)[^\s'"`:,)>]*"""
)
# This suffix depends on the initial stack depth, which differs between a fork and a new process.
_RECURSION_CONTEXT = re.compile(r"(?<=maximum recursion depth exceeded) (?:while|in) [\w ]+")


def mask_secrets(text: str, secrets: Iterable[str]) -> str:
    """Return `text` with a placeholder for each of `secrets`, also as Python literals spell it."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        str_literal = repr(secret)[1:-1]
        bytes_literal = repr(secret.encode(errors="replace"))[2:-1]
        for spelling in secret, str_literal, bytes_literal:
            text = text.replace(spelling, PASSWORD_PLACEHOLDER)
    return text


def sanitize_message(message: str, password: str | None = None) -> str:
    """Return `message` without `password` and without the parts that vary between runs."""
    message = mask_secrets(message, [password or ""])
    message = _ADDRESS.sub("<address>", message[: 4 * MAX_MESSAGE_LENGTH])
    message = _PATH.sub("<path>", message)
    message = _RECURSION_CONTEXT.sub("", message)
    return message.strip()[:MAX_MESSAGE_LENGTH].encode("utf-8", "backslashreplace").decode()


def extract_warnings(log: bytes, password: str | None) -> tuple[str, ...]:
    """Return the distinct, sanitized lines of an engine's `log`, sorted."""
    lines = set(log.decode("utf-8", "backslashreplace").splitlines())
    return tuple(sorted({sanitize_message(line, password) for line in lines} - {""}))


def get_failure_signature(failure: Failure) -> str:
    """Return the signature of a failed run: `error:CLASS:SHA256`."""
    return f"error:{failure.type}:{compute_sha256(failure.message.encode())}"
