"""`--help` is quick, groups the commands, and has a valid example for each."""

import re
import shlex
import subprocess
import sys

import click
import pytest

from pdfprobe.cli.main import COMMANDS_BY_SECTION, run_pdfprobe
from pdfprobe.probes.plugin import pdfprobe_domains
from support import ROOT, run_cli

SLOW_IMPORTS = {"msgspec", "orjson", "pluggy", "rich", "jinja2", "numpy", "PIL"}


def iter_commands(command, path):
    """Yield `command` and every command below it, each with the arguments that select it."""
    yield pytest.param(command, path, id=" ".join(path))
    if isinstance(command, click.Group):
        for name, subcommand in command.commands.items():
            yield from iter_commands(subcommand, [*path, name])


def parse_arguments(command, arguments):
    """Raise `click.UsageError` unless `command` accepts `arguments`. Nothing is run."""
    while isinstance(command, click.Group) and arguments:
        name, *arguments = arguments
        command = command.commands[name]
    command.make_context(command.name, arguments)


def test_help_imports_only_click():
    script = "import sys, pdfprobe.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert not SLOW_IMPORTS & set(modules)
    assert "pdfprobe.commands" not in modules


def test_report_of_built_in_domains_does_not_search_for_plugins():
    archive = ROOT / "tests/stored/v1/archive"
    arguments = "-P", "-X", "importtime", "-m", "pdfprobe", "report", archive
    process = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert "pdfprobe.reports.terminal" in process.stderr
    assert "importlib.metadata" not in process.stderr


def test_help_lists_each_command_under_its_section():
    paragraphs = run_cli("--help", expected_code=0).out.split("\n\n")
    lines_by_title = {lines[0]: lines[1:] for lines in map(str.splitlines, paragraphs)}
    for title, commands in COMMANDS_BY_SECTION.items():
        listed_names = [line.split()[0] for line in lines_by_title[f"{title}:"]]
        assert listed_names == [command.name for command in commands]


@pytest.mark.parametrize(("command", "path"), list(iter_commands(run_pdfprobe, ["pdfprobe"])))
def test_command_help_has_an_example_that_parses(command, path):
    help_text = command.get_help(click.Context(command, info_name=command.name))
    _, heading, example_text = help_text.partition("Example")
    examples = [shlex.split(line) for line in example_text.splitlines()[1:]]
    assert heading and examples
    for example in examples:
        assert example[: len(path)] == path
        parse_arguments(run_pdfprobe, example[1:])


@pytest.mark.parametrize(("command", "path"), list(iter_commands(run_pdfprobe, ["pdfprobe"])))
def test_every_option_has_help_text(command, path):
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    assert [option.name for option in options if not option.help] == []


def test_sweep_help_lists_each_option_once_and_the_limits_separately():
    help_text = run_cli("sweep", "--help", expected_code=0).out
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE)
    options = run_pdfprobe.commands["sweep"].params[1:]
    assert sorted(flags) == sorted(["--help", *(option.opts[-1] for option in options)])
    assert help_text.count("[PATHS]") == 1
    assert re.search(r"^Limits:\n  --timeout", help_text, re.MULTILINE)


def test_domain_help_names_every_built_in_domain():
    [option] = [entry for entry in run_pdfprobe.commands["sweep"].params if entry.name == "domains"]
    domain_names = {domain.name for domain in pdfprobe_domains() if not domain.internal}
    assert domain_names <= set(re.findall(r"\w+", option.help))
