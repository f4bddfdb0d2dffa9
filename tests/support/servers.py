"""What every test server needs: a port, a wait, and a skip where its program is missing."""

import os
import shutil
import socket
import time
import warnings

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, what=None, pause=0.03):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(pause)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def missing(what):
    """Skip for want of a system program. Call it before the test changes anything that other tests share."""
    _fail_in_ci(what)
    pytest.skip(f"{what} is missing")


def go_on_without(what):
    """For a program that only one check in mid-test needs. A skip there would leave the test's work half done."""
    _fail_in_ci(what)
    warnings.warn(f"{what} is missing, so its checks were left out", stacklevel=1)


def _fail_in_ci(what):
    if os.environ.get("TRIAGE_TEST_REQUIRE_ALL"):
        pytest.fail(f"{what} is missing")


def program(name, *folders):
    """The program's path, looked for in `folders` and then on PATH."""
    search = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=search) or missing(name)
