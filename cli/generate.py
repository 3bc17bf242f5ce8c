"""The `generate` command."""

from pathlib import Path

import click

from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH


@click.command(
    "generate", epilog=format_examples("pdfprobe generate font=cid,spacing=gaps.pdf -o sample.pdf")
)
@click.argument("name")
@click.option("-o", "output_path", type=PATH, metavar="FILE", help="The new file.  [default: NAME]")
def run_generate(name: str, output_path: Path | None) -> None:
    """Write a grid cell or a file of the built-in corpus.

    NAME is a document name as `diff` or `sweep` prints it.
    """
    from pdfprobe.corpus.discovery import BUILTIN_PREFIX
    from pdfprobe.corpus.samples import generate_builtin_pdf

    name = name.removeprefix(BUILTIN_PREFIX)
    pdf = generate_builtin_pdf(name)
    output_path = output_path or Path(name).with_suffix(".pdf")
    with output_path.open("xb") as output_file:
        output_file.write(pdf)
    click.echo(output_path)
