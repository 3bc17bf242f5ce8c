import shlex

import pytest
from msgspec.structs import replace

from pdfprobe.core.model.report import ReportOptions, RulesUsed
from pdfprobe.results.formats.sweep import EngineCounts, Sweep
from pdfprobe.results.reproduction import build_reproduction_command

DEFAULT_OPTIONS = ReportOptions(repeats=3, dpi=96, max_pages=None)
CUSTOM_OPTIONS = ReportOptions(repeats=2, dpi=72, max_pages=1)


def make_sweep(mode, *, exact, options=DEFAULT_OPTIONS):
    return Sweep(
        schema="sweep.v1",
        mode=mode,
        pdfprobe="0",
        options=options,
        domains=("text",),
        engines=(EngineCounts("a-1.0", "1.0"), EngineCounts("b", "2.0")),
        rules=RulesUsed(sha256="0" * 64, exact=exact, values={}),
    )


@pytest.mark.parametrize(
    ("sweep", "expected"),
    [
        (make_sweep("sweep", exact=False), "compare x.pdf -e a==1.0 -e b -d text"),
        (make_sweep("sweep", exact=True), "compare x.pdf -e a==1.0 -e b -d text --exact"),
        (make_sweep("diff", exact=False), "diff a==1.0 b x.pdf -d text --tolerant"),
        (make_sweep("replay", exact=True, options=CUSTOM_OPTIONS), "replay ARCHIVE x.pdf -d text"),
        (
            make_sweep("pair", exact=True, options=CUSTOM_OPTIONS),
            "pair A/x.pdf B/x.pdf -d text --repeats 2 --dpi 72 --max-pages 1",
        ),
    ],
)
def test_command_has_the_subcommand_and_options_of_the_run(sweep, expected):
    assert shlex.join(build_reproduction_command(sweep, "x.pdf", "text")) == f"pdfprobe {expected}"


@pytest.mark.parametrize("document", ["-x.pdf", "@x.pdf"])
def test_document_level_command_escapes_the_name_and_selects_no_domain(document):
    command = build_reproduction_command(make_sweep("diff", exact=True), document, "document")
    assert command == ["pdfprobe", "diff", "a==1.0", "b", f"./{document}"]


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ("renderer", "-e b -d renderer"),
        ("save", "-e a==1.0 -e b -d save"),
        ("document", "-e a==1.0 -e b"),
    ],
)
def test_command_omits_engines_without_the_domain_unless_they_can_be_referees(domain, expected):
    domains = "renderer", "text", "save"
    engine_domains = {"a-1.0": ("text",), "b": domains}
    sweep = replace(
        make_sweep("sweep", exact=False), domains=domains, engine_domains=engine_domains
    )
    command = build_reproduction_command(sweep, "x.pdf", domain)
    assert shlex.join(command) == f"pdfprobe compare x.pdf {expected}"
