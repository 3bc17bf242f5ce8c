"""Copies adapter files and library versions to a machine that shares no file system."""

import dataclasses
import io
import os
import tarfile
import tempfile
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.core.cache.store import get_cache_directory, get_versions_directory
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.file_locks import lock_directory
from pdfprobe.core.hashing import compute_sha256

type FileBundle = dict[str, bytes]
"""A tar archive for each path that a `RunConfig` names."""


def pack_files(config: RunConfig) -> FileBundle:
    paths: set[str] = set()
    for adapter in config.engines + config.peers:
        paths.update(adapter.path)
        if adapter.file:
            paths.add(adapter.file)
    return {path: _create_tar(path) for path in paths}


def unpack_files(config: RunConfig, bundle: FileBundle) -> RunConfig:
    """Extract `bundle`, and return `config` with the paths of the local copies."""
    local_paths = {
        path: str(_extract_tar(data) / os.path.basename(path)) for path, data in bundle.items()
    }

    def relocate_adapter(adapter: AdapterSpec) -> AdapterSpec:
        file = local_paths[adapter.file] if adapter.file else None
        return replace(adapter, file=file, path=tuple(local_paths[path] for path in adapter.path))

    return dataclasses.replace(
        config,
        engines=tuple(map(relocate_adapter, config.engines)),
        peers=tuple(map(relocate_adapter, config.peers)),
    )


def _create_tar(path: str) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", dereference=True) as tar:
        tar.add(path, os.path.basename(path))
    return buffer.getvalue()


def _extract_tar(data: bytes) -> Path:
    get_cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    parent_directory = get_versions_directory() / "shipped"
    # The path depends only on the content, so the worker's cache entries stay valid between runs.
    directory = parent_directory / compute_sha256(data)[:32]
    with lock_directory(parent_directory, wait=True):
        if not directory.exists():
            with tempfile.TemporaryDirectory(dir=parent_directory) as staging_directory:
                content_directory = Path(staging_directory, "content")
                with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                    tar.extractall(content_directory, filter="data")
                content_directory.rename(directory)
    return directory
