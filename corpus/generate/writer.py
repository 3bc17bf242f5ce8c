"""Serializes an object graph to a PDF file."""

import struct
from collections.abc import Callable, Collection
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from pdfprobe.corpus.generate.encryption import CIPHERS, compute_md5
from pdfprobe.corpus.generate.filters import FILTERS, Filter
from pdfprobe.corpus.generate.objects import (
    Entries,
    Indirect,
    NumberedObject,
    Stream,
    Value,
    list_reachable_objects,
    serialize_value,
)

XREF_STYLES = ("table", "stream", "object-stream", "incremental")

_BINARY_MARKER = b"%\xb5\xb6\xb7\xb8\n"
# Constant, because it is an input to the encryption key: two encrypted files then differ only
# where their content does.
_FILE_ID = compute_md5(b"pdfprobe")


class _EntryType(IntEnum):
    FREE = 0
    UNCOMPRESSED = 1
    COMPRESSED = 2


class _XrefEntry(NamedTuple):
    """The three fields of an entry in a cross-reference stream."""

    type: _EntryType
    location: int
    """The byte offset, or the number of the containing object stream."""
    generation_or_index: int = 0


_FREE_LIST_HEAD = _XrefEntry(_EntryType.FREE, location=0, generation_or_index=0xFFFF)


def write_pdf(
    catalog: Entries,
    info: Entries | None = None,
    *,
    version: str = "1.7",
    filter: str = "none",
    xref: str = "table",
    encryption: str = "none",
    password: str = "",
) -> bytes:
    """Return a PDF file. The same arguments give the same bytes on every machine."""
    if xref not in XREF_STYLES:
        raise KeyError(f"xref must be one of {', '.join(XREF_STYLES)}, got {xref!r}")
    trailer: dict[str, Value] = {"Root": Indirect(catalog)}
    if info:
        trailer["Info"] = Indirect(info)
    trailer["ID"] = [_FILE_ID, _FILE_ID]
    objects = list_reachable_objects(trailer)
    writer = _FileWriter(objects, version, FILTERS[filter])
    if encryption != "none":
        handler = CIPHERS[encryption](password, _FILE_ID)
        encryption_dictionary = Indirect(handler.entries)
        trailer["Encrypt"] = encryption_dictionary
        # The encryption dictionary is written first, since it must not itself be encrypted.
        writer.write_object(encryption_dictionary)
        writer.encrypt = handler.encrypt

    if xref == "incremental":
        writer.write_two_revisions(objects, trailer)
        return bytes(writer.data)
    if xref == "object-stream":
        writer.write_object_stream([item for item in objects if isinstance(item, Indirect)])
        objects = [item for item in objects if isinstance(item, Stream)]
    for item in objects:
        writer.write_object(item)
    if xref == "table":
        writer.write_xref_table(trailer)
    else:
        writer.write_xref_stream(trailer)
    return bytes(writer.data)


