import dataclasses
import json
import pickle
import random
from functools import partial

import jsonschema
import pytest

from pdfprobe.commands.rules import TopLevelRules
from pdfprobe.core.config import rules as rules_module
from pdfprobe.core.config.rules import build_settings
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.thresholds import Thresholds, find_threshold_violations
from pdfprobe.core.plugins.domain_spec import DomainCatalog, DomainSpec
from pdfprobe.probes.plugin import pdfprobe_domains
from pdfprobe.probes.save import signature as save


@dataclasses.dataclass(frozen=True)
class InkSettings:
    blur: float = 1
    window: int = 16

    def __post_init__(self):
        if self.window < 1:
            raise ValueError("window must be at least 1")


def make_domain(name, **members):
    return DomainSpec(name=name, module=name, judge_module=name, sign=print, **members)


INK = make_domain("ink", settings_type=InkSettings, kinds={"smudge": "", "blot": ""})
DOMAINS = {**DomainCatalog(pdfprobe_domains()), "ink": INK, "bare": make_domain("bare")}
load_rules = partial(rules_module.load_rules, top_level_type=TopLevelRules)
build_rules_schema = partial(rules_module.build_rules_schema, top_level_type=TopLevelRules)

TOML = """\
details = 10

[[fields]]
path = "/objects"
kind = "number"
rel_tolerance = "0.05"

[thresholds]
different = 2

[parser]
ignore = ["/info/ModDate"]

[ink]
allow = ["smudge", "page_count"]
blur = 0.5
"""
JSON = """{"$schema": "rules.json", "ink": {"blur": 0.50, "allow": ["page_count", "smudge"]},
"thresholds": {"different": 2, "errors": 0}, "details": 10, "parser": {"ignore": ["/info/ModDate"]},
"fields": [{"rel_tolerance": "0.05", "path": "/objects", "kind": "number"}]}"""


