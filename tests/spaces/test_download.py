import hashlib
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError

import huggingface_hub
import pytest

from sentiart_core import SentiArtError
from sentiart_core.languages import load_languages
from sentiart_core.progress import ignore_progress
from sentiart_core.spaces import download, embedding_download
from sentiart_core.spaces.catalog import EMBEDDING_MEGABYTES
from tests.spaces.mock_server import serve_file

CONTENT = random.Random(0).randbytes(10_000)
FILE = download.RemoteFile("file.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
OUTAGE = ["unavailable"] * download.MAX_FAILED_ATTEMPTS


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "RETRY_DELAY_SECONDS", 0)
    with serve_file(CONTENT) as server:
        yield server


@pytest.fixture
def download_file(server, tmp_path):
    def run_download(progress=ignore_progress):
        return download.download_file(server.url, FILE, tmp_path, "Title", "use a copy", progress)

    return run_download


@pytest.mark.parametrize(
    ("faults", "expected_offsets"),
    [
        ([], [0]),
        (["cut"] * 5, [0, 1000, 2000, 3000, 4000, 5000]),
        (["stall"], [0, 1000]),
        (["cut", "unavailable", "unavailable"], [0, 1000, 1000, 1000]),
        (["cut", "ignore_range"], [0, 1000]),
        (["cut", "login_page"], [0, 1000, 1000]),
    ],
)
def test_download_resumes_after_faults(
    faults, expected_offsets, server, download_file, monkeypatch
):
    monkeypatch.setattr(download, "STALL_TIMEOUT_SECONDS", 2)
    server.faults += faults
    assert download_file().read_bytes() == CONTENT
    assert download_file().read_bytes() == CONTENT  # without a further request
    assert server.offsets == expected_offsets


def test_failed_download_suggests_a_fix_and_the_next_call_resumes(server, download_file):
    server.faults += ["cut", *OUTAGE]
    with pytest.raises(SentiArtError, match=r"^Title .*check the internet connection.*use a copy"):
        download_file()
    assert download_file().read_bytes() == CONTENT
    assert server.offsets[-1] == 1000


def test_checksum_mismatch_after_resuming_discards_the_file(server, download_file, tmp_path):
    server.faults += ["cut", "corrupt"]
    with pytest.raises(SentiArtError, match="arrived damaged"):
        download_file()
    assert list(tmp_path.iterdir()) == []
    assert download_file().read_bytes() == CONTENT


def test_progress_callback_cancels_a_stalled_download(server, download_file, monkeypatch):
    def cancel_after_first_bytes(message, fraction):
        if fraction > 0:
            raise CancelledError

    monkeypatch.setattr(download, "STALL_TIMEOUT_SECONDS", None)
    server.faults.append("stall")
    with pytest.raises(CancelledError):
        download_file(cancel_after_first_bytes)
    assert download_file().read_bytes() == CONTENT
    assert server.offsets == [0, 1000]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to a single process.")
def test_ctrl_c_and_a_kill_stop_a_stalled_download_and_the_next_process_resumes(
    server, isolated_data_directory, monkeypatch
):
    monkeypatch.setenv(download.CHANNEL_ENV_VAR, server.url)
    entry = download.load_download_table()["pipelines"]["en_core_web_md"]
    server.content = bytes(entry["size"])
    server.faults += ["stall", "stall"]
    partial_path = download.get_download_directory() / f"{entry['name']}.partial"
    command = [sys.executable, "-m", "sentiart_core", "models", "install", "en_core_web_md"]
    for expected_size, signal_number, expected_status in (
        (1000, signal.SIGINT, 130),
        (2000, signal.SIGKILL, -signal.SIGKILL),
    ):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            while not partial_path.exists() or partial_path.stat().st_size < expected_size:
                assert process.poll() is None
                time.sleep(0.05)
            process.send_signal(signal_number)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == expected_status
    assert "arrived damaged" in subprocess.run(command, capture_output=True, text=True).stderr
    assert server.offsets == [0, 1000, 2000]
    assert set(server.paths) == {f"/noarch/{entry['name']}"}


def test_embedding_download_resumes_and_is_kept(server, isolated_data_directory, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: server.url)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(
        embedding_download, "load_download_table", lambda: {"embedding": [vars(FILE)]}
    )
    server.faults += ["cut", *OUTAGE]
    with pytest.raises(SentiArtError, match=embedding_download.EMBEDDING_ENV_VAR):
        embedding_download.download_embedding(ignore_progress)
    for _ in range(2):
        directory = embedding_download.download_embedding(ignore_progress)
        assert (directory / FILE.name).read_bytes() == CONTENT
    assert server.offsets == [0, 1000, 1000, 1000, 1000]


def test_download_table_has_the_sizes_that_the_catalog_shows():
    table = download.load_download_table()
    expected = {n: size for x in load_languages().values() for n, size in x.pipelines.items()}
    assert {n: round(entry["size"] / 1e6) for n, entry in table["pipelines"].items()} == expected
    assert round(sum(entry["size"] for entry in table["embedding"]) / 1e6) == EMBEDDING_MEGABYTES
