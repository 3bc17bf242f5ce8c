"""`Executor`: where jobs run."""

from typing import Protocol

from msgspec import Struct

from pdfprobe.core.pipeline.compare_document import compare_document
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job, JobResult
from pdfprobe.core.pipeline.strategy import ComparisonStrategy


class Executor(Protocol):
    @property
    def job_count(self) -> int:
        """The number of engine runs that execute concurrently."""

    @property
    def uses_local_cache(self) -> bool:
        """Whether this machine's cache can store and validate the results."""

    @property
    def capacity(self) -> int:
        """The number of threads that should call `run_job` concurrently."""

    def run_job(self, strategy: ComparisonStrategy, job: Job) -> JobResult:
        """Run `compare_document` for `job`, and wait for the result."""

    def abort_jobs(self) -> None:
        """Make every pending call of `run_job` return or raise soon."""


class LocalExecutor(Struct, frozen=True):
    context: ExecutionContext
    uses_local_cache: bool = True

    @property
    def job_count(self) -> int:
        return self.context.job_count

    @property
    def capacity(self) -> int:
        # One extra document keeps the cores busy while another waits for its last run.
        return self.job_count + 1 if self.job_count > 1 else 1

    def run_job(self, strategy: ComparisonStrategy, job: Job) -> JobResult:
        return compare_document(self.context, strategy, job)

    def abort_jobs(self) -> None:
        self.context.pool.close()
