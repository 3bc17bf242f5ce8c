"""Tests of token alignment."""

import pytest

from pdfprobe.probes.text.change import SIDES
from pdfprobe.probes.text.matching import align_tokens
from pdfprobe.probes.text.tokens import tokenize_text


@pytest.mark.parametrize(
    ("left", "right", "expected_unmatched_indices", "expected_kinds"),
    [
        pytest.param("a b\nc d", "c d\na b", [[], []], [], id="moved lines"),
        pytest.param("a b c", "a x c", [[1], [1]], [], id="substitution"),
        pytest.param("a c", "a b c", [[], [1]], [], id="insertion"),
        pytest.param("x ab cd", "y abcd", [[0], [0]], ["glued_words"], id="split word"),
        pytest.param("a-\nb", "ab", [[], []], ["hyphenation"], id="hyphenated word"),
        pytest.param("caf´e", "café", [[], []], ["spelling"], id="spacing accent"),
    ],
)
def test_align_tokens(left, right, expected_unmatched_indices, expected_kinds):
    alignment = align_tokens(tokenize_text(left), tokenize_text(right))
    assert [alignment.find_unmatched_indices(side) for side in SIDES] == expected_unmatched_indices
    assert [change.kind for change in alignment.changes] == expected_kinds
