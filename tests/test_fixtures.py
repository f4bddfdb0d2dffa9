"""The shortcuts in the shared fixtures hide nothing."""

from tests.conftest import FROM_NOTHING
from tests.support.command import ForkedTriage, Triage


def test_the_tests_that_must_start_from_nothing_have_not_been_renamed(pytestconfig):
    for entry in FROM_NOTHING:
        path, _, name = entry.partition("::")
        assert (pytestconfig.rootpath / path).exists()
        assert not name or f"def {name}(" in (pytestconfig.rootpath / path).read_text()


def test_a_forked_command_answers_as_a_new_process_does(tmp_path):
    for arguments, code in ((["--version"], 0), (["inbox", "list"], 1)):
        new, forked = (kind(tmp_path)(*arguments, check=False) for kind in (Triage, ForkedTriage))
        assert (forked.returncode, forked.stdout, forked.stderr) == (code, new.stdout, new.stderr)
        assert new.returncode == code and new.stdout + new.stderr
