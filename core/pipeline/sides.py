"""Sides: the sources of the observations that a strategy compares."""

from collections.abc import Collection, Mapping
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.model.report import Observation
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.context import LoadedEngine
from pdfprobe.core.pipeline.observation import (
    InputFile,
    ObservationHandle,
    ObservationRequest,
    PendingObservation,
)


class Side(Protocol):
    """A named source of observations."""

    @property
    def name(self) -> str: ...

    def has_domain(self, domain: str) -> bool:
        """Return whether this side has an observation in `domain`."""

    def start_observation(
        self, collector: ObservationCollector, domain: str, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        """Start whatever work the observation in `domain` needs."""


class EngineSide(Struct, frozen=True):
    """An engine that runs on an input file."""

    engine: LoadedEngine
    input_file: InputFile
    library: str | None = None
    """Overrides the engine's own library, so that this side shares another side's vote."""
    domains: Collection[str] | None = None
    """Restricts the side to these of the engine's domains."""
    needs_content: bool = True
    """False if no judge will read the content, which then is not written to disk."""
    repeat_count: int | None = None
    """Overrides the configured number of repeats."""
    page_indices: tuple[int, ...] | None = None
    """The only pages that will be read, or None for all."""

    @property
    def name(self) -> str:
        return self.engine.name

    def has_domain(self, domain: str) -> bool:
        is_selected = self.domains is None or domain in self.domains
        return is_selected and domain in self.engine.metadata.domains

    def start_observation(
        self, collector: ObservationCollector, domain: str, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        request = ObservationRequest(
            self.name, self.engine, self.input_file, domain, self.page_indices
        )
        keep_content = keep_content and self.needs_content
        repeat_count = self.repeat_count or repeat_count
        wait = collector.start_observation(request, repeat_count, keep_content=keep_content)
        if library := self.library:
            return lambda: replace(wait(), library=library)
        return wait


class AliasSide(Struct, frozen=True):
    """Another side's observations under a different name, at no extra runs."""

    name: str
    target: Side

    def has_domain(self, domain: str) -> bool:
        return self.target.has_domain(domain)

    def start_observation(
        self, collector: ObservationCollector, domain: str, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        wait = self.target.start_observation(
            collector, domain, repeat_count, keep_content=keep_content
        )

        def wait_and_rename() -> ObservationHandle:
            handle = wait()
            observation = replace(handle.observation, engine=self.name)
            return replace(handle, observation=observation)

        return wait_and_rename


class StoredSide(Struct, frozen=True):
    """Observations that an earlier run stored. Their content is not available."""

    name: str
    observation_by_domain: Mapping[str, Observation]

    def has_domain(self, domain: str) -> bool:
        return domain in self.observation_by_domain

    def start_observation(
        self, collector: ObservationCollector, domain: str, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        observation = replace(self.observation_by_domain[domain], engine=self.name)
        return lambda: ObservationHandle(observation=observation, library=self.name)
