"""The files of the HTML report, generated one at a time so that memory use stays constant."""

import base64
import hashlib
import html
import re
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

import msgspec

from pdfprobe.reports.escaping import escape_control_characters
from pdfprobe.reports.html.documents import DocumentEntryBuilder, build_index_row
from pdfprobe.reports.html.model import DocumentEntry, IndexRow
from pdfprobe.reports.html.overview import Overview, ShardLayout, build_overview
from pdfprobe.results.archive.layout import REPORT_DIRECTORY, REPORT_PAGE_FILE
from pdfprobe.results.run_results import RunResults

DOCUMENTS_PER_SHARD = 100
ROWS_PER_INDEX_SHARD = 50 * DOCUMENTS_PER_SHARD

_ASSET_DIRECTORY = Path(__file__).with_name("assets")
# Concatenated in this order into one script, so they share their top-level names.
_SCRIPT_FILENAMES = (
    "format.js",
    "dom.js",
    "preferences.js",
    "routes.js",
    "data.js",
    "search.js",
    "components.js",
    "gestures.js",
    "viewer_panes.js",
    "viewer.js",
    "word_diff.js",
    "marked_page.js",
    "exhibits.js",
    "evidence.js",
    "commands.js",
    "finding_pages.js",
    "scorecard.js",
    "cluster_cards.js",
    "overview_page.js",
    "documents_page.js",
    "run_page.js",
    "main.js",
)
_TEMPLATE_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


def iter_site_files(
    results: RunResults, archive_directory: Path, *, terse: bool
) -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and content of each shard, then of the page.

    Evidence files are read from `archive_directory`.
    """
    builder = DocumentEntryBuilder(results, archive_directory, terse=terse)
    document_count = 0
    index_rows: list[IndexRow] = []
    index_shard_number = 0
    first_names = []
    for shard_number, entries in enumerate(
        batched(builder.iter_entries(), DOCUMENTS_PER_SHARD, strict=False)
    ):
        yield _encode_shard(f"documents-{shard_number}", entries)
        document_count += len(entries)
        if not index_rows:
            first_names.append(entries[0].name)
        index_rows += map(build_index_row, entries)
        if len(index_rows) == ROWS_PER_INDEX_SHARD:
            yield _encode_shard(f"index-{index_shard_number}", index_rows)
            index_rows = []
            index_shard_number += 1
    if index_rows:
        yield _encode_shard(f"index-{index_shard_number}", index_rows)

    shard_layout = ShardLayout(
        document_count=document_count,
        documents_per_shard=DOCUMENTS_PER_SHARD,
        rows_per_index_shard=ROWS_PER_INDEX_SHARD,
        first_names=first_names,
    )
    overview = build_overview(
        builder.visible_results,
        cluster_examples=builder.cluster_examples.by_index,
        document_numbers=builder.worst_document_numbers,
        shard_layout=shard_layout,
        terse=terse,
    )
    yield REPORT_PAGE_FILE, _render_page(overview)


def _encode_shard(name: str, items: Sequence[DocumentEntry | IndexRow]) -> tuple[str, bytes]:
    """Return the path and content of a script that passes `items` to the page as a JSON string."""
    # A page on file:// cannot fetch data, but it can load a script.
    string_literal = msgspec.json.encode(msgspec.json.encode(items).decode())
    return f"{REPORT_DIRECTORY}/{name}.js", b'pdfprobeShard("%b",%b)\n' % (
        name.encode(),
        string_literal,
    )


def _render_page(overview: Overview) -> bytes:
    style = _read_asset("style.css")
    script = '"use strict";\n' + "".join(map(_read_asset, _SCRIPT_FILENAMES))
    content_security_policy = (
        f"default-src 'none'; script-src {_compute_csp_hash(script)} 'strict-dynamic'; "
        f"style-src {_compute_csp_hash(style)}; img-src 'self' file: data:; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'; trusted-types shards"
    )
    verdict = "PASS" if overview.passed else "FAIL"
    substitutions = {
        "policy": content_security_policy,
        "title": html.escape(escape_control_characters(f"{verdict}: {overview.headline}")),
        "style": style,
        "script": script,
        # Without a literal "<", the data cannot close its <script> element.
        "overview": msgspec.json.encode(overview).decode().replace("<", "\\u003c"),
    }
    # One pass, so that a placeholder inside substituted text stays text.
    template = _read_asset("page.html")
    return _TEMPLATE_PLACEHOLDER.sub(lambda match: substitutions[match[1]], template).encode()


def _read_asset(filename: str) -> str:
    return (_ASSET_DIRECTORY / filename).read_text(encoding="utf-8")


def _compute_csp_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
