"""The delta-debugging search for a smaller file with the same finding."""

import itertools
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from pdfprobe.commands.reduce.object_graph import DeletionGroup, PrunedGraph
from pdfprobe.commands.reduce.steps import LARGE_STREAMS_STEP, STRUCTURE_STEPS, Step
from pdfprobe.commands.reduce.target import Target, TrialResult, run_trial
from pdfprobe.commands.reduce.worker_client import read_object_graph
from pdfprobe.core.errors import ProbeError
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.documents import BytesSource, load_document
from pdfprobe.core.model.report import Failure
from pdfprobe.core.pipeline.context import ExecutionContext

type ByteRange = tuple[int, int]

# The limit keeps one step from exhausting the time budget. It doubles in each round.
_INITIAL_TRIALS_PER_STEP = 24
_TRIALS_PER_BYTE_RANGE = 4
_OBJECT_HEADER = re.compile(rb"(?<!\d)\d{1,10}\s\d{1,5}\s{1,3}obj\b")
_OBJECT_END = b"endobj"


class Search:
    """One search. It accepts each candidate file that still has the target finding."""

    def __init__(
        self,
        context: ExecutionContext,
        target: Target,
        pdf: bytes,
        show_status: Callable[[str], None],
    ):
        self.checkpoints = [pdf]
        """The input, and the file after each step. The last is the best so far."""
        self.trial_count = 0
        self.rewritten = False
        self.rewrite_error: str | None = None
        """Why the file could not be reserialized from its objects."""
        self.timed_out = False
        self._context = context
        self._target = target
        self._show_status = show_status
        self._best_trial: TrialResult | None = None
        self._best_graph: PrunedGraph
        self._rejected_keys: set[tuple[str, bool]] = set()
        self._reached_trial_limit = False

    def reduce_pdf(self, timeout: float) -> None:
        """Search until nothing more can be deleted, or for `timeout` seconds."""
        timer = threading.Timer(timeout, self._handle_timeout)
        timer.daemon = True
        timer.start()
        try:
            self.rewritten = self._try_rewrite()
            if self.rewritten:
                self._reduce_object_graph()
            else:
                self._reduce_byte_ranges()
        except ProbeError, OSError:
            if not self.timed_out:
                raise
        finally:
            timer.cancel()
            timer.join()

    def _handle_timeout(self) -> None:
        self.timed_out = True
        # Closing the pool also interrupts a trial that hangs.
        self._context.pool.close()

    def _try_rewrite(self) -> bool:
        """Parse and reserialize the input, and return whether that preserves the finding."""
        graph = read_object_graph(self._context, self.checkpoints[0])
        if isinstance(graph, Failure):
            self.rewrite_error = f"the file cannot be parsed ({graph.type}: {graph.message})"
            return False
        self._best_graph = PrunedGraph(graph)
        self.checkpoints.append(self.checkpoints[0])
        # The finding's page alone is the likeliest candidate, and far faster to run than all pages.
        if page_number := self._target.finding.page:
            pages = self._best_graph.pages
            other_pages = (*pages[: page_number - 1], *pages[page_number:])
            if other_pages and self._try_deletions([other_pages], preserves_output=False):
                return True
        if self._try_deletions([], preserves_output=False):
            return True
        self.rewrite_error = (
            "rewriting the file loses the finding, so the cause lies in its syntax, "
            "its cross-references or its encryption"
        )
        return False

    def _reduce_object_graph(self) -> None:
        """Repeat all steps until a complete round changes nothing."""
        max_trials = _INITIAL_TRIALS_PER_STEP
        while True:
            previous_pdf = self.checkpoints[-1]
            self._reached_trial_limit = False
            for step in STRUCTURE_STEPS:
                self._run_step(step, max_trials)
            self._optimize_streams()
            self._run_step(LARGE_STREAMS_STEP, max_trials)
            if self.checkpoints[-1] == previous_pdf and not self._reached_trial_limit:
                return
            max_trials *= 2

    def _run_step(self, step: Step, max_trials: int) -> None:
        groups = list(dict.fromkeys(filter(None, step.find_deletions(self._best_graph))))
        try_deletions = partial(self._try_deletions, preserves_output=step.preserves_output)
        self._bisect_deletions(groups, try_deletions, max_trials)

    def _optimize_streams(self) -> None:
        """Subset the fonts and compress the streams, if that leaves the output unchanged."""
        graph = read_object_graph(self._context, self.checkpoints[-1], optimize=True)
        if isinstance(graph, Failure):
            return
        candidate = PrunedGraph(graph)
        pdf = candidate.serialize_pdf()
        if len(pdf) < len(self.checkpoints[-1]) and self._try_pdf(pdf, preserves_output=True):
            self._best_graph = candidate

    def _reduce_byte_ranges(self) -> None:
        """Delete whole objects from the input's bytes, largest first, preserving its syntax."""
        pdf = self.checkpoints[0]
        deleted_ranges: list[ByteRange] = []

        def try_ranges(ranges: Sequence[ByteRange]) -> bool:
            candidate = _delete_ranges(pdf, [*deleted_ranges, *ranges])
            is_accepted = self._try_pdf(candidate, preserves_output=False)
            if is_accepted:
                deleted_ranges.extend(ranges)
            return is_accepted

        ranges = sorted(_find_object_ranges(pdf), key=lambda span: span[1] - span[0], reverse=True)
        self._bisect_deletions(ranges, try_ranges, _TRIALS_PER_BYTE_RANGE * len(ranges))

    def _bisect_deletions[T](
        self, deletions: list[T], try_deletions: Callable[[Sequence[T]], bool], max_trials: int
    ) -> None:
        """Try all `deletions` at once, then each half of a rejected batch, breadth first."""
        if not deletions:
            return
        if len(self.checkpoints) == 1 or self.checkpoints[-1] != self.checkpoints[-2]:
            self.checkpoints.append(self.checkpoints[-1])
        trial_limit = self.trial_count + max_trials
        pending_batches = deque([deletions])
        while pending_batches and self.trial_count < trial_limit:
            batch = pending_batches.popleft()
            if not try_deletions(batch) and len(batch) > 1:
                middle = len(batch) // 2
                pending_batches.extend([batch[middle:], batch[:middle]])
        if pending_batches:
            self._reached_trial_limit = True

    def _try_deletions(self, groups: Sequence[DeletionGroup], *, preserves_output: bool) -> bool:
        best_graph = self._best_graph
        candidate = PrunedGraph(best_graph.graph, best_graph.deletions.union(*groups))
        if best_graph.pages and not candidate.pages:
            return False
        is_accepted = self._try_pdf(candidate.serialize_pdf(), preserves_output=preserves_output)
        if is_accepted:
            self._best_graph = candidate
        return is_accepted

    def _try_pdf(self, pdf: bytes, *, preserves_output: bool) -> bool:
        """Run a trial on `pdf`. If it has the finding, make it the best file and return True."""
        if self.timed_out:
            raise ProbeError("the search exceeded --budget")
        if self._best_trial and pdf == self.checkpoints[-1]:
            return True
        key = compute_sha256(pdf), preserves_output
        document = load_document(BytesSource("", pdf), len(pdf))
        if key in self._rejected_keys or document.rejection:
            return False
        self.trial_count += 1
        self._show_status(f"{len(self.checkpoints[-1]):,} bytes after {self.trial_count} trials")
        trial = run_trial(self._context, document, self._target.original.domain, self._target.match)
        if not self._is_acceptable(trial, preserves_output=preserves_output):
            self._rejected_keys.add(key)
            return False
        self._best_trial = trial
        self.checkpoints[-1] = pdf
        return True

    def _is_acceptable(self, trial: TrialResult, *, preserves_output: bool) -> bool:
        if not self._target.find_in_trial(trial) or self.timed_out:
            return False
        if self._best_trial is None:
            return True
        return self._target.is_pure_deletion(self._best_trial, trial, is_invisible=preserves_output)


def _find_object_ranges(pdf: bytes) -> list[ByteRange]:
    """Return the range from each `N G obj` to the last `endobj` before the next one."""
    starts = [match.start() for match in _OBJECT_HEADER.finditer(pdf)]
    ranges = []
    for start, next_start in itertools.pairwise([*starts, len(pdf)]):
        end = pdf.rfind(_OBJECT_END, start, next_start)
        if end > 0:
            ranges.append((start, end + len(_OBJECT_END)))
    return ranges


def _delete_ranges(pdf: bytes, ranges: Sequence[ByteRange]) -> bytes:
    chunks = []
    offset = 0
    for start, end in sorted(ranges):
        chunks.append(pdf[offset:start])
        offset = end
    return b"".join([*chunks, pdf[offset:]])
