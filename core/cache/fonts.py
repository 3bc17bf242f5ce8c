"""The installed fonts, which native code reads without a record and which can change an answer."""

import os
from functools import cached_property, lru_cache

from pdfprobe.core.cache.environment import iter_files
from pdfprobe.core.cache.file_states import FileStates, has_settled_timestamp
from pdfprobe.core.hashing import compute_sha256, encode_canonical_json

_FONT_DIRECTORIES = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/X11/fonts",
    "/etc/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "~/.config/fontconfig",
    "$XDG_DATA_HOME/fonts",
    "$XDG_CONFIG_HOME/fontconfig",
    "$FONTCONFIG_PATH",
    "$FONTCONFIG_FILE",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)

type FontStamps = tuple[tuple[str, str, str, int, int, int], ...]
"""For each file: its entry of `_FONT_DIRECTORIES`, that entry's path, its own path, and its size,
change time and inode number."""


class InstalledFonts:
    """One state of the fonts and font settings of this machine."""

    def __init__(self, stamps: FontStamps):
        self.stamps = stamps
        self._content_hash: str | None = None
        # These names are the same on every machine.
        self._names = [directory + path.removeprefix(root) for directory, root, path, *_ in stamps]

    @cached_property
    def sizes(self) -> list[str]:
        """The name and size of each file, which can be compared between machines."""
        pairs = zip(self._names, self.stamps, strict=True)
        return sorted(f"{name} {size}" for name, (*_, size, _, _) in pairs)

    def hash_contents(self, file_states: FileStates) -> str:
        if self._content_hash:
            return self._content_hash
        state_by_name = {
            name: file_states.describe_file(os.fsencode(path))
            for name, (_, _, path, *_) in zip(self._names, self.stamps, strict=True)
        }
        content_hash = compute_sha256(encode_canonical_json(state_by_name))
        if all(has_settled_timestamp(change_time_ns) for *_, change_time_ns, _ in self.stamps):
            self._content_hash = content_hash
        return content_hash


_get_fonts_by_stamps = lru_cache(maxsize=1)(InstalledFonts)


def scan_installed_fonts() -> InstalledFonts:
    """Return the present fonts. It is the same object as before if no file has changed."""
    stamps = []
    for directory in _FONT_DIRECTORIES:
        root = os.path.expanduser(os.path.expandvars(directory))
        for path in iter_files(root):
            try:
                status = os.stat(path)
            except OSError:
                continue
            stamps.append(
                (directory, root, path, status.st_size, status.st_ctime_ns, status.st_ino)
            )
    return _get_fonts_by_stamps(tuple(stamps))
