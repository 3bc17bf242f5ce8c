"""The `pdf_snapshot` fixture. Every pytest run loads this module, so its imports are lazy."""

import io
import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import pytest

if TYPE_CHECKING:
    from pdfprobe.commands.options import ProbeOptions
    from pdfprobe.core.model.report import Report
    from pdfprobe.corpus.discovery import DocumentInput

_UPDATE_FLAG = "--pdf-snapshot-update"
_RULES_INI_KEY = "pdf_snapshot_rules"
_SNAPSHOT_DIRECTORY_PATTERN = "__pdf_snapshots__/*"
_PARTIAL_RUN_OPTIONS = (
    "keyword",
    "markexpr",
    "deselect",
    "lf",
    "stepwise",
    "collectonly",
    "setuponly",
    "setupplan",
)


class _SnapshotUse(TypedDict):
    """One call of the fixture. It travels in a test report, since xdist runs tests elsewhere."""

    path: str
    was_written: bool
    mask_matches: list[tuple[str, bool]]


_USES_KEY = pytest.StashKey[list[_SnapshotUse]]()
_USES_ATTRIBUTE = "pdf_snapshot_uses"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pdfprobe").addoption(
        _UPDATE_FLAG,
        action="store_true",
        help="Store the PDF snapshots that are missing or differ.",
    )
    parser.addini(_RULES_INI_KEY, "The rules file for PDF snapshots that name none.")


@pytest.fixture
def pdf_snapshot(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> PdfSnapshot:
    """Return a function that compares a PDF with the test's snapshot, as `pdfprobe pair` does."""
    return PdfSnapshot(request.node, tmp_path_factory)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "teardown" and _USES_KEY in item.stash:
        setattr(report, _USES_ATTRIBUTE, item.stash[_USES_KEY])
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, exitstatus: int) -> None:
    config = terminalreporter.config
    reports = [
        report
        for reports in terminalreporter.stats.values()
        for report in reports
        if isinstance(report, pytest.TestReport | pytest.CollectReport)
    ]
    uses: list[_SnapshotUse] = [
        use for report in reports for use in getattr(report, _USES_ATTRIBUTE, ())
    ]

    def write_section(title: str, lines: Sequence[object]) -> None:
        terminalreporter.write_sep("-", f"{title}: {len(lines)}")
        for line in lines:
            terminalreporter.write_line(str(line))

    if config.getoption(_UPDATE_FLAG):
        written_paths = {use["path"] for use in uses if use["was_written"]}
        write_section("PDF snapshots written", sorted(written_paths))
    if mask_matches := [match for use in uses for match in use["mask_matches"]]:
        from pdfprobe.commands.pair.snapshot_summary import iter_mask_lines

        write_section("PDF snapshot masks", list(iter_mask_lines(mask_matches)))
    if _is_complete_run(terminalreporter, exitstatus):
        used_paths = {Path(use["path"]) for use in uses}
        if unused_paths := _find_unused_snapshots(config, reports, used_paths):
            write_section("PDF snapshots that no test used", unused_paths)


def _is_complete_run(reporter: pytest.TerminalReporter, exit_status: int) -> bool:
    """Return whether every test of every collected file was run."""
    config = reporter.config
    if exit_status == pytest.ExitCode.TESTS_FAILED:
        has_finished = not config.getoption("maxfail")
    else:
        has_finished = exit_status == pytest.ExitCode.OK
    is_filtered = (
        "deselected" in reporter.stats
        or any(config.getoption(option, None) for option in _PARTIAL_RUN_OPTIONS)
        or any("::" in str(argument) for argument in config.args)
    )
    return has_finished and not is_filtered


def _find_unused_snapshots(
    config: pytest.Config,
    reports: Sequence[pytest.TestReport | pytest.CollectReport],
    used_paths: set[Path],
) -> list[Path]:
    unfinished_ids_by_name: dict[str, set[str]] = {}
    for report in reports:
        node_ids = unfinished_ids_by_name.setdefault(report.fspath, set())
        if not report.passed:
            node_ids.add(report.nodeid)
    unfinished_ids_by_file = {
        config.rootpath / name: node_ids for name, node_ids in unfinished_ids_by_name.items()
    }
    directories = [
        directory
        for directory in {test_file.parent for test_file in unfinished_ids_by_file}
        if any(directory.glob(_SNAPSHOT_DIRECTORY_PATTERN))
    ]
    if not directories:
        return []
    from pdfprobe.commands.pair.snapshot_summary import find_unused_snapshots

    return find_unused_snapshots(directories, unfinished_ids_by_file, used_paths)


class PdfSnapshot:
    """The snapshots of one test."""

    def __init__(self, test: pytest.Item, tmp_path_factory: pytest.TempPathFactory):
        self._test = test
        self._tmp_path_factory = tmp_path_factory
        self._used_paths: set[Path] = set()
        self._unnamed_count = 0

    def __call__(
        self,
        pdf: DocumentInput | io.BytesIO,
        name: str | None = None,
        **options: Unpack[ProbeOptions],
    ) -> Report:
        """Fail unless `pdf`, a path or bytes, matches. `options` are those of `pdfprobe.pair`."""
        __tracebackhide__ = True
        from pdfprobe.commands.pair.snapshot import check_snapshot, update_snapshot
        from pdfprobe.commands.pair.snapshot_summary import list_mask_matches

        path, data = self._claim_path(name), _read_pdf(pdf)
        use = _SnapshotUse(path=str(path), was_written=False, mask_matches=[])
        self._test.stash.setdefault(_USES_KEY, []).append(use)
        options = self._get_default_options() | options
        hint = ""
        if self._test.config.getoption(_UPDATE_FLAG):
            result = update_snapshot(path, data, options)
        else:
            result = check_snapshot(
                path, data, options, lambda: self._tmp_path_factory.mktemp("pdf")
            )
            hint = f"\nIf the new PDF is right, store it with {_UPDATE_FLAG}"
        if result.report is None:
            raise AssertionError(result.failure_message + hint)
        use["was_written"] = result.was_written
        use["mask_matches"] = list_mask_matches(result.report)
        return result.report

    def _claim_path(self, name: str | None) -> Path:
        from pdfprobe.commands.pair.snapshot import get_snapshot_path

        if name is None:
            self._unnamed_count += 1
            name = str(self._unnamed_count) if self._unnamed_count > 1 else None
        # The node id is not used, because it depends on the root directory and on xdist's groups.
        names = [node.name for node in self._test.listchain() if isinstance(node, pytest.Class)]
        names.append(self._test.name)
        if name is not None:
            names.append(name)
        path = get_snapshot_path(self._test.path, names)
        if path in self._used_paths:
            raise ValueError(f"this test has two snapshots named {name!r}")
        self._used_paths.add(path)
        return path

    def _get_default_options(self) -> ProbeOptions:
        config = self._test.config
        rules = config.getini(_RULES_INI_KEY)
        base_directory = config.inipath.parent if config.inipath else Path()
        # Under xdist, the other workers use the remaining cores.
        jobs = 1 if hasattr(config, "workerinput") else None
        return {"rules": base_directory / rules if rules else None, "jobs": jobs}


def _read_pdf(pdf: DocumentInput | io.BytesIO) -> bytes:
    if isinstance(pdf, str | os.PathLike):
        return Path(pdf).read_bytes()
    if isinstance(pdf, io.BytesIO):
        return pdf.getvalue()
    if isinstance(pdf, bytes | bytearray | memoryview):
        return bytes(pdf)
    raise TypeError(f"pdf_snapshot takes a path, bytes or BytesIO, not {type(pdf).__name__}")
