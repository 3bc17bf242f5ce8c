"""Source code for reproduction scripts: direct library calls that replace the built-in adapters."""

from collections.abc import Mapping

from pdfprobe.core.plugins.contract import Setting

# The settings that go to the call that opens the document. The others go to the answer's call.
OPEN_DOCUMENT_SETTINGS = "strict", "unicode_norm"

# In all sources, `{settings}` stands for the keyword arguments, and `{more_settings}` for the same
# after a comma.

# By engine: the statements that open `pdf` as `document`.
OPEN_DOCUMENT_SOURCES = {
    "pdfium": """
import pypdfium2

document = pypdfium2.PdfDocument(pdf, password=PASSWORD)""",
    "pdfplumber": """
import pdfplumber

document = pdfplumber.open(io.BytesIO(pdf), password=PASSWORD or ""{more_settings})""",
    "pymupdf": """
try:
    import pymupdf
except ImportError:  # before 1.24.3
    import fitz as pymupdf

document = pymupdf.open(stream=pdf, filetype="pdf")
if document.needs_pass:
    document.authenticate(PASSWORD or "")""",
    "pypdf": """
import pypdf

document = pypdf.PdfReader(io.BytesIO(pdf){more_settings})
if document.is_encrypted:
    document.decrypt(PASSWORD or "")""",
}

# By engine, then by domain or summary field: the statements that return the answer. A field
# without a direct call is omitted. These are format strings for `{dpi}`, so they avoid braces.
ANSWER_SOURCES = {
    "pdfium": {
        "text": "return [page.get_textpage().get_text_range({settings}) for page in document]",
        "renderer": """document.init_forms()
return [page.render(scale={dpi} / 72{more_settings}).to_pil() for page in document]""",
        "save": """document.save(out := io.BytesIO(){more_settings})
return out.getvalue()""",
        "pages": "return len(document)",
        "annotations": "return [pypdfium2.raw.FPDFPage_GetAnnotCount(page) for page in document]",
        "acroform": "return bool(document.get_formtype())",
        "attachments": """count = document.count_attachments()
return [document.get_attachment(index).get_name() for index in range(count)]""",
        "bookmarks": "return [item.get_title() for item in document.get_toc()]",
        "page_labels": "return [document.get_page_label(index) for index in range(len(document))]",
        "tagged": "return document.is_tagged()",
    },
    "pdfplumber": {
        "text": "return [page.extract_text({settings}) for page in document.pages]",
        "pages": "return len(document.pages)",
        "annotations": "return [len(page.annots) for page in document.pages]",
        "bookmarks": "return [title for _, title, *_ in document.doc.get_outlines()]",
        "info": "return document.metadata",
        "page_labels": "return [page.page_obj.label for page in document.pages]",
    },
    "pymupdf": {
        "text": "return [page.get_text({settings}) for page in document]",
        "renderer": """from PIL import Image

pixmaps = [page.get_pixmap(dpi={dpi}{more_settings}) for page in document]
return [
    Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples) for pixmap in pixmaps
]""",
        "save": "return document.tobytes(no_new_id=True{more_settings})",
        "pages": "return len(document)",
        "annotations": "return [len(page.annot_xrefs()) for page in document]",
        "acroform": "return document.is_form_pdf is not False",
        "attachments": "return document.embfile_names()",
        "bookmarks": "return [title for _, title, _ in document.get_toc()]",
        "fields": """widgets = (widget for page in document for widget in page.widgets())
return dict((widget.field_name, widget.field_value) for widget in widgets)""",
        "info": """entries = document.metadata.items()
return dict(
    (key[0].upper() + key[1:], value) for key, value in entries if value and key != "format"
)""",
        "page_labels": "return [page.get_label() for page in document]",
        "version": 'return document.metadata["format"][4:]',
        "xmp": "return bool(document.get_xml_metadata())",
    },
    "pypdf": {
        "text": "return [page.extract_text({settings}) for page in document.pages]",
        "save": """pypdf.PdfWriter(clone_from=document).write(out := io.BytesIO())
return out.getvalue()""",
        "pages": "return len(document.pages)",
        "annotations": "return [len(page.annotations or ()) for page in document.pages]",
        "acroform": 'return "/AcroForm" in document.trailer["/Root"]',
        "attachments": "return list(document.attachments)",
        "bookmarks": "return [item.title for item in document.outline if isinstance(item, dict)]",
        "fields": """fields = document.get_fields() or dict()
return dict((name, field.value) for name, field in fields.items())""",
        "info": """metadata = document.metadata or dict()
return dict((key[1:], metadata[key]) for key in metadata)""",
        "page_labels": "return document.page_labels",
        "version": "return document.pdf_header[5:]",
        "xmp": "return document.xmp_metadata is not None",
    },
}


def generate_library_calls(
    engine: str, query: str, dpi: int, settings: Mapping[str, Setting]
) -> str | None:
    """Return the statements that answer `query`, or None if `engine` has no direct call for it."""
    template = ANSWER_SOURCES[engine].get("pages" if query == "parser" else query)
    if template is None:
        return None
    open_settings = {key: settings[key] for key in OPEN_DOCUMENT_SETTINGS if key in settings}
    call_settings = {key: value for key, value in settings.items() if key not in open_settings}
    open_statements = _fill_template(OPEN_DOCUMENT_SOURCES[engine].strip(), dpi, open_settings)
    return f"{open_statements}\n{_fill_template(template, dpi, call_settings)}"


def _fill_template(template: str, dpi: int, settings: Mapping[str, Setting]) -> str:
    keywords = ", ".join(f"{key}={value!r}" for key, value in settings.items())
    return template.format(dpi=dpi, settings=keywords, more_settings=keywords and f", {keywords}")
