"""Registers the pdf-oxide engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    return [
        pdfprobe.Engine(
            "pdf-oxide",
            "pdfprobe_pdf_oxide.adapter",
            "pdf-oxide",
            library="pdf-oxide",
            domains=("text", "save"),
        )
    ]
