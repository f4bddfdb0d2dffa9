import math
import smtplib
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import requests
import trustme
from imapclient import IMAPClient

from tests.support.drip import ENDLESS_JSON, dripping
from triage.deadline import deadline, remaining

SHORT, NEVER = 0.3, 3600


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(params=["plain", "tls"])
def tls(request, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context if request.param == "tls" else None


@pytest.fixture
def ca_file(authority):
    with authority.cert_pem.tempfile() as path:
        yield path


@pytest.mark.parametrize("opening", [ENDLESS_JSON, b"HTTP/1.1 200 OK\r\nendless-header: "], ids=["body", "header"])
def test_httpx_gives_up_on_a_dripping_server_and_hangs_up(opening, tls, ca_file):
    with dripping(opening, b"x", tls) as server:
        client = httpx.Client(verify=ssl.create_default_context(cafile=ca_file), timeout=NEVER, trust_env=False)
        with pytest.raises(httpx.ReadTimeout), deadline(SHORT):
            client.get(server.url)
        assert server.hung_up.wait(30)


def test_requests_gives_up_on_a_dripping_server_and_hangs_up(tls, ca_file):
    with dripping(tls=tls) as server, requests.Session() as session:
        session.trust_env = False
        with pytest.raises(requests.RequestException, match="timed out"), deadline(SHORT):
            session.get(server.url, verify=ca_file)
        assert server.hung_up.wait(30)


def test_an_imap_connection_opened_earlier_is_limited_too(tls, ca_file):
    opening = b"* OK [CAPABILITY IMAP4rev1] ready\r\n* OK "
    with dripping(opening, b"x", tls) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("imaplib.IMAP4._get_capabilities", lambda self: setattr(self, "capabilities", ("IMAP4REV1",)))
        trust = ssl.create_default_context(cafile=ca_file)
        client = IMAPClient("127.0.0.1", server.port, ssl=bool(tls), ssl_context=trust, timeout=NEVER)
        with pytest.raises(TimeoutError), deadline(SHORT):
            client.noop()
        client.shutdown()


def test_smtp_gives_up_on_an_endless_greeting():
    with (
        dripping(b"", b"220-wait\r\n") as server,
        pytest.raises(smtplib.SMTPServerDisconnected, match="timed out"),
        deadline(SHORT),
    ):
        smtplib.SMTP("127.0.0.1", server.port, local_hostname="localhost")


def test_a_tls_handshake_that_hangs_ends():
    with (
        dripping(b"", b"") as server,
        socket.create_connection(("127.0.0.1", server.port)) as plain,
        pytest.raises(TimeoutError),
        deadline(SHORT),
    ):
        ssl.create_default_context().wrap_socket(plain, server_hostname="localhost")


def test_a_write_that_nobody_reads_ends_and_the_socket_keeps_its_own_timeout():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.settimeout(NEVER)
        with pytest.raises(TimeoutError), deadline(SHORT):
            ours.sendall(bytes(20_000_000))
        assert ours.gettimeout() == NEVER


def test_nothing_is_sent_after_the_deadline_but_other_threads_and_later_calls_go_on():
    ours, theirs = socket.socketpair()
    with ours, theirs, ThreadPoolExecutor() as pool:
        with deadline(0):
            with pytest.raises(TimeoutError):
                ours.send(b"late")
            pool.submit(ours.send, b"a").result()
        ours.send(b"b")
        assert theirs.recv(10) == b"ab"


def test_nested_deadlines_take_the_earliest():
    with deadline(NEVER):
        with deadline(0), deadline(NEVER):
            assert remaining() == 0
        assert 5 == remaining(5) < remaining() <= NEVER
    assert remaining() == math.inf
