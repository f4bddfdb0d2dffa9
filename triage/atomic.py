"""Writing a mail to disk so that it is there whole or not at all."""

import os
from pathlib import Path


def write_whole(raw: bytes, scratch: Path, target: Path) -> None:
    """Write a file that only its owner can read, by way of `scratch` on the same file system."""
    with open(scratch, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(raw)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(target)
