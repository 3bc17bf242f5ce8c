"""The `accept` command, which adds the findings of a stored archive to a baseline."""

from collections.abc import Collection
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.archive.write import require_outside_archive
from pdfprobe.results.baseline import edit_baseline, write_baseline
from pdfprobe.results.baseline_update import BaselineUpdate, accept_findings, drop_engines
from pdfprobe.results.modes import TRAITS_BY_MODE


def accept_archive(
    archive: Path,
    baseline_path: Path,
    cluster_ids: Collection[str],
    reason: str | None,
    dropped_engines: Collection[str] = (),
    document_names: Collection[str] = (),
) -> BaselineUpdate:
    """Add the findings in `cluster_ids` and `document_names` to a baseline. Empty selects all."""
    results = open_archive(archive)
    mode = results.sweep.mode
    if not TRAITS_BY_MODE[mode].supports_baseline:
        raise UsageError(
            f"{archive} is an archive of `{mode}`; expected an archive of `sweep` or `diff`"
        )
    for engine in results.sweep.engines:
        if engine.name in dropped_engines:
            raise UsageError(f"--drop-engine {engine.name}: expected an archive without it")
    require_outside_archive(baseline_path, "--baseline")
    with edit_baseline(baseline_path) as old_baseline:
        if old_baseline and old_baseline.mode != mode:
            raise UsageError(
                f"{archive} is an archive of `{mode}`, but {baseline_path} is a baseline of "
                f"`{old_baseline.mode}`; use a separate file"
            )
        update = accept_findings(
            drop_engines(old_baseline, dropped_engines),
            results.sweep,
            results.iter_reports(),
            cluster_ids=cluster_ids,
            reason=reason,
            document_names=document_names,
        )
        write_baseline(baseline_path, update.baseline)
    return update
