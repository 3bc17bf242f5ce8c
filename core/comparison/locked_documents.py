"""Removes the content of a document that needed the password from its observations and findings."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from pdfprobe.core.model.report import Failure, Finding, Observation
from pdfprobe.core.plugins.contract import PasswordError

WITHHELD_MESSAGE = "the message may quote a locked document; --locked-evidence shows it"

DOMAINS_WITH_FIXED_FIELDS = "parser", "save", "graph"
"""The domains whose field names pdfprobe defines. In others, they can come from the document."""

_OWN_FAILURE_TYPES = "Locked", "MemoryError", "NoPages", "Timeout", "Truncated", "Unstable"
_OWN_MESSAGE = re.compile(
    rf"{re.escape(str(PasswordError()))}|killed by SIG[A-Z]+"
    r"|(the program )?exited with code \d+( and no answer)?"
)
_HASH = re.compile(r"[0-9a-f]{64}")
_PDF_VERSION = re.compile(r"\d\.\d")


def redact_observation(domain: str, observation: Observation) -> Observation:
    """Return `observation` with only its status, hashes, counts and flags."""
    summary = None
    if observation.summary is not None and domain in DOMAINS_WITH_FIXED_FIELDS:
        summary = {
            key: value for key, value in observation.summary.items() if _is_structural(value)
        }
    return replace(
        observation,
        pages=observation.pages and tuple(map(_redact_page, observation.pages)),
        summary=summary,
        error=_redact_failure(observation.error),
        warnings=(),
        redacted=True,
    )


def redact_finding(domain: str, finding: Finding) -> Finding:
    """Return `finding` without its excerpt, and without names and values from the document."""
    has_fixed_fields = domain in DOMAINS_WITH_FIXED_FIELDS
    keeps_values = has_fixed_fields and all(map(_is_structural, (finding.values or {}).values()))
    return replace(
        finding,
        field=finding.field if has_fixed_fields else None,
        excerpt=None,
        changed_lines=(),
        values=finding.values if keeps_values else None,
        error=finding.error if finding.kind == "bad_document" else _redact_failure(finding.error),
    )


def _is_structural(value: object) -> bool:
    """Return whether a summary's `value` is a count, a flag or a PDF version."""
    if isinstance(value, str):
        return bool(_PDF_VERSION.fullmatch(value))
    return value is None or isinstance(value, int)


def _redact_page(page: Mapping[str, int | str]) -> dict[str, int | str]:
    return {
        key: value
        for key, value in page.items()
        if not isinstance(value, str) or _HASH.fullmatch(value)
    }


def _redact_failure(failure: Failure | None) -> Failure | None:
    if not failure or failure.type in _OWN_FAILURE_TYPES or _OWN_MESSAGE.fullmatch(failure.message):
        return failure
    return Failure(failure.type, WITHHELD_MESSAGE)
