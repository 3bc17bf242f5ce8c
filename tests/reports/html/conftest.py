"""Browser fixtures. Any console message, script error or network request fails a test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.firefox import open_firefox_page

expect.set_options(timeout=30_000)

VIEWPORTS = {"desktop": {"width": 1440, "height": 900}, "phone": {"width": 390, "height": 800}}
CLEAR_PREFERENCES = "() => location.protocol === 'file:' && localStorage.clear()"


def find_executable(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


@pytest.fixture(scope="module")
def chromium_page():
    with sync_playwright() as playwright:
        # Playwright passes --disable-background-networking.
        yield playwright.chromium.launch(executable_path=find_executable("chromium")).new_page()


@pytest.fixture(scope="module")
def firefox_page(tmp_path_factory):
    executable = find_executable("firefox-esr")
    with open_firefox_page(executable, tmp_path_factory.mktemp("firefox")) as page:
        yield page


def monitor_firefox_page(page, viewport_name):
    page.set_viewport_size(VIEWPORTS[viewport_name])
    page.errors.clear()
    yield page
    page.evaluate(CLEAR_PREFERENCES)
    assert page.errors == []


def monitor_chromium_page(page, viewport_name):
    """Yield `page` with `errors` and `requested_urls` lists, and check both afterwards."""
    page.set_viewport_size(VIEWPORTS[viewport_name])
    page.errors, page.requested_urls = [], []
    listeners = {
        "console": lambda message: page.errors.append(message.text),
        "pageerror": lambda error: page.errors.append(error),
        "request": lambda request: page.requested_urls.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.evaluate(CLEAR_PREFERENCES)
    assert page.errors == []
    assert all(url.startswith("file://") for url in page.requested_urls)


@pytest.fixture
def page(chromium_page):
    """Yield a page in Chromium at desktop width."""
    yield from monitor_chromium_page(chromium_page, "desktop")


@pytest.fixture(
    params=[
        "chromium-desktop",
        pytest.param("chromium-phone", marks=pytest.mark.slow),
        pytest.param("firefox-desktop", marks=pytest.mark.slow),
        pytest.param("firefox-phone", marks=pytest.mark.slow),
    ]
)
def any_page(request):
    """Yield a page in each browser at each width."""
    browser_name, viewport_name = request.param.split("-")
    monitor_page = monitor_firefox_page if browser_name == "firefox" else monitor_chromium_page
    yield from monitor_page(request.getfixturevalue(f"{browser_name}_page"), viewport_name)
