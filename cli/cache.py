"""The `cache` command and its subcommands."""

import click

from pdfprobe.cli.shared.console import escape_line
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import text_or_json_option
from pdfprobe.cli.shared.output import print_json

_BYTES_PER_MEBIBYTE = 2**20


@click.group("cache", invoke_without_command=True, epilog=format_examples("pdfprobe cache"))
@click.pass_context
def run_cache(context: click.Context) -> None:
    """Show or clear the cache.

    The default subcommand is `info`.
    """
    if not context.invoked_subcommand:
        context.invoke(run_cache_info)


@run_cache.command("info", epilog=format_examples("pdfprobe cache info --format json"))
@text_or_json_option
def run_cache_info(output_format: str) -> None:
    """Show the cache's location, size and entry counts."""
    from pdfprobe.commands.cache import get_cache_info

    info = get_cache_info()
    if output_format == "json":
        print_json(info)
        return
    entry_counts = ", ".join(f"{kind} {count}" for kind, count in info.entries.items())
    click.echo(f"directory  {escape_line(info.folder)}")
    click.echo(f"results    {_format_mebibytes(info.result_bytes)}  {entry_counts}".rstrip())
    click.echo(f"versions   {_format_mebibytes(info.version_bytes)}")


@run_cache.command("clear", epilog=format_examples("pdfprobe cache clear"))
def run_cache_clear() -> None:
    """Remove cached results and installed library versions."""
    from pdfprobe.commands.cache import clear_cache

    click.echo(f"freed {_format_mebibytes(clear_cache())}")


def _format_mebibytes(byte_count: int) -> str:
    return f"{byte_count / _BYTES_PER_MEBIBYTE:.1f} MiB"
