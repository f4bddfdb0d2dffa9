"""`mail = { kind = "maildir" }`: a Maildir on this machine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from triage.mail.mailbox import Mailbox
from triage.providers.base import Flag, Provider, Questions, Role, Table, given
from triage.settings.base import Backend, HomePath


class MaildirSettings(Backend):
    kind: Literal["maildir"]
    path: HomePath = Field(description="The Maildir, or the folder that holds INBOX.")
    sent: str | None = Field(None, description="The Sent folder, if it has an unusual name.")


@dataclass
class MaildirQuestions(Questions):
    path: Annotated[Path | None, Flag("--maildir", "Read mail from this Maildir.", role="mail")] = None
    choices: ClassVar = {"mail": "A Maildir on this machine"}

    def ask(self, role: Role) -> None:
        self.path = Path(self.answers.terminal.ask("The Maildir's folder", str(self.path or "~/Mail")))
        self.answers.questions["smtp"].ask("send")

    def table(self, role: Role) -> Table:
        return given(path=self.path)


class Maildir(Provider):
    name = "maildir"
    roles: ClassVar = {"mail": MaildirSettings}
    questions = MaildirQuestions

    def mailbox(self, settings: MaildirSettings) -> Mailbox:
        from triage.providers.maildir.mailbox import MaildirMailbox

        return MaildirMailbox(settings, self.account.clock, self.account.settings.folders)
