"""Measure how much injected damage the pixel judge detects, and its false positive rate.

    python benchmarks/pixel_damage.py CORPUS [--list FILE] [--dpi N] [--seed N]

MuPDF and PDFium render each first page. Where the judge passes the two, PDFium's image is mutated
at a random position, once per output row, and judged again. Pages that need a substitute font are
counted separately. Exits 1 if a rate for the other pages is outside its bounds.
"""

import argparse
import io
import json
import random
import re
import string
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from inputs import find_pdfs, make_answer
from limits import run_limited
from PIL import Image

from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest, ReferenceResult
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.engines.pymupdf.document import open_document
from pdfprobe.probes.renderer.judge import judge

type Box = tuple[int, int, int, int]
type TextBox = tuple[str, Box]

POINTS_PER_INCH = 72
MAX_INK_LEVEL = 128
MIN_BACKGROUND_LEVEL = 200
MIN_BLANK_LEVEL = 250
BACKGROUND_PERCENTILE = 90
MIN_LETTER_PIXELS, MIN_PUNCTUATION_PIXELS = 12, 2
MIN_WORD_LENGTH = 4
BLANK_AREA_ATTEMPTS = 200
BLANK_AREA_MARGIN = 8
TIMED_JUDGEMENT_COUNT = 3

ALPHANUMERICS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
ASYMMETRIC_CHARACTERS = "23457acefghkprEFGKLPR"
SEPARATOR = re.compile(r"(?<=[0-9])[.,](?=[0-9])")
BLACK, LIGHT_GREY = (0, 0, 0), (235, 235, 235)


def get_box_size(box: Box) -> tuple[int, int]:
    left, top, right, bottom = box
    return right - left, bottom - top


class NoTargetError(Exception):
    """The page has nothing to which a mutation applies."""


@dataclass(frozen=True)
class RenderedPage:
    """A page's image, with the boxes of its words and characters. Mutations return a copy."""

    image: Image.Image
    words: list[TextBox]
    characters: list[TextBox]
    rng: random.Random

    def choose_word(self) -> Box:
        return self._choose_text(self.words, lambda text: len(text) >= MIN_WORD_LENGTH)

    def choose_character(self, alphabet: str) -> Box:
        return self._choose_text(self.characters, lambda text: text in alphabet)

    def choose_separator(self) -> Box:
        """Choose a point or comma between two digits."""
        text = "".join(character for character, _ in self.characters)
        separators = [self.characters[match.start()] for match in SEPARATOR.finditer(text)]
        return self._choose_text(separators, bool)

    def choose_blank_area(self, width: int, height: int) -> Box:
        margin = BLANK_AREA_MARGIN
        for _ in range(BLANK_AREA_ATTEMPTS):
            left, top = self.rng.randrange(self.image.width), self.rng.randrange(self.image.height)
            right, bottom = left + width, top + height
            area = self.image.crop((left - margin, top - margin, right + margin, bottom + margin))
            if np.asarray(area).min() > MIN_BLANK_LEVEL:
                return left, top, right, bottom
        raise NoTargetError

    def fill_box(self, box: Box, fill: Image.Image | tuple[int, ...]) -> Image.Image:
        image = self.image.copy()
        image.paste(fill, box)
        return image

    def erase_box(self, box: Box) -> Image.Image:
        pixels = np.asarray(self.image.crop(box))
        background = np.percentile(pixels, BACKGROUND_PERCENTILE, axis=(0, 1))
        return self.fill_box(box, tuple(map(int, background)))

    def replace_digit(self) -> Image.Image:
        """Copy another digit, whose box has the same size, over a digit."""
        digits = [item for item in self.characters if item[0] in string.digits]
        box = self._choose_text(digits, bool)
        digit = next(text for text, other_box in digits if other_box == box)
        same_size = [item for item in digits if get_box_size(item[1]) == get_box_size(box)]
        source_box = self._choose_text(same_size, lambda text: text != digit)
        return self.fill_box(box, self.image.crop(source_box))

    def mirror_box(self, box: Box) -> Image.Image:
        return self.fill_box(box, self.image.crop(box).transpose(Image.Transpose.FLIP_LEFT_RIGHT))

    def saturate_red(self, box: Box) -> Image.Image:
        _, green, blue = self.image.crop(box).split()
        red = Image.new("L", green.size, 255)
        return self.fill_box(box, Image.merge("RGB", (red, green, blue)))

    def shift_left(self, pixels: float) -> Image.Image:
        return self.image.transform(
            self.image.size,
            Image.Transform.AFFINE,
            data=(1, 0, pixels, 0, 1, 0),
            resample=Image.Resampling.BILINEAR,
            fillcolor="white",
        )

    def remove_last_row(self) -> Image.Image:
        return self.image.crop((0, 0, self.image.width, self.image.height - 1))

    def _choose_text(self, candidates: list[TextBox], is_eligible: Callable[[str], bool]) -> Box:
        for text, box in self.rng.sample(candidates, len(candidates)):
            if is_eligible(text) and self._shows_dark_text(text, box):
                return box
        raise NoTargetError

    def _shows_dark_text(self, text: str, box: Box) -> bool:
        """Return whether `box` is on the page, and has dark ink on a light background."""
        left, top, right, bottom = box
        if not (0 <= left < right <= self.image.width and 0 <= top < bottom <= self.image.height):
            return False
        levels = np.asarray(self.image.crop(box)).max(axis=2)
        min_ink_pixels = MIN_LETTER_PIXELS if text.isalnum() else MIN_PUNCTUATION_PIXELS
        has_ink = (levels < MAX_INK_LEVEL).sum() >= min_ink_pixels
        return bool(has_ink and np.median(levels) > MIN_BACKGROUND_LEVEL)


