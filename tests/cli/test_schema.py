"""The `schema` command, and the schemas that it prints."""

import json

import jsonschema
import pytest

import pdfprobe
from pdfprobe.commands.schemas import generate_schemas
from pdfprobe.schemas import schema_files
from support import get_usage_error, run_cli, validate_schema


def test_committed_schemas_match_the_record_types():
    committed_schemas = {name: path.read_bytes() for name, path in schema_files().items()}
    assert committed_schemas == generate_schemas(), "run `make schemas`"


def test_schema_is_valid_and_its_version_suffix_is_optional():
    schema = run_cli("schema", "differential", expected_code=0).json
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema == run_cli("schema", "differential.v1").json
    assert "choose from" in get_usage_error("schema", "../pyproject")


def test_schema_rejects_an_unknown_key():
    def get_signature(domain, pdf):
        return "same"

    report = pdfprobe.compare_once(b"%PDF", ["text"], get_signature, get_signature)
    report_json = json.loads(report.to_json())
    validate_schema("differential.v1", report_json)
    with pytest.raises(jsonschema.ValidationError):
        validate_schema("differential.v1", report_json | {"host": "example"})
