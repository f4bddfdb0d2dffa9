import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from pydantic import BaseModel

from tests.support.ollama import Ollama
from tests.support.scripted import HttpError, scripted_models
from tests.support.servers import wait_for
from triage.llm.errors import ModelMisbehaved, ModelUnavailable, ToolsUnsupported
from triage.llm.models import Models
from triage.settings.model import ModelSettings

READY = {"ready": True}
HELLO = [HumanMessage("Hello")]
DONE = {"type": "function", "function": {"name": "done", "parameters": {"type": "object", "properties": {}}}}


class Sorted(BaseModel):
    label: Literal["ignore", "notify", "respond"]


def sort(models):
    return models.get("classify").structured("Sort this mail.", "Are you free on Tuesday?", Sorted)


def test_without_a_name_there_is_no_model():
    models = Models(ModelSettings(), None)
    assert (models.get("reply"), models.check("reply")) == (None, "no model is named for reply")


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"label": "notify"}\n```',
        'Here it is: {"label": "notify"} I hope {that} helps.',
        '<think>Perhaps {"label": "ignore"}?</think>\n{"label": "notify"}',
    ],
)
def test_wrapping_around_json_costs_no_repair(text):
    assert sort(scripted_models([text])).label == "notify"


def test_an_invalid_answer_goes_back_with_what_is_wrong():
    models = scripted_models([{"label": "urgent"}, {"label": "respond"}])
    assert sort(models).label == "respond"
    answer, complaint = models.requests[1].messages[2:]
    assert "urgent" in answer.text and "label: Input should be 'ignore'" in complaint.text


def test_repair_is_bounded_and_its_error_quotes_nothing():
    models = scripted_models(lambda _: {"label": "PRIVATE" * 10_000})
    with pytest.raises(ModelMisbehaved, match=r"^openai:scripted gave no valid answer in 3 tries$"):
        sort(models)
    assert [request.characters < 3000 for request in models.requests] == [True] * 3


def test_an_answer_cut_off_by_the_limit_is_not_asked_for_again():
    with pytest.raises(ModelMisbehaved, match="max_output_tokens"):
        sort(scripted_models([AIMessage('{"label": "no', response_metadata={"finish_reason": "length"})]))


@pytest.mark.parametrize("text", ["", "Done!", '[{"a": 1}, {"a": 2}]', '{"a": ', '{"a":' * 5000], ids=range(5))
def test_json_refuses_anything_but_an_object_without_repair(text):
    with pytest.raises(ModelMisbehaved, match="JSON object"):
        scripted_models([text]).get("reply").json(HELLO, {"type": "object"})


def test_half_a_surrogate_pair_is_replaced():
    assert scripted_models(['{"a": "\\ud83d"}']).get("reply").json(HELLO, {"type": "object"}) == {"a": "\ufffd"}


def test_a_pinned_planner_does_not_change():
    model = scripted_models([HttpError(400, "m does not support tools")], planner="tools").get("reply")
    with pytest.raises(ModelUnavailable, match=r"model\.planner") as caught:
        model.tool_calls(HELLO, [DONE])
    assert (caught.value.needs_owner, model.planner) == (True, "tools")
    assert scripted_models([], planner="json").get("reply").planner == "json"


def test_a_thousand_mails_do_not_each_wait_for_a_model_that_is_down(clock):
    models = scripted_models([ConnectionError(), READY, READY], clock=clock)
    for task in ("classify", "reply") * 500:
        with pytest.raises(ModelUnavailable, match="cannot be reached"):
            models.check(task)
    assert len(models.requests) == 1
    clock.advance(seconds=5)
    models.check("classify")
    models.check("reply")
    assert len(models.requests) == 3


def test_a_pause_that_began_while_the_clock_was_ahead_ends_when_it_is_put_right(clock):
    models = scripted_models([HttpError(503), HttpError(503), READY], clock=clock)
    for days in (366, -366, 0):
        clock.advance(days=days)
        with pytest.raises(ModelUnavailable):
            models.check("reply")
    assert len(models.requests) == 2
    clock.advance(seconds=10)
    models.check("reply")


def test_the_pause_doubles_up_to_a_minute(clock):
    tried, start = [], clock()
    models = scripted_models(lambda _: tried.append((clock() - start).seconds) or HttpError(503), clock=clock)
    for _ in range(200):
        with pytest.raises(ModelUnavailable):
            models.check("reply")
        clock.advance(seconds=1)
    assert tried == [0, 5, 15, 35, 75, 135, 195]


def test_one_call_alone_finds_out_whether_the_model_is_back(clock):
    release = threading.Event()
    models = scripted_models(
        lambda _: HttpError(503) if len(models.requests) == 1 else release.wait(30) and READY, clock=clock
    )
    with pytest.raises(ModelUnavailable):
        models.check("reply")
    clock.advance(minutes=1)
    with ThreadPoolExecutor() as pool:
        probe = pool.submit(models.check, "reply")
        wait_for(lambda: len(models.requests) == 2)
        with pytest.raises(ModelUnavailable):
            models.check("reply")
        release.set()
    assert "answered" in probe.result()


def test_one_refused_request_does_not_hold_up_other_mail(clock):
    models = scripted_models([HttpError(413), READY], clock=clock)
    with pytest.raises(ModelMisbehaved, match="this long"):
        models.check("reply")
    assert "answered" in models.check("reply")


def test_a_real_ollama_gives_structured_output_and_says_what_it_lacks():
    with Ollama() as ollama:
        models = Models(ModelSettings(**ollama.settings(judge="ollama:absent")), None)
        assert isinstance(sort(models), Sorted)
        assert models.spent().input_tokens > 10
        with pytest.raises(ToolsUnsupported):
            models.get("reply").tool_calls(HELLO, [DONE])
        step = {"type": "object", "properties": {"tool": {"enum": ["done"]}}, "required": ["tool"]}
        schema = {"type": "object", "properties": {"step": {"anyOf": [step]}}, "required": ["step"]}
        assert models.get("reply").json(HELLO, schema) == {"step": {"tool": "done"}}
        with pytest.raises(ModelUnavailable, match="ollama pull"):
            models.check("judge")
