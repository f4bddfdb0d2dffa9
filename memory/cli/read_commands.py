"""The commands that change nothing."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from memory.cli.host import Account, AsJson, Host, row, summary
from memory.preference import KINDS, Change, Preference
from memory.store import Memory

All = Annotated[bool, typer.Option("--all", help="Include what was forgotten, merged or has expired.")]
_SHOWN_FIELDS = ("id", "kind", "text", "scope", "value", "expires", "source", "origin", "event", "revision", "changed")


def add_commands(app: typer.Typer, host: Host) -> None:
    def listing(memory: Memory, preferences: Sequence[Preference], as_json: bool) -> None:
        in_force = memory.in_force()
        if as_json:
            for each in preferences:
                host.show_json(row(each.id, each.kind, each.current) | {"in_force": each.id in in_force})
        elif not preferences:
            host.tell("No preference matches.")
        else:
            rows = (
                [each.id, each.kind, each.current.scope, _source(each, each.id in in_force), each.current.text]
                for each in preferences
            )
            host.table(["ID", "KIND", "SCOPE", "SOURCE", "TEXT"], rows)

    @app.command("list")
    def list_(
        kind: Annotated[str | None, typer.Option(help="Only this kind.", autocompletion=lambda: KINDS)] = None,
        scope: Annotated[str | None, typer.Option(help="Only this scope.")] = None,
        retired: All = False,
        as_json: AsJson = False,
        account: Account = None,
    ) -> None:
        """List the preferences."""
        with host.memory(account) as memory:
            listing(memory, memory.preferences(kind, scope, retired=retired), as_json)

    @app.command()
    def search(words: list[str], retired: All = False, as_json: AsJson = False, account: Account = None) -> None:
        """List the preferences whose text, scope or origin holds every word."""
        with host.memory(account) as memory:
            listing(memory, memory.search(" ".join(words), retired=retired), as_json)

    @app.command()
    def show(identifier: Annotated[str, host.id_argument()], as_json: AsJson = False, account: Account = None) -> None:
        """Show one preference, and where it came from."""
        with host.memory(account) as memory:
            preference = memory.get(identifier)
            in_force = preference.id in memory.in_force()
        fields = row(preference.id, preference.kind, preference.current) | {"in_force": in_force}
        if as_json:
            host.show_json(fields)
            return
        fields |= {"value": preference.current.value, "source": _source(preference, in_force)}
        fields["changed"] = _when(preference.current.at)
        for name in _SHOWN_FIELDS:
            if fields[name]:
                host.show(f"{name:9}{fields[name]}")

    @app.command()
    def history(
        identifier: Annotated[str | None, host.id_argument()] = None, as_json: AsJson = False, account: Account = None
    ) -> None:
        """List the revisions of one preference, or of all, oldest first."""
        with host.memory(account) as memory:
            changes = memory.history(identifier)
        if as_json:
            host.show_changes(changes, as_json)
        elif not changes:
            host.tell("No preference has changed yet.")
        else:
            host.table(["REVISION", "WHEN", "ACTION", "SOURCE", "TEXT"], map(_history_row, changes))

    @app.command()
    def diff(
        identifier: Annotated[str, host.id_argument()],
        old: Annotated[int | None, typer.Argument(help="A revision; by default, the one before NEW.")] = None,
        new: Annotated[int | None, typer.Argument(help="A revision; by default, the current one.")] = None,
        as_json: AsJson = False,
        account: Account = None,
    ) -> None:
        """Compare two revisions of a preference."""
        with host.memory(account) as memory:
            host.show_changes([memory.diff(identifier, old, new)], as_json)

    @app.command()
    def recent(as_json: AsJson = False, account: Account = None) -> None:
        """Show what was learned last. `revert ID` takes a lesson back."""
        with host.memory(account) as memory:
            changes = memory.recently_learned()
        host.show_changes(changes, as_json)
        if not changes:
            host.tell("Nothing has been learned yet.")

    @app.command()
    def voice(
        address: Annotated[str | None, typer.Argument(help="A correspondent; by default, everyone.")] = None,
        as_json: AsJson = False,
        account: Account = None,
    ) -> None:
        """Show how you write, as your sent mail shows it."""
        with host.memory(account) as memory:
            habits = memory.voice(address)
        if as_json:
            for language, habit in habits.items():
                host.show_json({"language": language, **habit})
        elif not habits:
            host.tell("No such sent mail has been read.")
        else:
            rows = (
                [language, str(habit["mails"]), f"{habit['length']} {habit['unit']}"]
                + [habit.get(part, "").replace("\n", "\\n") for part in ("greeting", "sign_off")]
                for language, habit in habits.items()
            )
            host.table(["LANGUAGE", "MAILS", "LENGTH", "GREETING", "SIGN-OFF"], rows)

    @app.command()
    def export(
        file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
        account: Account = None,
    ) -> None:
        """Write the preferences as TOML that you can edit and import."""
        with host.memory(account) as memory:
            text = memory.export()
        if file is None or str(file) == "-":
            host.show(text.rstrip("\n"))
        else:
            file.write_text(text, encoding="utf-8")
            host.tell(f"Wrote {file}.")


def _source(preference: Preference, in_force: bool) -> str:
    current = preference.current
    state = "" if in_force else "not in force" if current.active else "retired"
    return ", ".join(filter(None, [current.source, "pinned" if current.pinned else "", state]))


def _history_row(change: Change) -> list[str]:
    after = change.after
    source = f"{after.source}: {after.origin}" if after.origin else after.source
    text = summary(after) if after.active else f"(retired) {after.text}"
    return [change.ref, _when(after.at), after.action, source, text]


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S %Z}" if moment.timestamp() else ""
