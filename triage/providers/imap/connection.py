"""One IMAP connection: made when needed, made again when broken, and used by one thread at a time."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError
from imapclient.util import to_unicode

from triage.deadline import deadline, remaining
from triage.mail.mailbox import MailboxError, transfer_seconds
from triage.providers.imap import ImapSettings
from triage.providers.servers import is_misconfigured, server_words
from triage.settings.base import SettingsError

TIMEOUT_SECONDS = 60.0  # of silence
DEADLINE_SECONDS = 180.0
_LOGOUT_SECONDS = 2.0
_THROTTLED = re.compile(r"(?i)throttl|\[LIMIT\]|too many|rate limit|bandwidth|authenticated but not connected")
_TRANSIENT = re.compile(r"(?i)\[(UNAVAILABLE|INUSE|OVERQUOTA)\]|server unavailable|try again|temporar")
_WRONG_LOGIN = re.compile(r"(?i)\[(AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|EXPIRED)\]|invalid credentials|password")

logging.getLogger("imapclient").setLevel(logging.WARNING)  # its debug lines hold logins and mail


def is_throttled(error: Exception) -> bool:
    """Whether the server asks for fewer requests."""
    return bool(_THROTTLED.search(str(error)))


def is_transient(error: Exception) -> bool:
    """Whether the server says that the trouble is its own, and will pass (RFC 5530)."""
    return is_throttled(error) or bool(_TRANSIENT.search(str(error)))


class Connection:
    def __init__(self, settings: ImapSettings, address: str) -> None:
        self.settings = settings
        self._user = settings.user or address
        self._lock = Lock()
        self._deadline = ExitStack()
        self._client: IMAPClient | None = None
        self._namespaces: dict[str, bool] | None = None

    @property
    def client(self) -> IMAPClient:
        """Only for use inside `using`."""
        return self._client or self._connect()

    @property
    def namespaces(self) -> dict[str, bool]:
        """The prefixes of folder names, and whether each is the owner's own (RFC 2342). Asked for once."""
        if self._namespaces is None:
            personal, *others = self.client.namespace() if self.client.has_capability("NAMESPACE") else [()]
            foreign = {to_unicode(prefix): False for kind in others for prefix, _ in kind or ()}
            self._namespaces = foreign | {to_unicode(prefix): True for prefix, _ in personal or ()}
        return self._namespaces

    @contextmanager
    def using(self, size: int = 0) -> Iterator[None]:
        """One call, with its deadline. `size` is that of a mail to upload."""
        if not self._lock.acquire(timeout=remaining(DEADLINE_SECONDS)):
            raise MailboxError(f"{self.settings.host} is still busy with an earlier request; this should pass")
        try:
            self.renew_deadline(transfer_seconds(size))
            self._drop_if_stale()
            yield
        except (OSError, IMAPClientError, UnicodeError) as error:
            self.drop()
            if isinstance(error, OSError | IMAPClientAbortError | UnicodeError):
                raise MailboxError(self.settings.explain(error), needs_owner=is_misconfigured(error)) from error
            raise MailboxError(f"{self.settings.host} refused a request ({server_words(str(error))})") from error
        finally:
            self._deadline.close()
            self._lock.release()

    def renew_deadline(self, extra_seconds: float = 0) -> None:
        """For a long call that has made progress. The caller's own deadline still holds."""
        self._deadline.close()
        self._deadline.enter_context(deadline(DEADLINE_SECONDS + extra_seconds))

    def drop(self) -> None:
        if client := self._client:
            self._client = None
            with suppress(OSError):
                client.shutdown()

    def close(self) -> None:
        with self._lock:
            if self._client:
                with suppress(OSError, IMAPClientError), deadline(_LOGOUT_SECONDS):
                    self._client.logout()  # unlike CLOSE, this expunges nothing
            self.drop()

    def _drop_if_stale(self) -> None:
        """Servers hang up on quiet connections. Finding out first means that no command has to be repeated."""
        try:
            if self._client:
                self._client.noop()
        except (OSError, IMAPClientError):
            self.drop()

    def _connect(self) -> IMAPClient:
        server = self.settings
        if not server.has_secret:
            fix = "set password_env, password_command, password_file or token_command"
            raise MailboxError(f"`mail` has no secret; {fix}", needs_owner=True)
        try:
            context, password = server.tls_context(), server.password()
        except SettingsError as error:
            raise MailboxError(f"mail.{error}", needs_owner=True) from error
        try:
            token = server.token()
        except SettingsError as error:  # fetching a token also fails whenever the network is down
            raise MailboxError(f"mail.{error}") from error
        use_tls = server.security == "tls"
        client = self._client = IMAPClient(
            server.host, server.effective_port, ssl=use_tls, ssl_context=context, timeout=TIMEOUT_SECONDS
        )
        client.normalise_times = False
        client._imap.debug = 0  # or every mail is formatted for a log line that is then dropped
        client.folder_encode = False  # one badly encoded name would make the whole list unreadable
        try:
            if server.security == "starttls":
                if not client.has_capability("STARTTLS"):
                    fix = "check `mail.port` and `mail.security`"
                    raise MailboxError(f"{server.host} does not offer STARTTLS; {fix}", needs_owner=True)
                client.starttls(context)
            self._log_in(client, token, password)
        except BaseException:
            self.drop()
            raise
        return client

    def _log_in(self, client: IMAPClient, token: str | None, password: str | None) -> None:
        try:
            if token:
                client.oauth2_login(self._user, token)
            elif client.has_capability("AUTH=PLAIN"):  # unlike LOGIN, it carries any password
                client.plain_login(self._user, password)
            else:
                client.login(self._user, password)
        except UnicodeError:
            raise MailboxError(f"{self.settings.host} takes only ASCII logins; use one", needs_owner=True) from None
        except LoginError as error:
            if isinstance(error.__context__, IMAPClientAbortError):
                raise error.__context__ from None
            refusal = f"{self.settings.host} refused the login as {self._user} ({server_words(str(error))})"
            if is_transient(error) and not _WRONG_LOGIN.search(str(error)):
                raise MailboxError(f"{refusal}; this should pass") from error
            fix = "`mail.token_command`" if token else "the password (many providers want an app password)"
            raise MailboxError(f"{refusal}; check `mail.user` and {fix}", needs_owner=True) from error
