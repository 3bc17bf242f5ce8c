"""The traits of each `Sweep.mode`, on which aggregation and the reports depend."""

from msgspec import Struct

from pdfprobe.results.formats.sweep import Mode


class ModeTraits(Struct, frozen=True, kw_only=True):
    """The properties in which the results of the comparing commands differ."""

    single_document_command: str
    """The command that the view of one document names."""
    compares_engines: bool = False
    """The sides are different engines, and not an old and a new answer of one engine."""
    compares_versions: bool = False
    """The sides are two versions that both ran, so their costs and saves are comparable."""
    compares_archive: bool = False
    """Each engine is compared only with its archived side, under the archive's options."""
    compares_files: bool = False
    """Each document is two files, A and B."""
    is_exact_by_default: bool = True
    supports_baseline: bool = False


TRAITS_BY_MODE: dict[Mode, ModeTraits] = {
    "sweep": ModeTraits(
        single_document_command="compare",
        compares_engines=True,
        is_exact_by_default=False,
        supports_baseline=True,
    ),
    "diff": ModeTraits(
        single_document_command="diff", compares_versions=True, supports_baseline=True
    ),
    "replay": ModeTraits(single_document_command="replay", compares_archive=True),
    "pair": ModeTraits(single_document_command="pair", compares_files=True),
}
