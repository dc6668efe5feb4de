"""Every use of Streamlit's private API. Check this module's tests after upgrading Streamlit."""

import sys
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import cli_util, net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner.script_runner import ScriptRunner
from streamlit.runtime.scriptrunner_utils.script_run_context import RunLocation, ThreadState
from streamlit.web import cli

_handle_interrupt = ScriptRunner._maybe_handle_execution_control_request


def _handle_interrupt_outside_callbacks(runner: ScriptRunner) -> None:
    is_in_script = runner._execing and runner._is_in_script_thread()
    if not (is_in_script and ThreadState.get().run_location is RunLocation.CALLBACK):
        _handle_interrupt(runner)


def protect_callbacks() -> None:
    """Let widget callbacks finish. By default the next click aborts them, which loses an edit."""
    runner_class: Any = ScriptRunner
    runner_class._maybe_handle_execution_control_request = _handle_interrupt_outside_callbacks


def apply_privacy_patches() -> None:
    """Override two library defaults for which there is no setting."""
    # To check a cross-origin WebSocket, Streamlit asks public hosts for this machine's addresses.
    for name in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, name, lambda: None)
    # Starlette spools an upload over 1 MB to a temporary file. Streamlit limits the size itself.
    MultiPartParser.spool_max_size = sys.maxsize


def run_streamlit(script_path: str, options: list[str], browser_url: str = "") -> None:
    """Run `streamlit run` in this process, and return when the server stops.

    Unless the server is headless, the browser opens `browser_url` in place of the server's URL.
    """
    apply_privacy_patches()
    if browser_url:
        open_browser = cli_util.open_browser
        cli_util.open_browser = lambda url: open_browser(browser_url)
    cli.main(["run", script_path, *options], standalone_mode=False)


def release_uploaded_file(file_id: str) -> None:
    """Free an upload of the current session, which Streamlit would keep until the session ends."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def expire_sessions() -> set[str]:
    """Drop disconnected sessions whose TTL has passed, and return the IDs of those that remain."""
    # The runtime exists before its constructor has finished.
    manager: Any = runtime.exists() and getattr(runtime.get_instance(), "_session_mgr", None)
    if not manager:
        return set()
    with manager._storage_lock:
        manager._session_storage._cache.expire()
        return {info.session.id for info in manager.list_sessions()}
