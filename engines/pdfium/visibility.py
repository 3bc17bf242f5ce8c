"""The `visibility` domain for PDFium: a character shows if removing it changes the rendering."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import accumulate, count, filterfalse, groupby
from typing import Any, NamedTuple

from pypdfium2 import raw

from pdfprobe.core.boxes import Box, merge_boxes, rotate_box
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.ink import Raster, expand_box, get_size, iter_overlapping_pairs
from pdfprobe.engines.pdfium import characters
from pdfprobe.engines.pdfium.document import iter_requested_pages, open_document
from pdfprobe.engines.pdfium.text_objects import TextObjects

_PIXELS_PER_POINT = 1.5
_MAX_PIXELS = 16e6
_MAX_LAYER_COUNT = 4
_MAX_WORD_LENGTH = 12
"""A longer word is tested in pieces, so that a hidden part in its middle is found."""
_MIN_LEGIBLE_FONT_SIZE = 2
_MIN_LEGIBLE_EXTENT = 1.5
_EDGE_TOLERANCE = 2
_MAX_OUTLINELESS_ASPECT_RATIO = 0.01
"""PDFium gives a glyph without an outline its advance width, and a height of 0.001 em."""
_MAX_NOISE_LENGTH = 8
"""The number of characters on a scanned page that OCR may have found in blank paper."""
_MAX_COORDINATE = 1e8


class _Word(NamedTuple):
    indices: range
    box: Box


class _Run(NamedTuple):
    """Consecutive characters of a line, which are all shown or all hidden."""

    text: str
    box: Box
    is_visible: bool


def visibility(pdf: bytes, options: Options) -> Iterator[list[list[object]]]:
    may_have_user_unit = characters.may_have_user_unit(pdf)
    with closing(open_document(pdf, options)) as document:
        document.init_forms()
        for page_index, page in enumerate(iter_requested_pages(document, options)):
            if page is None:
                yield []
                continue
            user_unit = characters.read_user_unit(document, page_index) if may_have_user_unit else 1
            objects = TextObjects(page)
            objects.expand_collapsed_objects()
            with closing(page.get_textpage()) as text_page:
                yield _PageInspector(page, text_page, objects, user_unit).list_entries()


class _PageInspector:
    """Finds out which characters of one page are shown. It renders the page only on demand."""

    def __init__(self, page: Any, text_page: Any, objects: TextObjects, user_unit: float):
        self._text_page = text_page
        self._objects = objects
        self._user_unit = user_unit
        self._page_box, self._rotation = page.get_bbox(), page.get_rotation()
        max_scale = math.sqrt(_MAX_PIXELS / max(1, math.prod(page.get_size())))
        self._scale = min(_PIXELS_PER_POINT * user_unit, max_scale)
        self._text = characters.read_characters(text_page)
        self._boxes: dict[int, Box] = {}
        self._outlineless_indices: set[int] = set()
        self._words = list(self._iter_words())

    def list_entries(self) -> list[list[object]]:
        """Return `[text, left, top, right, bottom, state]` for each run."""
        runs = list(self._iter_runs(self._find_hidden_indices()))
        scanned_runs = self._find_scanned_runs([run for run in runs if not run.is_visible])
        entries: list[list[object]] = []
        for run in runs:
            state = "shown" if run.is_visible else "scanned" if run in scanned_runs else "hidden"
            entries.append([run.text, *run.box, state])
        return entries

    @cached_property
    def _rendering(self) -> Raster:
        return self._render_without(set())

    @cached_property
    def _background(self) -> Raster:
        return self._render_without(set(self._objects.handles))

    @cached_property
    def _text_mask(self) -> Raster:
        return self._rendering.compute_difference(self._background)

    def _render_without(self, addresses: set[int]) -> Raster:
        image = self._objects.render_without(addresses, self._scale)
        return Raster(image, self._scale / self._user_unit)

    def _iter_words(self) -> Iterator[_Word]:
        for match in characters.WORD_PATTERN.finditer(self._text):
            for start in range(match.start(), match.end(), _MAX_WORD_LENGTH):
                indices = range(start, min(start + _MAX_WORD_LENGTH, match.end()))
                boxes = list(map(self._read_box, indices))
                yield _Word(indices, self._convert_box(merge_boxes(boxes)))

    def _read_box(self, index: int) -> Box:
        """Return and store the box of a character, in user space."""
        box: Box = self._text_page.get_charbox(index)
        if min(size := get_size(box)) <= _MAX_OUTLINELESS_ASPECT_RATIO * max(size):
            self._outlineless_indices.add(index)
            box = self._text_page.get_charbox(index, loose=True)
        self._boxes[index] = box
        return box

    def _convert_box(self, box: Box) -> Box:
        """Convert `box` from user space to finite points on the displayed page."""
        left, top, right, bottom = (
            max(-_MAX_COORDINATE, min(_MAX_COORDINATE, edge * self._user_unit))
            for edge in rotate_box(box, self._page_box, self._rotation)
        )
        return left, top, right, bottom

    def _find_hidden_indices(self) -> set[int]:
        masks_by_word = self._build_layer_masks()
        hidden_indices: set[int] = set()
        for word in self._words:
            if self._is_illegibly_small(word):
                hidden_indices.update(word.indices)
                continue
            masks = masks_by_word.get(word, [self._text_mask])
            indices = set.intersection(
                *(self._find_unchanged_indices(word, mask) for mask in masks)
            )
            if indices and not self._is_visible_clipping_path(word):
                hidden_indices.update(filterfalse(self._lacks_host_font, indices))
        return hidden_indices

    def _find_unchanged_indices(self, word: _Word, mask: Raster) -> set[int]:
        """Return the characters of `word` in whose box `mask` has no pixel."""
        extent = mask.find_extent(word.box)
        if not extent:
            return set(word.indices)
        if math.dist(extent, word.box) <= _EDGE_TOLERANCE:
            return set()
        return {
            index
            for index in word.indices
            if not mask.find_extent(self._convert_box(self._boxes[index]))
        }

    def _is_illegibly_small(self, word: _Word) -> bool:
        if min(get_size(word.box)) >= _MIN_LEGIBLE_EXTENT:
            return False
        # The font size alone is not enough: a Type 3 font can scale its glyphs by any factor.
        is_long = max(get_size(word.box)) >= _MIN_LEGIBLE_EXTENT * len(word.indices)
        if is_long and not (len(word.indices) > 2 and self._get_text(word).isalnum()):
            return False
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text_page, word.indices[0], matrix)
        scale = min(math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d))
        font_size = abs(raw.FPDFText_GetFontSize(self._text_page, word.indices[0]))
        return bool(font_size * scale * self._user_unit < _MIN_LEGIBLE_FONT_SIZE)

    def _is_visible_clipping_path(self, word: _Word) -> bool:
        is_clipping_path = any(map(self._objects.is_clipping_path, self._find_owners(word)))
        return is_clipping_path and self._rendering.has_ink(word.box)

    def _lacks_host_font(self, index: int) -> bool:
        """Return whether the character would show if an installed font had a glyph for it."""
        if index not in self._outlineless_indices:
            return False
        box = self._convert_box(self._boxes[index])
        colors = map(
            self._objects.get_substituted_text_color,
            self._objects.find_owners(self._text_page, [index]),
        )
        return any(color and self._background.contrasts_with(box, color) for color in colors)

    def _build_layer_masks(self) -> dict[_Word, list[Raster]]:
        """Return masks for the words that overlap other text, each without that text's pixels."""
        layer_by_object, overlapped_words = self._assign_layers()
        if not layer_by_object:
            return {}
        # PDFium draws, but does not extract, an object that repeats another at the same position.
        extracted_objects = self._objects.find_owners(self._text_page, self._boxes)
        duplicates = self._objects.handles.keys() - extracted_objects
        masks = []
        for layer in range(min(_MAX_LAYER_COUNT, max(layer_by_object.values()) + 1)):
            members = {address for address, value in layer_by_object.items() if value == layer}
            masks.append(
                self._rendering.compute_difference(self._render_without(members | duplicates))
            )
        masks_by_word = {}
        for word in overlapped_words:
            layers = {layer_by_object[address] for address in self._find_owners(word)}
            if max(layers) < len(masks):
                masks_by_word[word] = [masks[layer] for layer in layers]
        return masks_by_word

    def _assign_layers(self) -> tuple[dict[int, int], set[_Word]]:
        """Number the objects of overlapping words, so that no two of a layer overlap."""
        conflicts: dict[int, set[int]] = defaultdict(set)
        overlapped_words, repeated_words = set(), set()
        for indices in iter_overlapping_pairs([word.box for word in self._words]):
            first, second = pair = [self._words[index] for index in indices]
            # Synthetic bold and shadows repeat a word. It shows if any of the copies does.
            if self._get_text(first) == self._get_text(second):
                repeated_words.update(pair)
                continue
            first_owners, second_owners = map(self._find_owners, pair)
            if not first_owners or not second_owners or first_owners & second_owners:
                continue
            if self._text_mask.find_extent(merge_boxes(word.box for word in pair)):
                overlapped_words.update(pair)
                for address in first_owners:
                    conflicts[address] |= second_owners
                for address in second_owners:
                    conflicts[address] |= first_owners
        layer_by_object: dict[int, int] = {}
        # In drawing order, because addresses differ between runs.
        for address in filter(conflicts.__contains__, self._objects.handles):
            used_layers = {layer_by_object.get(other) for other in conflicts[address]}
            layer_by_object[address] = next(layer for layer in count() if layer not in used_layers)
        return layer_by_object, overlapped_words - repeated_words

    def _find_owners(self, word: _Word) -> set[int]:
        return self._objects.find_owners(self._text_page, word.indices)

    def _get_text(self, word: _Word) -> str:
        return self._text[word.indices.start : word.indices.stop]

    def _iter_runs(self, hidden_indices: set[int]) -> Iterator[_Run]:
        line_numbers = list(accumulate(character == "\n" for character in self._text))
        for (_, is_hidden), group in groupby(
            self._boxes, key=lambda index: (line_numbers[index], index in hidden_indices)
        ):
            indices = list(group)
            text = characters.decode_characters(self._text[indices[0] : indices[-1] + 1])
            box = self._convert_box(merge_boxes(self._boxes[index] for index in indices))
            yield _Run(text, box, is_visible=not is_hidden)

    def _find_scanned_runs(self, hidden_runs: list[_Run]) -> set[_Run]:
        """Return the `hidden_runs` that lie on a picture of text."""
        boxes = {run: expand_box(run.box, min(get_size(run.box)) / 2) for run in hidden_runs}
        scanned_runs = {run for run in boxes if self._background.has_glyph_shapes(boxes[run])}
        # OCR also reports specks and parts of figures as text.
        scanned_length = sum(len(run.text) for run in scanned_runs)
        if 2 * scanned_length < sum(len(run.text) for run in hidden_runs):
            return scanned_runs
        blank_runs = {run for run in boxes if not self._background.has_ink(boxes[run])}
        is_noise = sum(len(run.text) for run in blank_runs) <= _MAX_NOISE_LENGTH
        return set(boxes) if is_noise else boxes.keys() - blank_runs
