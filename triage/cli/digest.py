"""`triage digest`."""

from contextlib import closing
from typing import Annotated

import typer

from triage.cli.output import AccountOption, command_group, show, tell
from triage.cli.session import open_approvals
from triage.context.recall import open_store
from triage.reports import spot_checks
from triage.reports.digest import as_text, digest_of

app = command_group()


@app.command()
def digest(
    only_print: Annotated[bool, typer.Option("--print", help="Print it instead of sending it.")] = False,
    confirm: Annotated[list[str] | None, typer.Option(metavar="ID", help="This mail was rightly ignored.")] = None,
    account: AccountOption = None,
) -> None:
    """Send today's digest now, wherever [notify] says, or print it."""
    with open_approvals(account) as approvals, closing(open_store(approvals.settings)) as store:
        if confirm:
            for name in confirm:
                spot_checks.confirm(approvals, name)
            show(f"Confirmed. Miss rate, from the random checks only: {spot_checks.miss_rate(approvals)}")
            return
        for name in approvals.accounts:
            if not only_print:
                from triage.worker.digests import send_digest

                send_digest(approvals, name, store.account(name))
                tell(f"Sent the digest of {name}.")
                continue
            made = digest_of(approvals, name, store.account(name))
            show(f"Digest of {name}, {made.day:%A %d %B %Y}\n\n{as_text(made, details=True)}\n")
            if made.checks:
                tell("For an ignored mail: `triage digest --confirm ID`, or `triage correct ID notify`.")
