"""Registers the pdfjs engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    domains = "parser", "renderer", "text"
    return [pdfprobe.Engine("pdfjs", "pdfprobe_pdfjs.adapter", library="pdfjs", domains=domains)]
