"""Helpers for the tests of the HTML report."""

import time

from pdfprobe.reports.html.site import iter_site_files
from support import write_file

TIMEOUT_SECONDS = 30
POLL_INTERVAL_SECONDS = 0.05


def wait_for_element(page, selector, text=""):
    """Wait until an element that matches `selector` is displayed and contains `text`."""
    is_present = """([selector, text]) => [...document.querySelectorAll(selector)]
        .some(element => element.checkVisibility() && element.textContent.includes(text))"""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not page.evaluate(is_present, [selector, text]):
        assert time.monotonic() < deadline, f"no element {selector!r} with text {text!r}"
        time.sleep(POLL_INTERVAL_SECONDS)


def evaluate_on_element(page, selector, function_source):
    """Wait for the first element that matches `selector`, and pass it to a JavaScript function."""
    wait_for_element(page, selector)
    call = f"selector => ({function_source})(document.querySelector(selector))"
    return page.evaluate(call, selector)


def get_texts(page, selector):
    script = "selector => [...document.querySelectorAll(selector)].map(node => node.textContent)"
    return page.evaluate(script, selector)


def type_text(page, selector, text):
    """Replace the value of an input, one key at a time."""
    evaluate_on_element(page, selector, "input => { input.focus(); input.select(); }")
    for character in text:
        page.keyboard.press(character)


def open_report(page, directory, route=""):
    page.goto("about:blank")
    page.goto(f"{(directory / 'report.html').as_uri()}#/{route}")
    wait_for_element(page, "main[aria-busy=false]")


def write_report(results, directory):
    """Write the report of `results`, whose evidence is in `directory`."""
    for path, content in iter_site_files(results, directory, terse=False):
        write_file(directory / path, content)
