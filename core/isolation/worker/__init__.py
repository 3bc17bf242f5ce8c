"""The code of fork servers and workers. An engine's worker needs only the standard library."""
