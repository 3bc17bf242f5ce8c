"""Runs that are built in memory from the stored archive, without any engine."""

from msgspec.structs import replace

from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.archive.layout import TOP_LEVEL_NAMES
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.archive.staging import stage_directory
from pdfprobe.results.archive.write import write_archive
from pdfprobe.results.run_results import RunResults
from support import ROOT

STORED_RUN = open_archive(ROOT / "tests/stored/v1/archive")
STORED_REPORTS = list(STORED_RUN.iter_reports())


def make_run(reports=STORED_REPORTS, baseline=None, **run_fields):
    """Return a run with `reports`, whose `run.json` has `run_fields`."""
    reports = sorted(reports, key=lambda report: report.input.name)
    return RunResults(
        sweep=aggregate_reports(STORED_RUN.sweep, reports, baseline),
        run=replace(STORED_RUN.run, **{"previous": None} | run_fields),
        iter_reports=lambda: iter(reports),
        iter_evidence=lambda: iter(()),
        baseline=baseline,
    )


def store_run(path, results, sign_key=None):
    """Write `results` as an archive without HTML, and return `path`."""
    with stage_directory(path, TOP_LEVEL_NAMES) as staging:
        write_archive(staging, results, lambda *_: (), sign_key)
    return path


def replace_input(report, **fields):
    return replace(report, input=replace(report.input, **fields))
