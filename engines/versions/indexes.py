"""The user's package indexes: from uv's settings, or from pip's if uv's name no index."""

import configparser
import os
import sys
from dataclasses import replace
from pathlib import Path

import platformdirs

from pdfprobe.core.errors import UsageError
from pdfprobe.core.user_files import read_user_text
from pdfprobe.engines.versions.index_model import Index, IndexSettings, resolve_location
from pdfprobe.engines.versions.uv_settings import is_true, load_uv_settings

# pip's connection settings, each with uv's equivalent environment variable.
_UV_VARIABLE_BY_PIP_KEY = {
    "client-cert": "SSL_CLIENT_CERT",
    "trusted-host": "UV_INSECURE_HOST",
    "proxy": "ALL_PROXY",
    "keyring-provider": "UV_KEYRING_PROVIDER",
}


def load_index_settings() -> IndexSettings:
    """Return uv's index settings if they name an index, and otherwise pip's."""
    uv_settings = load_uv_settings()
    if uv_settings.indexes or uv_settings.no_index:
        return replace(uv_settings, variables=_get_connection_variables({}) | uv_settings.variables)
    pip_settings = _load_pip_settings()
    extra_urls = pip_settings.get("extra-index-url", "").split()
    indexes = [Index(resolve_location(url)) for url in extra_urls]
    if default_url := pip_settings.get("index-url"):
        indexes.append(Index(resolve_location(default_url), is_default=True))
    for link in map(os.path.expanduser, pip_settings.get("find-links", "").split()):
        # pip ignores a directory that does not exist, whereas uv fails.
        if "://" in link or os.path.exists(link):
            indexes.append(Index(resolve_location(link), is_find_links=True))
    return replace(
        uv_settings,
        indexes=tuple(indexes),
        no_index=is_true(pip_settings.get("no-index", "")),
        # pip looks for a version in every index, uv only in the first that has the package.
        strategy=uv_settings.strategy or ("unsafe-best-match" if extra_urls else None),
        variables=_get_connection_variables(pip_settings) | uv_settings.variables,
    )


def _get_connection_variables(pip_settings: dict[str, str]) -> dict[str, str]:
    """Translate pip's connection settings to uv's environment variables.

    A variable that is already set takes precedence, except SSL_CERT_FILE, which is often global.
    """
    if pip_settings.get("keyring-provider") != "subprocess":  # The only provider that uv supports.
        pip_settings = pip_settings | {"keyring-provider": ""}
    candidates = {
        name: os.environ.get(name) or pip_settings.get(key)
        for key, name in _UV_VARIABLE_BY_PIP_KEY.items()
    }
    ca_bundles = (
        pip_settings.get("cert"),
        os.environ.get("SSL_CERT_FILE"),
        os.environ.get("REQUESTS_CA_BUNDLE"),
    )
    candidates["SSL_CERT_FILE"] = next(filter(None, ca_bundles), None)
    return {name: os.path.expanduser(value) for name, value in candidates.items() if value}


def _load_pip_settings() -> dict[str, str]:
    """Return the settings that `pip install` would use. pip itself may not be installed."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in filter(os.path.isfile, _list_pip_config_files()):
        parser = configparser.RawConfigParser()
        try:
            parser.read_file(read_user_text(Path(path)).splitlines())
        except configparser.Error as error:
            # The error's own message quotes a line, which may contain a password.
            raise UsageError(f"{path}: not a pip config file ({type(error).__name__})") from None
        for name in filter(parser.has_section, sections):
            sections[name] |= {_normalize_pip_key(key): value for key, value in parser.items(name)}
    variables = {
        _normalize_pip_key(name.removeprefix("PIP_")): value
        for name, value in os.environ.items()
        if name.startswith("PIP_")
    }
    layers = *sections.values(), variables
    return {
        key: value.strip().replace("\n", " ")
        for layer in layers
        for key, value in layer.items()
        if value.strip()
    }


def _normalize_pip_key(key: str) -> str:
    return key.lower().replace("_", "-").removeprefix("--")


def _list_pip_config_files() -> list[str]:
    """Return the paths of pip's config files, in increasing order of precedence."""
    explicit_path = os.environ.get("PIP_CONFIG_FILE", "")
    if explicit_path == os.devnull:
        return []
    site_directories = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(
        os.pathsep
    )
    user_directory = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
    if sys.platform == "darwin" and not os.path.isdir(user_directory):
        user_directory = "~/.config/pip"
    name, legacy_directory = (
        ("pip.ini", "~/pip") if sys.platform == "win32" else ("pip.conf", "~/.pip")
    )
    directories = [*site_directories, "/etc"]
    if not os.path.exists(explicit_path):
        directories += legacy_directory, user_directory
    directories.append(sys.prefix)
    paths = [os.path.join(os.path.expanduser(directory), name) for directory in directories]
    return [*paths, explicit_path]
