import json
import os
import shutil
import subprocess

import pytest

from pdfprobe import UsageError, check_adapter
from pdfprobe.commands.engines.new_command import create_engine
from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, write_file
from support.installed import create_clean_environment
from support.manual import run_doc_examples


@pytest.fixture(scope="module")
def clean_environment(tmp_path_factory):
    return create_clean_environment(tmp_path_factory.mktemp("clean"))


@pytest.mark.slow
def test_three_commands_put_a_new_engine_in_a_report(clean_environment, working_directory):
    def run_shell(command):
        environment = os.environ | clean_environment
        process = subprocess.run(command, shell=True, env=environment, capture_output=True)
        assert process.returncode == 0, process
        return process.stdout

    write_file("a.pdf", simple_pdf())
    run_shell("pdfprobe engines new my-lib")
    run_shell("pip install ./pdfprobe-my-lib")
    report = json.loads(run_shell("pdfprobe compare a.pdf -d parser --format json"))
    observations = report["domains"][0]["observations"]
    summaries = [
        observation["summary"] for observation in observations if observation["engine"] == "my-lib"
    ]
    assert summaries == [{"encrypted": False, "pages": 1}]
    assert report["equal"]

    test_path = "pdfprobe-my-lib/tests/test_pdfprobe_my_lib.py"
    script = f"import runpy; runpy.run_path('{test_path}')['test_the_adapter_conforms']()"
    run_shell(f'python -c "{script}"')
    run_shell("pip uninstall pdfprobe-my-lib")


@pytest.mark.slow
def test_the_examples_in_the_adapters_doc_run(clean_environment, working_directory):
    output = run_doc_examples("docs/adapters.md", working_directory, clean_environment)
    assert "ok        text  answer, page count, words" in output
    assert "ok        parser  answer, field types, field values" in output
    assert "junk: a PDF header and nothing else gave an answer" in output


@pytest.mark.slow
def test_the_examples_in_the_domains_doc_run(clean_environment, working_directory):
    output = run_doc_examples("docs/domains.md", working_directory, clean_environment)
    assert "recorded" in output
    assert "repeat" in output


def test_the_file_template_conforms(working_directory):
    assert (
        "engines check custom.py" in run_cli("engines", "new", "custom", "--template", "file").out
    )
    assert {check.domain for check in check_adapter("custom.py").checks} == {"parser", "text"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("max_memory", ["64M", "256M"])
def test_the_node_template_conforms_under_a_memory_limit(working_directory, max_memory):
    create_engine("custom", "node")
    result = check_adapter("exec:node custom.mjs", max_memory=max_memory)
    assert (result.engine, result.version) == ("custom", "0.1.0")


@pytest.mark.parametrize(
    ("template", "path"),
    [("package", "pdfprobe-custom/notes"), ("file", "custom.py"), ("node", "custom.mjs")],
)
def test_nothing_is_overwritten(working_directory, template, path):
    existing_file = write_file(working_directory / path, "existing content")
    with pytest.raises(UsageError, match="exists already"):
        create_engine("custom", template)
    assert [file for file in working_directory.rglob("*") if file.is_file()] == [existing_file]
    assert existing_file.read_text() == "existing content"


@pytest.mark.parametrize("name", ["", "../up", "Mine", "2pdf", "a b", "a-", 'a"', "a\n", "a" * 65])
def test_an_invalid_package_name_is_rejected(working_directory, name):
    with pytest.raises(UsageError, match="cannot name an engine"):
        create_engine(name, "package")
    assert not list(working_directory.iterdir())


def test_the_name_of_an_installed_engine_is_rejected(working_directory):
    assert "'pypdf' is installed already" in get_usage_error("engines", "new", "pypdf")
