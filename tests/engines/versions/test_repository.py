"""The commit that is installed is the one that the revision names now, with its submodules."""

import shutil

import pytest

from pdfprobe.core.errors import UsageError
from pdfprobe.engines.versions.repository import Repository
from support import write_file
from support.libraries import run_git, serve_index
from support.versions import install_stub_source


def replace_by_clone(library, *options):
    """Make the repository `clone` a new clone of `repository`, and return its location."""
    clone = library.directory / "clone"
    shutil.rmtree(clone, ignore_errors=True)
    run_git(
        library.directory, "clone", *options, (library.directory / "repository").as_uri(), clone
    )
    return f"git+{clone.as_uri()}"


def add_submodule(library, path):
    """Make `stubpdf.py` a link into a submodule at `path`, and return the repository's root."""
    library.commit_source("# inner", name="inner")
    library.commit_source("")
    root = library.directory / "repository"
    run_git(root, "-c", "protocol.file.allow=always", "submodule", "add", "../inner", path)
    backend = (root / "backend.py").read_text()
    write_file(root / "backend.py", backend.replace('open("stubpdf', f'open("{path}/stubpdf'))
    run_git(root, "commit", "--all", "-m", "Add a submodule")
    return root


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--depth=1",)], ids=["full", "shallow"])
def test_a_branch_is_followed_into_a_new_clone(library, options):
    library.commit_source("# one")
    assert install_stub_source("@", f"{replace_by_clone(library)}@main") == "# one"
    for source in "# three", "# five":
        library.commit_source("# intermediate")
        library.commit_source(source)
        assert install_stub_source("@", f"{replace_by_clone(library, *options)}@main") == source


def test_missing_history_is_reported_until_the_clone_is_deepened(library):
    commits = [library.commit_source(f"# {number}") for number in range(3)]
    location = replace_by_clone(library, "--depth=1")
    with pytest.raises(UsageError, match=r"no revision 'main~2'.*shallow clone"):
        Repository(f"{location}@main~2").resolve_commit()
    replace_by_clone(library)
    repository = Repository(f"{location}@{commits[2]}")
    assert repository.resolve_commit(with_history=True) == commits[2]
    assert [commit for commit, _ in repository.list_commits(commits[0], commits[2])] == commits[1:]


def test_the_revisions_of_a_ci_checkout_are_resolved(library):
    first = library.commit_source("# one")
    location = replace_by_clone(library)
    run_git(library.directory / "clone", "checkout", "--detach")
    run_git(library.directory / "clone", "branch", "--delete", "main")
    second = library.commit_source("# two", name="clone")
    expected_commits = {second[:8]: second, "HEAD": second, "@": second, "origin/main": first}
    for revision, expected_commit in expected_commits.items():
        assert Repository(f"{location}@{revision}").resolve_commit() == expected_commit


def test_a_repository_may_be_replaced_by_a_sha256_repository(library):
    root = library.directory / "repository"
    for object_format in "sha1", "sha256":
        shutil.rmtree(root, ignore_errors=True)
        run_git(library.directory, "init", "-b", "main", f"--object-format={object_format}", root)
        commit = library.commit_source(f"# {object_format}")
        for revision in "main", commit:
            assert (
                install_stub_source("@", f"git+{root.as_uri()}@{revision}") == f"# {object_format}"
            )


@pytest.mark.slow
@pytest.mark.parametrize("path", ["vendor", ".vendor"])
def test_a_submodule_edit_changes_the_checkout(library, path):
    root = add_submodule(library, path)
    assert install_stub_source("@", root) == "# inner"
    write_file(root / path / "stubpdf.py", "# edited")
    assert install_stub_source("@", root) == "# edited"


def test_a_commit_is_built_with_its_submodules(library):
    root = add_submodule(library, "vendor")
    library.commit_source("# later", name="inner")
    assert install_stub_source("@", f"git+{root.as_uri()}@main") == "# inner"


def test_a_subdirectory_is_built_with_the_tags_of_its_repository(library):
    library.commit_source("# root")
    backend = library.write_checkout("", "repository/nested") / "backend.py"
    write_tag = "import os\nos.system('git describe --tags > stubpdf.py')\n"
    write_file(backend, write_tag + backend.read_text())
    library.commit_source("# root")
    root = library.directory / "repository"
    run_git(root, "tag", "--annotate", "-m", "Release", "v7")
    assert install_stub_source("@", f"git+{root.as_uri()}@v7#subdirectory=nested") == "v7\n"


@pytest.mark.parametrize(
    ("login", "user_info"), [(None, ""), ("me:s3cr3t/", "me:s3cr3t%2F@"), ("s3cr3t:", "s3cr3t@")]
)
def test_a_token_is_in_no_process_arguments(
    library, working_directory, monkeypatch, login, user_info
):
    commit = library.commit_source("# one")
    run_git(library.directory / "repository", "update-server-info")
    trace_path = working_directory / "trace.log"
    monkeypatch.setenv("GIT_TRACE", str(trace_path))
    with serve_index(library.directory, login=login) as host:
        assert (
            Repository(f"git+http://{user_info}{host}/repository/.git").resolve_commit() == commit
        )
    assert "remote-http" in trace_path.read_text()
    assert "s3cr3t" not in trace_path.read_text()
