"""`replay`: compares the installed engines with the observations in an archive."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput, run_batch
from pdfprobe.commands.inputs import are_single_documents, get_path_strings, select_sources
from pdfprobe.commands.replay.config import (
    ArchiveHeader,
    apply_archived_options,
    build_replay_config,
    read_archive_header,
)
from pdfprobe.commands.replay.defaults import read_defaults
from pdfprobe.commands.replay.matching import RecordMatches, match_records
from pdfprobe.commands.replay.record_index import index_records
from pdfprobe.commands.replay.strategy import ReplayStrategy
from pdfprobe.commands.session import Session
from pdfprobe.commands.version_changes import mark_standing_errors
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.model.report import EngineInfo, Input, Report
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.archive.checksums import describe_alteration
from pdfprobe.results.archive.layout import DOCUMENTS_FILE
from pdfprobe.results.archived_sides import ARCHIVED_SUFFIX
from pdfprobe.results.clusters import list_representative_findings
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import EngineCounts, FilledRecords, Sweep
from pdfprobe.results.run_results import RunResults


def run_replay(
    session: Session,
    archive: Path,
    inputs: Sequence[DocumentInput] | None,
    *,
    defaults: Path | Mapping[str, Any] | None = None,
    out: Path | None = None,
) -> RunResults:
    """Replay `archive` on its documents among `inputs`, or among the built-in corpus for None."""
    header = read_archive_header(archive)
    sources = select_sources(session, inputs)
    default_values = {} if defaults is None else read_defaults(defaults)
    session = apply_archived_options(session, archive, header)
    config = build_replay_config(session, header)
    index = index_records(archive / DOCUMENTS_FILE, header.options, default_values)
    # The intact records of a damaged archive are still compared, but the run fails.
    if alteration := describe_alteration(archive):
        session.add_notice(alteration)
    matches = match_records(sources, index, config, default_values)
    archived_domains = {domain for domain, _ in matches.coverage}
    for domain in session.options.domains:
        if index.coverage and domain not in archived_domains:
            raise UsageError(f"no selected engine has the domain {domain!r} in the archive")
    if not matches.items and inputs is None:
        session.add_notice("the archive is not of the built-in corpus; name its documents after it")

    def extend_run_info(run_info: RunInfo, _: BatchOutput) -> RunInfo:
        flags = ("--defaults", escape_filename(str(defaults))) if isinstance(defaults, Path) else ()
        return replace(
            run_info, replayed=escape_filename(str(archive)), flags=(*run_info.flags, *flags)
        )

    results = _ReplayResults(
        session,
        header,
        matches,
        default_values,
        is_selection=are_single_documents(inputs, sources),
        is_archive_altered=alteration is not None,
    )
    batch = Batch(
        mode="replay",
        config=config,
        strategy=ReplayStrategy(),
        items=matches.items,
        paths=get_path_strings(inputs),
        output_directory=out,
        extend_report=results.extend_report,
        extend_summary=results.extend_summary,
        extend_run_info=extend_run_info,
    )
    return run_batch(session, batch)


class _ReplayResults(Struct, frozen=True):
    """Adds the archived sides and the unmatched records to the results of a batch."""

    session: Session
    header: ArchiveHeader
    matches: RecordMatches
    defaults: dict[str, Any]
    is_selection: bool
    is_archive_altered: bool

    def extend_report(self, report: Report, inputs: Sequence[Input]) -> Report:
        report = mark_standing_errors(report, inputs)
        return replace(report, engines=self._add_archived_sides(report.engines))

    def extend_summary(self, summary: Sweep, output: BatchOutput) -> Sweep:
        if self.matches.items:
            self._report_new_domains(output)
        sides = self._add_archived_sides([engine.info for engine in output.engines])
        return replace(
            summary,
            engines=tuple(EngineCounts(side.name, side.version) for side in sides),
            unprobed={
                reason: tuple(names) for reason, names in sorted(self.matches.unprobed.items())
            },
            is_selection=self.is_selection or UNSET,
            is_archive_altered=self.is_archive_altered or UNSET,
            filled=self._list_filled_records(output),
        )

    def _add_archived_sides(self, engines: Sequence[EngineInfo]) -> tuple[EngineInfo, ...]:
        archived_versions = {engine.name: engine.version for engine in self.header.engines}
        sides: list[EngineInfo] = []
        for engine in engines:
            sides += (
                EngineInfo(engine.name + ARCHIVED_SUFFIX, archived_versions[engine.name]),
                engine,
            )
        return tuple(sides)

    def _list_filled_records(self, output: BatchOutput) -> FilledRecords | None:
        """Return the records that the defaults completed, and report the fields still missing."""
        filled_names, missing_fields = [], set()
        for item, result in output.store:
            findings = [
                finding
                for domain in result.domains
                for finding in list_representative_findings(domain)
            ]
            kinds = {finding.kind for finding in findings}
            if "lacks_field" in kinds:
                missing_fields |= {
                    finding.field or "" for finding in findings if finding.kind == "lacks_field"
                }
            elif "filled" in kinds or item.name in self.matches.filled_names:
                filled_names.append(item.name)
        if missing_fields:
            names = ", ".join(sorted(missing_fields))
            self.session.add_notice(f"some records lack {names}; --defaults FILE can fill them in")
        return FilledRecords(self.defaults, tuple(filled_names)) if self.defaults else None

    def _report_new_domains(self, output: BatchOutput) -> None:
        for engine in output.engines:
            for domain in output.config.domains:
                is_archived = (domain, engine.name) in self.matches.coverage
                is_explicit = domain in engine.adapter.explicit_domains
                if domain in engine.metadata.domains and not is_archived and not is_explicit:
                    self.session.add_notice(
                        f"{engine.name} has the domain {domain}, but not in the archive"
                    )
