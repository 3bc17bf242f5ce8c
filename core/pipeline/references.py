"""Reference runs: an independent engine reads the input, and a side's output, for a judge."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from pdfprobe.core.cache.dependencies import NO_DEPENDENCIES, UNCACHEABLE, Dependencies
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.isolation.judge_messages import AnswerMessage, ReferenceMessage
from pdfprobe.core.model.report import Failure
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.observation import ObservationHandle, ObservationRequest
from pdfprobe.core.pipeline.sides import EngineSide
from pdfprobe.core.plugins.case import ReferenceRequest

_UNSTABLE_OUTPUT = Failure("Unstable", "the referee read the output in two ways")


class ReferenceRun(Struct, frozen=True):
    """The observations of a reference engine. Both are None if no engine could read the input."""

    request: ReferenceRequest
    input: ObservationHandle | None = None
    output: ObservationHandle | None = None
    dependencies: Dependencies = NO_DEPENDENCIES
    decrypts: bool = False
    """Whether the adapter that wrote the output declares that it removes encryption."""

    @property
    def failure(self) -> Failure | None:
        """Why the reference engine could not read the output."""
        if not self.output or self.output.is_ok:
            return None
        return self.output.observation.error or _UNSTABLE_OUTPUT

    def list_compared_handles(self) -> list[ObservationHandle]:
        """Return the observations whose content the judge will read."""
        if not self.input or self.failure:
            return []
        if not self.output:
            return [self.input]
        return [] if self.input.signature == self.output.signature else [self.input, self.output]

    def build_message(self, content_paths: Mapping[ObservationHandle, Path]) -> ReferenceMessage:
        def build_answer(handle: ObservationHandle | None) -> AnswerMessage | None:
            return (
                handle.build_message(content_paths.get(handle)) if handle and handle.is_ok else None
            )

        return ReferenceMessage(
            request=self.request,
            referee=self.input.name if self.input else None,
            input=build_answer(self.input),
            output=build_answer(self.output),
            failure=self.failure,
            decrypts=self.decrypts,
        )


def run_reference(
    collector: ObservationCollector,
    request: ReferenceRequest,
    answers: Sequence[ObservationHandle],
    preferred_adapters: Sequence[AdapterSpec],
) -> ReferenceRun:
    """Answer `request` with the first engine, of another library, that reads the input in full."""
    context = collector.workspace.context
    is_complete = context.config.catalog[request.domain].is_complete_answer
    producer = next((answer for answer in answers if answer.name == request.output_of), None)
    input_file = next(answer.request.input_file for answer in reversed(answers) if answer.request)
    dependencies = NO_DEPENDENCIES
    for adapter in _iter_candidates(context.config, preferred_adapters):
        if adapter.name == request.excluded_engine:
            continue
        try:
            engine = context.load_engine(adapter)
        except UsageError:
            # A later run would choose this engine if it has been installed by then.
            dependencies = UNCACHEABLE
            continue
        # Reusing the job's own run of all pages is cheaper than a new run of a few.
        is_reusable = request.page_indices is not None and collector.has_spooled_answer(
            ObservationRequest(engine.name, engine, input_file, request.domain)
        )
        page_indices = None if is_reusable else request.page_indices
        side = EngineSide(engine, input_file, page_indices=page_indices)
        excluded_libraries = request.excluded_engine, producer and producer.library
        if engine.metadata.library in excluded_libraries or not side.has_domain(request.domain):
            continue
        input_handle = side.start_observation(
            collector, request.domain, 1, keep_content=request.keeps_content or not producer
        )()
        if not input_handle.is_ok:
            continue
        if is_complete and not is_complete(input_handle.build_message().load_answer()):
            continue
        if not producer:
            return ReferenceRun(request, input_handle, None, dependencies)
        output_side = EngineSide(engine, collector.get_output_file(producer))
        output_handle = input_handle
        if not _have_equal_answers(collector, (side, output_side), request.implied_by):
            output_handle = output_side.start_observation(
                collector, request.domain, 1, keep_content=request.keeps_content
            )()
        decrypts = bool(producer.request and producer.request.engine.metadata.decrypts)
        return ReferenceRun(request, input_handle, output_handle, dependencies, decrypts)
    return ReferenceRun(request, None, None, dependencies)


def _have_equal_answers(
    collector: ObservationCollector, sides: Sequence[EngineSide], domain: str | None
) -> bool:
    if domain is None or not sides[0].has_domain(domain):
        return False
    pending = [side.start_observation(collector, domain, 1, keep_content=True) for side in sides]
    handles = [wait() for wait in pending]
    return handles[0].is_ok and handles[0].signature == handles[1].signature


def _iter_candidates(
    config: RunConfig, preferred_adapters: Sequence[AdapterSpec]
) -> Iterator[AdapterSpec]:
    # A setting such as `annots=false` could hide the damage that the reference must find.
    preferred_adapters = list(dict.fromkeys(map(AdapterSpec.strip_settings, preferred_adapters)))
    # Slow engines go last: one that is ten times slower would dominate a round trip's cost.
    yield from sorted(preferred_adapters, key=lambda adapter: adapter.slow)
    for adapter in sorted(config.reference_engines, key=lambda adapter: adapter.slow):
        if adapter not in preferred_adapters:
            yield adapter
