"""The JSON Lines protocol of `exec:` engines: its messages, their reader and their JSON Schema.

A program writes a hello, reads a request, and writes replies; a resident one repeats the last two
steps. Standard library only. The text of each ProtocolError is part of a failure's signature.
"""

import binascii
import json
import re
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple, NoReturn

from pdfprobe.core.plugins.contract import Options

type JsonSchema = dict[str, Any]


class ProtocolError(Exception):
    """The program wrote a line that the protocol does not allow."""


@dataclass(frozen=True)
class Hello:
    """A program's first line."""

    name: str
    version: str
    domains: list[str]
    fields: list[str] | None = None
    library: str | None = None
    fingerprint: str | None = None
    accepted_settings: dict[str, Any] | None = None
    decrypts: bool = False
    resident: bool = False


class ReplyKind(StrEnum):
    """The only key of a reply."""

    ANSWER = auto()
    PAGE = auto()
    IMAGE = auto()
    BYTES = auto()
    DONE = auto()
    UNSUPPORTED = auto()
    LOCKED = auto()
    ERROR = auto()


class Reply(NamedTuple):
    """One line after the hello."""

    kind: ReplyKind
    value: Any


class _Property(NamedTuple):
    """One key of a message. The reader and the published schema both use these definitions."""

    schema: JsonSchema
    description: str


_MAX_QUOTED_BYTES = 80
_PYTHON_TYPES = {"string": str, "array": list, "object": dict, "boolean": bool}

