"""Give the same PDF to several engines and report where they differ.

Names are imported on first use, so that a worker, a plugin and `--help` pay only for their own.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pdfprobe.calls import (
        check_adapter,
        compare,
        compare_once,
        compare_probes,
        diff,
        pair,
        probe,
        records,
        replay,
        sweep,
    )
    from pdfprobe.core.comparison.pages import Page, judge_pages
    from pdfprobe.core.errors import ProbeError, UsageError
    from pdfprobe.core.model.report import Finding, Report
    from pdfprobe.core.plugins.case import Case, Difference, Exhibit, Judged, ReferenceRequest
    from pdfprobe.core.plugins.contract import (
        Crash,
        Domain,
        Engine,
        Extension,
        Options,
        PasswordError,
        Signed,
        Unsupported,
    )
    from pdfprobe.core.plugins.hookspecs import hookimpl
    from pdfprobe.core.plugins.signing import sign_json_pages
    from pdfprobe.core.plugins.spool import Spool
    from pdfprobe.engines.external.fingerprint import fingerprint_of
    from pdfprobe.engines.external.program import Program
    from pdfprobe.engines.summary.graph import read_graph
    from pdfprobe.engines.summary.objects import Objects
    from pdfprobe.engines.summary.walker import FIELDS, summarize
    from pdfprobe.results.archive.reader import Archive, load_archive
    from pdfprobe.results.finding_rows import FindingRow
    from pdfprobe.results.formats.sweep import Sweep

_NAMES_BY_MODULE = {
    "calls": (
        "check_adapter",
        "compare",
        "compare_once",
        "compare_probes",
        "diff",
        "replay",
        "pair",
        "probe",
        "records",
        "sweep",
    ),
    "core.plugins.case": ("Case", "Difference", "Exhibit", "Judged", "ReferenceRequest"),
    "core.plugins.contract": (
        "Crash",
        "Domain",
        "Engine",
        "Extension",
        "Options",
        "PasswordError",
        "Signed",
        "Unsupported",
    ),
    "core.errors": ("ProbeError", "UsageError"),
    "core.plugins.hookspecs": ("hookimpl",),
    "core.comparison.pages": ("Page", "judge_pages"),
    "core.model.report": ("Finding", "Report"),
    "core.plugins.signing": ("sign_json_pages",),
    "core.plugins.spool": ("Spool",),
    "results.archive.reader": ("Archive", "load_archive"),
    "results.finding_rows": ("FindingRow",),
    "results.formats.sweep": ("Sweep",),
    "engines.external.fingerprint": ("fingerprint_of",),
    "engines.summary.graph": ("read_graph",),
    "engines.summary.objects": ("Objects",),
    "engines.external.program": ("Program",),
    "engines.summary.walker": ("FIELDS", "summarize"),
}

__all__ = [
    "FIELDS",
    "Archive",
    "Case",
    "Crash",
    "Difference",
    "Domain",
    "Engine",
    "Exhibit",
    "Extension",
    "Finding",
    "FindingRow",
    "Judged",
    "Objects",
    "Options",
    "Page",
    "PasswordError",
    "ProbeError",
    "Program",
    "ReferenceRequest",
    "Report",
    "Signed",
    "Spool",
    "Sweep",
    "Unsupported",
    "UsageError",
    "check_adapter",
    "compare",
    "compare_once",
    "compare_probes",
    "diff",
    "fingerprint_of",
    "hookimpl",
    "judge_pages",
    "load_archive",
    "pair",
    "probe",
    "read_graph",
    "records",
    "replay",
    "sign_json_pages",
    "summarize",
    "sweep",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"pdfprobe.{module}"), name)
        raise AttributeError(f"module 'pdfprobe' has no attribute {name!r}")

    def __dir__():
        return __all__
