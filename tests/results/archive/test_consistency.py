import msgspec
import pytest
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from pdfprobe.results.archive.consistency import find_differing_keys
from pdfprobe.results.formats.sweep import Alert, EngineCounts, Sweep
from support import ROOT

STORED_SWEEP = msgspec.json.decode(
    (ROOT / "tests/stored/v1/archive/sweep.json").read_bytes(), type=Sweep
)


class ExtendedEngineCounts(EngineCounts, frozen=True):
    score: int | UnsetType = UNSET


class ExtendedSweep(Sweep, frozen=True, kw_only=True):
    """`sweep.v1` as a later release might extend it."""

    score: int | UnsetType = UNSET


def make_extended_sweep(score, failures=0):
    engines = (ExtendedEngineCounts("a", "1", failures=failures, score=score),)
    return ExtendedSweep(**asdict(STORED_SWEEP) | {"engines": engines}, score=score)


@pytest.mark.parametrize(
    ("alert_names", "expected_keys"),
    [
        (["summary_mismatch", "distribution_drift"], []),
        (["summary_mismatch", "residual_nonzero"], ["alerts"]),
        (["summary_mismatch"], ["alerts"]),
    ],
)
def test_alerts_are_compared_by_name(alert_names, expected_keys):
    alerts = tuple(Alert(name, "reworded") for name in alert_names)
    assert find_differing_keys(STORED_SWEEP, replace(STORED_SWEEP, alerts=alerts)) == expected_keys


@pytest.mark.parametrize(
    ("stored", "expected_keys"),
    [
        (make_extended_sweep(score=UNSET), []),
        (make_extended_sweep(score=UNSET, failures=1), ["engines"]),
        (make_extended_sweep(score=2), ["engines", "score"]),
    ],
)
def test_later_key_is_compared_only_if_it_is_stored(stored, expected_keys):
    assert find_differing_keys(stored, make_extended_sweep(score=1)) == expected_keys
