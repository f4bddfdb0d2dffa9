"""The backup file: a zip of a manifest and a SQLite database in Triage's own format, whichever database it is from.

So the zip's checksums find damage, and the migrations that open an old database open an old backup too.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import AwareDatetime

from triage.db import bulk
from triage.db.database import Database, DatabaseError
from triage.domain import Clock, Frozen, TriageError, system_clock
from triage.settings import Settings
from triage.upkeep import copying

LAYOUT = 1
NOT_INCLUDED = ("triage.toml", "the secret key (secret.key or TRIAGE_SECRET_KEY)", "API tokens and browser sessions")

_MANIFEST, _DATABASE = "triage-backup.json", "triage.sqlite"
_MANIFEST_BYTES = 2**16
# What zipfile raises depends on which byte is wrong.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class Manifest(Frozen):
    layout: int
    made_at: AwareDatetime
    mails: int
    not_included: tuple[str, ...]


def back_up(settings: Settings, file: Path, clock: Clock = system_clock) -> Manifest:
    """The file appears whole or not at all. It replaces an earlier backup, and nothing else."""
    file = file.resolve()
    if not file.parent.is_dir():
        raise TriageError(f"cannot write {file}: its folder does not exist")
    if file.exists() and not _is_backup(file):
        raise TriageError(f"{file} exists and is not a backup; name another file")
    with copying.open_whole(settings.database_url) as db, _scratch(file.parent) as scratch:
        with copying.open_whole(_url(scratch)) as staged, bulk.snapshot(db) as source, staged.write() as target:
            made_at = clock()
            copying.refuse_moved(db, source)
            copying.copy(source, target, with_credentials=False)
            mails = bulk.count_mails(target)
        manifest = Manifest(layout=LAYOUT, made_at=made_at, mails=mails, not_included=NOT_INCLUDED)
        draft = scratch / "backup"
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
                archive.write(scratch / _DATABASE, _DATABASE)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)
    return manifest


@contextmanager
def opened(file: Path, home: Path) -> Iterator[tuple[Manifest, Database]]:
    """A checked copy of the backup's database, migrated to today's format."""
    if not file.is_file():
        raise TriageError(f"there is no file {file}")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(home) as scratch, ExitStack() as stack:
        try:
            manifest = _unpack(file, scratch)
        except _DAMAGE:
            raise TriageError(f"{file} is damaged, cut short or not a backup; nothing was changed") from None
        try:
            db = stack.enter_context(copying.open_whole(_url(scratch)))
        except DatabaseError as error:
            raise TriageError(f"cannot restore {file}: {error}") from error
        yield manifest, db


def _unpack(file: Path, folder: Path) -> Manifest:
    with zipfile.ZipFile(file) as archive:
        with archive.open(_MANIFEST) as text:
            manifest = Manifest.model_validate_json(text.read(_MANIFEST_BYTES))
        if manifest.layout > LAYOUT:
            raise TriageError(f"{file} was made by a newer Triage; upgrade Triage")
        with archive.open(_DATABASE) as packed, (folder / _DATABASE).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    return manifest


def _is_backup(file: Path) -> bool:
    if not (file.is_file() and zipfile.is_zipfile(file)):
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return _MANIFEST in archive.namelist()
    except _DAMAGE:
        return False


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Private, and not in /tmp, which is often too small for a database."""
    with tempfile.TemporaryDirectory(prefix=".triage-scratch-", dir=folder) as name:
        yield Path(name)


def _url(scratch: Path) -> str:
    return f"sqlite:///{scratch / _DATABASE}"
