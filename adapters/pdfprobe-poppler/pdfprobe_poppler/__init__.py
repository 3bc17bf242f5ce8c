"""Registers the poppler engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    domains = "parser", "renderer", "text", "signature"
    return [
        pdfprobe.Engine("poppler", "pdfprobe_poppler.adapter", library="poppler", domains=domains)
    ]
