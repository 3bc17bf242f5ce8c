"""The `engines` command and its subcommands."""

import click

from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import text_or_json_option, timeout_option
from pdfprobe.cli.shared.output import print_json
from pdfprobe.cli.shared.session import open_session

_UNKNOWN_VERSION = "-"


@click.group("engines", invoke_without_command=True, epilog=format_examples("pdfprobe engines"))
@click.pass_context
def run_engines(context: click.Context) -> None:
    """List the engines, create an adapter, or check one.

    The default subcommand is `list`.
    """
    if not context.invoked_subcommand:
        context.invoke(run_engines_list)


@run_engines.command("list", epilog=format_examples("pdfprobe engines list --format json"))
@text_or_json_option
def run_engines_list(output_format: str) -> None:
    """Show each installed engine's version and domains."""
    from pdfprobe.commands.engines.list_command import list_engines

    with open_session({}) as session:
        engines = list_engines(session)
    if output_format == "json":
        print_json(engines)
        return
    versions = [engine.version or _UNKNOWN_VERSION for engine in engines]
    name_width = max((len(engine.name) for engine in engines), default=0)
    version_width = max(map(len, versions), default=0)
    for engine, version in zip(engines, versions, strict=True):
        description = engine.problem or ", ".join(engine.domains)
        click.echo(f"{engine.name:{name_width}}  {version:{version_width}}  {description}")


@run_engines.command("new", epilog=format_examples("pdfprobe engines new mine --template file"))
@click.argument("name")
@click.option(
    "--template",
    type=click.Choice(["package", "file", "node"]),
    default="package",
    help="An installable package, one Python file, or a Node.js program.  [default: package]",
)
def run_engines_new(name: str, template: str) -> None:
    """Write a working adapter into the current directory."""
    from pdfprobe.commands.engines.new_command import create_engine

    click.echo(create_engine(name, template))


@run_engines.command("check", epilog=format_examples("pdfprobe engines check mine.py -d text"))
@click.argument("spec")
@click.option(
    "-d",
    "--domain",
    "domains",
    multiple=True,
    metavar="NAME",
    help="Check only this domain; repeatable.",
)
@timeout_option
@text_or_json_option
def run_engines_check(
    spec: str, domains: tuple[str, ...], timeout: float | None, output_format: str
) -> ExitCode:
    """Test an adapter on PDFs with known answers.

    SPEC is what -e takes: a name, a Python file or exec:COMMAND. Each failed check is printed with
    advice on how to fix it.
    """
    from pdfprobe.commands.engines.check_command import check_engine

    with open_session({"engines": [spec], "timeout": timeout}) as session:
        result = check_engine(session, spec, domains)
    if output_format == "json":
        print_json(result)
    else:
        click.echo(str(result))
    return get_exit_code(passed=result.passed)
