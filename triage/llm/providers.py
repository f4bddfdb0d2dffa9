"""Everything in which the four providers' clients differ."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from triage.settings.base import SettingsError, read_secret
from triage.settings.model import ModelChoice

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage

_USUAL_KEYS = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "google_genai": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
}
_NO_KEY = "none"  # given no key at all, each client looks for one in the environment


def build_chat_model(choice: ModelChoice) -> BaseChatModel:
    """A client with a timeout and an output limit, which does not retry and takes no address from the environment."""
    from langchain.chat_models import init_chat_model

    if choice.on_loopback:
        _bypass_proxy(urlsplit(choice.url).hostname or "")
    model: BaseChatModel = init_chat_model(
        choice.model,
        model_provider=choice.provider,
        base_url=choice.url,
        disable_streaming=True,
        **_client_arguments(choice, _api_key(choice)),
    )
    return model


def _api_key(choice: ModelChoice) -> str:
    key = read_secret("model.api_key", env=choice.api_key_env, command=choice.api_key_command, file=choice.api_key_file)
    if key is None and choice.at_provider and (usual := _USUAL_KEYS.get(choice.provider)):
        key = next(filter(None, map(os.environ.get, usual)), None)
        if key is None:
            raise SettingsError(f"no API key; export {usual[0]}, or set api_key_command or api_key_file in [model]")
    key = (key or _NO_KEY).strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise SettingsError("the API key holds spaces or characters that no key has; copy it again")
    return key


def _client_arguments(choice: ModelChoice, key: str) -> dict[str, Any]:
    limit = choice.max_output_tokens
    common = {"api_key": key, "timeout": choice.timeout_seconds, "max_retries": 0, "max_tokens": limit}
    match choice.provider:
        case "openai" if not choice.at_provider and not re.match(r"gpt-\d|o\d", choice.model):
            # LangChain renames max_tokens to OpenAI's newer name, which some compatible servers ignore.
            return common | {"openai_proxy": None, "max_tokens": None, "extra_body": {"max_tokens": limit}}
        case "openai":
            return common | {"openai_proxy": None}
        case "anthropic":
            return common | {"anthropic_proxy": None}
        case "google_genai":
            return common | {"max_retries": 1, "vertexai": False, "use_interactions_api": False}  # counts attempts
        case _:
            client = {"timeout": choice.timeout_seconds, "headers": {"authorization": f"Bearer {key}"}}
            return {"num_predict": limit, "num_ctx": choice.context_tokens, "client_kwargs": client}


def _bypass_proxy(host: str) -> None:
    """HTTP_PROXY would carry mail for a local model off the machine. All four clients heed no_proxy alone."""
    proxies = getproxies_environment()
    exempt = proxies.pop("no", "")
    if proxies and not {host, "*"} & set(exempt.split(",")):
        os.environ["no_proxy"] = f"{exempt},{host}".lstrip(",")  # lower case outranks upper


def schema_arguments(choice: ModelChoice, schema: dict[str, Any]) -> dict[str, Any]:
    """Ask for JSON natively. `with_structured_output` would lose the answer's usage when it fails to parse."""
    match choice.provider:
        case "openai":
            return {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}
        case "anthropic":
            from anthropic import transform_schema

            return {"output_config": {"format": {"type": "json_schema", "schema": transform_schema(schema)}}}
        case "google_genai":
            return {"response_mime_type": "application/json", "response_json_schema": schema}
        case _:
            return {"format": schema}


def tool_choice(choice: ModelChoice) -> str | None:
    """Force a call only where that is always accepted: several Claude models and compatible servers refuse it."""
    return "any" if choice.provider == "google_genai" or (choice.provider == "openai" and choice.at_provider) else None


def prepare(choice: ModelChoice, messages: Sequence[BaseMessage]) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The messages and the further arguments of one call, with the system text marked for caching."""
    first, *rest = messages
    if choice.provider == "ollama":
        return [first, *rest], {"stream": False}
    if first.type == "system" and first.text:
        if choice.provider == "anthropic":
            block = {"type": "text", "text": first.text, "cache_control": {"type": "ephemeral"}}
            return [first.model_copy(update={"content": [block]}), *rest], {}
        if choice.provider == "openai" and choice.at_provider:
            return [first, *rest], {"prompt_cache_key": hashlib.sha256(first.text.encode()).hexdigest()[:32]}
    return [first, *rest], {}
