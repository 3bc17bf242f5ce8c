"""The parts of `bisect`."""
