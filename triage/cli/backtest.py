import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from triage.classify.score import starting_weights
from triage.cli.classify import MeOption, NameOption, owner_from
from triage.cli.fetching import encoder_for
from triage.cli.output import AccountOption, AsJson, show, show_json, tell
from triage.domain import TriageError, system_clock
from triage.evals.backtest.replay import Replayed, from_mailbox, from_path, replay
from triage.evals.backtest.report import render, summarise
from triage.mail.mailbox import MailboxError
from triage.providers.connections import connections_of
from triage.providers.maildir.layout import find_folders
from triage.settings import load_settings

T = TypeVar("T")


def backtest(
    source: Annotated[
        Path | None, typer.Argument(help="An mbox file or a Maildir. The default is the account's mailbox.")
    ] = None,
    me: MeOption = None,
    name: NameOption = "",
    account: AccountOption = None,
    days: Annotated[int, typer.Option(min=1, max=36500, help="How far back to read an account's mailbox.")] = 365,
    weights: Annotated[Path | None, typer.Option(help="A file of starting weights for the reply score.")] = None,
    price: Annotated[str | None, typer.Option(help="The provider:model to price. It is not called.")] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write the report as a page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replay a mailbox's past in time order, and report how it would have been sorted. Nothing is stored."""
    settings = load_settings(required=False)
    start = starting_weights(settings.classify, weights)
    if source is None and not settings.accounts:
        raise TriageError("name an mbox file or a Maildir to replay, or set up an account with `triage init`")
    owner = owner_from(settings, me, name, account)
    if html and not html.parent.is_dir():
        raise TriageError(f"--html: the folder {html.parent} does not exist")
    if html and source and html.resolve() == source.resolve():
        raise TriageError(f"--html would overwrite the mailbox {source}; choose another name")
    if source and source.is_dir():
        _require_maildir(source)
    choice = settings.model.for_task("classify")
    model = price or (choice.name if choice else None)

    with ExitStack() as stack:
        if source:
            found = from_path(source)
        else:
            chosen = settings.account_name(account)
            mailbox = stack.enter_context(closing(stack.enter_context(connections_of(settings, chosen)).mailbox()))
            aliases = (*owner.aliases, *settings.accounts[chosen].owner.addresses, *mailbox.aliases())
            owner = owner.model_copy(update={"aliases": aliases})
            now = system_clock()
            found = from_mailbox(mailbox, now - timedelta(days=days), now)
        mails = replay(found, owner, start, settings.classify, progress, encoder_for(settings))
        if as_json and not html:
            for mail in mails:
                show_json(mail.row)
            return
        report = summarise(map(_printed, mails) if as_json else mails, owner, settings.classify, model)
    if not as_json:
        show(render(report, "txt").strip())
    if html:
        html.write_text(render(report, "html"), encoding="utf-8")
        tell(f"Wrote {html}")


def _require_maildir(folder: Path) -> None:
    """The mailbox's own error speaks of a setting, which plays no part here."""
    try:
        find_folders(folder, sent=None)
    except MailboxError:
        fix = "name an mbox file, or the folder that holds cur and new, or INBOX"
        raise TriageError(f"{folder} is not a Maildir; {fix}") from None


def _printed(mail: Replayed) -> Replayed:
    show_json(mail.row)
    return mail


def progress(items: Iterable[T], description: str, /) -> Iterator[T]:
    """A bar on standard error where that is a terminal, and otherwise a line at the end."""
    if not sys.stderr.isatty():
        count = 0
        for item in items:
            count += 1
            yield item
        tell(f"{description}: {count:,} mails")
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=len(items) if isinstance(items, Sized) else None, description=description)
