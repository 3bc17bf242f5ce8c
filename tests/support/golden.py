"""Comparison with the JSON files in `tests/golden/expected`.

Users' archives and baselines hold these values, so a mismatch is a compatibility break. To add a
case, run its test with `PDFPROBE_TEST_RECORD_GOLDEN=1` in an environment with the last release.
"""

import json
import os

from support import ROOT

_EXPECTED_DIRECTORY = ROOT / "tests/golden/expected"


def assert_matches_golden(name, actual):
    """Assert that the JSON value `actual` equals the content of the golden file `name`."""
    path = _EXPECTED_DIRECTORY / f"{name}.json"
    if os.environ.get("PDFPROBE_TEST_RECORD_GOLDEN"):
        path.write_text(json.dumps(actual, indent=1, sort_keys=True) + "\n")
    assert actual == json.loads(path.read_text())
