"""The `engines check` command and `check_adapter`."""

import textwrap

import pytest

from pdfprobe import check_adapter
from pdfprobe.commands.engines.check_command import check_engine
from pdfprobe.commands.engines.checks import COMMON_CHECKS, PROFILES
from pdfprobe.commands.session import Session
from support import get_usage_error, run_cli, write_file

ADAPTER_IMPORTS = """
import dataclasses, io, os, time
import pdfprobe
from PIL import Image, ImageChops, ImageOps
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pdfium.layout import layout as extract_layout
"""

# Each adapter's source, with one fault per domain, and exactly the checks that it must fail.
FAULTY_ADAPTERS = {
    "types": (
        """
        def parser(pdf, options): return [4]
        def renderer(pdf, options): yield b"pixels"
        def text(pdf, options): return "every page at once"
        def save(pdf, options, out): raise pdfprobe.Unsupported
        def layout(pdf, options): yield ["word"]
        """,
        {domain: ["answer"] for domain in ("parser", "renderer", "text", "save", "layout")},
    ),
    "dimensions": (
        """
        def parser(pdf, options): return pdfium.parser(pdf, options) | {"objects": "many"}
        def renderer(pdf, options):
            return pdfium.renderer(pdf, dataclasses.replace(options, dpi=72))
        def text(pdf, options):
            return list(pdfium.text(pdf, pdfprobe.Options(password=options.password)))[:3]
        def save(pdf, options, out):
            pdfium.parser(pdf, options)
            out.write(b"%PDF-1.7")
        def layout(pdf, options):
            for page in extract_layout(pdf, options):
                yield [
                    [word, left, 200 - bottom, right, 200 - top]
                    for word, left, top, right, bottom in page
                ]
        """,
        {
            "parser": ["field types"],
            "renderer": ["size"],
            "text": ["page count"],
            "save": ["round trip", "password"],
            "layout": ["boxes"],
        },
    ),
    "values": (
        """
        def parser(pdf, options): return pdfium.parser(pdf, options) | {"annotations": 0}
        def renderer(pdf, options):
            for image in pdfium.renderer(pdf, options):
                yield Image.merge("RGB", image.convert("RGB").split()[::-1])
        def text(pdf, options):
            return (page.encode().decode("latin-1") for page in pdfium.text(pdf, options))
        def signature(pdf, options):
            pdfium.parser(pdf, options)
            return {"checked": int(time.time())}
        def conformance(pdf, options):
            pdfium.parser(pdf, options)
            return {"rules": list(set("abcdefgh"))}
        """,
        {
            "parser": ["field values"],
            "renderer": ["colour order"],
            "text": ["words"],
            "signature": ["stability"],
            "conformance": ["stability"],
        },
    ),
    "options": (
        """
        def parser(pdf, options):
            return {"pages": len(list(pdfium.text(pdf, options)))}
        def renderer(pdf, options): return map(ImageOps.flip, pdfium.renderer(pdf, options))
        def text(pdf, options):
            return pdfium.text(pdf, dataclasses.replace(options, password=None))
        def layout(pdf, options):
            return list(extract_layout(pdf, options))[:options.max_pages and options.max_pages - 1]
        def signature(pdf, options):
            try: return pdfium.parser(pdf, options)
            except pdfprobe.PasswordError: return {"signatures": 0}
        """,
        {
            "parser": ["max_pages"],
            "renderer": ["row order", "colour order"],
            "text": ["password"],
            "layout": ["max_pages"],
            "signature": ["password"],
        },
    ),
    "junk": (
        """
        def parser(pdf, options):
            return pdfium.parser(pdf, options) if b"xref" in pdf else os.abort()
        def text(pdf, options): return pdfium.text(pdf, options) if b"%PDF" in pdf else [""]
        def renderer(pdf, options):
            for image in pdfium.renderer(pdf.replace(b"/CropBox", b"/CropBog"), options):
                image = image.convert("RGB")
                white = image.convert("L").point(lambda level: 255 * (level == 255))
                image.paste("grey", mask=white)
                yield image
        """,
        {"parser": ["junk"], "text": ["junk"], "renderer": ["displayed page", "paper"]},
    ),
    "empty_answers": (
        """
        def count_pages(pdf, options): return len(list(pdfium.text(pdf, options)))
        def tables(pdf, options): return [[]] * count_pages(pdf, options)
        def images(pdf, options): return [[]] * count_pages(pdf, options)
        def signature(pdf, options):
            count_pages(pdf, options)
            return {"format": "signature.v1", "signatures": []}
        def conformance(pdf, options):
            count_pages(pdf, options)
            return {"format": "conformance.v1", "claims": [], "profiles": {}}
        """,
        {
            "tables": ["cells"],
            "images": ["pixels", "drawn images", "masks"],
            "signature": ["signatures", "tampering"],
            "conformance": ["claims", "rules"],
        },
    ),
    "no_domains": ("def render(pdf, options): pass", {"adapter": ["names", "domains"]}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTY_ADAPTERS)
def test_faulty_adapter_fails_exactly_the_expected_checks(working_directory, name):
    source, expected = FAULTY_ADAPTERS[name]
    write_file("broken.py", ADAPTER_IMPORTS + textwrap.dedent(source))
    report = check_engine(Session({}), "broken.py")
    failed_checks = {}
    for result in report.checks:
        if result.outcome == "failed":
            assert result.problem in str(report)
            assert result.advice in str(report)
            failed_checks.setdefault(result.domain, []).append(result.check)
    assert failed_checks == expected
    assert not report.passed


def test_every_check_has_a_faulty_adapter():
    covered_checks = set()
    for _, expected in FAULTY_ADAPTERS.values():
        covered_checks.update(*expected.values())
    checks = set(COMMON_CHECKS).union(*(profile.checks for profile in PROFILES.values()))
    assert covered_checks == {check.name for check in checks} | {"answer", "domains", "names"}


@pytest.mark.parametrize("engine", ["pdfium", "pdfplumber", "pymupdf", "pypdf"])
def test_builtin_engine_passes_every_check(engine):
    assert {result.outcome for result in check_adapter(engine).checks} == {"passed"}


def test_failed_check_exits_1_and_check_adapter_raises(working_directory):
    write_file("unpaged.py", "def text(pdf, options): return 'all'")
    report = run_cli("engines", "check", "unpaged.py", "--format", "json", expected_code=1).json
    assert report["checks"][0]["problem"] == "TypeError: expected one str per page, got str"
    with pytest.raises(AssertionError, match="Yield one str for each page"):
        check_adapter(working_directory / "unpaged.py")


def test_adapter_that_declines_every_document_fails(working_directory):
    source = "def signature(pdf, options): raise pdfprobe.Unsupported('unsigned')"
    write_file("declining.py", ADAPTER_IMPORTS + source)
    output = run_cli("engines", "check", "declining.py", expected_code=1).out
    assert "declined  signature  answer: unsigned" in output


def test_unsupported_domain_is_a_usage_error():
    assert "no domain 'renderer'" in get_usage_error("engines", "check", "pypdf", "-d", "renderer")
