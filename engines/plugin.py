"""Registers the built-in engines, through the same entry-point group as any other package."""

from pdfprobe.core.plugins.contract import Engine, Extension
from pdfprobe.core.plugins.hookspecs import hookimpl

_ENGINES_BY_OPTIONAL_DOMAIN = {
    "graph": ("pdfplumber", "pymupdf", "pypdf"),
    "images": ("pdfium", "pymupdf", "pypdf"),
    "layout": ("pdfium", "pdfplumber", "pymupdf"),
    "tables": ("pdfplumber", "pymupdf"),
    "visibility": ("pdfium",),
}
"""Each of these domains is implemented in `engines/ENGINE/DOMAIN.py`."""


@hookimpl
def pdfprobe_engines() -> list[Engine]:
    return [
        _make_engine("pdfium", distribution="pypdfium2", library="pdfium"),
        _make_engine(
            "pdfplumber",
            distribution="pdfplumber",
            library="pdfminer",
            optional=("cryptography",),
            slow=True,
        ),
        _make_engine("pymupdf", distribution="pymupdf", library="mupdf"),
        _make_engine(
            "pypdf",
            distribution="pypdf",
            library="pypdf",
            optional=("fonttools", "cryptography", "pycryptodome"),
        ),
    ]


@hookimpl
def pdfprobe_extensions() -> list[Extension]:
    return [
        Extension(engine, domain, f"pdfprobe.engines.{engine}.{domain}")
        for domain, engines in _ENGINES_BY_OPTIONAL_DOMAIN.items()
        for engine in engines
    ]


def _make_engine(
    name: str,
    *,
    distribution: str,
    library: str,
    optional: tuple[str, ...] = (),
    slow: bool = False,
) -> Engine:
    return Engine(
        name=name,
        module=f"pdfprobe.engines.{name}.adapter",
        distribution=distribution,
        library=library,
        optional=optional,
        referee=True,
        slow=slow,
    )
