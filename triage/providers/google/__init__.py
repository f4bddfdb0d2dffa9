"""Gmail and Google Calendar, which share a sign-in, a transport and a quota."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

from triage.domain import TriageError
from triage.mail.mailbox import Mailbox
from triage.mail.sender import Sender
from triage.providers.base import Flag, Provider, Questions, Role, Table, given
from triage.providers.google.settings import GmailSettings, GoogleCalendarSettings, GoogleSettings, read_client
from triage.scheduling.calendar import Calendar

if TYPE_CHECKING:
    from triage.providers.google.access import GoogleAccess


@dataclass
class GoogleQuestions(Questions):
    gmail: Annotated[bool, Flag("--gmail", "Read and send through Gmail's API.")] = False
    calendar: Annotated[bool, Flag("--google-calendar", "Use your Google Calendar.")] = False
    client: Annotated[Path | None, Flag("--google-client", "The JSON file of your OAuth desktop client.")] = None
    api_url: Annotated[
        str | None, Flag("--google-api-url", "Another address for Google's APIs, such as an emulator's.")
    ] = None
    choices: ClassVar = {
        "mail": "Gmail or Google Workspace, with an OAuth client of your own",
        "calendar": "Google Calendar",
    }

    def flagged(self, role: Role) -> object:
        return {"mail": self.gmail, "calendar": self.calendar}.get(role)

    def ask(self, role: Role) -> None:
        terminal, chosen = self.answers.terminal, self.answers.chosen
        terminal.say(
            "In https://console.cloud.google.com/, enable the Gmail and Google Calendar APIs, publish your app\n"
            '(in testing, a sign-in lasts seven days), and create an OAuth client of the type "Desktop app".'
        )
        self.client = Path(terminal.ask("The client's JSON file", str(self.client) if self.client else None))
        if role == "mail":
            chosen["send"] = []
            if terminal.confirm("Use your Google Calendar for meetings?", True):
                chosen["calendar"].insert(0, "google")

    def section(self) -> Table:
        if not self.client:
            raise TriageError("Google needs your own OAuth client; name its JSON file with --google-client")
        return given(client_file=self.client, api_url=self.api_url)

    def check(self) -> None:
        read_client(Path(self.section()["client_file"]))


class Google(Provider):
    name = "google"
    roles: ClassVar = {"mail": GmailSettings, "send": GmailSettings, "calendar": GoogleCalendarSettings}
    section = GoogleSettings
    questions = GoogleQuestions
    signs_in_to = ("Gmail", "Google Calendar")
    can_mirror = True
    rate_limited = True

    @cached_property
    def access(self) -> "GoogleAccess":
        from triage.providers.google.access import GoogleAccess

        return GoogleAccess(self.account.database(), self.account.home, self.account.name, self.account.settings)

    def mailbox(self, settings: GmailSettings) -> Mailbox:
        from triage.providers.google.gmail import GmailMailbox

        return GmailMailbox(self.access)

    def sender(self, settings: GmailSettings) -> Sender:
        from triage.providers.google.gmail import GmailSender

        return GmailSender(self.access)

    def calendar(self, settings: GoogleCalendarSettings) -> Calendar:
        from triage.providers.google.calendar import GoogleCalendar

        return GoogleCalendar(self.access, settings.calendars, self.account.settings.owner.zone)

    def files_own_sent(self, settings: GmailSettings) -> bool:
        return True

    def sign_in(self, *, browser: bool, say: Callable[[str], None], ask: Callable[[str], str]) -> None:
        from triage.providers.google.login import sign_in

        sign_in(self.access, browser=browser, say=say, ask=ask)
