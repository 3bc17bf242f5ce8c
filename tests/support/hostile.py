"""Injection strings, and an adapter that copies them into every output field.

Each string starts with `SECRET`, so that a test can detect it in redacted output.
"""

import json

HOSTILE_STRINGS = [
    f"SECRET{payload}"
    for payload in (
        "</script><img src=x onerror=window.attacked=1><!--",
        " \x1b[2J\x1b]0;title\x07\x9b31m\r\x08",
        " \u202efdp.exe\u2066\u2028\0\ufffe",
        " @octocat #1 GH-2 https://example.org www.example.org :smile: [a](b) ![a](b)",
        " `` ` ```\n\n# heading\n```\n<details> | **bold**",
        " ]]> &amp; <a \"b\" 'c'> [[ATTACHMENT|file]]",
        " $(touch attacked) `touch attacked`; touch attacked '\n\\",
        " {{script}} {{overview}} __proto__ 日本語のとても長い名前" + "漢" * 40,
    )
]

LARGE_INTEGER = 2**60
"""The value of a metadata field for `old`; `new` adds 1, which JavaScript would round away."""

_ADAPTER_BODY = """
import json, sys
version = fingerprint = "1"

def read_payload(pdf):
    payload, should_fail = json.loads(pdf.splitlines()[1])
    print(payload, NAME, file=sys.stderr)
    if should_fail and NAME == "new":
        raise ValueError(payload)
    return payload

def parser(pdf, options):
    payload = read_payload(pdf)
    large_integer = LARGE_INTEGER + (1 if NAME == "new" else 0)
    info = {"Producer": payload, payload: NAME, "__proto__": NAME, "Big": large_integer}
    return {"pages": 1, "info": info}

def signature(pdf, options):
    return {read_payload(pdf): NAME}

def text(pdf, options):
    yield read_payload(pdf) * (1 if NAME == "old" else 2)
"""


def make_hostile_adapter(engine_name):
    """Return the source of the adapter for `engine_name`, which is `old` or `new`."""
    return f"NAME = {engine_name!r}\nLARGE_INTEGER = {LARGE_INTEGER}\n{_ADAPTER_BODY}"


def make_hostile_document(payload, *, should_fail=False):
    """Return a PDF for which the adapters output `payload`, or `new` raises it."""
    return f"%PDF-1.7\n{json.dumps([payload, should_fail])}\n%%EOF\n".encode()
