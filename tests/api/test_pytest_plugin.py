"""The `pdf_snapshot` fixture of the pytest plugin."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from pdfprobe.commands.pair.snapshot import get_snapshot_path
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

UPDATE_OPTION = "--pdf-snapshot-update"


def run_pytest(*arguments, expected_code):
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments
    process = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert process.returncode == expected_code, process.stdout + process.stderr
    return process.stdout


def list_snapshots(directory):
    return sorted(directory.glob("__pdf_snapshots__/*/*"))


@pytest.mark.slow
def test_snapshot_is_created_compared_and_updated(working_directory):
    write_file("test_it.py", "def test_it(pdf_snapshot):\n    assert pdf_snapshot('actual.pdf')")
    original_pdf = write_file("actual.pdf", simple_pdf("Total 100")).read_bytes()
    output = run_pytest(expected_code=1)
    assert "there is no snapshot" in output
    assert UPDATE_OPTION in output
    assert not list_snapshots(working_directory)

    assert "PDF snapshots written: 1" in run_pytest(UPDATE_OPTION, expected_code=0)
    [snapshot] = list_snapshots(working_directory)
    assert snapshot == working_directory / "__pdf_snapshots__/test_it/test_it.pdf"

    write_file("actual.pdf", simple_pdf("Total 100", info={"ModDate": "D:2027"}))
    modified_time = snapshot.stat().st_mtime_ns
    assert "PDF snapshots written: 0" in run_pytest(UPDATE_OPTION, expected_code=0)
    assert (snapshot.read_bytes(), snapshot.stat().st_mtime_ns) == (original_pdf, modified_time)

    edited_pdf = write_file("actual.pdf", simple_pdf("Total 108")).read_bytes()
    output = run_pytest(f"--basetemp={working_directory}/temp", expected_code=1)
    assert "Total 108" in output
    assert Path(re.search(r"\S+/report\.html", output)[0]).is_file()
    assert snapshot.read_bytes() == original_pdf

    write_file("actual.pdf", edited_pdf[:-300])
    assert "not stored, since it cannot be read" in run_pytest(UPDATE_OPTION, expected_code=1)
    assert snapshot.read_bytes() == original_pdf

    write_file("actual.pdf", edited_pdf)
    run_pytest(UPDATE_OPTION, expected_code=0)
    assert snapshot.read_bytes() == edited_pdf


@pytest.mark.slow
def test_names_rules_and_unsafe_test_ids_work_under_xdist(working_directory, monkeypatch):
    write_file("pytest.ini", "[pytest]\npdf_snapshot_rules = conf/rules.toml")
    write_file("conf/rules.toml", "[[masks]]\ntext = 'run \\d+'")
    write_file(
        "suite/test_it.py",
        """
        import io, os, pytest
        from pdfprobe.corpus.generate.document import simple_pdf

        RUN = os.environ["RUN"]

        @pytest.mark.parametrize("id", ["../../../out"])
        def test_id(pdf_snapshot, id):
            pdf_snapshot(io.BytesIO(simple_pdf(f"run {RUN}")), domains=["text"])

        class TestNamedSnapshots:
            def test_duplicate_name(self, pdf_snapshot):
                rules = {"masks": [{"text": "day ."}]}
                pdf_snapshot(simple_pdf(f"day {RUN}"), "../cover", rules=rules, domains=["text"])
                with pytest.raises(ValueError, match="two snapshots named"):
                    pdf_snapshot(b"", "../cover")
                with pytest.raises(TypeError, match="not NoneType"):
                    pdf_snapshot(None)
        """,
    )
    monkeypatch.setenv("RUN", "1")
    assert "PDF snapshots written: 2" in run_pytest("-n", "2", UPDATE_OPTION, expected_code=0)
    assert sorted(working_directory.rglob("*.pdf")) == list_snapshots(working_directory / "suite")
    monkeypatch.setenv("RUN", "2")
    monkeypatch.chdir("suite")
    unused_path = write_file(Path("__pdf_snapshots__/test_it/test_renamed.pdf").absolute(), b"")
    output = run_pytest("-n", "1", expected_code=0)
    assert "2 passed" in output
    assert "text = 'run \\d+' matched in 1 snapshot" in output
    assert re.search(rf"no test used: 1 -+\n{re.escape(str(unused_path))}\n", output)


def test_unused_snapshots_are_listed_only_after_a_complete_run(working_directory):
    write_file(
        "test_it.py",
        """
        import pytest
        def test_passes(): pass
        def test_fails(): assert False
        @pytest.mark.skip
        @pytest.mark.parametrize("id", ["a::b"])
        def test_skipped(id): pass
        """,
    )
    write_file("test_other.py", "")
    kept_names = "test_it/test_fails", "test_it/test_skipped-a-b+0123456789", "test_other/test_x"
    unused_names = ["test_deleted/test_x", "test_it/test_passes"]
    for name in *kept_names, *unused_names:
        write_file(f"__pdf_snapshots__/{name}.pdf", b"")
    output = run_pytest("test_it.py", expected_code=1)
    assert re.findall(r"__pdf_snapshots__/(.*)\.pdf", output) == unused_names
    assert "__pdf_snapshots__" not in run_pytest("test_it.py::test_passes", expected_code=0)


def test_run_without_the_fixture_imports_only_the_plugin(working_directory):
    write_file(
        "test_it.py",
        """
        import sys
        def test_it():
            pdfprobe_modules = {name for name in sys.modules if name.startswith("pdfprobe")}
            assert pdfprobe_modules == {"pdfprobe", "pdfprobe.pytest_plugin"}
            assert not {"msgspec", "numpy", "PIL", "click"} & sys.modules.keys()
        """,
    )
    assert "snapshot" not in run_pytest(expected_code=0)


@pytest.mark.parametrize("test_name", ["test_x", "test_x[1]"])
def test_every_name_maps_to_a_distinct_file_in_the_snapshot_directory(test_name):
    names = [
        "a",
        "A",
        "a/b",
        "a-b",
        "a.b",
        "..",
        "../..",
        "/etc/x",
        "C:\\x",
        "é",
        "\0",
        "\ud800",
        "",
        "x" * 300,
        "x" * 301,
    ]
    paths = [get_snapshot_path(Path("t/test_m.py"), [test_name, name]) for name in names]
    assert {path.parent for path in paths} == {Path("t/__pdf_snapshots__/test_m")}
    assert len({path.name.lower() for path in paths}) == len(names)
    assert all(re.fullmatch(r"[\w.+-]{1,120}", path.name, re.ASCII) for path in paths)
