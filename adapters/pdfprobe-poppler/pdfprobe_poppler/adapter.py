"""The poppler adapter, which runs pdfinfo, pdftoppm, pdftotext and pdfsig."""

from collections.abc import Iterator
from itertools import batched
from typing import IO

from PIL import Image

import pdfprobe
from pdfprobe_poppler import tools
from pdfprobe_poppler.digital_signatures import describe_signatures

version = tools.read_version()
fingerprint = tools.compute_fingerprint()
# For the other fields, poppler has no tool with the same meaning.
fields = ("acroform", "encrypted", "pages", "tagged", "version", "xmp")

_PAGES_PER_CALL = 32
_RGB_BYTES = 3
_STANDARD_STREAM = "-"


def parser(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the fields that pdfinfo prints."""
    properties = _read_properties(pdf, options)
    return {
        "acroform": properties["Form"] != "none",
        "encrypted": properties["Encrypted"] != "no",
        "pages": int(properties["Pages"]),
        "tagged": properties["Tagged"] == "yes",
        "version": properties["PDF version"],
        "xmp": properties["Metadata Stream"] == "yes",
    }


def renderer(pdf: bytes, options: pdfprobe.Options) -> Iterator[Image.Image]:
    """Yield the image of each page."""
    last_page = options.max_pages or 0  # 0 selects all pages.
    arguments = ["-l", str(last_page), "-cropbox", "-r", str(options.dpi), _STANDARD_STREAM]
    return tools.run_tool("pdftoppm", arguments, pdf, options, parse_output=_parse_images)


def text(pdf: bytes, options: pdfprobe.Options) -> Iterator[str]:
    """Yield the text of each page."""
    page_count = int(_read_properties(pdf, options)["Pages"])
    page_numbers = range(1, page_count + 1)[: options.max_pages]
    for batch in batched(page_numbers, _PAGES_PER_CALL, strict=False):
        batch_text = _extract_text(pdf, options, first_page=batch[0], last_page=batch[-1])
        page_texts = batch_text.split("\f")
        if len(page_texts) == len(batch):
            yield from page_texts
            continue
        # A form feed ends each page, but a glyph can also map to one, as TeX's "fi" does.
        for page_number in batch:
            yield _extract_text(pdf, options, first_page=page_number, last_page=page_number)


def signature(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the state of each digital signature."""
    return describe_signatures(pdf, options)


def _read_properties(pdf: bytes, options: pdfprobe.Options) -> dict[str, str]:
    # The document's own strings come first, so a title that imitates a line is overwritten.
    return dict(
        tools.run_tool("pdfinfo", [_STANDARD_STREAM], pdf, options, parse_output=_parse_properties)
    )


def _extract_text(pdf: bytes, options: pdfprobe.Options, *, first_page: int, last_page: int) -> str:
    arguments = ["-f", str(first_page), "-l", str(last_page), "-cropbox"]
    arguments += ["-enc", "UTF-8", "-eol", "unix", _STANDARD_STREAM, _STANDARD_STREAM]
    output = b"".join(tools.run_tool("pdftotext", arguments, pdf, options, parse_output=iter))
    return output.decode("utf-8", "replace").removesuffix("\f")


def _parse_properties(output: IO[bytes]) -> Iterator[tuple[str, str]]:
    for line in output:
        key, _, value = line.decode("utf-8", "replace").partition(":")
        yield key, value.strip()


def _parse_images(output: IO[bytes]) -> Iterator[Image.Image]:
    """Parse concatenated PPM files: `P6`, the size and `255` on a line each, then the pixels."""
    while output.readline():
        size_line = output.readline()
        if not output.readline():
            return
        width, height = map(int, size_line.split())
        byte_count = _RGB_BYTES * width * height
        pixels = output.read(byte_count)
        if len(pixels) == byte_count:
            yield Image.frombytes("RGB", (width, height), pixels)
