"""Tests of majority voting among engines."""

import pytest

from pdfprobe.core.comparison.votes import find_outliers


@pytest.mark.parametrize(
    ("libraries", "differing_pairs", "expected_outliers"),
    [
        pytest.param("xyz", [], [], id="all agree"),
        pytest.param("xy", ["ab"], [], id="two engines"),
        pytest.param("xyz", ["ac", "cb"], ["c"], id="two against one"),
        pytest.param("xyz", ["ab", "ac", "bc"], [], id="all differ"),
        pytest.param("wxyz", ["ac", "ad", "bc", "bd"], [], id="tie"),
        pytest.param("xyz", ["ac"], [], id="overlapping majorities"),
        pytest.param("xxy", ["ac", "bc"], [], id="a library has a single vote"),
        pytest.param("xxyz", ["ac", "ad", "bc", "bd"], ["a", "b"], id="a library is outvoted"),
    ],
)
def test_find_outliers(libraries, differing_pairs, expected_outliers):
    library_by_engine = dict(zip("abcd", libraries, strict=False))
    assert find_outliers(library_by_engine, list(map(tuple, differing_pairs))) == expected_outliers
