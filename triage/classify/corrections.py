"""Carrying a correction over to mail that means the same, whoever sends it and in whatever language."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection

from triage.classify.head import text_to_encode
from triage.classify.meaning import Meaning
from triage.db import history, key_values, mails
from triage.db.history import Corrected
from triage.domain import NotFound

if TYPE_CHECKING:
    from triage.classify.meaning import Vector
    from triage.encoder import Encoder

_KEY = "corrected vectors"
_LATEST = 200
# Cosines. Mail of another category needs more, since one topic can be in both an alert and an offer.
_ALIKE, _ALIKE_ACROSS_CATEGORIES = 0.6, 0.75


class Match(NamedTuple):
    corrected: Corrected
    likeness: float


class Corrections:
    """One account's latest corrections. Each is encoded once, and its vector outlasts the mail's text."""

    def __init__(self, account: str, encoder: "Encoder") -> None:
        self._account, self._encoder = account, encoder
        self._vectors: dict[str, Vector | None] = {}

    def like(self, connection: Connection, mail_id: str, meaning: Meaning) -> list[Match]:
        """The closest first."""
        matches = []
        for corrected, vector in self._latest(connection):
            same_kind = corrected.category is None or meaning.chance(corrected.category) >= 0.25
            likeness = float(vector @ meaning.vector)
            if corrected.mail_id != mail_id and likeness >= (_ALIKE if same_kind else _ALIKE_ACROSS_CATEGORIES):
                matches.append(Match(corrected, likeness))
        return sorted(matches, key=lambda match: -match.likeness)

    def to_save(self, connection: Connection) -> dict[str, str]:
        return {
            corrected.mail_id: base64.b64encode(vector.astype("<f2").tobytes()).decode()
            for corrected, vector in self._latest(connection)
        }

    def save(self, connection: Connection, vectors: dict[str, str]) -> None:
        key_values.put(connection, self._account, _KEY, {self._encoder.name: vectors})

    def _latest(self, connection: Connection) -> Sequence[tuple[Corrected, "Vector"]]:
        latest, known = history.corrected(connection, self._account, _LATEST), self._vectors
        if any(each.mail_id not in known for each in latest):
            saved = (key_values.get(connection, self._account, _KEY) or {}).get(self._encoder.name, {})
            ids = [each.mail_id for each in latest]
            known = {id_: known[id_] if id_ in known else self._vector(connection, id_, saved.get(id_)) for id_ in ids}
            self._vectors = known
        return [(each, vector) for each in latest if (vector := known[each.mail_id]) is not None]

    def _vector(self, connection: Connection, mail_id: str, saved: str | None) -> "Vector | None":
        import numpy as np

        if saved:
            return np.frombuffer(base64.b64decode(saved), "<f2").astype(np.float32)
        with suppress(NotFound):  # purged meanwhile
            if (message := mails.get(connection, mail_id).message).text:
                return self._encoder.encode(text_to_encode(message))
        return None
