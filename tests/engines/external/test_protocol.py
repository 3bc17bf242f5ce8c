import json
import random

import jsonschema
import pytest

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.external.protocol import ProtocolError, encode_request, read_hello, read_reply
from support import ROOT, validate_schema

HELLO = {"name": "engine", "version": "1", "domains": ["text"], "fields": [], "fingerprint": "a"}
REPLIES = [
    {"answer": {"pages": 1}},
    {"page": "Café"},
    {"page": [["word", 1, 2, 3, 4]]},
    {"image": "UDYK"},
    {"bytes": "JVBERg=="},
    {"done": True},
    {"unsupported": "reason"},
    {"locked": True},
    {"error": "reason"},
]
VALUES = [None, True, False, 0, 1, 1.0, "", "UDYK", "a b", "é", [], ["a"], [1], {}, {"a": 1}]
MUTATED_LINE_COUNT = 3000
DELETE_KEY_PROBABILITY = 0.5
SET_KEY_PROBABILITY = 0.7
BYTE_EDIT_COUNTS = [0, 0, 1, 3]
MAX_ERROR_LENGTH = 300


def test_a_byte_order_mark_and_crlf_are_accepted():
    assert read_reply(b'\xef\xbb\xbf {"page": "Caf\xc3\xa9"} \r\n') == ("page", "Café")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"Warning: bad font", "is not JSON"),
        (b'{"page": [NaN]}', "is not JSON"),
        (b"[" * 100_000, "is not JSON"),
        (b'{"page": "Caf\xe9"}', "is not UTF-8"),
        (b'"text"', "not a JSON object"),
        (b'{"text": "a"}', "a key other than answer, page"),
        (b'{"page": "a", "done": true}', "exactly one"),
        (b'{"done": false}', "'done' must fit"),
        (b'{"bytes": "%PDF"}', "not base64"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_invalid_line_is_quoted_with_its_cause(line, cause):
    with pytest.raises(ProtocolError) as raised:
        read_reply(line)
    assert cause in str(raised.value)
    assert line[:10].decode() in str(raised.value)
    assert len(str(raised.value)) < MAX_ERROR_LENGTH


def test_a_request_matches_the_schema():
    line = encode_request("text", b"%PDF", Options(dpi=96, max_pages=None, password='"\n'))
    assert line.count(b"\n") == 1
    assert json.loads(line)["pdf"] == "JVBERg=="
    validate_schema("adapter", json.loads(line))


def generate_mutated_line(rng, valid_messages, keys):
    """Return a valid message with random changes to its keys, its values and its bytes."""
    message = dict(rng.choice(valid_messages))
    if rng.random() < DELETE_KEY_PROBABILITY:
        del message[rng.choice(list(message))]
    if rng.random() < SET_KEY_PROBABILITY:
        message[rng.choice(keys)] = rng.choice(VALUES)
    line = bytearray(json.dumps(message).encode())
    for _ in range(rng.choice(BYTE_EDIT_COUNTS)):
        offset = rng.randrange(len(line) + 1)
        line[offset : offset + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
    return bytes(line)


@pytest.mark.parametrize(
    ("message_name", "read_message", "valid_messages"),
    [("hello", read_hello, [HELLO]), ("reply", read_reply, REPLIES)],
)
def test_the_reader_accepts_exactly_what_the_schema_allows(
    message_name, read_message, valid_messages
):
    schema = json.loads((ROOT / "schemas/adapter.json").read_bytes())["$defs"][message_name]
    validator = jsonschema.Draft202012Validator(schema)
    rng = random.Random(6)
    keys = [*schema["properties"], "other"]
    outcomes = set()
    for _ in range(MUTATED_LINE_COUNT):
        line = generate_mutated_line(rng, valid_messages, keys)
        try:
            is_valid = validator.is_valid(json.loads(line.decode()))
        except ValueError:
            is_valid = False
        try:
            read_message(line)
        except ProtocolError as error:
            # `contentEncoding` is an annotation, which the validator does not check.
            assert not is_valid or "is not base64" in str(error), line
        else:
            assert is_valid, line
        outcomes.add(is_valid)
    assert outcomes == {True, False}
