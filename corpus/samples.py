"""The corpus that `sweep` uses when it is given no path.

A name starts with `agree`, or with the domain in which the built-in engines differ on the file.
"""

from codecs import BOM_UTF8

from pdfprobe.core.errors import UsageError
from pdfprobe.corpus.generate.annotations import ICON_RECT, make_checkbox, make_link, make_note
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Entries
from pdfprobe.corpus.grid.axes import Cell
from pdfprobe.corpus.grid.cells import Unbuildable, build_cell

_SAMPLE_TEXT = "Delivery note 4821\nSeven crates shipped on Monday.\nTwo more follow by rail."
_BAR_CHART_OPERATORS = (
    "0.1 0.4 0.8 rg 30 30 30 45 re 75 30 30 75 re f 0.9 0.5 0.1 rg 120 30 30 60 re f"
)


def generate_builtin_pdf(name: str) -> bytes:
    """Return the built-in sample or the grid cell that has this file `name`."""
    pdf_by_name = dict(generate_builtin_corpus())
    if name in pdf_by_name:
        return pdf_by_name[name]
    if "=" not in name and name.removesuffix(".pdf") != "default":
        raise UsageError(
            f"unknown built-in file {name!r}: expected a grid cell such as "
            f"font=cid,xref=stream.pdf, or one of {', '.join(pdf_by_name)}"
        )
    try:
        result = build_cell(Cell.from_name(name))
    except ValueError as error:
        raise UsageError(str(error)) from None
    if isinstance(result, Unbuildable):
        raise UsageError(f"the cell {name} cannot be built: {result.reason}")
    return result.pdf


def generate_builtin_corpus() -> list[tuple[str, bytes]]:
    """Return each sample's file name and bytes, ordered by name."""
    page_label: Entries = {"S": "D", "P": BOM_UTF8 + "Annexe é-".encode()}
    pdf_by_stem = {
        "agree-plain-text": simple_pdf(_SAMPLE_TEXT, info={"Title": "Delivery note"}),
        "agree-three-pages": simple_pdf(
            [_SAMPLE_TEXT, Page("Crates by week", _BAR_CHART_OPERATORS), "Signed at the gate."],
            filter="flate",
            xref="object-stream",
        ),
        "agree-cid-font": simple_pdf("Crème brune, café, Grüße\nдом и сад", font="cid"),
        "agree-encrypted": simple_pdf(_SAMPLE_TEXT, encryption="rc4-40"),
        "agree-form-and-link": simple_pdf(
            Page(
                _SAMPLE_TEXT,
                annotations=[
                    make_checkbox("paid"),
                    make_link("https://example.org/", (60, 20, 160, 44)),
                ],
            ),
            xref="incremental",
        ),
        "agree-ligatures": simple_pdf("The ﬁrst ﬂoor is ﬁne.", font="macroman"),
        "parser-utf8-page-label": simple_pdf(
            _SAMPLE_TEXT, version="2.0", catalog={"PageLabels": {"Nums": [0, page_label]}}
        ),
        "renderer-note-icon": simple_pdf(
            Page(_SAMPLE_TEXT, annotations=[make_note("Count again", ICON_RECT)])
        ),
        "renderer-user-unit": simple_pdf(Page(_SAMPLE_TEXT, entries={"UserUnit": 2})),
        "text-glued-words": simple_pdf(Page(_SAMPLE_TEXT, spacing="gaps"), font_size=9),
        "text-split-letters": simple_pdf(Page(_SAMPLE_TEXT, spacing="tracked"), font="differences"),
        "text-right-to-left": simple_pdf("שלום רב", font="cid"),
    }
    return [(f"{stem}.pdf", pdf) for stem, pdf in sorted(pdf_by_stem.items())]
