"""The JSON Schemas."""

from pathlib import Path


def schema_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.json"))}
