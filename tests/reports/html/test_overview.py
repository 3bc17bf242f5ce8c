"""The data that is embedded in the page."""

from msgspec.structs import replace

from pdfprobe.reports.html.site import iter_site_files
from support.stored_runs import STORED_RUN


def test_page_counts_skipped_files_without_embedding_their_paths():
    skipped = {"not_pdf": tuple(f"photos/{number}.jpg" for number in range(1000))}
    results = replace(STORED_RUN, run=replace(STORED_RUN.run, skipped=skipped))
    page = dict(iter_site_files(results, results.archive, terse=False))["report.html"]
    assert page.count(b"other files skipped: 1,000 not pdf") == 1
    assert page.count(b"photos/") == 0
