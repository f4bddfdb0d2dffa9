"""What is waiting, what is stuck, and a retry."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from triage.reports import status
from triage.web.api.common import Narrowed

router = APIRouter(prefix="/status", tags=["status"])


class StuckJob(BaseModel):
    account: str
    kind: str
    subject: str = Field(description="The id of its mail or card, if it has one.")
    problem: str
    due_at: datetime = Field(description="When it is tried again.")


class Status(BaseModel):
    accounts: list[status.AccountStatus]
    workers: int = Field(description="Verdicts take effect only while there is one.")
    stuck: list[StuckJob]
    unconfigured: dict[str, str] = Field(description="Stored accounts that the config lacks, and what waits in each.")


@router.get("")
def get_status(approvals: Narrowed) -> Status:
    """Each account's last sync, what is waiting or stuck, and today's model use."""
    return Status.model_validate(status.status_of(approvals), from_attributes=True)


@router.post("/retry", status_code=204)
def retry(approvals: Narrowed) -> None:
    """Try paused accounts and stuck jobs again now."""
    status.retry(approvals)
