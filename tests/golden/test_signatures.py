"""Signatures, failure messages and cluster ids equal those of release 0.1.0."""

import os

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import read_json, run_cli, write_file
from support.golden import assert_matches_golden
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf, read_reports

# Evaluates the expression on the document's line "ENGINE_DOMAIN: ...", or else "DOMAIN: ...".
SCRIPTED_ADAPTER = """
import functools, os, re, signal, time
import pdfprobe
from PIL import Image

def raise_error(error):
    raise error

def evaluate(domain, default, pdf, options, out=None):
    for key in f"{NAME}_{domain}", domain:
        if match := re.search(rb"\\n%s: (.*)" % key.encode(), pdf):
            return eval(match[1], globals(), {"out": out})
    return default

parser = functools.partial(evaluate, "parser", {"pages": 1})
renderer = functools.partial(evaluate, "renderer", [Image.new("RGB", (40, 40), "white")])
text = functools.partial(evaluate, "text", ["the same words"])
layout = functools.partial(evaluate, "layout", [[["word", 1, 2, 30, 12]]])
save = functools.partial(evaluate, "save", None)
"""

FAILURES_BY_DOMAIN = {
    "text": {
        "exception": "raise_error(ValueError('no xref at 17 in /Root, near \"abc\"'))",
        "address_and_path": "raise_error(KeyError('<Page at 0x7f00deadbeef> in /tmp/a/b.pdf'))",
        "quoted_code": "raise_error(AttributeError(\"'dict' object has no attribute 'x'\"))",
        "declined": "raise_error(pdfprobe.Unsupported('not supported'))",
        "locked": "raise_error(pdfprobe.PasswordError())",
        "declared_crash": "raise_error(pdfprobe.Crash('the program died'))",
        "killed": "os.kill(os.getpid(), signal.SIGKILL)",
        "exited": "os._exit(3)",
        "memory": "raise_error(MemoryError())",
        "output_limit": "['x' * 5000]",
        "no_pages": "[]",
        "answer_type": "'one string'",
        "page_type": "[b'bytes']",
    },
    "parser": {
        "answer_type": "[]",
        "empty": "{}",
        "no_pages": "{'pages': 0}",
        "not_finite": "{'size': float('nan')}",
        "value_type": "{'info': b'bytes'}",
        "key_type": "{None: 1}",
        "duplicate_keys": "{'info': {1: 1, '1': 2}}",
        "depth": "{'info': functools.reduce(lambda inner, _: [inner], range(40), [])}",
        "text_limit": "{'info': ['x' * (1 << 20)] * 33}",
    },
    "renderer": {"page_type": "['text']", "answer_type": "None"},
    "layout": {"word_type": "[[['word']]]", "box": "[[['word', 1e30, 0, 0, 0]]]"},
    "save": {
        "empty": "None",
        "seek": "out.raw.seek(0)",
        "output_limit": "out.write(bytes(5000))",
        "no_referee": "out.write(b'%PDF-1.7 saved')",
    },
}

DIFFERENCES = {
    "equal": {},
    "field": {"a_parser": "{'pages': 2}"},
    "number": {"text": "['total 17']", "a_text": "['total 71']"},
    "missing_words": {"a_text": "['the same']"},
    "page_count": {"b_text": "['the same words', 'second page']"},
    "page_size": {"c_renderer": "[Image.new('RGB', (80, 40), 'white')]"},
    "moved_word": {"a_layout": "[[['word', 101, 202, 130, 212]]]"},
    "one_failure": {"a_text": "raise_error(ValueError('no xref at 17'))"},
}


def make_scripted_engines(*names):
    """Write a scripted adapter for each name, and return the options that select them."""
    options = []
    for name in names:
        options += ["-e", write_file(f"{name}.py", f"NAME = {name!r}\n{SCRIPTED_ADAPTER}")]
    return options


def run_sweep(directory, documents, *options):
    """Sweep `documents`, and return the parts of the archive that must never change."""
    corpus = make_stub_corpus(directory / "corpus", **documents)
    run_cli("sweep", corpus, *options, "--out", "archive", expected_code=1)
    return read_stable_values(directory / "archive")


