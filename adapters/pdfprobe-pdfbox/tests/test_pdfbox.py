import shutil

import pytest
from pdfprobe_pdfbox import adapter, java

import pdfprobe
from pdfprobe.corpus.generate.annotations import make_checkbox, make_link, text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.engines.pypdf import adapter as pypdf_adapter

MAX_PAGE_SIZE = 14400, 14400


def get_observation(pdf, domain, **options):
    report = pdfprobe.compare(
        pdf, engines="pdfbox", domains=domain, cache=False, repeats=2, **options
    )
    return report.domains[0].observations[0]


def test_the_adapter_conforms():
    assert {check.outcome for check in pdfprobe.check_adapter("pdfbox").checks} == {"passed"}


@pytest.mark.parametrize("for_pair", [False, True])
def test_the_summary_equals_that_of_pypdf_in_every_field(for_pair):
    annotations = [text_field("name", "Zoë"), make_checkbox("paid"), make_link("pay:100")]
    file_spec = {"F": b"invoice.xml", "EF": {"F": Stream(b"100")}}
    pdf = simple_pdf(
        [Page("Order", annotations=annotations), "Terms"],
        info={"Title": 'Reçu "1"\\\n😀'},
        catalog={"Names": {"EmbeddedFiles": {"Names": [b"invoice.xml", file_spec]}}},
        xref="stream",
    )
    options = pdfprobe.Options(for_pair=for_pair)
    assert adapter.parser(pdf, options) == pypdf_adapter.parser(pdf, options)


def test_a_password_may_have_characters_that_json_escapes():
    password = 'é", "pdf": \\'
    pdf = simple_pdf("Secret", password=password, encryption="aes-256")
    assert list(adapter.text(pdf, pdfprobe.Options(password=password))) == ["Secret\n"]


def test_an_image_without_a_decoder_is_declined():
    inline_image = "BI /W 1 /H 1 /BPC 1 /CS /G /F /JBIG2Decode ID 0 EI"
    with pytest.raises(pdfprobe.Unsupported, match="JBIG2"):
        list(adapter.renderer(simple_pdf(Page(operators=inline_image)), pdfprobe.Options()))


def test_a_page_too_large_for_the_memory_limit_is_an_error():
    observation = get_observation(simple_pdf(size=MAX_PAGE_SIZE), "renderer", max_memory="256M")
    assert "OutOfMemoryError" in observation.error.message


@pytest.mark.parametrize(
    ("variable", "expected_package"),
    [("PATH", "default-jdk-headless"), ("PDFPROBE_PDFBOX_CLASSPATH", "libpdfbox2-java")],
)
def test_a_missing_dependency_names_the_install_command(
    monkeypatch, tmp_path, variable, expected_package
):
    monkeypatch.setenv(variable, str(tmp_path / "missing"))
    with pytest.raises(pdfprobe.UsageError, match=f"apt-get install {expected_package}"):
        get_observation(simple_pdf(), "text")


def test_a_runtime_without_a_compiler_names_the_install_command(monkeypatch, tmp_path):
    java_path = tmp_path / "java"
    java_path.write_text("#!/bin/sh\necho Module jdk.compiler not found\nexit 1\n")
    java_path.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(pdfprobe.UsageError, match=r"jdk\.compiler; run `apt-get install"):
        get_observation(simple_pdf(), "text")


def test_the_fingerprint_changes_with_a_jar_file(tmp_path):
    java_path = java.find_java()
    jar_path = shutil.copy(java.find_jars()[0], tmp_path)
    original_fingerprint = java.compute_fingerprint(java_path, [jar_path])
    with open(jar_path, "ab") as file:
        file.write(b"patched")
    assert java.compute_fingerprint(java_path, [jar_path]) != original_fingerprint
