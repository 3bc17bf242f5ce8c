"""Registers the pdfbox engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    domains = "parser", "renderer", "text", "save"
    return [pdfprobe.Engine("pdfbox", "pdfprobe_pdfbox.adapter", library="pdfbox", domains=domains)]
