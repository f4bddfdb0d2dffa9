import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.office import model_that
from tests.support.web import DONE, MEETING, REPLY, app_of, new_token, serving, signed_in, with_token
from triage.actions.tool_call import ToolCall
from triage.approvals.service import MAX_UPLOAD_BYTES
from triage.db import accounts, cards
from triage.domain import CardContent

CARDS = "/api/v1/cards"


def drafted(office, *turns, **settings):
    office.start(model_that(*turns or [[REPLY, DONE]]), **settings).receive()
    return with_token(office), f"{CARDS}/{office.card.id}"


def test_twenty_simultaneous_accepts_through_two_servers_send_one_mail(offices):
    _, card = drafted(offices)
    header, together = {"x-api-key": new_token(offices)}, threading.Barrier(20)

    def accept(url):
        together.wait()
        return client.post(f"{url}{card}/accept").status_code

    with (
        serving(app_of(offices)) as one,
        serving(app_of(offices)) as other,
        httpx.Client(headers=header, timeout=60) as client,
        ThreadPoolExecutor(20) as pool,
    ):
        assert sorted(pool.map(accept, [one, other] * 10)) == [200] + [409] * 19
    offices.work(seconds=1)
    assert len(offices.sent) == 1


def test_the_list_shows_what_waits_a_page_at_a_time(office):
    client, _ = drafted(office, [REPLY, DONE], [MEETING, DONE], busy=[])
    office.receive(subject="A meeting")
    email, meeting = client.get(CARDS).json()
    assert (email["kind"], email["from"], email["subject"]) == ("email", "ada@example.com", "The budget")
    assert (email["proposal"]["to"], email["proposal"]["from"]) == (["ada@example.com"], "me@example.org")
    assert meeting["proposal"]["minutes"] == 45
    assert client.get(CARDS, params={"limit": 1, "offset": 1}).json() == [meeting]


def test_a_tool_card_shows_its_whole_call(office):
    call = ToolCall(server="shop", tool="refund", arguments={"order": 7})
    with office.start().db.write() as connection:
        cards.add(connection, "work", None, "test", CardContent(proposal=call, reason="", priority=20), office.clock())
    [card] = with_token(office).get(CARDS).json()
    text = 'Call refund of shop with:\n{\n  "order": 7\n}'
    assert card["proposal"] == {"server": "shop", "tool": "refund", "arguments": {"order": 7}, "text": text}


def test_a_browser_edits_a_reply_and_attaches_a_file(office):
    _, card = drafted(office)
    client, content = signed_in(office), bytes(3 * 2**20)
    stored = client.post(f"{card}/uploads", files={"file": ("figures.bin", content)}).json()
    edit = {"body": "Mine.", "cc": "bo@example.com", "uploads": [stored["id"]]}
    assert client.post(f"{card}/edit", json=edit).json()["proposal"]["body"] == "Mine."
    office.work(seconds=1)
    [sent] = office.sent
    assert sent["Cc"] == "bo@example.com"
    assert [(part.get_filename(), part.get_content()) for part in sent.iter_attachments()] == [("figures.bin", content)]


def test_bad_input_names_its_cause_and_leaves_the_card_waiting(office):
    client, card = drafted(office)
    for route, request, cause in [
        ("edit", {"json": {"bdoy": "Mine."}}, "bdoy"),
        ("edit", {"json": {"to": ""}}, "at least one recipient"),
        ("edit", {"content": b"{", "headers": {"Content-Type": "application/json"}}, "JSON"),
        ("feedback", {"json": {"text": " "}}, "empty"),
        ("snooze", {"json": {"until": "whenever"}}, "cannot tell when"),
        ("uploads", {"files": {"file": ("big", bytes(MAX_UPLOAD_BYTES + 1))}}, "20 MB"),
    ]:
        response = client.post(f"{card}/{route}", **request)
        assert response.status_code == 422
        assert cause in response.json()["detail"]
    assert client.get(card).json()["actions"] == ["accept", "edit", "feedback", "ignore"]


def test_a_redrafted_card_is_refused_and_names_its_successor(office):
    client, card = drafted(office, [REPLY, DONE], [REPLY, DONE])
    client.post(f"{card}/feedback", json={"text": "Shorter."})
    office.work(seconds=1)
    refused = client.post(f"{card}/accept")
    assert (refused.status_code, refused.json()["successor"]) == (409, office.card.id)
    assert office.sent == []


def test_an_undone_accept_sends_nothing(office):
    client, card = drafted(office, undo_seconds=10)
    assert client.post(f"{card}/accept").json()["status"] == "decided"
    assert client.post(f"{card}/undo").json()["status"] == "waiting"
    office.work(seconds=11)
    assert office.sent == []


def test_a_snooze_is_read_in_the_owners_zone_and_can_be_ended(office):
    client, card = drafted(office, account={"timezone": "Asia/Tokyo"})
    assert client.post(f"{card}/snooze", json={"until": "tomorrow"}).json()["snoozed_until"] == "2026-03-03T00:00:00Z"
    assert [len(client.get(CARDS, params={"snoozed": snoozed}).json()) for snoozed in (False, True)] == [0, 1]
    client.post(f"{card}/snooze", json={"until": None})
    assert len(client.get(CARDS).json()) == 1


def test_bulk_dismissal_takes_notices_and_reports_the_rest(office):
    client, _ = drafted(office, [REPLY, DONE], [DONE])
    office.receive(subject="Another")
    draft, notice = sorted(office.cards, key=lambda card: card.proposal.kind)
    done = client.post(f"{CARDS}/dismiss", json={"ids": [draft.id, notice.id, notice.id, "none"]}).json()
    assert (done["dismissed"], list(done["refused"])) == ([notice.id], [draft.id, "none"])
    assert office.cards == [draft]


def test_mail_is_found_explained_and_corrected(office):
    client = with_token(office.start())
    office.receive(subject="Other")
    mail = office.receive(subject="Walrus", message_id="<a/b@example.com>")
    assert [found["id"] for found in client.get("/api/v1/mail?q=walr").json()] == [mail.id]
    explained = client.get("/api/v1/mail/<a%2Fb@example.com>").json()
    assert (explained["id"], explained["decision"], len(explained["cards"])) == (mail.id, "respond", 1)
    assert client.post(f"/api/v1/mail/{mail.id}/correct", json={"decision": "ignore"}).json()["decided_by"] == "owner"
    assert [found["id"] for found in client.get("/api/v1/mail?decision=ignore").json()] == [mail.id]


def test_status_shows_a_pause_and_retry_ends_it(office):
    client = with_token(office.start())
    with office.db.write() as connection:
        accounts.update(connection, "work", problem="no route", failures=1, paused_until=office.clock().replace(day=9))
    assert client.get("/api/v1/status").json()["accounts"][0]["problem"] == "no route"
    assert client.post("/api/v1/status/retry").status_code == 204
    office.work(sync=False)
    assert client.get("/api/v1/status").json()["accounts"][0]["problem"] is None
