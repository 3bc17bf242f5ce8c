"""Releases, commits and checkouts as engines. The library is a stub, on a local index."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pdfprobe.commands.config_file import find_config
from pdfprobe.commands.session import Session
from pdfprobe.core.errors import UsageError
from pdfprobe.engines.versions.resolver import resolve_version
from support import COMMAND, get_usage_error, run_cli, write_file
from support.libraries import StubLibrary, make_library_source, run_git, serve_index
from support.versions import STUB_SPEC


def read_installed_source(adapter_spec):
    return Path(adapter_spec.path[0], "stubpdf.py").read_text()


def list_installed_distributions(adapter_spec):
    return sorted(info.stem for info in Path(adapter_spec.path[0]).glob("*.dist-info"))


def extract_text(spec):
    return run_cli("show", "a.pdf", "-d", "text", "-e", spec, expected_code=0).out.strip()


def test_the_report_names_each_version_and_contains_no_path(library, working_directory):
    library.publish_release("1.0", make_library_source("one"))
    library.install_release("3.0", make_library_source("three"))
    commit = library.commit_source(make_library_source("commit"))
    checkout = library.write_checkout(make_library_source("checkout"))

    def list_user_files():
        site_files = [path for path in library.site.rglob("*.*") if path.suffix != ".pyc"]
        return sorted([*site_files, *checkout.iterdir()])

    files_before = list_user_files()
    specs = "stub==1", "stub", library.get_git_spec("main"), "stub@./stub_library/checkout"
    engine_arguments = (argument for spec in specs for argument in ("-e", spec))
    result = run_cli(
        "compare", "a.pdf", "-d", "text", *engine_arguments, "--format", "json", expected_code=1
    )

    names = [engine["name"] for engine in result.json["engines"]]
    assert names[:3] == ["stub-1.0", "stub", f"stub-git-{commit[:7]}"]
    assert names[3].startswith("stub-local-")
    assert [engine["version"] for engine in result.json["engines"]] == ["1.0", "3.0", "0.1", "0.1"]
    assert (
        len({observation["signature"] for observation in result.json["domains"][0]["observations"]})
        == 4
    )
    assert str(working_directory) not in result.out
    assert "stub_library/" not in result.out
    assert list_user_files() == files_before


def test_a_cached_install_needs_neither_index_nor_uv(library, monkeypatch):
    library.publish_release("1.0", make_library_source("one"))
    first = resolve_version(STUB_SPEC, "==", "1.0")
    assert list(Path(first.path[0]).glob("__pycache__/stubpdf.*.pyc"))
    shutil.rmtree(library.index_directory)
    monkeypatch.setenv(
        "UV_CONFIG_FILE", str(write_file("broken.toml", 'required-version = "<0.1"'))
    )
    assert resolve_version(STUB_SPEC, "==", "1.0.0").path == first.path


def test_the_same_version_from_another_index_is_another_install(
    library, working_directory, monkeypatch
):
    library.publish_release("1.0", make_library_source("public"))
    private_library = StubLibrary(working_directory / "private")
    private_library.publish_release("1.0", make_library_source("patched"))
    assert read_installed_source(resolve_version(STUB_SPEC, "==", "1.0")) == make_library_source(
        "public"
    )
    monkeypatch.setenv("UV_DEFAULT_INDEX", private_library.index_directory.as_uri())
    assert read_installed_source(resolve_version(STUB_SPEC, "==", "1.0")) == make_library_source(
        "patched"
    )


@pytest.mark.parametrize("settings", ["[tool.uv]", "[tool]\n[tool.'uv']"])
def test_discovered_config_files_cannot_choose_both_a_release_and_its_index(
    library, monkeypatch, settings
):
    library.publish_release("1.0", make_library_source("one"))
    monkeypatch.delenv("UV_NO_CONFIG")
    write_file("pdfprobe.toml", 'engines = ["stub==1.0"]\ndomains = ["text"]')
    write_file("pyproject.toml", f'{settings}\nfind-links = ["stub_library/index/stubpdf"]')
    assert "code that pyproject.toml can choose" in get_usage_error("compare", "a.pdf")
    assert Session({"config": "pdfprobe.toml"}).select_engines()[0].name == "stub-1.0"
    write_file("pyproject.toml", "[project]")
    assert Session({"config": find_config()}).select_engines()[0].name == "stub-1.0"


def test_only_the_dependencies_that_the_environment_cannot_supply_are_installed(library):
    library.install_release("2.0", name="shared")
    library.install_release("2.0", name="pinned")
    library.publish_release("9.0", name="shared")
    library.publish_release("1.0", name="pinned", requires=["deep>=1"])
    library.publish_release("1.5", name="deep")
    requirements = (
        "shared>=1",
        "pinned==1.0",
        "absent; extra == 'full'",
        "absent; python_version < '3'",
    )
    library.publish_release("1.0", requires=requirements)
    assert list_installed_distributions(resolve_version(STUB_SPEC, "==", "1.0")) == [
        "deep-1.5",
        "pinned-1.0",
        "stubpdf-1.0",
    ]

    shutil.rmtree(library.site / "shared-2.0.dist-info")
    assert "shared-9.0" in list_installed_distributions(resolve_version(STUB_SPEC, "==", "1.0"))


def test_a_module_that_only_the_environment_version_has_is_hidden(library):
    library.install_release("3.0", make_library_source("installed"))
    library.publish_release("1.0", make_library_source("old"), module="old_name")
    adapter = "try:\n    from stubpdf import *\nexcept ImportError:\n    from old_name import *"
    write_file(library.site / "stub_adapter.py", adapter)
    assert extract_text("stub==1.0") == "old"


def test_an_install_with_a_deleted_module_is_reinstalled(library):
    library.publish_release("1.0", make_library_source("one"))
    Path(resolve_version(STUB_SPEC, "==", "1.0").path[0], "stubpdf.py").unlink()
    assert read_installed_source(resolve_version(STUB_SPEC, "==", "1.0")) == make_library_source(
        "one"
    )


def test_a_checkout_edit_is_detected_with_unchanged_size_and_mtime(library):
    file = library.write_checkout(make_library_source("aaa")) / "stubpdf.py"
    status = file.stat()
    assert extract_text("stub@stub_library/checkout") == "aaa"
    write_file(file, make_library_source("bbb"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert extract_text("stub@stub_library/checkout") == "bbb"


def test_a_checkout_includes_uncommitted_files_and_excludes_ignored_files(library):
    library.commit_source(make_library_source("one"))
    root = library.directory / "repository"
    write_file(root / ".gitignore", "*.log")
    first = resolve_version(STUB_SPEC, "@", str(root))
    write_file(root / "run.log", "noise")
    assert resolve_version(STUB_SPEC, "@", str(root)) == first
    write_file(root / "stubpdf.py", make_library_source("two"))
    assert read_installed_source(resolve_version(STUB_SPEC, "@", str(root))) == make_library_source(
        "two"
    )


def test_a_checkout_may_be_inside_the_cache_directory(library, working_directory, monkeypatch):
    monkeypatch.setenv("PDFPROBE_CACHE_DIR", str(working_directory))
    source = make_library_source("one")
    assert (
        read_installed_source(resolve_version(STUB_SPEC, "@", str(library.write_checkout(source))))
        == source
    )


def test_a_moved_branch_is_reinstalled_and_a_mirrored_commit_needs_no_remote(library):
    first = library.commit_source(make_library_source("one"))
    root = library.directory / "repository"
    url = f"git+{root.as_uri()}"
    assert read_installed_source(
        resolve_version(STUB_SPEC, "@", f"{url}@main")
    ) == make_library_source("one")
    library.commit_source(make_library_source("two"))
    assert read_installed_source(
        resolve_version(STUB_SPEC, "@", f"{url}@main")
    ) == make_library_source("two")
    assert read_installed_source(resolve_version(STUB_SPEC, "@", url)) == make_library_source("two")
    run_git(
        root, "update-ref", "refs/pull/1/head", library.commit_source(make_library_source("three"))
    )
    run_git(root, "reset", "--hard", "HEAD~1")
    assert read_installed_source(
        resolve_version(STUB_SPEC, "@", f"{url}@refs/pull/1/head")
    ) == make_library_source("three")
    shutil.rmtree(root)
    assert read_installed_source(
        resolve_version(STUB_SPEC, "@", f"{url}@{first[:8]}")
    ) == make_library_source("one")


@pytest.mark.parametrize(
    ("operator", "source", "reason"),
    [
        ("==", "9.9", "no version of stubpdf==9.9"),
        ("==", "1.*", "expected an exact version"),
        ("==", "--help", "expected an exact version"),
        ("==", "1.1", "nonexistent"),
        ("@", "./missing", "no such file or directory"),
        ("@", "stub_library/index", "neither pyproject.toml nor setup.py"),
        ("@", "stub_library/checkout", "SyntaxError"),
        ("@", "git+ext::touch x", "expected git+URL@REVISION"),
    ],
)
def test_an_install_failure_reports_its_reason(library, private_cache, operator, source, reason):
    library.publish_release("1.1", requires=["nonexistent"])
    library.write_checkout("def (")
    with pytest.raises(UsageError) as raised:
        resolve_version(STUB_SPEC, operator, source)
    assert str(raised.value).startswith(f"cannot install stub{operator}{source}: ")
    assert reason in str(raised.value)
    assert not list(private_cache.glob("versions/*"))


def test_an_invalid_version_is_a_one_line_usage_error(library):
    library.commit_source(make_library_source("one"))
    assert "no revision 'missing'" in get_usage_error(
        "compare", "a.pdf", "-e", library.get_git_spec("missing")
    )
    assert "NAME==VERSION" in get_usage_error("compare", "a.pdf", "-e", "stub>=1")


def test_a_token_is_neither_printed_nor_written(
    library, working_directory, private_cache, monkeypatch
):
    library.publish_release("1.0", make_library_source("one"))
    library.commit_source(make_library_source("two"))
    run_git(library.directory / "repository", "update-server-info")
    with serve_index(library.directory, login="me:s3cr3t") as host:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://me:s3cr3t@{host}/index")
        spec = f"stub@git+http://me:s3cr3t@{host}/repository/.git"
        arguments = "sweep", "a.pdf", "-d", "text", "-e", "stub==1.0", "-e"
        result = run_cli(*arguments, f"{spec}@main", "--out", "archive", expected_code=1)
        error_message = get_usage_error(*arguments, f"{spec}-missing@main")
    assert f"stub@git+http://{host}/repository" in Path("archive/run.json").read_text()
    assert "s3cr3t" not in result.out + result.err + error_message
    files = (
        path
        for root in (working_directory, private_cache)
        for path in root.rglob("*")
        if path.is_file()
    )
    assert [path for path in files if b"s3cr3t" in path.read_bytes()] == []


def test_concurrent_installs_produce_one_directory(library, private_cache):
    library.publish_release("1.0", make_library_source("one"))
    thread_count = 4
    with ThreadPoolExecutor(thread_count) as threads:
        adapter_specs = set(
            threads.map(lambda _: resolve_version(STUB_SPEC, "==", "1.0"), range(thread_count))
        )
    assert [Path(adapter_spec.path[0]) for adapter_spec in adapter_specs] == list(
        private_cache.glob("versions/*")
    )


def test_an_interrupted_install_is_not_reused(library, working_directory):
    backend = library.write_checkout(make_library_source("one")) / "backend.py"
    marker = working_directory / "build-started"
    block_first_build = (
        "import os, time\n"
        f"if not os.path.exists({str(marker)!r}):\n"
        f"    open({str(marker)!r}, 'w').close()\n"
        "    time.sleep(120)\n"
    )
    write_file(backend, block_first_build + backend.read_text())
    command = *COMMAND, "show", "a.pdf", "-d", "text", "-e", "stub@stub_library/checkout"
    with subprocess.Popen(command, start_new_session=True) as process:
        while not marker.exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert extract_text("stub@stub_library/checkout") == "one"
