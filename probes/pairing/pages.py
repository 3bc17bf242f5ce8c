"""The pages of one file, in all the domains that answer page by page, and their masked content."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from PIL import Image

from pdfprobe.core.hashing import encode_canonical_json
from pdfprobe.core.plugins.case import Answer
from pdfprobe.probes.pairing.masks import Box, Mask
from pdfprobe.probes.pairing.pixel_masking import fill_boxes, iter_masked_text_boxes
from pdfprobe.probes.pairing.text_masking import MaskedText, Word, is_within_regions, mask_text

type PageRecord = Mapping[str, int | str]

_POINTS_PER_INCH = 72
_THUMBNAIL_SIZE = 32, 32
_QUANTIZATION_STEP = 16
_WHITE = 255


@dataclass(frozen=True, kw_only=True)
class Document:
    """One file's answers, and the options with which they were produced."""

    answers: Mapping[str, Answer]
    """By domain: those that are compared, and those that only locate the text for masks."""
    compared_domains: Sequence[str]
    masks: Sequence[Mask]
    dpi: int
    max_pages: int | None

    @property
    def page_count(self) -> int:
        return len(self.answers[self.compared_domains[0]].pages)

    @property
    def is_truncated(self) -> bool:
        """Whether the file may have more pages than were read."""
        return self.page_count == self.max_pages

    @property
    def pixels_per_point(self) -> float:
        return self.dpi / _POINTS_PER_INCH


@dataclass(frozen=True, eq=False)
class DocumentPage:
    """One page of a `Document`. It implements `AlignablePage`."""

    document: Document
    index: int

    @cached_property
    def key(self) -> Hashable:
        domains = self.document.compared_domains
        return tuple(tuple(self.get_record(domain).items()) for domain in domains)

    @cached_property
    def features(self) -> frozenset[int]:
        """The hashes of its word bigrams or, without text, of a thumbnail's non-white pixels."""
        if words := self.get_masked_text(self.masks).text.split():
            return frozenset(map(hash, pairwise(["", *words])))
        if "renderer" not in self.document.answers:
            return frozenset()
        image = self.load_image()
        fill_boxes(image, _get_regions(self.masks), self.document.pixels_per_point)
        levels = image.resize(_THUMBNAIL_SIZE, Image.Resampling.BOX).convert("L").tobytes()
        return frozenset(
            hash((position, level // _QUANTIZATION_STEP))
            for position, level in enumerate(levels)
            if level < _WHITE
        )

    @cached_property
    def masks(self) -> frozenset[Mask]:
        """The masks that apply to this page."""
        page_numbers = {self.index + 1}
        # Negative page numbers count from the end, which is unknown in a truncated document.
        if not self.document.is_truncated:
            page_numbers.add(self.index - self.document.page_count)
        return frozenset(mask for mask in self.document.masks if mask.applies_to(page_numbers))

    def get_record(self, domain: str) -> PageRecord:
        return self.document.answers[domain].pages[self.index]

    def read_content(self, domain: str) -> bytes:
        contents = self.document.answers[domain].content
        assert contents is not None
        return contents[self.index]

    def load_image(self) -> Image.Image:
        record = self.get_record("renderer")
        size = int(record["width"]), int(record["height"])
        return Image.frombytes("RGB", size, self.read_content("renderer"), "raw", "BGR")

    def load_words(self) -> list[Word]:
        if "layout" not in self.document.answers:
            return []
        entries = json.loads(self.read_content("layout").decode("utf-8", "surrogatepass"))
        return [(text, (left, top, right, bottom)) for text, left, top, right, bottom in entries]

    def get_masked_text(self, masks: frozenset[Mask]) -> MaskedText:
        if "text" not in self.document.answers:
            return MaskedText("", [])
        text = self.read_content("text").decode("utf-8", "surrogatepass")
        if not masks:
            return MaskedText(text, [])
        patterns = [mask.text for mask in masks if mask.text]
        return mask_text(text, self.load_words(), _get_regions(masks), patterns)

    def list_unmasked_words(self, masks: frozenset[Mask]) -> list[Word]:
        regions = _get_regions(masks)
        segments = (segment for line in self.get_masked_text(masks).lines for segment in line)
        masked_boxes = {box for segment in segments if segment.is_masked for box in segment.boxes}
        return [
            (text, box)
            for text, box in self.load_words()
            if box not in masked_boxes and not is_within_regions(box, regions)
        ]


@dataclass(frozen=True)
class PagePair:
    """A page of A and a page of B. A mask of either page applies to both."""

    page_a: DocumentPage
    page_b: DocumentPage

    @property
    def pages(self) -> tuple[DocumentPage, DocumentPage]:
        return self.page_a, self.page_b

    @property
    def masks(self) -> frozenset[Mask]:
        return self.page_a.masks | self.page_b.masks

    def is_equal(self, domain: str) -> bool:
        """Return whether the pages are equal in `domain` after masking."""
        record_a, record_b = self.page_a.get_record(domain), self.page_b.get_record(domain)
        if record_a == record_b:
            return True
        if not self.masks:
            return False
        content_a, content_b = self.read_masked_contents(domain)
        has_same_dimensions = {**record_a, "sha256": None} == {**record_b, "sha256": None}
        return content_a == content_b and has_same_dimensions

    def read_masked_contents(self, domain: str) -> list[bytes]:
        """Return the content of each page as the judge of `domain` is to see it."""
        masks = self.masks
        if masks:
            match domain:
                case "renderer":
                    return [image.tobytes("raw", "BGR") for image in self.load_masked_images()]
                case "text":
                    return [_encode_masked_text(page, masks) for page in self.pages]
                case "layout":
                    return [_encode_masked_layout(page, masks) for page in self.pages]
        return [page.read_content(domain) for page in self.pages]

    def load_masked_images(self) -> list[Image.Image]:
        pixels_per_point = self.page_a.document.pixels_per_point
        images = [page.load_image() for page in self.pages]
        lines_by_side = [page.get_masked_text(self.masks).lines for page in self.pages]
        text_boxes = iter_masked_text_boxes(lines_by_side, images, pixels_per_point)
        boxes = [*_get_regions(self.masks), *text_boxes]
        for image in images:
            fill_boxes(image, boxes, pixels_per_point)
        return images


def _encode_masked_text(page: DocumentPage, masks: frozenset[Mask]) -> bytes:
    return page.get_masked_text(masks).text.encode("utf-8", "surrogatepass")


def _encode_masked_layout(page: DocumentPage, masks: frozenset[Mask]) -> bytes:
    return encode_canonical_json([[text, *box] for text, box in page.list_unmasked_words(masks)])


def _get_regions(masks: frozenset[Mask]) -> list[Box]:
    return [mask.region for mask in masks if mask.region]
