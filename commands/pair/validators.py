"""Selects the engines that validate both files of a pair, where its own engine cannot."""

from collections.abc import Sequence

from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import AdapterSpec

VALIDATION_DOMAINS = "signature", "conformance"


def select_validators(
    session: Session, adapter: AdapterSpec, domains: Sequence[str]
) -> tuple[AdapterSpec, ...]:
    """Return an installed engine for each validation domain in `domains` that `adapter` lacks."""
    if not adapter.registered:
        return ()
    engines = session.registry.engines.list_usable()
    names: dict[str, None] = {}
    for domain in domains:
        if domain not in VALIDATION_DOMAINS:
            continue
        candidates = [engine for engine in engines if domain in (engine.domains or ())]
        if candidates and all(engine.module != adapter.module for engine in candidates):
            # A dedicated validator classifies more than a general library does.
            validator = min(candidates, key=lambda engine: (len(engine.domains or ()), engine.name))
            names[validator.name] = None
    return tuple(map(session.resolve_engine, names))
