"""The server's start: the browser that it opens, and the demo before any space is installed."""

import os
import shlex
import time
from pathlib import Path
from unittest.mock import Mock
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from benchmarks.support.serving import run_process, run_server
from sentiart_core import SentiArtError
from sentiart_core.paths import APP_DIRECTORY
from sentiart_core.spaces import READ_ONLY_ENV_VAR, install
from sentiart_core.spaces.download import CHANNEL_ENV_VAR, load_download_table
from sentiart_ui.server import space_installation
from sentiart_ui.server.space_installation import get_installation
from sentiart_ui.server.workspace_token import load_token
from tests.spaces.mock_server import serve_file

pytestmark = pytest.mark.usefixtures("isolated_data_directory")
SPACE = "en_core_web_lg"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(os.name == "nt", reason="The mock browser is a shell script.")
def test_serve_opens_the_browser_with_the_token_outside_the_command_line(tmp_path, monkeypatch):
    log_path = tmp_path / "urls.txt"
    for name in ("xdg-open", "open"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(log_path))}\n')
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))  # Streamlit writes there unless it is headless
    monkeypatch.setenv("DISPLAY", "mock")  # without a display, Streamlit opens no browser
    with run_process(["sentiart_core", "--port={port}"]) as (url, _):
        wait_until(lambda: log_path.exists() and log_path.read_text())
    (opened_url,) = log_path.read_text().splitlines()
    assert load_token() not in opened_url
    redirect_page = Path(url2pathname(opened_url, require_scheme=True)).read_text()
    assert f'content="0;url={url}/?token={load_token()}"' in redirect_page


def test_demo_is_shown_during_the_download_and_other_labels_wait(browser, monkeypatch):
    with serve_file(bytes(load_download_table()["pipelines"][SPACE]["size"])) as channel:
        channel.faults += ["stall"] * 20
        monkeypatch.setenv(CHANNEL_ENV_VAR, channel.url)
        with run_server() as (url, _), browser.new_page() as page:
            page.goto(url)
            expect(page.locator(".st-key-arc .gtitle-subtitle")).to_contain_text(SPACE)
            expect(page.get_by_text(f"Downloading {SPACE}")).to_be_visible()
            page.goto(f"{url}/?book=demo-en&labels=fear")
            expect(page.get_by_text(f"This is the first use of {SPACE}")).to_be_visible()
            expect(page.locator(".st-key-arc")).to_have_count(0)
        assert channel.offsets.count(0) == 1  # both pages share one download


def test_shared_server_shows_the_demo_and_downloads_nothing(monkeypatch):
    monkeypatch.setenv(READ_ONLY_ENV_VAR, "1")
    previous_job = get_installation(SPACE)
    app = AppTest.from_file(str(APP_DIRECTORY / "app.py"), default_timeout=120).run()
    assert (len(app.get("plotly_chart")), len(app.error), len(app.exception)) == (1, 0, 0)
    assert get_installation(SPACE) is previous_job


def test_failed_download_leaves_the_demo_and_can_be_retried(monkeypatch):
    download_pipeline = Mock(side_effect=SentiArtError("No connection."))
    monkeypatch.setattr(install, "download_pipeline", download_pipeline)
    monkeypatch.setattr(space_installation, "_jobs", {})
    app = AppTest.from_file(str(APP_DIRECTORY / "app.py"), default_timeout=120).run()
    assert get_installation(SPACE).wait_until_done(120)
    app.run()
    assert "No connection" in app.warning[0].value
    assert (len(app.get("plotly_chart")), download_pipeline.call_count) == (1, 1)
    app.button("retry-installation").click().run()
    assert get_installation(SPACE).wait_until_done(120)
    assert download_pipeline.call_count == 2
