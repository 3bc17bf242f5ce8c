"""End-to-end tests of digital signatures and encryption in the `save` round trip."""

import pymupdf
import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import run_cli, write_file
from support.digital_signatures import make_signed_pdf

INCREMENTAL_SAVER = """
    import io, pypdf
    def save(pdf, options, out):
        writer = pypdf.PdfWriter(io.BytesIO(pdf), incremental=True)
        writer.add_metadata({"/Producer": "second writer"})
        buffer = io.BytesIO()
        writer.write(buffer)
        out.write(buffer.getvalue())
"""
PYMUPDF_SAVER = """
    import pymupdf
    def save(pdf, options, out):
        document = pymupdf.open(stream=pdf)
        if document.needs_pass and not document.authenticate(options.password or ""):
            raise ValueError("locked")
        out.write(document.tobytes(no_new_id=True, {arguments}))
"""
ENCRYPT_WITH_AES_256 = "encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw='owner'"


def get_findings(pdf, engines, **options):
    report = pdfprobe.compare(pdf, engines=engines, domains=["save"], repeats=2, **options)
    return [finding for finding in report.domains[0].findings if finding.kind != "unstable"]


def test_signature_that_several_savers_break_is_one_finding(tmp_path):
    incremental_saver = write_file(tmp_path / "incremental.py", INCREMENTAL_SAVER)
    engines = ["pymupdf", "pypdf", str(incremental_saver)]
    [finding] = get_findings(make_signed_pdf(), engines)
    assert (finding.kind, finding.passes) == ("broken_signature", False)
    assert finding.engines == ("pymupdf", "pypdf")


def test_headline_with_one_saver_names_the_loss_unless_the_rules_allow_it(tmp_path):
    pdf_path = write_file(tmp_path / "signed.pdf", make_signed_pdf())
    rules_path = write_file(tmp_path / "rules.toml", '[save]\nallow = ["broken_signature"]')
    arguments = "compare", pdf_path, "-e", "pypdf", "-d", "save"
    failure = run_cli(*arguments, expected_code=1)
    assert "saving with pypdf breaks a digital signature" in failure.out
    success = run_cli(*arguments, "--rules", rules_path, expected_code=0)
    assert "the round trip changed only what the rules allow" in success.out


def test_signature_that_both_versions_break_passes_in_diff(tmp_path):
    pdf_path = write_file(tmp_path / "signed.pdf", make_signed_pdf())
    old, new = (
        write_file(
            tmp_path / f"pretty{is_pretty}.py",
            PYMUPDF_SAVER.format(arguments=f"pretty={is_pretty}"),
        )
        for is_pretty in (False, True)
    )
    output = run_cli("diff", old, new, pdf_path, "-d", "save", expected_code=0).out
    assert "1 equivalent" in output


@pytest.mark.slow
def test_weakened_encryption_fails_unless_the_adapter_declares_decrypts(tmp_path):
    pdf = pymupdf.open(stream=simple_pdf()).tobytes(
        encryption=pymupdf.PDF_ENCRYPT_AES_256,
        owner_pw="owner",
        user_pw="user",
        permissions=pymupdf.PDF_PERM_PRINT,
    )
    same_permissions = "permissions=pymupdf.PDF_PERM_PRINT"
    arguments_by_engine = {
        "keeps": "encryption=pymupdf.PDF_ENCRYPT_KEEP",
        "removes": "",
        "declares": "",
        "permits": f"{ENCRYPT_WITH_AES_256}, user_pw='user'",
        "unlocks": f"{ENCRYPT_WITH_AES_256}, {same_permissions}",
        "shortens": f"encryption=pymupdf.PDF_ENCRYPT_AES_128, user_pw='user', {same_permissions}",
    }
    engines = []
    for name, arguments in arguments_by_engine.items():
        source = PYMUPDF_SAVER.format(arguments=arguments) + f"    decrypts = {name == 'declares'}"
        engines.append(str(write_file(tmp_path / f"{name}.py", source)))
    findings = get_findings(pdf, engines, password="user")
    assert {(*finding.engines, finding.kind, finding.field) for finding in findings} == {
        ("removes", "lost", "encrypted"),
        ("permits", "lost", "permissions"),
        ("unlocks", "lost", "password"),
        ("shortens", "changed", "key_bits"),
    }
