"""Construction of the command line that reproduces a finding."""

from collections.abc import Iterable

from pdfprobe.core.config.engine_settings import split_engine_name
from pdfprobe.core.model.report import ReportOptions
from pdfprobe.corpus.discovery import BUILTIN_PREFIX
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import EngineCounts, Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE

# The commands stored in `sweep.json` omit these values, and `audit` recomputes those commands.
_DEFAULT_REPEATS = 3
_DEFAULT_DPI = 96


def build_reproduction_command(
    sweep: Sweep, document: str, domain: str, run: RunInfo | None = None
) -> list[str]:
    """Return the command line that reproduces the findings of `document` in `domain`.

    Without `run`, names replace the paths and engine specs, which `sweep.json` must not contain.
    """
    paths = _get_input_paths(sweep, document, run)
    command = ["pdfprobe", *_build_subcommand(sweep, paths, _list_specs(sweep, domain, run), run)]
    if domain in sweep.domains:
        command += ["-d", domain]
    if run and document in run.expected_directories:
        command += ["--expected", run.expected_directories[document]]
    elif not run and sweep.without_expected and domain in sweep.without_expected:
        command += ["--expected", "EXPECTED"]
    traits = TRAITS_BY_MODE[sweep.mode]
    # `replay` takes these options from the archive.
    if not traits.compares_archive:
        command += _build_option_arguments(sweep.options)
    if sweep.rules.exact != traits.is_exact_by_default:
        command.append("--exact" if sweep.rules.exact else "--tolerant")
    if run:
        command += run.flags
    return command


def _get_input_paths(sweep: Sweep, document: str, run: RunInfo | None) -> list[str]:
    if sweep.grid:
        paths = [BUILTIN_PREFIX + document]
    elif run and run.locations.get(document):
        paths = list(run.locations[document])
    elif TRAITS_BY_MODE[sweep.mode].compares_files:
        paths = [f"A/{document}", f"B/{document}"]
    else:
        paths = [document]
    # The command line gives a leading "-" or "@" a special meaning.
    return [f"./{path}" if path.startswith(("-", "@")) else path for path in paths]


def _list_specs(sweep: Sweep, domain: str, run: RunInfo | None) -> list[str]:
    """Return the specs of the engines that can affect the findings in `domain`."""
    if run:
        named_specs = [(engine.name, engine.spec) for engine in run.engines]
    else:
        named_specs = [(engine.name, _infer_engine_spec(engine)) for engine in sweep.engines]
    # In `save`, an engine without the domain can be the referee, on which the findings depend.
    if sweep.engine_domains and domain in sweep.domains and domain != "save":
        return [spec for name, spec in named_specs if domain in sweep.engine_domains.get(name, ())]
    return [spec for _, spec in named_specs]


def _build_subcommand(
    sweep: Sweep, paths: list[str], specs: list[str], run: RunInfo | None
) -> list[str]:
    """Return the subcommand's name, its positional arguments and its engine options."""
    match sweep.mode:
        case "diff":
            peer_specs = run.peers if run else ()
            return ["diff", *specs, *paths, *_build_engine_arguments(peer_specs)]
        case "replay" if run:
            return ["replay", run.replayed or "ARCHIVE", *paths, *_build_engine_arguments(specs)]
        case "replay":
            return ["replay", "ARCHIVE", *paths]
        case "pair" if run:
            return ["pair", *paths, *_build_engine_arguments(specs[:1])]
        case "pair":
            return ["pair", *paths]
        case "sweep":
            return ["compare", *paths, *_build_engine_arguments(specs)]


def _build_option_arguments(options: ReportOptions) -> list[str]:
    """Return the flags for the options that differ from their defaults."""
    arguments = []
    if options.repeats != _DEFAULT_REPEATS:
        arguments += ["--repeats", str(options.repeats)]
    if options.dpi != _DEFAULT_DPI:
        arguments += ["--dpi", str(options.dpi)]
    if options.max_pages is not None:
        arguments += ["--max-pages", str(options.max_pages)]
    return arguments


def _build_engine_arguments(specs: Iterable[str]) -> list[str]:
    return [argument for spec in specs for argument in ("-e", spec)]


def _infer_engine_spec(engine: EngineCounts) -> str:
    """Return the spec that gave an engine its name: `pypdf==5.9.0` for `pypdf-5.9.0`."""
    version_suffix = f"-{engine.version}"
    name, settings = split_engine_name(engine.name)
    if name.endswith(version_suffix):
        return f"{name.removesuffix(version_suffix)}=={engine.version}{settings}"
    return engine.name
