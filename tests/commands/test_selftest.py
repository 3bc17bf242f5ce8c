"""The `selftest` command."""

from support import run_cli, write_file


def get_untriggered_alarms(*options, expected_code):
    result = run_cli("selftest", "--format", "json", *options, expected_code=expected_code)
    checks = result.json["checks"]
    assert len(checks) > 9
    return [check["alarm"] for check in checks if not check["fired"]]


def test_default_rules_trigger_every_alarm_except_the_control(working_directory, private_cache):
    assert get_untriggered_alarms(expected_code=0) == ["control"]
    assert [*working_directory.iterdir(), *private_cache.iterdir()] == []


def test_configured_page_limit_does_not_fail_the_selftest(working_directory):
    write_file("pdfprobe.toml", "max-pages = 1")
    assert get_untriggered_alarms(expected_code=0) == ["control"]


def test_rules_that_suppress_an_alarm_are_reported(working_directory):
    rules = """
        drift_permille = 1000
        [parser]
        ignore = ["/pages"]
        [renderer]
        allow = ["marks"]
        [text]
        max_characters = 20
    """
    alarms = get_untriggered_alarms("--rules", write_file("rules.toml", rules), expected_code=1)
    assert alarms == ["control", "parser", "renderer", "text", "distribution_drift"]
