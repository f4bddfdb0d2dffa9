"""A sender that only writes files, for the demo and for trying Triage out."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from triage.atomic import write_whole
from triage.mail.sender import NotSent, Outgoing, Receipt, Sender
from triage.providers.base import Provider
from triage.settings.base import Backend, HomePath


class FolderSettings(Backend):
    kind: Literal["folder"]
    path: HomePath = Field(description="Approved mail is written here as .eml files and goes nowhere.")


class Folder(Provider):
    name = "folder"
    roles: ClassVar = {"send": FolderSettings}

    def sender(self, settings: FolderSettings) -> "FolderSender":
        return FolderSender(settings)


class FolderSender(Sender):
    def __init__(self, settings: FolderSettings) -> None:
        self._folder = settings.path

    def send(self, mail: Outgoing, ticket: str | None) -> Receipt:
        with self._writing():
            write_whole(mail.raw, self._file(mail).with_suffix(".part"), self._file(mail))
        return Receipt()

    def verify(self, mail: Outgoing, ticket: str | None) -> Receipt:
        with self._writing():
            if not self._file(mail).exists():
                raise NotSent(f"the mail was not written to {self._folder}", temporary=True)
        return Receipt()

    def check(self) -> str:
        with self._writing(), tempfile.TemporaryFile(dir=self._folder):
            return f"writes to {self._folder}; nothing is sent"

    def _file(self, mail: Outgoing) -> Path:
        return self._folder / f"{hashlib.sha256(mail.message_id.encode()).hexdigest()[:16]}.eml"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise NotSent(f"cannot write to {self._folder}: {error.strerror}; check `send.path`") from error
