"""Changes between real releases, from public bug reports, on generated files."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.corpus.samples import generate_builtin_pdf
from support import read_json, run_cli, write_file
from support.manual import run_doc_examples, run_shell_script


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("releases")


@pytest.fixture(autouse=True)
def install_each_release_once(private_cache, shared_cache, monkeypatch):
    monkeypatch.setenv("PDFPROBE_CACHE_DIR", str(shared_cache))


def test_split_letters_in_pypdf_6_16_move_away_from_the_peers():
    pdf = generate_builtin_pdf("font=renumbered,spacing=tracked.pdf")
    peers = ["pdfplumber", "pymupdf"]
    result = pdfprobe.diff("pypdf==6.15.0", "pypdf==6.16.0", pdf, engines=peers, domains=["text"])
    directions = {cluster.kind: cluster.direction for cluster in result.clusters}
    assert (result.passed, directions["glued_words"]) == (False, "away")


def test_page_label_decoding_in_pypdf_7_moves_toward_the_peers():
    pdf = generate_builtin_pdf("parser-utf8-page-label.pdf")
    peers = ["pdfium", "pdfplumber", "pymupdf"]
    result = pdfprobe.diff("pypdf==6.15.0", "pypdf", pdf, engines=peers, domains=["parser"])
    [cluster] = result.clusters
    assert (cluster.field, cluster.direction) == ("page_labels", "toward")
    assert cluster.example.values["pypdf"] == ["Annexe é-1"]


@pytest.mark.slow
def test_version_comment_in_a_pymupdf_save_differs_only_with_exact():
    def get_outcome(**options):
        pdf = simple_pdf()
        result = pdfprobe.diff("pymupdf==1.26.7", "pymupdf", pdf, domains=["save"], **options)
        verdicts = [verdict for verdict, count in result.verdicts["save"].items() if count]
        return result.passed, verdicts

    assert get_outcome() == (True, ["equivalent"])
    assert get_outcome(exact=True) == (False, ["different"])


@pytest.mark.slow
def test_upgrade_doc_examples(tmp_path):
    assert "moved away from its peers" in run_doc_examples("docs/upgrade.md", tmp_path)

    workflow = (tmp_path / ".github/workflows/gate.yml").read_text()
    gate_command = workflow.splitlines()[-1].partition("run: ")[2]
    summary_path = tmp_path / "summary.md"
    variables = {
        "OLD": "pypdf==6.16.0",
        "NEW": "pypdf==6.15.0",
        "GITHUB_STEP_SUMMARY": str(summary_path),
    }
    run_shell_script(gate_command, tmp_path, variables)
    markdown = summary_path.read_text()
    assert "toward" in markdown
    assert str(tmp_path) not in markdown


@pytest.mark.slow
def test_grid_doc_examples_find_the_split_letters(tmp_path):
    write_file(tmp_path / "pdfprobe.toml", "repeats = 2")
    output = run_doc_examples("docs/grid.md", tmp_path)
    summary = read_json(tmp_path / "grid/sweep.json")
    grid = summary["grid"]
    first_region = grid["regions"][0]
    assert first_region["condition"] == (
        "font = renumbered and script not in {hebrew, arabic, cjk} and spacing = tracked"
    )
    assert (first_region["domain"], first_region["right"]) == ("text", "old")
    assert first_region["isolated"] is True
    assert (grid["same"] + grid["different"], grid["undecided"]) == (summary["documents"], 0)
    assert grid["different"] == sum(region["cells"] for region in grid["regions"])
    assert first_region["command"] in output
    run_cli("audit", tmp_path / "grid", expected_code=0)
    assert (tmp_path / "cell.pdf").read_bytes() == generate_builtin_pdf(first_region["witness"])
