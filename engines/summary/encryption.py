"""The answer of the internal domain `security`: the encryption dictionary of a document."""

from pdfprobe.engines.summary.objects import Objects

# Bit 10, extraction for accessibility, is omitted: PDF 2.0 requires readers to ignore it.
_PERMISSION_BITS = {
    "print": 3,
    "modify": 4,
    "copy": 5,
    "annotate": 6,
    "fill forms": 9,
    "assemble": 11,
    "print in high quality": 12,
}
_KEY_BITS_BY_VERSION: dict[object, int] = {1: 40, 4: 128, 5: 256}
_DEFAULT_KEY_BITS = 40


def summarize_encryption(objects: Objects) -> dict[str, object]:
    """Return the length of the key, which is 0 without encryption, and the denied operations."""
    entries = objects.dictionary(objects.dictionary(objects.trailer()).get("Encrypt"))
    if not entries:
        return {"key_bits": 0, "denied": []}

    def read_integer(key: str, default: int) -> int:
        value = objects.value(entries.get(key))
        return int(value) if isinstance(value, int | float) else default

    flags = read_integer("P", -1)
    key_bits = _KEY_BITS_BY_VERSION.get(read_integer("V", 0))
    return {
        "key_bits": key_bits or read_integer("Length", _DEFAULT_KEY_BITS),
        "denied": [name for name, bit in _PERMISSION_BITS.items() if not flags >> (bit - 1) & 1],
    }
