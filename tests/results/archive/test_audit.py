import hashlib
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfprobe import UsageError
from pdfprobe.commands.audit import audit_archive
from pdfprobe.results.archive.load import open_archive
from support import get_usage_error, run_cli, write_file
from support.archives import update_checksums
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

DOCUMENT_COUNT = 2


@pytest.fixture(scope="module")
def archive_chain(tmp_path_factory):
    """Return a directory with a corpus and its chained archives `1`, `2` and `3`."""
    directory = tmp_path_factory.mktemp("chain")
    make_stub_corpus(
        directory / "corpus", same=make_stub_pdf(), differing=make_stub_pdf(a="17", b="71")
    )
    engine_options = make_stub_engines(directory, "a", "b")
    arguments = ["sweep", "corpus", *engine_options, "--no-cache", "--baseline", "b.json"]
    run_cli(*arguments, "--out", "1", cwd=directory, expected_code=1)
    run_cli(*arguments, "--out", "2", "--previous", "1", cwd=directory, expected_code=1)
    run_cli(*arguments, "--out", "3", "--previous", "2", cwd=directory, expected_code=1)
    return directory


@pytest.fixture
def archive(archive_chain, working_directory):
    """Copy the chain to the working directory, as a restore would, and return the last archive."""
    shutil.copytree(archive_chain, working_directory, dirs_exist_ok=True)
    return working_directory / "3"


def get_problems(archive, corpus_paths=(), depth=None):
    return "\n".join(audit_archive(archive, corpus_paths, depth).problems)


def edit_summary(archive, edit):
    """Apply `edit` to the content of `sweep.json`, and update the checksums."""
    summary = json.loads((archive / "sweep.json").read_bytes())
    edit(summary)
    write_file(archive / "sweep.json", json.dumps(summary))
    update_checksums(archive)


def test_valid_chain_passes_and_prints_its_digest(archive):
    output = run_cli("audit", "3", "--corpus", "corpus", expected_code=0).out
    assert hashlib.sha256((archive / "SHA256SUMS").read_bytes()).hexdigest() in output
    assert "earlier archives 2, inputs 2" in output
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=archive, check=True)


def test_flipped_bit_in_any_file_fails_and_names_the_file(archive):
    rng = random.Random(4)
    paths = [path for path in archive.rglob("*") if path.is_file()]
    assert {"baseline.json", "report.html", "index.ndjson"} < {path.name for path in paths}
    for path in paths:
        content = path.read_bytes()
        offsets = range(len(content))
        if path.name != "SHA256SUMS":
            offsets = [rng.choice(offsets)]
        for offset in offsets:
            corrupted_content = bytearray(content)
            corrupted_content[offset] ^= 1 << rng.randrange(8)
            path.write_bytes(corrupted_content)
            assert path.name in get_problems(archive)
        path.write_bytes(content)
    assert not get_problems(archive)


def test_mismatch_exits_with_1_and_missing_archive_with_2(archive):
    write_file(archive / "evidence/extra.txt", "added later")
    assert "extra.txt: not listed" in run_cli("audit", "3", expected_code=1).out
    (archive / "SHA256SUMS").unlink()
    assert "not complete" in run_cli("audit", "3", expected_code=1).out
    assert "no such archive" in get_usage_error("audit", "4")


@pytest.mark.parametrize(
    ("name", "old_text", "new_text", "expected_problem"),
    [
        ("sweep.json", '"matched": 1', '"matched": 2', "does not follow from documents.ndjson"),
        ("sweep.json", '"passed": false', '"passed": true', "passed"),
        ("sweep.json", '"mode"', '"extra": 1, "mode"', "unknown field `extra`"),
        ("documents.ndjson", '"equal":false', '"equal":true', "do not follow from its findings"),
        ("documents.ndjson", '"verdict":"different"', '"verdict":"identical"', "do not follow"),
        ("documents.ndjson", '"dpi":96', '"dpi":"96"', "line 1"),
        ("documents.ndjson", '"dpi":96', '"dpi":72', "differ from those in sweep.json"),
        ("documents.ndjson", '"version":"', '"version":"9', "differ from those in sweep.json"),
        ("documents.ndjson", "differing.pdf", "same.pdf", "duplicated"),
    ],
)
def test_edit_fails_despite_updated_checksums(archive, name, old_text, new_text, expected_problem):
    path = archive / name
    path.write_text(path.read_text().replace(old_text, new_text, count=1))
    update_checksums(archive)
    assert expected_problem in get_problems(archive)


def test_reworded_reason_passes_only_in_an_archive_of_another_release(archive):
    edit_summary(archive, lambda summary: summary.update(reasons=["text of another release"]))
    assert get_problems(archive).endswith("from documents.ndjson: reasons")
    edit_summary(archive, lambda summary: summary.update(pdfprobe="0.1.9"))
    assert not get_problems(archive)


