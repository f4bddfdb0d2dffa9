"""The independent emulator (vercel-labs/emulate) that .ci/install-emulator fetches.

It has no events.get and ignores event ids, so it cannot show that a booking is idempotent.
"""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.google_account import OWNER_TOKEN, GoogleAccount
from tests.support.mails import OWNER
from tests.support.servers import free_port, listening, missing, program, wait_for

TOOLS = Path(__file__).parents[2] / ".tools"
SCRIPT = TOOLS / "emulator/node_modules/emulate/dist/index.js"


@contextmanager
def google_emulator(address=OWNER):
    """Yields a GoogleAccount with no mail and one empty calendar."""
    if not SCRIPT.exists():
        missing("the Google emulator (run .ci/install-emulator)")
    node, port = program("node", TOOLS / "node/bin"), free_port()
    if int(subprocess.check_output([node, "--print", "parseInt(process.versions.node)"])) < 24:
        missing("Node 24 (run .ci/install-emulator)")
    url = f"http://127.0.0.1:{port}"
    # No client is registered, because the emulator would then insist on one fixed redirect port.
    google = {
        "users": [{"email": address}],
        "calendars": [{"id": "primary", "user_email": address, "summary": address, "primary": True}],
    }
    with tempfile.TemporaryDirectory() as folder:
        seed = Path(folder, "seed.json")
        seed.write_text(json.dumps({"tokens": {OWNER_TOKEN: {"login": address}}, "google": google}))
        options = ["--service", "google", "--host", "127.0.0.1", "--port", str(port), "--base-url", url, "--seed", seed]
        with subprocess.Popen([node, SCRIPT, "start", *options], cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: listening(port) or server.poll() is not None, what="the Google emulator")
                assert server.poll() is None, "the Google emulator exited"
                yield GoogleAccount(url, Path(folder), address)
            finally:
                server.kill()
