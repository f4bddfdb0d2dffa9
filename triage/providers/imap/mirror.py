"""Triage's work as the owner's mail app shows it: keywords, the archive and drafts."""

import re
from collections import defaultdict

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from triage.domain import Label
from triage.mail.envelope import message_id_of, with_crlf
from triage.mail.mailbox import Cursor, MailState
from triage.providers.folder_names import Role
from triage.providers.imap.connection import Connection, is_transient
from triage.providers.imap.folders import INBOX, Key, Selected, folder_for, list_folders, select_holder

_KEYWORDS = {label: f"triage-{label}".encode() for label in Label}


class ImapMirror:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def touched(self, then: Cursor, now: Cursor) -> set[str] | None:
        """The cursor follows only arrivals, and one FETCH gives the flags of a whole folder's watched mail."""
        return None

    def states(self, mails: dict[str, str | None]) -> dict[str, MailState]:
        keys = {text: key for text in mails if (key := Key.parse(text))}
        if not keys:
            return {}
        with self._connection.using():
            folders = list_folders(self._connection)
            states: dict[str, MailState] = {}
            for name in {key.folder for key in keys.values() if key.folder in folders}:
                folder = Selected(self._connection, name)
                uids = [key.uid for key in keys.values() if (key.folder, key.validity) == (name, folder.validity)]
                states |= {folder.key(uid): _state(folder, uid, flags) for uid, flags in folder.flags(uids).items()}
            for name in (INBOX, *folders[Role.ARCHIVE], *folders[None]):
                sought = {
                    key: message_id
                    for text, key in keys.items()
                    if (message_id := mails[text])
                    and (text not in states or (name == INBOX and key.folder == folders.all_mail))
                }
                if sought and (opened := self._open_if_allowed(name)):
                    states |= _follow(opened, sought, taken={state.key for state in states.values()})
            return states

    def set_label(self, key: str, label: Label) -> None:
        """Does nothing on a server that would forget the keyword."""
        with self._connection.using():
            place = Key.parse(key)
            folder = select_holder(self._connection, place, writable=True)
            if place and folder and folder.permanent_flags & {b"\\*", _KEYWORDS[label]}:
                others = [keyword for each, keyword in _KEYWORDS.items() if each != label]
                self._connection.client.remove_flags([place.uid], others, silent=True)
                self._connection.client.add_flags([place.uid], [_KEYWORDS[label]], silent=True)

    def archive(self, key: str) -> str:
        place = Key.parse(key)
        if not place or place.folder != INBOX:
            return key
        with self._connection.using():
            return self._move(place, folder_for(self._connection, Role.ARCHIVE))

    def restore(self, key: str) -> str:
        place = Key.parse(key)
        if not place or place.folder == INBOX:
            return key
        with self._connection.using():
            return self._move(place, INBOX)

    def save_draft(self, raw: bytes, remote_thread: str | None) -> str:
        """A stored message never changes, so a mail app's edit has another UID (RFC 3501 §2.3.1.1)."""
        with self._connection.using(len(raw)):
            drafts = Selected(self._connection, folder_for(self._connection, Role.DRAFTS))
            answer = self._connection.client.append(drafts.name, with_crlf(raw), [b"\\Draft", b"\\Seen"])
            if stated := re.search(rb"\[APPENDUID (\d+) (\d+)\]", answer):
                return str(Key(int(stated[1]), int(stated[2]), drafts.name))
            # A draft that cannot be told from the owner's gets a key that names nothing, and so is never removed.
            return self._arrival(drafts, message_id_of(raw)) or "untraced"

    def find_draft(self, raw: bytes, remote_thread: str | None) -> str | None:
        with self._connection.using(len(raw)):
            drafts = Selected(self._connection, folder_for(self._connection, Role.DRAFTS))
            found = drafts.fetch(list(drafts.find([message_id_of(raw) or ""])), "BODY.PEEK[]")
            return next((drafts.key(uid) for uid, data in found.items() if data.get(b"BODY[]") == with_crlf(raw)), None)

    def remove_draft(self, key: str) -> bool:
        with self._connection.using():
            place = Key.parse(key)
            folder = select_holder(self._connection, place, writable=True)
            if not place or not folder or b"\\draft" not in folder.flags([place.uid]).get(place.uid, ()):
                return False
            message_id = folder.message_ids([place.uid]).get(place.uid)
            if message_id and any(uid > place.uid for uid in folder.find([message_id])):
                return False  # the owner's app has saved an edit, and not yet removed this version
            self._remove(place.uid)
            return True

    def _open_if_allowed(self, name: str) -> Selected | None:
        """Servers also list folders that cannot be opened, such as other people's."""
        try:
            return Selected(self._connection, name)
        except IMAPClientError as error:
            if name == INBOX or isinstance(error, IMAPClientAbortError) or is_transient(error):
                raise
            return None

    def _move(self, key: Key, name: str) -> str:
        """The mail's new key, or its old one if it was not there to be moved."""
        client = self._connection.client
        target = Selected(self._connection, name)
        if not (source := select_holder(self._connection, key, writable=True)):
            return str(key)
        message_id = source.message_ids([key.uid]).get(key.uid)
        if client.has_capability("MOVE"):
            client.move([key.uid], name)
        else:
            client.copy([key.uid], name)
            self._remove(key.uid)
        if arrived := self._arrival(target, message_id):
            return arrived
        already_there = target.find([message_id]) if message_id else {}  # as in Gmail's All Mail
        return target.key(max(already_there)) if already_there else str(key)

    def _arrival(self, before: Selected, message_id: str | None) -> str | None:
        """Open the folder again, and give the key of the one mail with this Message-ID that it has gained."""
        folder = Selected(self._connection, before.name)
        gained = folder.message_ids(folder.between(before.top, folder.top))
        uids = [uid for uid, each in gained.items() if each == message_id]
        return folder.key(uids[0]) if len(uids) == 1 else None

    def _remove(self, uid: int) -> None:
        """Without UIDPLUS the mail is only marked, as EXPUNGE would also destroy whatever the owner has marked."""
        client = self._connection.client
        client.add_flags([uid], [b"\\Deleted"], silent=True)
        if client.has_capability("UIDPLUS"):
            client.uid_expunge([uid])


def _state(folder: Selected, uid: int, flags: set[bytes]) -> MailState:
    labels = frozenset(label for label, keyword in _KEYWORDS.items() if keyword in flags)
    return MailState(folder.key(uid), folder.name == INBOX, b"\\seen" in flags, labels)


def _follow(folder: Selected, sought: dict[Key, str], taken: set[str]) -> dict[str, MailState]:
    """The states, by former key, of the mails that have moved into this folder."""
    found = folder.find(sorted(set(sought.values())))
    flags = folder.flags([uid for uid in found if folder.key(uid) not in taken])
    candidates = defaultdict(list)
    for uid in sorted(flags):
        candidates[found[uid]].append(uid)
    states = {}
    for key, message_id in sorted(sought.items(), reverse=True):
        # A mail that left and came back has a higher UID. A lower one is another mail with the same Message-ID.
        lowest = key.uid if (key.folder, key.validity) == (folder.name, folder.validity) else 0
        if candidates[message_id] and candidates[message_id][-1] > lowest:
            uid = candidates[message_id].pop()
            states[str(key)] = _state(folder, uid, flags[uid])
    return states
