"""Names in an adapter that resemble a domain or an attribute, but that pdfprobe does not read."""

from collections.abc import Collection, Iterator

from pdfprobe.commands.engines.check_model import CheckResult
from pdfprobe.core.errors import find_similar_name
from pdfprobe.core.pipeline.context import AdapterMetadata

_MIN_SIMILARITY = 0.8
_STRING_ATTRIBUTES = "version", "fingerprint"
_OTHER_ATTRIBUTES = "library", "fields", "decrypts", "accepted_settings"


def iter_near_misses(metadata: AdapterMetadata, domains: Collection[str]) -> Iterator[CheckResult]:
    """Yield a failure for each name that resembles a domain or attribute that the adapter lacks."""
    defined_names = {*metadata.function_names, *metadata.value_names}
    absent_domains = [domain for domain in domains if domain not in metadata.domains]
    absent_strings = [name for name in _STRING_ATTRIBUTES if getattr(metadata, name) is None]
    absent_others = [name for name in _OTHER_ATTRIBUTES if name not in defined_names]
    for name in sorted(defined_names):
        if name in absent_strings:
            yield _make_failure(f"`{name}` is not a str, so it is ignored", "Assign a str to it.")
            continue
        if name in metadata.function_names:
            match = find_similar_name(name.lower(), absent_domains, _MIN_SIMILARITY)
        else:
            # `LIBRARY` and `FIELDS` are common names of unrelated constants.
            match = find_similar_name(name.lower(), absent_strings, _MIN_SIMILARITY)
            match = match or find_similar_name(name, absent_others, _MIN_SIMILARITY)
        if match and name not in domains:
            yield _make_failure(
                f"`{name}` is never read; did you mean `{match}`?",
                f"Rename it to `{match}`, or to `_{name}` if it is private.",
            )


def _make_failure(problem: str, advice: str) -> CheckResult:
    return CheckResult("adapter", "names", "failed", problem=problem, advice=advice)
