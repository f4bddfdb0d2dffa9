from types import SimpleNamespace

import pytest

from tests.contract.sender import SenderContract
from triage.providers.folder import FolderSender, FolderSettings


class TestFolder(SenderContract):
    @pytest.fixture
    def rig(self, tmp_path):
        folder = tmp_path / "sent"
        return SimpleNamespace(
            sender=FolderSender(FolderSettings(kind="folder", path=folder)),
            delivered=lambda: [file.read_bytes() for file in folder.glob("*.eml")],
            refuse=folder.touch,
            lose_answer=None,
        )
