import gc
import multiprocessing
import os
import runpy
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from tests.support.clock import FakeClock
from tests.support.databases import Templates
from tests.support.office import Office
from tests.support.postgres import Postgres
from tests.support.servers import missing
from triage.db.database import Database
from triage.domain import Proposal
from triage.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Tests of migration and of a first start. Their databases start empty; the others' are copies of a migrated one.
FROM_NOTHING = (
    "tests/compatibility/",
    "tests/db/test_migrations.py",
    "tests/memory/",
    "tests/setup/",
    "tests/system/test_workers.py::test_daemons_and_cron_runs_may_overlap_from_the_first_start",
    "tests/upkeep/test_commands.py",
    "tests/upkeep/test_stored_format.py",
)
# The slowest files start first, so that no worker is left with one while the others have finished.
SLOW = (
    "tests/agent/test_misbehaving_model.py",
    "tests/system/",
    "tests/web/pages/",
    "tests/upkeep/test_retention.py",
    "tests/web/test_api_fuzz.py",
    "tests/evals/test_suite.py",
    "tests/compatibility/",
    "tests/contract/",
    "tests/web/",
    "tests/worker/",
    "tests/upkeep/",
    "tests/agent/",
)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays, so the garbage collector need not walk it, now or later."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: next((rank for rank, it in enumerate(SLOW) if item.nodeid.startswith(it)), len(SLOW)))
    multiprocessing.set_forkserver_preload(["tests.support.preloaded"])


def _make_private(monkeypatch, home):
    """No test sees the developer's home, keys, endpoints or encoder, and none downloads a model."""
    prefixes = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_", "OTEL_")
    for name in list(os.environ):
        if name.startswith((*prefixes, "TRIAGE_DATABASE", "TRIAGE_SECRET_KEY", "TRIAGE_WEIGHTS")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TRIAGE_HOME", str(home))
    monkeypatch.setenv("TRIAGE_CACHE", str(home.with_name("cache")))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(autouse=True, scope="session")
def _private_session(tmp_path_factory):
    """For the fixtures that several tests share, which start before a test's own."""
    folder = tmp_path_factory.mktemp("shared")
    with pytest.MonkeyPatch.context() as monkeypatch:
        _make_private(monkeypatch, folder / "home")
        # Every HTTP client would load the public authorities, though no test talks to a public server.
        trustme.CA().cert_pem.write_to_path(folder / "authorities.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authorities.pem"))
        yield


@pytest.fixture(autouse=True)
def _private_environment(monkeypatch, tmp_path):
    _make_private(monkeypatch, tmp_path / "home")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def _all_templates(tmp_path_factory):
    return Templates(tmp_path_factory.mktemp("templates"))


@pytest.fixture(autouse=True)
def _templates(request, monkeypatch):
    if request.node.nodeid.startswith(FROM_NOTHING):
        return None
    templates = request.getfixturevalue("_all_templates")
    templates.install(monkeypatch)
    return templates


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path, _templates):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'triage.sqlite'}"
    server = request.getfixturevalue("postgres")
    url = _templates.copy_postgres(server) if _templates else server.new_database()
    request.addfinalizer(lambda: server.drop_database(url))
    return url


@pytest.fixture
def db(database_url):
    database = Database(database_url)
    yield database
    database.close()


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture(scope="session")
def corpus(pytestconfig):
    """The folder of public mail, which is not part of the project."""
    if not os.environ.get("TRIAGE_TEST_CORPUS"):
        pytest.skip("TRIAGE_TEST_CORPUS does not name a folder of public mail")
    return pytestconfig.invocation_params.dir / os.environ["TRIAGE_TEST_CORPUS"]


@pytest.fixture(scope="session")
def encoder():
    """The real one. For a command or a daemon to find it, set TRIAGE_CACHE to `encoder.folder.parent`."""
    found = Encoder(Path(__file__).parents[1] / ".tools/cache")
    if not found.load():
        missing("the encoder, which .ci/install-embeddings fetches,")
    return found


@pytest.fixture
def office(tmp_path, clock):
    """On SQLite. `offices` is the same on both databases."""
    with Office(tmp_path / "home", None, clock) as opened:
        yield opened


@pytest.fixture
def offices(tmp_path, database_url, clock):
    with Office(tmp_path / "home", database_url, clock) as opened:
        yield opened


@pytest.fixture
def made_up_action():
    """Loading the module is all that it takes."""
    yield runpy.run_path(str(Path(__file__).parent / "extension/made_up_action.py"))
    del Proposal.kinds["task"]
