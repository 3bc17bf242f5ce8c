"""The judge of the `visibility` domain. Hidden text is a fault of the document, not the engine."""

from collections.abc import Iterator, Sequence
from functools import partial

from PIL import ImageDraw

from pdfprobe.core.boxes import round_outward
from pdfprobe.core.comparison.pages import judge_pages
from pdfprobe.core.comparison.png import encode_png
from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.model.change_sets import build_change_sets
from pdfprobe.core.model.report import Finding, Region
from pdfprobe.core.plugins.case import Case, Exhibit, Judged
from pdfprobe.probes.renderer.reference_image import POINTS_PER_INCH, load_reference_image
from pdfprobe.probes.visibility.runs import Run, parse_runs
from pdfprobe.probes.visibility.signature import KINDS, Settings

_STATE_BY_KIND = {"hidden_text": "hidden", "ocr_layer": "scanned"}
_DOCUMENT_PAIR = "page", "text"
"""The sides of a change set: the words that the text has and the page does not show."""
_MAX_REGIONS = 16
_MAX_EXCERPT_LENGTH = 120
_MAX_IMAGE_SIZE = 1600, 1600
_OUTLINE_COLOR = 255, 0, 144
_OUTLINE_WIDTH = 2
_OUTLINE_OFFSET = 4


def judge(case: Case) -> Iterator[Judged]:
    """Yield a finding per page and kind, which names every engine that found such text."""
    # This reports differing page counts, and differing pages if they must be equal.
    yield from judge_pages(case, lambda left, right, case: ())
    references = ReferencePages(case)
    for page_index in range(max(len(answer.pages) for answer in case.answers)):
        runs_by_engine = {
            answer.engine: parse_runs(answer.content[page_index])
            for answer in case.answers
            if answer.content is not None and page_index < len(answer.pages)
        }
        for kind, state in _STATE_BY_KIND.items():
            matches = {
                engine: selected_runs
                for engine, runs in runs_by_engine.items()
                if (selected_runs := _select_runs(runs, state))
            }
            if matches:
                runs = max(matches.values(), key=_count_characters)
                finding = _build_finding(case, kind, page_index, tuple(matches), runs)
                yield Judged(finding, partial(_iter_exhibits, case, references, page_index, runs))
    references.request_missing_pages()


def _select_runs(runs: Sequence[Run], state: str) -> list[Run]:
    """Return the `runs` in `state`, without rules, bullets and other runs that say nothing."""
    return [run for run in runs if run.state == state and any(map(_is_meaningful, run.text))]


def _is_meaningful(character: str) -> bool:
    # Unicode's tag characters mirror ASCII, and language models read them.
    return character.isalnum() or "\U000e0021" <= character <= "\U000e007e"


def _count_characters(runs: Sequence[Run]) -> int:
    return sum(len("".join(run.text.split())) for run in runs)


def _build_finding(
    case: Case, kind: str, page_index: int, engines: tuple[str, ...], runs: Sequence[Run]
) -> Finding:
    size = _count_characters(runs)
    max_characters = (case.settings or Settings()).max_characters
    largest_runs = sorted(runs, key=lambda run: -len(run.text))[:_MAX_REGIONS]
    text = " ".join(" ".join(run.text for run in runs).split())
    ellipsis = "…" if len(text) > _MAX_EXCERPT_LENGTH else ""
    return Finding(
        kind=kind,
        engines=engines,
        outliers=(),
        page=page_index + 1,
        field=None,
        size=size,
        passes=case.is_allowed(kind, kind == "ocr_layer" or size <= max_characters),
        detail=KINDS[kind],
        regions=tuple(map(_get_region, largest_runs)),
        excerpt=f'"{_escape_text(text[:_MAX_EXCERPT_LENGTH])}{ellipsis}"',
        change_sets=build_change_sets({_DOCUMENT_PAIR: text.split()}),
        # In `pair`, the sides are the documents.
        is_document_fault=not case.options.for_pair,
    )


def _get_region(run: Run) -> Region:
    return round_outward((run.left, run.top, run.right, run.bottom))


def _escape_text(text: str) -> str:
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in text
    )


def _iter_exhibits(
    case: Case, references: ReferencePages, page_index: int, runs: Sequence[Run]
) -> Iterator[Exhibit]:
    """Yield the list of `runs`, and the rendered page with an outline around each."""
    lines = (f'{list(_get_region(run))} "{_escape_text(run.text)}"\n' for run in runs)
    yield Exhibit("boxes", ".txt", "".join(lines).encode())
    # In `pair`, the image would be of B, and `runs` may be those of A.
    reference = None if case.options.for_pair else load_reference_image(references, page_index)
    if not reference:
        return
    image, engine = reference
    rendered_width = image.width
    image.thumbnail(_MAX_IMAGE_SIZE)
    scale = case.options.dpi / POINTS_PER_INCH * image.width / rendered_width
    drawing = ImageDraw.Draw(image)
    for run in runs:
        # A run outside the page is marked at the nearest edge.
        left, right = (min(max(x * scale, 0), image.width) for x in sorted((run.left, run.right)))
        top, bottom = (min(max(y * scale, 0), image.height) for y in sorted((run.top, run.bottom)))
        offset = _OUTLINE_OFFSET
        outline = left - offset, top - offset, right + offset, bottom + offset
        drawing.rectangle(outline, outline=_OUTLINE_COLOR, width=_OUTLINE_WIDTH)
    yield Exhibit("page", ".png", encode_png(image), engine)
