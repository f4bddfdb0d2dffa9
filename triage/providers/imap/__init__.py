"""`mail = { kind = "imap" }`: an IMAP server."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from triage.domain import TriageError
from triage.mail.mailbox import Mailbox
from triage.providers.base import Flag, Role, Table
from triage.providers.presets import PRESETS
from triage.providers.servers import Security, Server, ServerProvider, ServerQuestions


class ImapSettings(Server):
    default_ports: ClassVar = {"tls": 993, "starttls": 143, "none": 143}
    kind: Literal["imap"]
    sent: str | None = Field(None, description="The Sent folder, if the server does not mark it.")


@dataclass
class ImapQuestions(ServerQuestions):
    place: Annotated[str | None, Flag("--imap", "Read mail from this server.", "HOST[:PORT]", role="mail")] = None
    security: Annotated[Security | None, Flag("--imap-security", "The default goes by the port.")] = None
    choices: ClassVar = {"mail": "An IMAP server: most providers, and Gmail with an app password"}

    def ask(self, role: Role) -> None:
        answers, preset = self.answers, self.answers.preset
        if not preset and not self.place:
            answers.terminal.say(f"If your domain's mail is at one of these, type its name: {', '.join(PRESETS)}.")
        place = self.ask_place("IMAP server", self.place or (preset.imap if preset else None))
        if place.lower() in PRESETS:
            answers.preset_name, place = place, PRESETS[place.lower()].imap
            answers.chosen["send"] = []
        self.use(place)
        answers.questions["smtp"].ask("send")

    def table(self, role: Role) -> Table:
        if not self.answers.secret:
            api = ", or use Gmail's API with --gmail" if self.place == PRESETS["gmail"].imap else ""
            raise TriageError(
                f"IMAP needs --password-env, --password-command, --password-file or --password-stdin{api}"
            )
        return super().table(role) | self.login


class Imap(ServerProvider):
    name = "imap"
    roles: ClassVar = {"mail": ImapSettings}
    questions = ImapQuestions
    can_mirror = True
    repeats_keys = False  # a server never returns to a UID that the cursor has passed (RFC 9051 §2.3.1.1)

    def mailbox(self, settings: ImapSettings) -> Mailbox:
        from triage.providers.imap.mailbox import ImapMailbox

        own = self.account.settings
        return ImapMailbox(settings, own.address, self.account.clock, own.folders)
