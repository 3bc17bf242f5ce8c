"""The memory limit of a program counts what it uses, not what it reserves at startup."""

import shlex
import sys

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

PROGRAM = """
import json, mmap, sys, time

MAX_TOUCHED_BYTES = 256 << 20
reservation = mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE)

def use_reservation():
    for offset in range(0, MAX_TOUCHED_BYTES, mmap.PAGESIZE):
        reservation[offset] = 1
    time.sleep(30)

if sys.argv[1] == "use before hello":
    use_reservation()
print(json.dumps({"name": "runtime", "version": "1", "domains": ["text"]}), flush=True)
if sys.stdin.readline():
    if sys.argv[1] == "use after hello":
        use_reservation()
    print('{"page": "text"}\\n{"done": true}')
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limit needs Linux")


def get_observation(behavior, *, in_wrapper=False):
    command = [sys.executable, "-IS", str(write_file("runtime.py", PROGRAM)), behavior]
    if in_wrapper:
        command = ["sh", "-c", f"{shlex.join(command)}; exit"]
    report = pdfprobe.compare(
        simple_pdf(),
        engines=[f"exec:{shlex.join(command)}"],
        domains=["text"],
        repeats=2,
        max_memory="64M",
    )
    return report.domains[0].observations[0]


def test_a_reservation_above_the_limit_is_allowed(working_directory):
    assert get_observation("only reserve").status == "ok"


@pytest.mark.parametrize("in_wrapper", [False, True])
def test_using_the_reservation_is_a_memory_error(working_directory, in_wrapper):
    error = get_observation("use after hello", in_wrapper=in_wrapper).error
    assert error.type == "MemoryError"
    assert "--max-memory" in error.message


def test_exceeding_the_limit_at_startup_names_the_engine_and_the_limit(working_directory):
    with pytest.raises(pdfprobe.UsageError, match=rf"runtime\.py.*{64 << 20} bytes.*--max-memory"):
        get_observation("use before hello")
