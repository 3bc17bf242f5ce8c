"""The `parser` domain: a summary of the document's structure."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from pdfprobe.core.plugins.contract import NoPages, Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.mapping.signature import KINDS, Settings, normalize_summary, sign_summary

if TYPE_CHECKING:
    from pdfprobe.core.plugins.case import Answer

__all__ = [
    "FIELD_VALIDATORS",
    "KINDS",
    "Settings",
    "find_out_of_range_fields",
    "is_complete_answer",
    "sign",
]

_PDF_VERSIONS = ("1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "2.0")


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_positive_count(value: Any) -> bool:
    return _is_count(value) and value > 0


def _is_pdf_version(value: Any) -> bool:
    return value in _PDF_VERSIONS


def _is_bool(value: Any) -> bool:
    return isinstance(value, bool)


def _is_dict(value: Any) -> bool:
    return isinstance(value, dict)


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_string_dict(value: Any) -> bool:
    return isinstance(value, dict) and _is_string_list(list(value.values()))


FIELD_VALIDATORS: Mapping[str, Callable[[Any], bool]] = {
    "pages": _is_positive_count,
    "objects": _is_count,
    "version": _is_pdf_version,
    "annotations": _is_count,
    "fonts": _is_count,
    "images": _is_count,
    "forms": _is_count,
    "signatures": _is_count,
    "encrypted": _is_bool,
    "acroform": _is_bool,
    "structure": _is_bool,
    "tagged": _is_bool,
    "info": _is_string_dict,
    "fields": _is_dict,
    "bookmarks": _is_string_list,
    "attachments": _is_string_list,
    "page_labels": _is_string_list,
    "xmp": _is_bool,
}
"""Every field of a complete summary, with the predicate that a valid value satisfies."""


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter` and sign its summary, which must have at least one field and not 0 pages."""
    summary = normalize_summary(adapter(pdf, options))
    if not summary:
        raise ValueError("the summary is empty; raise pdfprobe.Unsupported to decline a document")
    if summary.get("pages") == 0:
        raise NoPages("the engine found no page")
    return sign_summary(summary, spool)


def is_complete_answer(answer: Answer) -> bool:
    """Return whether `answer` has every field, as is required of a reference engine."""
    summary = answer.summary or {}
    # With 0 objects, the engine located pages by scanning but no catalog. It would read a correctly
    # saved copy in full, and everything in that copy would be reported as added.
    return FIELD_VALIDATORS.keys() <= summary.keys() and summary["objects"] != 0


def find_out_of_range_fields(summary: Mapping[str, Any]) -> list[str]:
    """Return the fields of `summary` with an invalid type or range. Omitted fields are valid."""
    return [
        field
        for field, is_valid in FIELD_VALIDATORS.items()
        if field in summary and not is_valid(summary[field])
    ]
