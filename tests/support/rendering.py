"""Helpers that render pages in the test's process and pass them to the pixel judge."""

import json

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest, ReferenceResult
from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.probes.renderer.judge import judge
from pdfprobe.probes.renderer.signature import KINDS

DEFAULT_DPI = 96


def render_page(adapter, page, dpi=DEFAULT_DPI):
    """Render the first page of `page`, which is a PDF or an argument for `simple_pdf`."""
    pdf = page if isinstance(page, bytes) else simple_pdf(page)
    return next(adapter.renderer(pdf, Options(dpi=dpi))).convert("RGB")


def make_image_answer(engine, image, library=None):
    pixels = image.tobytes("raw", "BGR")
    record = {"width": image.width, "height": image.height, "sha256": compute_sha256(pixels)}
    return Answer(engine, library or engine, record["sha256"], (record,), content=[pixels])


def make_substitutes_reference(glyph_boxes):
    """Return the result of a `substitutes` request for one page."""
    content = [json.dumps(glyph_boxes).encode()]
    answer = Answer("reference", "reference", "", ({},), content=content)
    return ReferenceResult(ReferenceRequest("substitutes"), "reference", answer)


def make_image_case(left, right, dpi=DEFAULT_DPI, library=None, **case_fields):
    """Return a case in which the engines `a` and `b` answered with the two images."""
    answers = make_image_answer("a", left, library), make_image_answer("b", right, library)
    return Case(answers, options=Options(dpi=dpi), **case_fields)


def judge_images(*arguments, **options):
    """Return the findings for the case that `make_image_case` builds from the arguments."""
    findings = [judged.finding for judged in judge(make_image_case(*arguments, **options))]
    assert {finding.kind for finding in findings} <= {*KINDS, "changed"}
    return findings
