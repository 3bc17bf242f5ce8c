"""Every cache key. A key is `CATEGORY:HASH`, and hashes all inputs that are known in advance."""

import os
from collections.abc import Sequence
from dataclasses import asdict

import msgspec

from pdfprobe.core.cache.environment import InstalledPackages, hash_own_code
from pdfprobe.core.cache.file_states import FileStates
from pdfprobe.core.cache.fonts import InstalledFonts
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.hashing import compute_sha256, encode_canonical_json
from pdfprobe.core.serialization import hash_json


class CacheKeys:
    """Builds the keys for one `RunConfig` on this machine."""

    def __init__(self, config: RunConfig, fonts: InstalledFonts, file_states: FileStates):
        self._config = config
        self._machine_hash = ""
        if config.cache_size is not None:
            self._machine_hash = hash_json([hash_own_code(), fonts.hash_contents(file_states)])
        options = config.options.dpi, config.options.max_pages, config.options.for_pair
        self._run_hash = hash_json([self._machine_hash, options, asdict(config.limits)])

    def get_metadata_key(self, adapter: AdapterSpec, packages: InstalledPackages) -> str:
        """Return the key of an adapter's metadata, without starting the adapter."""
        optional_versions = [packages.get_version(name) for name in adapter.optional]
        domain_modules = [domain.module for domain in self._config.catalog.registrations.values()]
        parts = [self._machine_hash, hash_adapter(adapter), optional_versions]
        return "engine:" + hash_json([*parts, list(self._config.catalog), domain_modules])

    def get_observation_key(
        self,
        engine_hash: str,
        input_id: str,
        domain: str,
        repeat_count: int,
        page_indices: Sequence[int] | None = None,
    ) -> str:
        return "observation:" + hash_json(
            [self._run_hash, engine_hash, input_id, domain, repeat_count, page_indices]
        )

    def get_judgement_key(self, request: object, with_evidence: bool) -> str:
        return "judgement:" + hash_json([self._run_hash, request, with_evidence])

    def hash_batch(
        self, strategy: object, engine_hashes: Sequence[object], reference_keys: Sequence[str]
    ) -> str:
        """Hash what all documents of a batch share, for `get_document_key`."""
        config = self._config
        return hash_json(
            {
                "run": self._run_hash,
                "has_password": bool(config.options.password),
                "strategy": repr(strategy),
                "engines": engine_hashes,
                "references": reference_keys,
                "domains": [config.catalog.registrations[name] for name in config.domains],
                "repeats": config.repeats,
                "rules": config.get_rules_record(),
                "exact_requested": config.exact_requested,
                "tolerant_requested": config.tolerant_requested,
                "evidence": config.evidence,
            }
        )


def hash_adapter(adapter: AdapterSpec) -> str:
    """Hash `adapter` without its name, so that two labels for it share their cache entries."""
    return _hash_with_paths(msgspec.structs.asdict(adapter.strip_label()))


def get_document_key(batch_hash: str, job_key: str) -> str:
    return "document:" + hash_json([batch_hash, job_key])


def get_evidence_key(file_name: str) -> str:
    return f"evidence:{file_name}"


def get_snapshot_key(snapshot: object) -> str:
    return "inputs:" + compute_sha256(msgspec.msgpack.encode(snapshot))


def get_recheck_key(corpus_paths: Sequence[str]) -> str:
    return "rotation:" + _hash_with_paths([os.path.abspath(path) for path in corpus_paths])


def _hash_with_paths(value: object) -> str:
    """Hash like `hash_json`, but accept the surrogates of paths that are not valid UTF-8."""
    return compute_sha256(encode_canonical_json(value))
