"""Fetching the encoder for a command that needs it."""

import time

from triage.cli.output import complain, tell
from triage.domain import TriageError
from triage.encoder import Encoder, open_encoder
from triage.encoder.files import SIZES
from triage.settings import Settings

_WAIT_SECONDS = 120.0  # for another process's download


def encoder_for(settings: Settings, *, quiet: bool = False) -> Encoder | None:
    """The encoder, fetched first if that is due. A failure is reported, even if `quiet`, and `encode` gives None."""
    encoder = open_encoder(settings)
    if not encoder or not encoder.is_due():
        return encoder
    if encoder.is_being_fetched():
        if not quiet:
            tell("Waiting for another process to fetch the encoder...")
        end = time.monotonic() + _WAIT_SECONDS
        while encoder.is_being_fetched() and time.monotonic() < end:
            time.sleep(0.5)
        return encoder
    if not quiet:
        tell(f"Fetching the encoder, a small model that reads your mail on this machine: {SIZES}.")
    try:
        encoder.fetch(progress=not quiet)
    except TriageError as error:
        complain(f"{error}; for now, mail is sorted by its signals alone")
    return encoder
