"""Installs versions of the stub library of `support.libraries` in the test's own process."""

from pathlib import Path

from pdfprobe.core.plugins.contract import Engine
from pdfprobe.engines.specs import make_registered_spec
from pdfprobe.engines.versions.resolver import resolve_version

STUB_SPEC = make_registered_spec(Engine("stub", "stub_adapter", "stubpdf"))


def install_stub_source(operator, source):
    """Install the version that `operator` and `source` select, and return its `stubpdf.py`."""
    adapter_spec = resolve_version(STUB_SPEC, operator, str(source))
    return Path(adapter_spec.path[0], "stubpdf.py").read_text()
