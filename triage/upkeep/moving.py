"""Moving everything to another database. Only one of the two can ever carry out an approval."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection, make_url
from sqlalchemy.exc import ArgumentError

from triage.approvals import lifecycle
from triage.db import accounts, bulk, key_values, outbox
from triage.db.database import Database
from triage.domain import Clock, TriageError, system_clock
from triage.settings import Settings
from triage.upkeep import config, copying


@dataclass(frozen=True)
class Moved:
    place: str
    mails: int
    configured: bool  # False if the owner has yet to point Triage at it


def move(settings: Settings, destination: str, clock: Clock = system_clock) -> Moved:
    url = _url(destination, settings.home)
    place = copying.display_url(url)
    if url == settings.database_url:
        raise TriageError(f"the data is already in {place}")
    with copying.open_database(settings.database_url) as old, copying.open_database(url) as new:
        # Before any lock is taken, since the two may be one database under two names.
        with old.read() as source, new.read() as target:
            copying.refuse_moved(old, source)
            _refuse_occupied(new, target)
            if not bulk.has_data(source):
                raise TriageError(f"there is nothing to move yet; name {place} in `database` instead")
        with copying.exclusive(old) as source:
            copying.refuse_moved(old, source)
            # The copy is committed first: a crash between the two leaves the old database whole and in use.
            with copying.exclusive(new) as target:
                _refuse_occupied(new, target)
                copying.copy(source, target, with_credentials=True)
                mails = bulk.count_mails(target)
            _abandon(source, place, clock)
    return Moved(place, mails, _point_at(url, settings.home))


def _url(destination: str, home: Path) -> str:
    if destination == "sqlite":
        return _default(home)
    try:
        url = Settings.model_validate({"database": destination}).database or ""
        make_url(url)
    except (ValidationError, ArgumentError, ValueError):
        raise TriageError('name the new database like "postgresql://user@host/name", or as "sqlite"') from None
    return f"sqlite:///{Path(copying.display_url(url)).expanduser().absolute()}" if url.startswith("sqlite") else url


def _default(home: Path) -> str:
    return Settings.model_validate({}, context={"home": home}).database_url


def _refuse_occupied(db: Database, connection: Connection) -> None:
    """What an earlier move left behind may be overwritten, which is how one moves back."""
    if bulk.has_data(connection) and not key_values.get(connection, "", key_values.MOVED):
        raise TriageError(f"{copying.display_url(db.url)} already holds data; move into an empty database")


def _abandon(connection: Connection, place: str, clock: Clock) -> None:
    outbox.cancel_all(connection, "the database was moved", clock())
    key_values.put(connection, "", key_values.MOVED, place)
    text = f"This database was moved to {place}. Name that in `database` or TRIAGE_DATABASE, and restart Triage."
    for name in accounts.every(connection):
        lifecycle.alert(connection, name, "moved", text, clock())


def _point_at(url: str, home: Path) -> bool:
    if not os.environ.get("TRIAGE_DATABASE"):
        with suppress(OSError):
            default = url == _default(home)
            config.edit(home, lambda toml: toml.pop("database", None) if default else toml.update(database=url))
            return True
    return False
