"""The checks of answers in the formats `signature.v1` and `conformance.v1`."""

from collections.abc import Mapping
from typing import Any

from pdfprobe.commands.engines import validation_samples as samples
from pdfprobe.commands.engines.adapter_client import AdapterClient, CheckFailedError
from pdfprobe.commands.engines.check_model import define_check
from pdfprobe.commands.engines.samples import PLAIN_PDF


@define_check(
    "signatures",
    advice="List each signed field with its signer's common name and its digest algorithm. "
    "An untrusted or expired certificate leaves a signature intact.",
)
def check_signatures(client: AdapterClient) -> None:
    summary = client.get_response(PLAIN_PDF).read_summary()
    _assert_values("an unsigned document", summary, signatures=[])
    _assert_values(
        "a signed document",
        _get_only_signature(client, samples.build_signed_pdf()),
        field=samples.SIGNATURE_FIELD,
        signer=samples.SIGNER_NAME,
        digest="sha256",
        intact=True,
        coverage="file",
    )


@define_check(
    "tampering",
    advice="Set `intact` from the digest of the /ByteRange, and `pages_changed` by comparing the "
    "signed revision with the last one.",
)
def check_tampering(client: AdapterClient) -> None:
    pdf = samples.build_signed_pdf()
    edited_pdf = pdf.replace(samples.SIGNED_PAGE_OPERATORS, samples.CHANGED_PAGE_OPERATORS)
    _assert_values("a changed byte", _get_only_signature(client, edited_pdf), intact=False)
    _assert_values(
        "a page replaced in a later revision",
        _get_only_signature(client, samples.append_page_change(pdf)),
        intact=True,
        coverage="revision",
        pages_changed=True,
    )


@define_check("claims", advice="List the profiles that the XMP metadata claims, and no default.")
def check_claims(client: AdapterClient) -> None:
    summary = client.get_response(PLAIN_PDF).read_summary()
    _assert_values("a document without a claim", summary, claims=[])
    summary = client.get_response(samples.build_claiming_pdf()).read_summary()
    _assert_values("a PDF/A document", summary, claims=[samples.CLAIM])


@define_check(
    "rules", advice="Key each failed rule as 'STANDARD CLAUSE-TEST', such as 'PDF/A-2 6.5.1-1'."
)
def check_rules(client: AdapterClient) -> None:
    for has_javascript, expected_rules in (False, []), (True, [samples.JAVASCRIPT_RULE]):
        pdf = samples.build_claiming_pdf(has_javascript=has_javascript)
        summary = client.get_response(pdf).read_summary()
        rules = list(summary.get("profiles", {}).get(samples.CLAIM, ()))
        description = f"a PDF/A document {'with' if has_javascript else 'without'} JavaScript"
        _assert_values(description, {"failed_rules": rules}, failed_rules=expected_rules)


def _get_only_signature(client: AdapterClient, pdf: bytes) -> Mapping[str, Any]:
    summary = client.get_response(pdf).read_summary()
    signatures: list[Mapping[str, Any]] = summary.get("signatures", [])
    if len(signatures) != 1:
        raise CheckFailedError(f"a document with 1 signature gave {len(signatures)}")
    return signatures[0]


def _assert_values(description: str, actual: Mapping[str, Any], **expected: object) -> None:
    for key, value in expected.items():
        if actual.get(key) != value:
            raise CheckFailedError(
                f"for {description}, `{key}` is {actual.get(key)!r}, not {value!r}"
            )
