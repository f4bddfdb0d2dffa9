"""What each step is given from memory."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from memory import Memory, MemoryStore, Recall, Situation, open_memory
from triage import languages
from triage.db import mails
from triage.db.database import Database
from triage.domain import Address, Clock, Mail, Message, Owner, TriageError, system_clock
from triage.encoder.embedder import embedder_for
from triage.mail.addressing import reply_envelope
from triage.mail.files import read_eml
from triage.mail.parse import parse
from triage.settings import Settings
from triage.settings.model import ModelSettings

_COMPARED_CHARACTERS = 1000
_SHORT_CHARACTERS = 40  # "OK, 10:30?" is in no language


def open_store(settings: Settings, clock: Clock = system_clock) -> MemoryStore:
    return open_memory(
        settings.database_url,
        languages,
        models_dir=settings.home / "models",
        embedding_model=settings.memory.embedding_model,
        embedder=embedder_for(settings),
        clock=clock,
    )


def explain(settings: Settings, account: str, mail_or_path: str) -> dict[str, Recall]:
    """What each step would be given for a stored mail or an .eml file."""
    if mail_or_path.lower().endswith(".eml") or Path(mail_or_path).is_file():
        message = parse(read_eml(Path(mail_or_path)))
        mail = Mail(id="", account=account, thread_id="", outgoing=False, date=system_clock(), message=message)
    else:
        with closing(Database(settings.database_url)) as db, db.read() as connection:
            mail = mails.find(connection, mail_or_path, [account])
    with closing(open_store(settings)) as store:
        memory, owner = store.account(account), settings.accounts[account].owner
        return {
            "classify": for_triage(memory, mail, settings.model, for_prompt=True),
            "reply": for_reply(memory, mail, owner, settings.model, for_prompt=True),
        }


def language(message: Message, earlier: Sequence[Message] = ()) -> str:
    """The language of Triage's own sentences in a reply. `earlier` is the thread before the mail, newest first."""
    text = message.text
    if len(text) < _SHORT_CHARACTERS:
        text = "\n".join([text, message.subject, *(each.text[:_COMPARED_CHARACTERS] for each in earlier[:2])])
    return languages.reply_language(text)


def addressee(message: Message, owner: Owner) -> Address | None:
    """Whom a reply greets. On a list that takes the replies, that is still the writer."""
    if not message.list_id or owner.has(message.sender_email):
        with suppress(TriageError):
            return reply_envelope(message, owner, reply_all=False).to[0]
    return message.sender


def for_triage(memory: Memory, mail: Mail, models: ModelSettings, *, for_prompt: bool) -> Recall:
    return memory.recall(["triage", "background"], _situation(mail, models, (), for_prompt))


def for_reply(
    memory: Memory,
    mail: Mail,
    owner: Owner,
    models: ModelSettings,
    *,
    for_prompt: bool,
    earlier: Sequence[Message] = (),
) -> Recall:
    message, greeted = mail.message, addressee(mail.message, owner)
    everyone = [message.sender_email, *(address.email for address in (*message.reply_to, *message.to, *message.cc))]
    everyone.sort(key=lambda email: not greeted or email != greeted.email)
    audience = tuple(dict.fromkeys(email for email in everyone if not owner.has(email)))
    code = language(message, earlier)
    theirs = (each for each in (message, *earlier) if each.sender_email in (message.sender_email, *audience[:1]))
    situation = replace(
        _situation(mail, models, audience, for_prompt),
        language=code,
        name=greeted.name if greeted else "",
        owner_name=owner.name,
        register=next(filter(None, (languages.form_of_address(code, each.text) for each in theirs)), ""),
    )
    return memory.recall(["reply", "calendar", "background"], situation)


def _situation(mail: Mail, models: ModelSettings, audience: tuple[str, ...], for_prompt: bool) -> Situation:
    message = mail.message
    return Situation(
        sender=audience[0] if mail.outgoing and audience else message.sender_email,
        list_id=message.list_id,
        recipients=audience,
        text=f"{message.subject}\n{message.text[:_COMPARED_CHARACTERS]}",
        language=language(message),
        withholds=models.withholds,
        for_prompt=for_prompt,
    )
