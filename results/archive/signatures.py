"""OpenSSH signatures of an archive's checksums file, made and checked by `ssh-keygen`."""

import os
import re
import subprocess
from pathlib import Path

from pdfprobe.core.errors import ProbeError, UsageError
from pdfprobe.core.user_files import read_user_text
from pdfprobe.results.archive.layout import CHECKSUMS_FILE, SIGNATURE_FILE

_NAMESPACE = "pdfprobe"
_TIMEOUT_SECONDS = 60
# Principals, any options, the key type, and the key, whose base64 starts with a 32-bit length.
_SIGNER_LINE = re.compile(r"^[ \t]*+[^#\s].*[ \t](?:ssh|ecdsa|sk)-\S++[ \t]++AAAA", re.MULTILINE)


def sign_content(content: bytes, key_path: Path) -> bytes:
    """Return the signature of `content`. Raise UsageError if the key cannot sign."""
    process = _run_ssh_keygen("sign", "-n", _NAMESPACE, "-f", key_path.absolute(), stdin=content)
    if process.returncode:
        reason = _get_error_message(process)
        if "passphrase" in reason:
            reason = "it has a passphrase; add it to ssh-agent, and pass its public key file"
        raise UsageError(f"--sign-key {key_path} cannot sign: {reason}")
    return process.stdout


def has_signature(archive: Path) -> bool:
    return (archive / SIGNATURE_FILE).is_file()


def validate_allowed_signers(path: Path) -> None:
    """Raise UsageError unless `path` lists a signer.

    `ssh-keygen` skips an invalid line, so a good signature would be reported as not allowed.
    """
    if not path.is_file():
        raise UsageError(f"--allowed-signers {path}: not a readable file")
    if not _SIGNER_LINE.search(read_user_text(path)):
        raise UsageError(
            f"--allowed-signers {path}: no line has a name and then a public key, "
            "as in `archivist ssh-ed25519 AAAA...`"
        )


def find_signature_problem(archive: Path, allowed_signers: Path | None) -> str | None:
    """Return why the signature is invalid, or None. Without `allowed_signers` any key is valid."""
    path = archive / SIGNATURE_FILE
    checksums = (archive / CHECKSUMS_FILE).read_bytes()
    arguments = "-n", _NAMESPACE, "-s", path.absolute()
    process = _run_ssh_keygen("check-novalidate", *arguments, stdin=checksums)
    if process.returncode:
        return f"{path}: not a signature of {CHECKSUMS_FILE}: {_get_error_message(process)}"
    if allowed_signers is None:
        return None
    signers = "-f", allowed_signers.absolute()
    principals = _run_ssh_keygen("find-principals", *signers, "-s", path.absolute()).stdout
    for principal in map(os.fsdecode, principals.splitlines()):
        process = _run_ssh_keygen("verify", *signers, "-I", principal, *arguments, stdin=checksums)
        if process.returncode == 0:
            return None
    return f"{path}: signed by a key that {allowed_signers} does not allow"


def _run_ssh_keygen(
    operation: str, *arguments: str | Path, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["ssh-keygen", "-Y", operation, *arguments],
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            # Without a terminal or an askpass program, a passphrase prompt fails at once.
            start_new_session=True,
            env=os.environ | {"SSH_ASKPASS_REQUIRE": "never"},
        )
    except FileNotFoundError:
        raise ProbeError("signed archives need ssh-keygen on PATH; install OpenSSH") from None
    except subprocess.TimeoutExpired:
        raise ProbeError(f"ssh-keygen -Y {operation} took over {_TIMEOUT_SECONDS} s") from None


def _get_error_message(process: subprocess.CompletedProcess[bytes]) -> str:
    lines = process.stderr.decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else f"ssh-keygen exited with {process.returncode}"
