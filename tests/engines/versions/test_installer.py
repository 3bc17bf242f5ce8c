"""uv gets only the index and connection settings, and builds no compiled release."""

from pathlib import Path

import pytest
from packaging.tags import sys_tags

from pdfprobe.core.errors import UsageError
from support import write_file
from support.libraries import serve_index, write_wheel
from support.versions import install_stub_source

COMPATIBLE_TAG = str(next(sys_tags()))
INCOMPATIBLE_TAG = "cp27-none-win32"
WORKSPACE = '[tool.uv.workspace]\nmembers = ["member"]\n'
MEMBER = '[project]\nname = "member"\nversion = "1"\n'


@pytest.mark.parametrize("origin", ["none", "pyproject.toml", "uv.toml", "variable"])
def test_an_override_cannot_replace_a_release(library, working_directory, monkeypatch, origin):
    library.publish_release("1.0", "# public")
    wheel = working_directory / write_wheel(".", "stubpdf", "1.0", {"stubpdf.py": "# patched"})
    override = f"stubpdf @ {wheel.as_uri()}"
    monkeypatch.delenv("UV_NO_CONFIG")
    if origin == "variable":
        monkeypatch.setenv("UV_OVERRIDE", str(write_file("override.txt", override)))
    elif origin != "none":
        header = "[tool.uv]\n" * (origin == "pyproject.toml")
        write_file(origin, f'{header}override-dependencies = ["{override}"]')
    assert install_stub_source("==", "1.0") == "# public"


@pytest.mark.parametrize(
    ("root_settings", "member_settings"),
    [
        ("", '[[tool.uv.index]]\nurl = "{index}"\ndefault = true'),
        ("", '[tool.uv]\nindex = [{{\n  url = "{index}",\n  default = true,\n}}]'),
        (WORKSPACE + '[tool.uv]\nindex-url = "{index}"', '[tool.uv]\nindex-url = "{other}"'),
    ],
    ids=["project", "TOML 1.1", "workspace"],
)
def test_the_index_comes_from_the_file_that_uv_discovers(
    library, working_directory, monkeypatch, root_settings, member_settings
):
    other_library = type(library)(working_directory / "other")
    library.publish_release("1.0", "# expected")
    other_library.publish_release("1.0", "# other")
    urls = {
        "index": library.index_directory.as_uri(),
        "other": other_library.index_directory.as_uri(),
    }
    write_file("root/pyproject.toml", root_settings.format(**urls))
    write_file("root/member/pyproject.toml", MEMBER + member_settings.format(**urls))
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", urls["other"])
    with monkeypatch.context() as context:
        context.chdir("root/member")
        assert install_stub_source("==", "1.0") == "# expected"
    assert install_stub_source("==", "1.0") == "# other"


def test_a_rebuilt_wheel_in_find_links_is_reinstalled(library, monkeypatch):
    monkeypatch.setenv("UV_FIND_LINKS", ".")
    for source in "# first", "# rebuilt":
        write_wheel(".", "stubpdf", "1.0", {"stubpdf.py": source})
        assert install_stub_source("==", "1.0") == source


def test_connection_settings_in_a_config_file_apply(library, monkeypatch):
    library.publish_release("1.0", "# one")
    with serve_index(library.index_directory) as host:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://{host}")
        monkeypatch.setenv("UV_CONFIG_FILE", str(write_file("uv.toml", "offline = true")))
        with pytest.raises(UsageError, match="network was disabled"):
            install_stub_source("==", "1.0")
        Path("uv.toml").write_text("offline = false")
        assert install_stub_source("==", "1.0") == "# one"


@pytest.mark.parametrize("has_other_wheels", [True, False])
def test_a_compiled_release_without_a_wheel_is_refused_before_a_build(library, has_other_wheels):
    for version in "1.0", "1.4", "1.5":
        library.publish_release(version, tag=COMPATIBLE_TAG)
    for version in "1.1", "1.2", *["1.3"] * has_other_wheels:
        library.publish_release(version, tag=INCOMPATIBLE_TAG)
    build_marker = library.publish_source_archive("1.3")
    with pytest.raises(UsageError, match=r"1\.3 is compiled.*nearest release that has one is 1\.4"):
        install_stub_source("==", "1.3")
    assert not build_marker.exists()


def test_a_pure_python_release_without_a_wheel_is_built(library):
    library.publish_release("2.0")
    library.publish_source_archive("1.0", "# built")
    assert install_stub_source("==", "1.0") == "# built"


def test_a_compiled_dependency_without_a_wheel_is_refused(library):
    library.publish_release("1.0", name="native", tag=INCOMPATIBLE_TAG)
    write_file(library.index_directory / "native/native-1.0.tar.gz", b"")
    library.publish_release("2.0", name="native", tag=COMPATIBLE_TAG)
    library.publish_release("1.0", requires=["native<2"])
    with pytest.raises(UsageError, match=r"native 1\.0 is compiled"):
        install_stub_source("==", "1.0")
