"""Config files: `pdfprobe.toml`, or the `[tool.pdfprobe]` table of `pyproject.toml`."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from pdfprobe.commands.options import ProbeOptions, UserOptions, validate_options
from pdfprobe.core.errors import UsageError
from pdfprobe.core.user_files import read_user_table
from pdfprobe.engines.specs import describe_custom_code, redact_spec

_OWN_FILE_NAME = "pdfprobe.toml"
_PYPROJECT_NAME = "pyproject.toml"
_FORBIDDEN_KEYS = "password", "config", "scheduler", "sign_key"


class DiscoveredPath(str):
    """The path of a config file that the user did not name, and which may not select code."""


class ConfigFile(Struct, frozen=True):
    path: Path = Path()
    applied_keys: tuple[str, ...] = ()
    """The options whose values come from this file."""
    is_discovered: bool = False

    def get_base_directory(self, spec: str) -> Path:
        """Return the directory for the paths in an engine `spec`, or raise if it must not run."""
        if "engines" not in self.applied_keys:
            return Path()
        if self.is_discovered and (reason := describe_custom_code(spec)):
            raise UsageError(
                f"{self.path}: the engine {redact_spec(spec)!r} {reason}, "
                f"so it starts only from -e or --config {self.path}"
            )
        return self.path.parent


def resolve_options(options: ProbeOptions) -> tuple[UserOptions, ConfigFile]:
    """Validate `options`, and fill in the others from the config file and the environment."""
    values = validate_options(options)
    config_file = ConfigFile()
    if path := values.pop("config", None):
        defaults = _read_config(Path(path))
        applied_keys = tuple(key for key in defaults if key not in values)
        config_file = ConfigFile(Path(path), applied_keys, isinstance(path, DiscoveredPath))
        values = defaults | values
    values.setdefault("password", os.environ.get("PDFPROBE_PASSWORD") or None)
    return UserOptions(**values), config_file


def find_config() -> DiscoveredPath | None:
    """Return the nearest config file in the working directory or its parents."""
    working_directory = Path.cwd()
    for directory in working_directory, *working_directory.parents:
        own_path = os.path.relpath(directory / _OWN_FILE_NAME)
        if os.path.isfile(own_path):
            return DiscoveredPath(own_path)
        pyproject = Path(os.path.relpath(directory / _PYPROJECT_NAME))
        # An invalid pyproject.toml of another project must not stop a run, so it is not parsed.
        mentions_pdfprobe = os.path.isfile(pyproject) and b"pdfprobe" in pyproject.read_bytes()
        if mentions_pdfprobe and _read_config_table(pyproject) != {}:
            return DiscoveredPath(pyproject)
    return None


def _read_config_table(path: Path) -> Any:
    table = read_user_table(path)
    if path.name == _PYPROJECT_NAME or (isinstance(table, dict) and "tool" in table):
        tools = table.get("tool", {})
        return tools.get("pdfprobe", {}) if isinstance(tools, dict) else None
    return table


def _read_config(path: Path) -> dict[str, Any]:
    table = _read_config_table(path)
    if not isinstance(table, dict):
        raise UsageError(f"{path}: the config must be a table of keys")
    options = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name in options:
            raise UsageError(f"{path}: `{name}` is set twice, with - and with _")
        if name in _FORBIDDEN_KEYS:
            raise UsageError(f"{path}: `{name}` cannot be set in a config file")
        options[name] = value
    values = validate_options(options, source=str(path))
    if isinstance(values.get("rules"), str):
        values["rules"] = path.parent / values["rules"]
    return values
