"""Formats a traceback that can be published: no local path, no source line and no value."""

import os

_MAX_FRAMES = 40


def format_traceback(error: BaseException) -> str:
    """Return the innermost frames of `error` outside pdfprobe's pipeline, in Python's format."""
    lines = []
    entry = error.__traceback__
    while entry:
        frame = entry.tb_frame
        module_name = str(frame.f_globals.get("__name__"))
        if not module_name.startswith(("pdfprobe.core.", "pdfprobe.probes.")):
            file_name = os.path.basename(frame.f_code.co_filename)
            depth = module_name.count(".") + (file_name == "__init__.py")
            path = "/".join([*module_name.split(".")[:depth], file_name])
            lines.append(f'  File "{path}", line {entry.tb_lineno}, in {frame.f_code.co_name}\n')
        entry = entry.tb_next
    if not lines:
        return ""
    return "".join(["Traceback (most recent call last):\n", *lines[-_MAX_FRAMES:]])
