"""Registers the veraPDF engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    engine = pdfprobe.Engine(
        "verapdf", "pdfprobe_verapdf.adapter", library="verapdf", domains=("conformance",)
    )
    return [engine]
