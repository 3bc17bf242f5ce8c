"""Registers the built-in domains, through the same entry-point group as any other package."""

from pdfprobe.core.plugins.contract import Domain
from pdfprobe.core.plugins.hookspecs import hookimpl

_PACKAGE = "pdfprobe.probes"


@hookimpl
def pdfprobe_domains() -> list[Domain]:
    field_judge = f"{_PACKAGE}.mapping.judge"
    return [
        Domain("parser", f"{_PACKAGE}.parser.signature", field_judge, default=True, rank=1),
        Domain(
            "renderer",
            f"{_PACKAGE}.renderer.signature",
            f"{_PACKAGE}.renderer.judge",
            default=True,
            rank=2,
        ),
        Domain(
            "text", f"{_PACKAGE}.text.signature", f"{_PACKAGE}.text.judge", default=True, rank=3
        ),
        Domain(
            "save", f"{_PACKAGE}.save.signature", f"{_PACKAGE}.save.judge", default=True, rank=4
        ),
        Domain(
            "signature", f"{_PACKAGE}.signature.signature", f"{_PACKAGE}.signature.judge", rank=5
        ),
        Domain(
            "conformance",
            f"{_PACKAGE}.conformance.signature",
            f"{_PACKAGE}.conformance.judge",
            rank=6,
        ),
        Domain("graph", f"{_PACKAGE}.graph.signature", f"{_PACKAGE}.graph.judge"),
        Domain("images", f"{_PACKAGE}.images.signature", f"{_PACKAGE}.images.judge"),
        Domain("layout", f"{_PACKAGE}.layout.signature", f"{_PACKAGE}.layout.judge"),
        Domain("tables", f"{_PACKAGE}.tables.signature", f"{_PACKAGE}.tables.judge"),
        Domain("security", f"{_PACKAGE}.security.signature", internal=True),
        Domain("visibility", f"{_PACKAGE}.visibility.signature", f"{_PACKAGE}.visibility.judge"),
        Domain("substitutes", f"{_PACKAGE}.substitutes.signature", internal=True),
    ]
