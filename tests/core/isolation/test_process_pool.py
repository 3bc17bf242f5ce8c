"""A fault in an adapter fails one observation and nothing else, with or without `fork`."""

import os
import signal
import subprocess
import sys
import uuid
from typing import NamedTuple

import pytest

from pdfprobe.core.isolation.process_result import describe_exit_code
from support import COMMAND, CommandResult, run_cli, validate_schema, write_file
from support.processes import find_marked_processes, wait_until
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf, read_reports

FAULTY_ADAPTER = """
import ctypes, os, re, subprocess, sys, time

def text(pdf, options):
    match = re.search(rb"fault: (\\w+)", pdf)
    return globals()[match[1].decode() if match else "return_text"]()

def return_text():
    return ["the same words"]

def raise_error():
    raise KeyError(f"no {object()} in {os.path.abspath(__file__)}")

def sleep_forever():
    time.sleep(600)

def yield_pages_slowly():
    for _ in range(4):
        time.sleep(1)
        yield "the same words"

def cause_segfault():
    ctypes.string_at(0)

def call_os_exit():
    os._exit(0)

def call_sys_exit():
    sys.exit(0)

def exhaust_memory():
    buffers = []
    while True:
        buffers.append(bytearray(20 << 20))

def print_to_stdout():
    print("{not json")
    os.write(1, b"\\xff\\x1b[2J\\n")
    return return_text()

def leak_child():
    subprocess.Popen(["sleep", "600"])
    return return_text()

def leak_daemon():
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    return return_text()

def return_bytes_page():
    return [b"bytes"]

def return_string():
    return "the same words"

def return_no_pages():
    return []

def yield_pages_forever():
    while True:
        yield "words " * 1000

def increment_counter(name):
    with open(os.path.join(os.path.dirname(__file__), name), "ab", buffering=0) as counter:
        counter.write(b".")
        return counter.tell()

def differ_on_third_run():
    return ["other words"] if increment_counter("differ") == 3 else return_text()

def fail_on_third_run():
    return raise_error() if increment_counter("fail") == 3 else return_text()

def return_set_order():
    return [" ".join(set("abcdefghijklmnopqrstuvwxyz"))]

CALLS = []
def mutate_global_state():
    CALLS.append(1)
    return return_text() * len(CALLS)
"""
SLOW_PAGE_COUNT = 4
INTERRUPTED_EXIT_CODE = 130

# The status, the verdict and the error type for each function of FAULTY_ADAPTER.
EXPECTED_BY_FAULT = {
    "return_text": ("ok", "identical", None),
    "raise_error": ("error", "error", "KeyError"),
    "sleep_forever": ("timeout", "error", "Timeout"),
    "yield_pages_slowly": ("ok", "identical", None),
    "cause_segfault": ("crash", "error", "Crash"),
    "call_os_exit": ("crash", "error", "Crash"),
    "call_sys_exit": ("error", "error", "SystemExit"),
    "exhaust_memory": ("error", "error", "MemoryError"),
    "print_to_stdout": ("ok", "identical", None),
    "leak_child": ("ok", "identical", None),
    "leak_daemon": ("ok", "identical", None),
    "return_bytes_page": ("error", "error", "TypeError"),
    "return_string": ("error", "error", "TypeError"),
    "return_no_pages": ("error", "error", "NoPages"),
    "yield_pages_forever": ("error", "error", "OutputLimit"),
    "differ_on_third_run": ("unstable", "unstable", None),
    "fail_on_third_run": ("error", "error", "KeyError"),
    "return_set_order": ("unstable", "unstable", None),
    "mutate_global_state": ("ok", "identical", None),
}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lists processes in /proc")


class FaultSweep(NamedTuple):
    command_result: CommandResult
    reports: dict
    leaked_pids: list


@pytest.fixture(scope="module", params=["", "1"], ids=["fork", "spawn"])
def no_fork(request):
    """Return a value for PDFPROBE_NO_FORK."""
    return request.param


@pytest.fixture(scope="module")
def fault_sweep(no_fork, tmp_path_factory):
    """Sweep one document per fault with the faulty adapter and a correct one."""
    directory = tmp_path_factory.mktemp("faults")
    process_marker = uuid.uuid4().hex
    documents = {fault: make_stub_pdf(fault=fault) for fault in EXPECTED_BY_FAULT}
    documents["yield_pages_slowly"] = make_stub_pdf(
        fault="yield_pages_slowly", all="|".join(["the same words"] * SLOW_PAGE_COUNT)
    )
    command_result = run_cli(
        "sweep",
        make_stub_corpus(directory / "corpus", **documents),
        *("-e", write_file(directory / "faulty.py", FAULTY_ADAPTER)),
        *make_stub_engines(directory, "correct"),
        *("--timeout", 3, "--max-memory", "200M", "--max-output", "1M", "--jobs", 6),
        *("--no-cache", "--format", "json", "--out", directory / "out"),
        env={"PDFPROBE_NO_FORK": no_fork, "TEST_MARK": process_marker},
        expected_code=1,
    )
    return FaultSweep(
        command_result, read_reports(directory / "out"), find_marked_processes(process_marker)
    )


def get_first_observation(report):
    return report["domains"][0]["observations"][0]


@pytest.mark.parametrize("fault", EXPECTED_BY_FAULT)
def test_a_fault_affects_one_observation_with_the_expected_status(fault_sweep, fault):
    report = fault_sweep.reports[f"{fault}.pdf"]
    validate_schema("differential.v1", report)
    [domain] = report["domains"]
    faulty_observation, correct_observation = domain["observations"]
    error_type = faulty_observation.get("error", {}).get("type")
    assert (faulty_observation["status"], domain["verdict"], error_type) == EXPECTED_BY_FAULT[fault]
    assert correct_observation["status"] == "ok"


