"""`exec:` engines, tested with one program that executes a script appended to each document."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, run_cli, write_file

PROGRAM = r"""
import base64, json, os, sys, time

def send_message(**message):
    print(json.dumps(message), flush=True)

def send_image(data):
    send_message(image=base64.b64encode(data).decode())

hello = {"name": "scripted", "version": "2.1", "domains": ["parser", "renderer", "text", "save"]}
if os.path.exists("fingerprint"):
    hello["fingerprint"] = open("fingerprint").read()
send_message(**hello)
request_line = sys.stdin.readline()
if not request_line:
    sys.exit()
request = json.loads(request_line)
pdf = base64.b64decode(request["pdf"])
with open("pids.log", "a") as log:
    print(os.getpid(), file=log)
exec(pdf.partition(b"%SCRIPT ")[2])
"""
PROGRAM_FILE = "name with spaces.py"
COMMAND = [sys.executable, "-IS", PROGRAM_FILE]
ENGINE_SPEC = f"exec:{shlex.join(COMMAND)}"
REPEATS = 2

SEND_PAGE = "send_message(page='a')"
SEND_DONE = "send_message(done=True)"


class Scenario(NamedTuple):
    script: str
    expected_status: str
    expected_message: str | None = None


SCENARIOS = {
    "warning": Scenario(
        f"print('careful', file=sys.stderr); print(); {SEND_PAGE}; {SEND_DONE}", "ok"
    ),
    "no_exit_after_done": Scenario(f"{SEND_PAGE}; {SEND_DONE}; time.sleep(99)", "ok"),
    "unstable": Scenario(f"send_message(page=str(os.getpid())); {SEND_DONE}", "unstable"),
    "unsupported": Scenario("send_message(unsupported='no XFA')", "unsupported", "no XFA"),
    "error": Scenario(f"{SEND_PAGE}; send_message(error='bad xref')", "error", "bad xref"),
    "log_on_stdout": Scenario(
        "print('Warning: odd font')", "error", "in the line 'Warning: odd font'"
    ),
    "wrong_kind": Scenario("send_message(answer={})", "error", "text expects page or done here"),
    "missing_done": Scenario(SEND_PAGE, "error", "ended without"),
    "no_pages": Scenario(SEND_DONE, "error", "no page"),
    "exit_code": Scenario("print('{\"page', end=''); sys.exit(3)", "crash", "exited with code 3"),
    "signal": Scenario("os.kill(os.getpid(), 11)", "crash", "killed by signal 11"),
    "memory_limit": Scenario(
        f"bytearray(1 << 30); {SEND_PAGE}; {SEND_DONE}", "crash", "exited with code 1"
    ),
    "output_limit": Scenario("while True: send_message(page='a' * 10**5)", "error", "--max-output"),
}


@pytest.fixture
def program_file(working_directory):
    return write_file(PROGRAM_FILE, PROGRAM)


def make_scripted_pdf(script):
    return simple_pdf() + b"%SCRIPT " + script.encode()


def get_observation(script, domain="text", engine_spec=ENGINE_SPEC, **options):
    report = pdfprobe.compare(
        make_scripted_pdf(script),
        engines=[engine_spec],
        domains=[domain],
        repeats=REPEATS,
        **options,
    )
    return report.domains[0].observations[0]


def read_logged_pids():
    return set(Path("pids.log").read_text().split())


def test_each_scenario_has_its_expected_status(program_file):
    for name, scenario in SCENARIOS.items():
        write_file(f"corpus/{name}.pdf", make_scripted_pdf(scenario.script))
    reports = []
    pdfprobe.sweep(
        "corpus",
        engines=[ENGINE_SPEC],
        domains=["text"],
        repeats=REPEATS,
        each=reports.append,
        max_memory="256M",
        max_output="1M",
    )
    observations = {
        Path(report.input.name).stem: report.domains[0].observations[0] for report in reports
    }
    assert {name: observation.status for name, observation in observations.items()} == {
        name: scenario.expected_status for name, scenario in SCENARIOS.items()
    }
    for name, scenario in SCENARIOS.items():
        if scenario.expected_message:
            assert scenario.expected_message in observations[name].error.message
    assert observations["warning"].warnings == ("careful",)
    assert [(engine.name, engine.version) for engine in reports[0].engines] == [("scripted", "2.1")]


def test_a_program_that_hangs_is_timed_out_and_killed(program_file):
    assert get_observation("time.sleep(99)", timeout=2).status == "timeout"
    assert not [pid for pid in read_logged_pids() if Path("/proc", pid).exists()]


def test_images_files_and_mappings_are_decoded(program_file):
    def call_domain(domain, script, *out):
        domain_function = getattr(pdfprobe.Program(COMMAND), domain)
        pdf = make_scripted_pdf(f"{script}; {SEND_DONE}")
        return domain_function(pdf, pdfprobe.Options(dpi=7), *out)

    [ppm_image] = call_domain("renderer", r"send_image(b'P6 1 1 255\n\1\2\3')")
    assert ppm_image.getpixel((0, 0)) == (1, 2, 3)
    ppm_image.save("page.png")
    [png_image] = call_domain("renderer", "send_image(open('page.png', 'rb').read())")
    assert png_image.getpixel((0, 0)) == (1, 2, 3)
    with pytest.raises(Exception, match="not a whole PNG or PPM"):
        call_domain("renderer", r"send_image(b'P6 2 1 255\n\1\2\3')")

    with open("saved", "wb") as out:
        call_domain("save", "send_message(bytes='JVA='); send_message(bytes='REY=')", out)
    assert Path("saved").read_bytes() == b"%PDF"

    assert call_domain("parser", "send_message(answer={'dpi': request['dpi']})") == {"dpi": 7}
    with pytest.raises(Exception, match="parser expects done here"):
        call_domain("parser", "send_message(answer={}); send_message(answer={})")
    with pytest.raises(Exception, match="before its answer"):
        call_domain("parser", "pass")


def test_the_password_is_passed_only_on_stdin(program_file, monkeypatch):
    monkeypatch.setenv("PDFPROBE_PASSWORD", "hunter2")
    script = f"""