def read_stable_values(archive):
    summary = read_json(archive / "sweep.json")
    cluster_keys = "domain", "kind", "field", "outliers", "error", "direction", "documents"
    return {
        "clusters": {
            cluster["id"]: {key: cluster[key] for key in cluster_keys}
            for cluster in summary["clusters"]
        },
        "documents": {
            name: get_stable_values(report) for name, report in read_reports(archive).items()
        },
    }


def get_stable_values(report):
    """Return a line for each observation and finding in the JSON object `report`."""
    lines = []
    for domain in report["domains"]:
        for observation in domain["observations"]:
            label = "{engine} {status} {signature}".format_map(observation)
            lines.append(f"{domain['domain']}: {label}{format_error(observation)}")
        for finding in domain["findings"]:
            label = "{kind} {size} {detail}".format_map(finding)
            lines.append(f"{domain['domain']}: {label}{format_error(finding)}")
    return lines


def format_error(record):
    return " ({type}: {message})".format_map(record["error"]) if record.get("error") else ""


@pytest.mark.parametrize("domain", FAILURES_BY_DOMAIN)
def test_engine_failures_match_golden(working_directory, domain):
    documents = {
        name: make_stub_pdf(**{domain: expression})
        for name, expression in FAILURES_BY_DOMAIN[domain].items()
    }
    options = *make_scripted_engines("a"), "-d", domain, "--max-output", "4K"
    actual = run_sweep(working_directory, documents, *options)
    assert_matches_golden(f"{domain}_failures", actual)


def test_timeout_matches_golden(working_directory):
    documents = {"hanging": make_stub_pdf(text="time.sleep(600)")}
    options = *make_scripted_engines("a"), "-d", "text", "--timeout", 1.5, "--jobs", 3
    assert_matches_golden("timeout", run_sweep(working_directory, documents, *options))


def test_bad_documents_match_golden(working_directory):
    documents = {
        "empty": b"",
        "not_pdf": b"<html>404</html>",
        "too_large": make_stub_pdf(all="x" * 2000),
        "truncated": b"%PDF-1.7\n1 0 obj\n<<",
    }
    (working_directory / "corpus").mkdir()
    os.mkfifo("corpus/fifo.pdf")
    options = *make_stub_engines(working_directory, "a", "b"), "--max-input", "1K"
    assert_matches_golden("bad_documents", run_sweep(working_directory, documents, *options))


def test_differences_match_golden(working_directory):
    documents = {name: make_stub_pdf(**lines) for name, lines in DIFFERENCES.items()}
    domains = "-d", "parser", "-d", "renderer", "-d", "text", "-d", "layout"
    options = *make_scripted_engines("a", "b", "c"), *domains, "--repeats", 2
    assert_matches_golden("differences", run_sweep(working_directory, documents, *options))


def test_pair_failures_name_the_side_as_in_golden(working_directory):
    write_file("empty.pdf", b"")
    write_file("valid.pdf", simple_pdf("Seven crates"))
    actual = {}
    for paths in ("valid.pdf", "empty.pdf"), ("empty.pdf", "empty.pdf"):
        report = run_cli("pair", *paths, "-d", "text", "--format", "json").json
        actual[" ".join(paths)] = get_stable_values(report)
    assert_matches_golden("pair_failures", actual)


def test_callback_failures_match_golden():
    report = pdfprobe.compare_probes(
        make_stub_pdf(), ["text"], lambda domain, pdf: 17, lambda domain, pdf: ""
    )
    signatures = [observation.signature for observation in report.domains[0].observations]
    assert_matches_golden("callback_failures", signatures)


def test_rules_hashes_match_golden(working_directory):
    custom_rules = """
        details = 16
        [[fields]]
        path = "/objects"
        kind = "number"
        rel_tolerance = "0.05"
        [parser]
        ignore = ["/info/Producer"]
        [text]
        max_characters = 9
        [thresholds]
        different = 3
    """
    write_file("empty.pdf", b"")  # No engine runs on it, and the report still has the rules.
    domains = []
    for domain in FAILURES_BY_DOMAIN:
        domains += ["-d", domain]
    command = "compare", "empty.pdf", *make_scripted_engines("a", "b"), *domains, "--format", "json"
    actual = {
        "default": run_cli(*command).json["rules"],
        "custom": run_cli(*command, "--rules", write_file("r.toml", custom_rules)).json["rules"],
    }
    assert_matches_golden("rules", actual)
