"""Where a Maildir keeps its folders, and which mail each one holds."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from triage.mail.mailbox import Folder, MailboxError, Unknown
from triage.providers.folder_names import FolderRole, decoded, is_parent, role_of

# Some file systems round times to two seconds, so a younger directory can change again and look the same.
SETTLE_NS = 2_500_000_000


def find_folders(root: Path, sent: str | None) -> dict[Folder, list[Path]]:
    """The maildirs that make up Sent, the inbox and the archive."""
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
    found: dict[Folder, list[Path]] = {Folder.SENT: [], Folder.INBOX: [inbox], Folder.ARCHIVE: []}
    if inbox != root and _is_maildir(root):
        found[Folder.INBOX].append(root)
    for base in bases:
        for folder, path in _special(base, [], skip=root):
            found[folder].append(path)
    if sent:
        found[Folder.SENT] = [_named_sent(bases, sent)]
    return found


def _is_maildir(path: Path) -> bool:
    return (path / "cur").is_dir() or (path / "new").is_dir()


def _special(base: Path, above: list[str], skip: Path) -> Iterator[tuple[Folder, Path]]:
    for path in sorted(base.iterdir()):
        parts = [*above, *decoded(path.name).split(".")]
        role = role_of(parts)
        if path.name in ("cur", "new", "tmp") or path == skip:
            continue
        if role in (FolderRole.SENT, FolderRole.ARCHIVE) and _is_maildir(path):
            yield Folder.SENT if role is FolderRole.SENT else Folder.ARCHIVE, path
        if (role is FolderRole.ARCHIVE or is_parent(path.name)) and len(above) < 4 and path.is_dir():
            yield from _special(path, parts, skip)


def _named_sent(bases: list[Path], sent: str) -> Path:
    for base in bases:
        for path in (base / Path(sent).expanduser(), base / f".{sent.replace('/', '.')}"):
            if _is_maildir(path):
                return path
    raise MailboxError(f"{bases[0]} has no maildir called {sent!r}; correct or remove `mail.sent`", needs_owner=True)


class Directory:
    """The mail in one cur/ or new/, listed again only when it may have changed."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self.folder = folder
        self.path = path
        self.names: dict[str, str] = {}  # key: file name
        self._unstored: set[str] = set()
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
        self.names = names

    def unstored(self, unknown: Unknown) -> set[str]:
        """The keys that are not stored. One that was found stored is not asked about again."""
        if self._unstored:
            self._unstored = set(unknown(list(self._unstored)))
        return self._unstored

    def _list(self) -> dict[str, str]:
        known = {name: key for key, name in self.names.items()}
        with os.scandir(self.path) as entries:
            files = [entry.name for entry in entries if not entry.name.startswith(".") and entry.is_file()]
        return {key: name for name in files if (key := known.get(name) or self._key(name))}

    def _key(self, name: str) -> str | None:
        """The part of a file's name that never changes, or None for trashed mail."""
        unique, *flags = re.split(r"[:;!]2,", name, maxsplit=1)
        if flags and "T" in flags[0]:
            return None
        unique = re.sub(r",U=\d+", "", unique)  # mbsync adds this once it has uploaded a mail
        return f"{self.folder}/{quote(os.fsencode(unique), safe=',=')}"
