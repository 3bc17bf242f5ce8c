"""The pdf.js adapter: `engine.mjs` under Node, through the JSON Lines protocol."""

import shutil
from pathlib import Path

import pdfprobe
from pdfprobe_pdfjs.install import INSTALL_DIRECTORY, NODE_INSTALL_HINT

_SCRIPT_PATH = Path(__file__).with_name("engine.mjs")
_MODULES_DIRECTORY = INSTALL_DIRECTORY / "node_modules"
_REQUIRED_PACKAGES = "pdfjs-dist", "@napi-rs/canvas"

_node_path = shutil.which("node")
if not _node_path:
    raise FileNotFoundError(f"node is not on the PATH; {NODE_INSTALL_HINT}")
if not all((_MODULES_DIRECTORY / package).is_dir() for package in _REQUIRED_PACKAGES):
    raise FileNotFoundError("pdf.js is not installed; run `pdfprobe-pdfjs-install`")

_program = pdfprobe.Program([_node_path, str(_SCRIPT_PATH), str(_MODULES_DIRECTORY / "pdfjs-dist")])

version = _program.version
fields = _program.fields
fingerprint = pdfprobe.fingerprint_of(_node_path, _SCRIPT_PATH, _MODULES_DIRECTORY)
parser = _program.parser
renderer = _program.renderer
text = _program.text
