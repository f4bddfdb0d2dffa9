"""Where a Maildir keeps its folders, and which mail each one holds."""

import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from triage.domain import storable
from triage.mail.mailbox import Folder, MailboxError, Unknown
from triage.providers.filing import shown_name
from triage.providers.folder_names import FolderRole, decoded, is_parent, role_of

# Some file systems round times to two seconds, so a younger directory can change again and look the same.
SETTLE_NS = 2_500_000_000
_MAX_DEPTH = 8
_OF_OTHERS = ("other users", "shared folders", "public folders")  # as sync tools copy a server's namespaces


@dataclass
class Layout:
    inbox: list[Path]
    sent: list[Path] = field(default_factory=list)
    archive: list[Path] = field(default_factory=list)
    filed: dict[Path, str] = field(default_factory=dict)  # where a rule may file mail, with the folder's name
    names: set[str] = field(default_factory=set)  # of all folders


def find_folders(root: Path, sent: str | None) -> Layout:
    if not root.is_dir():
        raise MailboxError(f"{root} is not a folder; check `mail.path`, or mount its disk", needs_owner=True)
    inboxes = [
        path for path in (root, root / "INBOX", root / "Inbox", root / "inbox", root / ".INBOX") if _is_maildir(path)
    ]
    if not inboxes:
        raise MailboxError(
            f"{root} is not a Maildir; set `mail.path` to the folder that holds cur and new, or INBOX", needs_owner=True
        )
    inbox = inboxes[1] if inboxes[0] == root and len(inboxes) > 1 else inboxes[0]
    bases = [root, root.parent] if root.name.lower() == "inbox" else [root]
    found = Layout([inbox, root] if inbox != root and _is_maildir(root) else [inbox])
    for base in bases:
        # Beside an INBOX, such as ~/inbox, lie also folders that have nothing to do with mail.
        for path, parts in _maildirs(base, [], skip=root, only_mail=base != root):
            if path not in found.inbox:
                _add(found, path, parts)
    if sent:
        found.sent = [_named_sent(bases, sent)]
        found.filed.pop(found.sent[0], None)
    return found


def _add(found: Layout, path: Path, parts: list[str]) -> None:
    name, role = shown_name(parts), role_of([piece for part in parts for piece in part.split(".")])
    found.names.add(name)
    if role is FolderRole.SENT:
        found.sent.append(path)
    elif role is FolderRole.ARCHIVE:
        found.archive.append(path)
    # Gmail's All Mail, Starred and Important show mail that lives elsewhere, and drafts too.
    is_view = is_parent(name.partition("/")[0])
    is_shared = name.lower().startswith(_OF_OTHERS) or os.access(f"{path}/dovecot-shared", os.F_OK)
    if role in (None, FolderRole.ARCHIVE) and not is_view and not is_shared:
        found.filed[path] = name


def _is_maildir(path: Path) -> bool:
    return (path / "cur").is_dir() or (path / "new").is_dir()


def _maildirs(base: Path, above: list[str], skip: Path, *, only_mail: bool) -> Iterator[tuple[Path, list[str]]]:
    """Each maildir below `base`, with the parts of its name. A folder that cannot be entered may be one."""
    with os.scandir(base) as entries:
        names = sorted(entry.name for entry in entries if entry.name not in ("cur", "new", "tmp") and _is_dir(entry))
    for name in names:
        path, text = base / name, storable(decoded(name))
        dotted = text.startswith(".") or is_parent(text.partition(".")[0])  # Maildir++, or a sync tool's flat layout
        parts = [*above, *(filter(None, text.split(".")) if dotted else [text])]
        if path == skip or not parts or (path.is_symlink() and _is_above(path, base)):
            continue
        try:
            holds_mail = _is_maildir(path)
        except OSError:
            holds_mail = not only_mail and name != "lost+found"
        if holds_mail:
            yield path, parts
        may_hold_more = holds_mail or not (only_mail or text.startswith(".")) or is_parent(text) or role_of(parts)
        if may_hold_more and len(parts) < _MAX_DEPTH:
            with suppress(OSError):
                yield from _maildirs(path, parts, skip, only_mail=only_mail)


def _is_dir(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads nowhere that can be read
        return False


def _is_above(link: Path, base: Path) -> bool:
    return base.resolve().is_relative_to(link.resolve())


def _named_sent(bases: list[Path], sent: str) -> Path:
    for base in bases:
        for path in (base / Path(sent).expanduser(), base / f".{sent.replace('/', '.')}"):
            if _is_maildir(path):
                return path
    raise MailboxError(f"{bases[0]} has no maildir called {sent!r}; correct or remove `mail.sent`", needs_owner=True)


class Directory:
    """The mail in one cur/ or new/, listed again only when it may have changed."""

    def __init__(self, folder: Folder, path: Path, shown: str = "") -> None:
        self.folder = folder
        self.shown = shown  # the name of a folder other than the inbox and Sent
        self.path = path
        self.names: dict[str, str] = {}  # key: file name
        self._unstored: set[str] = set()
        self._recent: set[str] = set()
        self._stamp: tuple[int, int, int] | None = None

    def refresh(self) -> None:
        try:
            stat = self.path.stat()
            stamp = (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns)
            if stamp == self._stamp:
                return
            self._stamp = None
            settled = time.time_ns() - stat.st_ctime_ns > SETTLE_NS
            names = self._list()
            self._stamp = stamp if settled else None
        except FileNotFoundError:  # archivers and git drop empty directories
            names, self._stamp = {}, None
        self._unstored = {key for key in names if key in self._unstored or key not in self.names}
        if self.folder is Folder.ARCHIVE:
            self._recent = {key for key in names if key in self._recent or key not in self.names}
        self.names = names

    def unstored(self, unknown: Unknown) -> set[str]:
        """The keys that are not stored. One that was found stored is not asked about again."""
        if self._unstored:
            self._unstored = set(unknown(list(self._unstored)))
        return self._unstored

    def recent(self, unknown: Unknown, oldest: float) -> set[str]:
        """The unstored keys of files that are no older than this. An older file is not looked at again."""
        if self._recent:
            young = [key for key in self._recent if self._modified(key) >= oldest]
            self._recent = set(unknown(young)) if young else set()
        return self._recent

    def is_seen(self, key: str) -> bool:
        return "S" in _split(self.names.get(key, ""))[1]

    def _modified(self, key: str) -> float:
        try:
            return (self.path / self.names[key]).stat().st_mtime
        except OSError:  # it was renamed just now, or reading it will tell what is wrong
            return math.inf

    def _list(self) -> dict[str, str]:
        known = {name: key for key, name in self.names.items()}
        with os.scandir(self.path) as entries:
            files = [entry.name for entry in entries if not entry.name.startswith(".") and entry.is_file()]
        return {key: name for name in files if (key := known.get(name) or self._key(name))}

    def _key(self, name: str) -> str | None:
        """The part of a file's name that never changes, or None for trashed mail and for drafts among filed mail."""
        unique, flags = _split(name)
        if "T" in flags or ("D" in flags and self.folder is Folder.ARCHIVE):
            return None
        unique = re.sub(r",U=\d+", "", unique)  # mbsync adds this once it has uploaded a mail
        return f"{self.folder}/{quote(os.fsencode(unique), safe=',=')}"


def _split(name: str) -> tuple[str, str]:
    """A file's unique name and its flags."""
    unique, *flags = re.split(r"[:;!]2,", name, maxsplit=1)
    return unique, "".join(flags)
