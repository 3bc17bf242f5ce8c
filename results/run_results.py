"""The input of every report format."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from pdfprobe.core.model.report import Report
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.evidence import EvidenceLine
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Sweep


class RunResults(Struct, frozen=True):
    """The results of a run that has just finished, or that was loaded from an archive."""

    sweep: Sweep
    run: RunInfo
    iter_reports: Callable[[], Iterator[Report]]
    """Streams the reports, ordered by document name."""
    iter_evidence: Callable[[], Iterator[EvidenceLine]]
    """Streams the evidence index, in the order of the reports."""
    archive: Path | None = None
    baseline: Baseline | None = None
