"""Resolves the engine spec `exec:COMMAND`."""

import os
import re
import shlex
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.core.config.run_config import AdapterSpec, Limits
from pdfprobe.core.errors import UsageError
from pdfprobe.core.isolation.engine_client import get_engine_supervisor
from pdfprobe.core.isolation.engine_messages import EngineDescription
from pdfprobe.core.isolation.process_pool import ProcessPool
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.model.sanitization import mask_secrets
from pdfprobe.engines.external.credentials import find_secrets, redact_command

EXEC_PREFIX = "exec:"

_MAX_SHEBANG_BYTES = 256
# The carriage return becomes part of the interpreter's name, also of one that `env` looks up.
_CRLF_SHEBANG = re.compile(rb"#! *\S+(?:(?<=/env) +\S+)?\r")


def resolve_program_spec(
    spec: str, working_directory: Path, limits: Limits, password: str | None = None
) -> AdapterSpec:
    """Return the adapter for `spec`, under the name that the program gives in its hello.

    The command is split by shell rules, but is not run by a shell.
    """
    command_line = spec.removeprefix(EXEC_PREFIX)
    spec = EXEC_PREFIX + redact_command(command_line, password)
    try:
        command = shlex.split(command_line)
    except ValueError as error:
        raise UsageError(f"{escape_filename(spec)}: {str(error).lower()}") from None
    if not command:
        raise UsageError("exec: needs a command, as in -e 'exec:node mine.mjs'")
    if os.sep in command[0]:
        _reject_crlf_shebang(working_directory / os.path.expanduser(command[0]))
    adapter_spec = AdapterSpec(
        name="",
        spec=spec,
        module="pdfprobe.engines.external.program",
        arguments=(str(working_directory.absolute()), *map(os.path.expanduser, command)),
        secrets=find_secrets(command, password),
    )
    return replace(adapter_spec, name=_query_engine_name(adapter_spec, limits))


def _query_engine_name(adapter_spec: AdapterSpec, limits: Limits) -> str:
    """Read the program's hello in a worker, so that it is isolated and under `limits`."""
    with ProcessPool(limits, jobs=1) as pool:
        supervisor = get_engine_supervisor(pool, adapter_spec)
        result = pool.submit(supervisor, {}, rank=0).result()
    if result.failure:
        cause = " ".join(mask_secrets(result.failure.message, adapter_spec.secrets).split())
        raise UsageError(f"{escape_filename(adapter_spec.spec)} gave no hello: {cause}")
    return str(EngineDescription(**result.value).name)


def _reject_crlf_shebang(program_path: Path) -> None:
    """Raise UsageError for a script that the system would report only as "No such file"."""
    if not (program_path.is_file() and os.access(program_path, os.R_OK)):
        return
    with program_path.open("rb") as program_file:
        first_line = program_file.readline(_MAX_SHEBANG_BYTES)
    if _CRLF_SHEBANG.match(first_line):
        raise UsageError(
            f"{escape_filename(str(program_path))}: its #! line ends in a carriage return; "
            "save the file with LF line endings"
        )
