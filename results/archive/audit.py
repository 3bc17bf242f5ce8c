"""Verification that an archive is unmodified and consistent."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import Source, load_document
from pdfprobe.core.model.report import Record
from pdfprobe.results.archive.chain import resolve_archive_link
from pdfprobe.results.archive.checksums import compute_archive_digest, verify_checksums
from pdfprobe.results.archive.consistency import iter_inconsistencies
from pdfprobe.results.archive.layout import (
    CHECKSUMS_FILE,
    RUN_FILE,
    SIGNATURE_FILE,
    require_archive_directory,
)
from pdfprobe.results.archive.load import read_record, read_unverified_archive
from pdfprobe.results.archive.signatures import find_signature_problem, has_signature
from pdfprobe.results.baseline_matching import list_report_inputs
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.run_results import RunResults


class AuditResult(Record, frozen=True):
    """The output of `audit --format json`."""

    passed: bool
    digest: str | None
    """Identifies the archive and every archive before it. Null unless the audit passed."""
    problems: tuple[str, ...]
    """Each starts with the name of the file at fault."""
    files: int
    documents: int
    nights: int
    """The number of previous archives that were verified."""
    inputs: int
    added: tuple[str, ...] = ()
    """The files of the corpus that the archive does not have. They are not problems."""
    signed: int = 0
    """The number of verified archives, including this one, that have a valid signature."""

    def __bool__(self) -> bool:
        return self.passed


class _ChainEntry(NamedTuple):
    archive: Path
    is_signed: bool
    """The value in its `run.json`."""


def verify_archive(
    archive: Path,
    corpus: Sequence[Source] | None,
    depth: int | None,
    *,
    allowed_signers: Path | None = None,
    expected_digest: str | None = None,
) -> AuditResult:
    """Verify `archive`, `depth` previous archives (None for all), and the inputs in `corpus`."""
    require_archive_directory(archive)
    checksums, problems = verify_checksums(archive)
    document_count = input_count = 0
    chain: list[_ChainEntry] = []
    added_names: list[str] = []
    if not problems:
        try:
            results = read_unverified_archive(archive)
            document_count = results.sweep.documents
            problems.extend(iter_inconsistencies(archive, results, checksums))
            chain, chain_problems = _verify_chain(archive, results.run, depth)
            problems += chain_problems
            if expected_digest and (digest := compute_archive_digest(archive)) != expected_digest:
                problems.append(
                    f"{archive / CHECKSUMS_FILE}: its digest is {digest}, not that of --digest"
                )
            if corpus is not None:
                input_count, input_problems, added_names = _verify_inputs(results, corpus)
                problems += input_problems
        except UsageError as error:
            # An invalid file is a failed audit, not a usage error.
            problems.append(str(error))
    signed_count, signature_problems = _verify_signatures(chain, allowed_signers)
    problems += signature_problems
    return AuditResult(
        passed=not problems,
        digest=None if problems else compute_archive_digest(archive),
        problems=tuple(problems),
        files=len(checksums),
        documents=document_count,
        nights=len(chain[1:]),
        inputs=input_count,
        added=tuple(added_names),
        signed=signed_count,
    )


def _verify_signatures(
    chain: Sequence[_ChainEntry], allowed_signers: Path | None
) -> tuple[int, list[str]]:
    """Verify the signatures of `chain`, newest first. Return the valid count and the problems."""
    valid_count = 0
    problems = []
    follows_signed_run = False
    for entry in reversed(chain):
        path = entry.archive / SIGNATURE_FILE
        if has_signature(entry.archive):
            follows_signed_run = True
            if problem := find_signature_problem(entry.archive, allowed_signers):
                problems.append(problem)
            else:
                valid_count += 1
        elif entry.is_signed:
            problems.append(f"{path}: missing, but {RUN_FILE} states that the run was signed")
        elif allowed_signers and follows_signed_run:
            problems.append(f"{path}: missing, but an earlier archive is signed")
        elif allowed_signers and entry is chain[0]:
            problems.append(f"{path}: missing, but --allowed-signers requires a signed archive")
    return valid_count, problems


def _verify_chain(
    archive: Path, run: RunInfo, depth: int | None
) -> tuple[list[_ChainEntry], list[str]]:
    """Return `archive` and the previous ones up to the first bad one, and its problems."""
    chain = [_ChainEntry(archive, run.is_signed)]
    while run.previous and len(chain) - 1 != depth:
        run_path = archive / RUN_FILE
        archive = resolve_archive_link(run.previous, archive)
        if not archive.is_dir():
            problem = (
                f"{archive}: missing, but {run_path} names it as the previous archive; "
                f"if it was removed on purpose, use --depth {len(chain) - 1}"
            )
            return chain, [problem]
        _, problems = verify_checksums(archive)
        if problems:
            return chain, problems
        if compute_archive_digest(archive) != run.previous.digest:
            problem = f"{archive / CHECKSUMS_FILE}: does not match previous.digest in {run_path}"
            return chain, [problem]
        run = read_record(archive / RUN_FILE, RunInfo)
        chain.append(_ChainEntry(archive, run.is_signed))
    return chain, []


def _verify_inputs(
    results: RunResults, corpus: Sequence[Source]
) -> tuple[int, list[str], list[str]]:
    """Look up each archived input in `corpus` by name, then by hash.

    Return the number of inputs, the problems, and the names of the additional files in `corpus`.
    """
    max_input = int(results.run.limits.get("max_input", 0))
    inputs_by_name = {source.name: load_document(source, max_input).input for source in corpus}
    hashes = {document.sha256 for document in inputs_by_name.values() if document.sha256}
    archived_inputs = []
    problems = []
    for report in results.iter_reports():
        for archived_input in list_report_inputs(report):
            archived_inputs.append(archived_input)
            name = archived_input.name
            if name in inputs_by_name:
                if inputs_by_name[name] != archived_input:
                    problems.append(f"{name}: not the file that was probed")
            elif archived_input.sha256 not in hashes:
                problems.append(f"{name}: not in the corpus")
    archived_names = {document.name for document in archived_inputs}
    # A file with an archived hash is a renamed input only if that input's name is gone.
    renamed_hashes = {
        document.sha256 for document in archived_inputs if document.name not in inputs_by_name
    } - {None}
    added_names = [
        name
        for name, document in sorted(inputs_by_name.items())
        if name not in archived_names and document.sha256 not in renamed_hashes
    ]
    return len(archived_inputs), problems, added_names
