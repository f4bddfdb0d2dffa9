"""Talking to the owner's MCP servers. Each exchange is a session of its own, bounded in time."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from triage.deadline import remaining
from triage.domain import NotDone, TriageError, Unclear, storable
from triage.settings.base import SettingsError, read_secret
from triage.settings.sections import ToolServer

log = logging.getLogger(__name__)

RESULT_CHARACTERS = 6000
_CACHE_SECONDS, _RETRY_SECONDS = 600, 30
_CLOSING_SECONDS = 5

T = TypeVar("T")


class ToolServerError(NotDone):
    """No tool was called."""


@dataclass(frozen=True)
class Listing:
    name: str
    description: str
    schema: dict[str, Any]


class McpServer:
    def __init__(self, name: str, settings: ToolServer) -> None:
        self.name = name
        self.settings = settings
        self._cached: list[Listing] = []
        self._cache_expires = 0.0

    def offered(self) -> list[Listing]:
        """The allowed tools that the server has. One that is down has none, and the draft goes on without."""
        if time.monotonic() >= self._cache_expires:
            try:
                self._cached, seconds = self.list_tools(), _CACHE_SECONDS
            except TriageError as error:
                log.warning("tool server unavailable", extra={"server": self.name, "cause": str(error)})
                self._cached, seconds = [], _RETRY_SECONDS
            self._cache_expires = time.monotonic() + seconds
        return self._cached

    def list_tools(self) -> list[Listing]:
        async def ask(session: Any) -> list[Listing]:
            from langchain_mcp_adapters.tools import load_mcp_tools

            return [
                Listing(tool.name, tool.description, tool.args_schema if isinstance(tool.args_schema, dict) else {})
                for tool in await load_mcp_tools(session)
                if tool.name in self.settings.allow
            ]

        return self._exchange(ask, has_effects=False)

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        """The text of the result, or of the tool's own error. It is untrusted.

        Raises ToolServerError if the call was certainly not sent, and Unclear if it may have reached the server.
        """
        result = self._exchange(lambda session: session.call_tool(tool, arguments), has_effects=True)
        text = storable("\n".join(part.text for part in result.content if part.type == "text")[: RESULT_CHARACTERS + 1])
        text = text if len(text) <= RESULT_CHARACTERS else f"{text[:RESULT_CHARACTERS]} [cut]"
        return f"The tool failed: {text}" if result.isError else text

    def _exchange(self, action: Callable[[Any], Awaitable[T]], *, has_effects: bool) -> T:
        try:
            from langchain_mcp_adapters.sessions import create_session

            connection = self._connection()
        except ImportError:
            raise ToolServerError("MCP support is not installed; install ambient-triage[mcp]") from None
        except SettingsError as error:
            raise ToolServerError(f"{self.name}: {error}") from None
        seconds, sent = remaining(self.settings.timeout_seconds), False
        results: list[T] = []

        async def exchange() -> None:
            nonlocal sent
            # Closing the session, which follows the first timeout, is a request that can hang too.
            async with (
                asyncio.timeout(seconds + _CLOSING_SECONDS),
                asyncio.timeout(seconds),
                create_session(connection) as session,
            ):
                await session.initialize()
                sent = has_effects
                results.append(await action(session))

        started = time.monotonic()
        try:
            asyncio.run(exchange())
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            problem = f"{self.name} could not be reached ({type(cause).__name__})"
            if time.monotonic() - started >= seconds:  # closing can replace the TimeoutError with another
                problem = f"{self.name} did not answer in {seconds:.3g} s"
            if not results:  # a result stands, however the session ends
                raise (Unclear(problem) if sent else ToolServerError(problem, temporary=True)) from None
        return results[0]

    def _connection(self) -> Any:
        if self.settings.url:
            token = read_secret("token", env=self.settings.token_env)
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            return {"transport": "streamable_http", "url": self.settings.url, "headers": headers}
        # A server's standard error would join the daemon's log, and may quote its arguments.
        arguments = ["-c", 'exec "$@" 2>/dev/null', "sh", *self.settings.command]
        environment = {name: os.environ[name] for name in self.settings.pass_env if name in os.environ}
        return {"transport": "stdio", "command": "sh", "args": arguments, "env": environment}
