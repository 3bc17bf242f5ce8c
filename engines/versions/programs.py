"""Runs uv and git, and reduces their error output to one line without credentials."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pdfprobe.core.errors import UsageError

_MAX_ERROR_LENGTH = 500
# A build runs the library's own code, which must not see the password. The variables that git sets
# for a hook would redirect git to another repository.
_REMOVED_VARIABLES = (
    "PDFPROBE_PASSWORD",
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
)
# uv's connection and cache settings. Its other variables could change which code is installed.
_INHERITED_UV_VARIABLE = re.compile(
    r"UV_(?:(?:HTTP|CONCURRENT)_\w+|REQUEST_TIMEOUT|OFFLINE|INSECURE_HOST"
    r"|NATIVE_TLS|SYSTEM_CERTS|TLS_CA_STORE"
    r"|KEYRING_PROVIDER|CREDENTIALS_DIR|PREVIEW_FEATURES|CACHE_DIR|NO_CACHE|LOCK_TIMEOUT)"
)
# An SSH user is only a name, but anything before the host of another URL may be a token.
_URL_USER_INFO = re.compile(r"(ssh://[^/:@\s]+):[^/\s]*(?=@)|(?<=://)(?<!ssh://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s`'\")#@]*")
_LINE_PREFIX = re.compile(r"^(?:[\s×│╰├─▶]|error:|fatal:|cause:|hint:|Caused by:)+")
_BOILERPLATE = re.compile(
    r"No solution found when resolving dependencies|, we can conclude that .*"
)
_BUILD_LOG_HEADER = re.compile(r"^\s*\[std(?:out|err)\]$", re.MULTILINE)
_HINT = re.compile(r"\n\s*(?:hint|help):")


class VersionUnavailableError(UsageError):
    """A version cannot be fetched, built or installed."""


class ProgramFailedError(VersionUnavailableError):
    """uv or git exited with an error. The message is a summary of `stderr`."""

    def __init__(self, message: str, stderr: str):
        super().__init__(message)
        self.stderr = stderr


def redact_credentials(text: str) -> str:
    """Remove the passwords, tokens and query strings from every URL in `text`."""
    return _URL_QUERY.sub(r"\1", _URL_USER_INFO.sub(r"\1", text))


def split_credentials(url: str) -> tuple[str, str, str]:
    """Return `url` without its user information, the username and the password."""
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url, "", ""
    public_url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return public_url, unquote(parts.username or ""), unquote(parts.password or "")


def run_program(*command: str | Path, variables: Mapping[str, str] | None = None) -> str:
    """Run `command` with `variables` added to its environment, and return its stdout."""
    environment = {name: value for name, value in os.environ.items() if _is_inherited(name)}
    environment.update(variables or {})
    program_name = Path(command[0]).name
    try:
        process = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=environment
        )
    except OSError as error:
        raise VersionUnavailableError(f"cannot start {program_name}: {error.strerror}") from None
    if process.returncode:
        stderr = redact_credentials(process.stderr.decode(errors="replace"))
        fallback_message = f"{program_name} exited with code {process.returncode}"
        raise ProgramFailedError(summarize_stderr(stderr) or fallback_message, stderr)
    return os.fsdecode(process.stdout)


def _is_inherited(variable_name: str) -> bool:
    if variable_name.startswith("UV_"):
        return bool(_INHERITED_UV_VARIABLE.fullmatch(variable_name))
    return variable_name not in _REMOVED_VARIABLES


def summarize_stderr(stderr: str) -> str:
    """Reduce the error output of uv or git to one line that has the cause."""
    # The cause is the last line of the build log if there is a log. Otherwise it may be in a hint,
    # as for a rejected login.
    message, *build_logs = _BUILD_LOG_HEADER.split(stderr)
    lines = _BOILERPLATE.sub("", message).splitlines()
    if build_logs:
        last_log = _HINT.split(build_logs[-1])[0]
        lines += last_log.strip().splitlines()[-1:]
    parts = (_LINE_PREFIX.sub("", line).strip() for line in lines if not line.startswith("warning"))
    summary = redact_credentials(": ".join(filter(None, parts)))
    if len(summary) <= _MAX_ERROR_LENGTH:
        return summary
    half_length = _MAX_ERROR_LENGTH // 2
    return f"{summary[:half_length]} ... {summary[-half_length:]}"
