"""The sanitized message of a RecursionError."""

import pytest

from pdfprobe.core.model.sanitization import sanitize_message


@pytest.mark.parametrize("suffix", ["", " while calling a Python object", " in __instancecheck__"])
def test_message_does_not_depend_on_where_the_stack_overflowed(suffix):
    message = f"RecursionError('maximum recursion depth exceeded{suffix}')"
    assert sanitize_message(message) == "RecursionError('maximum recursion depth exceeded')"
