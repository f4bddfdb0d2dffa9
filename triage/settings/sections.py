"""The smaller sections of triage.toml, a class for each. `[model]` and `[accounts.NAME]` have their own modules."""

import re
from datetime import time
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, HttpUrl, field_validator, model_validator

from triage.settings.base import HomePath, Section, SettingsError, read_secret
from triage.settings.model import ServerUrl, VariableName

_CENTURY = 36500


class ClassifySettings(Section):
    weights: HomePath | None = Field(
        None, description="A file of starting weights for the reply score. `TRIAGE_WEIGHTS` overrides it."
    )
    ignore_below: float = Field(
        0.02, ge=0, le=1, description="A circular from someone you never write to is ignored under this reply score."
    )
    list_ignore_below: float = Field(
        0.015, ge=0, le=1, description="A list's post in which you have no part is ignored under this reply score."
    )
    respond_above: float = Field(
        0.12,
        ge=0,
        le=1,
        description="A correspondent's mail is `respond` from this score up; mail that asks, from half.",
    )
    settle_after: int = Field(
        3, ge=2, le=20, description="Times in a row that the model must ignore a stream's mail to settle it."
    )
    audit_share: float = Field(
        0.05, ge=0, le=1, description="The share of settled mail that the model checks anyway. 1 sends it all."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.ignore_below > self.respond_above:
            raise ValueError("ignore_below must not be more than respond_above")
        return self


ENCODER_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class MemorySettings(Section):
    embedding_model: str = Field(
        ENCODER_MODEL,
        description="The default is the encoder, which sorts mail and ranks preferences. Another fastembed model ranks "
        'preferences in its place. "none" turns both off, and downloads nothing.',
    )


class RetentionSettings(Section):
    body_days: int = Field(
        400, ge=7, le=_CENTURY, description="A mail's text and search terms, and memory's examples with their vectors."
    )
    mail_days: int = Field(
        730, ge=7, le=_CENTURY, description="The rest of a mail: who wrote to whom, its subject and its decision."
    )
    card_days: int = Field(90, ge=7, le=_CENTURY, description="Finished cards, with their drafts and attached files.")
    notice_days: int = Field(30, ge=1, le=_CENTURY, description="Notices that you never dismissed.")
    usage_days: int = Field(400, ge=2, le=_CENTURY, description="The record of model calls and their cost.")

    def covering(self, days: int) -> Self:
        """With the defaults raised, so that mail which an account is set to import is not deleted at once."""
        unset = {"body_days", "mail_days"} - self.model_fields_set
        return self.model_copy(update={name: max(getattr(self, name), days + 30) for name in unset})


class TracingSettings(Section):
    kind: Literal["off", "opentelemetry", "langsmith"] = Field("off", description="Where traces go, if anywhere.")
    endpoint: ServerUrl | None = Field(
        None, description="The OTLP/HTTP address for traces, or a LangSmith server other than the usual one."
    )
    project: str = Field("triage", min_length=1, description="The service name, or the LangSmith project.")
    include_text: bool = Field(False, description="Whether traces hold prompts and answers, and so mail.")
    api_key_env: VariableName | None = Field(
        None, description="Environment variable that holds the LangSmith key or the collector's Authorization header."
    )
    api_key_command: str | None = Field(None, description="Command that prints it.")
    api_key_file: HomePath | None = Field(None, description="File with it, readable by you alone.")

    @model_validator(mode="after")
    def _has_a_collector(self) -> Self:
        if self.kind == "opentelemetry" and not self.endpoint:
            raise ValueError('add the collector, as in endpoint = "http://127.0.0.1:4318/v1/traces"')
        return self

    def api_key(self) -> str | None:
        return read_secret("api_key", env=self.api_key_env, command=self.api_key_command, file=self.api_key_file)


def _origin(text: str) -> str:
    """As a browser writes it in the Origin header."""
    try:
        url = HttpUrl(text)
    except ValueError:
        raise ValueError(f'{text!r} is not a web address; write it like "https://triage.example.org"') from None
    if url.path != "/" or url.query or url.fragment or url.username or "*" in text:
        raise ValueError('give only the scheme, host and port, like "https://triage.example.org"')
    return str(url).rstrip("/")


Origin = Annotated[str, AfterValidator(_origin)]


class WebSettings(Section):
    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(8725, ge=0, le=65535, description="The port to listen on. 0 picks a free one.")
    public_url: Origin | None = Field(
        None, description="The address that browsers use, such as a TLS proxy's. Links point to it."
    )
    allowed_hosts: tuple[str, ...] = Field((), description="Other host names by which the server is reached.")
    allowed_origins: tuple[Origin, ...] = Field(
        (), description="Sites, such as Agent Inbox, whose pages may call the server with a token."
    )
    link_minutes: int = Field(15, ge=1, le=10080, description="How long a sign-in link works.")
    session_days: int = Field(30, ge=1, le=365, description="How long a browser stays signed in.")
    requests_per_minute: int = Field(6000, ge=1, description="The limit for each session or token, in each process.")

    @property
    def secure(self) -> bool:
        return (self.public_url or "").startswith("https:")

    @property
    def host_names(self) -> set[str]:
        public = urlsplit(self.public_url or "").hostname
        return {name.lower() for name in ("localhost", self.host, public, *self.allowed_hosts) if name}

    def local_url(self, port: int) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class FollowUpSettings(Section):
    enabled: bool = Field(True, description="Offer a nudge when something that you asked for gets no answer.")
    working_days: int = Field(3, ge=1, le=60, description="How long to wait for an answer.")


class DigestSettings(Section):
    enabled: bool = Field(True, description="Make a digest each day, and send it wherever `[notify]` says.")
    at: time = Field(time(8), description="When, in the account's time zone.")


class ToolServer(Section):
    """An MCP server."""

    command: tuple[str, ...] = Field((), description="The program that serves over stdio, and its arguments.")
    pass_env: tuple[VariableName, ...] = Field((), description="Environment variables that the program is given.")
    url: ServerUrl | None = Field(None, description="The address of a server that speaks streamable HTTP.")
    token_env: VariableName | None = Field(None, description="Environment variable with the server's bearer token.")
    allow: tuple[str, ...] = Field(min_length=1, description="The tools that the agent is offered.")
    read_only: tuple[str, ...] = Field((), description="Those of them that change nothing.")
    trusted: tuple[str, ...] = Field(
        (), description="Those that may be given mail content. One that is also `read_only` needs no card."
    )
    accounts: tuple[str, ...] | None = Field(None, description="The accounts that may use it. By default, all.")
    timeout_seconds: float = Field(20, gt=0, le=120, description="How long a call may take.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either command = ["program", "argument"] or url')
        if unlisted := sorted({*self.read_only, *self.trusted} - set(self.allow)):
            raise ValueError(f"{unlisted[0]} is marked, but is not in allow; add it there")
        return self

    def needs_card(self, tool: str) -> bool:
        return not (tool in self.read_only and tool in self.trusted)


class Destinations(Section):
    urls: tuple[str, ...] = Field((), description="Apprise URLs that hold no secret.")
    urls_env: str | None = Field(None, description="An environment variable with Apprise URLs, separated by spaces.")
    urls_command: str | None = Field(None, description="A command that prints Apprise URLs on one line.")
    urls_file: HomePath | None = Field(None, description="A private file with Apprise URLs, one a line.")

    @property
    def given(self) -> bool:
        return bool(self.urls or self.urls_env or self.urls_command or self.urls_file)

    def read(self) -> list[str]:
        secret = read_secret("notify.urls", env=self.urls_env, command=self.urls_command, file=self.urls_file)
        if self.urls_file and not (self.urls_env or self.urls_command):
            # `read_secret` has checked the file, but gives only its first line.
            secret = re.sub(r"(?m)^\s*#.*", "", self.urls_file.read_text(encoding="utf-8-sig"))
        urls = [*self.urls, *(url.rstrip(",") for url in (secret or "").split())]
        if not urls:
            raise SettingsError("notify.urls: no URL was found where [notify] points")
        return urls


class NotifySettings(Destinations):
    batch_seconds: float = Field(
        300, ge=0, le=86400, description="The shortest time between an account's notifications."
    )
    quiet_hours: tuple[time, time] | None = Field(
        None, description='When notifications wait, like `"22:00-07:00"`, in the first account\'s time zone.'
    )
    details: bool = Field(False, description="Include senders, subjects and the causes of trouble.")
    accounts: dict[str, Destinations] = Field(
        default_factory=dict, description="Other URLs for single accounts. An empty table silences one."
    )

    @field_validator("quiet_hours", mode="before")
    @classmethod
    def _from_and_to(cls, text: object) -> tuple[time, time] | None:
        if text is None:
            return None
        clock = r"([01]?\d|2[0-4])(?::([0-5]\d))?"
        if not (match := re.fullmatch(rf"\s*{clock}\s*[-–]\s*{clock}\s*", str(text))):
            raise ValueError('write it like "22:00-07:00"')
        start, end = (time(int(match[group]) % 24, int(match[group + 1] or 0)) for group in (1, 3))
        if start == end:
            raise ValueError("they start and end at the same time")
        return start, end

    def destinations(self, account: str) -> Destinations:
        return self.accounts.get(account, self)

    def is_quiet(self, now: time) -> bool:
        if self.quiet_hours is None:
            return False
        start, end = self.quiet_hours
        return start <= now < end if start < end else not end <= now < start
