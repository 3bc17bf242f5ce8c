"""The messages between the main process and a judge worker."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from pdfprobe.core.comparison.fields import FieldRule
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.report import Failure, Record
from pdfprobe.core.plugins.case import Answer, ReferenceRequest, ReferenceResult
from pdfprobe.core.plugins.contract import Domain
from pdfprobe.core.plugins.spool import SpooledPages

JUDGE_TASK = "pdfprobe.core.isolation.worker.judge_task"

type JudgeFunction = Literal["judge", "score", "align_expected"]


class AnswerMessage(Record, frozen=True):
    """An `Answer` whose content is given as the path of a spool file."""

    engine: str
    library: str
    signature: str
    pages: tuple[dict[str, Any], ...]
    summary: dict[str, Any] | None
    content: str | None

    def load_answer(self, report_progress: Callable[[], None] = lambda: None) -> Answer:
        content = SpooledPages(Path(self.content), report_progress) if self.content else None
        return Answer(self.engine, self.library, self.signature, self.pages, self.summary, content)


class ReferenceMessage(Record, frozen=True):
    """A `ReferenceResult` whose answers are messages."""

    request: ReferenceRequest
    referee: str | None
    input: AnswerMessage | None
    output: AnswerMessage | None
    failure: Failure | None
    decrypts: bool

    def load_result(self, report_progress: Callable[[], None] = lambda: None) -> ReferenceResult:
        return ReferenceResult(
            request=self.request,
            referee=self.referee,
            input=self.input.load_answer(report_progress) if self.input else None,
            output=self.output.load_answer(report_progress) if self.output else None,
            failure=self.failure,
            decrypts=self.decrypts,
        )


class JudgeRequest(Record, frozen=True, kw_only=True):
    """The data from which the worker builds a `Case`. It answers with a `JudgeResponse`."""

    domain: Domain
    answers: tuple[AnswerMessage, ...]
    references: tuple[ReferenceMessage, ...]
    rules_table: Mapping[str, Any]
    field_rules: tuple[FieldRule, ...]
    dpi: int
    max_pages: int | None
    for_pair: bool
    exact: bool
    tolerant_requested: bool = False
    context: Mapping[str, Any] = {}
    evidence_directory: str | None = None
    function: JudgeFunction = "judge"
    """The function of the judge module to call. For the others, the worker answers with JSON."""


class JudgeResponse(Record, frozen=True):
    """The findings of a judge, and the requests that it passed to `Case.request_reference`."""

    findings: tuple[FindingWithEvidence, ...]
    reference_requests: tuple[ReferenceRequest, ...]
    rule_paths: tuple[tuple[str, bool], ...] = ()


class AlignmentResponse(Record, frozen=True):
    """The pages from `align_expected`, and the requests that it passed to `request_reference`."""

    pages: list[Any]
    reference_requests: tuple[ReferenceRequest, ...]
