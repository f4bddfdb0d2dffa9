"""The owner's own tools, as the agent's. A call needs a card unless the owner has said otherwise."""

import copy
import re
from typing import Any, ClassVar

from pydantic import ConfigDict

from triage.agent.context import MailContext
from triage.agent.mcp_client import Listing, McpServer
from triage.agent.state import History
from triage.agent.tools import TOOLS, Found, ReadAttachment, Tool, ToolError
from triage.db import outbox
from triage.db.outbox import Status
from triage.domain import Card, Proposal, ToolUse, TriageError
from triage.llm.prompts import fence

_DESCRIPTION_CHARACTERS = 500


class OwnTool(Tool):
    model_config = ConfigDict(extra="allow")

    server: ClassVar[McpServer]
    listing: ClassVar[Listing]

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        return {"type": "object", "properties": {}} | copy.deepcopy(cls.listing.schema)

    def use(self, context: MailContext, history: History) -> Found | Proposal:
        import jsonschema  # comes with MCP, which is optional

        arguments = self.model_extra or {}
        try:
            jsonschema.validate(arguments, self.listing.schema)
        except (jsonschema.ValidationError, jsonschema.SchemaError) as error:
            raise ToolError(error.message[:300]) from None
        if self.server.settings.needs_card(self.listing.name):
            return ToolUse(server=self.server.name, tool=self.listing.name, arguments=arguments)
        try:
            return Found(fence(self.server.call(self.listing.name, arguments)))
        except TriageError as error:
            return Found(f"No result: {error}. Go on without it.")


def tools_for(context: MailContext) -> dict[str, type[Tool]]:
    """The six that every draft has, and those that this mail and this account add."""
    tools = list(TOOLS)
    if any(mail.message.attachments for mail in context.thread):
        tools.append(ReadAttachment)
    if context.model("reply"):
        tools += [
            _as_tool(server, listing)
            for server in context.services.tool_servers.values()
            for listing in server.offered()
        ]
    return {tool.name: tool for tool in tools}


def _as_tool(its_server: McpServer, its_listing: Listing) -> type[Tool]:
    class Listed(OwnTool):
        __doc__ = its_listing.description[:_DESCRIPTION_CHARACTERS] or its_listing.name
        name = tool_name(its_server.name, its_listing.name)
        server = its_server
        listing = its_listing

    return Listed


def tool_name(server: str, tool: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", f"{server}__{tool}")[-64:]


def call_approved(context: MailContext, card: Card, use: ToolUse) -> outbox.OutboxEntry:
    """The tool may change something, so like a send it is claimed first and never repeated."""
    db, server = context.services.db, context.services.tool_servers.get(use.server)
    with db.write() as connection:
        claimed = outbox.move(connection, card.id, Status.READY, Status.CLAIMED)
    status, detail = Status.UNCLEAR, "Triage stopped during the call"
    if claimed and (server is None or use.tool not in server.settings.allow):
        status, detail = Status.FAILED, "the tool is no longer allowed"
    elif claimed and server:
        try:
            status, detail = Status.DONE, server.call(use.tool, use.arguments)
        except TriageError as error:
            detail = str(error)
    with db.write() as connection:
        outbox.move(connection, card.id, Status.CLAIMED, status, detail=detail)
        return outbox.get(connection, card.id)