def test_stdout_stays_valid_json_and_counts_every_document(fault_sweep):
    summary = fault_sweep.command_result.json
    validate_schema("sweep.v1", summary)
    assert summary["compared"] == len(EXPECTED_BY_FAULT)


def test_printed_output_is_recorded_as_warnings(fault_sweep):
    observation = get_first_observation(fault_sweep.reports["print_to_stdout.pdf"])
    assert "{not json" in observation["warnings"]


def test_a_failure_on_some_repeats_is_both_an_error_and_unstable(fault_sweep):
    report = fault_sweep.reports["fail_on_third_run.pdf"]
    assert report["errors"] == report["unstable"] == report["differing"] == ["text"]


def test_addresses_and_paths_are_removed_from_error_messages(fault_sweep):
    observation = get_first_observation(fault_sweep.reports["raise_error.pdf"])
    assert observation["error"]["message"] == "'no <object object at <address>> in <path>'"
    assert observation["signature"].startswith("error:KeyError:")


def test_no_process_outlives_the_sweep(fault_sweep):
    assert fault_sweep.leaked_pids == []


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("hang_stage", ["run", "import"])
def test_no_process_or_file_outlives_a_killed_command(
    working_directory, no_fork, signal_number, hang_stage
):
    adapter_source = f"""
        import pathlib, subprocess, time
        def sleep_forever():
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            pathlib.Path(__file__).with_name("hanging").touch()
            time.sleep(600)
        def text(pdf, options):
            return sleep_forever() if b"real" in pdf else ["warm"]
        {"sleep_forever()" if hang_stage == "import" else ""}
    """
    process_marker = uuid.uuid4().hex
    temporary_directory = working_directory / "tmp"
    temporary_directory.mkdir()
    pdf_path = write_file("a.pdf", make_stub_pdf(all="real"))
    adapter_path = write_file("hanging_adapter.py", adapter_source)
    variables = {
        "TEST_MARK": process_marker,
        "PDFPROBE_NO_FORK": no_fork,
        "TMPDIR": str(temporary_directory),
    }
    process = subprocess.Popen(
        [*COMMAND, "compare", pdf_path, "-e", adapter_path, "-d", "text", "--out", "out"],
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def is_cleaned_up():
        return not find_marked_processes(process_marker) and not any(temporary_directory.iterdir())

    wait_until((working_directory / "hanging").exists)
    process.send_signal(signal_number)
    _, stderr = process.communicate(timeout=60)
    wait_until(is_cleaned_up, 20)
    assert not (working_directory / "out").exists()
    if signal_number == signal.SIGINT:
        assert process.returncode == INTERRUPTED_EXIT_CODE
        assert stderr.decode().strip() == "pdfprobe: error: interrupted"


def test_an_adapter_that_crashes_in_the_warm_up_runs_on_a_cold_server(working_directory):
    adapter_source = """
        import os
        def text(pdf, options):
            return ["the same words"] if b"all:" in pdf else os._exit(3)
    """
    run_cli(
        *("compare", write_file("a.pdf", make_stub_pdf(all="the same words"))),
        *("-e", write_file("crashing.py", adapter_source)),
        *make_stub_engines(working_directory, "correct"),
        expected_code=0,
    )


def test_an_adapter_that_kills_its_server_is_a_crash_and_the_sweep_continues(working_directory):
    adapter_source = """
        import os, signal, time
        def text(pdf, options):
            if b"kill" in pdf:
                os.kill(os.getppid(), signal.SIGKILL)
                time.sleep(600)
            return ["the same words"]
    """
    corpus_directory = make_stub_corpus(
        working_directory / "corpus", a=make_stub_pdf(fault="kill"), b=make_stub_pdf()
    )
    run_cli(
        *("sweep", corpus_directory, "-e", write_file("kill_server.py", adapter_source)),
        *make_stub_engines(working_directory, "correct"),
        *("--jobs", 1, "--out", "out"),
        expected_code=1,
    )
    reports = read_reports(working_directory / "out")
    assert get_first_observation(reports["a.pdf"])["status"] == "crash"
    assert reports["b.pdf"]["equal"]


def test_a_single_job_runs_in_domain_order_and_then_in_engine_order(working_directory):
    adapter_source = """
        def log_call(pdf, domain):
            if b"real" in pdf:
                with open("calls.log", "a") as log:
                    print(domain, NAME, file=log)
        def parser(pdf, options):
            log_call(pdf, "parser")
            return {"pages": 1}
        def text(pdf, options):
            log_call(pdf, "text")
            return ["words"]
    """
    for name in "ab":
        write_file(f"{name}.py", f"{adapter_source}\n        NAME = {name!r}")
    report = run_cli(
        *("compare", write_file("a.pdf", make_stub_pdf(all="real")), "-e", "b.py", "-e", "a.py"),
        *("-d", "text", "-d", "parser", "-d", "text", "--jobs", 1, "--repeats", 2),
        *("--format", "json"),
        expected_code=0,
    ).json
    assert report["compared"] == ["parser", "text"]
    assert [engine["name"] for engine in report["engines"]] == ["b", "a"]
    expected_calls = [f"{domain} {name}" for domain in ("parser", "text") for name in "bbaa"]
    assert (working_directory / "calls.log").read_text().splitlines() == expected_calls


@pytest.mark.parametrize(
    ("exit_code", "expected"),
    [
        (0, "exited with code 0 and no answer"),
        (3, "exited with code 3 and no answer"),
        (-signal.SIGSEGV, "killed by SIGSEGV"),
        (-signal.SIGABRT, "killed by SIGABRT"),
        (-40, "killed by signal 40"),
    ],
)
def test_describe_exit_code(exit_code, expected):
    assert describe_exit_code(exit_code) == expected
