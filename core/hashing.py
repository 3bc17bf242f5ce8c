"""SHA-256 helpers. Engine workers import this module, so it uses only the standard library."""

import hashlib
import json
import os


def compute_sha256(data: bytes | memoryview) -> str:
    """Return the SHA-256 of `data` in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def hash_file(path: str | bytes | os.PathLike[str]) -> str:
    """Return the SHA-256 of the file at `path` in hexadecimal."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def encode_canonical_json(value: object) -> bytes:
    """Encode `value` as compact JSON with sorted keys, keeping lone surrogates."""
    text = json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )
    return text.encode("utf-8", "surrogatepass")
