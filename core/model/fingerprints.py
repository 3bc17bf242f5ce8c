"""Fingerprints of findings, by which a baseline recognizes the fault that was accepted.

Baselines store these hashes. A change to the hashed content makes accepted findings new.
"""

import hashlib
import hmac
import re
from collections.abc import Sequence

from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import get_error_template
from pdfprobe.core.model.report import Finding, Fingerprint
from pdfprobe.core.serialization import hash_json

_HASH_LENGTH = 16
_VERSION_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_QUOTED_TEXT = r'"(?:[^"\\]|\\.)*"'
_SIDE_SEPARATOR = re.compile(" / | ≠ ")
_SINGULAR_VERBS = {" have": " has", " repeat": " repeats"}
# The messages of these kinds have limits and process details, and nothing of the fault.
_KINDS_WITH_VARIABLE_MESSAGE = "crash", "timeout", "unjudged"
_SCRYPT_COST = {"n": 1 << 14, "r": 8, "p": 1}


def compute_fingerprint(finding: Finding) -> Fingerprint:
    """Return the location, size and content hash of `finding`."""
    return Fingerprint(
        page=get_finding_page(finding),
        size=finding.size,
        content=finding.keyed_hash or _hash_content(finding)[:_HASH_LENGTH],
        regions=finding.regions,
        change_sets=finding.change_sets,
    )


def get_finding_page(finding: Finding) -> int | None:
    """Return the page of a difference, or that of a failure after the first page."""
    return finding.completed_pages + 1 if finding.completed_pages else finding.page


def derive_hash_key(password: str, document: bytes) -> bytes:
    """Derive the key of `add_keyed_hash`. scrypt keeps the hashes from exposing `password`."""
    salt = hashlib.sha256(document).digest()
    return hashlib.scrypt(password.encode(errors="surrogatepass"), salt=salt, **_SCRYPT_COST)


def derive_document_key(document: bytes) -> bytes:
    """Derive a key from `document`. Reports state its SHA-256, so the key uses another hash."""
    return hashlib.blake2b(document).digest()


def add_keyed_hash(finding: Finding, key: bytes) -> Finding:
    """Return `finding` with a content hash against which no text can be tested without `key`."""
    # The report of a locked document omits a field name that can come from the document.
    content = hash_json([finding.field, _hash_content(finding)])
    digest = hmac.digest(key, content.encode(), "sha256")
    return replace(finding, keyed_hash=digest.hex()[:_HASH_LENGTH])


def _hash_content(finding: Finding) -> str:
    """Hash the excerpt, values and error, but not the names, order or versions of the engines."""
    error = None
    if finding.error and finding.kind in _KINDS_WITH_VARIABLE_MESSAGE:
        error = get_error_template(finding.error)
    elif finding.error:
        error = f"{finding.error.type} {_VERSION_NUMBER.sub('_', finding.error.message)}"
    values = finding.values or {}
    # The values of a finding without pairs are keyed by role, such as `input` and `output`.
    value_hashes = set(map(hash_json, values.values() if finding.pairs else values.items()))
    excerpt_parts = _normalize_excerpt(finding.excerpt or "", finding.engines)
    return hash_json([excerpt_parts, sorted(value_hashes), error])


def _normalize_excerpt(excerpt: str, engines: Sequence[str]) -> list[str]:
    """Return the sorted sides of `excerpt`, without the `engines` names outside quoted text."""
    names = "|".join(map(re.escape, sorted(engines, key=len, reverse=True)))
    name = rf"(?:{names})(?!\w)"
    pattern = rf"({_QUOTED_TEXT})|(?<!\w){name}(?:(?:, {name})+( have| repeat\b)?)?"
    # A group of engines hashes like one engine, so that adding an engine makes no finding new.
    text = re.sub(pattern, lambda match: match[1] or _SINGULAR_VERBS.get(match[2], ""), excerpt)
    return sorted(_SIDE_SEPARATOR.split(text))
