"""Where old mail comes from, in whatever order it lies there."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from triage.domain import Message
from triage.mail.files import read_mbox
from triage.mail.mailbox import Batch, Cursor, Folder, Mailbox
from triage.mail.parse import parse
from triage.providers.maildir.mailbox import read_maildir

# Takeout writes Gmail's own labels in the language of the account.
_SENT_LABELS = {"sent", "gesendet", "messages envoyés", "enviados", "送信済みメール", "送信済み"}
_SKIPPED_LABELS = {
    *("spam", "迷惑メール"),
    *("trash", "bin", "papierkorb", "corbeille", "papelera", "ゴミ箱"),
    *("draft", "drafts", "entwürfe", "brouillons", "borradores", "下書き"),
    *("chat", "チャット"),
}


class SourceMail(NamedTuple):
    message: Message
    in_sent: bool = False
    received: datetime | None = None  # where the mailbox knows it


def from_path(path: Path) -> Iterator[SourceMail]:
    """The mail of a Maildir or an mbox file, without spam, trash and drafts."""
    if path.is_dir():
        for folder, raw in read_maildir(path):
            yield SourceMail(parse(raw), folder is Folder.SENT)
        return
    for message in map(parse, read_mbox(path)):
        labels = {label.strip().lower() for label in message.headers.get("x-gmail-labels", "").split(",")}
        if not labels & _SKIPPED_LABELS:
            yield SourceMail(message, bool(labels & _SENT_LABELS))


def from_mailbox(mailbox: Mailbox, since: datetime, until: datetime) -> Iterator[SourceMail]:
    """A live mailbox's mail of that period. Nothing in it is changed."""
    seen: set[str] = set()

    def unknown(keys: Sequence[str]) -> list[str]:
        return [key for key in keys if key not in seen]

    def drain(next_batch: Callable[[Cursor], Batch]) -> Iterator[SourceMail]:
        batch = Batch([], {}, left=1)
        while batch.left:
            batch = next_batch(batch.cursor)
            for mail in batch.mails:
                if mail.key not in seen and mail.received >= since:
                    yield SourceMail(parse(mail.raw, mail.size), mail.folder is Folder.SENT, mail.received)
                seen.add(mail.key)

    yield from drain(lambda cursor: mailbox.changes(cursor, until, unknown))
    yield from drain(lambda cursor: mailbox.history(cursor, since, until, unknown))
