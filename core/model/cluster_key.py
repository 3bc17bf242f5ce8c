"""The key that groups findings into clusters, across documents and across runs."""

import re

from pdfprobe.core.model.report import Failure, Finding, Record
from pdfprobe.core.model.stored_text import ERROR_SEPARATOR
from pdfprobe.core.serialization import hash_json

DOCUMENT_DOMAIN = "document"
"""The domain of a cluster that concerns the whole document, such as a failure to open it."""

_ID_LENGTH = 12
_MAX_TEMPLATE_LENGTH = 160
_VARIABLE_PARTS = re.compile(
    r"""(?<!\w)b?(?:'(?:[^'\\]|\\.)*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$))"""  # a quoted string
    r"|(?<=[\s(:=])(?:\{.*|\[.*|<<.*)"  # an object dump, to the end of the line
    r"|(?<![\w>])/[\w.+#-]+"  # a PDF name
    r"|\b(?:0x)?[0-9a-fA-F]*\d[0-9a-fA-F]*\b(?:\.\d+)*"  # a number
)
# "'dict' object has no attribute 'x'" quotes identifiers, not data, and they tell bugs apart.
_QUOTED_IDENTIFIER = re.compile(r"'[A-Za-z_]+'")
_ERRORS_QUOTING_IDENTIFIERS = "AttributeError", "TypeError", "NameError", "UnboundLocalError"


class ClusterKey(Record, frozen=True):
    """What the findings of one cluster share. The id hashes the field names: never rename them."""

    domain: str
    kind: str
    field: str | None
    suspects: tuple[str, ...]
    """The outliers, or the one engine that a failure or a lossy save belongs to."""
    error: str | None
    """The error's class and message, with the message's variable parts removed."""
    suspect_rounding: bool
    direction: str | None

    @property
    def id(self) -> str:
        return hash_json(self)[:_ID_LENGTH]


def get_cluster_key(domain: str, finding: Finding) -> ClusterKey:
    """Return the cluster key of a `finding` in `domain`."""
    is_bad_document = finding.kind == "bad_document"
    has_one_engine = len(finding.engines) == 1 and not (
        is_bad_document or finding.is_document_fault
    )
    return ClusterKey(
        domain=DOCUMENT_DOMAIN if is_bad_document else domain,
        kind=finding.kind,
        field=finding.field,
        suspects=tuple(sorted(finding.engines if has_one_engine else finding.outliers)),
        error=get_error_template(finding.error) if finding.error else None,
        suspect_rounding=finding.suspect_rounding,
        direction=finding.direction,
    )


def get_error_template(error: Failure) -> str:
    """Return the class and first message line of `error`, with variable parts replaced by `_`."""
    keeps_identifiers = error.type in _ERRORS_QUOTING_IDENTIFIERS

    def replace_match(match: re.Match[str]) -> str:
        return match[0] if keeps_identifiers and _QUOTED_IDENTIFIER.fullmatch(match[0]) else "_"

    first_line = error.message.partition("\n")[0]
    template = _VARIABLE_PARTS.sub(replace_match, first_line).strip()
    return f"{error.type}{ERROR_SEPARATOR}{template[:_MAX_TEMPLATE_LENGTH]}"
