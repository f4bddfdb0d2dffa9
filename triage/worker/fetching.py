"""Fetching the encoder beside the running daemon."""

import logging
import threading
import time

from triage.db import accounts
from triage.domain import TriageError
from triage.encoder import Encoder
from triage.worker.services import Services

log = logging.getLogger(__name__)

FIRST_RUN_WAITS_SECONDS = 300.0
_LOOK_SECONDS = 60.0


def is_first_run(services: Services) -> bool:
    with services.db.read() as connection:
        return not any(state.synced_at for state in accounts.every(connection).values())


def keep_fetched(encoder: Encoder, stopping: threading.Event) -> None:
    """It keeps looking, since the files can be found damaged when the first mail needs them."""
    while not stopping.is_set():
        if encoder.is_due():
            log.info("fetching the encoder", extra={"folder": str(encoder.folder)})
            try:
                encoder.fetch()
                log.info("the encoder is ready")
            except TriageError as error:
                log.warning("mail is sorted by its signals alone", extra={"cause": str(error)})
        stopping.wait(_LOOK_SECONDS)


def wait_for_first_try(encoder: Encoder, stopping: threading.Event) -> None:
    end = time.monotonic() + FIRST_RUN_WAITS_SECONDS
    while encoder.is_due() and time.monotonic() < end and not stopping.is_set():
        stopping.wait(0.2)
