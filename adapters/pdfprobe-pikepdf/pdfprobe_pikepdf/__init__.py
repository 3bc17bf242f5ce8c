"""Registers the pikepdf engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    return [
        pdfprobe.Engine(
            "pikepdf",
            "pdfprobe_pikepdf.adapter",
            "pikepdf",
            library="qpdf",
            domains=("parser", "save", "graph", "images"),
        )
    ]
