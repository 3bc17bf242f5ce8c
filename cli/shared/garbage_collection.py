"""Keeps the cycle collector from scanning the imported modules, which a command never frees."""

import gc

_DEFAULT_THRESHOLD = gc.get_threshold()[0]
_STARTUP_THRESHOLD = 200_000
"""More objects than the imports of any command allocate."""


def defer_collection() -> None:
    """Postpone the first collection until after the imports."""
    gc.set_threshold(_STARTUP_THRESHOLD)


def resume_collection() -> None:
    """Collect at the default rate, except for the objects that exist already."""
    gc.freeze()
    gc.set_threshold(_DEFAULT_THRESHOLD)


def skip_final_collection() -> None:
    """Exempt all objects from the collections at interpreter exit."""
    gc.freeze()
