"""The image of a page from a reference run, for the evidence of other domains."""

from PIL import Image

from pdfprobe.core.comparison.reference_pages import ReferencePages

POINTS_PER_INCH = 72


def load_reference_image(
    references: ReferencePages, page_index: int
) -> tuple[Image.Image, str] | None:
    """Return the rendered page and the name of its engine, or None if there is no such run yet."""
    pixels = references.load_evidence_page("renderer", page_index)
    answer = references.get_answer("renderer")
    if not pixels or answer is None:
        return None
    record = answer.pages[page_index]
    size = record["width"], record["height"]
    return Image.frombytes("RGB", size, pixels, "raw", "BGR"), answer.engine
