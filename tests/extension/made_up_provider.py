"""An invented provider, whole in one module: `with registered(): ...`.

mail = { kind = "pigeon", loft = "FOLDER" }     reads FOLDER/in/*.eml, and writes replies to FOLDER/out
pigeon = { ring = "..." }                       its own section
"""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from triage.mail.mailbox import Batch, Fetched, Folder, Mailbox, MailboxError
from triage.mail.sender import NotSent, Receipt
from triage.providers import register
from triage.providers.base import Provider, Questions, given
from triage.settings.base import Backend, HomePath, Section


class PigeonSettings(Backend):
    kind: Literal["pigeon"]
    loft: HomePath


class PigeonSection(Section):
    """For mail by pigeon."""

    ring: str = ""


@dataclass
class PigeonQuestions(Questions):
    loft: str | None = None
    ring: str | None = None
    choices: ClassVar = {"mail": "A pigeon loft"}

    def ask(self, role):
        self.loft = self.answers.terminal.ask("Where is the loft?", self.loft)
        self.ring = self.answers.terminal.ask("What is on the pigeon's ring?", self.ring)

    def table(self, role):
        return given(loft=Path(self.loft))

    def section(self):
        return given(ring=self.ring)


class Loft(Mailbox):
    """A Mailbox and a Sender."""

    def __init__(self, path, clock):
        self.path, self.clock = path, clock

    def changes(self, cursor, since, unknown):
        raws = {key: self.fetch(key) for key in unknown(sorted(file.name for file in self.path.glob("in/*.eml")))}
        mails = [Fetched(key, Folder.INBOX, raw, len(raw), self.clock(), not cursor) for key, raw in raws.items()]
        return Batch(mails, {"read": True})

    def history(self, cursor, since, until, unknown):
        return Batch([], cursor)

    def fetch(self, key):
        file = self.path / "in" / key
        return file.read_bytes() if file.exists() else None

    def watch(self, stop, on_change):
        pass

    def file_sent(self, raw):
        raise AssertionError("the loft keeps what it sends")

    def aliases(self):
        return ["loft@example.org"]

    def check(self):
        if not self.path.is_dir():
            raise MailboxError(f"there is no loft at {self.path}", needs_owner=True)
        return "the loft is open"

    def close(self):
        pass

    def prepare(self, mail):
        (self.path / "out").mkdir(exist_ok=True)
        return f"{mail.message_id.strip('<>')}.eml"

    def send(self, mail, ticket):
        (self.path / "out" / ticket).write_bytes(mail.raw)
        return Receipt()

    def verify(self, mail, ticket):
        if not (self.path / "out" / ticket).exists():
            raise NotSent("the pigeon never left", temporary=True)
        return Receipt()


class Pigeon(Provider):
    name = "pigeon"
    roles: ClassVar = {"mail": PigeonSettings, "send": PigeonSettings}
    section = PigeonSection
    questions = PigeonQuestions
    signs_in_to = ("a pigeon loft",)

    def mailbox(self, settings):
        return Loft(settings.loft, self.account.clock)

    sender = mailbox

    def files_own_sent(self, settings):
        return True

    def sign_in(self, *, browser, say, ask):
        say(f"The loft knows the ring {self.account.settings.section(self.name).ring}.")

    def warnings(self, role, settings):
        if role == "send" and not self.account.settings.section(self.name).ring:
            yield "ring", "a pigeon without a ring may get lost; set `pigeon.ring`"


@contextmanager
def registered():
    unregister = register(Pigeon)
    try:
        yield
    finally:
        unregister()
