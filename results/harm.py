"""The order of clusters: by the harm of their kind, then by count."""

from pdfprobe.results.formats.sweep import Cluster

# fmt: off
_CRASH_KINDS = "crash", "timeout"
_FAILURE_KINDS = (
    "error", "refused", "unstable", "bad_document", "unjudged", "other_error",
    "undecodable_image",
)
_CONTENT_KINDS = (
    # Lost content.
    "no_text", "missing", "lost", "page_count", "page_removed", "blank", "marks", "missing_glyphs",
    "unmapped", "unreadable", "missing_table", "missing_row", "missing_column", "missing_image",
    "broken_signature", "hidden_text", "text", "pixels",
    # Changed figures.
    "changed", "wrong_number", "glued_numbers", "exchanged", "changed_cell", "moved_text",
)
_COSMETIC_KINDS = (
    "glued_words", "line_breaks", "white_space", "hyphenation", "spelling", "lookalikes",
    "line_order", "word_order", "regrouped", "shifted", "formatting", "glyph_shape",
    "substitute_font", "retouched", "noise", "recompressed", "bytes", "newly_read",
)
# fmt: on
_RESOURCE_KINDS = ("slowdown",)
"""The answer is right, but late: less harmful than wrong content, more than other changes."""
_DEFAULT_RANK = 4
"""The rank of every other kind, including those of plugins."""
_RANK_BY_KIND = (
    dict.fromkeys(_CRASH_KINDS, 0)
    | dict.fromkeys(_FAILURE_KINDS, 1)
    | dict.fromkeys(_CONTENT_KINDS, 2)
    | dict.fromkeys(_RESOURCE_KINDS, 3)
    | dict.fromkeys(_COSMETIC_KINDS, 5)
)


def get_harm_rank(kind: str) -> int:
    """Return the rank of a finding's `kind`. 0 is the most harmful."""
    return _RANK_BY_KIND.get(kind, _DEFAULT_RANK)


def get_cluster_sort_key(cluster: Cluster) -> tuple[bool, int, int, int, str]:
    """Return a key that sorts the most harmful cluster first, and suspected rounding last."""
    rank = get_harm_rank(cluster.kind)
    return cluster.suspect_rounding, rank, -cluster.count, -len(cluster.documents), cluster.id
