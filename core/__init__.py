"""Contract types, plugins, workers, runner, rules and cache. Knows no engine or domain by name."""

VERSION = "0.2.0"
