import errno
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.servers import wait_for
from triage.domain import TriageError
from triage.encoder import WIDTH, Encoder, conversion, files


def test_only_fetch_downloads_and_then_every_home_has_it(hub):
    encoder = Encoder()
    assert (encoder.encode("a dog"), encoder.status().state, hub.asked) == (None, "not fetched", [])
    encoder.fetch()
    vector = encoder.encode("a dog")
    assert (vector.shape, np.linalg.norm(vector)) == ((WIDTH,), pytest.approx(1))

    other = Encoder()
    other.fetch()
    assert (other.status().state, other.is_due(), len(hub.asked)) == ("ready", False, 2)
    assert np.array_equal(other.encode("a dog"), vector)
    assert not list(encoder.folder.parent.rglob(files.WEIGHTS))


def test_two_at_once_download_it_once(hub):
    hub.open.clear()
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(Encoder().fetch) for _ in range(2)]
        wait_for(lambda: hub.asked)
        assert Encoder().status().state == "fetching"
        hub.open.set()
    assert [each.result() for each in tries] == [None, None]
    assert (len(hub.asked), Encoder().load()) == (2, True)


@pytest.mark.parametrize("honours_range", [True, False])
def test_an_interrupted_download_goes_on_where_it_stopped(hub, honours_range):
    hub.cut_at, hub.honours_range = 1_000_000, honours_range
    with pytest.raises(TriageError, match="the download failed"):
        Encoder().fetch()
    assert (Encoder().load(), Encoder().status().state) == (False, "failed")
    hub.cut_at = None
    Encoder().fetch()
    assert (hub.asked[2:], Encoder().load()) == ([(files.WEIGHTS, 1_000_000)], True)


@pytest.mark.parametrize("change", [lambda it: it[:-1] + b"?", lambda it: it + b"more", lambda it: b"<p>Sign in"])
def test_other_bytes_than_the_pinned_ones_are_thrown_away(hub, published, change):
    hub.files[files.WEIGHTS] = change(published[files.WEIGHTS])
    with pytest.raises(TriageError, match="checksum"):
        Encoder().fetch()
    hub.files = published
    Encoder().fetch()
    assert Encoder().load()


def test_the_pause_after_a_failure_doubles_for_every_process(hub, monkeypatch):
    hub.status = 503
    for minutes in (15, 30, 60):
        with pytest.raises(TriageError, match="503"):
            Encoder().fetch()
        assert "503" in Encoder().status().detail
        for later, due in ((minutes - 1, False), (minutes + 1, True)):
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda now=time.time() + 60 * later: now)  # noqa: B008
                assert Encoder().is_due() == due


def test_nothing_is_downloaded_onto_a_disk_that_lacks_the_room(hub, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "ROOM_NEEDED", 2 * shutil.disk_usage(tmp_path).total)
    with pytest.raises(TriageError, match="MB free"):
        Encoder().fetch()
    assert hub.asked == []


def test_a_disk_that_fills_up_is_given_its_room_back(hub, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(conversion, "convert", fail)
    with pytest.raises(TriageError, match="No space"):
        Encoder().fetch()
    assert sum(path.stat().st_size for path in Encoder().folder.parent.rglob("*")) < 1000


def test_a_cache_that_cannot_be_written_is_reported_and_not_tried(hub, tmp_path):
    (tmp_path / "file").touch()
    encoder = Encoder(tmp_path / "file" / "cache")
    assert (encoder.is_due(), encoder.status().state) == (False, "failed")
    assert "TRIAGE_CACHE" in encoder.status().detail
    with pytest.raises(TriageError):
        encoder.fetch()
    assert hub.asked == []


def test_offline_nothing_is_asked_and_a_copied_folder_works(hub, monkeypatch, tmp_path):
    Encoder().fetch()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    elsewhere = Encoder(tmp_path / "elsewhere")
    with pytest.raises(TriageError, match="HF_HUB_OFFLINE"):
        elsewhere.fetch()
    assert (elsewhere.is_due(), len(hub.asked)) == (False, 2)
    shutil.copytree(Encoder().folder, elsewhere.folder)
    assert elsewhere.load()


def test_a_damaged_copy_is_not_used_and_is_fetched_again(hub):
    encoder = Encoder()
    encoder.fetch()
    words = encoder.folder / files.WORDS
    words.write_bytes(bytes(words.stat().st_size))
    assert (encoder.encode("a dog"), encoder.is_due()) == (None, True)
    encoder.fetch()
    assert encoder.load()
