from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.support.web import new_link, new_token, signed_in, stranger, with_token
from triage.db import credentials, tables
from triage.settings import SettingsError, parse_settings
from triage.web.middleware import FAILURES_PER_MINUTE

CARDS = "/api/v1/cards"
INBOX = "https://inbox.example.org"


def revoke_all(office):
    with office.db.write() as connection:
        credentials.revoke(connection, [each.id for each in credentials.current(connection, office.clock())])


def test_a_link_gives_a_cookie_that_scripts_cannot_read_and_that_follows_links(offices):
    client = stranger(offices.start())
    response = client.get(new_link(offices))
    assert response.headers["location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert client.get(CARDS).json() == []


def test_a_preview_does_not_use_a_link_up_but_time_does(office):
    link = new_link(office.start())
    assert [stranger(office).get(link).status_code for _ in range(2)] == [303, 303]
    office.clock.advance(minutes=15)
    refused = stranger(office).get(link, headers={"Accept": "text/html"})
    assert (refused.status_code, refused.headers.get("set-cookie")) == (401, None)
    assert "text/html" in refused.headers["content-type"]
    assert "triage link" in refused.text


def test_a_secret_works_only_as_what_it_was_made_for(office):
    client = stranger(office.start())
    assert client.get(CARDS, headers={"x-api-key": new_link(office).partition("=")[2]}).status_code == 401
    assert client.get("/sign-in", params={"key": new_token(office)}).status_code == 401


def test_no_secret_is_stored(office):
    office.start()
    secrets = [new_token(office), new_link(office).partition("=")[2], *signed_in(office).cookies.values()]
    with office.db.read() as connection:
        rows = connection.execute(select(tables.credentials)).all()
    assert len(rows) == 4
    assert not any(secret.removeprefix("triage_") in str(rows) for secret in secrets)


def test_tokens_and_sessions_end_when_revoked_or_expired(office):
    clients = [with_token(office.start()), signed_in(office)]
    assert [client.get(CARDS).status_code for client in clients] == [200, 200]
    revoke_all(office)
    assert [client.get(CARDS).status_code for client in clients] == [401, 401]

    browser, header = signed_in(office), {"x-api-key": new_token(office, lasts=timedelta(days=30))}
    for days, status in [(29, 200), (1, 401)]:
        office.clock.advance(days=days)
        assert browser.get(CARDS).status_code == stranger(office).get(CARDS, headers=header).status_code == status


def test_signing_out_voids_the_cookie_on_the_server(office):
    client = signed_in(office.start())
    kept = dict(client.cookies)
    assert client.post("/sign-out").status_code == 204
    assert not client.cookies
    client.cookies.update(kept)
    assert client.get(CARDS).status_code == 401


def test_two_installations_on_one_host_have_different_cookies(office, tmp_path):
    first = set(signed_in(office.start()).cookies)
    office.home = tmp_path / "second"
    assert first.isdisjoint(signed_in(office.start()).cookies)


def test_behind_a_tls_proxy_links_and_cookies_are_for_the_public_address(office):
    office.start(web={"public_url": "https://Triage.example.org:443/"})
    link, client = new_link(office), stranger(office)
    assert link.startswith("https://triage.example.org/sign-in?")
    cookie = client.get(link).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie
    assert client.get(CARDS).status_code == 200


def test_a_proxys_own_basic_sign_in_does_not_hide_the_cookie(office):
    assert signed_in(office.start()).get(CARDS, auth=("me", "proxy")).status_code == 200


def test_only_known_host_names_and_bare_addresses_are_served(office):
    client = with_token(office.start(web={"allowed_hosts": ["Web"]}))
    for host in ("localhost:1", "[::1]:8725", "web:8725", "127.0.0.1"):
        assert client.get(CARDS, headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "other.example@localhost", ""):
        assert client.get(CARDS, headers={"Host": host}).status_code == 400


def test_only_listed_origins_get_cors_and_never_with_cookies(office):
    client = stranger(office.start(web={"allowed_origins": [f"{INBOX}/"]}))
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-api-key,content-type"}
    allowed = client.options("/threads/search", headers=asking | {"Origin": INBOX})
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, INBOX)
    assert "access-control-allow-credentials" not in allowed.headers
    assert client.post("/threads/search", headers={"Origin": INBOX}).headers["access-control-allow-origin"] == INBOX
    other = client.options("/threads/search", headers=asking | {"Origin": "https://other.example"})
    assert "access-control-allow-origin" not in other.headers


def test_the_policy_allows_nothing_from_elsewhere(office):
    assert stranger(office.start()).get("/").headers["content-security-policy"] == (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'"
    )


def test_failed_sign_ins_are_limited_without_locking_the_owner_out(office):
    client = stranger(office.start())
    statuses = [client.get("/sign-in?key=wrong").status_code for _ in range(FAILURES_PER_MINUTE + 1)]
    assert statuses == [401] * FAILURES_PER_MINUTE + [429]
    assert client.get(new_link(office)).status_code == 303


def test_each_token_has_its_own_rate_limit(office):
    client = with_token(office.start(web={"requests_per_minute": 2}))
    *allowed, refused = [client.get(CARDS) for _ in range(3)]
    assert [response.status_code for response in (*allowed, refused)] == [200, 200, 429]
    assert with_token(office, app=client.app).get(CARDS).status_code == 200
    office.clock.advance(seconds=int(refused.headers["retry-after"]))
    assert client.get(CARDS).status_code == 200


def test_an_oversized_request_is_refused_whether_or_not_it_states_its_length(office):
    office.start().receive()
    large = b'{"text": "' + b"a" * 2**21 + b'"}'
    for content in (large, iter([large])):
        headers = {"Content-Type": "application/json"}
        response = with_token(office).post(f"{CARDS}/{office.card.id}/feedback", content=content, headers=headers)
        assert (response.status_code, response.json()["detail"]) == (413, "the request is larger than 2 MB")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[web]\npublic_url = "triage.example.org"', "web.public_url: .* is not a web address"),
        ('[web]\npublic_url = "https://example.org/triage"', "only the scheme, host and port"),
        ('[web]\nallowed_origins = ["*"]', "web.allowed_origins.0: .* is not a web address"),
        ('[notify]\nquiet_hours = "at night"', 'notify.quiet_hours: write it like "22:00-07:00"'),
        ("[notify.accounts.wrok]", "wrok. names no account"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_settings(text, tmp_path)