_STRING: JsonSchema = {"type": "string"}
_STRINGS: JsonSchema = {"type": "array", "items": _STRING}
_BASE64: JsonSchema = {"type": "string", "contentEncoding": "base64"}
_TRUE: JsonSchema = {"type": "boolean", "const": True}
_ENGINE_NAME: JsonSchema = {"type": "string", "pattern": r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"}

_HELLO_PROPERTIES = {
    "name": _Property(_ENGINE_NAME, "The engine's name: letters, digits, _ . -"),
    "version": _Property(_STRING, "The version of the library that does the work"),
    "domains": _Property(_STRINGS, "The domains that the program answers"),
    "fields": _Property(_STRINGS, "The fields that its `parser` answers"),
    "library": _Property(_STRING, "Engines that name the same library share a vote"),
    "fingerprint": _Property(
        _STRING, "Changes whenever an answer could. Nothing is cached without it"
    ),
    "accepted_settings": _Property(
        {"type": "object"},
        "By domain, then by key: boolean, integer, number, string, any, or a list of the allowed "
        "values. Without it, the program gets every setting",
    ),
    "decrypts": _Property({"type": "boolean"}, "Its `save` removes encryption on purpose"),
    "resident": _Property({"type": "boolean"}, "It serves requests until its stdin ends"),
}
_LATER_HELLO_KEYS = "accepted_settings", "resident"
_REQUIRED_HELLO_KEYS = "name", "version", "domains"
_REQUEST_PROPERTIES = {
    "domain": _Property(_STRING, "One of the domains in the hello"),
    "dpi": _Property({"type": "integer"}, "Pixels per inch"),
    "max_pages": _Property({"type": ["integer", "null"]}, "No later page is read"),
    "password": _Property(
        {"type": ["string", "null"]}, "Set only after a run without it has failed"
    ),
    "settings": _Property(
        {"type": "object"}, "The settings of `exec:COMMAND[key=value]`. Omitted if there are none"
    ),
    "pdf": _Property(_BASE64, "The document"),
}
_REPLY_PROPERTIES = {
    "answer": _Property(
        {"type": "object"}, "The whole answer of `parser` or another mapping domain"
    ),
    "page": _Property(
        {"type": ["string", "array"]}, "The next page: a string for `text`, else a list"
    ),
    "image": _Property(_BASE64, "The next page of `renderer`, as a PNG or PPM file"),
    "bytes": _Property(_BASE64, "The next part of the file that `save` writes"),
    "done": _Property(_TRUE, "Ends a complete answer"),
    "unsupported": _Property(_STRING, "Declines the document, and says why"),
    "locked": _Property(_TRUE, "The password does not open the document"),
    "error": _Property(_STRING, "The engine failed, with this message"),
}


def read_hello(line: bytes) -> Hello:
    """Parse and validate a hello."""
    message = _read_message(line, _HELLO_PROPERTIES, message_name="the hello")
    for key in _REQUIRED_HELLO_KEYS:
        if key not in message:
            reject_line(line, f"the hello has no {key!r}")
    return Hello(**message)


def read_reply(line: bytes) -> Reply:
    """Parse and validate a reply, and decode its value if that is Base64."""
    message = _read_message(line, _REPLY_PROPERTIES, message_name="a reply")
    if len(message) != 1:
        reject_line(line, f"a reply has exactly one of the keys {', '.join(_REPLY_PROPERTIES)}")
    [(key, value)] = message.items()
    if _REPLY_PROPERTIES[key].schema is _BASE64:
        try:
            value = binascii.a2b_base64(value, strict_mode=True)
        except ValueError:
            reject_line(line, f"{key!r} is not base64")
    return Reply(ReplyKind(key), value)


def encode_request(domain: str, pdf: bytes, options: Options) -> bytes:
    """Return the request as one line, with its newline."""
    fields: dict[str, object] = {
        "domain": domain,
        "dpi": options.dpi,
        "max_pages": options.max_pages,
        "password": options.password,
    }
    if options.settings:
        fields["settings"] = dict(options.settings)
    # Base64 needs no escaping, so the document bypasses the JSON encoder.
    prefix = json.dumps(fields).encode().removesuffix(b"}")
    return b'%s, "pdf": "%s"}\n' % (prefix, binascii.b2a_base64(pdf, newline=False))


def reject_line(line: bytes, reason: str) -> NoReturn:
    """Raise a ProtocolError that gives `reason` and quotes the start of `line`."""
    excerpt = line[:_MAX_QUOTED_BYTES].strip().decode("utf-8", "replace")
    ellipsis = "..." if len(line.rstrip()) > _MAX_QUOTED_BYTES else ""
    raise ProtocolError(f"{reason}, in the line {excerpt!r}{ellipsis}") from None


def build_protocol_schema() -> JsonSchema:
    """Return the JSON Schema of one line of the protocol."""
    definitions = {
        "hello": _build_message_schema(
            "The program's first line on stdout", _HELLO_PROPERTIES, required=_REQUIRED_HELLO_KEYS
        ),
        "request": _build_message_schema(
            "A line on its stdin. Only a resident program gets more than one",
            _REQUEST_PROPERTIES,
            required=[key for key in _REQUEST_PROPERTIES if key != "settings"],
        ),
        "reply": _build_message_schema(
            "Each later line on stdout. The last is done, unsupported, locked or error",
            _REPLY_PROPERTIES,
            minProperties=1,
            maxProperties=1,
        ),
    }
    return {
        "description": "One line between pdfprobe and an `exec:` program, in UTF-8",
        "oneOf": [{"$ref": f"#/$defs/{name}"} for name in definitions],
        "$defs": definitions,
    }


def _build_message_schema(
    description: str, properties: dict[str, _Property], **constraints: object
) -> JsonSchema:
    return {
        "description": description,
        "type": "object",
        "properties": {
            key: definition.schema | {"description": definition.description}
            for key, definition in properties.items()
        },
        "additionalProperties": False,
        **constraints,
    }


def _read_message(
    line: bytes, properties: dict[str, _Property], *, message_name: str
) -> dict[str, Any]:
    try:
        # Some runtimes on Windows begin their output with a byte order mark. `int` raises
        # ValueError for NaN and Infinity, which are not JSON.
        message = json.loads(line.decode("utf-8-sig"), parse_constant=int)
    except UnicodeDecodeError:
        reject_line(line, f"{message_name} is not UTF-8")
    except ValueError, RecursionError:
        reject_line(line, f"{message_name} is not JSON (stdout is for the protocol; log to stderr)")
    if not isinstance(message, dict):
        reject_line(line, f"{message_name} is not a JSON object")
    for key, value in message.items():
        if key not in properties:
            # This text enters signatures, so it omits the keys that were added later.
            names = ", ".join(name for name in properties if name not in _LATER_HELLO_KEYS)
            reject_line(line, f"{message_name} has a key other than {names}")
        if not _matches_schema(value, properties[key].schema):
            reject_line(line, f"{key!r} must fit {json.dumps(properties[key].schema)}")
    return message


def _matches_schema(value: Any, schema: JsonSchema) -> bool:
    """Validate `value` against the subset of JSON Schema that the messages use."""
    type_names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    if not any(type(value) is _PYTHON_TYPES[name] for name in type_names):
        return False
    if "const" in schema and value != schema["const"]:
        return False
    if "pattern" in schema and not re.fullmatch(schema["pattern"], value):
        return False
    if "items" in schema:
        return all(_matches_schema(item, schema["items"]) for item in value)
    return True
