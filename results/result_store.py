"""Spools the results of a batch to disk, and iterates over them in the order of their names."""

import os
import tempfile
import weakref
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from pdfprobe.core.errors import ProbeError
from pdfprobe.core.model.report import Input
from pdfprobe.core.pipeline.job import DocumentResult
from pdfprobe.core.pipeline.scheduler import CompletedItem, WorkItem

_MAX_MEMORY_BYTES = 8 << 20


class StoredItem(Struct):
    item: WorkItem
    inputs: tuple[Input, ...]
    job_key: str

    @property
    def name(self) -> str:
        """The name of the item's report."""
        return self.inputs[-1].name


class ResultStore:
    def __init__(self) -> None:
        self.items: list[StoredItem] = []
        self._file = tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._span_by_key: dict[str, tuple[int, int]] = {}
        self._decoder = msgspec.msgpack.Decoder(DocumentResult)

    def add_item(self, completed: CompletedItem) -> None:
        self.items.append(StoredItem(completed.item, completed.inputs, completed.job_key))
        if completed.job_result:
            self.put_result(completed.job_key, completed.job_result.result)

    def put_result(self, job_key: str, result: DocumentResult) -> None:
        data = msgspec.msgpack.encode(result)
        try:
            self._span_by_key[job_key] = self._file.seek(0, os.SEEK_END), self._file.write(data)
        except OSError as error:
            raise ProbeError(f"cannot write to the temporary directory: {error.strerror}") from None

    def __iter__(self) -> Iterator[tuple[StoredItem, DocumentResult]]:
        for stored_item in sorted(self.items, key=lambda stored_item: stored_item.name):
            offset, length = self._span_by_key[stored_item.job_key]
            self._file.seek(offset)
            yield stored_item, self._decoder.decode(self._file.read(length))
