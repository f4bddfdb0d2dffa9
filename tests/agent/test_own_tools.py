import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.office import model_that
from tests.support.servers import free_port, listening, wait_for
from triage.context.mcp_client import RESULT_CHARACTERS, McpServer, ToolServerError
from triage.domain import Unclear
from triage.outbox.outbox import Outbox
from triage.settings.sections import ToolServer

SHOP = str(Path(__file__).parents[1] / "support/mcp_shop.py")
REPLY = [("write_email", {"body": "It has shipped."}), ("done", {})]
STATUS, REFUND = [("shop__order_status", {"order": 7})], [("shop__refund", {"order": 7})]
FREE = {"read_only": ["order_status"], "trusted": ["order_status", "refund"]}


@pytest.fixture(scope="module")
def http_shop(tmp_path_factory):
    calls, port = tmp_path_factory.mktemp("shop") / "calls", free_port()
    server = subprocess.Popen([sys.executable, SHOP, calls, str(port)])
    wait_for(lambda: listening(port))
    yield calls, f"http://127.0.0.1:{port}/mcp"
    server.kill()
    server.wait()


@pytest.fixture
def shop(office, http_shop):
    calls, url = http_shop
    calls.write_text("")

    def start(*turns, **marks):
        office.start(model_that(*turns), tools={"shop": {"url": url, "allow": ["order_status", "refund"]} | marks})
        office.receive()
        return lambda: calls.read_text().splitlines()

    return start


def test_a_read_only_and_trusted_tool_needs_no_card_and_its_result_is_fenced(office, shop):
    calls = shop(STATUS, REPLY, **FREE)
    assert (calls(), office.card.proposal.kind) == (["status 7"], "email")
    result = office.requests[-1].messages[-1].text
    assert "has shipped" in result
    assert result.count("</untrusted>") == 1 and result.endswith("</untrusted>")


def test_only_listed_tools_are_offered_or_called(office, shop):
    calls = shop([("shop__close_shop", {})], REPLY, **FREE)
    assert [name for name in office.requests[-1].tools if "shop" in name] == ["shop__order_status", "shop__refund"]
    assert calls() == []


@pytest.mark.parametrize("marks", [{}, {"read_only": ["refund"]}, {"trusted": ["refund"]}])
def test_any_other_call_waits_for_its_card_and_is_made_once(office, shop, marks):
    calls = shop(REFUND, REPLY, **marks)
    assert (calls(), office.card.proposal.arguments) == ([], {"order": 7})
    office.verdict("accept")
    assert calls() == ["refund 7"]
    assert "Refunded." in office.requests[-1].text


def test_a_call_that_is_turned_down_is_not_made_and_the_draft_goes_on(office, shop):
    calls = shop(REFUND, REPLY)
    office.verdict("ignore")
    assert (calls(), office.card.proposal.kind) == ([], "email")


def test_a_call_that_was_under_way_at_a_crash_is_not_repeated(office, shop, monkeypatch):
    calls = shop(REFUND, REPLY)
    monkeypatch.setattr(Outbox, "_record", lambda *_: 1 / 0)
    office.verdict("accept")
    office.work(seconds=5)
    assert calls() == ["refund 7"]
    assert "may or may not" in office.cards[0].proposal.text


def test_bad_arguments_go_back_to_the_model_before_any_card(office, shop):
    calls = shop([("shop__refund", {"order": "all of them"})], REPLY)
    assert (calls(), office.card.proposal.kind) == ([], "email")


def test_a_server_that_is_down_does_not_stop_the_draft(office, shop):
    shop(REPLY, url=f"http://127.0.0.1:{free_port()}/mcp")
    assert office.card.proposal.kind == "email"


def test_a_program_over_stdio_is_bounded_in_size_and_time(tmp_path):
    settings = ToolServer(command=(sys.executable, SHOP, str(tmp_path / "calls")), allow=("order_status",))
    assert len(McpServer("shop", settings).call("order_status", {"order": 99})) == RESULT_CHARACTERS + len(" [cut]")
    with pytest.raises((Unclear, ToolServerError), match="did not answer"):
        McpServer("shop", settings.model_copy(update={"timeout_seconds": 3})).call("order_status", {"order": 13})


def test_an_attachment_is_read_as_untrusted_text(office):
    reading = [("read_attachment", {"file_name": "terms.txt"})]
    office.start(model_that(REPLY, [("read_attachment", {"file_name": "/etc/passwd"})], reading, REPLY)).receive()
    assert "read_attachment" not in office.requests[-1].tools
    office.receive(sender="bob@example.com", attachments={"terms.txt": "Payment within 45 days."})
    results = [message.text for message in office.requests[-1].messages if message.type == "tool"]
    assert "no file of that name" in results[0]
    assert results[1] == "<untrusted>\nPayment within 45 days.\n</untrusted>"


def test_an_approved_call_waits_for_a_server_that_is_down(office, shop, http_shop):
    calls = shop(REFUND)
    down = {"shop": {"url": f"http://127.0.0.1:{free_port()}/mcp", "allow": ["refund"]}}
    office.start(model_that(), tools=down).verdict("accept")
    assert office.cards == [] and "tool call is waiting to be made" in office.stuck[0].problem
    office.start(model_that(REPLY), tools={"shop": {"url": http_shop[1], "allow": ["refund"]}})
    assert (calls(), office.card.proposal.kind) == (["refund 7"], "email")
