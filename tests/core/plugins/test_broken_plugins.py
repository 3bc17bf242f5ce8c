"""A broken plugin is reported by name, and stops only a run that needs it."""

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, write_file

PLUGIN_TEMPLATE = """
import pdfprobe

@pdfprobe.hookimpl
def pdfprobe_engines():
    return [pdfprobe.Engine({name!r}, {module!r})]
"""
PLUGIN_SOURCES = {
    "unimportable": "import no_such_library",
    "exiting": "raise SystemExit(3)",
    "unmarked": "def pdfprobe_engines(): return []",
    "first": PLUGIN_TEMPLATE.format(name="duplicate", module="pdfprobe.engines.pypdf.adapter"),
    "second": PLUGIN_TEMPLATE.format(name="duplicate", module="pdfprobe.engines.pypdf.adapter"),
    "empty": "import pdfprobe\n@pdfprobe.hookimpl\ndef pdfprobe_engines(): return []",
    "dangling": PLUGIN_TEMPLATE.format(name="dangling", module="no_such_adapter"),
}
COMPARE_ARGUMENTS = "compare", "a.pdf", "-d", "parser", "--repeats", "2"


@pytest.fixture
def install_plugins(working_directory):
    """Write `a.pdf`, and return a function that installs plugins and returns the variables."""

    def install_named_plugins(*names):
        for name in names:
            metadata_directory = working_directory / f"site/{name}-1.dist-info"
            write_file(f"site/{name}_plugin.py", PLUGIN_SOURCES[name])
            write_file(metadata_directory / "METADATA", f"Name: {name}\nVersion: 1\n")
            write_file(metadata_directory / "entry_points.txt", f"[pdfprobe]\n{name}={name}_plugin")
        return {"PYTHONPATH": str(working_directory / "site")}

    write_file("a.pdf", simple_pdf())
    return install_named_plugins


def test_engines_list_reports_every_problem_and_the_working_engines(install_plugins):
    result = run_cli("engines", "list", env=install_plugins(*PLUGIN_SOURCES), expected_code=0)
    assert "unimportable (unimportable_plugin) failed to load: ModuleNotFoundError" in result.err
    assert "exiting (exiting_plugin) failed to load: SystemExit" in result.err
    assert "mark its hook with @pdfprobe.hookimpl" in result.err
    assert "'duplicate' is registered twice, by first (first_plugin) and second" in result.err
    row_by_engine = {line.split()[0]: line for line in result.out.splitlines()}
    assert "No module named 'no_such_adapter'" in row_by_engine["dangling"]
    assert "parser, text, save" in row_by_engine["pypdf"]


def test_run_without_a_broken_engine_is_unaffected(install_plugins):
    env = install_plugins(*PLUGIN_SOURCES)
    assert run_cli(*COMPARE_ARGUMENTS, "-e", "pypdf", env=env, expected_code=0).err == ""


@pytest.mark.parametrize(
    ("engine", "expected_message"),
    [
        ("unimportable", "no_such_library"),
        ("duplicate", "registered twice"),
        ("dangling", "no_such_adapter"),
    ],
)
def test_selecting_a_broken_engine_is_a_usage_error(install_plugins, engine, expected_message):
    env = install_plugins(*PLUGIN_SOURCES)
    assert expected_message in get_usage_error(*COMPARE_ARGUMENTS, "-e", engine, env=env)


def test_default_run_is_refused_with_a_plugin_that_fails_to_import(install_plugins):
    env = install_plugins("unimportable")
    assert "unimportable" in get_usage_error(*COMPARE_ARGUMENTS, env=env)


def test_default_run_never_omits_a_registered_engine(install_plugins):
    env = install_plugins("dangling")
    assert "'dangling' could not be loaded" in get_usage_error(*COMPARE_ARGUMENTS, env=env)


@pytest.mark.slow
def test_plugin_output_is_redirected_to_stderr(install_plugins):
    env = install_plugins("first")
    write_file("site/first_plugin.py", "print('loading')" + PLUGIN_SOURCES["first"])
    show_arguments = "show", "a.pdf", "-d", "parser", "-e", "duplicate"
    for arguments in COMPARE_ARGUMENTS, show_arguments, ("engines", "list"):
        result = run_cli(*arguments, "--format", "json", env=env, expected_code=0)
        assert result.json
        assert "loading" in result.err
    run_cli("compare", "a.pdf", "-d", "renderer", "--exact", "--out", "archive", expected_code=1)
    assert run_cli("report", "archive", "--format", "junit", env=env).out.startswith("<?xml")


def test_hook_may_return_no_engines(install_plugins):
    assert run_cli("engines", "list", env=install_plugins("empty"), expected_code=0).err == ""
