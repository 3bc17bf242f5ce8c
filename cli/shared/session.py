"""The session in which a command runs its engines."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from pdfprobe.cli.shared.console import print_notice, redirect_stdout_to_stderr
from pdfprobe.cli.shared.garbage_collection import resume_collection

if TYPE_CHECKING:
    from pdfprobe.commands.session import Session


@contextlib.contextmanager
def open_session(options: Mapping[str, Any]) -> Iterator[Session]:
    """Yield a session for `options`, with defaults from `--config` or the nearest config file.

    Inside the block, `sys.stdout` is stderr.
    """
    from pdfprobe.cli.shared.progress import ConsoleListener
    from pdfprobe.commands.config_file import find_config
    from pdfprobe.commands.options import ProbeOptions
    from pdfprobe.commands.session import Session

    warnings.showwarning = _print_warning
    config_path = options.get("config") or find_config()
    probe_options = cast(ProbeOptions, {**options, "config": config_path})
    with redirect_stdout_to_stderr(), contextlib.closing(ConsoleListener()) as listener:
        session = Session(probe_options, listener, keeps_servers=False)
        # From here on, a cycle can hold a whole document.
        resume_collection()
        yield session


def _print_warning(message: Warning | str, *_args: object, **_kwargs: object) -> None:
    print_notice(str(message))
