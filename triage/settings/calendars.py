"""An account's `calendar` settings."""

from typing import Annotated, Literal

from pydantic import Field

from triage.providers.caldav.settings import CaldavSettings
from triage.providers.ics.settings import IcsSettings
from triage.settings.base import Section


class GoogleCalendarSettings(Section):
    kind: Literal["google"]
    calendars: tuple[str, ...] = Field(
        ("primary",), min_length=1, description="Ids of the calendars to read. The first is booked."
    )


CalendarSettings = Annotated[IcsSettings | CaldavSettings | GoogleCalendarSettings, Field(discriminator="kind")]
