import random

import pytest

from triage.classify.score import SHIPPED, WORDS, Example, Weights, adapted, fit, starting_weights
from triage.domain import TriageError
from triage.settings.sections import ClassifySettings

BLANK = Weights(bias=0, weights={})


def test_fitting_recovers_the_weights_that_made_the_data():
    true, chance = Weights(bias=-1, weights={"question": 2, "copy": -1}), random.Random(1)
    mails = [{name: 1.0 for name in true.weights if chance.random() < 0.5} for _ in range(4000)]
    found = fit([[Example(mail, chance.random() < true.score(mail)) for mail in mails]], BLANK, 0.1)
    assert (found.bias, found.weights["question"], found.weights["copy"]) == pytest.approx((-1, 2, -1), abs=0.2)


def test_without_any_answer_the_starting_weights_stay():
    start = starting_weights(ClassifySettings())
    assert adapted(start, [Example({"question": 1.0}, False)] * 500) == start


def test_an_owner_who_seldom_answers_does_not_get_lower_scores_for_it():
    start, mail = starting_weights(ClassifySettings()), {"question": 1.0, "sole": 1.0}
    own = adapted(start, [Example(mail, number == 0) for number in range(500)])
    assert own.score(mail) == pytest.approx(start.score(mail))


def test_the_shipped_weights_cover_every_feature_and_credit_their_data():
    shipped = starting_weights(ClassifySettings(), SHIPPED)
    assert shipped.weights.keys() == WORDS.keys()
    assert "Enron" in shipped.credit


def test_the_flag_outranks_the_variable_which_outranks_the_setting(tmp_path, monkeypatch):
    for bias in (1, 2, 3):
        (tmp_path / str(bias)).write_text(f'{{"bias": {bias}, "weights": {{}}}}\r\n', encoding="utf-8-sig")
    settings = ClassifySettings(weights=tmp_path / "1")
    monkeypatch.delenv("TRIAGE_WEIGHTS", raising=False)
    assert starting_weights(settings).bias == 1
    monkeypatch.setenv("TRIAGE_WEIGHTS", str(tmp_path / "2"))
    assert starting_weights(settings).bias == 2
    assert starting_weights(settings, tmp_path / "3").bias == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("", "not a weights file"),
        ('{"bias": NaN, "weights": {}}', "not a weights file"),
        ('{"bias": 0, "weights": {"moon": 1}}', "'moon'"),
    ],
)
def test_a_bad_weights_file_is_refused_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "weights.json"
    if content is not None:
        path.write_text(content)
    with pytest.raises(TriageError, match=cause):
        starting_weights(ClassifySettings(), path)
