"""The `bisect` command, over a stub library's releases and commits, and over releases of pypdf."""

import re

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, validate_schema, write_file
from support.libraries import StubLibrary, make_library_source, run_git
from support.manual import run_doc_examples

FAST_OPTIONS = "-d", "text", "--repeats", "2"


@pytest.fixture
def library(working_directory):
    """Write `a.pdf`, and return a stub library without releases."""
    write_file("a.pdf", simple_pdf(info={"Title": "first"}))
    return StubLibrary(working_directory / "library")


def run_bisect(library, *arguments, expected_code):
    return run_cli(
        "bisect", *arguments, *FAST_OPTIONS, env=library.env, expected_code=expected_code
    )


def get_bisection(library, *arguments):
    """Run a bisection that must be conclusive, and return the validated JSON output."""
    bisection = run_bisect(library, *arguments, "--format", "json", expected_code=0).json
    validate_schema("bisection.v1", bisection)
    return bisection


def get_onsets(cluster):
    """Return each onset as (last good revision, first bad revision, documents)."""
    return [
        (onset["previous"]["name"], onset["first"]["name"], onset["documents"])
        for onset in cluster["onsets"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "expected_code"), [(b"", 0), (b"%PDF" * 50_000, 1)], ids=["empty", "too large"]
)
def test_an_unread_document_makes_a_bisection_inconclusive(library, content, expected_code):
    for version in "1.0", "1.1":
        library.publish_release(version, make_library_source(version))
    arguments = (
        "stub==1.0",
        "stub==1.1",
        "a.pdf",
        write_file("b.pdf", content),
        "--max-input",
        "100K",
    )
    assert "first in 1.1" in run_bisect(library, *arguments, expected_code=expected_code).out


@pytest.mark.slow
def test_each_cluster_and_document_is_bisected_separately(library, private_cache):
    write_file("b.pdf", simple_pdf(info={"Title": "second"}))
    write_file("c.pdf", simple_pdf(info={"Title": "third"}))
    source = """
        def text(pdf, options):
            if b"third" in pdf and {minor} >= 3:
                raise KeyError("font")
            if (b"first" in pdf and {minor} >= 1) or (b"second" in pdf and {minor} >= 3):
                yield "sevencrates"
            else:
                yield "seven crates"
    """
    for minor in range(4):
        library.publish_release(f"1.{minor}", source.format(minor=minor))
    library.publish_release("1.1rc1", source.format(minor=1))
    library.install_release("1.4", "from latest_release import *")
    write_file(library.site / "latest_release.py", source.format(minor=4))

    bisection = get_bisection(library, "stub==1.0", "stub", "a.pdf", "b.pdf", "c.pdf")
    glued_cluster, refused_cluster = bisection["clusters"]
    assert get_onsets(glued_cluster) == [("1.0", "1.1", ["a.pdf"]), ("1.2", "1.3", ["b.pdf"])]
    assert refused_cluster["example"]["kind"] == "refused"
    assert get_onsets(refused_cluster) == [("1.2", "1.3", ["c.pdf"])]
    assert len(list(private_cache.glob("versions/*"))) == 1 + bisection["between"] == 4


def test_release_that_fails_in_every_domain_is_found(library):
    source = """
        def parser(pdf, options):
            if {minor} >= 2:
                raise ValueError("no trailer")
            return {{"pages": 1}}

        def text(pdf, options):
            parser(pdf, options)
            yield "one"
    """
    for minor in range(4):
        library.publish_release(f"1.{minor}", source.format(minor=minor))
    [cluster] = get_bisection(library, "stub==1.0", "stub==1.3", "a.pdf", "-d", "parser")[
        "clusters"
    ]
    assert (cluster["domain"], get_onsets(cluster)) == ("document", [("1.1", "1.2", ["a.pdf"])])


