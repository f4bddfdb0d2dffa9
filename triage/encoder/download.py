"""Downloading the published files from Hugging Face, or from the mirror that HF_ENDPOINT names."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

from triage.domain import TriageError
from triage.encoder import files

_TIMEOUT = httpx.Timeout(60, connect=5)


def download(folder: Path, progress: bool) -> None:
    """Goes on from what an earlier try left in `folder`."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    console = Console(stderr=True)
    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=sum(it.size for it in files.PUBLISHED.values()))

    def show(earlier: int, saved: int) -> None:
        bar.update(task, completed=earlier + saved)

    try:
        if progress and console.is_terminal:
            bar.start()
        done = 0
        for name, expected in files.PUBLISHED.items():
            path = folder / name
            path.touch()
            if path.stat().st_size < expected.size:
                _save(f"{hub}/{files.NAME}/resolve/main/{name}", path, expected.size, partial(show, done))
            if files.contents(path) != expected:
                path.unlink()
                raise TriageError(f"the {name} that arrived does not have the expected checksum")
            done += expected.size
    except httpx.TimeoutException as error:
        raise TriageError("the download timed out") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TriageError(f"the download failed: {error}") from error
    finally:
        if bar.live.is_started:
            bar.stop()


def _save(url: str, path: Path, size: int, show: Callable[[int], None]) -> None:
    saved = path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={saved}-"} if saved else {})
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT) as response:
        if not response.is_success:
            raise TriageError(f"{response.url.host} answered {response.status_code} for {path.name}")
        # A server may ignore Range, and send it all (RFC 9110, section 14.2).
        with path.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
            for part in response.iter_bytes():
                file.write(part)
                show(file.tell())
                if file.tell() > size:
                    break
