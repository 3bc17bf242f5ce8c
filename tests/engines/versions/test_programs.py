import pytest

from pdfprobe.engines.versions.programs import redact_credentials, summarize_stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("git+https://token@host/a.git@main", "git+https://host/a.git@main"),
        ("git+https://me:p@ss@host/a.git@v1", "git+https://host/a.git@v1"),
        ("git+ssh://git@host/a.git@main", "git+ssh://git@host/a.git@main"),
        ("git+ssh://git:word@host/a.git", "git+ssh://git@host/a.git"),
        ("at `https://host/a.whl?signature=1` now", "at `https://host/a.whl` now"),
    ],
)
def test_credentials_are_removed_from_urls(text, expected):
    assert redact_credentials(text) == expected


@pytest.mark.parametrize(
    ("stderr", "expected"),
    [
        ("warning: ignored\nfatal: no such ref\n", "no such ref"),
        (
            "error: cannot fetch https://me:secret@host/\n  cause: 401",
            "cannot fetch https://host/: 401",
        ),
        (
            "error: build failed\n[stderr]\nline 1\nSyntaxError\n\nhint: retry",
            "build failed: SyntaxError",
        ),
    ],
)
def test_stderr_is_summarized_in_one_line(stderr, expected):
    assert summarize_stderr(stderr) == expected


def test_a_long_summary_keeps_its_start_and_its_end():
    stderr = f"start {'x' * 1000} end"
    summary = summarize_stderr(stderr)
    assert summary.startswith("start ")
    assert summary.endswith(" end")
    assert len(summary) < len(stderr)
