"""The `show` command."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import click

from pdfprobe.cli.shared.console import print_notice
from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, engine_options, text_or_json_option
from pdfprobe.cli.shared.session import open_session


@click.command(
    "show",
    epilog=format_examples(
        "pdfprobe show invoice.pdf -e pypdf -d text",
        "pdfprobe show invoice.pdf -e pdfium -d renderer --page 2 -o page.png",
    ),
)
@click.argument("file")
@engine_options
@click.option(
    "--page", type=click.IntRange(1), help="Show only this page.  [default: all; 1 for renderer]"
)
@click.option("-o", "output_path", type=PATH, metavar="FILE", help="Write the answer to this file.")
@text_or_json_option
def run_show(
    file: str, page: int | None, output_path: Path | None, output_format: str, **options: Any
) -> ExitCode:
    """Print one engine's raw answer in one domain."""
    from pdfprobe.commands.show import open_raw_answer

    if output_path and _is_same_file(output_path, Path(file)):
        raise click.UsageError(f"-o {output_path} is the input; expected another path")
    stdout = sys.stdout  # The session redirects sys.stdout.
    with (
        open_session(options) as session,
        open_raw_answer(session, file, page, as_json=output_format == "json") as answer,
    ):
        engine_name = answer.observation.engine
        for warning in answer.observation.warnings:
            print_notice(f"{engine_name} warns: {warning}")
        if error := answer.observation.error:
            print_notice(f"{engine_name} gave no answer: {error.type}: {error.message}")
            return ExitCode.FAILED
        if output_path:
            with output_path.open("wb") as output_file:
                output_file.writelines(answer.content)
        elif not stdout.isatty():
            stdout.buffer.writelines(answer.content)
        elif answer.binary:
            raise click.UsageError("the answer is binary and stdout is a terminal; pass -o FILE")
        else:
            _print_escaped_chunks(answer.content, stdout)
    return ExitCode.PASSED


def _is_same_file(left: Path, right: Path) -> bool:
    return left.exists() and right.exists() and left.samefile(right)


def _print_escaped_chunks(chunks: Iterable[bytes], terminal: TextIO) -> None:
    """Print each chunk as text that cannot send control codes to `terminal`."""
    for chunk in chunks:
        text = chunk.decode(errors="backslashreplace")
        print("".join(map(_escape_character, text)), file=terminal)


def _escape_character(character: str) -> str:
    if character.isprintable() or character.isspace():
        return character
    return ascii(character).strip("'")
