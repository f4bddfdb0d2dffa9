"""The real `triage` command, in a process of its own."""

import importlib
import json
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

from tests.support.servers import wait_for


class Triage:
    """Each command is a new interpreter, as it is for a user."""

    def __init__(self, home):
        self.home = home

    def __call__(self, *arguments, check=True, **variables):
        with (
            tempfile.NamedTemporaryFile("w+") as errors,
            self._started("triage", arguments, variables, errors) as process,
        ):
            printed = process.stdout.read()
            done = subprocess.CompletedProcess(arguments, process.wait(60), printed, Path(errors.name).read_text())
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    def rows(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").stdout.splitlines()]

    @property
    def cards(self):
        return self.rows("inbox", "list")

    def card(self, kind):
        """Wait for a card of this kind."""

        def listed():
            return next((card for card in self.cards if card["kind"] == kind), None)

        return wait_for(listed, 300, f"a {kind}", pause=0.3)

    @contextmanager
    def running(self, *arguments, module="triage", errors=None):
        """Until the block ends. It must then stop cleanly on SIGTERM. `errors` is a file for its standard error."""
        with self._started(module, arguments, {}, errors) as process:
            yield process
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0

    @contextmanager
    def _started(self, module, arguments, variables, errors):
        environment = os.environ | {"TRIAGE_HOME": str(self.home)} | variables
        process = self._start(module, list(map(str, arguments)), environment, errors)
        limit = threading.Timer(900, process.kill)  # or reading from a command that hangs would never end
        with process.stdout:
            try:
                limit.start()
                yield process
            finally:
                limit.cancel()
                process.kill()
                process.wait(60)

    def _start(self, module, arguments, environment, errors):
        command = [sys.executable, "-m", module, *arguments]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True)


class ForkedTriage(Triage):
    """Each command is forked from a server that has done the imports, which saves seconds a start."""

    def _start(self, module, arguments, environment, errors):
        return _Fork(module, arguments, environment, errors)


class _Fork:
    """As much of `subprocess.Popen` as is used here."""

    def __init__(self, module, arguments, environment, errors):
        reader, writer = multiprocessing.Pipe(duplex=False)
        with reader, writer, Connection(os.dup(errors.fileno() if errors else 2)) as stderr:
            self._process = multiprocessing.get_context("forkserver").Process(
                target=_run, args=(module, arguments, environment, writer, stderr)
            )
            self._process.start()
            self.stdout = os.fdopen(os.dup(reader.fileno()))
        self.pid, self.kill = self._process.pid, self._process.kill

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, seconds):
        self._process.join(seconds)
        return self._process.exitcode


def _run(module, arguments, environment, *streams):
    for number, stream in enumerate(streams, 1):
        with stream:
            os.dup2(stream.fileno(), number)
    sys.stdout, sys.stderr = os.fdopen(1, "w", closefd=False), os.fdopen(2, "w", buffering=1, closefd=False)
    os.environ.clear()
    os.environ.update(environment)
    importlib.import_module("tests.support.preloaded")  # the server hides a failure to import it
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")
