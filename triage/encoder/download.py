"""Downloading the published files from Hugging Face, or from the mirror that HF_ENDPOINT names."""

import os
from collections.abc import Callable
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

from triage.domain import TriageError
from triage.encoder import files

_TIMEOUT = httpx.Timeout(60, connect=5)


def download(folder: Path, progress: bool) -> None:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    console = Console(stderr=True)
    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=sum(it.size for it in files.PUBLISHED.values()))
    try:
        if progress and console.is_terminal:
            bar.start()
        for name, expected in files.PUBLISHED.items():
            url = f"{hub}/{files.NAME}/resolve/main/{name}"
            _save(url, folder / name, expected, lambda size: bar.advance(task, size))
    except httpx.TimeoutException as error:
        raise TriageError("the download timed out") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TriageError(f"the download failed: {error}") from error
    finally:
        if bar.live.is_started:
            bar.stop()


def _save(url: str, path: Path, expected: files.Contents, advance: Callable[[int], None]) -> None:
    with httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT) as response, path.open("wb") as file:
        if not response.is_success:
            raise TriageError(f"{response.url.host} answered {response.status_code} for {path.name}")
        for part in response.iter_bytes():
            advance(file.write(part))
            if file.tell() > expected.size:
                break
    if files.contents(path) != expected:
        raise TriageError(f"the {path.name} that arrived does not have the expected checksum")
