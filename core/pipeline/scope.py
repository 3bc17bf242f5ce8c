"""`JobScope`: the pipeline steps that a strategy can take for one job."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import Dependencies, merge_dependencies
from pdfprobe.core.concurrency import KeyedMemoizer, map_concurrently
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job
from pdfprobe.core.pipeline.judging import (
    JudgeInput,
    Judgement,
    get_judgement,
    has_different_signatures,
)
from pdfprobe.core.pipeline.observation import ObservationHandle, PendingObservation
from pdfprobe.core.pipeline.references import ReferenceRun, run_reference
from pdfprobe.core.pipeline.sides import EngineSide, Side
from pdfprobe.core.pipeline.workspace import Workspace
from pdfprobe.core.plugins.case import ReferenceRequest


class JobScope:
    """A context manager. The content of its observations can be read until it exits."""

    def __init__(self, context: ExecutionContext, job: Job):
        self.context = context
        self.config = context.config
        self.job = job
        self.domains = context.config.domains if job.domains is None else job.domains
        self.workspace = Workspace(context, job.rank)
        self.collector = ObservationCollector(self.workspace, job.recheck_signatures)
        self.evidence_files: dict[str, bytes] = {}
        self.shared_values: KeyedMemoizer[Any] = KeyedMemoizer()
        """Values that a strategy computes once for all domains."""
        self._step_dependencies: list[Dependencies] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and not self.collector.used_password:
            self.workspace.commit_deferred_writes()
        self.workspace.close()

    @property
    def dependencies(self) -> Dependencies:
        """The dependencies of every step so far."""
        return merge_dependencies([self.collector.dependencies, *self._step_dependencies])

    @property
    def must_redact(self) -> bool:
        """Whether the document needed the password, and so is not quoted."""
        return self.collector.used_password and not self.config.reveals_locked_content

    @property
    def collects_evidence(self) -> bool:
        return self.config.evidence and not self.must_redact

    def make_engine_side(self, adapter: AdapterSpec, document_index: int = 0) -> EngineSide:
        """Return the side on which `adapter` reads one of the job's documents."""
        input_file = self.collector.get_input_file(self.job.documents[document_index])
        return EngineSide(self.context.load_engine(adapter), input_file)

    def start_observations(
        self, sides: Sequence[Side], domain: str, *, keep_content: bool = False
    ) -> list[PendingObservation]:
        """Queue the runs of the `sides` that have `domain`."""
        sides = [side for side in sides if side.has_domain(domain)]
        if domain in self.job.expected_pages:
            keep_content = True
        if len(sides) > 1 or self.config.catalog[domain].get_reference_requests:
            keep_content = True
        return [
            side.start_observation(
                self.collector, domain, self.config.repeats, keep_content=keep_content
            )
            for side in sides
        ]

    def collect_observations(
        self, sides: Sequence[Side], domain: str, *, keep_content: bool = False
    ) -> list[ObservationHandle]:
        """Return the observations of the `sides` that have `domain`, waiting for their runs."""
        pending = self.start_observations(sides, domain, keep_content=keep_content)
        return [wait() for wait in pending]

    def judge_answers(
        self,
        domain: str,
        answers: Sequence[ObservationHandle],
        *,
        exact: bool,
        with_evidence: bool = True,
        preferred_references: Sequence[AdapterSpec] = (),
        context: Mapping[str, Any] | None = None,
        peers: Sequence[ObservationHandle] = (),
        with_reference_evidence: bool = True,
    ) -> Judgement:
        """Make the reference runs that the judge of `domain` requests, and then run the judge.

        The judge gets only the stable `answers`. A reference engine also reads the output of an
        unstable one, from its first repeat, so that a random byte in it hides no loss.
        If the answers are for different files, only `with_reference_evidence` lets the judge
        request a reference run, which reads the last file and changes no finding.
        """
        references = self._run_references(domain, answers, preferred_references)
        references += [ReferenceRun(ReferenceRequest(domain), peer) for peer in peers if peer.is_ok]
        answers = [answer for answer in answers if answer.is_ok]
        judges_every_answer = self.config.catalog[domain].judges_every_answer
        compares_answers = (
            bool(answers) if judges_every_answer else has_different_signatures(answers)
        )
        if not references and not compares_answers:
            return Judgement()
        judge_input = JudgeInput(
            domain=domain,
            answers=answers,
            references=references,
            compares_answers=compares_answers,
            exact=exact,
            with_evidence=with_evidence and self.collects_evidence,
            context={**self.job.judge_context, **(context or {})},
        )
        judgement = get_judgement(self.collector, judge_input)
        requests = [
            request
            for request in judgement.reference_requests
            if _have_same_input(answers)
            or (with_reference_evidence and request.is_only_for_evidence)
        ]
        if requests:
            self._step_dependencies.append(judgement.dependencies)
            requested_runs = self.run_reference_requests(requests, answers, preferred_references)
            judge_input = replace(judge_input, references=[*references, *requested_runs])
            judgement = get_judgement(self.collector, judge_input)
        if judgement.findings and judge_input.references:
            runs = judge_input.references
            reference_handles = filter(
                None, (side for run in runs for side in (run.input, run.output))
            )
            self.collector.confirm_observations([*answers, *reference_handles])
        self.add_judgement(judgement)
        return judgement

    def add_judgement(self, judgement: Judgement) -> None:
        """Make the job's result depend on `judgement`, and keep its evidence files."""
        self._step_dependencies.append(judgement.dependencies)
        self.evidence_files |= judgement.evidence_files

    def run_reference_requests(
        self,
        requests: Iterable[ReferenceRequest],
        answers: Sequence[ObservationHandle],
        preferred: Sequence[AdapterSpec],
    ) -> list[ReferenceRun]:
        """Make a reference run for each of `requests`, on the input of the last of `answers`."""
        run_request = partial(
            run_reference, self.collector, answers=answers, preferred_adapters=preferred
        )
        references = map_concurrently(run_request, requests)
        self._step_dependencies += [reference.dependencies for reference in references]
        return references

    def _run_references(
        self, domain: str, answers: Sequence[ObservationHandle], preferred: Sequence[AdapterSpec]
    ) -> list[ReferenceRun]:
        get_requests = self.config.catalog[domain].get_reference_requests
        if not get_requests or not all(answer.has_content for answer in answers):
            return []
        # Another run of an unstable side would write other bytes, so its spool file must exist.
        answers = [answer for answer in answers if answer.is_ok or answer.content_path]
        if not answers:
            return []
        has_stable_answer = any(answer.is_ok for answer in answers)
        loaded_answers = [answer.build_message().load_answer() for answer in answers]
        requests = [
            request
            for request in get_requests(loaded_answers)
            if (has_stable_answer or request.output_of)
            and self._has_input_marker(request)
            and (request.domain in self.config.domains or not request.requires_selection)
        ]
        return self.run_reference_requests(requests, answers, preferred)

    def _has_input_marker(self, request: ReferenceRequest) -> bool:
        data, markers = self.job.documents[-1].data, request.input_markers
        return not markers or any(marker.encode() in data for marker in markers)


def _have_same_input(answers: Sequence[ObservationHandle]) -> bool:
    """Return whether all `answers` are for one input file, which a reference run can then read."""
    return len({answer.request.input_file.id for answer in answers if answer.request}) == 1
