"""Finds a file's digital signatures in its bytes. Standard library only.

No PDF library is needed: a signature's /Contents fills the gap of its /ByteRange, so its dictionary
is never compressed or encrypted. Certificates are not validated; that is the `signature` domain.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

_SEPARATOR = rb"(?:[\s\0]|%[^\r\n]{0,256}+)"
_BYTE_RANGE = re.compile(
    rb"/ByteRange%s*+\[" % _SEPARATOR + (rb"%s*+\+?(\d{1,20}+)" % _SEPARATOR) * 4
)
# Some signers leave the angle brackets outside the gap.
_HEX_STRING = re.compile(rb"<[0-9A-Fa-f\s]*+>|(?<=<)[0-9A-Fa-f\s]++")
_MESSAGE_DIGEST_OID = bytes.fromhex("06092a864886f70d010904")
_DIGEST_ALGORITHMS = "sha256", "sha1", "sha384", "sha512", "sha224", "sha3_256", "sha3_512"


class DigitalSignature(NamedTuple):
    """The offsets of a signature. It covers the bytes up to `end`, except its own /Contents."""

    end: int
    contents_start: int
    contents_end: int


def find_digital_signatures(pdf: bytes) -> list[DigitalSignature]:
    """Return the signatures whose /ByteRange fits `pdf`, oldest first."""
    signature_by_offset = {}
    for match in _BYTE_RANGE.finditer(pdf):
        first_start, first_length, second_start, second_length = map(int, match.groups())
        contents_start, end = first_start + first_length, second_start + second_length
        if contents_start < second_start <= end <= len(pdf):
            signature_by_offset[contents_start] = DigitalSignature(
                end, contents_start, second_start
            )
    return sorted(
        signature
        for signature in signature_by_offset.values()
        if _HEX_STRING.fullmatch(pdf, signature.contents_start, signature.contents_end)
    )


def iter_revision_hashes(pdf: bytes) -> Iterator[str]:
    """Yield the SHA-256 of each signed revision. Only an incremental save preserves it."""
    hasher, position = hashlib.sha256(), 0
    for signature in find_digital_signatures(pdf):
        hasher.update(memoryview(pdf)[position : signature.end])
        position = signature.end
        yield hasher.hexdigest()


def count_broken_signatures(old_pdf: bytes, new_pdf: bytes) -> int:
    """Count the signatures of `old_pdf` that `new_pdf` neither preserves nor replaces."""
    old_hashes = set(iter_revision_hashes(old_pdf))
    if not old_hashes:
        return 0
    missing_count = len(old_hashes.difference(iter_revision_hashes(new_pdf)))
    return max(missing_count - _count_new_signatures(old_pdf, new_pdf), 0) if missing_count else 0


def _count_new_signatures(old_pdf: bytes, new_pdf: bytes) -> int:
    """Count the signatures that only `new_pdf` has, or return 0 if the last of them is broken."""
    old_contents = {_read_contents(old_pdf, old) for old in find_digital_signatures(old_pdf)}
    new_signatures = [
        signature
        for signature in find_digital_signatures(new_pdf)
        if _read_contents(new_pdf, signature) not in old_contents
    ]
    # The last signature covers the bytes of all earlier ones.
    if new_signatures and _has_digest_mismatch(new_pdf, new_signatures[-1]):
        return 0
    return len(new_signatures)


def _has_digest_mismatch(pdf: bytes, signature: DigitalSignature) -> bool:
    """Return whether `signature` states a message digest, and not that of the bytes it covers."""
    contents = _read_contents(pdf, signature)
    if _MESSAGE_DIGEST_OID not in contents:
        return False
    covered_bytes = pdf[: signature.contents_start] + pdf[signature.contents_end : signature.end]
    return not any(
        hashlib.new(algorithm, covered_bytes).digest() in contents
        for algorithm in _DIGEST_ALGORITHMS
    )


def _read_contents(pdf: bytes, signature: DigitalSignature) -> bytes:
    digits = b"".join(pdf[signature.contents_start : signature.contents_end].strip(b"<>").split())
    return bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())
