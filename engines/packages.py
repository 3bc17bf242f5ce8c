"""The engines that are separate packages, for the messages that say how to install one."""

PACKAGED_ENGINES = frozenset(
    {
        "camelot",
        "ghostscript",
        "pdf-oxide",
        "pdfbox",
        "pdfjs",
        "pdfminer",
        "pikepdf",
        "poppler",
        "pyhanko",
        "verapdf",
    }
)
# The domains that no built-in engine has.
PACKAGED_ENGINE_BY_DOMAIN = {"conformance": "verapdf", "signature": "pyhanko"}


def describe_installation(engine_name: str) -> str:
    """Return the instruction that installs one of `PACKAGED_ENGINES`."""
    return f"run `pip install ./adapters/pdfprobe-{engine_name}` in a clone of pdfprobe"
