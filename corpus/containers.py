"""Documents inside ZIP files, read without extracting them."""

import contextlib
import functools
import os
import re
import threading
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename, get_file_stamp
from pdfprobe.corpus.file_types import (
    SkipCallback,
    SkipReason,
    classify_content,
    classify_name,
    ignore_skipped_entry,
    is_pdfprobe_archive,
)

_READ_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError
# zipfile decompresses bzip2 and LZMA without a size limit, whatever size an entry declares.
_SUPPORTED_COMPRESSION_TYPES = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
# Each holds a file descriptor, of which macOS allows 256 by default.
_MAX_OPEN_ZIP_FILES = 64
_open_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class ZipMember:
    """A `Source` that is an entry of a ZIP file."""

    name: str
    location: str
    size: int
    zip_path: str
    zip_stamp: tuple[int, ...]
    info: zipfile.ZipInfo

    def read(self, limit: int) -> bytes:
        if self.info.compress_type not in _SUPPORTED_COMPRESSION_TYPES:
            raise OSError(0, "its ZIP entry is neither stored nor deflated; unpack it first")
        try:
            with _open_lock:
                file = _open_zip_file(self.zip_path, self.zip_stamp).open(self.info)
            with file:
                return file.read(limit)
        except _READ_ERRORS as error:
            is_encrypted = self.info.flag_bits & _ENCRYPTED_FLAG
            cause = "its ZIP entry is encrypted" if is_encrypted else "its ZIP entry is damaged"
            raise OSError(0, getattr(error, "strerror", None) or cause) from error

    def has_changed(self) -> bool:
        return get_file_stamp(self.zip_path) != self.zip_stamp


def iter_zip_members(
    zip_path: str, on_skip: SkipCallback = ignore_skipped_entry
) -> Iterator[ZipMember]:
    """Yield the PDFs in a ZIP file. A repeated name gets the entry's index as a suffix."""
    zip_stamp = get_file_stamp(zip_path)
    try:
        infos = _open_zip_file(zip_path, zip_stamp).infolist()
    except _READ_ERRORS as error:
        raise UsageError(f"{escape_filename(zip_path)}: not a readable ZIP file: {error}") from None
    files = [(index, info, _split_name(info)) for index, info in enumerate(infos)]
    files = [(index, info, parts) for index, info, parts in files if parts and not info.is_dir()]
    archive_directories = _find_archive_directories(parts for _, _, parts in files)
    used_names = set()
    for index, info, parts in files:
        name = "/".join(parts)
        if name in used_names:
            name = f"{name} ({index})"
        used_names.add(name)
        member = ZipMember(
            name=name,
            location=f"{zip_path}/{name}",
            size=info.file_size,
            zip_path=zip_path,
            zip_stamp=zip_stamp,
            info=info,
        )
        reason = next(filter(None, map(classify_name, parts)), None)
        if name.startswith(archive_directories):
            reason = SkipReason.PDFPROBE_ARCHIVE
        if reason := reason or classify_content(parts[-1], member.read):
            on_skip(reason, member.location)
        else:
            yield member


def find_zip_member(location: str) -> ZipMember | None:
    """Return the member at a `location` such as `corpus.zip/a/b.pdf`, or None."""
    for match in re.finditer(r"\.zip(?=/)", location, re.IGNORECASE):
        zip_path = location[: match.end()]
        if os.path.isfile(zip_path):
            return _index_zip_members(zip_path, get_file_stamp(zip_path)).get(location)
    return None


@functools.lru_cache(maxsize=_MAX_OPEN_ZIP_FILES)
def _index_zip_members(zip_path: str, stamp: tuple[int, ...]) -> dict[str, ZipMember]:
    """Return the members by location, once per `stamp`, since a list file can name all of them."""
    return {member.location: member for member in iter_zip_members(zip_path)}


def _split_name(info: zipfile.ZipInfo) -> list[str]:
    """Return the components of an entry's name, without those that could leave the ZIP file."""
    name = info.filename
    # Many programs write UTF-8 without the flag, and zipfile then decodes it as code page 437.
    if not info.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return [part for part in name.split("/") if part not in ("", ".", "..")]


def _find_archive_directories(paths: Iterable[list[str]]) -> tuple[str, ...]:
    """Return the directories among `paths` that are pdfprobe's archives, each with its slash."""
    names_by_directory = defaultdict(set)
    for *directory_parts, name in paths:
        names_by_directory["/".join(directory_parts) + "/"].add(name)
    return tuple(path for path, names in names_by_directory.items() if is_pdfprobe_archive(names))


@functools.lru_cache(maxsize=_MAX_OPEN_ZIP_FILES)
def _open_zip_file(path: str, stamp: tuple[int, ...]) -> zipfile.ZipFile:
    """Open `path` once per value of `stamp`, which is only a part of the cache key."""
    # Reading the central directory again for every member would take quadratic time.
    return zipfile.ZipFile(path)
