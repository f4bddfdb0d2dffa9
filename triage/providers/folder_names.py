"""What mail apps call their special folders, where nothing else marks them."""

import re
import unicodedata
from enum import StrEnum


class FolderRole(StrEnum):
    SENT = "sent"
    ARCHIVE = "archive"
    DRAFTS = "drafts"
    UNWANTED = "unwanted"  # Spam and Trash


_NAMES = {
    FolderRole.SENT: """sent, sent items, sent mail, sent messages, sent-mail, gesendet, gesendete elemente,
        gesendete objekte, envoyés, éléments envoyés, messages envoyés, enviados, enviadas, elementos enviados,
        itens enviados, e-mails enviados, inviata, inviati, posta inviata, verzonden, verzonden items,
        verzonden berichten, skickat, skickade, sendt, sendt post, sendte elementer, lähetetyt, wysłane,
        elementy wysłane, odeslané, odeslaná pošta, elküldött elemek, gönderilmiş öğeler, отправленные, надіслані,
        送信済み, 送信済みアイテム, 送信済みメール, 送信済みトレイ, 已发送, 已发送邮件, 寄件備份,
        보낸 편지함, 보낸편지함""",
    FolderRole.ARCHIVE: """archive, archives, archived, all mail, archiv, alle nachrichten, tous les messages, archivo,
        archivio, arquivo, archief, arkiv, arkisto, archiwum, архив, アーカイブ, すべてのメール, 存档, 归档, 보관함""",
    FolderRole.DRAFTS: """drafts, draft, entwürfe, brouillons, borradores, bozze, rascunhos, concepten, utkast, kladder,
        luonnokset, kopie robocze, koncepty, черновики, 下書き, 草稿, 草稿箱, 임시 보관함""",
    FolderRole.UNWANTED: """spam, junk, junk email, junk e-mail, junk mail, junk-e-mail, bulk, bulk mail, trash, bin,
        deleted, deleted items, deleted messages, papierkorb, gelöschte elemente, corbeille, éléments supprimés,
        indésirables, courrier indésirable, papelera, elementos eliminados, correo no deseado, cestino,
        posta indesiderata, lixeira, prullenbak, papperskorg, skräppost, kosz, спам, корзина, удаленные,
        迷惑メール, ゴミ箱, ごみ箱, 削除済みアイテム, 垃圾邮件, 已删除, 휴지통""",
}
_ROLES = {name.strip(): role for role, names in _NAMES.items() for name in names.split(",")}
_PARENTS = ("inbox", "[gmail]", "[google mail]")


def decoded(name: str) -> str:
    """Undo modified UTF-7 (RFC 3501 §5.1.3), which servers and sync tools keep in folder names."""

    def decode(run: re.Match[str]) -> str:
        return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace") if run[1] else "&"

    return re.sub(r"&([A-Za-z0-9+,]*)-", decode, name)


def is_parent(name: str) -> bool:
    """Whether special folders are usually kept inside the folder of this name."""
    return name.lower() in _PARENTS


def is_never_read(path: list[str]) -> bool:
    """Whether it is, or lies in, a folder of spam, trash or drafts. Such a folder may be another account's."""
    return any(role_of([part]) in (FolderRole.UNWANTED, FolderRole.DRAFTS) for part in path)


def role_of(path: list[str]) -> FolderRole | None:
    """The role of a folder, given the parts of its path. "Clients/Sent" has none, and "Archive/2024" is archive."""
    parts = [unicodedata.normalize("NFC", part).lower() for part in path if part and not is_parent(part)]
    role = _ROLES.get(parts[0]) if parts else None
    if len(parts) == 1 or role is FolderRole.UNWANTED:
        return role
    return role if role is FolderRole.ARCHIVE and _ROLES.get(parts[-1]) in (None, FolderRole.ARCHIVE) else None
