"""The `signature` domain: the state of each digital signature, or an adapter's own mapping."""

from typing import Any

from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.mapping import signature as mapping
from pdfprobe.probes.mapping.signature import Settings

__all__ = ["FORMAT", "JUDGES_EVERY_ANSWER", "KINDS", "TRUST_NOTICE", "Settings", "sign"]

FORMAT = "signature.v1"
JUDGES_EVERY_ANSWER = True
JUDGED_FORMAT = FORMAT
KINDS = {
    **mapping.KINDS,
    "broken_signature": "a digital signature does not match the bytes that it covers",
    "partial_coverage": "a digital signature does not cover a whole revision",
    "changed_page": "a page was changed after signing",
    "disallowed_change": "a change after signing is not one that the signature permits",
    "unverified": "no engine can verify a digital signature",
}
TRUST_NOTICE = "signature: certificate trust, expiry and revocation are not judged"

_TYPE_BY_KEY = {
    "field": str,
    "signer": str,
    "digest": str,
    "intact": bool,
    "signed_bytes": int,
    "coverage": str,
    "pages_changed": bool,
    "changes": str,
    "changes_permitted": bool,
}
_COVERAGES = "file", "revision", "partial"


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Sign the adapter's mapping. One in `FORMAT` is validated, and its signatures are sorted."""
    summary = mapping.normalize_summary(adapter(pdf, options))
    if summary.get("format") == FORMAT:
        signatures = summary.get("signatures")
        if not isinstance(signatures, list):
            raise TypeError(f"`signatures` must be a list, got {type(signatures).__name__}")
        for entry in signatures:
            _validate_entry(entry)
        signatures.sort(key=lambda entry: (entry.get("signed_bytes", 0), entry["field"]))
        summary = dict(sorted({**summary, "trust": "not judged"}.items()))
    return mapping.sign_summary(summary, spool)


def _validate_entry(entry: Any) -> None:
    if not isinstance(entry, dict) or "field" not in entry:
        raise TypeError("each item of `signatures` must be a mapping with the key `field`")
    for key, value in entry.items():
        if key not in _TYPE_BY_KEY:
            raise ValueError(f"a signature has a key other than {', '.join(_TYPE_BY_KEY)}")
        if type(value) is not _TYPE_BY_KEY[key]:
            expected_name = _TYPE_BY_KEY[key].__name__
            raise TypeError(f"`{key}` must be {expected_name}, got {type(value).__name__}")
    if entry.get("coverage", "file") not in _COVERAGES:
        raise ValueError(f"`coverage` must be one of {', '.join(_COVERAGES)}")
