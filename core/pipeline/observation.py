"""`ObservationHandle`: an observation together with the means to get its content."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import NO_DEPENDENCIES, Dependencies
from pdfprobe.core.isolation.judge_messages import AnswerMessage
from pdfprobe.core.model.report import Observation
from pdfprobe.core.pipeline.context import LoadedEngine
from pdfprobe.core.pipeline.job import Cost
from pdfprobe.core.serialization import hash_json


@dataclass(frozen=True)
class InputFile:
    """Bytes for an engine to read. They are written to disk only if an engine really runs."""

    id: str
    get_path: Callable[[], Path] = dataclasses.field(compare=False)


class ObservationRequest(Struct, frozen=True):
    """One engine on one input in one domain. Equal requests share their runs."""

    side_name: str
    engine: LoadedEngine
    input_file: InputFile
    domain: str
    page_indices: tuple[int, ...] | None = None


class ObservationHandle(Struct, frozen=True, eq=False, kw_only=True):
    observation: Observation
    library: str
    """Sides with the same library share one vote."""
    request: ObservationRequest | None = None
    """How to run it again. None for a stored observation."""
    content_path: Path | None = None
    cost: Cost = Cost()
    traceback: str = ""
    used_password: bool = False
    cache_key: str | None = None
    dependencies: Dependencies = NO_DEPENDENCIES
    is_unconfirmed: bool = False
    """Whether only resident workers that had served earlier runs gave this answer."""

    @property
    def name(self) -> str:
        return self.observation.engine

    @property
    def signature(self) -> str:
        return self.observation.signature

    @property
    def is_ok(self) -> bool:
        return self.observation.status == "ok"

    @property
    def has_content(self) -> bool:
        """Whether the content is on disk, or another run can produce it."""
        return self.content_path is not None or self.request is not None

    def build_message(self, content_path: Path | None = None) -> AnswerMessage:
        """Return the answer for a judge worker, which reads its content from `content_path`."""
        return AnswerMessage(
            engine=self.name,
            library=self.library,
            signature=self.signature,
            pages=self.observation.pages or (),
            summary=self.observation.summary,
            content=str(content_path) if content_path else None,
        )

    def replace_answer(self, **changes: Any) -> ObservationHandle:
        """Return a copy with other `pages` or another `summary`, signed by what it now holds."""
        observation = replace(self.observation, **changes)
        signature = hash_json([observation.pages, observation.summary])
        return replace(self, observation=replace(observation, signature=signature))


type PendingObservation = Callable[[], ObservationHandle]
"""Waits for the runs of one observation."""
