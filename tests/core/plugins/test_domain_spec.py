import pickle

import pytest

from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.contract import Domain
from pdfprobe.core.plugins.domain_spec import DomainCatalog, load_domain_spec
from pdfprobe.probes.plugin import pdfprobe_domains
from support import write_file

MINIMAL_SOURCE = "def sign(adapter, pdf, options, spool): ...\ndef judge(case): ...\n"


@pytest.fixture
def load_source(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def load_source(source):
        module = f"domain_{abs(hash(source))}"
        write_file(tmp_path / f"{module}.py", source)
        return load_domain_spec(Domain("ink", module))

    return load_source


def test_only_sign_and_judge_are_required(load_source):
    spec = load_source(MINIMAL_SOURCE)
    assert spec.judge_module == spec.module
    assert (spec.kinds, spec.settings_type, spec.get_reference_requests) == (None, None, None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def judge(case): ...", "has no function `sign`"),
        ("def sign(): ...", "has no function `judge`"),
        (MINIMAL_SOURCE + "KINDS = 3", "KINDS must be a mapping"),
        (MINIMAL_SOURCE + "class Settings: ...", "Settings must be a dataclass"),
        (MINIMAL_SOURCE + "get_reference_requests = []", "must be a function, got []"),
        ("import no_such_module", "no_such_module"),
    ],
)
def test_an_invalid_module_is_rejected_with_the_cause(load_source, source, message):
    with pytest.raises(UsageError, match="the domain 'ink' failed to load") as error_info:
        load_source(source)
    assert message in str(error_info.value)


def test_every_builtin_domain_loads_also_after_pickling():
    catalog = DomainCatalog(pdfprobe_domains())
    assert dict(pickle.loads(pickle.dumps(catalog))) == dict(catalog)
    assert catalog["parser"].find_out_of_range_fields({"pages": 0, "fonts": 0}) == ["pages"]
