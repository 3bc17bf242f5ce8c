"""How the command line finds and applies a config file."""

import pytest

from pdfprobe.commands.config_file import find_config
from support import get_usage_error, run_cli, write_file
from support.stubs import make_stub_engines, make_stub_pdf

EXCESSIVE_DEPTH = 100_000


@pytest.mark.parametrize(
    ("config_text", "expected_cause"),
    [
        ("a." * EXCESSIVE_DEPTH + "a = 1", "nested too deeply"),
        ("[" + '"a,\\"" . ' * EXCESSIVE_DEPTH + "a]", "nested too deeply"),
        ("timeout = " + "9" * 400, "must be a number from"),
        ("recheck = false", "must be a number from"),
        ('rules = "a\\u0000b"', "null byte"),
        ("max-pages = 1\nmax_pages = 2", "set twice"),
    ],
    ids=["deep-key", "deep-table", "overflow", "boolean", "null-byte", "duplicate-key"],
)
def test_invalid_config_is_a_one_line_error(sweep_arguments, config_text, expected_cause):
    config_path = write_file("invalid.toml", config_text)
    assert expected_cause in get_usage_error(*sweep_arguments, "--config", config_path, timeout=60)


@pytest.mark.parametrize(
    ("pyproject_text", "expected_path"),
    [
        ('\ufeff[ tool . "pdfprobe" ]\r\ndpi = 72', "pyproject.toml"),
        ("[tool]\npdfprobe = { dpi = 72 }", "pyproject.toml"),
        ('[project]\ndependencies = ["pdfprobe"]', "../pdfprobe.toml"),
        ("[another project's broken file", "../pdfprobe.toml"),
        ("# see [tool.pdfprobe] above\n[tool.pdfprobe-extras]", "../pdfprobe.toml"),
    ],
)
def test_pyproject_is_the_config_only_if_it_has_the_table(
    working_directory, monkeypatch, pyproject_text, expected_path
):
    write_file("pdfprobe.toml", "dpi = 50")
    monkeypatch.chdir(write_file("inner/pyproject.toml", pyproject_text.encode()).parent)
    assert find_config() == expected_path


def test_unparsable_pyproject_with_the_table_is_an_error(sweep_arguments):
    write_file("pyproject.toml", b"# Saved with CR line endings.\r[tool.pdfprobe]\rdpi = 72")
    assert "pyproject.toml: Found invalid character" in get_usage_error(*sweep_arguments)


def test_config_in_a_parent_directory_reports_the_options_that_it_sets(working_directory):
    write_file("pdfprobe.toml", 'domains = ["text"]\nmax-pages = 1\ndpi = 50')
    directory = write_file("inner/a.pdf", make_stub_pdf()).parent
    engine_flag, engine_spec, *_ = make_stub_engines(working_directory, "a")
    arguments = ["pair", "a.pdf", "a.pdf", engine_flag, engine_spec, "--dpi", 72]
    result = run_cli(*arguments, cwd=directory, expected_code=0)
    assert result.err == "pdfprobe: ../pdfprobe.toml sets domains, max_pages\n"


def test_command_line_path_is_not_relative_to_the_config(working_directory):
    write_file("pdfprobe.toml", 'engines = ["pdfium"]')
    directory = write_file("inner/a.pdf", make_stub_pdf(b="other words")).parent
    make_stub_engines(directory, "a", "b")
    run_cli("diff", "a.py", "b.py", "a.pdf", cwd=directory, expected_code=1)


def test_untrusted_config_engine_blocks_only_commands_that_start_it(working_directory):
    write_file("pdfprobe.toml", 'engines = ["mine.py"]')
    run_cli("engines", expected_code=0)
    pdf_path = write_file("a.pdf", make_stub_pdf())
    assert "runs code" in get_usage_error("pair", pdf_path, pdf_path)
