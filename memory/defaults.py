"""What holds before anything is learned. A default is stored only once the owner changes it."""

from datetime import UTC, datetime

from memory.preference import Kind, Preference, Revision, Value

MEETING_MINUTES = "30"
BUFFER_MINUTES = "0"
WORKING_HOURS = "Mon,Tue,Wed,Thu,Fri 09:00-17:00"

_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC)


def _default(identifier: str, kind: Kind, text: str, value: Value | None = None) -> Preference:
    first = Revision(number=1, at=_ALWAYS, stated=_ALWAYS, action="add", source="default", text=text, value=value)
    return Preference(id=identifier, kind=kind, revisions=(first,))


DEFAULTS = {
    preference.id: preference
    for preference in (
        _default("d-ignore", "triage", "Ignore marketing, newsletters, spam and threads that do not concern me."),
        _default("d-notify", "triage", "Notify me of news, alerts and deadlines that matter but need no reply."),
        _default("d-answer", "triage", "Respond when a person asks me a question, for a meeting or to act."),
        _default("d-brief", "reply", "Be brief and friendly, and answer each question asked."),
        _default("d-facts", "reply", "Invent no facts or promises; ask me instead."),
        _default(
            "d-length", "calendar", "Meetings last 30 minutes.", Value(setting="meeting_minutes", to=MEETING_MINUTES)
        ),
        _default(
            "d-hours",
            "calendar",
            "I work 09:00-17:00, Monday to Friday.",
            Value(setting="working_hours", to=WORKING_HOURS),
        ),
    )
}
