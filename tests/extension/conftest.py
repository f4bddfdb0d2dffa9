import runpy
from pathlib import Path

import pytest

from triage.domain import Proposal


@pytest.fixture
def made_up_action():
    """Loading the module is all that it takes."""
    yield runpy.run_path(str(Path(__file__).with_name("made_up_action.py")))
    del Proposal.kinds["task"]
