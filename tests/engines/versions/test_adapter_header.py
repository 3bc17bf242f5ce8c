"""Adapter files that declare their packages in a PEP 723 header."""

from pathlib import Path

import pytest

from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.registry import Registry
from pdfprobe.engines.specs import resolve_engine_spec
from pdfprobe.engines.versions.adapter_header import parse_header_requirements
from support import get_usage_error, run_cli, write_file
from support.libraries import make_library_source

ADAPTER_BODY = 'from stubpdf import text\nfingerprint = "constant"\n'


def make_header(*lines):
    return "".join(f"# {line}\n" for line in ("/// script", *lines, "///"))


def write_adapter(requirement, *other_lines):
    header = make_header(f'dependencies = ["{requirement}"]', *other_lines)
    return write_file("own.py", header + ADAPTER_BODY)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os", []),
        (make_header(), []),
        (make_header("dependencies = [", '  "a[b]>=1",', "]") + "# comment", ["a[b]>=1"]),
        (make_header("""dependencies = ["a; python_version < '3'", "b"]"""), ["b"]),
        ('# /// script \n# requires-python = ">=3"\n#\n# dependencies = ["a"]\n# /// ', ["a"]),
    ],
)
def test_the_requirements_are_parsed(source, expected):
    assert list(map(str, parse_header_requirements(source))) == expected


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('# /// script\n# dependencies = ["a"]\nimport a', "and then `# ///`"),
        (make_header() + "\n" + make_header(), "more than once"),
        (make_header("dependencies = ["), "script header: "),
        (make_header('dependencies = "a"'), r"\$\.dependencies"),
        (make_header('dependancies = ["a"]'), "dependancies"),
        (make_header('dependencies = ["--index-url=x"]'), "Expected package name"),
        (make_header('dependencies = ["a @ file:///a.whl"]'), "names a URL or a file"),
        (make_header('dependencies = ["a-1-py3-none-any.whl"]'), "names a URL or a file"),
        (make_header('requires-python = "<3"'), "requires-python is '<3'"),
    ],
)
def test_an_invalid_header_is_refused(source, reason):
    with pytest.raises(UsageError, match=reason):
        parse_header_requirements(source)


def test_the_header_selects_the_packages_and_the_cached_answers(library):
    library.install_release("9.0", "ANSWER = 'environment'", name="pinned")
    for version in "1.0", "2.0":
        library.publish_release(version, f"ANSWER = 'pinned {version}'", name="pinned")
        source = "import pinned\ndef text(pdf, options):\n    yield pinned.ANSWER"
        library.publish_release(version, source, requires=[f"pinned=={version}"])
    signatures = set()
    for version in "1.0", "2.0":
        write_adapter(f"stubpdf=={version}")
        result = run_cli("compare", "a.pdf", "-d", "text", "-e", "own.py", "--format", "json")
        [observation] = result.json["domains"][0]["observations"]
        signatures.add(observation["signature"])
    assert len(signatures) == 2
    assert run_cli("show", "a.pdf", "-d", "text", "-e", "own.py").out.strip() == "pinned 2.0"


def test_the_header_cannot_choose_an_index(library, working_directory):
    other_library = type(library)(working_directory / "other")
    library.publish_release("1.0", "# expected")
    other_library.publish_release("1.0", "# other")
    write_adapter(
        "stubpdf", "[[tool.uv.index]]", f'url = "{other_library.index_directory.as_uri()}"'
    )
    adapter_spec = resolve_engine_spec("own.py", Registry())
    assert Path(adapter_spec.path[0], "stubpdf.py").read_text() == "# expected"


def test_a_discovered_config_file_installs_nothing(library, private_cache):
    library.publish_release("1.0", make_library_source("one"))
    write_adapter("stubpdf")
    write_file("pdfprobe.toml", 'engines = ["own.py"]')
    assert "runs code" in get_usage_error("compare", "a.pdf")
    assert not list(private_cache.glob("versions/*"))


@pytest.mark.slow
def test_a_reproduction_script_pins_the_packages_of_the_header(library):
    library.publish_release("1.5", "def text(pdf, options):\n    raise KeyError('stub')")
    write_adapter("stubpdf>=1")
    run_cli("reduce", "a.pdf", "-d", "text", "-e", "own.py", "-e", "pypdf", "-o", "small.pdf")
    [script] = set(Path().glob("*.py")) - {Path("own.py")}
    assert f"uv run --no-project --with stubpdf==1.5 {script} own" in script.read_text()