class _FileWriter:
    """The bytes written so far, and the cross-reference entries of the current revision."""

    def __init__(self, objects: list[NumberedObject], version: str, stream_filter: Filter) -> None:
        self.data = bytearray(f"%PDF-{version}\n".encode() + _BINARY_MARKER)
        self.encrypt: Callable[[int, bytes], bytes] = _skip_encryption
        self._object_numbers = {item: number for number, item in enumerate(objects, 1)}
        self._xref_entries = {0: _FREE_LIST_HEAD}
        self._stream_filter = stream_filter

    @property
    def _next_number(self) -> int:
        return len(self._object_numbers) + 1

    def write_object(self, item: NumberedObject, number: int | None = None) -> None:
        """Write `item` as object `number`, by default its own or else the next free number."""
        if number is None:
            number = self._object_numbers.setdefault(item, self._next_number)
        encrypt = partial(self.encrypt, number)
        if isinstance(item, Stream):
            stream_filter = FILTERS["none"] if "Filter" in item.entries else self._stream_filter
            data = encrypt(stream_filter.encode(item.data))
            entries = {**item.entries, **stream_filter.entries, "Length": len(data)}
            body = b"%b\nstream\n%b\nendstream" % (self._serialize_value(entries, encrypt), data)
        else:
            body = self._serialize_value(item.value, encrypt)
        self._xref_entries[number] = _XrefEntry(_EntryType.UNCOMPRESSED, location=len(self.data))
        self.data += b"%d 0 obj\n%b\nendobj\n" % (number, body)

    def write_object_stream(self, items: list[Indirect]) -> None:
        header, bodies = bytearray(), bytearray()
        for item in items:
            header += b"%d %d " % (self._object_numbers[item], len(bodies))
            bodies += self._serialize_value(item.value) + b"\n"
        entries: Entries = {"Type": "ObjStm", "N": len(items), "First": len(header)}
        object_stream = Stream(bytes(header + bodies), entries)
        self.write_object(object_stream)
        stream_number = self._object_numbers[object_stream]
        for index, item in enumerate(items):
            self._xref_entries[self._object_numbers[item]] = _XrefEntry(
                _EntryType.COMPRESSED, location=stream_number, generation_or_index=index
            )

    def write_two_revisions(self, objects: list[NumberedObject], trailer: Entries) -> None:
        """Write each stream's `initial_data`, then an incremental update with its `data`."""
        updated_streams = []
        for item in objects:
            if isinstance(item, Stream) and item.initial_data is not None:
                self.write_object(replace(item, data=item.initial_data), self._object_numbers[item])
                updated_streams.append(item)
            else:
                self.write_object(item)
        previous_xref_offset = self.write_xref_table(trailer)
        for stream in updated_streams:
            self.write_object(stream)
        self.write_xref_table({**trailer, "Prev": previous_xref_offset})

    def write_xref_table(self, trailer: Entries) -> int:
        """End the revision with a cross-reference table, and return the table's offset."""
        xref_offset = len(self.data)
        self.data += b"xref\n"
        for subsection in _group_consecutive_numbers(self._xref_entries):
            self.data += b"%d %d\n" % (subsection[0], len(subsection))
            for number in subsection:
                entry_type, offset, generation = self._xref_entries[number]
                keyword = b"f" if entry_type is _EntryType.FREE else b"n"
                self.data += b"%010d %05d %b \n" % (offset, generation, keyword)
        self.data += b"trailer\n%b\n" % self._serialize_value(
            {"Size": self._next_number, **trailer}
        )
        self._end_revision(xref_offset)
        return xref_offset

    def write_xref_stream(self, trailer: Entries) -> None:
        """End the revision with a cross-reference stream, which is never encrypted."""
        xref_offset, number = len(self.data), self._next_number
        self._xref_entries[number] = _XrefEntry(_EntryType.UNCOMPRESSED, location=xref_offset)
        rows = (struct.pack(">BIH", *entry) for _, entry in sorted(self._xref_entries.items()))
        entries: Entries = {"Type": "XRef", "Size": number + 1, "W": [1, 4, 2], **trailer}
        self.encrypt = _skip_encryption
        self.write_object(Stream(b"".join(rows), entries))
        self._end_revision(xref_offset)

    def _serialize_value(self, value: Value, encrypt: Callable[[bytes], bytes] = bytes) -> bytes:
        return serialize_value(value, self._object_numbers, encrypt).encode()

    def _end_revision(self, xref_offset: int) -> None:
        self.data += b"startxref\n%d\n%%%%EOF\n" % xref_offset
        self._xref_entries = {0: _FREE_LIST_HEAD}


def _skip_encryption(object_number: int, data: bytes) -> bytes:
    return data


def _group_consecutive_numbers(numbers: Collection[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for number in sorted(numbers):
        if number - 1 not in numbers:
            groups.append([])
        groups[-1].append(number)
    return groups
