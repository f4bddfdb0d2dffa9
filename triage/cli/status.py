"""`triage status`."""

from dataclasses import asdict
from typing import Annotated

import typer

from triage.approvals.service import Approvals
from triage.cli.approvals import local, open_approvals
from triage.cli.output import AccountOption, AsJson, command_group, show, show_json
from triage.reports.spot_checks import miss_rate
from triage.reports.status import AccountStatus, retry, status_of

app = command_group()


@app.command()
def status(
    again: Annotated[bool, typer.Option("--retry", help="Try paused accounts and stuck jobs again now.")] = False,
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """Show each account's last sync, what is waiting or stuck, and today's model use."""
    with open_approvals(account) as approvals:
        if again:
            retry(approvals)
        found, missed = status_of(approvals), miss_rate(approvals)
    if not as_json:
        show(f"Workers running: {found.workers or 'none; start one with `triage run`'}")
        show(f"Miss rate of ignored mail: {missed}")
        for text in found.unconfigured.values():
            show(text)
    for each in found.accounts:
        stuck = [job for job in found.stuck if job.account == each.name]
        if as_json:
            jobs = [
                {"kind": job.kind, "subject": job.subject, "problem": job.problem, "due_at": job.due_at}
                for job in stuck
            ]
            show_json(asdict(each) | {"workers": found.workers, "stuck": jobs, "unconfigured": found.unconfigured})
            continue
        _show_account(approvals, each)
        for job in stuck:
            moment = local(approvals, each.name, job.queued_at or job.due_at)
            when = f"running since {moment}" if job.queued_at else f"next try {moment}"
            show(f"  Stuck: {job.problem} ({job.subject or job.kind}; {when})")


def _show_account(approvals: Approvals, account: AccountStatus) -> None:
    show(f"\n{account.name} <{account.address}>")
    show(f"  Last sync: {local(approvals, account.name, account.synced_at) if account.synced_at else 'never'}")
    if account.problem:
        show(f"  Paused: {account.problem}")
    if account.history_left:
        show(f"  Importing history: about {account.history_left:,} mails to go")
    counts = [*sorted(account.waiting.items()), ("overdue job", account.overdue_jobs)]
    waiting = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts if count)
    show(f"  Waiting: {waiting or 'nothing'}")
    show(f"  Model use today: {account.spent_today}")