class RateBounds(NamedTuple):
    """The acceptable fraction of mutated pages that the judge fails."""

    minimum: float
    maximum: float


HARMLESS, OBVIOUS, SUBTLE = RateBounds(0, 0.02), RateBounds(0.97, 1), RateBounds(0.4, 1)
UNMODIFIED = "as drawn"
MUTATIONS: dict[str, tuple[RateBounds, Callable[[RenderedPage], Image.Image]]] = {
    "moved by half a pixel": (HARMLESS, lambda page: page.shift_left(0.5)),
    "one row smaller": (HARMLESS, lambda page: page.remove_last_row()),
    "word erased": (OBVIOUS, lambda page: page.erase_box(page.choose_word())),
    "letter erased": (OBVIOUS, lambda page: page.erase_box(page.choose_character(ALPHANUMERICS))),
    "point or comma erased": (SUBTLE, lambda page: page.erase_box(page.choose_character(".,"))),
    "letter mirrored": (
        SUBTLE,
        lambda page: page.mirror_box(page.choose_character(ASYMMETRIC_CHARACTERS)),
    ),
    "word turned red": (OBVIOUS, lambda page: page.saturate_red(page.choose_word())),
    "thin line added": (OBVIOUS, lambda page: page.fill_box(page.choose_blank_area(60, 1), BLACK)),
    "light tint added": (
        OBVIOUS,
        lambda page: page.fill_box(page.choose_blank_area(60, 20), LIGHT_GREY),
    ),
    "separator erased": (SUBTLE, lambda page: page.erase_box(page.choose_separator())),
    "digit replaced": (SUBTLE, lambda page: page.replace_digit()),
}


@dataclass(frozen=True, kw_only=True)
class PageResult:
    has_substitutes: bool
    failed_by_mutation: dict[str, bool]
    render_seconds: float
    judge_seconds: float


def make_image_answer(engine: str, image: Image.Image) -> Answer:
    return make_answer(engine, image.tobytes("raw", "BGR"), width=image.width, height=image.height)


def render_first_page(pdf: bytes, options: Options, rng: random.Random) -> RenderedPage:
    """Render with PDFium, and locate the text with PyMuPDF."""
    with open_document(pdf, options) as document:
        page = document[0]
        to_pixels = page.rotation_matrix * (options.dpi / POINTS_PER_INCH)

        def convert_to_pixels(corners: tuple[float, ...]) -> Box:
            return tuple((type(page.rect)(corners) * to_pixels).irect)

        words = [(word[4], convert_to_pixels(word[:4])) for word in page.get_text("words")]
        characters = [
            (chr(code_point), convert_to_pixels(corners))
            for span in page.get_texttrace()
            for code_point, _, _, corners, *_ in span["chars"]
        ]
    image = next(pdfium.renderer(pdf, options)).convert("RGB")
    return RenderedPage(image, words, characters, rng)


