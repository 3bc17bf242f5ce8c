"""The records of the user's index and connection settings, from either uv or pip."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pdfprobe.core.cache.environment import normalize_distribution_name
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.engines.versions.programs import redact_credentials

PYPI_URL = "https://pypi.org/simple"


@dataclass(frozen=True)
class Index:
    url: str = field(repr=False)
    """An absolute URL, with any credentials."""
    is_default: bool = False
    is_find_links: bool = False
    """Whether it is a `find-links` location, which is searched beside the indexes."""
    attributes: Mapping[str, object] = field(default_factory=dict)
    """The other keys of its `[[index]]` table in uv's settings, such as `authenticate`."""

    @property
    def is_flat(self) -> bool:
        """Whether it is one directory or page that lists the files of all packages."""
        return self.is_find_links or self.attributes.get("format") == "flat"


@dataclass(frozen=True)
class IndexSettings:
    indexes: tuple[Index, ...] = ()
    """In decreasing order of precedence."""
    no_index: bool = False
    strategy: str | None = None
    """uv's `index-strategy`."""
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    """The connection settings, as uv's environment variables."""

    @property
    def find_links(self) -> list[Index]:
        return [index for index in self.indexes if index.is_find_links]

    def list_searched_indexes(self) -> list[Index]:
        """Return the indexes in search order, ending with the default. It omits `find_links`."""
        if self.no_index:
            return []
        indexes = [index for index in self.indexes if not index.is_find_links]
        default_indexes = (index for index in indexes if index.is_default)
        default_index = next(default_indexes, Index(PYPI_URL, is_default=True))
        return [*(index for index in indexes if not index.is_default), default_index]

    def compute_identity(self, distribution_names: Sequence[str]) -> list[str]:
        """Return what determines the code that these settings supply, without network access."""
        identity = [self.strategy or ""]
        for index in *self.list_searched_indexes(), *self.find_links:
            identity.append(redact_credentials(index.url))
            # A file in a local directory can be rebuilt under the same version.
            if index.is_flat and urlsplit(index.url).scheme == "file":
                identity += _hash_local_files(Path.from_uri(index.url), distribution_names)
        return identity


def resolve_location(location: str, base: Path = Path()) -> str:
    """Return `location` as a URL. It is a URL already, or a path relative to `base`."""
    if "://" in location:
        return location
    return Path(os.path.abspath(base / os.path.expanduser(location))).as_uri()


def _hash_local_files(directory: Path, distribution_names: Sequence[str]) -> list[str]:
    prefixes = tuple(f"{name}-" for name in distribution_names)
    return [
        compute_sha256(path.read_bytes())
        for path in sorted(directory.glob("*"))
        if normalize_distribution_name(path.name).startswith(prefixes) and path.is_file()
    ]
