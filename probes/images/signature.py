"""The `images` domain: the distinct embedded images that each page draws, decoded."""

import sys
from dataclasses import asdict, dataclass

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.contract import Crash, Options, Signed, Unsupported
from pdfprobe.core.plugins.signing import Adapter, iter_checked_pages
from pdfprobe.core.plugins.spool import Spool

KINDS = {
    "undecodable_image": "an image cannot be decoded",
    "missing_image": "an image is on one side only",
    "image_size": "an image has a different width or height",
    "lost_mask": "an image has its mask on one side only",
    "wrong_mask": "an image has a different mask",
    "inverted": "an image's colours are inverted",
    "wrong_colours": "an image has different colours or content",
    "noise": "an image differs only by rounding or colour conversion",
}
UNDECODABLE_COUNT_KEY = "undecodable"
"""In a page's record: the number of images that the engine could not decode, unless it is 0."""


@dataclass(frozen=True)
class Settings:
    """The `[images]` table of the rules, in levels out of 255."""

    pixel_tolerance: int = 32
    """The difference in the brightness of a pixel, or in the colour or alpha of a small block."""
    mean_tolerance: int = 6
    """The mean difference over the whole image."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 <= value <= 255:
                raise ValueError(f"{name} must be from 0 to 255, not {value}")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Spool and hash each page's images in a canonical form and order."""
    # The main process imports this module, and needs no Pillow.
    from pdfprobe.probes.images.encoding import encode_page

    records: list[dict[str, int | str]] = []
    for items in iter_checked_pages(adapter(pdf, options), list, options):
        errors = [item for item in items if isinstance(item, Exception)]
        for error in errors:
            # In `pair`, one engine reads both files, so equal errors would hide a changed image.
            if options.for_pair or isinstance(error, MemoryError | Unsupported | Crash):
                raise error
            print(f"cannot decode an image: {type(error).__name__}: {error}", file=sys.stderr)
        content = encode_page(item for item in items if not isinstance(item, Exception))
        spool.add_page(content, is_output=False)
        records.append(_build_page_record(content, errors))
    page_hashes = "".join(str(record["sha256"]) for record in records)
    return Signed(compute_sha256(page_hashes.encode()), tuple(records))


def _build_page_record(content: bytes, errors: list[Exception]) -> dict[str, int | str]:
    page_hash = compute_sha256(content)
    if not errors:
        return {"sha256": page_hash}
    # Equal answers are not judged, so the errors of two adapters must not give the same hash.
    identifiers = sorted(
        f"{_get_catching_module(error)} {type(error).__name__}" for error in errors
    )
    page_hash = compute_sha256("\n".join([page_hash, *identifiers]).encode())
    return {"sha256": page_hash, UNDECODABLE_COUNT_KEY: len(errors)}


def _get_catching_module(error: Exception) -> object:
    return error.__traceback__ and error.__traceback__.tb_frame.f_globals.get("__name__")
