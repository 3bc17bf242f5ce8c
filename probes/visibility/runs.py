"""A page of the `visibility` domain, as its own judge and that of `text` read it."""

import json
from typing import NamedTuple


class Run(NamedTuple):
    """Consecutive characters of a line that have the same `state`."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    state: str
    """`shown`, `hidden`, or `scanned` for hidden text that lies on a picture of text."""


def parse_runs(content: bytes) -> list[Run]:
    return [Run(*entry) for entry in json.loads(content.decode("utf-8", "surrogatepass"))]
