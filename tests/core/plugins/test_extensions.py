"""A plugin adds a domain to an engine that another plugin has registered."""

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, write_file

PLUGIN_SOURCE = """
import pdfprobe

@pdfprobe.hookimpl
def pdfprobe_extensions():
    return [pdfprobe.Extension({engine!r}, {domain!r}, __name__)]

def conformance(pdf, options):
    return {{"header": pdf[:4].decode()}}
"""


@pytest.fixture
def install_plugin(working_directory):
    def install_plugin(engine, domain):
        site = working_directory / "site"
        write_file(site / "extra.py", PLUGIN_SOURCE.format(engine=engine, domain=domain))
        write_file(site / "extra-1.dist-info/METADATA", "Name: extra\nVersion: 1\n")
        write_file(site / "extra-1.dist-info/entry_points.txt", "[pdfprobe]\nextra = extra\n")
        write_file("note.pdf", simple_pdf("Seven crates"))
        return {"PYTHONPATH": str(site)}

    return install_plugin


def test_the_engine_answers_the_added_domain(install_plugin):
    environment = install_plugin("pdfium", "conformance")
    result = run_cli("show", "note.pdf", "-e", "pdfium", "-d", "conformance", env=environment)
    assert result.json == {"header": "%PDF"}


def test_other_engines_do_not_gain_the_domain(install_plugin):
    environment = install_plugin("pypdf", "conformance")
    arguments = "show", "note.pdf", "-e", "pdfium", "-d", "conformance"
    assert "has no domain 'conformance'" in get_usage_error(*arguments, env=environment)


def test_two_extensions_for_one_domain_are_reported(install_plugin):
    result = run_cli("engines", "list", env=install_plugin("pdfium", "layout"))
    assert "the engine 'pdfium' has the domain 'layout' from" in result.err
