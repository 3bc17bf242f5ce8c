"""The hooks that register every engine and domain, including the built-in ones."""

from collections.abc import Iterable

import pluggy

from pdfprobe.core.plugins.contract import Domain, Engine, Extension

hookspec = pluggy.HookspecMarker("pdfprobe")
hookimpl = pluggy.HookimplMarker("pdfprobe")


@hookspec
def pdfprobe_engines() -> Iterable[Engine]:
    """Return the plugin's engines. Do not import a PDF library here."""
    raise NotImplementedError


@hookspec
def pdfprobe_domains() -> Iterable[Domain]:
    """Return the plugin's domains."""
    raise NotImplementedError


@hookspec
def pdfprobe_extensions() -> Iterable[Extension]:
    """Return the domains that the plugin adds to existing engines."""
    raise NotImplementedError
