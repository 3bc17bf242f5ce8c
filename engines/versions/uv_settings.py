"""Reads the index and connection settings from uv's variables and config files, and no others."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import tomli
from msgspec import Struct
from uv import find_uv_bin

from pdfprobe.core.errors import UsageError
from pdfprobe.core.user_files import convert_table, read_user_text
from pdfprobe.engines.versions.index_model import Index, IndexSettings, resolve_location
from pdfprobe.engines.versions.programs import VersionUnavailableError, run_program

# The keys of an `[[index]]` table that are passed to uv unchanged.
_INDEX_ATTRIBUTES = (
    "format",
    "authenticate",
    "ignore-error-codes",
    "ignore-file-sizes",
    "cache-control",
    "artifact-base-url",
)
_VARIABLE_BY_CONNECTION_KEY = {
    "allow-insecure-host": "UV_INSECURE_HOST",
    "cache-dir": "UV_CACHE_DIR",
    "http-proxy": "HTTP_PROXY",
    "https-proxy": "HTTPS_PROXY",
    "keyring-provider": "UV_KEYRING_PROVIDER",
    "native-tls": "UV_NATIVE_TLS",
    "no-cache": "UV_NO_CACHE",
    "no-proxy": "NO_PROXY",
    "offline": "UV_OFFLINE",
    "system-certs": "UV_SYSTEM_CERTS",
    "tls-ca-store": "UV_TLS_CA_STORE",
}

type _Table = dict[str, Any]


class _IndexEntry(Struct):
    url: str
    name: str | None = None
    default: bool = False
    explicit: bool = False


class _UvTable(Struct, rename="kebab"):
    index: tuple[_IndexEntry, ...] = ()
    index_url: str | None = None
    extra_index_url: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    no_index: bool = False
    index_strategy: str | None = None
    pip: _UvTable | None = None


def load_uv_settings() -> IndexSettings:
    indexes: list[Index] = []
    index_names: set[str] = set()
    no_index, strategy = False, None
    variables: dict[str, str] = {}
    for path, raw_table in (Path("environment"), _read_environment_table()), *_iter_config_tables():
        table = convert_table(raw_table, _UvTable, path)
        for entry, raw_entry in zip(table.index, raw_table.get("index", ()), strict=True):
            # Of several indexes with one name, uv uses the first.
            if not entry.explicit and entry.name not in index_names:
                url = _add_credentials(resolve_location(entry.url, path.parent), entry.name)
                attributes = {key: raw_entry[key] for key in _INDEX_ATTRIBUTES if key in raw_entry}
                indexes.append(Index(url, is_default=entry.default, attributes=attributes))
            if entry.name:
                index_names.add(entry.name)
        if table.index_url:
            indexes.append(Index(resolve_location(table.index_url, path.parent), is_default=True))
        indexes += (Index(resolve_location(url, path.parent)) for url in table.extra_index_url)
        for link in table.find_links:
            indexes.append(Index(resolve_location(link, path.parent), is_find_links=True))
        no_index |= table.no_index
        strategy = strategy or table.index_strategy
        variables = _convert_connection_settings(raw_table) | variables
    return IndexSettings(tuple(indexes), no_index, strategy, variables)


def find_project_settings() -> Path | None:
    """Return the config file that uv would discover for the working directory."""
    if os.environ.get("UV_CONFIG_FILE") or is_true(os.environ.get("UV_NO_CONFIG", "")):
        return None
    root = _find_workspace_root(Path(os.path.abspath(os.environ.get("UV_PROJECT", ""))))
    for directory in root, *root.parents:
        if (uv_toml := directory / "uv.toml").is_file():
            return uv_toml
        if (pyproject_toml := directory / "pyproject.toml").is_file():
            # uv ignores a project file that it cannot parse.
            with contextlib.suppress(UsageError, TypeError):
                if "uv" in _read_toml(pyproject_toml).get("tool", ()):
                    return pyproject_toml
    return None


def is_true(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on", "y", "t")


def _find_workspace_root(directory: Path) -> Path:
    """Return the root of the workspace or project that has `directory`, or else `directory`."""
    if any((parent / "pyproject.toml").is_file() for parent in (directory, *directory.parents)):
        with contextlib.suppress(VersionUnavailableError):
            options = "--color", "never", "--offline", "--no-config", "--directory", directory
            return Path(run_program(find_uv_bin(), "workspace", "dir", *options).rstrip("\r\n"))
    return directory


def _read_toml(path: Path) -> _Table:
    # uv accepts TOML 1.1, which tomllib parses only from Python 3.15 on.
    try:
        return tomli.loads(read_user_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None


def _read_environment_table() -> _Table:
    def iter_index_entries(variable: str, *, default: bool) -> Iterator[_Table]:
        for index in os.environ.get(variable, "").split():
            match = re.fullmatch(r"([\w.-]+)=(.+)", index)
            name, url = match.groups() if match else (None, index)
            yield {"url": url, "name": name, "default": default}

    return {
        "index": [
            *iter_index_entries("UV_INDEX", default=False),
            *iter_index_entries("UV_DEFAULT_INDEX", default=True),
        ],
        "index-url": os.environ.get("UV_INDEX_URL"),
        "extra-index-url": os.environ.get("UV_EXTRA_INDEX_URL", "").split(),
        "find-links": list(filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))),
        "index-strategy": os.environ.get("UV_INDEX_STRATEGY") or None,
    }


def _convert_connection_settings(table: _Table) -> dict[str, str]:
    """Return the connection settings of `table` as variables, except those that are already set."""
    variables = {}
    for key, name in _VARIABLE_BY_CONNECTION_KEY.items():
        if key in table and not (os.environ.get(name) or os.environ.get(name.lower())):
            values = table[key] if isinstance(table[key], list) else [table[key]]
            separator = " " if key == "allow-insecure-host" else ","
            variables[name] = separator.join(
                str(int(value) if isinstance(value, bool) else value) for value in values
            )
    return variables


def _iter_config_tables() -> Iterator[tuple[Path, _Table]]:
    """Yield each table with the path of its file, in decreasing order of precedence."""
    for path in _iter_config_files():
        table = _read_toml(path)
        if path.name == "pyproject.toml":
            table = table.get("tool", {}).get("uv", {})
        if convert_table(table, _UvTable, path).pip:
            yield path, table["pip"]
        yield path, table


def _iter_config_files() -> Iterator[Path]:
    if explicit_path := os.environ.get("UV_CONFIG_FILE"):
        yield Path(explicit_path)
    elif not is_true(os.environ.get("UV_NO_CONFIG", "")):
        if project_path := find_project_settings():
            yield project_path
        user_directory = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
        yield from _find_first_config([user_directory or "~/.config"])
        if not is_true(os.environ.get("UV_NO_SYSTEM_CONFIG", "")):
            system_directories = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
            system_directories.append(os.environ.get("PROGRAMDATA", "/etc"))
            yield from _find_first_config(system_directories)


def _find_first_config(directories: list[str]) -> list[Path]:
    """Return the first `uv/uv.toml` under `directories`, in a list of at most one path."""
    paths = (Path(directory, "uv", "uv.toml").expanduser() for directory in directories)
    return list(filter(os.path.isfile, paths))[:1]


def _add_credentials(url: str, index_name: str | None) -> str:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", index_name or "").upper()
    credentials = [
        quote(os.environ.get(f"{prefix}_{part}", ""), "") for part in ("USERNAME", "PASSWORD")
    ]
    if not any(credentials):
        return url
    user_info = ":".join(credentials).removesuffix(":")
    return re.sub(r"^(https?://)(?:[^/]*@)?", rf"\g<1>{user_info}@", url)
