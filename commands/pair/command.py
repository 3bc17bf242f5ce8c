"""`pair`: one engine on two files, or on two directories."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput, run_batch
from pdfprobe.commands.inputs import get_path_strings
from pdfprobe.commands.pair.alignment import SIDE_NAMES
from pdfprobe.commands.pair.incidental_fields import INCIDENTAL_FIELDS
from pdfprobe.commands.pair.inputs import find_pair_documents
from pdfprobe.commands.pair.strategy import PairStrategy
from pdfprobe.commands.pair.validators import VALIDATION_DOMAINS, select_validators
from pdfprobe.commands.rules import TopLevelRules, get_top_level_rules
from pdfprobe.commands.session import Session
from pdfprobe.core.config.rules import load_rules
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Input, Report
from pdfprobe.core.pipeline.context import AdapterMetadata
from pdfprobe.core.pipeline.scheduler import WorkItem
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults

# PDFium renders slightly faster, but reports no title or form value.
DEFAULT_ENGINE = "pymupdf"
DEFAULT_DOMAINS = "parser", "renderer", "text", "graph"


def run_pair(
    session: Session, a: DocumentInput, b: DocumentInput, *, out: Path | None = None
) -> RunResults:
    """Compare the document or directory `a` with `b`."""
    sources_a, sources_b = find_pair_documents(session, a, b)
    unpaired = {
        "only_in_a": tuple(sorted(sources_a.keys() - sources_b.keys())),
        "only_in_b": tuple(sorted(sources_b.keys() - sources_a.keys())),
    }
    adapter = _select_engine(session)

    def extend_report(report: Report, inputs: Sequence[Input]) -> Report:
        sides = [
            replace(side, input=side_input, engine=adapter.name)
            for side, side_input in zip(report.engines, inputs, strict=True)
        ]
        return replace(report, engines=tuple(sides))

    def extend_summary(summary: Sweep, output: BatchOutput) -> Sweep:
        for limitation in _iter_engine_limitations(output.engines[0].metadata, output.config):
            session.add_notice(f"the engine {adapter.name} {limitation}")
        return replace(
            summary, unprobed={reason: names for reason, names in unpaired.items() if names}
        )

    batch = Batch(
        mode="pair",
        config=_build_pair_config(session, adapter, with_evidence=out is not None),
        strategy=PairStrategy(repeats_every_answer=session.options.repeats is not None),
        items=[
            WorkItem((sources_a[name], sources_b[name])) for name in sources_b if name in sources_a
        ],
        paths=get_path_strings([a, b]),
        output_directory=out,
        implicit_rule_paths=INCIDENTAL_FIELDS,
        extend_report=extend_report,
        extend_summary=extend_summary,
    )
    return run_batch(session, batch)


def _build_pair_config(session: Session, adapter: AdapterSpec, *, with_evidence: bool) -> RunConfig:
    domains = _select_domains(session)
    config = session.build_config(
        tuple(replace(adapter, name=name) for name in SIDE_NAMES),
        domains=domains,
        peers=select_validators(session, adapter, domains),
        exact_by_default=True,
        with_evidence=with_evidence,
    )
    rule_values = config.get_rules_record().values
    if "parser" in rule_values:
        rule_values["parser"]["ignore"] = sorted(
            {*rule_values["parser"]["ignore"], *INCIDENTAL_FIELDS}
        )
    return dataclasses.replace(
        config,
        rules=load_rules(rule_values, config.catalog, TopLevelRules),
        options=dataclasses.replace(config.options, for_pair=True),
    )


def _select_engine(session: Session) -> AdapterSpec:
    specs = session.options.engines
    if len(specs) == 1:
        return session.select_engines()[0]
    # Several engines in a config file are meant for `sweep`.
    if specs and "engines" not in session.config_file.applied_keys:
        raise UsageError("pair reads both files with one engine; `pdfprobe compare` takes several")
    return session.resolve_engine(DEFAULT_ENGINE)


def _select_domains(session: Session) -> tuple[str, ...]:
    domains = session.select_domains(DEFAULT_DOMAINS)
    if domains == ("save",):
        raise UsageError("pair runs no save; choose another domain")
    if "save" in domains:
        session.add_notice("pair runs no save")
    return tuple(domain for domain in domains if domain != "save")


def _iter_engine_limitations(metadata: AdapterMetadata, config: RunConfig) -> Iterator[str]:
    for domain in config.domains:
        if domain in metadata.domains:
            continue
        if domain in VALIDATION_DOMAINS and config.peers:
            names = " and ".join(peer.name for peer in config.peers)
            yield f"has no {domain}; the files are validated by {names}"
        else:
            yield f"has no {domain}, so that is not compared"
    if (
        "parser" in config.domains
        and metadata.fields
        and not {"info", "fields"} <= set(metadata.fields)
    ):
        yield "does not report titles, form values and links, so those are not compared"
    masks_need_layout = get_top_level_rules(config).masks and {"renderer", "text"} <= set(
        config.domains
    )
    if masks_need_layout and "layout" not in metadata.domains:
        yield "has no layout, so a region masks only pixels, and a pattern only text"
