"""Recognizes a countersignature whose field is on a page, but not in the form's /Fields.

pdfsig 22.12 writes one. pyHanko's rules start from /Fields, so they cannot explain its objects.
"""

from typing import Any

from pyhanko.pdf_utils.reader import HistoricalResolver
from pyhanko.sign.fields import enumerate_sig_fields

from pdfprobe_pyhanko.page_changes import are_equal_without_annotations, iter_annotations

# Any other key, such as /A, /AA or /Parent, could run an action or affect another field.
_ALLOWED_KEYS = frozenset(
    (
        "/Type",
        "/Subtype",
        "/FT",
        "/T",
        "/V",
        "/Rect",
        "/P",
        "/F",
        "/M",
        "/DA",
        "/AP",
        "/AS",
        "/Border",
    )
)


def adds_only_invisible_signature(old: HistoricalResolver, new: HistoricalResolver) -> bool:
    """Return whether `new` is `old` with one more widget, which is signed and has no area."""
    old_annotations = _index_annotations(old)
    new_annotations = _index_annotations(new)
    added_numbers = new_annotations.keys() - old_annotations.keys()
    if len(added_numbers) != 1:
        return False
    [widget] = (new_annotations[number] for number in added_numbers)
    # The adapter verifies only one signature of each name.
    used_names = [name for name, _, _ in enumerate_sig_fields(old)]
    used_names += [other["/T"] for other in old_annotations.values() if "/T" in other]
    return (
        _is_invisible_signature(widget)
        and widget["/T"] not in used_names
        and are_equal_without_annotations(old, new, added_numbers)
    )


def _index_annotations(revision: HistoricalResolver) -> dict[int, Any]:
    """Return the annotations that are indirect dictionaries, by object number."""
    return {
        reference.idnum: annotation
        for reference in iter_annotations(revision)
        if hasattr(reference, "idnum") and isinstance(annotation := reference.get_object(), dict)
    }


def _is_invisible_signature(widget: Any) -> bool:
    if not {"/Subtype", "/FT", "/T", "/V", "/Rect"} <= widget.keys() <= _ALLOWED_KEYS:
        return False
    return (
        (widget["/Subtype"], widget.get("/FT")) == ("/Widget", "/Sig")
        and widget["/Rect"] == [0, 0, 0, 0]
        and isinstance(widget["/V"], dict)
        and "/ByteRange" in widget["/V"]
    )
