"""A real SMTP server on loopback that can be told to misbehave."""

import asyncio
import base64
import ssl
import tempfile
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.servers import free_port


class SmtpServer:
    """`received` holds aiosmtpd envelopes (`mail_from`, `rcpt_tos`, `content`). The switches may be set at any time:

    refuse              a reply such as "451 try later" to every mail, after its final dot
    refuse_login        a reply to a wrong password
    refuse_sender       a reply to MAIL
    refuse_recipients   {address: reply}
    drop                hang up "before_dot" (nothing arrives), "after_dot" (it does) or "at_quit"; `drops` counts them
    stall               receive the mail and never answer
    """

    def __init__(self, security="none", password=None, token=None, port=None, **options):
        self.security, self.password, self.token, self._options = security, password, token, options
        self.port = port or free_port()
        self.received, self.logins = [], []
        self.refuse = self.refuse_login = self.refuse_sender = self.drop = self.ca_file = None
        self.refuse_recipients = {}
        self.stall = False
        self.drops = 0

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory()
        options = {"server_hostname": "smtp.test", "ready_timeout": 60, **self._options}
        if self.security != "none":
            options["ssl_context" if self.security == "tls" else "tls_context"] = self._certify()
        if self.password or self.token:
            options |= {"authenticator": self._authenticate, "auth_require_tls": self.security == "starttls"}
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
        self._scratch.cleanup()

    @property
    def settings(self):
        """An account's `send` table for this server, without a secret."""
        trust = {"ca_file": str(self.ca_file)} if self.ca_file else {}
        return {"kind": "smtp", "host": "127.0.0.1", "port": self.port, "security": self.security, **trust}

    def _certify(self):
        authority = trustme.CA()
        self.ca_file = Path(self._scratch.name) / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        return context

    def _hang_up(self, server):
        self.drops += 1
        server.transport.abort()

    def _authenticate(self, server, session, envelope, mechanism, data):
        self.logins.append((mechanism, data.login.decode()))
        success = data.password.decode() == self.password
        return AuthResult(success=success, handled=False, message=None if success else self.refuse_login)

    async def auth_XOAUTH2(self, server, arguments):
        user, bearer, *_ = (await server.challenge_auth("")).decode().split("\x01")
        self.logins.append(("XOAUTH2", user.removeprefix("user=")))
        if bearer != f"auth=Bearer {self.token}":
            await server.challenge_auth(base64.b64encode(b'{"status":"401"}'), encode_to_b64=False)
        return AuthResult(success=bearer == f"auth=Bearer {self.token}", handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if (self.password or self.token) and not session.authenticated:
            return "530 Authentication required"
        if not self.refuse_sender:
            envelope.mail_from = address
            envelope.mail_options.extend(options)
        return self.refuse_sender or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.drop == "before_dot":
            self._hang_up(server)
        if address not in self.refuse_recipients:
            envelope.rcpt_tos.append(address)
        return self.refuse_recipients.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.refuse:
            return self.refuse
        self.received.append(envelope)
        if self.drop == "after_dot":
            self._hang_up(server)
        if self.stall:
            await asyncio.Event().wait()
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        if self.drop == "at_quit":
            self._hang_up(server)
        return "221 Bye"
