"""The pdfminer.six adapter: `high_level.extract_text`, one page at a time."""

import io
from collections.abc import Iterator

import pdfminer
from pdfminer.converter import TextConverter
from pdfminer.layout import LAParams
from pdfminer.pdfdocument import PDFPasswordIncorrect
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

import pdfprobe

version = pdfminer.__version__
accepted_settings = {
    "text": {
        "all_texts": bool,
        "boxes_flow": object,
        "char_margin": float,
        "detect_vertical": bool,
        "line_margin": float,
        "line_overlap": float,
        "word_margin": float,
    }
}


def text(pdf: bytes, options: pdfprobe.Options) -> Iterator[str]:
    """Yield the text of each page. `options.settings` are the arguments of `LAParams`."""
    settings = dict(options.settings)
    if settings.get("boxes_flow") is False:
        settings["boxes_flow"] = None  # A setting cannot be None, which disables the flow analysis.
    resources = PDFResourceManager()
    buffer = io.StringIO()
    converter = TextConverter(resources, buffer, laparams=LAParams(**settings))
    interpreter = PDFPageInterpreter(resources, converter)
    try:
        for page in PDFPage.get_pages(io.BytesIO(pdf), password=options.password or ""):
            interpreter.process_page(page)
            yield buffer.getvalue().removesuffix("\f")
            buffer.seek(0)
            buffer.truncate()
    except PDFPasswordIncorrect:
        raise pdfprobe.PasswordError from None
