"""The generator of the JSON Schemas. `make schemas` writes them to `schemas/`."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

import msgspec

from pdfprobe.commands.rules import TopLevelRules
from pdfprobe.core.config.rules import build_rules_schema
from pdfprobe.core.plugins.domain_spec import DomainCatalog
from pdfprobe.core.serialization import encode_json
from pdfprobe.engines.external import protocol
from pdfprobe.probes.plugin import pdfprobe_domains
from pdfprobe.results.formats.records_rules import StreamRules

_SCHEMA_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_RECORD_TYPE_PATHS = {
    "baseline.v1": "pdfprobe.results.formats.baseline:Baseline",
    "bisection.v1": "pdfprobe.commands.bisect.model:Bisection",
    "differential.v1": "pdfprobe.core.model.report:Report",
    "evidence.v1": "pdfprobe.results.formats.evidence:EvidenceLine",
    "history.v1": "pdfprobe.results.formats.history:History",
    "records.v1": "pdfprobe.results.formats.records:StreamReport",
    "reduction.v1": "pdfprobe.commands.reduce.model:Reduction",
    "run.v1": "pdfprobe.results.formats.run:RunInfo",
    "sweep.v1": "pdfprobe.results.formats.sweep:Sweep",
}


def generate_schemas() -> dict[str, bytes]:
    """Return the content of each schema file, by schema name."""
    schemas = {
        name: msgspec.json.schema(pkgutil.resolve_name(type_path))
        for name, type_path in _RECORD_TYPE_PATHS.items()
    }
    schemas["adapter"] = protocol.build_protocol_schema()
    domains = DomainCatalog(pdfprobe_domains()).exclude_internal()
    schemas["rules"] = build_rules_schema(domains, TopLevelRules)
    schemas["records-rules"] = _build_stream_rules_schema()
    return {name: _encode_schema(name, schema) for name, schema in schemas.items()}


def write_schemas(output_directory: Path) -> None:
    for name, content in generate_schemas().items():
        (output_directory / f"{name}.json").write_bytes(content)


def _build_stream_rules_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(StreamRules)
    schema["$defs"]["StreamRules"]["properties"]["$schema"] = {"type": "string"}
    return schema


def _encode_schema(title: str, schema: dict[str, Any]) -> bytes:
    # Inline the root definition, so that a reader need not resolve a reference first.
    if reference := schema.pop("$ref", None):
        root_name = reference.rpartition("/")[2]
        schema = schema["$defs"].pop(root_name) | schema
    return encode_json({"$schema": _SCHEMA_DIALECT} | schema | {"title": title}, pretty=True)


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
