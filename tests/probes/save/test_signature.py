"""Tests of the output stream and the signature of the `save` domain."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path

import pytest

from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import OutputLimit, Spool, SpoolError
from pdfprobe.probes.save import signature as save

UNBUFFERED_WRITE_BYTES = 200_000
"""More than the output stream buffers, so that the write itself raises the error."""


def compute_signature(write_output, spool_file=None, max_output=1 << 20):
    """Return the signature of an adapter that calls `write_output` with its output stream."""
    spool = Spool(spool_file, max_output, lambda: None)
    return save.sign(lambda pdf, options, out: write_output(out), b"", Options(), spool).signature


def test_signature_is_the_hash_and_length_of_the_spooled_bytes():
    chunk, chunk_count = b"abc", 100_000

    def write_chunks(out):
        assert out.writable() and not out.seekable() and not hasattr(out, "name")
        for index in range(chunk_count):
            assert out.tell() == len(chunk) * index
            out.write(chunk)

    spool_file, content = io.BytesIO(), chunk * chunk_count
    signature = compute_signature(write_chunks, spool_file)
    assert signature == f"{hashlib.sha256(content).hexdigest()}:{len(content)}"
    assert spool_file.getvalue() == content


def test_adapter_may_close_the_stream():
    def write_and_close(out):
        with out:
            out.write(b"abc")

    assert compute_signature(write_and_close).endswith(":3")


def test_output_limit_is_inclusive():
    assert compute_signature(lambda out: out.write(bytes(10)), max_output=10).endswith(":10")
    with pytest.raises(OutputLimit):
        compute_signature(lambda out: out.write(bytes(11)), max_output=10)


def write_and_suppress_error(out):
    with suppress(BaseException):
        out.write(bytes(UNBUFFERED_WRITE_BYTES))


def write_and_wrap_error(out):
    try:
        out.write(bytes(UNBUFFERED_WRITE_BYTES))
    except BaseException as error:
        raise RuntimeError("cannot write") from error


@pytest.mark.parametrize("write_output", [write_and_suppress_error, write_and_wrap_error])
def test_output_limit_is_raised_even_if_the_adapter_catches_it(write_output):
    with pytest.raises(OutputLimit):
        compute_signature(write_output, max_output=1000)


@pytest.mark.parametrize("write_output", [write_and_suppress_error, write_and_wrap_error])
def test_spool_error_is_raised_even_if_the_adapter_catches_it(write_output):
    with Path(__file__).open("rb") as read_only_file, pytest.raises(SpoolError):
        compute_signature(write_output, read_only_file)


def test_empty_output_is_an_error():
    with pytest.raises(ValueError, match="wrote nothing"):
        compute_signature(lambda out: b"returned instead")
