"""Tests of signing and validating the `parser` summary."""

import hashlib
from decimal import Decimal

import orjson
import pytest

from pdfprobe.core.plugins.case import Answer
from pdfprobe.core.plugins.contract import NoPages, Options
from pdfprobe.core.plugins.spool import OutputLimit, Spool
from pdfprobe.probes.mapping import signature as mapping
from pdfprobe.probes.parser import signature as parser


def sign_answer(answer, domain=parser, max_output=1 << 30):
    """Sign `answer` as if an adapter of `domain` had returned it."""
    spool = Spool(None, max_output, lambda: None)
    return domain.sign(lambda pdf, options: answer, b"", Options(), spool)


def test_signature_is_the_hash_of_the_sorted_json():
    signed = sign_answer({"pages": 1, "info": {"b": "é", "a": ""}})
    expected_json = '{"info":{"a":"","b":"é"},"pages":1}'.encode()
    assert signed.signature == hashlib.sha256(expected_json).hexdigest()
    assert orjson.dumps(signed.summary) == expected_json


def test_summary_round_trips_through_json():
    answer = {"\ud800": ("\udfff", Decimal("1.10"), 2**64, 2**64 - 1, 0.1, None, True), 7: {}}
    summary = sign_answer(answer).summary
    assert summary == {
        "7": {},
        "\\ud800": ["\\udfff", "1.10", str(2**64), 2**64 - 1, 0.1, None, True],
    }
    assert orjson.loads(orjson.dumps(summary)) == summary


@pytest.mark.parametrize(
    ("answer", "error_type", "message"),
    [
        ([("pages", 1)], TypeError, "expected a mapping"),
        ({}, ValueError, "empty"),
        ({"pages": 0}, NoPages, "no page"),
        ({"info": {"Title": b"x"}}, TypeError, "'info' holds bytes"),
        ({"fonts": {1, 2}}, TypeError, "holds set"),
        ({"score": float("nan")}, ValueError, "'score' holds nan"),
        ({"score": Decimal("Infinity")}, ValueError, "Infinity"),
        ({None: 1}, TypeError, "key"),
        ({1: "a", "1": "b"}, ValueError, "spelled alike"),
        ({"text": ["x" * 2**20] * 33}, OutputLimit, "bytes"),
    ],
)
def test_invalid_answer_raises_an_error_that_names_the_cause(answer, error_type, message):
    with pytest.raises(error_type, match=message):
        sign_answer(answer)


def test_self_referential_answer_is_rejected():
    answer = {}
    answer["self"] = answer
    with pytest.raises(ValueError, match="nested"):
        sign_answer(answer, mapping)


def test_summary_counts_toward_the_output_limit():
    with pytest.raises(OutputLimit):
        sign_answer({"title": "x" * 100}, max_output=100)


def is_complete_summary(summary):
    return parser.is_complete_answer(Answer(engine="a", library="a", signature="", summary=summary))


def test_complete_answer_has_every_field_and_at_least_one_object():
    summary = dict.fromkeys(parser.FIELD_VALIDATORS, 1)
    assert is_complete_summary(summary)
    assert not is_complete_summary(summary | {"objects": 0})
    del summary["fonts"]
    assert not is_complete_summary(summary)


def test_find_out_of_range_fields_returns_the_invalid_fields():
    valid_summary = {"pages": 1, "version": "2.0", "fonts": 0, "custom": -1}
    assert parser.find_out_of_range_fields(valid_summary) == []
    invalid_summary = {
        "pages": True,
        "version": "1.9",
        "fonts": -1,
        "xmp": 1,
        "info": {"a": 1},
        "bookmarks": "",
    }
    assert sorted(parser.find_out_of_range_fields(invalid_summary)) == sorted(invalid_summary)
