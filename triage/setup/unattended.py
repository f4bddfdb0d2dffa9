"""`triage init` from flags alone. It never asks."""

from collections.abc import Callable
from itertools import chain

from triage.domain import TriageError
from triage.providers.google.oauth import read_client
from triage.setup.checks import Finding, Status
from triage.setup.config_file import SecretFiles
from triage.setup.enrolment import Enrolment


def prepare(enrolment: Enrolment, address: str, secrets: SecretFiles, piped_password: str | None) -> None:
    answers = enrolment.answers
    enrolment.set_address(address)
    enrolment.set_zone(answers.timezone)
    enrolment.set_account(answers.account)
    if piped_password is not None:
        if not (password := piped_password.rstrip("\r\n")):
            raise TriageError("--password-stdin read an empty line; pipe the password in")
        answers.secret = {"password_file": secrets.keep(f"{answers.account}-mail", password)}


def check(enrolment: Enrolment, report: Callable[[Finding], None]) -> None:
    """Try what can be tried. Google cannot, until the owner has signed in."""
    answers = enrolment.answers
    if client_file := enrolment.settings().accounts[answers.account].google.client_file:
        read_client(client_file)
    mail = () if answers.gmail else enrolment.check_mail()
    calendars = () if answers.google_calendar else enrolment.check_calendars()
    for finding in chain(mail, calendars, enrolment.check_model()):
        if finding.status == Status.FAILED:
            raise TriageError(f"{finding.check}: {finding.detail}. Nothing was written; --no-check writes it untried")
        report(finding)
