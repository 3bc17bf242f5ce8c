"""The text of findings, counts and lists."""

import pytest
from msgspec.structs import replace

from pdfprobe.core.model.report import Failure, Finding
from pdfprobe.reports.formatting import (
    format_conjunction,
    format_count,
    format_heading,
    format_name_list,
    format_page_list,
    format_percentage,
    get_cluster_title,
    get_extra_detail,
    get_finding_excerpt,
    get_finding_title,
)

FINDING = Finding(
    kind="page_count",
    engines=("a", "b"),
    outliers=(),
    page=None,
    field=None,
    size=1,
    passes=False,
    detail="between 1 and 2 pages",
)


@pytest.mark.parametrize(
    ("domain", "changes", "expected"),
    [
        ("parser", {"kind": "field", "field": "outline"}, "the field outline differs"),
        ("save", {"kind": "lost", "field": "outline"}, "saving loses outline"),
        ("save", {"kind": "added", "field": "outline"}, "saving adds outline"),
        ("save", {"kind": "changed", "field": "outline"}, "saving changes outline"),
        ("text", {"kind": "error", "error": Failure("OSError", "x")}, "an engine fails (OSError)"),
        ("uninstalled", {}, "between 1 and 2 pages"),
    ],
)
def test_get_finding_title(domain, changes, expected):
    assert get_finding_title(domain, replace(FINDING, **changes)) == expected


@pytest.mark.parametrize(
    ("detail", "expected"),
    [("between 1 and 2 pages", "page count"), ("the counts differ", "the counts differ")],
)
def test_cluster_title_omits_a_detail_with_numbers(detail, expected):
    assert get_cluster_title("uninstalled", replace(FINDING, detail=detail)) == expected


@pytest.mark.parametrize(
    ("detail", "expected"),
    [
        ("text is missing", ""),
        ("text is missing (page 2 of A)", "page 2 of A"),
        ("3 entries differ", "3 entries differ"),
    ],
)
def test_get_extra_detail(detail, expected):
    assert get_extra_detail(replace(FINDING, detail=detail), "text is missing") == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ""),
        ({"excerpt": "a line"}, "a line"),
        ({"error": Failure("OSError", "disk full")}, "disk full"),
        ({"values": {"a": "é", "b": None, "c": "é"}}, 'a, c: "é" / b: null'),
    ],
)
def test_get_finding_excerpt(changes, expected):
    assert get_finding_excerpt(replace(FINDING, **changes)) == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, "title"),
        ({"engines": ["a", "b"]}, "a, b: title"),
        ({"domain": "text", "engines": ["a"], "notes": ["x", "y"]}, "text · a: title; x; y"),
    ],
)
def test_format_heading(parts, expected):
    assert format_heading("title", **parts) == expected


@pytest.mark.parametrize(
    ("count", "expected"), [(0, "0 pages"), (1, "1 page"), (1200, "1,200 pages")]
)
def test_format_count(count, expected):
    assert format_count(count, "page") == expected


@pytest.mark.parametrize(("count", "expected"), [(0, "0%"), (99_999, "99.9%"), (100_000, "100%")])
def test_percentage_is_rounded_down(count, expected):
    assert format_percentage(count, 100_000) == expected


@pytest.mark.parametrize(
    ("names", "expected"), [("", ""), ("abc", "a, b, c"), ("abcde", "a, b, c and 2 more")]
)
def test_format_name_list(names, expected):
    assert format_name_list(list(names)) == expected


@pytest.mark.parametrize(
    ("words", "expected"), [("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")]
)
def test_format_conjunction(words, expected):
    assert format_conjunction(list(words)) == expected


@pytest.mark.parametrize(
    ("pages", "expected"), [([None], ""), ([2, 2], "page 2"), ([10, None, 9], "pages 9, 10")]
)
def test_format_page_list(pages, expected):
    assert format_page_list(replace(FINDING, page=page) for page in pages) == expected
