import socket
from dataclasses import replace
from threading import Thread

import pytest
from pydantic import ValidationError

from tests.contract.sender import outgoing, send
from tests.support.mails import OWNER
from tests.support.servers import free_port
from tests.support.smtp import SmtpServer
from triage.deadline import deadline
from triage.domain import Unclear
from triage.mail.sender import NotSent
from triage.providers import smtp
from triage.providers.smtp import SmtpSender, SmtpSettings


@pytest.fixture
def server():
    with SmtpServer() as server:
        yield server


def sender(server, **settings):
    return SmtpSender(SmtpSettings(**server.settings | settings), OWNER)


def refusal(sender, match, mail=None):
    with pytest.raises(NotSent, match=match) as error:
        send(sender, mail or outgoing())
    return error.value


@pytest.mark.parametrize("method", ["PLAIN", "LOGIN"])
def test_any_password_logs_in_by_either_method(monkeypatch, method):
    monkeypatch.setenv("SECRET", "pässword 鍵")
    others = {"PLAIN", "LOGIN"} - {method}
    with SmtpServer("starttls", password="pässword 鍵", auth_exclude_mechanism=others) as server:
        send(sender(server, password_env="SECRET"), outgoing())
        assert (server.logins, len(server.received)) == ([(method, OWNER)], 1)


def test_a_token_logs_in_and_a_bad_one_names_its_command():
    with SmtpServer("starttls", token="good") as server:
        send(sender(server, token_command="echo good", user="login"), outgoing())
        assert server.logins == [("XOAUTH2", "login")]
        assert not refusal(sender(server, token_command="echo bad"), "token_command").temporary
        assert len(server.received) == 1


def test_a_wrong_or_missing_password_names_the_fix_and_not_the_secret():
    with SmtpServer("starttls", password="right") as server:
        wrong = refusal(sender(server, password_command="echo hunter2"), "app password")
        assert not wrong.temporary
        assert "hunter2" not in str(wrong)
        refusal(sender(server), "set a password")
        refusal(sender(server, password_env="TRIAGE_UNSET"), r"send\.password_env.*TRIAGE_UNSET")


def test_two_secrets_are_refused(server):
    with pytest.raises(ValidationError, match="password_env and token_command"):
        sender(server, password_env="A", token_command="b")


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("fault", [{"ca_file": None}, {"host": "localhost"}])
def test_an_untrusted_or_misnamed_certificate_gets_no_password(security, fault):
    with SmtpServer(security, password="secret") as server:
        assert not refusal(sender(server, password_command="echo secret", **fault), "certificate").temporary
        assert server.logins == server.received == []


@pytest.mark.parametrize(("security", "cause"), [("starttls", "does not offer STARTTLS"), ("tls", "not speak TLS")])
def test_there_is_no_falling_back_to_plain_text(server, security, cause):
    assert not refusal(sender(server, security=security), cause).temporary
    assert server.received == []


def test_a_server_that_is_down_is_temporary(server):
    assert refusal(sender(server, port=free_port()), "refused the connection").temporary


@pytest.mark.parametrize(("reply", "temporary"), [("451 later", True), ("550 never", False)])
@pytest.mark.parametrize("switch", ["refuse", "refuse_sender", "refuse_recipients"])
def test_the_reply_code_says_whether_to_try_again(server, switch, reply, temporary):
    setattr(server, switch, {"ada@example.com": reply} if switch == "refuse_recipients" else reply)
    assert refusal(sender(server), reply).temporary == temporary
    assert server.received == []


def test_the_others_get_the_mail_when_one_recipient_is_refused(server):
    server.refuse_recipients = {"gone@example.com": "550 no such user"}
    receipt = send(sender(server), outgoing(recipients=("ada@example.com", "gone@example.com", "bcc@example.com")))
    assert receipt.refused == {"gone@example.com": "550 no such user"}
    assert [envelope.rcpt_tos for envelope in server.received] == [["ada@example.com", "bcc@example.com"]]


