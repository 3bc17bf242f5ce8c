from msgspec.structs import replace

from pdfprobe.reports.next_steps import iter_summary_steps
from support.stored_runs import make_run


def test_suggested_command_skips_a_probable_fix():
    results = make_run()
    first, second, *_ = results.sweep.clusters
    fix = replace(first, example=replace(first.example, direction="toward"))
    sweep = replace(results.sweep, clusters=(fix, second))
    [step] = iter_summary_steps(replace(results, sweep=sweep))
    assert f"corpus/{second.witness}" in step.command
