"""`triage init`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from triage.cli.output import command_group, tell
from triage.cli.terminal import Prompts
from triage.domain import TriageError
from triage.llm.privacy import describe_destination
from triage.providers.google.errors import login_command
from triage.settings import default_home
from triage.setup import unattended
from triage.setup.answers import Answers, one_secret
from triage.setup.config_file import SecretFiles
from triage.setup.enrolment import Enrolment
from triage.setup.interview import Interview
from triage.setup.providers import PROVIDERS

Text = str | None
Security = Annotated[Literal["tls", "starttls", "none"] | None, Option(help="The default goes by the port.")]

app = command_group()


@app.command()
def init(
    address: Annotated[Text, Option(help="Your address. With it, nothing is asked.")] = None,
    name: Annotated[str, Option(help="Your name, as it appears in From.")] = "",
    alias: Annotated[list[str] | None, Option(help="Another address of yours. May be repeated.")] = None,
    account: Annotated[str, Option(help="A name for the account. The default comes from its domain.")] = "",
    timezone: Annotated[str, Option(help="An IANA time zone. The default is the system's.")] = "",
    read_only: Annotated[bool, Option("--read-only", help="Change nothing on the server, and send nothing.")] = False,
    provider: Annotated[Text, Option(help=f"For your own domain: {', '.join(PROVIDERS)}.")] = None,
    maildir: Annotated[Path | None, Option(help="Read mail from this Maildir.")] = None,
    imap: Annotated[Text, Option(metavar="HOST[:PORT]", help="Read mail from this server.")] = None,
    imap_security: Security = None,
    smtp: Annotated[Text, Option(metavar="HOST[:PORT]", help="Send mail through this server.")] = None,
    smtp_security: Security = None,
    no_smtp_login: Annotated[bool, Option("--no-smtp-login", help="The SMTP server takes no login.")] = False,
    user: Annotated[Text, Option(help="The login name, if it is not the address.")] = None,
    ca_file: Annotated[Path | None, Option(help="A private certificate authority to trust.")] = None,
    password_env: Annotated[Text, Option(help="The environment variable that holds the password.")] = None,
    password_command: Annotated[Text, Option(help="A command that prints the password.")] = None,
    password_file: Annotated[Path | None, Option(help="A file with the password.")] = None,
    password_stdin: Annotated[bool, Option("--password-stdin", help="Store the password that is piped in.")] = False,
    token_command: Annotated[Text, Option(help="A command that prints an OAuth token, for XOAUTH2.")] = None,
    gmail: Annotated[bool, Option("--gmail", help="Read and send through Gmail's API.")] = False,
    google_calendar: Annotated[bool, Option("--google-calendar", help="Use your Google Calendar.")] = False,
    google_client: Annotated[Path | None, Option(help="The JSON file of your OAuth desktop client.")] = None,
    google_api_url: Annotated[Text, Option(help="Another address for Google's APIs, such as an emulator's.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Sign in to Google on another device.")] = False,
    caldav: Annotated[Text, Option(metavar="URL", help="Use this CalDAV calendar.")] = None,
    caldav_user: Annotated[Text, Option(help="Its login name, if that is not the address.")] = None,
    caldav_password_env: Annotated[Text, Option(help="The environment variable that holds its password.")] = None,
    caldav_password_file: Annotated[Path | None, Option(help="A file with its password.")] = None,
    ics: Annotated[Text, Option(metavar="PATH_OR_URL", help="Read busy times from this file or feed.")] = None,
    model: Annotated[Text, Option(metavar="PROVIDER:MODEL", help="Send mail to this model. Default: none.")] = None,
    base_url: Annotated[Text, Option(help="The address of the model's server.")] = None,
    api_key_env: Annotated[Text, Option(help="The environment variable that holds the model's key.")] = None,
    no_check: Annotated[bool, Option("--no-check", help="Contact no server.")] = False,
    backtest: Annotated[bool, Option("--backtest", help="Then replay the mailbox's past.")] = False,
) -> None:
    """Set up an account, or add one to the config. It asks what it needs, unless --address is given."""
    if address is None and (password_stdin or not sys.stdin.isatty()):
        raise TriageError("there is no terminal to ask questions in; give --address and the rest as flags (see --help)")
    if password_stdin and sys.stdin.isatty():
        raise TriageError("--password-stdin reads from a pipe; to type the password, run `triage init` with no flags")
    answers = Answers(
        name=name,
        aliases=alias or [],
        account=account,
        timezone=timezone,
        read_only=read_only,
        provider=provider,
        maildir=maildir,
        imap=imap,
        imap_security=imap_security,
        smtp=smtp,
        smtp_security=smtp_security,
        smtp_login=not no_smtp_login,
        user=user,
        ca_file=ca_file,
        secret=one_secret(
            password_env=password_env,
            password_command=password_command,
            password_file=password_file,
            password_stdin=password_stdin,
            token_command=token_command,
        ),
        gmail=gmail,
        google_calendar=google_calendar,
        google_client=google_client,
        google_api_url=google_api_url,
        caldav=caldav,
        caldav_user=caldav_user,
        caldav_secret=one_secret(password_env=caldav_password_env, password_file=caldav_password_file),
        ics=ics,
        model=None if model == "none" else model,
        base_url=base_url,
        model_secret=one_secret(api_key_env=api_key_env),
    )
    enrolment, prompts = Enrolment(default_home(), answers), Prompts()
    with SecretFiles(enrolment.home) as secrets:
        if address is None:
            Interview(enrolment, prompts, secrets, check=not no_check, browser=not no_browser).run()
        else:
            unattended.prepare(enrolment, address, secrets, sys.stdin.readline() if password_stdin else None)
            if not no_check:
                unattended.check(enrolment, prompts.report)
        settings = enrolment.write()

    tell(f"\nAdded the account {answers.account} to {enrolment.path}.\n{describe_destination(settings.model)}")
    if answers.uses_google and not enrolment.signed_in:
        tell(f"Next, sign in to Google with {login_command(answers.account)}. Then `triage run` starts Triage.")
        return
    question = "Replay your past mail, to see how it would have been sorted? Nothing is changed or sent to a model."
    if backtest or (address is None and enrolment.mail_works and prompts.confirm(question, not answers.gmail)):
        from triage.cli.backtest import backtest as replay  # slow to import

        replay(account=answers.account)
    else:
        tell("`triage backtest` shows how your past mail would have been sorted.")
    tell("Restart the daemon if it is running." if enrolment.before.accounts else "Start Triage with `triage run`.")
