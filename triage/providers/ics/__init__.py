"""A calendar file or feed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from triage.providers.base import Flag, Provider, Questions, Role, Table, given
from triage.providers.ics.settings import IcsSettings
from triage.scheduling.calendar import Calendar


@dataclass
class IcsQuestions(Questions):
    source: Annotated[
        str | None, Flag("--ics", "Read busy times from this file or feed.", "PATH_OR_URL", role="calendar")
    ] = None
    choices: ClassVar = {"calendar": "An ICS file or feed"}

    def ask(self, role: Role) -> None:
        self.source = self.answers.terminal.ask("Its path or address", self.source)

    def table(self, role: Role) -> Table:
        source = self.source or ""
        return given(url=source) if "://" in source else given(path=Path(source))


class Ics(Provider):
    name = "ics"
    roles: ClassVar = {"calendar": IcsSettings}
    questions = IcsQuestions

    def calendar(self, settings: IcsSettings) -> Calendar:
        from triage.providers.ics.calendar import IcsCalendar

        return IcsCalendar(settings, self.account.settings.owner)
