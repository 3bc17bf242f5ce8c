"""The manual matches the code. A page about one feature is run by that feature's own tests."""

import inspect
import os
import re
import runpy
import subprocess
import sys
from annotationlib import Format
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.commands.options import ProbeOptions
from support import ROOT
from support.manual import run_doc_examples, run_shell_script

README_PATH = ROOT / "README.md"
DOCS_DIRECTORY = ROOT / "docs"
PUBLIC_FUNCTION_NAMES = [
    name for name in pdfprobe.__all__ if inspect.isfunction(getattr(pdfprobe, name))
]


def read_page(name):
    return (DOCS_DIRECTORY / name).read_text(encoding="utf-8")


def read_api_sections():
    """Return the text under each `### name` heading of the API reference, by name."""
    return dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^##|\Z)", read_page("api.md"), re.M | re.S))


def list_anchors(page_path):
    """Return the anchors that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", page_path.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def iter_relative_links(page_path):
    """Yield the file and anchor of each relative link outside code. Either can be empty."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page_path.read_text(encoding="utf-8"))
    yield from re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)


@pytest.mark.slow
def test_readme_examples_run(working_directory):
    output = run_doc_examples("README.md", working_directory)
    assert "earlier archives 2, signed 3" in output
    assert "3 runs from" in output
    output = run_shell_script("pytest --pdf-snapshot-update", working_directory)
    assert "PDF snapshots written: 1" in output


@pytest.mark.slow
def test_sweep_examples_run(working_directory):
    output = run_doc_examples("docs/sweep.md", working_directory)
    assert "glued_words" in output
    assert (working_directory / "first/report.html").exists()


@pytest.mark.slow
def test_scorecard_examples_run(working_directory):
    output = run_doc_examples("docs/scorecard.md", working_directory)
    assert "By consensus, which is not proof, use" in output
    assert "12 documents, against the expected files" in output


def test_api_example_runs(working_directory):
    assert "glued_words" in run_doc_examples("docs/api.md", working_directory)


@pytest.mark.slow
def test_nightly_job_runs_under_cron_and_github_actions(working_directory):
    assert "earlier archives 1, inputs 2" in run_doc_examples("docs/nightly.md", working_directory)

    [cron_command] = re.findall(r"^0 2 \* \* \* (.*)", read_page("nightly.md"), re.M)
    workflow = (working_directory / ".github/workflows/nightly.yml").read_text()
    workflow_commands = re.findall(r"run: (?!pip)(.*)", workflow)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RUN_NAME": "run-1-1",
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    for command in cron_command.replace("/srv/nightly", "."), *workflow_commands:
        subprocess.run(["sh", "-ec", command], env=environment, check=True, capture_output=True)
    # Two from the page's examples, one from cron and one from the workflow.
    expected_archive_count = 4
    assert len(os.listdir("archives")) == expected_archive_count
    assert "PASS" in (working_directory / "summary.md").read_text()

    def run_nightly_job(name):
        command = ["sh", "nightly.sh", name]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    Path("corpus/note.pdf").rename("corpus/renamed.pdf")
    Path("corpus/added.pdf").write_bytes(Path("corpus/renamed.pdf").read_bytes() + b"\n")
    assert run_nightly_job("run-2-1").returncode == 0
    Path("corpus/label.pdf").unlink()
    process = run_nightly_job("run-3-1")
    assert process.returncode == 1
    assert "label.pdf" in process.stdout
    assert "thresholds.missing" in process.stdout


def test_relative_links_resolve():
    broken_links = []
    for page_path in README_PATH, ROOT / "CHANGELOG.md", *DOCS_DIRECTORY.glob("*.md"):
        for file_name, anchor in iter_relative_links(page_path):
            target_path = page_path.parent / file_name if file_name else page_path
            if not target_path.exists() or (anchor and anchor not in list_anchors(target_path)):
                broken_links.append(f"{page_path.name}: {file_name}#{anchor}")
    assert broken_links == []


def test_readme_links_to_every_page():
    readme = README_PATH.read_text(encoding="utf-8")
    page_names = [page_path.name for page_path in DOCS_DIRECTORY.glob("*.md")]
    assert [name for name in page_names if f"docs/{name}" not in readme] == []


def test_cli_reference_is_current():
    generator = runpy.run_path(str(DOCS_DIRECTORY / "generate_cli_reference.py"))
    assert read_page("cli.md") == generator["render_reference"](), "run `make docs`"


def test_api_reference_has_a_section_for_each_public_name():
    assert sorted(read_api_sections()) == sorted(pdfprobe.__all__)


@pytest.mark.parametrize("name", PUBLIC_FUNCTION_NAMES)
def test_api_reference_shows_the_parameters_and_defaults_of_each_function(name):
    signature = inspect.signature(getattr(pdfprobe, name), annotation_format=Format.STRING)
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in signature.parameters.values()
    ]
    assert f"`{name}{inspect.Signature(parameters)}" in read_api_sections()[name]


def test_api_reference_lists_every_option():
    api_reference = read_page("api.md")
    option_names = ProbeOptions.__optional_keys__
    assert [name for name in option_names if f"\n| `{name}` |" not in api_reference] == []
