"""The standard security handler, for test files only: keys, salts and IVs are not random."""

import hashlib
import itertools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pdfprobe.corpus.generate.objects import Entries

_PASSWORD_PADDING = bytes.fromhex(
    "28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a"
)
_ALL_PERMISSIONS = -4
_ALL_PERMISSIONS_BYTES = struct.pack("<i", _ALL_PERMISSIONS)
_OWNER_PASSWORD = "owner"
_AES_BLOCK_BYTES = 16
_MAX_PASSWORD_BYTES = 127
_MIN_HASH_ROUNDS = 64


@dataclass(frozen=True)
class SecurityHandler:
    entries: Entries
    """The encryption dictionary."""
    encrypt: Callable[[int, bytes], bytes]
    """Takes an object number, and a string or stream of that object. Returns the ciphertext."""


def compute_md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()


def _encrypt_rc4(key: bytes, data: bytes) -> bytes:
    state = list(range(256))
    j = 0
    for i, key_byte in zip(range(256), itertools.cycle(key), strict=False):
        j = (j + state[i] + key_byte) & 255
        state[i], state[j] = state[j], state[i]
    ciphertext = bytearray()
    i = j = 0
    for byte in data:
        i = (i + 1) & 255
        j = (j + state[i]) & 255
        state[i], state[j] = state[j], state[i]
        ciphertext.append(byte ^ state[(state[i] + state[j]) & 255])
    return bytes(ciphertext)


def _encrypt_aes_blocks(key: bytes, data: bytes, iv: bytes = bytes(_AES_BLOCK_BYTES)) -> bytes:
    """Encrypt whole blocks in CBC mode, without padding."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(data)


def _encrypt_aes(key: bytes, data: bytes) -> bytes:
    """Encrypt a string or stream: a deterministic IV, then the data with PKCS#7 padding."""
    iv = compute_md5(key + data)
    padding_length = _AES_BLOCK_BYTES - len(data) % _AES_BLOCK_BYTES
    return iv + _encrypt_aes_blocks(key, data + bytes([padding_length]) * padding_length, iv)


def _make_common_entries(key: bytes, *, version: int, revision: int) -> Entries:
    entries: Entries = {
        "Filter": "Standard",
        "V": version,
        "R": revision,
        "Length": 8 * len(key),
        "P": _ALL_PERMISSIONS,
    }
    if version < 4:
        return entries
    crypt_filter: Entries = {
        "CFM": "AESV2" if version == 4 else "AESV3",
        "AuthEvent": "DocOpen",
        "Length": len(key),
    }
    return {**entries, "CF": {"StdCF": crypt_filter}, "StmF": "StdCF", "StrF": "StdCF"}


def _pad_password(password: str) -> bytes:
    return (password.encode("latin-1") + _PASSWORD_PADDING)[: len(_PASSWORD_PADDING)]


def _derive_md5_key(seed: bytes, revision: int) -> bytes:
    """Return a 40-bit key for revision 2, and a 128-bit key for revisions 3 and 4."""
    digest = compute_md5(seed)
    if revision == 2:
        return digest[:5]
    for _ in range(50):
        digest = compute_md5(digest)
    return digest


def _encrypt_rc4_rounds(key: bytes, data: bytes, revision: int) -> bytes:
    round_count = 1 if revision == 2 else 20
    for round_index in range(round_count):
        data = _encrypt_rc4(bytes(byte ^ round_index for byte in key), data)
    return data


def _make_md5_handler(
    password: str, file_id: bytes, *, version: int, revision: int
) -> SecurityHandler:
    """Return a handler of revision 2, 3 or 4 (ISO 32000-2, algorithms 1 to 5)."""
    padded_password = _pad_password(password)
    owner_key = _derive_md5_key(_pad_password(_OWNER_PASSWORD), revision)
    owner_entry = _encrypt_rc4_rounds(owner_key, padded_password, revision)
    file_key = _derive_md5_key(
        padded_password + owner_entry + _ALL_PERMISSIONS_BYTES + file_id, revision
    )
    user_seed = _PASSWORD_PADDING if revision == 2 else compute_md5(_PASSWORD_PADDING + file_id)
    user_entry = _encrypt_rc4_rounds(file_key, user_seed, revision).ljust(32, b"\0")

    def encrypt_data(object_number: int, data: bytes) -> bytes:
        generation = bytes(2)
        seed = file_key + object_number.to_bytes(3, "little") + generation
        if revision == 4:
            return _encrypt_aes(compute_md5(seed + b"sAlT"), data)
        return _encrypt_rc4(compute_md5(seed)[: len(seed)], data)

    common_entries = _make_common_entries(file_key, version=version, revision=revision)
    return SecurityHandler({**common_entries, "O": owner_entry, "U": user_entry}, encrypt_data)


def _compute_password_hash(password: bytes, salt: bytes, user_entry: bytes) -> bytes:
    """Return the hash of ISO 32000-2, algorithm 2.B."""
    digest = hashlib.sha256(password + salt + user_entry).digest()
    round_count = 0
    while True:
        plaintext = (password + digest + user_entry) * 64
        ciphertext = _encrypt_aes_blocks(digest[:16], plaintext, iv=digest[16:32])
        algorithm = ("sha256", "sha384", "sha512")[sum(ciphertext[:16]) % 3]
        digest = hashlib.new(algorithm, ciphertext).digest()
        round_count += 1
        if round_count >= _MIN_HASH_ROUNDS and ciphertext[-1] <= round_count - 32:
            return digest[:32]


def _make_sha_handler(password: str, file_id: bytes) -> SecurityHandler:
    """Return a handler of revision 6 (ISO 32000-2, algorithms 8 to 10)."""
    file_key = hashlib.sha256(file_id).digest()

    def make_password_entries(password: str, user_entry: bytes) -> tuple[bytes, bytes]:
        """Return /U and /UE if `user_entry` is empty, and otherwise /O and /OE."""
        password_bytes = password.encode()[:_MAX_PASSWORD_BYTES]
        salts = compute_md5(file_id + user_entry)
        validation_salt, key_salt = salts[:8], salts[8:]
        password_hash = _compute_password_hash(password_bytes, validation_salt, user_entry)
        wrapping_key = _compute_password_hash(password_bytes, key_salt, user_entry)
        return password_hash + salts, _encrypt_aes_blocks(wrapping_key, file_key)

    user_entry, user_wrapped_key = make_password_entries(password, b"")
    owner_entry, owner_wrapped_key = make_password_entries(_OWNER_PASSWORD, user_entry)
    permissions_block = _ALL_PERMISSIONS_BYTES + b"\xff\xff\xff\xffTadb\0\0\0\0"
    entries: Entries = {
        **_make_common_entries(file_key, version=5, revision=6),
        "O": owner_entry,
        "U": user_entry,
        "OE": owner_wrapped_key,
        "UE": user_wrapped_key,
        "Perms": _encrypt_aes_blocks(file_key, permissions_block),
    }
    return SecurityHandler(entries, lambda _, data: _encrypt_aes(file_key, data))


# Each factory takes the user password and the file identifier.
CIPHERS: dict[str, Callable[[str, bytes], SecurityHandler]] = {
    "rc4-40": partial(_make_md5_handler, version=1, revision=2),
    "rc4-128": partial(_make_md5_handler, version=2, revision=3),
    "aes-128": partial(_make_md5_handler, version=4, revision=4),
    "aes-256": _make_sha_handler,
}