def evaluate_first_page(path: Path, options: Options, seed: int) -> PageResult:
    sys.stderr = io.StringIO()  # An unreadable file is counted, and needs no traceback.
    pdf = path.read_bytes()
    page = render_first_page(pdf, options, random.Random(f"{seed} {path.name}"))
    render_start = time.process_time()
    pymupdf_image = next(pymupdf.renderer(pdf, options))
    render_seconds = time.process_time() - render_start
    pymupdf_answer = make_image_answer("pymupdf", pymupdf_image)

    glyph_boxes = next(pymupdf.substitutes(pdf, options))
    substitutes = make_answer("pymupdf", json.dumps(glyph_boxes).encode())
    references = (ReferenceResult(ReferenceRequest("substitutes"), "pymupdf", substitutes),)
    judge_durations = []

    def has_failing_finding(image: Image.Image) -> bool:
        answers = pymupdf_answer, make_image_answer("pdfium", image)
        case = Case(answers, options=options, references=references)
        judge_start = time.process_time()
        findings = [judged.finding for judged in judge(case)]
        judge_durations.append(time.process_time() - judge_start)
        return any(not finding.passes for finding in findings)

    failed_by_mutation = {UNMODIFIED: has_failing_finding(page.image)}
    if not failed_by_mutation[UNMODIFIED]:
        for name, (_, mutate) in MUTATIONS.items():
            try:
                failed_by_mutation[name] = has_failing_finding(mutate(page))
            except NoTargetError:
                continue
    return PageResult(
        has_substitutes=bool(glyph_boxes[0]),
        failed_by_mutation=failed_by_mutation,
        render_seconds=render_seconds,
        judge_seconds=min(judge_durations[:TIMED_JUDGEMENT_COUNT]),
    )


def count_failures(
    results: list[PageResult], mutation: str, *, substitutes: bool
) -> tuple[int, int]:
    """Return how many pages failed after `mutation`, and to how many it was applied."""
    counts = Counter(
        result.failed_by_mutation.get(mutation)
        for result in results
        if result.has_substitutes == substitutes
    )
    return counts[True], counts[True] + counts[False]


def print_table(results: list[PageResult]) -> None:
    print(f"{'flagged':24}{'embedded fonts':>16}{'substitutes':>16}")
    for name in UNMODIFIED, *MUTATIONS:
        counts = (count_failures(results, name, substitutes=flag) for flag in (False, True))
        cells = (f"{failed} of {total}".rjust(16) for failed, total in counts)
        print(f"{name:24}{''.join(cells)}")


def are_rates_within_bounds(results: list[PageResult]) -> bool:
    for name, (bounds, _) in MUTATIONS.items():
        failed_count, total_count = count_failures(results, name, substitutes=False)
        if not bounds.minimum <= failed_count / max(total_count, 1) <= bounds.maximum:
            return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--list", type=Path, help="only these paths in the corpus, one per line")
    parser.add_argument("--dpi", type=int, default=96)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.list:
        paths = [arguments.corpus / line for line in arguments.list.read_text().splitlines()]
    else:
        paths = find_pdfs([arguments.corpus])

    options = Options(dpi=arguments.dpi, max_pages=1)
    outcomes = (run_limited(evaluate_first_page, path, options, arguments.seed) for path in paths)
    results = [result for result in outcomes if result is not None]
    print_table(results)
    print(f"{len(paths) - len(results)} files could not be drawn and judged")
    if results:
        judge_seconds = sum(result.judge_seconds for result in results)
        render_seconds = sum(result.render_seconds for result in results)
        ratio = judge_seconds / render_seconds
        print(f"judging takes {ratio:.2f} times the CPU of one drawing by MuPDF")
    return 0 if are_rates_within_bounds(results) else 1


if __name__ == "__main__":
    sys.exit(main())
