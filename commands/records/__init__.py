"""The `records` command: pairing and comparison of two NDJSON streams from a user's pipeline."""
