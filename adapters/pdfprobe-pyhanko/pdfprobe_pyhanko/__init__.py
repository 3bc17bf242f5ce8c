"""Registers the pyHanko engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    engine = pdfprobe.Engine(
        name="pyhanko",
        module="pdfprobe_pyhanko.adapter",
        distribution="pyhanko",
        library="pyhanko",
        domains=("signature",),
    )
    return [engine]
