"""Resumable downloads with a stall timeout and a checksum, and the pipelines on conda-forge."""

import hashlib
import os
import tomllib
from concurrent.futures import wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal

from sentiart_core.errors import SentiArtError
from sentiart_core.paths import ASSETS_DIRECTORY, get_data_directory
from sentiart_core.progress import ProgressCallback

CHANNEL_ENV_VAR = "SENTIART_CONDA_CHANNEL"
"""The URL of a mirror of conda-forge."""
STALL_TIMEOUT_SECONDS = 30.0
RETRY_DELAY_SECONDS = 1.0
MAX_FAILED_ATTEMPTS = 3
"""The limit on consecutive requests that add no bytes to the file."""
_POLL_INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class RemoteFile:
    """An entry of assets/downloads.toml. `size` is in bytes."""

    name: str
    size: int
    sha256: str


def load_download_table() -> dict[str, Any]:
    return tomllib.loads((ASSETS_DIRECTORY / "downloads.toml").read_text("utf-8"))


def get_download_directory() -> Path:
    return get_data_directory() / "downloads"


async def _request_remainder(client: httpx2.AsyncClient, url: str, path: Path, size: int) -> None:
    """Extend the file at `path` towards `size` bytes with one request."""
    offset = path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    async with client.stream("GET", url, headers=headers) as response:
        response.raise_for_status()
        is_partial = response.status_code == httpx2.codes.PARTIAL_CONTENT
        if not is_partial and response.headers.get("Content-Length", str(size)) != str(size):
            return  # another document, such as a network's login page
        with path.open("ab" if is_partial else "wb", buffering=0) as file:
            async for chunk in response.aiter_bytes():
                file.write(chunk)
                if file.tell() > size:
                    return


async def _transfer_file(url: str, path: Path, size: int) -> None:
    """Complete the file at `path`, or raise ConnectionError after `MAX_FAILED_ATTEMPTS`."""
    max_size, failure_count, last_error = path.stat().st_size, 0, None
    async with httpx2.AsyncClient(timeout=STALL_TIMEOUT_SECONDS, follow_redirects=True) as client:
        while max_size < size:
            if failure_count == MAX_FAILED_ATTEMPTS:
                raise ConnectionError(url) from last_error
            await anyio.sleep(failure_count * RETRY_DELAY_SECONDS)
            try:
                await _request_remainder(client, url, path, size)
            except httpx2.HTTPError as error:
                last_error = error
            failure_count = 0 if path.stat().st_size > max_size else failure_count + 1
            max_size = max(max_size, path.stat().st_size)


def download_file(
    url: str,
    file: RemoteFile,
    directory: Path,
    title: str,
    alternative: str,
    progress: ProgressCallback,
) -> Path:
    """Return the path of `file` in `directory`, downloading it from `url` unless it is there.

    A partial download stays on disk, and any later call resumes it. `title` names the download in
    messages, and `alternative` is the advice for a failure. The caller holds the staging lock.
    """
    path, partial_path = directory / file.name, directory / f"{file.name}.partial"
    if path.exists():
        return path
    directory.mkdir(parents=True, exist_ok=True)
    partial_path.touch()
    message = f"Downloading {title} ({file.size / 1e6:.0f} MB, once only)"
    try:
        # The transfer has its own thread, so Ctrl+C or an exception from `progress` cancels it
        # even while the connection is stalled.
        with start_blocking_portal() as portal:
            transfer = portal.start_task_soon(_transfer_file, url, partial_path, file.size)
            while not wait([transfer], _POLL_INTERVAL_SECONDS).done:
                progress(message, min(partial_path.stat().st_size / file.size, 1))
            transfer.result()
    except ConnectionError as error:
        raise SentiArtError(
            f"{title} could not be downloaded; check the internet connection and try again, "
            f"which resumes the download, or {alternative}."
        ) from error
    with partial_path.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    if checksum != file.sha256:
        partial_path.unlink()
        raise SentiArtError(f"The download of {title} arrived damaged; try again.")
    return partial_path.replace(path)


def download_pipeline(name: str, progress: ProgressCallback) -> Path:
    """Return the path of the verified conda package of the pipeline `name`."""
    from rattler import Channel

    file = RemoteFile(**load_download_table()["pipelines"][name])
    channel_url = Channel(os.environ.get(CHANNEL_ENV_VAR) or "conda-forge").base_url
    url = f"{channel_url.rstrip('/')}/noarch/{file.name}"
    alternative = f"install a copy with `sentiart models install {name} --from FOLDER`"
    return download_file(url, file, get_download_directory(), name, alternative, progress)
