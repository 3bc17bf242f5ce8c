"""The HTML report in Chromium and Firefox, at desktop and phone width."""

import io
import json
import shlex
import shutil
from itertools import combinations

import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.formats.evidence import EvidenceFile
from support import write_file
from support.browser import (
    evaluate_on_element,
    get_texts,
    open_report,
    type_text,
    wait_for_element,
    write_report,
)

MARKUP = "<img src=x onerror=alert(1)>"
LARGE_INTEGER = 2**63 + 1
WIDE_ENGINE_COUNT = 11
COUNT_CLIPPED_ELEMENTS = """() =>
    [...document.querySelectorAll("html, .domain .scroll, .matrix th")]
    .filter(element => element.scrollWidth > element.clientWidth + 1).length"""
PINCH_TO_DOUBLE = """pane => {
    const { x, y, width, height } = pane.getBoundingClientRect();
    const send = (type, pointerId, offset) => pane.dispatchEvent(new PointerEvent(type, {
        pointerId, pointerType: "touch", bubbles: true,
        clientX: x + width / 2 + offset, clientY: y + height / 2,
    }));
    send("pointerdown", 11, -20); send("pointerdown", 12, 20);
    send("pointermove", 11, -40); send("pointermove", 12, 40);
    send("pointerup", 11, -40); send("pointerup", 12, 40);
}"""


def build_exhibits():
    """Return the role, engine, file name and content of an exhibit for each view."""
    png = io.BytesIO()
    Image.new("RGBA", (8, 8), (200, 30, 30, 128)).save(png, "PNG")
    table = {"number": 1, "rows": [["Q1", MARKUP]], "marked": [[0, 1]]}
    sides = [{"engine": "old", "tables": []}, {"engine": "new", "tables": [table]}]
    changes = [{"path": "/Root/Count", "old": LARGE_INTEGER, "new": None}]
    traceback = f"Traceback (most recent call last):\n  {MARKUP}\nValueError"
    return [
        ("table", None, "table.json", json.dumps({"sides": sides}).encode()),
        ("image", "old", "image.png", png.getvalue()),
        ("lost", None, "lost.json", json.dumps({"count": 1, "changes": changes}).encode()),
        ("traceback", "new", "traceback.txt", traceback.encode()),
    ]


@pytest.fixture(scope="module")
def modified_report(builtin_archive, tmp_path_factory):
    """Return a report with one more document, many engines, and an exhibit for each view."""
    directory = tmp_path_factory.mktemp("modified")
    shutil.copytree(builtin_archive / "evidence", directory / "evidence")
    results = open_archive(builtin_archive)
    reports = list(results.iter_reports())
    # It is the first line, and it has the findings of its original without their evidence.
    original = next(report for report in reports if "text-glued-words" in report.input.name)
    reports.insert(0, replace(original, input=replace(original.input, name="added/copy.pdf")))

    lines = list(results.iter_evidence())
    indexes = [index for index, line in enumerate(lines) if "glued-words" not in line.document]
    document_by_role = {}
    for index, (role, engine, name, content) in zip(indexes, build_exhibits(), strict=False):
        write_file(directory / "evidence/0" / name, content)
        file = EvidenceFile(role, engine, f"evidence/0/{name}", compute_sha256(content))
        lines[index] = replace(lines[index], files=(file,))
        document_by_role[role] = lines[index].document

    sweep = results.sweep
    names = [f"engine-{number}" for number in range(WIDE_ENGINE_COUNT)]
    agreement = replace(sweep.agreement[0], agreed=2, compared=3)
    sweep = replace(
        sweep,
        engines=tuple(replace(sweep.engines[0], name=name) for name in names),
        agreement=tuple(replace(agreement, engines=pair) for pair in combinations(names, 2)),
    )
    results = replace(
        results, sweep=sweep, iter_reports=lambda: iter(reports), iter_evidence=lambda: iter(lines)
    )
    write_report(results, directory)
    return directory, document_by_role


def get_image_width(page):
    return evaluate_on_element(page, ".page-image", "element => element.offsetWidth")


def submit_search(page, query):
    type_text(page, "#search", query)
    page.keyboard.press("Enter")
    wait_for_element(page, ".card:first-child:focus")


