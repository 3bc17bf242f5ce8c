"""The checks of each domain, and those that apply to all domains.

To add checks for a domain, define them in `domain_checks` and list them in `PROFILES`.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

from pdfprobe.commands.engines import domain_checks, image_checks, table_checks, validation_checks
from pdfprobe.commands.engines.adapter_client import (
    DEFAULT_DPI,
    AdapterClient,
    AdapterResponse,
    CheckFailedError,
)
from pdfprobe.commands.engines.check_model import Check, define_check
from pdfprobe.commands.engines.samples import ENCRYPTED_PDF, INVALID_FILES, PASSWORD, PLAIN_PDF
from pdfprobe.core.plugins.contract import Options
from pdfprobe.probes.conformance.signature import FORMAT as CONFORMANCE_FORMAT
from pdfprobe.probes.signature.signature import FORMAT as SIGNATURE_FORMAT

_PAGE_LIMITS = 2, 9  # Below and above the page count of PLAIN_PDF.
_TIMESTAMP_RESOLUTION_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class DomainProfile:
    """Everything that `engines check` knows about one domain."""

    answer_advice: str
    """What the adapter's function must return."""
    checks: tuple[Check, ...] = ()
    """The checks that run after `answer` and before `COMMON_CHECKS`, in order."""
    answer_format: str | None = None
    """If set, `checks` apply only to an adapter whose mapping has this `format`."""
    may_decline_plain_pdf: bool = False
    ignores_max_pages: bool = False
    verify_decrypted: Callable[[AdapterClient, AdapterResponse], None] | None = None
    """Verifies the response for `ENCRYPTED_PDF` with the correct password."""


PROFILES = {
    "parser": DomainProfile(
        answer_advice="Return a mapping with the fields that you can answer, such as {'pages': 4}.",
        checks=(domain_checks.check_field_types, domain_checks.check_field_values),
        ignores_max_pages=True,
        verify_decrypted=domain_checks.verify_decrypted_summary,
    ),
    "renderer": DomainProfile(
        answer_advice="Yield one PIL image for each page.",
        checks=(
            domain_checks.check_page_count,
            domain_checks.check_page_sizes,
            domain_checks.check_displayed_page,
            domain_checks.check_background,
            domain_checks.check_row_order,
            domain_checks.check_channel_order,
        ),
        verify_decrypted=domain_checks.verify_decrypted_pages,
    ),
    "text": DomainProfile(
        answer_advice="Yield one str for each page.",
        checks=(domain_checks.check_page_count, domain_checks.check_words),
        verify_decrypted=domain_checks.verify_decrypted_pages,
    ),
    "save": DomainProfile(
        answer_advice="Write the document's bytes to `out`, the third argument.",
        checks=(domain_checks.check_round_trip,),
        ignores_max_pages=True,
        verify_decrypted=domain_checks.verify_decrypted_save,
    ),
    "signature": DomainProfile(
        answer_advice="Return a mapping, such as {'format': 'signature.v1', 'signatures': []}.",
        checks=(validation_checks.check_signatures, validation_checks.check_tampering),
        answer_format=SIGNATURE_FORMAT,
        may_decline_plain_pdf=True,
    ),
    "conformance": DomainProfile(
        answer_advice="Return a mapping, such as "
        "{'format': 'conformance.v1', 'claims': [], 'profiles': {}}.",
        checks=(validation_checks.check_claims, validation_checks.check_rules),
        answer_format=CONFORMANCE_FORMAT,
        may_decline_plain_pdf=True,
    ),
    "graph": DomainProfile(
        answer_advice="Return pdfprobe.read_graph(objects).", ignores_max_pages=True
    ),
    "layout": DomainProfile(
        answer_advice="Yield one list of [word, left, top, right, bottom] for each page.",
        checks=(
            domain_checks.check_page_count,
            domain_checks.check_words,
            domain_checks.check_word_boxes,
        ),
        verify_decrypted=domain_checks.verify_decrypted_pages,
    ),
    "images": DomainProfile(
        answer_advice="Yield one list of PIL images for each page.",
        checks=(
            domain_checks.check_page_count,
            image_checks.check_image_pixels,
            image_checks.check_drawn_images,
            image_checks.check_image_masks,
        ),
        verify_decrypted=domain_checks.verify_decrypted_pages,
    ),
    "tables": DomainProfile(
        answer_advice="Yield one list of tables for each page. A table is a list of rows of str.",
        checks=(domain_checks.check_page_count, table_checks.check_table_cells),
        verify_decrypted=domain_checks.verify_decrypted_pages,
    ),
}
_DEFAULT_PROFILE = DomainProfile(
    answer_advice="Return what the domain's `sign` expects.", may_decline_plain_pdf=True
)


