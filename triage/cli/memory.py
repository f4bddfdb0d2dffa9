"""`triage memory`: the memory package's commands on the configured account, and `recall`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import Annotated

import typer

from memory import Memory, MemoryFault, open_memory
from memory.cli import Host, add_commands
from triage import languages
from triage.cli.output import AccountOption, AsJson, command_group, show, show_json, show_table, tell
from triage.domain import TriageError
from triage.settings import load_settings

app = command_group("Read and change what Triage has learned.")


@contextmanager
def _faults_as_errors() -> Iterator[None]:
    try:
        yield
    except MemoryFault as fault:
        raise TriageError(str(fault)) from fault


@contextmanager
def _memory(account: str | None) -> Iterator[Memory]:
    settings = load_settings()
    name, model = settings.account_name(account), settings.memory.embedding_model
    with _faults_as_errors():
        store = open_memory(
            settings.database_url, languages, models_dir=settings.home / "models", embedding_model=model, pooled=False
        )
        with closing(store):
            yield store.account(name)


add_commands(app, Host(_memory, show, tell, show_json, show_table))


@app.command()
def recall(
    mail: Annotated[str, typer.Argument(help="A stored mail's id, or an .eml file.")],
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """Print exactly what each step would be told for a mail."""
    from triage.context.recall import explain

    settings = load_settings()
    with _faults_as_errors():
        steps = explain(settings, settings.account_name(account), mail)
    for step, recalled in steps.items():
        hours = recalled.working_hours
        if as_json:
            working_hours = {"days": sorted(hours.days), "start": f"{hours.start:%H:%M}", "end": f"{hours.end:%H:%M}"}
            show_json({"step": step, **asdict(recalled), "working_hours": working_hours})
        else:
            show(f"== {step} ({', '.join(recalled.revisions)})\n{recalled.text}\n")
    if steps and not as_json:
        # The last step is the one that drafts, so it knows the recipients.
        values = list(steps.values())[-1]
        show(
            "== applied by code\n"
            f"rule: {f'{values.rule.label} ({values.rule.revision})' if values.rule else 'none'}\n"
            f"meetings: {values.meeting_minutes} minutes, {values.buffer_minutes} between\n"
            f"working hours: {values.working_hours}\n"
            f"greeting: {values.greeting!r}\nsign-off: {values.sign_off!r}"
        )
