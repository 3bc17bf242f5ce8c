"""A usage error names the package that provides a missing engine or domain."""

import pytest

from pdfprobe.engines.packages import PACKAGED_ENGINES
from support import ROOT, get_usage_error


def test_every_package_in_adapters_is_listed():
    package_names = {path.name for path in ROOT.glob("adapters/pdfprobe-*")}
    assert package_names == {f"pdfprobe-{name}" for name in PACKAGED_ENGINES}


@pytest.mark.parametrize("options", [("-e", "verapdf"), ("-e", "pypdf", "-d", "conformance")])
def test_error_has_the_install_command(working_directory, options):
    error = get_usage_error("compare", "builtin:agree-plain-text.pdf", *options)
    assert "pip install ./adapters/pdfprobe-verapdf" in error
