"""The hashes of a finding's changes, and the judges that give them."""

import pytest

from pdfprobe.core.model.change_sets import (
    MAX_HASH_COUNT,
    apply_hash_key,
    are_changes_covered,
    build_change_sets,
)
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.mapping.judge import judge as judge_fields

MANY_CHANGES = [str(number) for number in range(MAX_HASH_COUNT + 1)]


@pytest.mark.parametrize(
    ("accepted", "current", "is_covered"),
    [
        ({"ab": "xy"}, {"ba": "yx"}, True),
        ({"ab": "xy"}, {"ab": "x"}, True),
        ({"ab": "xy"}, {"ab": "xz"}, False),
        ({"ab": "xy"}, {"ab": "xx"}, False),
        ({"ab": "x", "ac": "y"}, {"ab": "x", "ac": "x"}, False),
        ({"ab": "x"}, {"ab": "x", "bc": "z"}, True),
        ({}, {"ab": "x"}, True),
        ({"ab": MANY_CHANGES}, {"ab": MANY_CHANGES[::-1]}, True),
        ({"ab": MANY_CHANGES}, {"ab": [*MANY_CHANGES[:-1], "x"]}, False),
    ],
)
def test_each_accepted_pair_may_have_only_accepted_changes(accepted, current, is_covered):
    assert (
        are_changes_covered(build_change_sets(current), build_change_sets(accepted)) == is_covered
    )


def test_hashes_depend_on_the_key():
    change_sets = build_change_sets({("a", "b"): ["x"]})
    assert apply_hash_key(change_sets, b"one") != apply_hash_key(change_sets, b"two")


def test_field_finding_covers_the_entries_beyond_its_values():
    def judge_with_last_value(last_value):
        left = {"bookmarks": ["left " * 10] * 40}
        right = {"bookmarks": ["right " * 10] * 39 + [last_value]}
        answers = Answer("a", "a", "1", summary=left), Answer("b", "b", "2", summary=right)
        [judged] = judge_fields(Case(answers=answers))
        return judged.finding

    accepted, current = judge_with_last_value("x"), judge_with_last_value("y")
    assert (accepted.values, accepted.excerpt) == (current.values, current.excerpt)
    assert not are_changes_covered(current.change_sets, accepted.change_sets)
