"""Engine settings: their syntax, their validation, and their way to the library's calls."""

import pytest

import pdfprobe
from pdfprobe.commands.reduce.library_calls import generate_library_calls
from pdfprobe.commands.session import Session
from pdfprobe.core.config.engine_settings import format_settings, parse_settings, split_engine_name
from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.registry import Registry
from pdfprobe.core.plugins.setting_types import SettingError, distribute_settings
from pdfprobe.engines.specs import describe_custom_code, resolve_engine_spec, split_settings
from support import write_file

GLUED_WORDS = "builtin:text-glued-words.pdf"
TUNED = "pdfplumber[x_tolerance=1]"


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("pypdf", ("pypdf", "")),
        ("pypdf[b = 1_0, a='x',]", ("pypdf", "[a=x,b=10]")),
        ("pypdf[a=true]==5.9.0", ("pypdf==5.9.0", "[a=true]")),
        ("pypdf==5.9.0[a=true]", ("pypdf==5.9.0", "[a=true]")),
        ("pypdf[a=1]@../pypdf", ("pypdf@../pypdf", "[a=1]")),
        ('mine.py[a="x,[b=1]"]', ("mine.py", '[a="x,[b=1]"]')),
        ('mine.py[a="1",b=two words]', ("mine.py", '[a="1",b="two words"]')),
        ("exec:sh a.sh [a=1.50]", ("exec:sh a.sh", "[a=1.5]")),
        ("exec:sh a.sh 'div[a=b]'", ("exec:sh a.sh 'div[a=b]'", "")),
    ],
)
def test_split_settings_returns_canonical_text(spec, expected):
    assert split_settings(spec) == expected


@pytest.mark.parametrize(
    "value", [True, 0, -1.5, 1e30, "", "true", "1", "2020-01-01", "a\n\x1b\x7f\"'\\],é", "#"]
)
def test_stored_name_gives_the_same_value_again(value):
    name, text = split_engine_name("mine" + format_settings({"key": value}))
    parsed_value = parse_settings(text)["key"]
    assert (name, parsed_value, type(parsed_value)) == ("mine", value, type(value))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("pypdf[crypto]", "expected NAME"),
        ("pypdf[a=1", "expected NAME"),
        ("pypdf[a=1,a=2]", "given twice"),
        ("pypdf[a=]", "has no value"),
        ("pypdf[a=nan]", "finite"),
        ('pypdf[a="x]', "not a valid TOML string"),
    ],
)
def test_invalid_syntax_is_a_usage_error(spec, message):
    with pytest.raises(UsageError, match=message):
        resolve_engine_spec(spec, Registry())


def test_settings_select_no_custom_code():
    assert describe_custom_code(TUNED) is None
    assert describe_custom_code("mine.py[a=1]") == "runs code"


def test_each_domain_gets_only_its_own_keys():
    types_by_domain = {"text": {"sort": bool, "gap": "number"}, "save": {"mode": ("a", "b")}}
    assert distribute_settings({"gap": 1, "mode": "a"}, types_by_domain) == {
        "text": {"gap": 1},
        "save": {"mode": "a"},
    }
    for settings in {"sort": "False"}, {"gap": True}, {"mode": "c"}, {"srot": True}:
        with pytest.raises(SettingError):
            distribute_settings(settings, types_by_domain)


def test_unknown_key_is_a_usage_error():
    with pytest.raises(UsageError, match="did you mean 'x_tolerance'"):
        pdfprobe.compare(GLUED_WORDS, engines=["pdfplumber[x_tolerence=1]"], domains=["text"])


def test_library_calls_of_a_script_have_the_settings():
    body = generate_library_calls("pypdf", "text", 96, {"strict": True, "space_width": 9})
    assert "(pdf), strict=True)" in body
    assert "extract_text(space_width=9)" in body


def test_baseline_and_replay_select_the_stored_settings(working_directory):
    options = {"domains": ["text"], "repeats": 2}
    engines = [TUNED, "pdfplumber", "pdfium"]
    first = pdfprobe.sweep(GLUED_WORDS, engines=engines, out="out", baseline="b.json", **options)
    # Only the default variant glues the words.
    assert first.clusters[0].example.pairs == ((TUNED, "pdfplumber"), ("pdfplumber", "pdfium"))
    assert pdfprobe.sweep(GLUED_WORDS, baseline="b.json", **options).digest == first.digest
    assert pdfprobe.replay("out", GLUED_WORDS).passed


def test_stored_name_cannot_select_an_adapter_file(working_directory):
    write_file("mine.py", "")
    with pytest.raises(UsageError, match="not installed"):
        Session({}).require_registered_engines(["mine.py[a=1]"], "baseline")


def test_file_and_program_without_a_declaration_get_every_setting(working_directory):
    write_file("mine.py", "def text(pdf, options): raise ValueError(options.settings)")
    program = r"""
        echo '{"name": "tool", "version": "1", "domains": ["text"]}'
        sed -n 's/.*"settings": {"a": \([^}]*\)}.*/{"error": "\1"}/p'
    """
    write_file("tool.sh", program)
    engines = ["mine.py[a=1.5,b=x]", "exec:sh tool.sh[a=true]"]
    report = pdfprobe.compare(GLUED_WORDS, engines=engines, domains=["text"], repeats=2)
    assert {side.engine: side.error.message for side in report.domains[0].observations} == {
        "mine[a=1.5,b=x]": "{'a': 1.5, 'b': 'x'}",
        "tool[a=true]": "true",
    }


def test_reference_engine_reads_with_default_settings():
    engines = ["pypdf", "pymupdf[annots=false]"]
    report = pdfprobe.compare(GLUED_WORDS, engines=engines, domains=["save"], repeats=2)
    round_trips = report.domains[0].round_trips
    assert {trip.referee for trip in round_trips if trip.engine == "pypdf"} == {"pymupdf"}
