"""Run the built-in engines three times on each file, in one process: the baseline for a sweep.

It calls pdfprobe's adapters, so that both do the same work. It has no isolation, limit, judge,
round trip or report.

    python benchmarks/plain_loop.py DIRECTORY... [--max-pages 5]
"""

import argparse
import contextlib
import hashlib
import io
import logging
from pathlib import Path
from typing import Any

from pdfprobe import Options
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pdfplumber import adapter as pdfplumber
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.engines.pypdf import adapter as pypdf

REPEAT_COUNT = 3


def compute_signature(adapter: Any, domain: str, pdf: bytes, options: Options) -> str:
    digest = hashlib.sha256()
    match domain:
        case "parser":
            digest.update(ascii(adapter.parser(pdf, options)).encode())
        case "renderer":
            for image in adapter.renderer(pdf, options):
                digest.update(image.tobytes())
        case "text":
            for text in adapter.text(pdf, options):
                digest.update(ascii(text).encode())
        case "save":
            output = io.BytesIO()
            adapter.save(pdf, options, output)
            digest.update(output.getvalue())
    return digest.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--max-pages", type=int)
    arguments = parser.parse_args()
    logging.disable()
    options = Options(max_pages=arguments.max_pages)
    runs = [
        (adapter, domain)
        for domain in ("parser", "renderer", "text", "save")
        for adapter in (pdfium, pdfplumber, pymupdf, pypdf)
        if hasattr(adapter, domain)
    ]
    # `inputs.find_pdfs` is not used: its imports would add to the baseline's start-up time.
    for directory in arguments.directories:
        for path in directory.rglob("*.pdf"):
            pdf = path.read_bytes()
            for adapter, domain in runs * REPEAT_COUNT:
                with contextlib.suppress(Exception):
                    compute_signature(adapter, domain, pdf, options)


if __name__ == "__main__":
    main()
