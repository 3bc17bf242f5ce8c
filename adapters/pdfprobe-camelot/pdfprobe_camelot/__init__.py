"""Registers the camelot engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    engine = pdfprobe.Engine(
        name="camelot",
        module="pdfprobe_camelot.adapter",
        distribution="camelot-py",
        library="camelot",
        # The adapter imports camelot on first use, so these are not detected when it loads.
        optional=("camelot-py", "opencv-python-headless", "playa-pdf", "pypdfium2"),
        slow=True,
        domains=("tables",),
    )
    return [engine]
