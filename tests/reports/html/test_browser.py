"""The HTML report in headless Chromium."""

import io
import shlex
import shutil
from collections import Counter

import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from pdfprobe.reports.html.site import ROWS_PER_INDEX_SHARD, iter_site_files
from pdfprobe.results.archive.load import open_archive
from support import run_cli, write_file
from support.browser import open_report
from support.hostile import LARGE_INTEGER

RGB_COLOR_COUNT = 1 << 24
PDFIUM_NOTE_ICON_COLOR = 255, 255, 0  # PyMuPDF draws the icon in orange.
MIN_ZOOMED_ICON_PIXELS = 1000
OVERLAY_COLORS = {(230, 0, 90), (0, 170, 220)}
BLINK_RIGHT_SIDE_MS = 100
BLINK_LEFT_SIDE_MS = 700
MIN_LIGHT_CHANNEL = 200
MAX_DARK_CHANNEL = 60


def open_note_icon_cluster(page, archive):
    open_report(page, archive)
    page.locator(".card", has_text="renderer-note-icon.pdf").first.click()
    expect(page.locator(".pane").first).to_be_visible()


def take_screenshot(locator):
    return Image.open(io.BytesIO(locator.screenshot())).convert("RGB")


def count_colors(locator):
    colors = take_screenshot(locator).getcolors(RGB_COLOR_COUNT)
    return Counter({color: pixel_count for pixel_count, color in colors})


def count_icon_pixels(locator):
    return count_colors(locator)[PDFIUM_NOTE_ICON_COLOR]


def get_shard_requests(page):
    return [url for url in page.requested_urls if "/report/" in url]


def test_overview_shows_result_matrices_and_previews_without_shards(page, builtin_archive):
    sweep = open_archive(builtin_archive).sweep
    open_report(page, builtin_archive)
    expect(page.locator(".status-badge")).to_have_text("✕ FAIL")
    expect(page.locator(".tile.new b")).to_have_text(str(sweep.baseline.new))
    expect(page.locator(".matrix td[title]")).to_have_count(len(sweep.agreement))
    expect(page.locator(".card")).to_have_count(len(sweep.clusters))
    expect(page.locator(".card").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".card").last).to_contain_text("known")
    expect(page.locator(".preview:empty")).to_have_count(0)
    page.locator(".preview img").first.evaluate("image => image.decode()")
    assert get_shard_requests(page) == []


def test_filters_and_search_select_clusters_and_documents(page, builtin_archive):
    open_report(page, builtin_archive)
    cards = page.locator(".card")
    page.click("[data-filter='status=known']")
    expect(cards).to_contain_text(["page_labels"])
    expect(cards).to_have_count(1)
    page.click("[data-filter='status=known']")
    expect(page.locator("[data-filter][aria-current]")).to_have_count(0)
    page.keyboard.press("/")
    page.keyboard.type("Backwards")
    expect(page.locator(".card h3")).to_have_text(["Text runs backwards"])

    page.click("[data-tab=documents]")
    expect(page.locator("h1")).to_have_text("12 documents")
    page.fill("#search", "backwards pdfplumber")
    expect(page.locator("tbody a")).to_have_text(["text-right-to-left.pdf"])
    open_report(page, builtin_archive)
    page.locator("[aria-label=renderer] .legend a", has_text="different").click()
    expect(page.locator("tbody a")).to_have_text(
        ["renderer-note-icon.pdf", "renderer-user-unit.pdf"]
    )


def test_side_by_side_mode_zooms_to_the_region(page, builtin_archive):
    open_note_icon_cluster(page, builtin_archive)
    panes, outline = page.locator(".pane"), page.locator(".outline").first
    pane_box, outline_box = panes.first.bounding_box(), outline.bounding_box()
    for axis, dimension in ("x", "width"), ("y", "height"):
        offset = outline_box[axis] - pane_box[axis]
        assert 0 < offset < pane_box[dimension] - outline_box[dimension]
    zoomed_pixel_count = count_icon_pixels(outline)
    assert zoomed_pixel_count == count_icon_pixels(panes.first) > MIN_ZOOMED_ICON_PIXELS
    assert count_icon_pixels(panes.last) == 0
    page.keyboard.press("z")
    assert 0 < count_icon_pixels(panes.first) < zoomed_pixel_count / 2


def test_swipe_blink_and_overlay_modes_show_each_side(page, builtin_archive):
    open_note_icon_cluster(page, builtin_archive)
    viewport = page.locator(".viewport")
    page.get_by_role("button", name="Swipe").click()
    outline_box = page.locator(".outline").first.bounding_box()
    left_edge, right_edge = outline_box["x"], outline_box["x"] + outline_box["width"]
    for divider_x, expects_icon in (right_edge, True), (left_edge, False):
        page.hover(".divider span")
        page.mouse.down()
        page.mouse.move(divider_x, outline_box["y"])
        page.mouse.up()
        assert (count_icon_pixels(viewport) > 0) == expects_icon

    page.keyboard.press("3")
    seek_animations = """time => document.getAnimations().forEach(animation => {
        animation.pause();
        animation.currentTime = time;
    })"""
    for time_ms, expects_icon in (BLINK_RIGHT_SIDE_MS, False), (BLINK_LEFT_SIDE_MS, True):
        page.evaluate(seek_animations, time_ms)
        assert (count_icon_pixels(viewport) > 0) == expects_icon

    page.keyboard.press("4")
    assert OVERLAY_COLORS.issubset(count_colors(page.locator(".outline").first))


