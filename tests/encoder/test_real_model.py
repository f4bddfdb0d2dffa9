"""All texts are invented."""

from contextlib import closing

import numpy as np
import pytest

from memory import Situation
from tests.support.office import write_config
from triage.context.recall import open_store
from triage.settings import load_settings

FACTS = {
    "I do not eat meat or fish, and I am allergic to peanuts": [
        "Für das Abendessen am Freitag: Gibt es etwas, das Sie nicht essen?",
        "懇親会の料理を手配します。食べられないものはありますか。",
    ],
    "I never fly within Europe; I take the train": [
        "Je réserve votre trajet pour Lyon. Préférez-vous un vol le matin ?",
        "Shall I book you a flight to Vienna for the workshop?",
    ],
    "Rechnungen gehen an die Buchhaltung, nicht an mich": [
        "Where should we send our invoice for March?",
        "Le adjunto la factura de marzo. ¿A quién debo enviarla?",
    ],
    "Recojo a mis hijos del colegio a las cuatro": [
        "Could you stay late on Thursday, or do you have the school run?",
        "Kun je donderdag langer blijven, of moet je de kinderen ophalen?",
    ],
}
TOPICS = ["logo", "contract", "server", "budget", "roadmap", "warehouse", "survey", "patent", "podcast", "audit"]
HABITS = ["{} is Ann's job", "I review the {} each quarter", "Never discuss the {} with outsiders"]
HABITS += ["The {} is behind schedule", "I want to hear of changes to the {}", "Our {} was renewed last year"]
HABITS += ["Questions about the {} can wait", "Keep replies about the {} short", "The board approves the {}"]


@pytest.mark.parametrize("text", ["", " ", "\x00\ud800", "word " * 100_000, "🙂"], ids=range(5))
def test_any_text_gives_a_unit_vector(encoder, text):
    assert np.linalg.norm(encoder.encode(text)) == pytest.approx(1)


def test_recall_finds_a_preference_for_mail_in_another_language(encoder, tmp_path, monkeypatch, clock):
    monkeypatch.setenv("TRIAGE_CACHE", str(encoder.folder.parent))
    write_config(tmp_path, memory=None)
    with closing(open_store(load_settings(tmp_path), clock)) as store:
        memory = store.account("work")
        for fact in FACTS:
            memory.add("background", fact)
        clock.advance(days=1)
        crowd = [habit.format(topic) for habit in HABITS for topic in TOPICS]
        memory.import_("".join(f'[[preference]]\nkind = "background"\ntext = "{it}"\n' for it in crowd), merge=True)
        memory.tidy()

        def recalled(text):
            return memory.recall(["background"], Situation("bob@example.net", text=text)).text

        assert [mail for fact, mails in FACTS.items() for mail in mails if fact not in recalled(mail)] == []
        assert [fact for fact in FACTS if fact in recalled("") or fact in recalled("Is the audit on schedule?")] == []
