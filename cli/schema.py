"""The `schema` command."""

import click

from pdfprobe.cli.shared.help import format_examples


@click.command("schema", epilog=format_examples("pdfprobe schema sweep"))
@click.argument("name", required=False)
def run_schema(name: str | None) -> None:
    """Print a JSON Schema, or list them all."""
    from pdfprobe.schemas import schema_files

    file_by_name = schema_files()
    if not name:
        click.echo("\n".join(file_by_name))
        return
    schema_file = file_by_name.get(name) or file_by_name.get(f"{name}.v1")
    if not schema_file:
        raise click.UsageError(f"unknown schema {name!r}; choose from {', '.join(file_by_name)}")
    click.echo(schema_file.read_bytes(), nl=False)