def test_word_diff_shows_each_engine_with_its_own_context(page, builtin_archive):
    open_report(page, builtin_archive, "?q=text-split-letters")
    split_line, intact_line = page.locator(".card .hunk .line").all_inner_texts()
    assert "n o t e" in split_line
    assert intact_line.startswith("Delivery note")
    assert split_line.endswith(("4821", "…"))
    page.click(".card")
    deletion_box = page.locator(".word-diff del").last.bounding_box()
    insertion_box = page.locator(".word-diff ins").last.bounding_box()
    assert abs(deletion_box["x"] - insertion_box["x"]) < 1


def test_finding_is_reachable_by_keyboard_and_by_link(page, builtin_archive):
    open_report(page, builtin_archive, "?domain=text")
    titles = page.locator(".card h3").all_inner_texts()
    for key in "j", "j", "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(titles[1])
    word_diff_text = page.locator(".word-diff").inner_text()
    finding_url = page.locator(".finding h2 a").get_attribute("href")
    page.keyboard.press("Escape")
    expect(page.locator(".card").nth(1)).to_be_focused()

    open_report(page, builtin_archive, finding_url.removeprefix("#/"))
    expect(page.locator(".finding h2")).to_have_text(titles[1])
    assert page.locator(".word-diff").inner_text() == word_diff_text
    open_report(page, builtin_archive, "document/999")
    expect(page.get_by_role("alert")).to_contain_text("no such document")


def test_finding_shows_evidence_and_runnable_commands(page, builtin_archive, working_directory):
    open_report(page, builtin_archive, "?q=page_labels")
    page.click(".card")
    expect(page.locator(".fields td.outlier").first).to_contain_text("ï»¿Annexe")
    open_report(page, builtin_archive, "?q=text-glued-words")
    page.click(".card")
    expect(page.locator("ins", has_text="SevencratesshippedonMonday")).to_be_visible()

    page.fill(".reason", "Known upstream")
    command_lines = page.locator(".command code").all_inner_texts()
    reproduce_command, accept_command = map(shlex.split, command_lines)
    assert "glued" in run_cli(*reproduce_command[1:], expected_code=1).out
    shutil.copytree(builtin_archive, working_directory / builtin_archive.name)
    run_cli(*accept_command[1:], expected_code=0)
    assert "text-glued-words.pdf" in (working_directory / "known.json").read_text()


def test_shortcut_switches_from_light_to_dark_theme(page, builtin_archive):
    open_report(page, builtin_archive)
    brand = page.locator(".brand")
    assert min(take_screenshot(brand).getpixel((0, 0))) > MIN_LIGHT_CHANNEL
    page.keyboard.press("t")
    assert max(take_screenshot(brand).getpixel((0, 0))) < MAX_DARK_CHANNEL


@pytest.mark.parametrize("mode", ["sweep", "diff"])
def test_injection_strings_are_rendered_as_text(page, hostile_archives, mode):
    open_report(page, hostile_archives / mode)
    assert page.evaluate("CLUSTERS.every(cluster => cluster.example)")
    page_texts = [page.inner_text("main")]
    show_document = "name => { location.hash = buildDocumentUrl(name); return showCurrentRoute(); }"
    for report in open_archive(hostile_archives / mode).iter_reports():
        page.evaluate(show_document, report.input.name)
        expect(page.get_by_role("alert")).to_have_count(0)
        page_texts.append(page.text_content("main"))
        assert (
            page.locator("main :is(img:not(.page-image img), script, details details)").count() == 0
        )
    text = "".join(page_texts)
    assert "</script><img src=x" in text and "{{script}}" in text and "\\u{202e}" in text
    assert not set(text) & set("\x1b\u202e\u2066")
    assert str(LARGE_INTEGER + 1) in text and "__proto__" in text
    assert page.evaluate("window.attacked") is None


def test_content_security_policy_blocks_markup_and_fetch(page, builtin_archive):
    open_report(page, builtin_archive)
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("fetch('data:,').then(() => 'fetched', () => 'blocked')") == "blocked"
    # Both violations are logged to the console. Reloading waits until the messages have arrived.
    open_report(page, builtin_archive)
    page.errors.clear()


def test_terse_report_links_a_cluster_to_its_documents(page, hostile_archives, working_directory):
    options = "--format", "html", "--terse", "--out", "copy"
    run_cli("report", hostile_archives / "sweep", *options, expected_code=1)
    open_report(page, working_directory / "copy", "?q=ValueError")
    page.locator(".card").first.click()
    expect(page.locator(".item").first).to_contain_text("document-")
    expect(page.locator(".failure")).to_have_text("ValueError")
    expect(page.locator(".command")).to_have_count(0)


def test_document_link_loads_only_its_own_shard(page, builtin_archive, working_directory):
    results = open_archive(builtin_archive)
    template = next(results.iter_reports())
    document_count = ROWS_PER_INDEX_SHARD + 1

    def iter_reports():
        for number in range(1, document_count + 1):
            yield replace(template, input=replace(template.input, name=f"{number:05}.pdf"))

    large_results = replace(results, iter_reports=iter_reports, iter_evidence=lambda: iter(()))
    for path, content in iter_site_files(large_results, builtin_archive, terse=False):
        write_file(path, content)
    open_report(page, working_directory, f"document/{document_count:05}.pdf")
    expect(page.locator("h1")).to_have_text(f"{document_count:05}.pdf")
    shard_names = [url.rpartition("/")[2] for url in get_shard_requests(page)]
    assert [name for name in shard_names if "documents" in name] == ["documents-50.js"]
    open_report(page, working_directory, "documents?q=0500")
    expect(page.locator("tbody a")).to_have_text(["00500.pdf", "05000.pdf", "05001.pdf"])
    page.locator("tbody a").nth(1).click()
    expect(page.locator("h1")).to_have_text("05000.pdf")
