"""The answer format of the `graph` domain, shared by its reader and judge. Standard library only.

An answer is a dict with `trailer`, `objects`, `page_count` and `streams`. The first `page_count`
objects are the pages. Dictionaries, arrays, numbers, booleans and null are JSON values. Every other
value is a `str` that starts with one of the prefixes below.
"""

NAME_PREFIX = "/"
STRING_PREFIX = "'"
REFERENCE_PREFIX = "@"
"""Followed by an index into `objects`."""
UNREADABLE_PREFIX = "!"
"""Followed by the reason."""
STREAM_KEY = "\0"
"""The key of a stream's index into `streams`. A PDF name cannot contain this character."""
UNKNOWN_SIGNATURE_CONTENTS = f"{STRING_PREFIX}<in an encrypted file>"
"""Replaces a signature's /Contents, which is never encrypted, but which some libraries decrypt."""
