"""Tests of field rules and of exact comparison."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfprobe.core.comparison.fields import FieldCheck, FieldRule, compare_exactly

DEFAULT_RECURSION_LIMIT = 1000
DETERMINISTIC = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def check_field(left, right, **rule):
    return FieldCheck(FieldRule("/x", **rule))({"x": left}, {"x": right})


def check_numbers(left, right, absolute="0", relative="0"):
    return check_field(left, right, kind="number", abs_tolerance=absolute, rel_tolerance=relative)


def build_decimal_strategy(min_mantissa=-(10**40), max_digits=40, max_exponent=40):
    mantissas = st.integers(min_mantissa, 10**max_digits)
    exponents = st.integers(-max_exponent, max_exponent)
    return st.builds("{}e{}".format, mantissas, exponents)


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 2)
    | st.sampled_from(["1", "", 1.0, Decimal("2.0")]),
    lambda children: (
        st.lists(children, max_size=3) | st.dictionaries(st.sampled_from("ab"), children)
    ),
    max_leaves=6,
)


def test_empty_pointer_references_the_whole_document():
    assert FieldCheck(FieldRule("", "number", "1"))(4, 5) is None


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"path": "total"}, "write '/total'"),
        ({"path": "/a~2"}, "~0"),
        ({"path": "/a", "abs_tolerance": "1"}, 'needs kind = "number"'),
        ({"path": "/a", "kind": "number", "abs_tolerance": "-1"}, "non-negative"),
        ({"path": "/a", "kind": "number", "rel_tolerance": "5%"}, "rel_tolerance"),
        ({"path": "/a", "kind": "number", "abs_tolerance": "1e129"}, "exponent"),
    ],
)
def test_invalid_rule_is_rejected(rule, message):
    with pytest.raises(ValueError, match=message):
        FieldRule(**rule)


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        (1450, 1450.0, None),
        (Decimal("1450.00"), 1450, None),
        (0.1, Decimal("0.1"), None),
        (1e23, 10**23, None),
        ({"a": [1, {"b": 2.0}]}, {"a": [1.0, {"b": 2}]}, None),
        (None, None, None),
        (True, 1, "type"),
        ("1", 1, "type"),
        (None, 0, "type"),
        ([], {}, "type"),
        ([True], [1], "value"),
        ([1, 2], [2, 1], "value"),
        ({"a": None}, {}, "value"),
        ("1.0", "1", "value"),
        (2**53, 2**53 + 1, "value"),
        (Decimal("1e999999"), Decimal("1e-999999"), "value"),
    ],
)
def test_exact_rule_compares_json_values(left, right, reason):
    mismatch = check_field(left, right)
    assert (mismatch and mismatch.reason) == reason


def test_size_is_a_distance_or_an_entry_count():
    assert check_field(1, 3.5).size == Decimal("2.5")
    assert check_numbers("10.00", "10.07", "0.05").size == Decimal("0.07")
    assert check_field({"a": [1, 2, 3], "b": 1}, {"a": [1, 5], "b": 2}).size == 3


def test_exact_comparison_is_not_bounded_by_the_recursion_limit():
    left, right = 1, 2
    for _ in range(2 * DEFAULT_RECURSION_LIMIT):
        left, right = [left], [right]
    assert compare_exactly(left, right).size == 1


@pytest.mark.parametrize(
    ("missing", "passes_if_either_is_missing", "passes_if_both_are_missing"),
    [("fail", False, False), ("ignore", True, True), ("equal", False, True)],
)
def test_missing_option_determines_whether_absent_fields_pass(
    missing, passes_if_either_is_missing, passes_if_both_are_missing
):
    field_check = FieldCheck(FieldRule("/x", missing=missing))
    assert (
        (field_check({"x": 1}, {}) is None)
        == (field_check({}, {"x": None}) is None)
        == passes_if_either_is_missing
    )
    assert (field_check({}, {}) is None) == passes_if_both_are_missing
    assert field_check({"x": None}, {"x": 1}).reason == "type"


@pytest.mark.parametrize(
    "value",
    [None, True, "", "NaN", "inf", " 1", "1\n", "1_0", "1,5", "１", "0x1", [1], float("nan")],
)
def test_non_number_is_a_type_mismatch_even_against_itself(value):
    assert check_numbers(value, value, "1").reason == check_numbers(1, value, "1").reason == "type"


@pytest.mark.parametrize(
    "value",
    [
        "1" * 129,
        "1e129",
        "1e-129",
        "1e" + "9" * 9000,
        Decimal("1e999999999"),
        10**128,
        1e300,
        10**9000,
    ],
    ids=range(8),
)
def test_numbers_beyond_the_limits_fail(value):
    assert check_numbers(value, value).reason == "limit"


def test_arithmetic_is_exact_at_the_limits():
    largest, smallest = "9" * 128 + "e128", "." + "0" * 127 + "1e-128"
    assert check_numbers(largest, smallest, relative="1") is None
    mismatch = check_numbers(largest, "-" + smallest, largest, "1")
    assert Fraction(mismatch.size) == Fraction(largest) + Fraction(smallest)


def test_floats_are_compared_by_their_shortest_representation():
    assert check_numbers(0.1, 0.4, "0.3") is None  # As floats, they are 0.30000000000000004 apart.
    assert check_numbers(0.1, 0.4, "0.29999999999999999999")


@DETERMINISTIC
@given(
    build_decimal_strategy(),
    build_decimal_strategy(),
    build_decimal_strategy(min_mantissa=0),
    build_decimal_strategy(min_mantissa=0, max_digits=3, max_exponent=4),
)
def test_number_rule_agrees_with_rational_arithmetic(left, right, absolute, relative):
    magnitude = max(abs(Fraction(left)), abs(Fraction(right)))
    tolerance = max(Fraction(absolute), Fraction(relative) * magnitude)
    should_pass = abs(Fraction(left) - Fraction(right)) <= tolerance
    assert (check_numbers(left, right, absolute, relative) is None) == should_pass
    assert (check_numbers(Decimal(right), left, absolute, relative) is None) == should_pass


@DETERMINISTIC
@given(st.integers(2**53, 10**60), st.integers(0, 10**30), st.integers(0, 60))
def test_absolute_tolerance_is_inclusive(start, distance, decimal_count):
    def format_decimal(units):
        return f"{units}e-{decimal_count}"

    assert (
        check_numbers(
            format_decimal(start), format_decimal(start + distance), format_decimal(distance)
        )
        is None
    )
    assert (
        check_numbers(
            format_decimal(start), format_decimal(start + distance + 1), format_decimal(distance)
        ).reason
        == "tolerance"
    )


@DETERMINISTIC
@given(st.integers(2**53, 10**60), st.integers(0, 999), st.sampled_from([1, -1]))
def test_relative_tolerance_applies_to_the_larger_magnitude(thousandth, permille, sign):
    larger, smaller = 1000 * thousandth, (1000 - permille) * thousandth
    assert check_numbers(sign * smaller, sign * larger, relative=f"{permille}e-3") is None
    assert check_numbers(sign * (smaller - 1), sign * larger, relative=f"{permille}e-3")


@DETERMINISTIC
@given(JSON_VALUES, JSON_VALUES, st.sampled_from(["exact", "number"]))
def test_rules_are_symmetric_and_reflexive(left, right, kind):
    forward = check_field(left, right, kind=kind)
    backward = check_field(right, left, kind=kind)
    assert (forward and (forward.reason, forward.size)) == (
        backward and (backward.reason, backward.size)
    )
    assert check_field(left, left) is None
