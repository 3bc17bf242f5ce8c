"""The definition of a check, and the results of `engines check`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pdfprobe.commands.engines.adapter_client import AdapterClient
from pdfprobe.core.model.report import Record

type CheckFunction = Callable[[AdapterClient], None]


@dataclass(frozen=True, kw_only=True)
class Check:
    """One requirement on an adapter."""

    name: str
    advice: str
    """How to fix a failure."""
    function: CheckFunction
    """Raises `CheckFailedError` if the requirement is not met."""


def define_check(name: str, *, advice: str) -> Callable[[CheckFunction], Check]:
    """Return a decorator that converts a function to a `Check`."""
    return lambda function: Check(name=name, advice=advice, function=function)


class CheckResult(Record, frozen=True):
    """The outcome of one check in one domain."""

    domain: str
    check: str
    outcome: Literal["passed", "declined", "failed"]
    problem: str | None = None
    advice: str | None = None


class CheckReport(Record, frozen=True):
    """The outcomes of all checks of one engine."""

    engine: str
    version: str | None
    passed: bool
    checks: tuple[CheckResult, ...]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = [f"{self.engine} {self.version or '(no `version`)'}"]
        domains = dict.fromkeys(result.domain for result in self.checks)
        domain_width = max(map(len, domains))

        def add_row(status: str, domain: str, text: str) -> None:
            lines.append(f"  {status:8}  {domain:{domain_width}}  {text}")

        for domain in domains:
            results = [result for result in self.checks if result.domain == domain]
            if passed_names := [result.check for result in results if result.outcome == "passed"]:
                add_row("ok", domain, ", ".join(passed_names))
            for result in results:
                if result.outcome == "passed":
                    continue
                status = "FAILED" if result.outcome == "failed" else result.outcome
                add_row(status, domain, f"{result.check}: {result.problem}")
                if result.advice:
                    add_row("", "", result.advice)
        counts = sorted(Counter(result.outcome for result in self.checks).items(), reverse=True)
        lines.append(", ".join(f"{count} {outcome}" for outcome, count in counts))
        return "\n".join(lines)
