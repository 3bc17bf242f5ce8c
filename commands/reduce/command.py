"""`reduce`: writes a smaller PDF with the same finding, and a script that reproduces it."""

import dataclasses
import os
from pathlib import Path

from pdfprobe.commands.reduce.model import Reduction
from pdfprobe.commands.reduce.remaining_content import find_remaining_content
from pdfprobe.commands.reduce.script import build_script
from pdfprobe.commands.reduce.script_source import ScriptGenerator
from pdfprobe.commands.reduce.search import Search
from pdfprobe.commands.reduce.target import (
    FindingFilter,
    Target,
    TrialResult,
    are_two_versions,
    run_trial,
)
from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.cluster_key import get_cluster_key
from pdfprobe.core.model.documents import BytesSource, Document, escape_filename, load_document
from pdfprobe.core.model.report import Finding
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.corpus.discovery import DocumentInput, find_document
from pdfprobe.results.archive.staging import replace_file

_MAX_LISTED_FINDINGS = 6
_MAX_VERIFIED_FILES = 4


class NotReduced(Exception):
    """There is no smaller file to write; the message gives the reason."""


def run_reduce(
    session: Session, pdf: DocumentInput, output: Path, finding_filter: FindingFilter, budget: float
) -> Reduction:
    """Reduce `pdf` for at most `budget` seconds, and write the result to `output`."""
    script_path = output.with_name(f"{output.stem}_repro.py") if output.name else output
    source = find_document(pdf)
    _check_output_paths(source.location, output, script_path)
    adapters = session.select_engines()
    config = session.build_config(adapters, exact_by_default=are_two_versions(adapters))
    document = load_document(source, config.limits.max_input)
    if document.rejection:
        raise UsageError(f"{source.name}: {document.rejection.message}")
    target = _select_target(session, config, document, finding_filter)

    # Candidates are of no use to a later run, and may be the plain text of an encrypted document.
    config = dataclasses.replace(config, domains=(target.original.domain,), cache_size=None)
    search_repeats = config.repeats if target.finding.kind == "unstable" else 1
    with ExecutionContext(dataclasses.replace(config, repeats=search_repeats)) as context:
        search = Search(context, target, document.data, session.listener.show_status)
        search.reduce_pdf(timeout=budget)
    candidates = [
        data for data in dict.fromkeys(search.checkpoints) if len(data) < len(document.data)
    ]
    if not candidates:
        raise NotReduced(_explain_failure(search))

    with ExecutionContext(config) as context:
        reduced, trial, finding = _verify_candidates(context, target, candidates, output)
        generator = ScriptGenerator(
            context=context,
            finding=finding,
            trial=trial,
            pdf_name=output.name,
            script_name=script_path.name,
        )
        script_source, script = build_script(generator, reduced.data)
        remaining_content = find_remaining_content(
            context, reduced.data, rewritten=search.rewritten
        )
        engines = context.load_engines(config.engines)
    if search.rewrite_error:
        session.add_notice(f"{search.rewrite_error}; only whole objects were cut from its bytes")
    _check_output_paths(source.location, output, script_path)
    replace_file(output, reduced.data)
    replace_file(script_path, script_source.encode())
    return Reduction(
        schema="reduction.v1",
        input=document.input,
        output=reduced.input,
        engines=tuple(engine.info for engine in engines),
        domain=trial.domain,
        before=target.finding,
        after=finding,
        rewritten=search.rewritten,
        decrypted=target.original.used_password and not trial.used_password,
        trials=search.trial_count,
        finished=not search.timed_out,
        remains=remaining_content,
        script=script,
    )


def _verify_candidates(
    context: ExecutionContext, target: Target, candidates: list[bytes], output: Path
) -> tuple[Document, TrialResult, Finding]:
    """Return the last of `candidates` that has the finding with all repeats."""
    for data in reversed(candidates[-_MAX_VERIFIED_FILES:]):
        document = load_document(BytesSource(escape_filename(output.name), data), len(data))
        trial = run_trial(context, document, target.original.domain, target.match)
        if finding := target.find_in_trial(trial):
            return document, trial, finding
    raise NotReduced("the smaller files had the finding once, but not in every repeat")


def _check_output_paths(input_path: str | None, *output_paths: Path) -> None:
    for path in output_paths:
        if (
            input_path
            and path.exists()
            and os.path.exists(input_path)
            and path.samefile(input_path)
        ):
            raise UsageError(f"{path} is the input, which `reduce` never changes")
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already; `reduce` never overwrites")
        if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            raise UsageError(f"{path.parent} is not a writable directory")


def _select_target(
    session: Session, config: RunConfig, document: Document, finding_filter: FindingFilter
) -> Target:
    """Return the first failing finding that matches. Later domains are not run."""
    other_filters: dict[str, None] = {}
    with ExecutionContext(config) as context:
        context.load_engines(config.engines)
        for domain in config.domains:
            session.listener.show_status(f"looking for a finding in {domain}")
            trial = run_trial(context, document, domain, finding_filter.match)
            for finding in trial.findings:
                if finding_filter.matches_finding(domain, finding):
                    return Target(finding, trial, finding_filter.match)
                other_filters[_format_filter_options(domain, finding)] = None
    if not other_filters:
        defect = f" ({document.defect.message})" if document.defect else ""
        subject = f" that concerns {finding_filter.match!r}" if finding_filter.match else ""
        raise NotReduced(
            f"no engine has a failing finding{subject} on {document.input.name}{defect}"
        )
    suggestions = list(other_filters)[:_MAX_LISTED_FINDINGS]
    if len(other_filters) > _MAX_LISTED_FINDINGS:
        suggestions.append(f"and {len(other_filters) - _MAX_LISTED_FINDINGS} more")
    raise NotReduced(f"no failing finding matches; there are: {'; '.join(suggestions)}")


def _format_filter_options(domain: str, finding: Finding) -> str:
    suspects = get_cluster_key(domain, finding).suspects
    options = {
        "-d": domain,
        "--kind": finding.kind,
        "--page": finding.page,
        "--field": finding.field,
        "--outlier": suspects[0] if suspects else None,
    }
    return " ".join(f"{flag} {value}" for flag, value in options.items() if value)


def _explain_failure(search: Search) -> str:
    if search.timed_out:
        cause = "no smaller file with the finding was found in time (--budget)"
    else:
        cause = "every smaller file that was tried has lost the finding"
    return f"{search.rewrite_error}; {cause}" if search.rewrite_error else cause