@pytest.mark.slow
def test_untestable_releases_are_skipped_with_a_reason(library):
    library.publish_release("1.0", make_library_source("one"))
    library.publish_release("1.1", make_library_source("one"), tag="cp27-none-win32")
    library.publish_release("1.2", "import missing_module")
    library.publish_release("1.3", "def text(pdf, options):\n    raise KeyError")
    library.publish_release("1.4", make_library_source("two"))
    output = run_bisect(library, "stub==1.0", "stub==1.4", "a.pdf", expected_code=1).out
    assert "first in one of 1.1, 1.2, 1.3, 1.4 (not in 1.0): a.pdf" in output
    assert re.search(r"^text: .* \[[0-9a-f]{12}\]$", output, re.MULTILINE)
    skipped_lines = [line for line in output.splitlines() if line.startswith("skipped")]
    labels = [line.partition(":")[0] for line in skipped_lines]
    assert labels == ["skipped 1.1", "skipped 1.2", "skipped 1.3"]
    assert "wheel" in skipped_lines[0]
    assert "missing_module" in skipped_lines[1]
    assert "KeyError in text on a.pdf" in skipped_lines[2]


@pytest.mark.slow
def test_linear_search_finds_the_first_occurrence_of_a_reverted_change(library):
    for minor, text in enumerate(["one", "two", "one", "one", "two"]):
        library.publish_release(f"1.{minor}", make_library_source(text))
    bisection = get_bisection(library, "stub==1.0", "stub==1.4", "a.pdf", "--linear")
    assert get_onsets(bisection["clusters"][0]) == [("1.0", "1.1", ["a.pdf"])]


@pytest.mark.slow
def test_commit_that_does_not_build_is_skipped(library, working_directory):
    old_commit = library.commit_source(make_library_source("one"))
    broken_commit = library.commit_source("def (")
    last_good_commit = library.commit_source(make_library_source("one"))
    first_bad_commit = library.commit_source(make_library_source("two"), "Speed up the lexer")
    run_git(working_directory / "library/repository", "tag", "-a", "-m", "Two", "v2")
    old_spec, new_spec = library.get_git_spec(old_commit), library.get_git_spec("v2")
    bisection = get_bisection(library, old_spec, new_spec, "a.pdf")
    [cluster] = bisection["clusters"]
    assert get_onsets(cluster) == [(last_good_commit, first_bad_commit, ["a.pdf"])]
    assert cluster["onsets"][0]["first"]["subject"] == "Speed up the lexer"
    assert [skipped["revision"]["name"] for skipped in bisection["skipped"]] == [broken_commit]
    message = get_usage_error("bisect", new_spec, old_spec, "a.pdf", env=library.env)
    assert "is not an ancestor of" in message


@pytest.mark.slow
def test_bisection_without_a_change_fails(library):
    library.publish_release("1.0", make_library_source("one"))
    library.publish_release("2.0", make_library_source("one"))
    result = run_bisect(library, "stub==2.0", "stub==1.0", "a.pdf", expected_code=1)
    assert "nothing to bisect" in result.out
    assert "nothing was compared" not in result.err
    arguments = "bisect", "stub==2.0", "stub==1.0", "a.pdf", "-d", "renderer"
    assert "nothing was compared" in run_cli(*arguments, env=library.env, expected_code=1).err


@pytest.mark.parametrize(
    ("old_spec", "new_spec", "expected_message"),
    [
        ("stub==1.0", "pypdf", "two versions of one registered engine"),
        ("stub==1.0", "stub==1", "both stub 1.0"),
        ("stub==1.0", "stub@./checkout", "two releases or two git revisions"),
        ("stub==1.0", "stub==2.0", "none of your package indexes lists stubpdf"),
    ],
)
def test_invalid_revision_range_is_a_usage_error(library, old_spec, new_spec, expected_message):
    message = get_usage_error("bisect", old_spec, new_spec, "a.pdf", env=library.env)
    assert expected_message in message


@pytest.mark.slow
def test_versions_doc_examples_find_the_pypdf_release_that_split_letters(working_directory):
    output = run_doc_examples("docs/versions.md", working_directory)
    assert "first in 6.16.0 (not in 6.15.0)" in output
