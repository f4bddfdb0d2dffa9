"""The encoder in a cache folder that homes and processes share: fetching it, loading it and telling of it."""

import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from platformdirs import user_cache_path

from triage.domain import TriageError
from triage.encoder import files
from triage.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from triage.encoder.model import Model

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 15 * 60  # doubles with each failure, since a try can cost the whole download
_LAST_RETRY_SECONDS = 24 * 3600
_ALONE = "mail is sorted by its signals alone"


@dataclass(frozen=True)
class EncoderStatus:
    state: Literal["off", "not fetched", "fetching", "ready", "failed"]
    detail: str


def cache_folder() -> Path:
    return Path(os.environ.get("TRIAGE_CACHE") or user_cache_path("triage")).expanduser().absolute()


class Encoder:
    """Safe to use from many threads and processes. Only `fetch` downloads anything."""

    name = f"{files.NAME} {files.EDITION}"  # vectors are comparable only under one name

    def __init__(self, folder: Path | None = None) -> None:
        """`folder` is the cache, in which the encoder has a folder of its own."""
        self.folder = (folder or cache_folder()) / files.EDITION
        self._failure_file = self.folder.with_suffix(".failures")  # a line each, for other processes too
        self._unwritten_failure: tuple[float, list[str]] = (0.0, [])
        self._loading = threading.Lock()
        self._model: Model | None = None
        self._unusable = ""  # why loading failed, where fetching again would not help

    def encode(self, text: str) -> "NDArray[np.float32] | None":
        """384 numbers of unit length for the text's first 128 tokens, or None while the encoder is not there."""
        return self._model.encode(text) if self.load() and self._model else None

    def load(self) -> bool:
        """Whether texts can be encoded. Once true, it stays so."""
        with self._loading:
            if self._model is None and not self._unusable and files.is_whole(self.folder):
                try:
                    if files.is_whole(self.folder, thorough=True):
                        from triage.encoder.model import Model

                        self._model = Model(self.folder)
                    else:
                        log.warning("the encoder's files are damaged, and will be fetched again")
                        files.mark_damaged(self.folder)
                except Exception as error:  # the runtime's errors share no other base
                    self._unusable = _one_line(error)
                    log.warning("the encoder could not be loaded", extra={"cause": self._unusable})
            return self._model is not None

    def status(self) -> EncoderStatus:
        """Loads and changes nothing."""
        if self._unusable:
            return EncoderStatus("failed", f"it could not be loaded ({self._unusable}), so {_ALONE}")
        if self._model or files.is_whole(self.folder):
            return EncoderStatus("ready", f"{files.NAME} is in {self.folder}")
        if self.is_being_fetched():
            return EncoderStatus("fetching", f"it is being downloaded; until then {_ALONE}")
        if _offline():
            return EncoderStatus("not fetched", f"HF_HUB_OFFLINE forbids the download, so {_ALONE}")
        if not _is_writable(self.folder.parent):
            fix = "name another folder in TRIAGE_CACHE"
            return EncoderStatus("failed", f"{self.folder.parent} cannot be written to, so {_ALONE}; {fix}")
        if causes := self._failures()[1]:
            again = "it is tried again later, or now with `triage doctor --fetch`"
            return EncoderStatus("failed", f"it could not be fetched ({causes[-1]}), so {_ALONE}; {again}")
        when = "on first need, or now with `triage doctor --fetch`"
        return EncoderStatus("not fetched", f"it is fetched {when} ({files.SIZES}); until then {_ALONE}")

    def is_due(self) -> bool:
        """Whether to fetch it unasked: it is missing, and no try has failed lately."""
        if self._model or self._unusable or _offline() or files.is_whole(self.folder):
            return False
        if not _is_writable(self.folder.parent):
            return False
        failed_at, causes = self._failures()
        pause = min(_FIRST_RETRY_SECONDS * 2 ** len(causes[1:]), _LAST_RETRY_SECONDS)
        return abs(time.time() - failed_at) >= pause  # the clock may have stepped back

    def fetch(self, progress: bool = False) -> None:
        """Download and convert it, unless it is there and whole. `progress` draws a bar on standard error."""
        if files.is_whole(self.folder, thorough=True):
            return
        if _offline():
            raise TriageError("the encoder could not be fetched: HF_HUB_OFFLINE forbids the download")
        from triage.encoder.installing import install

        try:
            install(self.folder, progress)
        except Exception as error:  # whatever the cause, sorting goes on without it
            self._note_failure(_one_line(error))
            raise TriageError(f"the encoder could not be fetched: {_one_line(error)}") from error
        self._failure_file.unlink(missing_ok=True)
        self._unwritten_failure, self._unusable = (0.0, []), ""

    def is_being_fetched(self) -> bool:
        """By this process or another."""
        if not os.access(files.scratch_of(self.folder), os.F_OK):
            return False
        from triage.encoder.installing import is_being_installed

        return is_being_installed(self.folder)

    def _failures(self) -> tuple[float, list[str]]:
        """When the last try failed, and the cause of each failure."""
        with suppress(OSError):
            written = self._failure_file.stat().st_mtime, self._failure_file.read_text("utf-8", "replace").splitlines()
            return max(written, self._unwritten_failure)
        return self._unwritten_failure

    def _note_failure(self, cause: str) -> None:
        causes = [*self._failures()[1][-9:], cause]
        try:
            self._failure_file.write_text("\n".join(causes), "utf-8")
        except OSError:
            self._unwritten_failure = time.time(), causes


def shared_encoder() -> Encoder:
    """This process's one encoder."""
    return _encoder_in(cache_folder())


_encoder_in = cache(Encoder)


def open_encoder(settings: Settings) -> Encoder | None:
    """The shared encoder, unless it is turned off."""
    return None if settings.memory.embedding_model in ("none", "") else shared_encoder()


def encoder_status(settings: Settings) -> EncoderStatus:
    encoder = open_encoder(settings)
    return encoder.status() if encoder else EncoderStatus("off", f'embedding_model is "none", so {_ALONE}')


def _offline() -> bool:
    """Hugging Face's own switch."""
    return os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes")


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def _is_writable(folder: Path) -> bool:
    """Or can be made."""
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
