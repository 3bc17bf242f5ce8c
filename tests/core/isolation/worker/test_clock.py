"""`shift_clock` cannot be undone, so it runs in a subprocess."""

import json
import os
import subprocess
import sys

import pytest

OFFSET_SECONDS = 10 * 24 * 3600
TOLERANCE_SECONDS = 600
SCRIPT = """
import calendar, json, logging, pickle, sys, time
from datetime import UTC, date, datetime

from pdfprobe.core.isolation.worker.clock import shift_clock

real_time, monotonic_time = time.time(), time.monotonic()
datetime.now()
shift_clock(int(sys.argv[1]))

class Formatter(logging.Formatter):
    converter = time.gmtime

def parse_time(text):
    return calendar.timegm(time.strptime(text))

timestamps = {
    "time": time.time(),
    "time_ns": time.time_ns() / 1e9,
    "clock_gettime": time.clock_gettime(time.CLOCK_REALTIME),
    "clock_gettime_ns": time.clock_gettime_ns(time.CLOCK_REALTIME) / 1e9,
    "gmtime": calendar.timegm(time.gmtime()),
    "localtime": calendar.timegm(time.localtime(None)),
    "ctime": parse_time(time.ctime()),
    "asctime": parse_time(time.asctime()),
    "strftime": parse_time(time.strftime("%a %b %d %H:%M:%S %Y")),
    "now": datetime.now().timestamp(),
    "now with tz": datetime.now(tz=UTC).timestamp(),
    "utcnow": datetime.utcnow().timestamp(),
    "datetime.today": datetime.today().timestamp(),
    "class attribute": calendar.timegm(Formatter().converter()),
}
assert (date.today() - date.fromtimestamp(real_time)).days >= 10
assert time.strftime("%Y", time.gmtime(0)) == "1970"
assert time.clock_gettime(time.CLOCK_MONOTONIC) - monotonic_time < 600
assert type(pickle.loads(pickle.dumps(datetime.now()))) is datetime
print(json.dumps({name: timestamp - real_time for name, timestamp in timestamps.items()}))
"""


def test_every_wall_clock_function_is_shifted_and_nothing_else():
    output = subprocess.check_output(
        [sys.executable, "-Pc", SCRIPT, str(OFFSET_SECONDS)], env=os.environ | {"TZ": "UTC"}
    )
    offsets = json.loads(output)
    assert offsets == pytest.approx(dict.fromkeys(offsets, OFFSET_SECONDS), abs=TOLERANCE_SECONDS)