def test_a_drop_before_the_final_dot_is_certain_and_temporary(server):
    server.drop = "before_dot"
    assert refusal(sender(server), "broke").temporary
    assert server.received == []


def test_a_drop_at_quit_is_no_failure(server):
    server.drop = "at_quit"
    assert send(sender(server), outgoing()).refused == {}
    assert (len(server.received), server.drops) == (1, 1)


def test_nonsense_after_the_final_dot_is_unclear(server):
    server.refuse = "what?"
    with pytest.raises(Unclear):
        send(sender(server), outgoing())


def test_silence_after_the_final_dot_ends_as_unclear(server, monkeypatch):
    monkeypatch.setattr(smtp, "DEADLINE_SECONDS", 2)
    server.stall = True
    with pytest.raises(Unclear):
        send(sender(server), outgoing())
    assert len(server.received) == 1


def test_a_server_that_never_finishes_its_answer_is_cut_off(monkeypatch):
    monkeypatch.setattr(smtp, "DEADLINE_SECONDS", 0.2)

    def ramble(listener):
        with listener.accept()[0] as peer:
            peer.settimeout(0.02)
            while True:
                try:
                    peer.sendall(b"220-and another thing\r\n")
                    peer.recv(1000)
                except TimeoutError:
                    continue
                except OSError:
                    return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=ramble, args=[listener], daemon=True).start()
        settings = SmtpSettings(kind="smtp", host="127.0.0.1", port=listener.getsockname()[1], security="none")
        assert refusal(SmtpSender(settings, OWNER), "127.0.0.1").temporary


def test_bare_line_ends_cannot_end_the_mail_early(server):
    send(sender(server), replace(outgoing(), raw=b"Subject: x\n\none\n.\nMAIL FROM:<a@example.com>\r.\rtwo"))
    [envelope] = server.received
    assert envelope.content == b"Subject: x\r\n\r\none\r\n.\r\nMAIL FROM:<a@example.com>\r\n.\r\ntwo\r\n"


@pytest.mark.parametrize("address", ["", "ada", "a@b.example>\r\nRCPT TO:<c@d.example", "a@b..example"])
def test_what_is_not_an_address_is_never_sent_to(server, address):
    assert not refusal(sender(server), "not an address", outgoing(recipients=(address,))).temporary
    assert server.received == []


def test_international_addresses_go_out_where_they_can(server):
    send(sender(server), outgoing(recipients=("ada@bücher.example", "山田@example.com")))
    assert server.received[0].rcpt_tos == ["ada@xn--bcher-kva.example", "山田@example.com"]
    with SmtpServer(enable_SMTPUTF8=False) as old:
        refusal(sender(old), "SMTPUTF8", outgoing(recipients=("山田@example.com",)))


@pytest.mark.parametrize(
    ("reply", "temporary"),
    [
        ("454 4.7.0 Temporary authentication failure: connection lost to the directory", True),
        ("432 4.3.2 Concurrent connections limit exceeded", True),
        ("435 4.7.8 Error: no such user", False),
        ("454 4.7.0 Too many login attempts, please try again later", False),
        ("334 T25jZSBtb3Jl", False),
    ],
)
def test_a_refused_login_is_not_tried_again_whatever_its_code(reply, temporary):
    with SmtpServer("starttls", password="right") as server:
        server.refuse_login = reply
        assert refusal(sender(server, password_command="echo wrong"), reply).temporary == temporary
        assert len(server.logins) == 1


def test_a_deadline_that_passes_before_the_final_dot_is_certain_and_temporary(server, monkeypatch):
    finish = SmtpSender._finish

    def late(self, connection):
        with deadline(0):
            finish(self, connection)

    monkeypatch.setattr(SmtpSender, "_finish", late)
    assert refusal(sender(server), "in time").temporary
    assert server.received == []
