"""Changing triage.toml, with the owner's comments and layout left as they are."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit

from triage.atomic import write_whole
from triage.settings.loading import FILE_NAME, parse_settings


def edit(home: Path, change: Callable[[Any], object], rewrite: Callable[[str], str] = str) -> None:
    """`rewrite` is given the text first. Raises OSError if the file cannot be written, and then it is as it was."""
    document = tomlkit.parse(rewrite((home / FILE_NAME).read_bytes().decode("utf-8-sig")))
    change(document)
    text = tomlkit.dumps(document)
    parse_settings(text, home)
    write(home, text)


def write(home: Path, text: str) -> None:
    """A config that is a link, as among dotfiles, stays one, and an existing one keeps its mode."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = (home / FILE_NAME).resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / FILE_NAME
        write_whole(text.encode(), draft.with_suffix(".part"), draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
