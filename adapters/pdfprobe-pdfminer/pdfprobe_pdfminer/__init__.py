"""Registers the pdfminer engine. Only the workers import its adapter module."""

import pdfprobe


@pdfprobe.hookimpl
def pdfprobe_engines() -> list[pdfprobe.Engine]:
    return [
        pdfprobe.Engine(
            "pdfminer",
            "pdfprobe_pdfminer.adapter",
            "pdfminer.six",
            library="pdfminer",
            optional=("cryptography",),
            domains=("text",),
        )
    ]
