"""Comparison rules for the fields of decoded JSON values."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal, Inexact
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from pdfprobe.core.comparison import json_pointer
from pdfprobe.core.comparison.json_pointer import MISSING, JsonPointer, KeyPath
from pdfprobe.core.model.report import Record

MAX_DIGITS = 128
MAX_EXPONENT = 128

_UNSIGNED_DECIMAL_PATTERN = r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?"
_DECIMAL = re.compile(r"[+-]?([0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][+-]?0*([0-9]+))?")
_MAX_LITERAL_LENGTH = 2 * MAX_DIGITS
_INTEGER_LIMIT = 10**MAX_DIGITS
_LIMIT_DESCRIPTION = f"more than {MAX_DIGITS} digits, or an exponent beyond ±{MAX_EXPONENT}"
# The precision covers any difference or product of numbers within the limits, so the arithmetic is
# as exact as that of `Fraction`, but runs in C. Rounding would raise `Inexact`.
_EXACT_CONTEXT = Context(prec=4 * (MAX_DIGITS + MAX_EXPONENT), traps=[Inexact])
_NUMBER_TYPES = (int, float, Decimal)
_CONTAINER_TYPES = (dict, list)
_UNIT_SIZE = Decimal(1)

Reason = Literal["missing", "type", "limit", "tolerance", "value"]
REASON_DESCRIPTIONS: dict[Reason, str] = {
    "missing": "is missing",
    "type": "has another type than the rule or the other side",
    "limit": f"has {_LIMIT_DESCRIPTION}",
    "tolerance": "differs by more than the tolerance",
    "value": "differs",
}

Tolerance = Annotated[
    str, Meta(extra_json_schema={"pattern": rf"^\+?{_UNSIGNED_DECIMAL_PATTERN}$"})
]

type DifferingEntry = tuple[KeyPath, Any, Any]
"""A key path with the left and the right value at that path. An absent value is MISSING."""


class FieldRule(Record, frozen=True):
    """How to compare the value at one JSON Pointer."""

    path: Annotated[str, Meta(extra_json_schema={"pattern": json_pointer.PATTERN})]
    kind: Literal["exact", "number"] = "exact"
    abs_tolerance: Tolerance = "0"
    rel_tolerance: Tolerance = "0"
    missing: Literal["fail", "ignore", "equal"] = "fail"

    def __post_init__(self) -> None:
        FieldCheck(self)  # Compiling the rule validates it.


class Mismatch(NamedTuple):
    """A violation of a rule by two values. An absent value is MISSING."""

    reason: Reason
    size: Decimal
    """The distance between two numbers; for other values, the number of differing entries."""
    left: Any
    right: Any


class FieldCheck:
    """A compiled `FieldRule`, callable on any number of document pairs."""

    def __init__(self, rule: FieldRule):
        self.rule = rule
        self.pointer = JsonPointer.from_string(rule.path)
        self._abs_tolerance = _parse_tolerance("abs_tolerance", rule.abs_tolerance)
        self._rel_tolerance = _parse_tolerance("rel_tolerance", rule.rel_tolerance)
        if rule.kind == "exact" and (self._abs_tolerance or self._rel_tolerance):
            name = "abs_tolerance" if self._abs_tolerance else "rel_tolerance"
            raise ValueError(f'{name} needs kind = "number", got kind = "exact"')

    def __call__(self, left_document: Any, right_document: Any) -> Mismatch | None:
        """Compare the rule's field in two documents. Return None if the rule holds."""
        left = self.pointer.get_value(left_document)
        right = self.pointer.get_value(right_document)
        if left is MISSING or right is MISSING:
            if self.rule.missing == "ignore" or (self.rule.missing == "equal" and left is right):
                return None
            return Mismatch("missing", _UNIT_SIZE, left, right)
        if self.rule.kind == "exact":
            return compare_exactly(left, right)

        left_number, right_number = _parse_number(left), _parse_number(right)
        if isinstance(left_number, str) or isinstance(right_number, str):
            reason: Reason = "type" if "type" in (left_number, right_number) else "limit"
            return Mismatch(reason, _UNIT_SIZE, left, right)
        if left_number == right_number:
            return None
        distance = _compute_distance(left_number, right_number)
        if distance <= self._abs_tolerance:
            return None
        magnitude = max(left_number.copy_abs(), right_number.copy_abs())
        if distance <= _EXACT_CONTEXT.multiply(self._rel_tolerance, magnitude):
            return None
        return Mismatch("tolerance", distance, left, right)


