"""End-to-end tests of the `parser` domain."""

import pdfprobe
from support.delivery_note import write_delivery_note

ENGINES = ["pdfium", "pdfplumber", "pymupdf", "pypdf"]


def get_parser_result(pdf_path, engines, **options):
    report = pdfprobe.compare(pdf_path, engines=engines, domains=["parser"], repeats=2, **options)
    return report.domains[0]


def test_engines_that_omit_fields_are_equivalent(tmp_path):
    result = get_parser_result(write_delivery_note(tmp_path / "note.pdf"), ENGINES)
    assert (result.verdict, result.findings) == ("equivalent", ())


def test_misdecoded_utf8_page_label_reports_field_and_outlier(tmp_path):
    pdf_path = write_delivery_note(tmp_path / "note.pdf", "\ufeffAnnexe é-".encode(), version="2.0")
    result = get_parser_result(pdf_path, ENGINES)
    [finding] = result.findings
    assert (result.verdict, finding.field) == ("different", "page_labels")
    assert finding.outliers == ("pdfplumber",)
    assert finding.values["pypdf"][0] == "Annexe é-1"


def test_rules_file_is_applied_by_the_judge(tmp_path):
    engines = [str(tmp_path / "low.py"), str(tmp_path / "high.py")]
    for name, score in ("low", 0.1), ("high", 0.4):
        source = f"def parser(pdf, options):\n    return dict(score={score}, by={name!r})\n"
        (tmp_path / f"{name}.py").write_text(source)
    pdf_path = write_delivery_note(tmp_path / "note.pdf")
    rules_path = tmp_path / "rules.toml"
    for tolerance, expected_verdict in ("0.3", "equivalent"), ("0.29", "different"):
        rules_path.write_text(f"""
            parser.ignore = ["/by"]
            fields = [{{path = "/score", kind = "number", abs_tolerance = "{tolerance}"}}]
        """)
        assert get_parser_result(pdf_path, engines, rules=rules_path).verdict == expected_verdict
