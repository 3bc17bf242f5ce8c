"""The command line: one module per command, which parses options, calls `commands` and prints.

A command imports its implementation inside its function, so that `--help` loads only click.
To add a command, write its module and list it in `main.COMMANDS_BY_SECTION`.
"""
