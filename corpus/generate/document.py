"""Builds a complete document from a few lines of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pdfprobe.corpus.generate.fonts import Font, make_font
from pdfprobe.corpus.generate.objects import Entries, Indirect, Stream, Value, encode_text_string
from pdfprobe.corpus.generate.spacing import FONT_NAME, make_text_operators
from pdfprobe.corpus.generate.writer import write_pdf

_MARGIN = 20
_PRINTABLE_ASCII = "".join(map(chr, range(32, 127)))


@dataclass(frozen=True)
class Page:
    """Lines of `text` from the top left, then `operators`, which may show ASCII in font /F1."""

    text: str = ""
    operators: str = ""
    spacing: str = "plain"
    size: tuple[float, float] | None = None
    annotations: Sequence[Entries] = ()
    resources: Mapping[str, Entries] = field(default_factory=dict)
    entries: Entries = field(default_factory=dict)
    """Additional entries of the page dictionary, such as `{"Rotate": 90}`."""


def simple_pdf(
    pages: str | Page | Sequence[str | Page] = "Seven crates shipped",
    *,
    size: tuple[float, float] = (300, 200),
    font: str = "truetype",
    font_size: float = 15,
    info: Mapping[str, str] | None = None,
    catalog: Entries | None = None,
    version: str = "1.7",
    filter: str = "none",
    xref: str = "table",
    encryption: str | None = None,
    password: str = "",
) -> bytes:
    """Return a valid PDF with an embedded font. A `str` is a page of text; `catalog` adds entries.

    `font`, `filter`, `xref` and `encryption` take the values of the grid's axes. A `password`
    without `encryption` selects 128-bit RC4. Use `font="cid"` for over 128 non-ASCII characters.
    """
    if isinstance(pages, str | Page):
        pages = [pages]
    page_specs = [Page(page) if isinstance(page, str) else page for page in pages]
    characters = "".join(map(_get_required_characters, page_specs))
    document_font = make_font(font, characters) if characters else None
    page_entries = [
        _make_page_entries(page, page.size or size, document_font, font_size) for page in page_specs
    ]
    base_catalog = make_catalog(page_entries, [page.annotations for page in page_specs])
    if not encryption:
        encryption = "rc4-128" if password else "none"
    return write_pdf(
        {**base_catalog, **(catalog or {})},
        {key: encode_text_string(value) for key, value in (info or {}).items()},
        version=version,
        filter=filter,
        xref=xref,
        encryption=encryption,
        password=password,
    )


def make_catalog(
    pages: Sequence[Entries],
    annotations_by_page: Sequence[Sequence[Entries]],
    inherited_entries: Entries | None = None,
) -> Entries:
    """Return a catalog with the page tree, and with an AcroForm if any annotation is a field."""
    page_tree = Indirect()
    page_objects, fields = [], []
    for entries, annotations in zip(pages, annotations_by_page, strict=True):
        page_object = Indirect()
        annotation_objects = []
        for annotation in annotations:
            annotation_object = Indirect({**annotation, "P": page_object})
            annotation_objects.append(annotation_object)
            if "FT" in annotation:
                fields.append(annotation_object)
        annots_entry = {"Annots": annotation_objects} if annotation_objects else {}
        page_object.value = {"Type": "Page", "Parent": page_tree, **annots_entry, **entries}
        page_objects.append(page_object)
    page_tree.value = {
        "Type": "Pages",
        "Kids": page_objects,
        "Count": len(page_objects),
        **(inherited_entries or {}),
    }
    catalog: dict[str, Value] = {"Type": "Catalog", "Pages": page_tree}
    if fields:
        fonts = {FONT_NAME: make_font("truetype", "").dictionary}
        catalog["AcroForm"] = {"Fields": fields, "DR": {"Font": fonts}}
    return catalog


def make_content_stream(operators: str) -> Stream:
    """Return a page's content stream, which is blank before an incremental update."""
    return Stream(operators.encode("latin-1"), initial_data=b"q Q")


def _get_required_characters(page: Page) -> str:
    if f"/{FONT_NAME}" in page.operators:
        return page.text + _PRINTABLE_ASCII
    return page.text


def _make_page_entries(
    page: Page, size: tuple[float, float], font: Font | None, font_size: float
) -> Entries:
    width, height = size
    operators, resources = page.operators, dict(page.resources)
    if font:
        text_operators = make_text_operators(
            page.text.split("\n"),
            font,
            font_size,
            x=_MARGIN,
            y=height - _MARGIN - font_size,
            spacing=page.spacing,
        )
        operators = f"{text_operators}\n{operators}"
        resources["Font"] = {FONT_NAME: font.dictionary, **resources.get("Font", {})}
    return {
        "MediaBox": [0, 0, width, height],
        "Resources": resources,
        "Contents": make_content_stream(operators),
        **page.entries,
    }
