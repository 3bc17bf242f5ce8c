"""The client through which checks call an adapter, with the workers and limits of a real run."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.isolation.engine_messages import EngineRequest
from pdfprobe.core.model.report import Observation
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.repeats import mask_run_secrets, merge_repeats
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import SpooledPages

POINTS_PER_INCH = 72
DEFAULT_DPI = POINTS_PER_INCH
"""The resolution at which one pixel is one point."""


class CheckFailedError(Exception):
    """A check's expectation was not met. The message gives the actual value."""


class CheckDeclinedError(Exception):
    """The adapter raised `Unsupported`."""


@dataclass(frozen=True, kw_only=True)
class AdapterResponse:
    """The result of one call of an adapter."""

    observation: Observation
    spool_path: Path
    finished_at: float
    """The value of `time.monotonic()` when the call ended."""

    @property
    def page_sizes(self) -> list[tuple[int, int]]:
        return [(int(page["width"]), int(page["height"])) for page in self.observation.pages or ()]

    def require_success(self) -> Self:
        """Return this response, or raise if the adapter declined or failed."""
        error = self.observation.error
        if self.observation.status == "unsupported":
            raise CheckDeclinedError(error and error.message)
        if error:
            raise CheckFailedError(f"{error.type}: {error.message}".removesuffix(": "))
        return self

    def read_summary(self) -> Mapping[str, Any]:
        """Return the summary, or raise if the adapter declined or failed."""
        return self.require_success().observation.summary or {}

    def read_pages(self) -> list[bytes]:
        return list(SpooledPages(self.spool_path))


class AdapterClient:
    """A client for one domain of one engine."""

    def __init__(
        self,
        context: ExecutionContext,
        adapter: AdapterSpec,
        domain: str,
        reference_adapter: AdapterSpec,
    ):
        self.domain = domain
        self._context = context
        self._adapter = adapter
        self._reference_adapter = reference_adapter
        self._responses: dict[tuple[bytes, Options], AdapterResponse] = {}

    def create_reference_client(self) -> AdapterClient:
        """Return a client for the engine that extracts the text of saved files."""
        reference = self._reference_adapter
        return AdapterClient(self._context, reference, "text", reference_adapter=reference)

    def get_response(
        self,
        pdf: bytes,
        *,
        dpi: int = DEFAULT_DPI,
        max_pages: int | None = None,
        password: str | None = None,
    ) -> AdapterResponse:
        """Return the adapter's response, which is memoized by the arguments."""
        options = Options(dpi=dpi, max_pages=max_pages, password=password)
        if (pdf, options) not in self._responses:
            self._responses[pdf, options] = self.run_adapter(pdf, options)
        return self._responses[pdf, options]

    def run_adapter(self, pdf: bytes, options: Options, repeat_index: int = 0) -> AdapterResponse:
        """Call the adapter. Odd and even values of `repeat_index` use different hash seeds."""
        context = self._context
        input_path, spool_path = context.pool.allocate_path(), context.pool.allocate_path()
        input_path.write_bytes(pdf)
        request = EngineRequest(
            domain=self.domain,
            input_path=str(input_path),
            options=options,
            max_output=context.config.limits.max_output,
            spool_path=str(spool_path),
        )
        result = context.submit_engine_run(self._adapter, request, repeat_index, rank=0).result()
        result = mask_run_secrets(result, self._adapter.secrets)
        return AdapterResponse(
            observation=merge_repeats(self._adapter.name, [result]),
            spool_path=spool_path,
            finished_at=time.monotonic(),
        )
