"""Expected files: reading them, making a side of them, and judging engines against that side."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import replace

from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.errors import UsageError
from pdfprobe.core.isolation.judge_messages import AlignmentResponse
from pdfprobe.core.model.report import Failure, Observation
from pdfprobe.core.model.scores import EXPECTED_LIBRARY, EXPECTED_SIDE
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.judging import Judgement
from pdfprobe.core.pipeline.observation import ObservationHandle, PendingObservation
from pdfprobe.core.pipeline.references import ReferenceRun
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.scoring import run_scoring_step
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.domain_spec import DomainSpec
from pdfprobe.core.plugins.spool import MAX_SPOOL_BYTES, OutputLimit, Spool
from pdfprobe.core.user_files import read_user_text

MAX_EXPECTED_FILE_BYTES = 64 << 20


def read_expected_pages(path: Path, domain: DomainSpec) -> list[Any]:
    """Return the pages in an expected file. Raise UsageError with `path` if it is invalid."""
    assert domain.parse_expected
    text = read_user_text(path, MAX_EXPECTED_FILE_BYTES)
    if _is_utf16_without_bom(text):
        raise UsageError(f"{path}: UTF-16 or UTF-32, not UTF-8; save it as UTF-8")
    try:
        pages = list(domain.parse_expected(text))
        if not pages:
            raise ValueError("expected at least one page")
        _sign_pages(domain, pages, Options(), Spool(None, MAX_SPOOL_BYTES, lambda: None))
    except (ValueError, TypeError, OutputLimit, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    return pages


class ExpectedSide(Struct, frozen=True):
    """The pages of an expected file, signed as if an adapter had returned them."""

    domain: str
    pages: Sequence[Any]
    max_pages: int | None
    name: str = EXPECTED_SIDE

    def has_domain(self, domain: str) -> bool:
        return domain == self.domain

    def start_observation(
        self, collector: ObservationCollector, domain: str, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        config = collector.workspace.context.config
        content_path = collector.workspace.allocate_path()
        with content_path.open("wb") as file:
            spool = Spool(file, MAX_SPOOL_BYTES, lambda: None)
            options = dataclasses.replace(config.options, max_pages=self.max_pages, password=None)
            signed = _sign_pages(config.catalog[domain], self.pages, options, spool)
        observation = Observation(
            engine=self.name,
            status="ok",
            signature=signed.signature,
            pages=None if signed.pages is None else tuple(map(dict, signed.pages)),
            summary=None if signed.summary is None else dict(signed.summary),
        )
        return lambda: ObservationHandle(
            observation=observation, library=EXPECTED_LIBRARY, content_path=content_path
        )


def collect_expected(
    scope: JobScope, domain: str, answers: Sequence[ObservationHandle]
) -> ObservationHandle | None:
    """Return the job's expected answer in `domain`, with the page breaks of `answers`."""

    def collect_pages(pages: Sequence[Any], max_pages: int | None) -> ObservationHandle:
        [handle] = scope.collect_observations([ExpectedSide(domain, pages, max_pages)], domain)
        return handle

    if domain not in scope.job.expected_pages:
        return None
    pages = scope.job.expected_pages[domain]
    if answers and scope.config.catalog[domain].aligns_expected:
        # Cut to one page, a file would appear to have no page breaks.
        whole_file = collect_pages(pages, max_pages=None)
        if alignment := _align_expected(scope, domain, [whole_file, *answers]):
            pages = alignment.pages
    return collect_pages(pages, scope.config.options.max_pages)


def judge_against_expected(
    scope: JobScope, domain: str, expected: ObservationHandle, answers: Sequence[ObservationHandle]
) -> Judgement:
    """Judge each of `answers` against `expected` alone, and name it as the outlier."""
    judge_pair = partial(
        scope.judge_answers,
        domain,
        exact=scope.config.is_exact(domain),
        preferred_references=scope.config.engines,
    )
    judgements = map_concurrently(judge_pair, [[expected, answer] for answer in answers])
    entries = [
        replace(entry, finding=replace(entry.finding, outliers=(answer.name,)))
        for answer, judgement in zip(answers, judgements, strict=True)
        for entry in judgement.findings
    ]
    entries.sort(key=lambda entry: entry.finding.page or 0)
    return Judgement(tuple(entries))


def _align_expected(
    scope: JobScope, domain: str, answers: Sequence[ObservationHandle]
) -> AlignmentResponse | None:
    """Run `align_expected`, and again if it requests references. Return None if it fails."""

    def run_alignment(references: Sequence[ReferenceRun]) -> AlignmentResponse | None:
        value = run_scoring_step(scope, domain, "align_expected", answers, references)
        return None if isinstance(value, Failure) else convert(value, AlignmentResponse)

    alignment = run_alignment(())
    if not alignment or not alignment.reference_requests:
        return alignment
    return run_alignment(
        scope.run_reference_requests(alignment.reference_requests, answers, scope.config.engines)
    )


def _sign_pages(domain: DomainSpec, pages: Sequence[Any], options: Options, spool: Spool) -> Signed:
    return domain.sign(lambda *_: pages, b"", options, spool)


def _is_utf16_without_bom(text: str) -> bool:
    """Return whether NUL fills most even or most odd positions, but not both."""
    shares = [part.count("\0") / len(part) for part in (text[0::2], text[1::2]) if part]
    return len(shares) == 2 and max(shares) > 1 / 2 >= min(shares)
