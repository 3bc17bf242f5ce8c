"""Validation in the `layout` domain, and its use of the public API."""

import ast
import math

import pytest

import pdfprobe
from pdfprobe.probes.layout.signature import Settings, sign
from support import ROOT

MAX_OUTPUT_BYTES = 1000


@pytest.mark.parametrize(
    ("page", "expected_message"),
    [
        ("Seven", "not list"),
        ([["Seven", 1, 2, 3]], "left, top"),
        ([["Seven", "1", 2, 3, 4]], "left, top"),
        ([["Seven", math.nan, 2, 3, 4]], "not a place"),
    ],
)
def test_invalid_page_is_rejected_with_its_cause(page, expected_message):
    spool = pdfprobe.Spool(None, MAX_OUTPUT_BYTES, lambda: None)
    with pytest.raises((TypeError, ValueError), match=expected_message):
        sign(lambda *_: [page], b"", pdfprobe.Options(), spool)


@pytest.mark.parametrize("name", ["tolerance", "line_tolerance"])
def test_negative_tolerance_is_rejected(name):
    with pytest.raises(ValueError, match=f"^{name} must not be negative, got -1"):
        Settings(**{name: -1})


def test_package_uses_only_public_names():
    imported_modules, used_names = set(), set()
    for path in (ROOT / "probes/layout").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.ImportFrom(module=module):
                    assert module != "pdfprobe", "names must be looked up on use"
                    imported_modules.add(module)
                case ast.Import(names=aliases):
                    imported_modules.update(alias.name for alias in aliases)
                case ast.Attribute(value=ast.Name(id="pdfprobe"), attr=name):
                    used_names.add(name)
    project_modules = {name for name in imported_modules if name.startswith("pdfprobe")}
    own_modules = {name for name in project_modules if name.startswith("pdfprobe.probes.layout.")}
    assert project_modules - own_modules == {"pdfprobe"}
    assert {"judge_pages", "sign_json_pages"} <= used_names <= set(pdfprobe.__all__)
    for name in used_names:
        assert getattr(pdfprobe, name).__module__.startswith("pdfprobe.core.")
