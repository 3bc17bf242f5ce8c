"""A runner for the code blocks of a documentation page.

- A block with `title="NAME"` is saved as that file.
- An `sh` block is run. Every command must exit 0, or with the code in its comment: `# exits 1`.
- A `python` block is run.
- Other blocks, and a block that follows `<!-- not run: WHY -->`, are ignored.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import ROOT, prepend_to_search_path, write_file

_CODE_BLOCK = re.compile(
    r"(<!-- not run.*-->\n+)?^```(\w*)(?: title=\"(.+)\")?\n((?s:.*?))^```$", re.MULTILINE
)
_EXIT_CODE_COMMENT = re.compile(r"\s+# exits (\d)\b.*$", re.MULTILINE)
_BLOCK_TIMEOUT_SECONDS = 600


def run_doc_examples(page, directory, env=None):
    """Run the blocks of `page` in `directory`, in order, and return their combined stdout."""
    outputs = []
    for skip_marker, language, file_name, source in _CODE_BLOCK.findall((ROOT / page).read_text()):
        if skip_marker:
            continue
        if file_name:
            write_file(directory / file_name, source)
        elif language in ("sh", "python"):
            outputs.append(_run_command(_build_command(language, source), directory, env))
    assert outputs, f"{page} has no runnable block"
    return "".join(outputs)


def run_shell_script(source, directory, env=None):
    """Run `source` as an `sh` block, and return its stdout."""
    return _run_command(_build_command("sh", source), directory, env)


def _run_command(command, directory, env):
    search_path = prepend_to_search_path(Path(sys.executable).parent)
    process = subprocess.run(
        command,
        cwd=directory,
        env=os.environ | {"PATH": search_path} | (env or {}),
        capture_output=True,
        text=True,
        timeout=_BLOCK_TIMEOUT_SECONDS,
    )
    assert process.returncode == 0, f"{command[-1]}\n{process.stdout}\n{process.stderr}"
    return process.stdout


def _build_command(language, source):
    if language == "python":
        return ["python", "-c", source]
    script = _EXIT_CODE_COMMENT.sub(r" && code=0 || code=$?; test $code = \1", source)
    return ["bash", "-euxc", script]
