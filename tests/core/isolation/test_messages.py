import pytest

from pdfprobe.core.isolation import messages

CONFIG = messages.ServerConfig(
    task_module="package.task",
    task_arguments={"path": "not UTF-8: \udcff"},
    max_memory=1 << 30,
    temporary_directory="/tmp/pdfprobe",
    use_fork=True,
    clock_offset_seconds=0,
    startup_mode=messages.StartupMode.COLD,
)


@pytest.mark.parametrize(
    "message",
    [
        CONFIG,
        messages.StartRun(
            run_id=1,
            temporary_directory="/tmp",
            environment_changes={"A": None},
            request_json='{\n"password": "\\n"}',
        ),
        messages.KillRun(run_id=1),
        messages.Shutdown(),
        messages.TaskLoaded(),
        messages.ServerReady(accesses={"module_files": ["/site/library.py"]}),
        messages.RunExited(run_id=1, exit_code=-9, peak_memory=1 << 20),
        messages.TaskReturned(value=None, accesses={}),
        messages.TaskRaised(error_type="KeyError", error_message="two\nlines", accesses={}),
        messages.SpoolFailed(reason="no space left"),
    ],
    ids=lambda message: type(message).__name__,
)
def test_a_message_round_trips_as_one_line(message):
    [line] = messages.encode_message(message).splitlines()
    assert messages.decode_message(line) == message


def test_the_startup_mode_is_decoded_as_an_enum_member():
    decoded = messages.decode_message(messages.encode_message(CONFIG))
    assert decoded.startup_mode is messages.StartupMode.COLD


@pytest.mark.parametrize("line", [b"", b"\n\n", b'\n["TaskReturned", {"value": '])
def test_an_incomplete_message_raises_value_error(line):
    with pytest.raises(ValueError, match="Expecting"):
        messages.decode_message(line)
