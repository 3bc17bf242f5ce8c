import pytest

from pdfprobe.core.plugins import spool
from pdfprobe.core.plugins.spool import OutputLimit, Spool, SpooledPages


def test_uncompressed_and_compressed_pages_are_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_MAX_UNCOMPRESSED_BYTES", 10)
    pages = [b"first page", b"", b"x" * 10_000]
    path = tmp_path / "spool"
    writer = Spool(path.open("wb"), 1 << 20, lambda: None)
    for page in pages:
        writer.add_page(page)
    writer.close()
    assert list(SpooledPages(path)) == pages
    assert path.stat().st_size < len(pages[-1])


def test_only_output_counts_toward_max_output():
    max_output = 4
    writer = Spool(None, max_output, lambda: None)
    writer.add_page(b"raw pixels", is_output=False)
    writer.add_page(b"x" * max_output)
    with pytest.raises(OutputLimit, match="--max-output"):
        writer.add_bytes(b"x")
