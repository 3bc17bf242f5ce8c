"""Checks that the engines of a run cover the domains that the user named."""

from collections.abc import Sequence

from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.pipeline.context import LoadedEngine
from pdfprobe.engines.packages import PACKAGED_ENGINE_BY_DOMAIN, describe_installation
from pdfprobe.probes.signature.signature import TRUST_NOTICE


def require_named_domains(
    session: Session, config: RunConfig, engines: Sequence[LoadedEngine]
) -> None:
    """Raise UsageError if none of `engines` has a domain of `config` that the user named."""
    for domain in config.domains:
        is_answered = any(domain in engine.metadata.domains for engine in engines)
        if domain in session.options.domains and not is_answered:
            advice = "add one with -e, or leave the domain out"
            engine_name = PACKAGED_ENGINE_BY_DOMAIN.get(domain)
            if engine_name and engine_name not in session.registry.engines:
                advice = f"for the engine {engine_name}, {describe_installation(engine_name)}"
            raise UsageError(f"no selected engine has the domain {domain!r}; {advice}")


def add_trust_notice(session: Session, config: RunConfig, engines: Sequence[LoadedEngine]) -> None:
    """State what `signature` does not judge, if one of the installed `engines` answers it."""
    if "signature" in config.domains and any(
        engine.adapter.registered and "signature" in engine.metadata.domains for engine in engines
    ):
        session.add_notice(TRUST_NOTICE)