if request['password'] == 'hunter2':
    send_message(answer={{'leaks': 'hunter2' in str([sys.argv, os.environ])}})
else:
    send_message(locked=True)
{SEND_DONE}
"""
    assert get_observation(script, "parser").summary == {"leaks": False}


def test_the_command_bypasses_the_shell_and_a_label_renames_the_engine(program_file):
    observation = get_observation(
        f"send_message(answer={{'arguments': sys.argv[1:]}}); {SEND_DONE}",
        "parser",
        engine_spec=f"label={ENGINE_SPEC} $HOME ; *",
    )
    assert observation.engine == "label"
    assert observation.summary == {"arguments": ["$HOME", ";", "*"]}


@pytest.mark.slow
def test_answers_are_cached_only_under_an_unchanged_fingerprint(program_file):
    def count_runs():
        write_file("pids.log", "")
        assert get_observation(f"{SEND_PAGE}; {SEND_DONE}", recheck=0).status == "ok"
        return len(read_logged_pids())

    # There is one run per repeat, and none for the warm-up.
    assert (count_runs(), count_runs()) == (REPEATS, REPEATS)
    write_file("fingerprint", "first")
    assert (count_runs(), count_runs()) == (REPEATS, 0)
    write_file("fingerprint", "second")
    assert count_runs() == REPEATS


def test_a_program_named_without_exec_gets_a_hint(working_directory):
    with pytest.raises(pdfprobe.UsageError, match="exec:COMMAND for a program"):
        pdfprobe.compare(simple_pdf(), engines=[write_file("engine.mjs", "")])


def test_a_configured_program_needs_an_explicit_config_and_runs_beside_it(working_directory):
    write_file(f"project/{PROGRAM_FILE}", PROGRAM)
    write_file("project/pdfprobe.toml", f'engines = ["{ENGINE_SPEC}"]\ndomains = ["text"]')
    pdf = make_scripted_pdf(f"{SEND_PAGE}; {SEND_DONE}")
    pdf_path = write_file(working_directory / "a.pdf", pdf)
    assert "runs code" in get_usage_error("compare", pdf_path, cwd="project")
    assert not Path("project/pids.log").exists()
    run_cli("compare", pdf_path, "--config", "project/pdfprobe.toml", expected_code=0)


@pytest.mark.parametrize(
    ("engine_spec", "expected_message"),
    [
        ("exec:", "needs a command"),
        ("exec:echo '", "no closing quotation"),
        ("exec:no-such-program", "cannot start 'no-such-program'"),
        ("exec:yes", "in the line 'y'"),
        ("exec:sh -c 'echo no module >&2; exit 4'", "code 4 before its first line: no module"),
        ("""exec:echo '{"name": "../a", "version": "1", "domains": []}'""", "'name' must fit"),
    ],
)
def test_a_program_without_a_valid_hello_is_a_usage_error(engine_spec, expected_message):
    with pytest.raises(pdfprobe.UsageError, match=expected_message):
        pdfprobe.compare(simple_pdf(), engines=[engine_spec])


@pytest.mark.parametrize("interpreter", ["/bin/sh", "/usr/bin/env sh"])
def test_script_with_a_crlf_shebang_is_a_usage_error(working_directory, interpreter):
    write_file("mine.sh", f"#!{interpreter}\r\nexit 0\r\n".encode()).chmod(0o755)
    with pytest.raises(pdfprobe.UsageError, match="save the file with LF line endings"):
        pdfprobe.compare(simple_pdf(), engines=["exec:./mine.sh"])
