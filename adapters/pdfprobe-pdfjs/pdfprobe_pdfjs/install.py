"""`pdfprobe-pdfjs-install`: installs pdf.js with npm. Nothing else in this package downloads."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

DEFAULT_VERSION = "6.5.438"
INSTALL_DIRECTORY = Path(
    os.environ.get("PDFPROBE_PDFJS_HOME") or f"{sys.prefix}/share/pdfprobe-pdfjs"
).absolute()
NODE_INSTALL_HINT = "install Node 26 or later, from nodejs.org or with `brew install node`"

_NPM_OPTIONS = (
    "--no-audit",
    "--no-fund",
    "--no-package-lock",
    "--ignore-scripts",
    "--engine-strict",
    "--include=optional",  # The canvas is an optional dependency.
    "--save-exact",
)


def main() -> None:
    """Install the version given on the command line, and exit with npm's exit code."""
    parser = argparse.ArgumentParser(
        description=f"Install pdfjs-dist with npm into {INSTALL_DIRECTORY} (PDFPROBE_PDFJS_HOME)."
    )
    parser.add_argument("version", nargs="?", default=DEFAULT_VERSION, help="default: %(default)s")
    package = f"pdfjs-dist@{parser.parse_args().version}"
    npm_path = shutil.which("npm")
    if not npm_path:
        sys.exit(f"npm is not on the PATH; {NODE_INSTALL_HINT}")
    print(f"Installing {package} into {INSTALL_DIRECTORY}", flush=True)
    sys.exit(
        subprocess.call(
            [npm_path, "install", "--prefix", INSTALL_DIRECTORY, *_NPM_OPTIONS, package]
        )
    )
