"""The `memory` commands. The application supplies the account's memory and the means of printing."""

import typer

from memory.cli import read_commands, write_commands
from memory.cli.host import Host

__all__ = ["Host", "add_commands"]


def add_commands(app: typer.Typer, host: Host) -> None:
    read_commands.add_commands(app, host)
    write_commands.add_commands(app, host)
