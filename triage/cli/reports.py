"""`triage waiting` and `triage digest`."""

from contextlib import closing
from typing import Annotated

import typer

from triage.approvals import follow_ups
from triage.cli.approvals import local, open_approvals, warn_if_no_worker
from triage.cli.output import AccountOption, AsJson, command_group, show, show_json, show_table, tell

app = command_group()


@app.command()
def waiting(
    nudge: Annotated[str | None, typer.Option(metavar="ID", help="Have a nudge for this mail drafted now.")] = None,
    stop: Annotated[str | None, typer.Option(metavar="ID", help="Stop waiting for an answer to this mail.")] = None,
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """List your mail that asked for something and has had no answer."""
    with open_approvals(account) as approvals:
        if nudge:
            follow_ups.nudge_now(approvals, nudge)
            show("A nudge will appear in the inbox.")
            warn_if_no_worker(approvals)
        if stop:
            follow_ups.stop_waiting(approvals, stop)
            show("No longer waiting.")
        if nudge or stop:
            return
        listed = follow_ups.waiting(approvals)
    rows = []
    for wait in listed:
        mail, to = wait.mail, [address.email for address in wait.mail.message.to]
        due = f"card {wait.card_id}" if wait.card_id else local(approvals, mail.account, wait.due_at)
        rows.append([mail.id, ", ".join(to), mail.message.subject, due])
        if as_json:
            about = {"id": mail.id, "account": mail.account, "message_id": mail.message.message_id, "to": to}
            times = {"date": mail.date.isoformat(), "due_at": wait.due_at.isoformat()}
            show_json(about | {"subject": mail.message.subject, "card": wait.card_id} | times)
    if not listed:
        tell("You are not waiting for any answer.")
    elif not as_json:
        show_table(["ID", "To", "Subject", "Nudge"], rows)


@app.command()
def digest(
    only_print: Annotated[bool, typer.Option("--print", help="Print it instead of sending it.")] = False,
    confirm: Annotated[list[str] | None, typer.Option(metavar="ID", help="This mail was rightly ignored.")] = None,
    account: AccountOption = None,
) -> None:
    """Send today's digest now, wherever [notify] says, or print it."""
    # Imported here, so that `waiting` does not pay for them.
    from triage.context.recall import open_store
    from triage.reports import spot_checks
    from triage.reports.digest import as_text, digest_of

    with open_approvals(account) as approvals, closing(open_store(approvals.settings)) as store:
        if confirm:
            for name in confirm:
                spot_checks.confirm(approvals, name)
            show(f"Confirmed. Miss rate, from the random checks only: {spot_checks.miss_rate(approvals)}")
            return
        for name in approvals.accounts:
            if not only_print:
                from triage.worker.notifications import send_digest

                send_digest(approvals, name, store.account(name))
                tell(f"Sent the digest of {name}.")
                continue
            made = digest_of(approvals, name, store.account(name))
            show(f"Digest of {name}, {made.day:%A %d %B %Y}\n\n{as_text(made, details=True)}\n")
            if made.checks:
                tell("For an ignored mail: `triage digest --confirm ID`, or `triage correct ID notify`.")
