"""The harmless list: the only differences that the `graph` domain does not report.

docs/graph.md gives the reason for each entry. Standard library only.

The answer format itself omits object numbers, object streams, linearization, file identifiers, the
spelling of strings and numbers, and the shape of the page tree. The judge follows references,
decodes streams, joins content streams, and flattens name trees, number trees and outlines.
"""

import math
from typing import Any

STREAM_ENCODING_KEYS = "Filter", "DecodeParms", "DL"

WRITER_INFO_KEYS = "Producer", "ModDate", "PTEX.Fullbanner"
CREATION_DATE_KEY = "CreationDate"
"""Harmless wherever it occurs, except in the `save` round trip."""
MODIFICATION_DATE_KEYS = "ModDate", "LastModified"
"""Harmless wherever they occur, as is the /M of an annotation."""
VERSION_KEY = "Version"
"""Of the catalog. The parser summary has the effective version."""

WRITER_XMP_PROPERTIES = frozenset(
    {
        "pdf:Producer",
        "pdf:PDFVersion",
        "xmp:ModifyDate",
        "xmp:MetadataDate",
        "xmpMM:DocumentID",
        "xmpMM:InstanceID",
        "xmpMM:OriginalDocumentID",
        "stEvt:when",
        "stEvt:instanceID",
        "pdfx:PTEX.Fullbanner",
    }
)
CREATION_XMP_PROPERTIES = frozenset({"xmp:CreateDate", "dc:date"})
"""Harmless except in the `save` round trip."""

FONT_SUBSET_KEYS = frozenset(
    {
        *("FontFile", "FontFile2", "FontFile3", "CharProcs", "Resources", "CharSet", "CIDSet"),
        *("FirstChar", "LastChar", "Widths", "W", "W2", "DW", "FontBBox", "MaxWidth", "AvgWidth"),
        *("ToUnicode", "CIDToGIDMap", "Differences", "Name"),
    }
)
"""The entries of a font that depend on the glyphs in use. `text` and `renderer` cover them."""
OBSOLETE_RESOURCE_KEY = "ProcSet"

_IDENTITY_MATRIX = [1, 0, 0, 1, 0, 0]
DEFAULTS_BY_ROLE: dict[str, dict[str, Any]] = {
    "catalog": {
        "Type": "/Catalog",
        "PageMode": "/UseNone",
        "PageLayout": "/SinglePage",
        "NeedsRendering": False,
        "ViewerPreferences": {},
        "MarkInfo": {},
    },
    "page": {"Type": "/Page", "Rotate": 0, "UserUnit": 1},
    "annotation": {"Type": "/Annot", "F": 0, "Border": [0, 0, 1]},
    "action": {"Type": "/Action"},
    "field": {"Ff": 0},
    "bookmark": {"Type": "/Outlines", "F": 0, "C": [0, 0, 0]},
    "tag": {"Type": "/StructElem"},
    "AcroForm": {"NeedAppearances": False, "SigFlags": 0, "Q": 0},
    "MarkInfo": {"Marked": False, "UserProperties": False, "Suspects": False},
    "ViewerPreferences": {
        **dict.fromkeys(("HideToolbar", "HideMenubar", "HideWindowUI", "FitWindow"), False),
        **dict.fromkeys(("CenterWindow", "DisplayDocTitle"), False),
        "Type": "/ViewerPreferences",
        "NonFullScreenPageMode": "/UseNone",
        "Direction": "/L2R",
        "PrintScaling": "/AppDefault",
    },
    "/Image": {"Type": "/XObject", "ImageMask": False, "Interpolate": False},
    "/Form": {"Type": "/XObject", "FormType": 1, "Matrix": _IDENTITY_MATRIX},
}
"""By the role of a dictionary, the values that mean the same as an absent entry."""
DEFAULT_BOX_BY_BOX = {
    "TrimBox": "CropBox",
    "BleedBox": "CropBox",
    "ArtBox": "CropBox",
    "CropBox": "MediaBox",
}

_RELATIVE_TOLERANCE = 2e-6
_ABSOLUTE_TOLERANCE = 1e-5


def remove_defaults(entries: dict[str, Any], role: str) -> None:
    """Delete the `entries` that spell out a default of `role`."""
    for key, default in DEFAULTS_BY_ROLE[role].items():
        if key in entries and entries[key] == default:
            del entries[key]


def are_equal_numbers(left: float, right: float) -> bool:
    """Return whether two numbers are equal, reals to single precision or five decimals."""
    if type(left) is int and type(right) is int:
        return left == right
    return math.isclose(left, right, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
