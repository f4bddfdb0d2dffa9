import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tests.support.servers import program
from triage.cli.main import app
from triage.settings.sections import WebSettings
from triage.worker.queue import STOP_SECONDS

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
INSTALLED = "/opt/triage/bin/triage"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def parse(name, *arguments):
    """Raises unless Triage has this command with these options."""
    typer.main.get_command(app).get_command(None, name).make_context(name, list(arguments))


def test_systemd_accepts_the_unit_and_finds_it_confined(tmp_path):
    text, analyze = (DEPLOY / "triage.service").read_text(), program("systemd-analyze")
    unit = tmp_path / "triage.service"
    unit.write_text(text.replace(INSTALLED, sys.executable))  # the program must exist
    verified = run(analyze, "verify", unit)
    assert (verified.returncode, [line for line in verified.stderr.splitlines() if "triage" in line]) == (0, [])
    exposure = run(analyze, "security", "--offline=true", "--threshold=15", unit)
    assert exposure.returncode == 0, exposure.stdout
    assert int(re.search(r"TimeoutStopSec=(\d+)", text)[1]) > STOP_SECONDS


@pytest.mark.parametrize("name", ["triage.service", "triage.cron"])
def test_the_commands_that_are_scheduled_exist(name):
    lines = re.findall(rf"{INSTALLED} (.*)", re.sub(r"\$\(.*\)", "Mon", (DEPLOY / name).read_text()))
    assert lines
    for line in lines:
        parse(*shlex.split(line))


def test_the_image_is_built_from_files_that_exist_and_runs_without_root():
    text = (DEPLOY / "Dockerfile").read_text()
    sources = {source for line in re.findall(r"^COPY (?!--)(.*)", text, re.M) for source in line.split()[:-1]}
    assert sources == set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M))
    assert [source for source in sources if not (ROOT / source).exists()] == []
    assert re.findall(r"^USER (\d+)", text, re.M) == ["10001"]
    assert f":{WebSettings().port}/healthz" in text


def test_compose_accepts_the_file_and_asks_for_its_secrets(tmp_path):
    compose = [program("docker-compose", ROOT / ".tools/compose/bin"), "config", "--format", "json"]
    shutil.copy(DEPLOY / "compose.yaml", tmp_path)
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=invented\n")
    assert "TRIAGE_SECRET_KEY" in run(*compose, cwd=tmp_path).stderr

    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=invented\nTRIAGE_SECRET_KEY=invented\n")
    services = json.loads(run(*compose, cwd=tmp_path).stdout)["services"]
    for name in ("web", "worker"):
        parse(*services[name]["command"])
    cache = re.search(r"TRIAGE_CACHE=(\S+)", (DEPLOY / "Dockerfile").read_text())[1]
    for name in ("web", "worker"):
        assert [(it["type"], it["source"]) for it in services[name]["volumes"] if it["target"] == cache] == [
            ("volume", "cache")
        ]
    published = {name: [port["host_ip"] for port in service.get("ports", [])] for name, service in services.items()}
    assert published == {"postgres": [], "web": ["127.0.0.1"], "worker": []}
