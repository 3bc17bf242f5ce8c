"""The `pdfprobe` command: its subcommands, and the mapping from exceptions to exit codes."""

import sys
from typing import override

import click

from pdfprobe.cli.accept import run_accept
from pdfprobe.cli.audit import run_audit
from pdfprobe.cli.bisect import run_bisect
from pdfprobe.cli.cache import run_cache
from pdfprobe.cli.compare import run_compare
from pdfprobe.cli.diff import run_diff
from pdfprobe.cli.engines import run_engines
from pdfprobe.cli.extract import run_extract
from pdfprobe.cli.generate import run_generate
from pdfprobe.cli.history import run_history
from pdfprobe.cli.pair import run_pair
from pdfprobe.cli.query import run_query
from pdfprobe.cli.records import run_records
from pdfprobe.cli.reduce import run_reduce
from pdfprobe.cli.replay import run_replay
from pdfprobe.cli.report import run_report
from pdfprobe.cli.schema import run_schema
from pdfprobe.cli.selftest import run_selftest
from pdfprobe.cli.shared.console import configure_standard_streams, discard_output, print_notice
from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.garbage_collection import defer_collection, skip_final_collection
from pdfprobe.cli.shared.help import SectionedGroup, format_examples
from pdfprobe.cli.show import run_show
from pdfprobe.cli.sweep import run_sweep
from pdfprobe.core import VERSION
from pdfprobe.core.errors import ProbeError

COMMANDS_BY_SECTION = {
    "Compare engines": (run_compare, run_sweep, run_extract),
    "Detect changes": (run_diff, run_replay, run_pair, run_records),
    "Investigate a finding": (run_show, run_bisect, run_reduce, run_generate),
    "Work with archives": (run_report, run_query, run_history, run_accept, run_audit),
    "Set up and maintain": (run_engines, run_selftest, run_cache, run_schema),
}


class RootGroup(SectionedGroup):
    """The top-level group, which gives a closed pipe its own exit code."""

    @override
    def invoke(self, ctx: click.Context) -> object:
        try:
            exit_code = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # click would exit with 1, which here means a finding.
            discard_output(sys.stdout)
            return ExitCode.BROKEN_PIPE
        return exit_code


@click.group(
    "pdfprobe",
    cls=RootGroup,
    sections=COMMANDS_BY_SECTION,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=format_examples("pdfprobe compare invoice.pdf", "pdfprobe sweep pdfs --out archive"),
)
@click.version_option(VERSION, prog_name="pdfprobe")
def run_pdfprobe() -> None:
    """Give the same PDF to several engines and report where they differ.

    Exit code 0: passed. 1: something did not pass. 2: bad usage, or pdfprobe itself failed.
    """


def main() -> None:
    """Run the command in `sys.argv` and exit with its code."""
    defer_collection()
    configure_standard_streams()
    exit_code = _run_and_report_errors()
    skip_final_collection()
    sys.exit(exit_code)


def _run_and_report_errors() -> int:
    """Return the command's exit code. Print an expected exception as one line on stderr."""
    try:
        return run_pdfprobe.main(prog_name="pdfprobe", standalone_mode=False) or ExitCode.PASSED
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        _print_error(error.format_message())
    except click.Abort, KeyboardInterrupt:
        _print_error("interrupted")
        return ExitCode.INTERRUPTED
    except ProbeError as error:
        _print_error(str(error))
    except OSError as error:
        discard_output(sys.stdout)
        _print_error(": ".join(str(part) for part in (error.filename, error.strerror) if part))
    except Exception:
        import traceback

        traceback.print_exc()
        _print_error("this is a bug in pdfprobe; please report it with the lines above")
    return ExitCode.ERROR


def _print_error(message: str) -> None:
    print_notice(f"error: {message}")
