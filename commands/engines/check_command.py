"""`engines check`: runs every check that applies to an engine."""

from collections.abc import Sequence

from pdfprobe.commands.engines.adapter_client import (
    AdapterClient,
    CheckDeclinedError,
    CheckFailedError,
)
from pdfprobe.commands.engines.check_model import Check, CheckReport, CheckResult
from pdfprobe.commands.engines.checks import build_answer_check, get_profile, list_checks
from pdfprobe.commands.engines.near_misses import iter_near_misses
from pdfprobe.commands.session import Session
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.errors import UsageError
from pdfprobe.core.pipeline.context import ExecutionContext


def check_engine(session: Session, spec: str, requested_domains: Sequence[str] = ()) -> CheckReport:
    """Check the engine `spec` in `requested_domains`, or else in all that it supports."""
    session = session.replace_options(cache=False, domains=tuple(requested_domains))
    adapter = session.resolve_engine(spec)
    reference_adapter = session.resolve_engine("pypdf")
    domains = session.select_domains(session.list_selectable_domains())
    with ExecutionContext(session.build_config((adapter,), domains=domains)) as context:
        metadata = context.load_engine(adapter).metadata
        supported_domains = [domain for domain in domains if domain in metadata.domains]
        for domain in requested_domains:
            if domain not in supported_domains:
                raise UsageError(f"the engine {adapter.name!r} has no domain {domain!r}")
        clients = [
            AdapterClient(context, adapter, domain, reference_adapter)
            for domain in supported_domains
        ]
        results_by_domain = map_concurrently(_check_domain, clients)
    results = [result for domain_results in results_by_domain for result in domain_results]
    results += iter_near_misses(metadata, session.list_selectable_domains())
    if not supported_domains:
        advice = f"Define a function named after a domain: {', '.join(domains)}."
        results.append(
            CheckResult("adapter", "domains", "failed", problem="it has no domain", advice=advice)
        )
    outcomes = {result.outcome for result in results}
    return CheckReport(
        engine=adapter.name,
        version=metadata.version,
        passed="passed" in outcomes and "failed" not in outcomes,
        checks=tuple(results),
    )


def _check_domain(client: AdapterClient) -> list[CheckResult]:
    profile = get_profile(client.domain)
    answer_check = build_answer_check(profile)
    results = [_run_check(answer_check, client, may_decline=profile.may_decline_plain_pdf)]
    # Without an answer, the other checks would only repeat the same failure.
    if results[0].outcome == "passed":
        for check in list_checks(profile, client):
            results.append(_run_check(check, client, may_decline=True))
    return results


def _run_check(check: Check, client: AdapterClient, *, may_decline: bool) -> CheckResult:
    try:
        check.function(client)
    except CheckDeclinedError as error:
        if may_decline:
            reason = str(error) or "no reason given"
            return CheckResult(client.domain, check.name, "declined", problem=reason)
        problem = "it declined a plain document"
    except CheckFailedError as error:
        problem = " ".join(str(error).split())
    else:
        return CheckResult(client.domain, check.name, "passed")
    return CheckResult(client.domain, check.name, "failed", problem=problem, advice=check.advice)