@pytest.fixture
def load_file(tmp_path):
    def load_file(content, name="rules.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_rules(tmp_path / name, DOMAINS)

    return load_file


def test_defaults():
    rules = load_rules(None, DOMAINS)
    assert (rules.top_level.fields, rules.top_level.details, rules.top_level.drift_permille) == (
        (),
        128,
        5,
    )
    assert rules.top_level.thresholds == Thresholds(
        errors=0, unstable=0, different=0, minimum_compared=1
    )
    assert rules.get_table("ink") == {"allow": [], "fail": [], "blur": 1.0, "window": 16}


def test_toml_and_json_spell_the_same_rules(load_file):
    record = load_file(TOML).get_record(DOMAINS, False)
    assert load_file(JSON, "rules.json").get_record(reversed(DOMAINS), False) == record
    assert load_file("\ufeff" + TOML.replace("\n", "\r\n")).get_record(DOMAINS, False) == record
    assert (
        load_file(TOML.replace("0.5\n", "0.6\n")).get_record(DOMAINS, False).sha256 != record.sha256
    )


@pytest.mark.parametrize("content", [TOML, ""])
def test_the_recorded_rules_load_back_and_fit_the_schema(load_file, content):
    record = load_file(content).get_record(DOMAINS, True)
    assert load_file(json.dumps(record.values), "again.json").get_record(DOMAINS, True) == record
    jsonschema.validate(record.values, build_rules_schema(DOMAINS))


def test_settings_reach_the_judge(load_file):
    rules = pickle.loads(pickle.dumps(load_file(TOML)))
    assert build_settings(INK, rules.get_table("ink")) == InkSettings(blur=0.5)
    assert build_settings(DOMAINS["save"], rules.get_table("save")) == save.Settings()
    assert build_settings(DOMAINS["bare"], rules.get_table("bare")) is None


def test_a_domain_without_a_table_is_not_imported():
    class Lazy(dict):
        def __getitem__(self, name):
            looked_up.append(name)
            return super().__getitem__(name)

    looked_up = []
    load_rules({"ink": {}}, Lazy(DOMAINS)).get_record(["ink", "save"], False)
    assert looked_up == ["ink", "save"]


def test_a_domain_that_declares_no_kinds_may_name_any():
    assert load_rules({"bare": {"allow": ["own"]}}, DOMAINS).get_table("bare")["allow"] == ["own"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"detail": 1}, "unknown key 'detail'; did you mean 'details'"),
        ({"rendrer": {}}, "did you mean 'renderer'"),
        ({"thresholds": {"error": 1}}, "'error' in `thresholds`; did you mean 'errors'"),
        ({"fields": [{"path": "/a", "abs_tol": "1"}]}, "in `fields[0]`; did you mean 'abs_toler"),
        ({"fields": [{"path": "/a", "abs_tolerance": 0.01}]}, 'write "0.01" in quotes'),
        ({"fields": [{"path": "a"}]}, "fields[0]"),
        ({"fields": [{"path": "/a", "kind": "fuzzy"}]}, "fuzzy"),
        ({"fields": [{"path": "/a"}] * 129}, "128"),
        ({"details": 10_001}, "details"),
        ({"details": True}, "details"),
        ({"drift_permille": 1001}, "drift_permille"),
        ({"thresholds": {"minimum_compared": 0}}, "minimum_compared"),
        ({"thresholds": {"errors": -1}}, "errors"),
        ({"ink": {"windows": 1}}, "did you mean 'window'"),
        ({"ink": {"allow": ["smuge"]}}, "unknown kind 'smuge' in `ink.allow`; did you mean"),
        ({"ink": {"allow": "smudge"}}, "allow"),
        ({"ink": []}, "`ink` must be a table"),
    ],
)
def test_the_reader_and_the_schema_reject_the_same_mistakes(rules, message):
    with pytest.raises(UsageError) as error_info:
        load_rules(rules, DOMAINS)
    assert message in str(error_info.value)
    assert not jsonschema.Draft202012Validator(build_rules_schema(DOMAINS)).is_valid(rules)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("[ink]\nwindow = 0", "r.toml", "window must be at least 1"),
        ("[ink]\nblur = nan", "r.toml", "finite"),
        ("[ink]\nallow = ['blot']\nfail = ['blot']", "r.toml", "in both"),
        ("[parser]\nignore = ['']", "r.toml", "nothing to compare"),
        ("details = ", "r.toml", "r.toml: "),
        ("[]", "r.json", "must be a table"),
        ('{"details": 1, "details": 2}', "r.json", "twice"),
        ('{"fields": [{"path": "/\\ud800"}]}', "r.json", "surrogate"),
        ('{"ink": {"blur": 1e999}}', "r.json", "finite"),
        ("[" * 100_000, "r.json", "nested"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_named_with_the_cause(load_file, content, name, message):
    with pytest.raises(UsageError, match=message) as error_info:
        load_file(content, name)
    assert name in str(error_info.value)


def test_a_threshold_is_violated_only_beyond_its_limit():
    bounds = Thresholds(different=2, minimum_compared=3)
    assert (
        find_threshold_violations(
            bounds, {"errors": 0, "unstable": 0, "different": 2, "missing": 0, "compared": 3}
        )
        == []
    )
    assert find_threshold_violations(
        bounds, {"errors": 0, "unstable": 0, "different": 3, "missing": 0, "compared": 2}
    ) == [
        "different: 3 (limit: thresholds.different = 2)",
        "compared: 2 (limit: thresholds.minimum_compared = 3)",
    ]


@pytest.mark.parametrize(
    ("content", "name"), [(TOML, "r.toml"), (JSON, "r.json")], ids=["toml", "json"]
)
def test_a_corrupted_file_loads_or_gives_one_line(load_file, content, name):
    pieces = ["null", "true", "-1", "1e400", "9" * 30, "[]", "{}", '""', "[[1]]", "1979-05-27"]
    pieces += ["inf", "NaN", '"\\ud800"', '"a\\nb"', "\x00", "\xff", '"', "0.5", "7", '"/x"', ""]
    generator, outcomes = random.Random(3), set()
    for _ in range(600):
        words = content.replace(",", " , ").replace("}", " } ").replace("\n", " \n ").split(" ")
        for _ in range(generator.randint(1, 2)):
            words[generator.randrange(len(words))] = generator.choice(
                generator.choice([pieces, words])
            )
        try:
            record = load_file(" ".join(words).encode("latin-1"), name).get_record(DOMAINS, False)
            assert load_rules(record.values, DOMAINS).get_record(DOMAINS, False) == record
            outcomes.add("loaded")
        except UsageError as error:
            assert str(error).isprintable()
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
