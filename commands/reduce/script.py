"""The selection of a reproduction script, by running each variant on the reduced file."""

from pdfprobe.commands.reduce.model import ReproductionScript
from pdfprobe.commands.reduce.script_source import ScriptGenerator, get_engine_key
from pdfprobe.commands.reduce.worker_client import run_request
from pdfprobe.commands.reduce.worker_messages import ScriptRequest
from pdfprobe.core.isolation.process_result import ProcessResult

_ALTERNATE_HASH_SEED = 2


def build_script(generator: ScriptGenerator, pdf: bytes) -> tuple[str, ReproductionScript]:
    """Return the source of the first variant that reproduces the finding, and its record.

    Direct library calls are preferred. The adapters make other calls, which the finding may need.
    If no variant reproduces it, return the one that uses the adapters.
    """
    variants = [generator.generate_source(use_library_calls=value) for value in (True, False)]
    sources = list(dict.fromkeys(filter(None, variants)))
    name = generator.script_name
    for source in sources:
        for standalone in True, False:
            if _reproduces_finding(generator, source, pdf, standalone=standalone):
                return source, ReproductionScript(name, standalone=standalone, checked=True)
    return sources[-1], ReproductionScript(name, standalone=False, checked=False)


def _reproduces_finding(
    generator: ScriptGenerator, source: str, pdf: bytes, *, standalone: bool
) -> bool:
    """Run `source` for each engine. With `standalone`, it cannot import pdfprobe."""
    context, finding = generator.context, generator.finding
    directory = context.pool.allocate_path()
    directory.mkdir()
    (directory / generator.pdf_name).write_bytes(pdf)
    script_path = directory / generator.script_name
    script_path.write_text(source, "utf-8")

    requests = {
        adapter.name: ScriptRequest(
            script_path=str(script_path),
            engine_key=get_engine_key(adapter),
            import_paths=adapter.path,
            blocked_modules=adapter.hidden,
            standalone=standalone,
            is_round_trip=bool(generator.round_trip_query),
        )
        for adapter in generator.adapters
    }
    results = {name: run_request(context, request) for name, request in requests.items()}
    outcomes = {name: _get_outcome(result) for name, result in results.items()}
    failures = [result.failure for result in results.values() if result.failure]
    if standalone and any("pdfprobe" in failure.message for failure in failures):
        return False
    if finding.kind == "unstable":
        return any(
            _get_outcome(run_request(context, request, hash_seed=_ALTERNATE_HASH_SEED))
            != outcomes[name]
            for name, request in requests.items()
        )
    if finding.error:
        return finding.error.type in outcomes.values()
    if failures:
        return False
    if generator.round_trip_query:
        return all(len(set(result.value)) > 1 for result in results.values())
    return any(outcomes[left] != outcomes[right] for left, right in finding.pairs)


def _get_outcome(result: ProcessResult) -> str | tuple[str, ...]:
    """Return the type of the failure, or else the `repr` of each answer."""
    return result.failure.type if result.failure else tuple(result.value)
