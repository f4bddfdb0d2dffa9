"""Fetching the encoder for a command that needs it."""

from triage.cli.output import complain, tell
from triage.deadline import deadline
from triage.domain import TriageError
from triage.encoder import Encoder, open_encoder
from triage.encoder.encoder import FETCH_SECONDS, SORTING_WAITS_SECONDS
from triage.encoder.files import SIZES
from triage.settings import Settings


def encoder_for(settings: Settings) -> Encoder | None:
    """The encoder, fetched first if that is due. A failure is reported, and then `encode` gives None."""
    encoder = open_encoder(settings)
    if encoder and encoder.is_due():
        elsewhere = encoder.status().state == "fetching"
        if elsewhere:
            tell("Waiting for another process to fetch the encoder...")
        else:
            tell(f"Fetching the encoder, a small model that reads your mail on this machine: {SIZES}.")
        try:
            with deadline(SORTING_WAITS_SECONDS if elsewhere else FETCH_SECONDS):
                encoder.fetch(progress=True)
        except TriageError as error:
            complain(f"{error}; for now, mail is sorted by its signals alone")
    return encoder
