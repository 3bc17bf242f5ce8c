"""The records of `reduction.v1`."""

from typing import Literal

from pdfprobe.core.model.report import EngineInfo, Finding, Input, Record


class RemainingContent(Record, frozen=True):
    """The content that the reduced file still discloses."""

    pages: tuple[str, ...]
    """The text of each page that has any."""
    strings: tuple[str, ...]
    """Other text: metadata, annotations, form values, and content that no page shows."""
    streams: dict[str, int]
    """The number of images, font programs, attachments and XMP packets."""
    complete: bool
    """False if the file may contain more, such as unreferenced objects."""


class ReproductionScript(Record, frozen=True):
    """The script that reproduces the finding with the reduced file."""

    name: str
    standalone: bool
    """Whether it reproduced the finding in a process that could not import pdfprobe."""
    checked: bool
    """Whether it was run on the reduced file and reproduced the finding."""


class Reduction(Record, frozen=True):
    """`reduction.v1`: a smaller file with the same finding."""

    schema: Literal["reduction.v1"]
    input: Input
    output: Input
    engines: tuple[EngineInfo, ...]
    domain: str
    before: Finding
    after: Finding
    rewritten: bool
    """False if reserializing the file loses the finding, so that only byte ranges were deleted."""
    decrypted: bool
    """Whether the input needed the password, and the output does not."""
    trials: int
    finished: bool
    """False if the time budget ended the search."""
    remains: RemainingContent
    script: ReproductionScript