def get_profile(domain: str) -> DomainProfile:
    return PROFILES.get(domain, _DEFAULT_PROFILE)


def list_checks(profile: DomainProfile, client: AdapterClient) -> tuple[Check, ...]:
    """Return the checks that follow `answer` for the adapter of `client`."""
    summary = client.get_response(PLAIN_PDF).observation.summary or {}
    if profile.answer_format and summary.get("format") != profile.answer_format:
        return COMMON_CHECKS
    return profile.checks + COMMON_CHECKS


def build_answer_check(profile: DomainProfile) -> Check:
    """Return the check that a plain document gets an answer of the correct type."""
    advice = f"{profile.answer_advice} `pdf` is bytes, not a path."
    return Check(name="answer", advice=advice, function=_check_answer)


def _check_answer(client: AdapterClient) -> None:
    client.get_response(PLAIN_PDF).require_success()


@define_check(
    "max_pages",
    advice="Pages up to options.max_pages, or to the last, must stay the same. It may be None. "
    "It does not apply to a summary or a save.",
)
def check_max_pages(client: AdapterClient) -> None:
    unlimited = client.get_response(PLAIN_PDF).observation
    ignores_max_pages = get_profile(client.domain).ignores_max_pages
    for limit in _PAGE_LIMITS:
        limited = client.get_response(PLAIN_PDF, max_pages=limit).require_success().observation
        if unlimited.pages and limited.pages != unlimited.pages[:limit]:
            raise CheckFailedError(f"with max_pages={limit}, the pages are not the first {limit}")
        if ignores_max_pages and limited.signature != unlimited.signature:
            raise CheckFailedError(f"with max_pages={limit}, the answer changes")


@define_check(
    "password",
    advice="Open the document with options.password, and raise pdfprobe.PasswordError if that "
    "fails. If the library takes no password, raise pdfprobe.Unsupported.",
)
def check_password(client: AdapterClient) -> None:
    for password, description in (None, "no password"), ("wrong", "a wrong password"):
        response = client.get_response(ENCRYPTED_PDF, password=password)
        _assert_rejected(f"an encrypted document with {description}", response)
    response = client.get_response(ENCRYPTED_PDF, password=PASSWORD).require_success()
    if verify_decrypted := get_profile(client.domain).verify_decrypted:
        verify_decrypted(client, response)


@define_check(
    "junk", advice="Propagate the library's exception. Never answer for a file it cannot open."
)
def check_invalid_files(client: AdapterClient) -> None:
    for description, data in INVALID_FILES.items():
        _assert_rejected(description, client.get_response(data))


@define_check(
    "stability",
    advice="Keep timestamps, random IDs, addresses and the order of sets out of the answer.",
)
def check_stability(client: AdapterClient) -> None:
    first_response = client.get_response(PLAIN_PDF)
    # Repeats within the same second would not expose a timestamp.
    resume_at = first_response.finished_at + _TIMESTAMP_RESOLUTION_SECONDS
    time.sleep(max(0, resume_at - time.monotonic()))
    for repeat_index in 1, 2:
        response = client.run_adapter(PLAIN_PDF, Options(dpi=DEFAULT_DPI), repeat_index)
        if response.require_success().observation.signature != first_response.observation.signature:
            raise CheckFailedError("the same document gave a different answer in a later run")


COMMON_CHECKS = check_max_pages, check_password, check_invalid_files, check_stability


def _assert_rejected(description: str, response: AdapterResponse) -> None:
    observation = response.observation
    if observation.status not in ("error", "unsupported"):
        outcome = f"a {observation.status}" if observation.error else "an answer"
        raise CheckFailedError(f"{description} gave {outcome}")
