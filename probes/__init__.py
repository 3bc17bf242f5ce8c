"""The built-in domains: what is asked of an engine, and how its answers are judged."""
