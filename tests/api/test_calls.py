"""The public functions of the `pdfprobe` package."""

import io
import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

PDF = simple_pdf("Seven crates")
FAST_OPTIONS = {"engines": ["pdfium", "pypdf"], "domains": ["text"]}


def get_stable_signature(domain, pdf):
    return f"{domain} {len(pdf)}"


def raise_value_error(domain, pdf):
    raise ValueError("no xref")


def test_every_public_name_exists():
    assert all(getattr(pdfprobe, name) for name in pdfprobe.__all__)


def test_compare_returns_the_cli_report_for_a_path_or_bytes(working_directory):
    path = write_file("document.pdf", PDF)
    arguments = "compare", path, "-e", "pdfium", "-e", "pypdf", "-d", "text", "--format", "json"
    cli_output = run_cli(*arguments, expected_code=0).out
    for document in path, str(path), PDF:
        report = pdfprobe.compare(document, **FAST_OPTIONS)
        assert report.equal
        assert report.to_json() + "\n" == cli_output


def test_sweep_returns_the_cli_summary(working_directory):
    corpus = make_stub_corpus(
        working_directory / "corpus", equal=make_stub_pdf(), different=make_stub_pdf(a="other")
    )
    engines = make_stub_engines(working_directory, "a", "b")
    cli_output = run_cli("sweep", corpus, *engines, "--format", "json").out
    reports = []
    summary = pdfprobe.sweep(
        corpus, engines=["a.py", "b.py"], domains=["text"], each=reports.append
    )
    assert (summary.to_json(), summary.equal) == (cli_output, False)
    outcomes = [(report.input.name, report.equal) for report in reports]
    assert outcomes == [("different.pdf", False), ("equal.pdf", True)]


def test_probe_returns_the_signature_in_the_report():
    observation = pdfprobe.compare(PDF, **FAST_OPTIONS).domains[0].observations[0]
    assert pdfprobe.probe("pdfium", "text", PDF) == observation.signature
    assert pdfprobe.probe("pdfium", "text", b"invalid").startswith("error:NotPdf:")


def test_compare_is_thread_safe():
    def compare_document(index):
        return pdfprobe.compare(simple_pdf(f"Crate {index}"), **FAST_OPTIONS).equal

    thread_count = 3
    with ThreadPoolExecutor(thread_count) as executor:
        assert list(executor.map(compare_document, range(thread_count))) == [True] * thread_count


def test_compare_works_in_an_event_loop_without_a_main_guard_or_engine_imports(working_directory):
    script = """
        import asyncio, sys, pdfprobe
        print("started")
        async def run_comparison():
            return pdfprobe.compare("a.pdf", engines=["pdfium", "pypdf"], domains=["text"])
        report = asyncio.run(run_comparison())
        print(report.equal, {"pypdf", "pypdfium2", "numpy"} & set(sys.modules))
    """
    write_file("a.pdf", PDF)
    output = subprocess.check_output([sys.executable, write_file("script.py", script)], text=True)
    assert output == "started\nTrue set()\n"


def test_unknown_option_error_suggests_the_closest_name():
    with pytest.raises(
        pdfprobe.UsageError, match="unknown option 'engine'; did you mean 'engines'"
    ):
        pdfprobe.compare(PDF, engine="pypdf")


def test_callbacks_run_in_domain_order_and_get_default_names():
    called_domains = []

    def record_call(domain, pdf):
        called_domains.append(domain)
        return get_stable_signature(domain, pdf)

    domains = ["conformance", "text", "parser", "text"]
    report = pdfprobe.compare_probes(PDF, domains, record_call, get_stable_signature)
    assert report.equal
    assert [engine.name for engine in report.engines] == ["left", "right"]
    assert called_domains == ["parser"] * 3 + ["text"] * 3 + ["conformance"] * 3


def test_callbacks_are_compared_exactly():
    def get_padded_signature(domain, pdf):
        return get_stable_signature(domain, pdf) + " "

    report = pdfprobe.compare_probes(PDF, ["text"], get_stable_signature, get_padded_signature)
    assert (report.equal, report.differing) == (False, ("text",))


def test_callback_that_changes_on_the_third_call_is_unstable_except_in_compare_once():
    def make_flaky_callback():
        call_numbers = itertools.count(1)
        return lambda domain, pdf: (
            "other" if next(call_numbers) == 3 else get_stable_signature(domain, pdf)
        )

    report = pdfprobe.compare_probes(PDF, ["text"], make_flaky_callback(), get_stable_signature)
    assert report.unstable == ("text",)
    assert pdfprobe.compare_once(PDF, ["text"], make_flaky_callback(), get_stable_signature).equal


@pytest.mark.parametrize(
    "callback", [raise_value_error, lambda *_: None, lambda *_: "error:KeyError:ab"]
)
def test_callbacks_with_identical_failures_are_not_equal(callback):
    report = pdfprobe.compare_probes(PDF, ["text"], callback, callback)
    assert (report.equal, report.errors) == (False, ("text",))


@pytest.mark.parametrize("repeats", [1, 65, True, "3"])
def test_invalid_repeats_are_rejected(repeats):
    with pytest.raises(ValueError, match="from 2 to 64"):
        pdfprobe.compare_probes(PDF, ["text"], get_stable_signature, get_stable_signature, repeats)


def test_sweep_rejects_a_file_object_instead_of_iterating_its_lines():
    with pytest.raises(TypeError, match="open file"):
        pdfprobe.sweep(io.BytesIO(PDF))
