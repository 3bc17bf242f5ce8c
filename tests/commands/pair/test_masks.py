"""Text and region masks in `pair`."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from support.pairs import (
    PairCase,
    get_failing_findings,
    get_finding_locations,
    make_book_pdf,
    make_text_change_locations,
    make_text_operators,
    run_pair_cases,
)


def make_letter_page(
    date="1 May 2026", *, stamp="17", total="100", extra="", y=100, color="", rotation=0
):
    """Return a page with a masked date and stamp. `color` applies to the text after the date."""
    operators = (
        f"BT /F1 12 Tf 20 {y} Td (Sent {date}) Tj {color} ( by Ann) Tj 0 g ET\n",
        make_text_operators(f"Total {total}", y=60),
        make_text_operators(stamp, x=230, y=175),
        extra,
    )
    return Page(operators="".join(operators), entries={"Rotate": rotation})


def join_pages(*pages, title="Letter"):
    return simple_pdf(pages, info={"Title": title})


def make_letter_pdf(*arguments, **options):
    return join_pages(make_letter_page(*arguments, **options))


MASK_RULES = {
    "masks": [
        {"text": r"\d+ [A-Z][a-z]+ \d{4}"},
        {"text": r"^Page \d+ of \d+$"},
        {"region": [220, 5, 300, 35], "pages": [1, -1]},
    ]
}
LETTER = make_letter_pdf()
LONG_DATE = "28 September 2027"
CASES = {
    "date": PairCase(LETTER, make_letter_pdf("2 May 2027"), []),
    "longer-date": PairCase(LETTER, make_letter_pdf(LONG_DATE), []),
    "rotated": PairCase(make_letter_pdf(rotation=90), make_letter_pdf(LONG_DATE, rotation=90), []),
    "title": PairCase(
        join_pages(make_letter_page(), title="1 May 2026"),
        join_pages(make_letter_page(), title=LONG_DATE),
        [],
    ),
    "stamp": PairCase(LETTER, make_letter_pdf(stamp="4 0815", extra="280 170 9 9 re f"), []),
    "no-stamp": PairCase(LETTER, make_letter_pdf(stamp=""), []),
    "renumbered": PairCase(
        join_pages(make_letter_page(stamp="1"), make_letter_page(stamp="2")),
        join_pages(make_letter_page(stamp="2"), make_letter_page(stamp="3")),
        [],
    ),
    "footers": PairCase(
        make_book_pdf(1, 2, 3, footer=True),
        make_book_pdf(9, 1, 2, 3, footer=True),
        [("page_inserted", 1)],
    ),
    "total": PairCase(
        LETTER, make_letter_pdf(LONG_DATE, stamp="9", total="108"), make_text_change_locations(1)
    ),
    "no-date": PairCase(LETTER, make_letter_pdf(""), make_text_change_locations(1)),
    "lowered": PairCase(LETTER, make_letter_pdf(LONG_DATE, y=99), [("renderer", 1)]),
    "red": PairCase(LETTER, make_letter_pdf(LONG_DATE, color="1 0 0 rg"), [("renderer", 1)]),
    "partly-in-region": PairCase(
        make_letter_pdf(extra=make_text_operators("1000000", x=190, y=180)),
        make_letter_pdf(extra=make_text_operators("2000000", x=190, y=180)),
        make_text_change_locations(1),
    ),
    "unmasked-page": PairCase(
        join_pages(*[make_letter_page()] * 3),
        join_pages(*[make_letter_page(stamp="9")] * 3),
        make_text_change_locations(2),
    ),
}


@pytest.fixture(scope="module", params=["pymupdf", "pdfium"])
def reports(request, tmp_path_factory):
    return run_pair_cases(tmp_path_factory, CASES, rules=MASK_RULES, engines=[request.param])


@pytest.mark.parametrize("name", CASES)
def test_mask_covers_exactly_its_text_and_pixels(reports, name):
    assert get_finding_locations(reports[name]) == CASES[name].expected


@pytest.mark.parametrize("domain", ["renderer", "text", "layout"])
def test_masks_apply_when_only_one_domain_runs(tmp_path_factory, domain):
    cases = {name: CASES[name] for name in ("date", "stamp", "total")}
    reports = run_pair_cases(tmp_path_factory, cases, rules=MASK_RULES, domains=[domain])
    assert [reports[name].equal for name in cases] == [True, True, False]


@pytest.mark.parametrize(
    ("mask", "expected_message"),
    [
        ({}, "either `region` or `text`"),
        ({"text": "("}, "invalid regular expression"),
        ({"text": ".*"}, "at least one character"),
        ({"region": [0, 50, 100, 10]}, r"\[left, top, right, bottom\]"),
        ({"text": "x", "pages": [0]}, "pages count from 1"),
        ({"text": "x", "page": 1}, "did you mean 'pages'"),
    ],
)
def test_invalid_mask_is_rejected(mask, expected_message):
    with pytest.raises(pdfprobe.UsageError, match=expected_message):
        pdfprobe.pair(LETTER, LETTER, rules={"masks": [mask]})


def test_catastrophic_backtracking_is_a_timeout():
    pdf_a = simple_pdf("a" * 40 + "!", font_size=5)
    pdf_b = simple_pdf("a" * 40 + "?", font_size=5)
    rules = {"masks": [{"text": "(a+)+$"}]}
    report = pdfprobe.pair(pdf_a, pdf_b, rules=rules, domains=["text"], timeout=2)
    [(_, finding)] = get_failing_findings(report)
    assert (finding.kind, finding.error.type) == ("unjudged", "Timeout")
