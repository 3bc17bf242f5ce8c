"""Runs git against a remote, without its credentials in any process's arguments."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from pdfprobe.engines.versions.programs import run_program, split_credentials

# git passes a remote's URL to its transport program as an argument, so the URL cannot have them.
# `printf` is a shell builtin.
_CREDENTIAL_HELPER = (
    '!f() { test "$1" = get && printf "username=%s\\npassword=%s\\n" '
    '"$PDFPROBE_GIT_USERNAME" "$PDFPROBE_GIT_PASSWORD"; :; }; f'
)


class GitClient:
    """Runs git with the credentials of one remote."""

    def __init__(self, url: str):
        public_url, username, password = split_credentials(url)
        parts = urlsplit(public_url)
        self._variables = {"GIT_LFS_SKIP_SMUDGE": "1"}
        self._config = [("core.hooksPath", os.devnull)]
        if parts.scheme == "ssh" and username:
            public_url = public_url.replace("://", f"://{urlsplit(url).username}@", 1)
        elif username or password:
            self._add_credentials(f"credential.{parts.scheme}://{parts.netloc}", username, password)
        elif parts.scheme == "file":
            # The submodules of a local repository are often local too.
            self._config.append(("protocol.file.allow", "always"))
        self.url = public_url
        """The URL of the remote, without a password or token."""

    def run_command(self, *arguments: str | Path) -> str:
        """Run git with `arguments`, and return its stdout."""
        variables = dict(self._variables)
        user_entry_count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(self._config, user_entry_count):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        variables["GIT_CONFIG_COUNT"] = str(user_entry_count + len(self._config))
        return run_program("git", *arguments, variables=variables)

    def _add_credentials(self, section: str, username: str, password: str) -> None:
        self._variables |= {"PDFPROBE_GIT_USERNAME": username, "PDFPROBE_GIT_PASSWORD": password}
        # An empty helper disables the user's helpers, which would store the password. Without a
        # password they run first, because `username` may be a name rather than a token.
        self._config += (
            (f"{section}.helper", "") if password else (f"{section}.username", username),
            (f"{section}.helper", _CREDENTIAL_HELPER),
        )
