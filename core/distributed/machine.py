"""Describes a machine, so that a Dask worker that would give other answers can be rejected."""

import platform
from collections.abc import Mapping

from pdfprobe.core.cache.environment import hash_own_code
from pdfprobe.core.pipeline.context import ExecutionContext

_JUDGE_DISTRIBUTIONS = "numpy", "pillow"
_MAX_LISTED_DIFFERENCES = 5


def describe_machine(context: ExecutionContext) -> dict[str, str]:
    """Return every property that must be equal for two machines to give the same answers."""
    config = context.config
    properties: dict[str, str | None] = {"Python": platform.python_version()}
    for engine in context.load_engines(config.engines + config.peers):
        label = f"the engine {engine.name}"
        properties[label] = engine.metadata.version
        properties[f"the fingerprint of {label}"] = engine.metadata.fingerprint
        for distribution, version in engine.distributions.items():
            properties[f"{distribution} under {label}"] = version

    distributions: list[str | None] = list(_JUDGE_DISTRIBUTIONS)
    for adapter in config.reference_engines:
        distributions += adapter.distribution, *adapter.optional
    for distribution in filter(None, distributions):
        properties[distribution] = context.tracker.get_packages().get_version(distribution)
    for font in context.fonts.sizes:
        name, _, size = font.rpartition(" ")
        properties[f"the font {name!a}"] = f"{size} bytes"
    properties["pdfprobe's code"] = hash_own_code()[:12]
    return {name: value for name, value in properties.items() if value is not None}


def list_machine_differences(remote: Mapping[str, str], local: Mapping[str, str]) -> list[str]:
    """Return a message for each of the first properties in which two machines differ."""
    differences = [
        f"{name} is {remote.get(name, 'missing')} there, and {local.get(name, 'missing')} here"
        for name in {**local, **remote}
        if remote.get(name) != local.get(name)
    ]
    unlisted_count = len(differences) - _MAX_LISTED_DIFFERENCES
    if unlisted_count > 0:
        differences[_MAX_LISTED_DIFFERENCES:] = [f"and {unlisted_count} more"]
    return differences
