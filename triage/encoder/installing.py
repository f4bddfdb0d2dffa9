"""Putting the encoder into its folder: by one process at a time, and whole or not at all."""

import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from triage.deadline import deadline, remaining
from triage.domain import TriageError
from triage.encoder import files

_DOWNLOAD_SECONDS = 3600.0


def install(folder: Path, progress: bool) -> None:
    """Waits for another process that is at it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with deadline(_DOWNLOAD_SECONDS), _lock(folder, remaining()):
        if files.is_whole(folder, thorough=True):
            return
        scratch = files.scratch_of(folder)
        try:
            _prepare(scratch, progress)
            _remove(folder)
            scratch.rename(folder)
        except OSError:  # the disk may be full. After any other failure, what has arrived is kept for the next try
            _remove(scratch)
            raise


def is_being_installed(folder: Path) -> bool:
    try:
        with _lock(folder, 0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def _prepare(scratch: Path, progress: bool) -> None:
    scratch.mkdir(exist_ok=True)
    needed = files.ROOM_NEEDED - sum(path.stat().st_size for path in scratch.iterdir())
    if shutil.disk_usage(scratch).free < needed:  # or the database might meet a full disk meanwhile
        raise TriageError(f"it needs {needed // 10**6} MB free in {scratch.parent}")
    # Imported here, so that Status does not pay for them.
    from triage.encoder.conversion import convert
    from triage.encoder.download import download

    download(scratch, progress)
    convert(scratch / files.WEIGHTS, scratch)
    (scratch / files.WEIGHTS).unlink()
    files.write_manifest(scratch)


def _lock(folder: Path, seconds: float) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=seconds)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
