"""Fixtures and hooks for all tests."""

import os
from pathlib import Path

import pytest


def pytest_configure():
    """Unset the terminal size, which readline exports to xdist's workers."""
    # The terminal summary adapts to these variables.
    for name in "COLUMNS", "LINES":
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """Give each test an empty cache directory, and hide the user's password."""
    cache_directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("PDFPROBE_CACHE_DIR", str(cache_directory))
    monkeypatch.delenv("PDFPROBE_PASSWORD", raising=False)
    return cache_directory


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change to an empty directory, and return it."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def corpus():
    """Return the directory of public PDFs for the optional tests, or skip the test."""
    corpus_directory = os.environ.get("PDFPROBE_TEST_CORPUS")
    if not corpus_directory:
        pytest.skip("PDFPROBE_TEST_CORPUS is not set")
    return Path(corpus_directory)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With PDFPROBE_TEST_ALL, as in CI, fail a skipped test unless it needs the corpus."""
    report = yield
    is_required = os.environ.get("PDFPROBE_TEST_ALL") and "corpus" not in item.fixturenames
    if report.skipped and is_required:
        _path, _line_number, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"skipped: {reason}"
    return report
