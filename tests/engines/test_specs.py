import pytest

from pdfprobe.engines.specs import describe_custom_code, split_label, split_version
from support import run_cli, write_file


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (" pypdf ", (None, "pypdf")),
        ("pypdf==5.0", (None, "pypdf==5.0")),
        ("old=pypdf==5.0", ("old", "pypdf==5.0")),
    ],
)
def test_a_label_ends_at_a_single_equals_sign(spec, expected):
    assert split_label(spec) == expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("pypdf", None),
        ("pypdf>=5", None),
        ("pypdf == 5.0", ("pypdf", "==", "5.0")),
        ("pypdf@git+https://host/a.git@v1", ("pypdf", "@", "git+https://host/a.git@v1")),
    ],
)
def test_a_version_follows_the_first_operator(spec, expected):
    assert split_version(spec) == expected


@pytest.mark.parametrize("spec", ["adapter.py", "label=adapter.py", "exec:node a.mjs", "pypdf@."])
def test_files_programs_and_checkouts_are_custom_code(spec):
    assert describe_custom_code(spec) == "runs code"


def test_a_registered_name_is_not_custom_code():
    assert describe_custom_code("label=pypdf") is None


def test_adapter_file_can_have_an_upper_case_suffix(working_directory):
    write_file("MINE.PY", "def text(pdf, options):\n    yield 'answer'\n")
    assert describe_custom_code("MINE.PY") == "runs code"
    arguments = "builtin:agree-plain-text.pdf", "-e", "MINE.PY", "-d", "text"
    assert run_cli("show", *arguments, expected_code=0).out.strip() == "answer"
