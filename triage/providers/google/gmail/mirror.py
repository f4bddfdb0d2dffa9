"""Showing Triage's work in Gmail, and reading what the owner did there."""

import threading

from triage.domain import Label
from triage.mail.mailbox import Cursor, MailState
from triage.providers.google.access import GoogleAccess
from triage.providers.google.errors import Fault, GoogleError
from triage.providers.google.gmail.api import (
    NEVER_READ,
    Gmail,
    fingerprint,
    is_untouched,
    labels_of,
    mailbox_errors,
    raw_of,
)

LABEL_NAMES = {Label.IGNORE: "Triage/Ignore", Label.NOTIFY: "Triage/Notify", Label.RESPOND: "Triage/Respond"}

_MAX_CACHED = 20_000


class GmailMirror:
    """A mail's key is its Gmail id, which no move changes."""

    def __init__(self, access: GoogleAccess) -> None:
        self._gmail = Gmail(access)
        self._background = Gmail(access, background=True)
        self._label_names: dict[str, str] = {}
        # Asking for each mail at each poll would use up the quota, so answers stand until history names the mail.
        self._lock = threading.Lock()
        self._cache: dict[str, frozenset[str] | None] = {}
        self._history_id = ""

    @mailbox_errors()
    def touched(self, then: Cursor, now: Cursor) -> set[str] | None:
        if "history_id" not in then:
            return None
        if then["history_id"] == now.get("history_id"):
            return set()
        history = self._gmail.history(then["history_id"])
        return history.touched() if history else None

    @mailbox_errors()
    def states(self, mails: dict[str, str | None]) -> dict[str, MailState]:
        if not mails:
            return {}
        with self._lock:
            self._forget_changed()
            found = {key: self._labels_on(key) for key in mails}
        ours = self._label_ids()
        return {
            key: MailState(
                key=key,
                in_inbox="INBOX" in labels,
                seen="UNREAD" not in labels,
                labels=frozenset(label for label, label_id in ours.items() if label_id in labels),
            )
            for key, labels in found.items()
            if labels is not None and not labels & NEVER_READ
        }

    @mailbox_errors()
    def set_label(self, key: str, label: Label) -> None:
        try:
            self._show(key, label)
        except GoogleError as error:
            if error.fault is not Fault.REFUSED:
                raise
            self._label_names = {}  # the owner may have deleted a label
            self._show(key, label)

    @mailbox_errors()
    def archive(self, key: str) -> str:
        self._gmail.modify(key, add=[], remove=["INBOX"])
        return key

    @mailbox_errors()
    def restore(self, key: str) -> str:
        self._gmail.modify(key, add=["INBOX"], remove=[])
        return key

    @mailbox_errors()
    def save_draft(self, raw: bytes, remote_thread: str | None) -> str:
        draft = self._gmail.create_draft(raw, remote_thread)
        return f"{draft['id']} {draft['message']['id']} {fingerprint(raw)}"

    @mailbox_errors()
    def find_draft(self, raw: bytes, remote_thread: str | None) -> str | None:
        content = fingerprint(raw)
        for draft in self._gmail.drafts():
            if remote_thread in (None, draft["message"]["threadId"]):
                message = self._gmail.draft_message(draft["id"])
                if message and fingerprint(raw_of(message)) == content:
                    return f"{draft['id']} {message['id']} {content}"
        return None

    @mailbox_errors()
    def remove_draft(self, key: str) -> bool:
        draft, version, saved = key.split(" ")
        message = self._gmail.draft_message(draft)
        return message is not None and is_untouched(message, version, saved) and self._gmail.delete_draft(draft)

    def _forget_changed(self) -> None:
        history = self._gmail.history(self._history_id) if 0 < len(self._cache) < _MAX_CACHED else None
        if history is None:
            self._cache.clear()
            self._history_id = self._gmail.history_id()
            return
        for key in history.touched():
            self._cache.pop(key, None)
        self._history_id = history.end

    def _labels_on(self, key: str) -> frozenset[str] | None:
        if key not in self._cache:
            message = self._background.message(key, "minimal")
            if message and not labels_of(message) <= self._label_names.keys():
                self._label_names = self._gmail.labels()
            self._cache[key] = None if message is None else labels_of(message)
        return self._cache[key]

    def _label_ids(self) -> dict[Label, str]:
        ids = {name.lower(): label_id for label_id, name in self._label_names.items()}  # Gmail ignores case
        return {label: ids[name.lower()] for label, name in LABEL_NAMES.items() if name.lower() in ids}

    def _show(self, key: str, label: Label) -> None:
        ids = self._label_ids()
        if len(ids) < len(LABEL_NAMES):
            ids = self._create_labels()
        self._gmail.modify(key, add=[ids.pop(label)], remove=list(ids.values()))

    def _create_labels(self) -> dict[Label, str]:
        """All three, so that the owner can pick another, and their parent, under which Gmail nests them."""
        present = {name.lower() for name in self._gmail.labels().values()}
        for name in ("Triage", *LABEL_NAMES.values()):
            if name.lower() not in present:
                self._gmail.create_label(name)
        self._label_names = self._gmail.labels()
        if len(ids := self._label_ids()) < len(LABEL_NAMES):
            raise GoogleError("Gmail would not create the labels under Triage; rename any like them", Fault.CONFLICT)
        return ids
