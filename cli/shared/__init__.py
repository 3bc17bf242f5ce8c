"""The options, output helpers and help formatting that several commands use."""