@pytest.mark.parametrize(
    ("edit", "expected_key"),
    [
        (lambda summary: summary["reasons"].pop(), "reasons"),
        (lambda summary: summary["reasons"].append("another reason"), "reasons"),
        (lambda summary: summary.pop("reasons"), "reasons"),
        (lambda summary: summary.pop("clusters"), "clusters"),
        (lambda summary: summary["failing"].update(different=0), "failing"),
        (lambda summary: summary["clusters"][0].update(count=9), "clusters"),
    ],
)
def test_edited_summary_fails_and_names_the_key(archive, edit, expected_key):
    edit_summary(archive, edit)
    assert get_problems(archive).endswith(f"from documents.ndjson: {expected_key}")


def test_modified_or_missing_previous_archive_fails(archive):
    write_file("1/report.html", "replaced")
    assert "1/report.html: does not match" in get_problems(archive)
    update_checksums(Path("1"))
    assert "1/SHA256SUMS: does not match previous.digest" in get_problems(archive)
    shutil.rmtree("1")
    assert "use --depth 1" in get_problems(archive)
    assert not get_problems(archive, depth=1)


def test_changed_and_missing_inputs_are_named(archive):
    write_file("corpus/differing.pdf", make_stub_pdf(a="changed"))
    Path("corpus/same.pdf").unlink()
    expected = "differing.pdf: not the file that was probed\nsame.pdf: not in the corpus"
    assert get_problems(archive, ["corpus"]) == expected


@pytest.fixture(scope="module")
def fuzzed_archive(archive_chain, tmp_path_factory):
    return shutil.copytree(archive_chain / "1", tmp_path_factory.mktemp("fuzz") / "1")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=9),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(max_size=9), values),
    max_leaves=4,
)


def draw_entry(data, container):
    """Draw a nested container and one of its keys. Each level is entered 4 times out of 5."""
    while True:
        keys = list(container) if isinstance(container, dict) else list(range(len(container)))
        key = data.draw(st.sampled_from(keys))
        value = container[key]
        has_children = isinstance(value, dict | list) and len(value) > 0
        if not has_children or data.draw(st.integers(0, 4)) == 0:
            return container, key
        container = value


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["sweep.json", "run.json", "documents.ndjson"]), st.data())
def test_arbitrary_edit_never_raises(fuzzed_archive, name, data):
    path = fuzzed_archive / name
    original_text = path.read_text()
    first_record, other_records = original_text, ""
    if path.suffix == ".ndjson":
        first_record, _, other_records = original_text.partition("\n")
    record = json.loads(first_record)
    container, key = draw_entry(data, record)
    if data.draw(st.booleans()):
        container[key] = data.draw(JSON_VALUES)
    else:
        del container[key]
    try:
        path.write_text(f"{json.dumps(record)}\n{other_records}")
        update_checksums(fuzzed_archive)
        if audit_archive(fuzzed_archive, (), None).passed:
            assert len(list(open_archive(fuzzed_archive).iter_reports())) == DOCUMENT_COUNT
    except UsageError as error:
        pytest.fail(f"expected a failed audit, got UsageError: {error}")
    finally:
        path.write_text(original_text)


@pytest.mark.parametrize("name", ["documents.ndjson", "baseline.json"])
def test_altered_archive_is_rejected(archive, name):
    write_file(archive / name, (archive / name).read_text() + "\n")
    expected_message = f"{name}: does not match its checksum"
    assert expected_message in get_usage_error("accept", "3", "--baseline", "b.json")
    assert expected_message in get_usage_error("report", "3")
    assert expected_message in get_usage_error("sweep", "corpus", "--out", "4", "--previous", "3")


def test_added_inputs_are_listed_and_renamed_ones_are_not(archive):
    write_file("corpus/added.pdf", make_stub_pdf(a="added"))
    Path("corpus/same.pdf").rename("corpus/renamed.pdf")
    output = run_cli("audit", "3", "--corpus", "corpus", expected_code=0).out
    assert "ADDED  added.pdf" in output
    assert "renamed.pdf" not in output


def test_no_command_writes_into_an_archive(archive, working_directory):
    sweep_arguments = ("sweep", "corpus", *make_stub_engines(working_directory, "a", "b"))
    for arguments in (
        ("accept", "3", "--baseline", "3/baseline.json"),
        ("accept", "3", "--baseline", "2/baseline.json"),
        (*sweep_arguments, "--baseline", "2/new.json"),
        (*sweep_arguments, "--out", "2/evidence/more"),
        ("report", "3", "--format", "html", "--out", "2/copy"),
    ):
        assert "is in an archive" in get_usage_error(*arguments)
    assert not get_problems(archive)
