"""`engines list`: the installed engines, as the workers load them."""

from functools import partial

from pdfprobe.commands.session import Session
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Record
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.engines.specs import make_registered_spec


class EngineListing(Record, frozen=True):
    name: str
    version: str | None = None
    domains: tuple[str, ...] = ()
    problem: str | None = None


def list_engines(session: Session) -> list[EngineListing]:
    for problem in session.registry.list_problems():
        session.add_notice(problem)
    adapters = tuple(map(make_registered_spec, session.registry.engines.list_usable()))
    domains = session.list_selectable_domains()
    # No domain runs, so the fork servers warm up only one.
    with ExecutionContext(session.build_config(adapters, domains=domains[:1])) as context:
        return map_concurrently(partial(_describe_engine, context, domains), adapters)


def _describe_engine(
    context: ExecutionContext, domains: tuple[str, ...], adapter: AdapterSpec
) -> EngineListing:
    try:
        metadata = context.load_engine(adapter).metadata
    except UsageError as error:
        return EngineListing(adapter.name, problem=str(error))
    engine_domains = tuple(domain for domain in domains if domain in metadata.domains)
    return EngineListing(adapter.name, metadata.version, engine_domains)
