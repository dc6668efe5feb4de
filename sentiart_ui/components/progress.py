"""Progress bars and on-demand installation of vector spaces."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from sentiart_core.errors import SentiArtError
from sentiart_core.progress import ProgressCallback
from sentiart_core.spaces import READ_ONLY_ENV_VAR, Space, find_catalog_entry, open_space
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.server.background_jobs import BackgroundJob
from sentiart_ui.server.hosting import is_loopback
from sentiart_ui.server.space_installation import start_installation


def is_shared() -> bool:
    """Return whether other hosts can connect, which disables local paths and model changes."""
    return bool(os.environ.get(READ_ONLY_ENV_VAR)) or not is_loopback(
        st.get_option("server.address")
    )


def enable_read_only_if_shared() -> None:
    """Make the core refuse to add or remove models, also under a plain `streamlit run`."""
    if is_shared():
        os.environ[READ_ONLY_ENV_VAR] = "1"


@contextmanager
def open_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a Progress callback. The bar appears only if the job takes over 0.25 seconds."""
    placeholder, last_update_time = st.empty(), time.monotonic()

    def report_progress(message: str, fraction: float) -> None:
        nonlocal last_update_time
        if time.monotonic() - last_update_time > 0.25:
            placeholder.progress(min(max(fraction, 0.0), 1.0), escape_markdown(message))
            last_update_time = time.monotonic()

    yield report_progress
    placeholder.empty()


def wait_for_job(job: BackgroundJob[Any]) -> None:
    """Block until `job` is done, displaying its progress."""
    with open_progress_bar() as progress:
        while not job.wait_until_done(0.1):
            progress(*job.progress_state)


def ensure_space_installed(name: str) -> Space:
    """Open the space `name`, downloading and installing it first if necessary."""
    entry = find_catalog_entry(name)
    if entry.installed:
        return open_space(entry.name)
    notice = st.empty()
    notice.info(
        escape_markdown(
            f"This is the first use of {name}, a map of word meanings. It is downloaded and "
            "prepared once, which can take some minutes; the page then goes on by itself."
        )
    )
    job = start_installation(entry.name)
    wait_for_job(job)
    notice.empty()
    try:
        return job.future.result()
    except SentiArtError:
        if not is_shared():
            st.button("Try again")
        raise
