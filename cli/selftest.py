"""The `selftest` command."""

from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import config_option, dpi_option, rules_option, text_or_json_option
from pdfprobe.cli.shared.output import print_json
from pdfprobe.cli.shared.session import open_session


@click.command("selftest", epilog=format_examples("pdfprobe selftest --rules rules.toml"))
@rules_option
@config_option
@dpi_option
@text_or_json_option
def run_selftest(output_format: str, **options: Any) -> ExitCode:
    """Verify that injected faults are detected under your rules."""
    from pdfprobe.commands.selftest import run_selftest

    with open_session(options) as session:
        result = run_selftest(session)
    if output_format == "json":
        print_json(result)
    else:
        click.echo("PASS  every alarm works" if result.passed else "FAIL  an alarm does not work")
        for check in result.checks:
            outcome = _describe_outcome(has_fault=bool(check.fault), fired=check.fired)
            click.echo(f"  {outcome:6}  {check.alarm:18}  {check.fault or 'no fault'}")
    return get_exit_code(passed=result.passed)


def _describe_outcome(*, has_fault: bool, fired: bool) -> str:
    """Return one word for a check's outcome, in upper case if the outcome is wrong."""
    if has_fault:
        return "fired" if fired else "SILENT"
    return "FIRED" if fired else "quiet"
