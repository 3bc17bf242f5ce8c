"""The `conformance` domain: PDF/A and PDF/UA claims and failed rules, or an adapter's mapping."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pdfprobe.core.model.stored_text import FIELD_PLACEHOLDER
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.mapping import signature as mapping
from pdfprobe.probes.mapping.signature import Settings

if TYPE_CHECKING:
    from pdfprobe.core.plugins.case import Answer

__all__ = ["JUDGES_EVERY_ANSWER", "KINDS", "Settings", "is_complete_answer", "sign"]

FORMAT = "conformance.v1"
JUDGES_EVERY_ANSWER = True
JUDGED_FORMAT = FORMAT
BROKEN_CLAIM = "broken_claim"
LOST_CLAIM = "lost_claim"
FAILED_PROFILE = "failed_profile"
KINDS = {
    **mapping.KINDS,
    BROKEN_CLAIM: f"the file breaks its claim, by rule {FIELD_PLACEHOLDER}",
    FAILED_PROFILE: f"the file fails the selected profile, by rule {FIELD_PLACEHOLDER}",
    LOST_CLAIM: f"the valid claim {FIELD_PLACEHOLDER} is lost",
}


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Sign the adapter's mapping. One in `FORMAT` is validated first."""
    summary = mapping.normalize_summary(adapter(pdf, options))
    if summary.get("format") == FORMAT:
        _validate_summary(summary)
    return mapping.sign_summary(summary, spool)


def is_complete_answer(answer: Answer) -> bool:
    """Return whether `answer` has a valid claim. Without one, no saved file is validated."""
    summary = answer.summary or {}
    return summary.get("format") == FORMAT and bool(list_valid_claims(summary))


def list_valid_claims(summary: Mapping[str, Any]) -> list[str]:
    return [claim for claim in summary["claims"] if not summary["profiles"][claim]]


def _validate_summary(summary: Mapping[str, Any]) -> None:
    claims, profiles = summary.get("claims"), summary.get("profiles")
    if not isinstance(profiles, dict) or not all(isinstance(v, dict) for v in profiles.values()):
        raise TypeError("`profiles` must map each validated profile to a mapping of failed rules")
    if not isinstance(claims, list) or not all(
        isinstance(claim, str) and claim in profiles for claim in claims
    ):
        raise TypeError("`claims` must be a list of keys of `profiles`")
    for rules in profiles.values():
        for rule in rules.values():
            match rule:
                case {"count": int(count), "description": str()} if count > 0:
                    pass
                case _:
                    raise TypeError("a failed rule must have `count` > 0 and a str `description`")
