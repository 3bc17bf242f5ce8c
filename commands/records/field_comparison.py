"""Comparison of two records' data: by the field rules, and exactly where no rule applies."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from pdfprobe.commands.records.inputs import Row, make_line_error
from pdfprobe.core.comparison.fields import (
    FieldCheck,
    Mismatch,
    compare_exactly,
    iter_differing_entries,
)
from pdfprobe.core.comparison.json_pointer import MISSING, JsonPointer, is_in_subtree
from pdfprobe.results.formats.records_rules import StreamRules

_decode_data = msgspec.json.Decoder(float_hook=Decimal).decode
_DECODE_ERRORS = (msgspec.DecodeError, ArithmeticError, RecursionError)


class _TopicRules:
    """The compiled rules of one topic. "Other" fields have no rule and are not ignored."""

    def __init__(self, rules: StreamRules, topic: str | None):
        ignored_paths = {JsonPointer.from_string(pointer).keys for pointer in rules.ignore}
        checks = [FieldCheck(rule) for rule in rules.fields if rule.topic in (None, topic)]
        self.checks = [
            check for check in checks if not is_in_subtree(check.pointer.keys, ignored_paths)
        ]
        self._covered_paths = ignored_paths | {check.pointer.keys for check in self.checks}
        self._covered_top_level_keys = {path[0] for path in self._covered_paths if len(path) == 1}
        is_root_covered = () in self._covered_paths
        self.compares_other_fields = rules.other_fields == "exact" and not is_root_covered

    def differ_only_in_covered_keys(self, left: Any, right: Any) -> bool:
        """Return whether two objects are equal apart from top-level keys that a rule covers.

        This is a fast path for the typical record. False does not imply a mismatch.
        """
        if type(left) is not dict or type(right) is not dict or len(left) != len(right):
            return False
        for key, left_value in left.items():
            right_value = right.get(key, MISSING)
            if right_value is MISSING:
                return False
            if key not in self._covered_top_level_keys and compare_exactly(left_value, right_value):
                return False
        return True

    def iter_other_mismatches(self, left: Any, right: Any) -> Iterator[tuple[str, Mismatch]]:
        """Yield the JSON Pointer and the mismatch of each other field that differs."""
        for path, left_value, right_value in iter_differing_entries(left, right):
            if is_in_subtree(path, self._covered_paths):
                continue
            mismatch = None
            if left_value is not MISSING and right_value is not MISSING:
                mismatch = compare_exactly(left_value, right_value)
            if mismatch is None:
                mismatch = Mismatch("missing", Decimal(1), left_value, right_value)
            yield str(JsonPointer(path)), mismatch


class RecordComparator:
    """A comparator of paired rows. The two paths are used in error messages."""

    def __init__(self, rules: StreamRules, baseline_path: Path, candidate_path: Path):
        self._baseline_path = baseline_path
        self._candidate_path = candidate_path
        self._default_rules = _TopicRules(rules, topic=None)
        self._rules_by_topic = {rule.topic: _TopicRules(rules, rule.topic) for rule in rules.fields}
        self.compared_topics: set[str] = set()
        """The topics that a field rule names and that occurred in a pair."""

    def find_mismatches(self, baseline_row: Row, candidate_row: Row) -> list[tuple[str, Mismatch]]:
        """Return the JSON Pointer and the mismatch of each field that fails."""
        _, baseline_line, topic, baseline_json = baseline_row
        _, candidate_line, _, candidate_json = candidate_row
        rules = self._rules_by_topic.get(topic, self._default_rules)
        if rules is not self._default_rules:
            self.compared_topics.add(topic)
        is_identical = baseline_json == candidate_json
        # Rules are applied to identical data too; otherwise a mistyped path would pass.
        if is_identical and not rules.checks:
            return []

        try:
            left = _decode_data(baseline_json)
        except _DECODE_ERRORS as error:
            raise make_line_error(self._baseline_path, baseline_line, error) from None
        try:
            right = left if is_identical else _decode_data(candidate_json)
        except _DECODE_ERRORS as error:
            raise make_line_error(self._candidate_path, candidate_line, error) from None

        mismatches = []
        for check in rules.checks:
            if mismatch := check(left, right):
                mismatches.append((check.rule.path, mismatch))
        if is_identical or not rules.compares_other_fields:
            return mismatches
        if not rules.differ_only_in_covered_keys(left, right):
            mismatches += rules.iter_other_mismatches(left, right)
        return mismatches