def test_search_opens_the_matching_document_and_keys_stay_in_the_results(any_page, modified_report):
    page = any_page
    open_report(page, modified_report[0])
    assert page.evaluate(COUNT_CLIPPED_ELEMENTS) == 0
    submit_search(page, "added/copy")
    page.keyboard.press("Enter")
    wait_for_element(page, ".finding h2", "added/copy.pdf")
    evaluate_on_element(page, ".finding .note a", "link => link.click()")
    wait_for_element(page, ".word-diff")

    submit_search(page, "renderer-")
    names = get_texts(page, ".card-footer bdi")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    wait_for_element(page, ".finding h2", names[1])
    page.keyboard.press("p")
    wait_for_element(page, ".finding h2", names[0])
    assert get_texts(page, "[data-key=p]") == []


def test_text_finding_is_marked_on_the_page_and_links_to_another_run(
    any_page, builtin_archive, modified_report
):
    page = any_page
    open_report(page, builtin_archive, "?q=text-glued-words")
    evaluate_on_element(page, ".card", "card => card.click()")
    wait_for_element(page, ".marked-page .outline.selected")
    wait_for_element(page, ".hunk.selected", "Seven")
    assert page.evaluate(COUNT_CLIPPED_ELEMENTS) == 0

    wait_for_element(page, ".accept button:disabled")
    assert "WHY" not in get_texts(page, "main")[0]
    reason = "-t isn't $(a)"
    type_text(page, ".reason", reason)
    wait_for_element(page, ".accept button:enabled")
    assert shlex.split(get_texts(page, ".accept code")[0])[-1] == f"--reason={reason}"

    finding_url = evaluate_on_element(page, ".finding h2 a", "link => link.hash")
    open_report(page, modified_report[0], finding_url.removeprefix("#/"))
    wait_for_element(page, "h1", "text-glued-words.pdf")
    wait_for_element(page, ".word-diff")


def test_pinch_zoom_and_theme_are_kept(any_page, builtin_archive):
    page = any_page
    open_report(page, builtin_archive, "document/renderer-note-icon.pdf")
    initial_width = get_image_width(page)
    evaluate_on_element(page, ".pane", PINCH_TO_DOUBLE)
    zoomed_width = get_image_width(page)
    assert zoomed_width == pytest.approx(2 * initial_width, abs=2)
    page.keyboard.press("2")
    page.keyboard.press("t")
    assert get_image_width(page) == zoomed_width

    open_report(page, builtin_archive, "document/renderer-note-icon.pdf")
    assert get_image_width(page) == zoomed_width
    wait_for_element(page, "html[data-theme=dark] .viewport.swipe")
    page.keyboard.press("0")
    assert get_image_width(page) < zoomed_width


def test_each_exhibit_has_a_view_that_keeps_text_as_text(any_page, modified_report):
    page = any_page
    directory, document_by_role = modified_report
    open_report(page, directory)
    expectations = {
        "table": (".extracted td.marked", MARKUP),
        "image": (".side-columns:has(.embedded-image)", "No such image"),
        "lost": (".graph tbody", f"/Root/Count{LARGE_INTEGER}absent"),
        "traceback": (".traceback pre", MARKUP),
    }
    for role, (selector, expected_text) in expectations.items():
        page.evaluate("name => { location.hash = buildDocumentUrl(name) }", document_by_role[role])
        wait_for_element(page, f".finding {selector}", expected_text)
        assert page.evaluate(COUNT_CLIPPED_ELEMENTS) == 0


def test_engine_filter_narrows_clusters_documents_and_findings(page, builtin_archive):
    sweep = open_archive(builtin_archive).sweep
    clusters = [cluster for cluster in sweep.clusters if "pdfplumber" in cluster.outliers]
    assert 0 < len(clusters) < len(sweep.clusters)
    open_report(page, builtin_archive)
    page.click("[data-filter='engine=pdfplumber']")
    expect(page.locator(".card")).to_have_count(len(clusters))

    open_report(page, builtin_archive, "documents?engine=pdfplumber")
    names = sorted({name for cluster in clusters for name in cluster.documents})
    expect(page.locator("tbody a")).to_have_text(names)
    open_report(page, builtin_archive, "document/renderer-note-icon.pdf?engine=pdfplumber")
    expect(page.locator(".item")).to_have_count(0)
    page.get_by_text("Show all").click()
    expect(page.locator(".item").first).to_be_visible()
