"""A call of one of the owner's own MCP tools. It needs a card unless the owner has said otherwise."""

import copy
import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal
from zoneinfo import ZoneInfo

from pydantic import ConfigDict

from triage.actions.base import Action, Attempt, Result
from triage.actions.tool import Found, Tool, ToolError
from triage.context.history import History
from triage.domain import NotDone, Proposal, TextRecord, TriageError, Unclear

if TYPE_CHECKING:
    from triage.context.mail import MailContext
    from triage.context.mcp_client import Listing, McpServer

_DESCRIPTION_CHARACTERS = 500


class McpTool(Tool):
    model_config = ConfigDict(extra="allow")

    server: ClassVar["McpServer"]
    listing: ClassVar["Listing"]

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        return {"type": "object", "properties": {}} | copy.deepcopy(cls.listing.schema)

    def use(self, context: "MailContext", history: History) -> Found | Proposal:
        import jsonschema  # comes with MCP, which is optional

        arguments = self.model_extra or {}
        try:
            jsonschema.validate(arguments, self.listing.schema)
        except (jsonschema.ValidationError, jsonschema.SchemaError) as error:
            raise ToolError(error.message[:300]) from None
        if self.server.settings.needs_card(self.listing.name):
            return ToolCall(server=self.server.name, tool=self.listing.name, arguments=arguments)
        try:
            return Found(self.server.call(self.listing.name, arguments), untrusted=True)
        except TriageError as error:
            return Found(f"No result: {error}. Go on without it.")


def _as_tool(its_server: "McpServer", its_listing: "Listing") -> type[Tool]:
    class Listed(McpTool):
        __doc__ = its_listing.description[:_DESCRIPTION_CHARACTERS] or its_listing.name
        name = re.sub(r"[^A-Za-z0-9_]", "_", f"{its_server.name}__{its_listing.name}")[-64:]
        server = its_server
        listing = its_listing

    return Listed


class ToolRecord(TextRecord):
    """A call of one of the owner's tools."""

    server: str
    tool: str
    arguments: dict[str, Any]


class ToolCall(Action):
    kind: Literal["tool"] = "tool"
    server: str
    tool: str
    arguments: dict[str, Any]

    noun, plural, participle = "tool call", "tool calls", "made"
    tool_name = "tool"
    optional = True

    @classmethod
    def tools(cls, context: "MailContext") -> Sequence[type[Tool]]:
        servers = context.services.tool_servers.values() if context.model("reply") else ()
        return [_as_tool(server, listing) for server in servers for listing in server.offered()]

    def call_arguments(self, zone: ZoneInfo) -> dict[str, Any]:
        return self.arguments

    def summary(self, zone: ZoneInfo) -> str:
        return self.record().text

    def record(self) -> ToolRecord:
        text = f"Call {self.tool} of {self.server} with:\n{json.dumps(self.arguments, ensure_ascii=False, indent=2)}"
        return ToolRecord(server=self.server, tool=self.tool, arguments=self.arguments, text=text)

    def perform(self, attempt: Attempt) -> Result:
        server = attempt.context.services.tool_servers.get(self.server)
        if server is None or self.tool not in server.settings.allow:
            raise NotDone("the tool is no longer allowed")
        try:
            return Result(server.call(self.tool, self.arguments))
        except Unclear:
            raise
        except TriageError as error:
            raise NotDone(str(error), temporary=error.temporary) from error
