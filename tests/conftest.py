"""Tests run in temporary data directories.

That of an unmarked test is empty. A test marked `spaces` gets links to the real vector spaces,
which are installed once in the user's data directory, where the dashboard needs them anyway.
"""

import os
import shutil
import signal
import socket
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.support.serving import find_chromium, run_server
from sentiart_core.cli.main import main
from sentiart_core.paths import get_data_directory
from sentiart_core.spaces import install
from sentiart_core.spaces.catalog import open_space
from sentiart_core.spaces.download import CHANNEL_ENV_VAR, download_pipeline
from sentiart_core.workspace.book_catalog import load_demo_books
from tests.spaces.samples import write_embedding

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SPACES = ("en_core_web_lg", "de_core_news_lg", "it_core_news_md")
USER_DATA_DIRECTORY = get_data_directory()
SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Drawn without a GPU, Streamlit's loading animations take as much CPU time as the page itself.
NO_ANIMATION_SCRIPT = """
const sheet = new CSSStyleSheet();
sheet.replaceSync("* { animation: none !important }");
document.adoptedStyleSheets = [sheet];
"""
DATA_ROOT = pytest.StashKey[Path]()


def pytest_configure(config):
    # A shell's background job ignores SIGINT, and the tests' subprocesses would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(directory.cleanup)
    config.stash[DATA_ROOT] = Path(directory.name)
    os.environ["SENTIART_ENCODER"] = SMALL_ENCODER
    os.environ["SENTIART_EMBEDDING"] = str(write_embedding(Path(directory.name) / "embedding"))
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"  # huggingface_hub overflows on a very large value
    # A bound socket that does not listen refuses the downloads of subprocesses.
    channel = socket.socket()
    config.add_cleanup(channel.close)
    channel.bind(("127.0.0.1", 0))
    os.environ[CHANNEL_ENV_VAR] = f"http://127.0.0.1:{channel.getsockname()[1]}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "start_server" in item.fixturenames:
            item.add_marker("spaces")
        if "browser" in item.fixturenames:  # on a slow machine, a click can race with a redraw
            item.add_marker(pytest.mark.flaky(reruns=2))


@cache
def install_real_spaces():
    os.environ["SENTIART_HOME"] = str(USER_DATA_DIRECTORY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(install, "download_pipeline", download_pipeline)  # without download_guard
        patch.delenv(CHANNEL_ENV_VAR)
        for name in SPACES:
            open_space(name)


def link_directory(source, target):
    if os.name == "nt":  # a symbolic link needs a privilege there, so hard-link each file
        shutil.copytree(source, target, copy_function=os.link)
    else:
        target.symlink_to(source)


def set_data_directory(item, directory):
    """Point SENTIART_HOME at `directory`, with the real spaces if `item` is marked `spaces`."""
    if not (directory / "spaces").exists():
        (directory / "spaces").mkdir(parents=True)
        if item.get_closest_marker("spaces"):
            install_real_spaces()
            for name in SPACES:
                link_directory(USER_DATA_DIRECTORY / "spaces" / name, directory / "spaces" / name)
    os.environ["SENTIART_HOME"] = str(directory)
    return directory


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A hook, because it must run before the fixtures of every scope."""
    name = "real" if item.get_closest_marker("spaces") else "empty"
    set_data_directory(item, item.config.stash[DATA_ROOT] / name)


@pytest.fixture(scope="session", autouse=True)
def download_guard():
    def fail_download(name, *_):
        pytest.fail(f"The test tried to download {name}; mark it with pytest.mark.spaces.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(install, "download_pipeline", fail_download)
        yield


@pytest.fixture
def isolated_data_directory(request, tmp_path_factory):
    """A data directory for one test that adds or removes spaces."""
    return set_data_directory(request.node, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def english_book():
    return load_demo_books()["demo-en"].book


@pytest.fixture(scope="session")
def german_book():
    return load_demo_books()["demo-de"].book


@pytest.fixture
def cli(capsys):
    """Runs the command in this process. Returns its exit status, output and notes."""

    def run_cli(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit_error:
            status = exit_error.code
        return status, *capsys.readouterr()

    return run_cli


@pytest.fixture(scope="session")
def start_server():
    """`with serve(*options) as url` runs a dashboard on loopback."""

    @contextmanager
    def run_dashboard(*options):
        with run_server(*options) as (url, _):
            yield url

    return run_dashboard


@pytest.fixture(scope="session")
def dashboard_url(start_server):
    with start_server() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"])


@pytest.fixture
def open_page(browser, dashboard_url):
    """`visit("/Text?book=demo-de")` opens a page as a new visitor.

    The test fails if the page shows an exception or asks any other host for anything.
    """
    pages, external_requests = [], []

    def abort_request(route):
        external_requests.append(route.request.url)
        route.abort()

    def open_new_page(path="/", server=dashboard_url):
        page = browser.new_context(viewport={"width": 1400, "height": 1000}).new_page()
        page.set_default_timeout(120_000)
        page.add_init_script(NO_ANIMATION_SCRIPT)
        page.route(lambda url: url.startswith("http") and not url.startswith(server), abort_request)
        page.goto(server + path)
        pages.append(page)
        return page

    yield open_new_page
    exception_count = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.context.close()
    assert (exception_count, external_requests) == (0, [])
