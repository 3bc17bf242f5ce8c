"""`engines new`: writes a working adapter from a template."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.registry import Registry

# The name must be valid for an engine, a Python package and a distribution.
_VALID_NAME = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*")
_MAX_NAME_LENGTH = 64
_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


@dataclass(frozen=True, kw_only=True)
class _Template:
    """One kind of adapter. Its strings may contain the placeholders @NAME@ and @MODULE@."""

    source_by_path: dict[str, str]
    """The file in `templates/` for each output path. The user edits the first path."""
    engine_spec: str
    install_commands: tuple[str, ...] = ()


_TEMPLATES = {
    "package": _Template(
        source_by_path={
            "pdfprobe-@NAME@/@MODULE@/adapter.py": "adapter.py",
            "pdfprobe-@NAME@/@MODULE@/__init__.py": "plugin.py",
            "pdfprobe-@NAME@/pyproject.toml": "pyproject.toml",
            "pdfprobe-@NAME@/tests/test_@MODULE@.py": "test.py",
        },
        engine_spec="@NAME@",
        install_commands=("pip install -e ./pdfprobe-@NAME@",),
    ),
    "file": _Template(source_by_path={"@NAME@.py": "adapter.py"}, engine_spec="@NAME@.py"),
    "node": _Template(
        source_by_path={"@NAME@.mjs": "program.mjs"}, engine_spec="'exec:node @NAME@.mjs'"
    ),
}


def create_engine(name: str, template_name: str) -> str:
    """Write a template into the working directory, and return instructions for the user."""
    if not _VALID_NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
        raise UsageError(
            f"{name!r:.80} cannot name an engine: use up to {_MAX_NAME_LENGTH} lower-case letters "
            "and digits, with a letter first and '-' or '_' between words"
        )
    template = _TEMPLATES[template_name]
    source_by_path = {
        Path(_fill_placeholders(path, name)): source
        for path, source in template.source_by_path.items()
    }
    adapter_path = next(iter(source_by_path))
    root_path = adapter_path.parts[0]
    if os.path.lexists(root_path):
        raise UsageError(f"{root_path} exists already; move it, or choose another name")
    if name in Registry().engines.list_names():
        raise UsageError(f"an engine called {name!r} is installed already; choose another name")

    for path, source in source_by_path.items():
        text = (_TEMPLATE_DIRECTORY / f"{source}.tmpl").read_text("utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(_fill_placeholders(text, name))

    commands = (
        *template.install_commands,
        f"pdfprobe engines check {template.engine_spec}",
        f"pdfprobe sweep -e {template.engine_spec} -e pdfium",
    )
    lines = [f"Wrote {root_path}. Put your library in {adapter_path}, or try it as it is:"]
    lines += [f"  {_fill_placeholders(command, name)}" for command in commands]
    return "\n".join(lines)


def _fill_placeholders(text: str, engine_name: str) -> str:
    module_name = f"pdfprobe_{engine_name.replace('-', '_')}"
    return text.replace("@NAME@", engine_name).replace("@MODULE@", module_name)
