from pathlib import Path

import pytest

from triage.llm.providers import describe_destination
from triage.settings.base import SettingsError
from triage.settings.loading import parse_settings
from triage.settings.model import ModelSettings

SHARED = 'name = "openai:small"\nbase_url = "http://127.0.0.1:8080/v1/"\napi_key_env = "MY_KEY"\nretries = 5\n'


def read(text):
    return parse_settings(f"[model]\n{text}", Path("/home/ann")).model


def test_no_task_has_a_model_until_one_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "present")
    assert read("").for_task("reply") is None
    only_replies = read('reply = "Gemini: flash"')
    assert (only_replies.for_task("reply").name, only_replies.for_task("classify")) == ("google_genai:flash", None)


@pytest.mark.parametrize(
    ("override", "url", "key"),
    [
        ('"openai:large"', "http://127.0.0.1:8080/v1", "MY_KEY"),
        ("{ timeout_seconds = 5 }", "http://127.0.0.1:8080/v1", "MY_KEY"),
        ('"anthropic:large"', "https://api.anthropic.com", None),
        ('{ base_url = "https://other.example/v1" }', "https://other.example/v1", None),
        ('{ api_key_file = "key" }', "http://127.0.0.1:8080/v1", None),
    ],
)
def test_a_task_inherits_a_key_only_for_the_same_server(override, url, key):
    choice = read(f"{SHARED}reply = {override}").for_task("reply")
    assert (choice.url, choice.api_key_env, choice.retries) == (url, key, 5)


def test_a_model_name_keeps_its_own_colons():
    assert read('name = "ollama:qwen3:8b"').for_task("learn").model == "qwen3:8b"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('name = "gpt-4.1"', 'model.name: write "provider:model"'),
        ('name = "openai:"', "provider:model"),
        ('reply = "mistral:large"', "model.reply: .*OpenAI-compatible"),
        ('base_url = "http://127.0.0.1"', "add name"),
        ("[model.reply]\nretries = 1", r"\[model.reply\] names no model"),
        ('base_url = "localhost:11434"', "model.base_url: write it like"),
        ('base_url = "http://127.0.0.1:port"', "model.base_url: Port"),
        ('base_url = "https://ann:hunter2@example.org"', "secrets do not go"),
        ('api_key = "hunter2"', "use api_key_env"),
        ('api_key_env = "sk-hunter2"', "name of an environment variable"),
        ('api_key_env = "A"\napi_key_command = "b"', "keep only one"),
        ("daily_dollars = nan", "model.daily_dollars"),
        ('never_send = "example.org"', "write a list"),
        ('never_send = ["a.example, b.example"]', "not one address or domain"),
        ('never_send = ["Ann <ann@example.org>"]', "not one address or domain"),
        ('never_send = ["ann*@example.org"]', "not one address or domain"),
        ('never_send = [""]', "not one address or domain"),
    ],
)
def test_a_mistake_names_its_fix_and_repeats_no_secret(text, complaint):
    with pytest.raises(SettingsError, match=complaint) as caught:
        read(text)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("entry", "address", "withheld"),
    [
        ("clinic.example", "Doc@Clinic.Example", True),
        ("@Clinic.example", "doc@lab.clinic.example", True),
        ("*.clinic.example", "doc@lab.clinic.example.", True),
        ("*@clinic.example", "doc@clinic.example", True),
        ("clinic.example", "doc@myclinic.example", False),
        ("clinic.example", "clinic.example@other.example", False),
        ("clinic.example", "", False),
        ("ann@example.org", "ANN+tax@example.org", True),
        ("ann@example.org", "joann@example.org", False),
        ("ann+tax@example.org", "ann@example.org", False),
        ("bücher.example", "ann@xn--bcher-kva.example", True),
        ("clinic.example", "doc@a..clinic.example", True),
    ],
)
def test_never_send_matches_whole_addresses_and_domains(entry, address, withheld):
    settings = ModelSettings(never_send=[entry])
    assert settings.withholds(address) is withheld


def test_the_destination_says_what_goes_where():
    assert "no mail leaves" in describe_destination(ModelSettings())
    settings = read('name = "ollama:small"\nreply = "anthropic:large"\nnever_send = ["clinic.example"]')
    local, hosted, withheld = describe_destination(settings).splitlines()
    assert "127.0.0.1:11434 (on this machine" in local and "new mail" in local
    assert "api.anthropic.com (off this machine)" in hosted and "mail to be answered" in hosted
    assert "clinic.example" in withheld
    assert "off this machine" in describe_destination(read('name = "ollama:large:120b-cloud"'))
    assert "unencrypted" in describe_destination(read('name = "ollama:m"\nbase_url = "http://gpu.example:11434"'))
