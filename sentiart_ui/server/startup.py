"""Entry point of `sentiart serve`: precompute the shelf's arcs, then run Streamlit."""

import gc
import json
import os
import pkgutil
import socket
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread

import psutil

import sentiart_ui
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import arc_figure
from sentiart_core.paths import APP_DIRECTORY
from sentiart_core.scoring import Settings, compute_arc, enable_space_subset
from sentiart_core.spaces import READ_ONLY_ENV_VAR, list_installed_names, load_space_subset
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import SHELF_ENV_VAR, load_demo_books, read_shelf
from sentiart_ui.server.background_jobs import cancel_all_jobs
from sentiart_ui.server.hosting import format_host, format_url, is_loopback, parse_host_name
from sentiart_ui.server.session_cleanup import run_session_cleanup
from sentiart_ui.server.streamlit_internals import run_streamlit
from sentiart_ui.server.workspace_token import announce_owner_url, write_redirect_file


def _precompute_arcs(shelf_directory: Path | None, shared: bool) -> None:
    """Score the available books at startup, which installs their spaces and fills the caches."""
    books = load_demo_books() if shared and not shelf_directory else {}
    if shelf_directory:
        books, errors = read_shelf(shelf_directory)
        print_notes(*errors)
    for entry in books.values():
        try:
            compute_arc(entry.book, entry.analysis.settings, show_progress)
        except SentiArtError as error:
            print_notes(f"{entry.key}: {error}")


def _preload_modules() -> None:
    """Import all UI modules, then exclude their objects from garbage collection scans."""
    for module in pkgutil.walk_packages(sentiart_ui.__path__, "sentiart_ui."):
        import_module(module.name)
    gc.freeze()


def _warm_cache() -> None:
    """Build the home page's figure while the browser starts, without any download."""
    book = load_demo_books()["demo-en"].book
    if enable_space_subset(book, Settings()) or load_space_subset().name in list_installed_names():
        arc_figure(compute_arc(book)).to_json()


def _find_free_port(host: str, port: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(8501, 8600) if port is None else [port]:
        try:
            with socket.create_server((host, candidate), family=family) as server:
                return int(server.getsockname()[1])
        except OSError, OverflowError:
            continue
    raise SentiArtError(
        f"The dashboard cannot listen on {host}, port {port or 8501}; "
        "choose an address of this computer and a free port."
    )


def _list_host_names(host: str) -> list[str]:
    """Return the host names and IP addresses at which a server bound to `host` is reachable."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    interfaces = psutil.net_if_addrs().values()
    addresses = [
        a.address for interface in interfaces for a in interface if a.family == socket.AF_INET
    ]
    return [*(address for address in addresses if not is_loopback(address)), socket.gethostname()]


def _publish_owner_url(host: str, port: int) -> str:
    """Print the link to the workspace, and return the URL of a private file that opens it."""
    try:
        return write_redirect_file(announce_owner_url(host, port)).resolve().as_uri()
    except OSError as error:
        print_notes(
            f"The data directory cannot be written ({error.strerror}), so nothing is saved."
        )
        return ""


def run_server(
    shelf: str | None, host: str, port: int | None, allow_host: list[str], no_browser: bool
) -> None:
    allow_host = list(map(parse_host_name, allow_host))
    port = _find_free_port(host, port)
    shared = not is_loopback(host) or bool(allow_host)
    shelf_directory = Path(shelf).resolve() if shelf else None
    _precompute_arcs(shelf_directory, shared)
    if shelf_directory:
        os.environ[SHELF_ENV_VAR] = str(shelf_directory)
    if shared:
        os.environ[READ_ONLY_ENV_VAR] = "1"
    host_names = [*allow_host, *_list_host_names(host)]
    print_notes(f"SentiArt is at {format_url(host_names[0], port)} (Ctrl+C stops it).")
    browser_url = "" if shared else _publish_owner_url(host, port)
    options = [
        f"--server.address={host}",
        f"--server.port={port}",
        f"--browser.serverAddress={format_host(host_names[0])}",
        "--logger.hideWelcomeMessage=true",
        *(f"--server.allowedHosts={name}" for name in ("localhost", "127.0.0.1", *host_names)),
        *["--server.headless=true"] * (shared or no_browser),
        *["--server.maxUploadSize=30"] * shared,
        # A local guest session survives an overnight suspend.
        f"--server.disconnectedSessionTTL={120 if shared else 86_400}",
    ]
    _preload_modules()
    for task in (_warm_cache, run_session_cleanup):
        Thread(target=task, daemon=True).start()
    run_streamlit(str(APP_DIRECTORY / "app.py"), options, browser_url)
    cancel_all_jobs()


if __name__ == "__main__":
    try:
        run_server(**json.loads(sys.argv[1]))
    except SentiArtError as error:
        sys.exit(str(error))
