"""Signing of answers that are a single mapping: `signature`, `conformance` and `parser`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pdfprobe.core.hashing import compute_sha256, encode_canonical_json
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import OutputLimit, Spool

MAX_DEPTH = 32
MAX_VALUE_COUNT = 1_000_000
MAX_TEXT_BYTES = 32 << 20
# The range of 64-bit integers, signed or unsigned. An integer outside it is stored as a string.
_MIN_INTEGER = -(2**63)
_MAX_INTEGER = 2**64 - 1

KINDS = {
    "field": "a field has different values",
    "missing": "a field is missing",
    "disjoint": "the answers have no field in common",
}


@dataclass(frozen=True)
class Settings:
    """The domain's table in the rules."""

    ignore: tuple[str, ...] = ()
    """JSON Pointers to values that are never compared, even in an exact judgement."""

    def __post_init__(self) -> None:
        # Imported lazily because engine workers load this module but never build `Settings`.
        from pdfprobe.core.comparison.json_pointer import parse_key_paths

        if () in parse_key_paths(self.ignore):
            raise ValueError(
                "ignore must not contain the root path '': it leaves nothing to compare"
            )


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter` and sign the mapping that it returns."""
    return sign_summary(normalize_summary(adapter(pdf, options)), spool)


def normalize_summary(answer: object) -> dict[str, Any]:
    """Convert `answer` to JSON types with sorted keys, which round-trip through any JSON parser."""
    if not isinstance(answer, Mapping):
        raise TypeError(f"expected a mapping of fields, got {type(answer).__name__}")
    summary: dict[str, Any] = _JsonNormalizer().normalize_value(answer, keys=())
    return summary


def sign_summary(summary: Mapping[str, Any], spool: Spool) -> Signed:
    """Spool the canonical JSON of the normalized `summary`, and use its hash as the signature."""
    content = encode_canonical_json(summary)
    spool.add_page(content)
    return Signed(compute_sha256(content), summary=summary)


class _JsonNormalizer:
    """A deep copier that converts to JSON types and enforces the size limits.

    It counts while it copies, because a small answer with shared references can expand to any size.
    Its error messages are part of `error:` signatures and must not change.
    """

    def __init__(self) -> None:
        self._value_count = 0
        self._text_bytes = 0

    def normalize_value(self, value: object, keys: tuple[object, ...]) -> Any:
        """Return a normalized copy of `value`, which is at the path `keys` in the answer."""
        self._value_count += 1
        if self._value_count > MAX_VALUE_COUNT:
            raise OutputLimit(f"the answer has more than {MAX_VALUE_COUNT} values")
        if len(keys) > MAX_DEPTH:
            raise ValueError(f"{_describe_path(keys)} is nested more than {MAX_DEPTH} deep")
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return self._normalize_string(value)
        if isinstance(value, int):
            if _MIN_INTEGER <= value <= _MAX_INTEGER:
                return int(value)
            return self._normalize_string(str(Decimal(value)))
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        if isinstance(value, Decimal) and value.is_finite():
            return self._normalize_string(str(value))
        if isinstance(value, float | Decimal):
            raise ValueError(f"{_describe_path(keys)} holds {value}, which JSON cannot")
        if isinstance(value, list | tuple):
            return [self.normalize_value(item, (*keys, index)) for index, item in enumerate(value)]
        if isinstance(value, Mapping):
            return self._normalize_mapping(value, keys)
        raise TypeError(f"{_describe_path(keys)} holds {type(value).__name__}, which JSON cannot")

    def _normalize_mapping(
        self, mapping: Mapping[object, object], keys: tuple[object, ...]
    ) -> dict[str, Any]:
        normalized_items = {}
        for key, item in mapping.items():
            if not isinstance(key, str) and type(key) is not int:
                raise TypeError(
                    f"{_describe_path(keys)} has a key that is {type(key).__name__}, not str"
                )
            string_key = self._normalize_string(key if isinstance(key, str) else str(key))
            if string_key in normalized_items:
                raise ValueError(f"{_describe_path(keys)} has two keys that are spelled alike")
            normalized_items[string_key] = self.normalize_value(item, (*keys, string_key))
        return dict(sorted(normalized_items.items()))

    def _normalize_string(self, text: str) -> str:
        # Not `text.encode`: libraries subclass `str` and override `encode` with other semantics.
        encoded_text = str.encode(text, "utf-8", "backslashreplace")
        self._text_bytes += len(encoded_text)
        if self._text_bytes > MAX_TEXT_BYTES:
            raise OutputLimit(f"the answer has more than {MAX_TEXT_BYTES} bytes of text")
        return encoded_text.decode()


def _describe_path(keys: tuple[object, ...]) -> str:
    """Describe `keys` by its top-level field only, since deeper keys may be document content."""
    return f"the field {keys[0]!r}" if keys else "the answer"
