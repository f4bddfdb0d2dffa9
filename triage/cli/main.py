"""The entry point: finds the subcommand, and turns a user's mistake into one line."""

import importlib
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

COMMANDS = {
    "demo": "Try Triage on an invented mailbox.",
    "init": "Set up an account.",
    "login": "Sign in to a Google account.",
    "doctor": "Check the set-up, and name the fix for each failure.",
    "run": "Run the daemon with its web inbox.",
    "worker": "Run the daemon without the web inbox.",
    "web": "Run the web inbox alone.",
    "link": "Print a link that signs in to the web inbox.",
    "token": "Make, list and revoke API tokens.",
    "status": "Show what is waiting or stuck.",
    "inbox": "List waiting cards and give verdicts.",
    "waiting": "List your mail that is waiting for an answer.",
    "digest": "Send or print today's digest.",
    "why": "Explain a decision.",
    "correct": "Correct a decision.",
    "memory": "Read and change what Triage has learned.",
    "classify": "Sort .eml files, storing nothing.",
    "backtest": "Replay a mailbox's past, storing nothing.",
    "eval": "Test the configured model on a set of cases.",
    "backup": "Write everything that is stored to one file.",
    "restore": "Restore a backup.",
    "move": "Move to another database.",
    "rename": "Rename an account with all its data.",
    "remove": "Remove an account with all its data.",
}
SHARED_MODULES = {
    "access": ("link", "token"),
    "decisions": ("why", "correct"),
    "reports": ("waiting", "digest"),
    "upkeep": ("backup", "restore", "move"),
}


class LazyCommands(TyperGroup):
    """A command is the `app` of the module with its name, or in a shared one. Importing them all takes seconds."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        shared = next((module for module, names in SHARED_MODULES.items() if cmd_name in names), None)
        command: Any = typer.main.get_command(importlib.import_module(f"triage.cli.{shared or cmd_name}").app)
        command = command.commands[cmd_name] if shared else command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


app = typer.Typer(cls=LazyCommands, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("ambient-triage"))
        raise typer.Exit


@app.callback()
def triage(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Sorts your mail, prepares replies and waits for your approval. All state is under TRIAGE_HOME."""


def main() -> None:
    os.umask(0o077)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="triage")
    except Exception as error:
        from triage.cli.output import complain, one_line

        if (line := one_line(error)) is None:
            raise
        complain(line)
        sys.exit(1)
