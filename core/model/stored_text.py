"""Text patterns that released archives store in place of a field, and that reports parse.

The code that writes such a text and the code that reads it both use these constants. A change to
one would misread existing archives.
"""

ERROR_SEPARATOR = ": "
"""Separates the exception class from the message in an error template, as in `KeyError: _`."""

FIELD_PLACEHOLDER = "something"
"""The last word of a `KINDS` description that a report replaces with `Finding.field`."""

DETAIL_NOTE_START = " ("
DETAIL_NOTE_END = ")"
"""Enclose a note at the end of `Finding.detail`, as in `text is missing (page 2 of A)`."""
