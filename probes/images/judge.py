"""The judge of the `images` domain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from PIL import Image, ImageStat

from pdfprobe.core.comparison.pages import Page, judge_pages
from pdfprobe.core.comparison.png import encode_png
from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Case, Difference, Exhibit, Judged
from pdfprobe.probes.images.classification import classify_difference, has_same_pattern
from pdfprobe.probes.images.encoding import StoredImage, decode_page
from pdfprobe.probes.images.matching import ImagePair, match_images
from pdfprobe.probes.images.signature import KINDS, UNDECODABLE_COUNT_KEY, Settings

_MAX_EXHIBIT_SIZE = 1024, 1024


def judge(case: Case) -> Iterator[Judged]:
    yield from _report_undecodable_images(case)
    yield from judge_pages(case, compare_pages)


def compare_pages(left: Page, right: Page, case: Case) -> Iterator[Difference]:
    """Yield each kind of difference between two pages once."""
    left_images, right_images = decode_page(left.content()), decode_page(right.content())
    pairs_by_kind: dict[str, list[ImagePair]] = defaultdict(list)
    for left_image, right_image in match_images(left_images, right_images):
        if left_image and not right_image:
            right_image = _find_duplicate(left_image, right_images, case.settings)
        elif right_image and not left_image:
            left_image = _find_duplicate(right_image, left_images, case.settings)
        kinds = ["missing_image"]
        if left_image and right_image:
            kinds = classify_difference(left_image, right_image, case.settings)
        for kind in kinds:
            pairs_by_kind[kind].append((left_image, right_image))
    pairs_by_kind["missing_image"] = _drop_undecodable_images(
        pairs_by_kind["missing_image"], (left, right)
    )
    for kind, pairs in pairs_by_kind.items():
        if pairs:
            yield _make_difference(kind, (left.engine, right.engine), pairs)


def _report_undecodable_images(case: Case) -> Iterator[Judged]:
    """Yield a finding for each page and engine that has images that it could not decode."""
    for index in range(max(len(answer.pages) for answer in case.answers)):
        pages = [Page(answer, index) for answer in case.answers if index < len(answer.pages)]
        counts = list(map(_get_undecodable_count, pages))
        # Between two versions, an error that both have is not a change.
        if case.exact and len({page.answer.library for page in pages}) == len(set(counts)) == 1:
            continue
        for page, count in zip(pages, counts, strict=True):
            if count:
                finding = Finding(
                    kind="undecodable_image",
                    engines=(page.engine,),
                    outliers=(),
                    page=index + 1,
                    field=None,
                    size=count,
                    passes=case.is_allowed_by_rule("undecodable_image"),
                    detail=KINDS["undecodable_image"],
                )
                yield Judged(finding)


def _get_undecodable_count(page: Page) -> int:
    return int(page.answer.pages[page.index].get(UNDECODABLE_COUNT_KEY, 0))


def _drop_undecodable_images(pairs: Sequence[ImagePair], pages: Sequence[Page]) -> list[ImagePair]:
    """Return `pairs` without those of a side whose undecodable images account for all it lacks."""
    remaining_pairs = []
    for side, page in enumerate(pages):
        lacking_pairs = [pair for pair in pairs if not pair[side]]
        if len(lacking_pairs) > _get_undecodable_count(page):
            remaining_pairs += lacking_pairs
    return remaining_pairs


def _find_duplicate(
    image: StoredImage, opposite_images: Sequence[StoredImage], settings: Settings
) -> StoredImage | None:
    """Return the item of `opposite_images` that the other side has listed in place of `image`.

    A page lists equal images once. Two images may be equal on one side only, by rounding or because
    that side ignores a colour space.
    """
    [(_, closest), *_] = match_images([image], opposite_images)
    if not closest or closest.size != image.size:
        return None
    is_equivalent = classify_difference(image, closest, settings) == ["noise"]
    return closest if is_equivalent or has_same_pattern(image, closest) else None


def _make_difference(kind: str, engines: tuple[str, str], pairs: Sequence[ImagePair]) -> Difference:
    largest_pair = max(pairs, key=_count_pixels)
    sides = list(zip(engines, largest_pair, strict=True))
    return Difference(
        kind=kind,
        size=len(pairs),
        detail=KINDS[kind],
        passes=kind == "noise",
        rounding=kind == "noise",
        excerpt=" ≠ ".join(f"{engine}: {_describe_image(image)}" for engine, image in sides),
        evidence=lambda: [_make_exhibit(engine, image) for engine, image in sides if image],
        changes=["\n".join(sorted(map(_describe_image, pair))) for pair in pairs],
    )


def _count_pixels(pair: ImagePair) -> int:
    return max(image.size[0] * image.size[1] for image in pair if image)


def _describe_image(image: StoredImage | None) -> str:
    if not image:
        return "nothing"
    width, height = image.size
    mean_colour = bytes(map(round, ImageStat.Stat(image.load_colour().convert("RGB")).mean))
    mask = " with a mask" if image.alpha_data else ""
    return f"{width}x{height} {image.mode}{mask}, mean colour #{mean_colour.hex()}"


def _make_exhibit(engine: str, image: StoredImage) -> Exhibit:
    picture = image.load_colour().convert("RGB")
    if image.alpha_data:
        picture.putalpha(image.load_alpha())
    picture.thumbnail(_MAX_EXHIBIT_SIZE, Image.Resampling.BOX)
    return Exhibit("image", ".png", encode_png(picture), engine)
