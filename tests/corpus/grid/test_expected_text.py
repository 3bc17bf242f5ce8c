import pytest

from pdfprobe.corpus.grid.axes import Cell
from pdfprobe.corpus.grid.expected_text import is_expected_text


@pytest.mark.parametrize(
    ("values", "text", "expected"),
    [
        ({}, " Seven  crates shipped on\r\nday 12, by rail.\f", True),
        ({}, "Seven cratesshipped on day 12, by rail.", False),
        ({}, "S even crates shipped on day 12, by rail.", False),
        ({}, "on day 12, by rail. Seven crates shipped", False),
        ({}, "", False),
        ({}, "Seven crates shipped on day 12, by rail. 4821", False),
        ({"annotation": "text-field"}, "Seven crates shipped on day 12, by rail. 4821", True),
        ({"annotation": "text-field"}, "Seven crates shipped on day 12, by rail.", True),
        ({"script": "ligatures"}, "The ﬁrst floor is officially ﬁne.", True),
        ({"script": "accents"}, "Gru\u0308ße vom Cafe\u0301 señor, garçon, crème", True),
        ({"script": "hebrew"}, "\u202bשלום רב\u202c שם טוב", True),
        ({"script": "hebrew"}, "בר םולש בוט םש", False),
        ({"script": "cjk"}, "日 本山川田中山本", True),
        ({"script": "cjk"}, "本日 山川 田中 山本", False),
        ({"script": "astral"}, "Let AB be C and x be y.", False),
    ],
)
def test_expected_text_is_the_words_in_logical_order(values, text, expected):
    assert is_expected_text(Cell.from_values(**values), text) is expected