def compare_exactly(left: Any, right: Any) -> Mismatch | None:
    """Compare two values recursively. 1450.0 equals 1450, but neither true nor "1" equals 1."""
    if _are_equal_scalars(left, right):
        return None
    if type(left) in _NUMBER_TYPES and type(right) in _NUMBER_TYPES:
        left_number, right_number = _parse_number(left), _parse_number(right)
        if isinstance(left_number, str) or isinstance(right_number, str):
            return Mismatch("value", _UNIT_SIZE, left, right)
        return Mismatch("value", _compute_distance(left_number, right_number), left, right)
    entry_count = count_differing_entries(left, right)
    if not entry_count:
        return None
    reason: Reason = "value" if type(left) is type(right) else "type"
    return Mismatch(reason, Decimal(entry_count), left, right)


def count_differing_entries(left: Any, right: Any) -> int:
    """Return the number of innermost entries in which `left` and `right` differ."""
    return sum(1 for _ in iter_differing_entries(left, right))


def iter_differing_entries(left: Any, right: Any) -> Iterator[DifferingEntry]:
    """Yield the innermost entries in which `left` and `right` differ, in key order."""
    # The stack is explicit because a record may be nested beyond Python's recursion limit.
    stack: list[DifferingEntry] = [((), left, right)]
    while stack:
        keys, left_node, right_node = stack.pop()
        if isinstance(left_node, list) and isinstance(right_node, list):
            left_node, right_node = dict(enumerate(left_node)), dict(enumerate(right_node))
        if isinstance(left_node, dict) and isinstance(right_node, dict):
            for key in sorted(left_node.keys() | right_node.keys(), reverse=True):
                left_child, right_child = left_node.get(key, MISSING), right_node.get(key, MISSING)
                if not _are_equal_scalars(left_child, right_child):
                    stack.append(((*keys, str(key)), left_child, right_child))
        elif not _are_equal_scalars(left_node, right_node):
            yield keys, left_node, right_node


def _are_equal_scalars(left: Any, right: Any) -> bool:
    if type(left) is type(right):
        return not isinstance(left, _CONTAINER_TYPES) and bool(left == right)
    if type(left) in _NUMBER_TYPES and type(right) in _NUMBER_TYPES:
        return _to_exact_number(left) == _to_exact_number(right)
    return False


def _to_exact_number(number: int | float | Decimal) -> int | Decimal:
    """Convert a float to its shortest decimal representation, which is what its JSON held."""
    return Decimal(repr(number)) if isinstance(number, float) else number


def _parse_number(value: Any) -> Decimal | Literal["type", "limit"]:
    """Convert a JSON number or a decimal string to a Decimal, or return the `Reason` it fails."""
    if type(value) is int:
        return Decimal(value) if -_INTEGER_LIMIT < value < _INTEGER_LIMIT else "limit"
    if not isinstance(value, (str, Decimal, float)):
        return "type"
    text = str(value)
    if type(value) is Decimal and len(text) <= MAX_DIGITS and "E" not in text and value.is_finite():
        return value  # Fast path for the common case in record streams: skips the regex.
    if len(text) > _MAX_LITERAL_LENGTH:
        return "limit" if _DECIMAL.fullmatch(text[:_MAX_LITERAL_LENGTH] + "0") else "type"
    match = _DECIMAL.fullmatch(text)
    if not match:
        return "type"
    mantissa, exponent = match.groups()
    digit_count = len(mantissa) - mantissa.count(".")
    if digit_count > MAX_DIGITS or (exponent and int(exponent) > MAX_EXPONENT):
        return "limit"
    return Decimal(text)


def _compute_distance(left: Decimal, right: Decimal) -> Decimal:
    return _EXACT_CONTEXT.subtract(left, right).copy_abs()


def _parse_tolerance(name: str, text: str) -> Decimal:
    """Parse `text`, the value of the rule key `name`. Raise ValueError if it is invalid."""
    tolerance = _parse_number(text)
    if tolerance == "limit":
        raise ValueError(
            f"{name} must have at most {MAX_DIGITS} digits and an exponent within "
            f"±{MAX_EXPONENT}, got {text!r:.40}"
        )
    if isinstance(tolerance, str) or tolerance.is_signed():
        raise ValueError(f'{name} must be a non-negative decimal such as "0.01", got {text!r:.40}')
    return tolerance
