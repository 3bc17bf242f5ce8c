"""Registers the ghostscript engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    return [
        pdfprobe.Engine(
            "ghostscript",
            "pdfprobe_ghostscript.adapter",
            library="ghostscript",
            domains=("renderer", "text", "save"),
            explicit_domains=("save",),
        )
    ]
