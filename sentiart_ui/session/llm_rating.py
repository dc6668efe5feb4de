"""The controls that name a language model's server and start, stop or resume its rating.

The start button's callback is the only code in the dashboard that sends a request.
"""

import json
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

import numpy as np
import streamlit as st

from sentiart_core import scoring
from sentiart_core.analysis.ratings import RatingsPanel
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book
from sentiart_core.workspace import Workspace, load_cached_run, save_run_to_book
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.progress import is_shared
from sentiart_ui.components.widgets import register_callback
from sentiart_ui.server.background_jobs import BackgroundJob
from sentiart_ui.session.state import SessionState

_SERVER_KEY = "llm-server"
"""In the session state, the whole ChatServer. In the workspace, its URL and model only."""
_MAX_CONCURRENT_JOBS = 4

_executor = ThreadPoolExecutor(_MAX_CONCURRENT_JOBS)
_jobs: WeakValueDictionary[tuple[Workspace, str], BackgroundJob] = WeakValueDictionary()
"""By workspace and entry id, so that a reloaded page or a second tab finds a running job."""


def _get_server(session: SessionState) -> scoring.ChatServer | None:
    """The server set in this session, else in the environment, else in an earlier session."""
    if is_shared():
        return scoring.read_chat_server()
    if server := st.session_state.get(_SERVER_KEY) or scoring.read_chat_server():
        return server
    if stored := session.workspace.store.get_property(_SERVER_KEY):
        url, model = json.loads(stored)
        return scoring.ChatServer(url, model, "", scoring.read_timeout_seconds())
    return None


def _render_server_form(session: SessionState, current: scoring.ChatServer | None) -> None:
    def apply_form() -> None:
        url, model, api_key = (
            st.session_state[f"llm-{name}"].strip() for name in ("url", "model", "key")
        )
        st.session_state["llm-key"] = ""
        if current and current.url == url:  # a key is never sent to another URL than its own
            api_key = api_key or current.api_key
        with session.capture_errors():
            timeout_seconds = scoring.read_timeout_seconds()
            st.session_state[_SERVER_KEY] = scoring.ChatServer(url, model, api_key, timeout_seconds)
            session.workspace.store.set_property(_SERVER_KEY, json.dumps([url, model]))

    with st.form("llm-form", border=False):
        url_column, model_column, key_column = st.columns(3)
        url_column.text_input(
            "Server URL",
            current.url if current else "",
            key="llm-url",
            help="Of an OpenAI-compatible chat API, such as `http://localhost:8080/v1`.",
        )
        model_column.text_input(
            "Model",
            current.model if current else "",
            key="llm-model",
            help="Its exact name on that server. The methods paragraph quotes it.",
        )
        key_column.text_input(
            "API key, if it needs one",
            key="llm-key",
            type="password",
            autocomplete="off",
            placeholder="A key is set" if current and current.api_key else None,
            help="Held in memory until you close or reload this page, and never saved.",
        )
        st.form_submit_button("Use this server", on_click=apply_form)


def _get_job_key(session: SessionState) -> tuple[Workspace, str]:
    return session.workspace, session.entry.entry_id


def _start_job(session: SessionState, key: tuple[Workspace, str], task: scoring.RatingTask) -> None:
    job = _jobs.get(key)
    if key != _get_job_key(session) or (job and not job.future.done()):
        return
    session.update_analysis()  # creates the entry of a catalog book
    save_run = partial(save_run_to_book, *key)
    if task.run.passages:
        with session.capture_errors():
            save_run(task.run)
    if task.list_pending_spans():
        rate_passages = partial(task.rate_passages, save_run)
        job = BackgroundJob(_executor, rate_passages, "Waiting for the server")
        _jobs[key] = st.session_state["llm-job"] = job


def _render_progress(job: BackgroundJob) -> None:
    if job.future.done():
        st.rerun()
    message, fraction = job.progress_state
    st.progress(fraction, message)
    st.button("Stop rating", on_click=job.request_cancellation, disabled=job.is_cancelled)


def _render_start_button(
    session: SessionState,
    server: scoring.ChatServer,
    book: Book,
    bounds: np.ndarray,
    arc_run_key: str,
) -> None:
    task = scoring.RatingTask(book, session.settings, server, bounds)
    if session.is_owner:
        task.resume_from(load_cached_run(task.run.key))
    is_saved = task.run in session.settings.rating_runs and task.run.key == arc_run_key
    if task.list_pending_spans():
        st.markdown(escape_markdown(task.describe_requests()))
        label = "Resume rating" if task.run.passages else "Start rating"
    elif is_saved:
        st.caption(escape_markdown(f"{server.model} has rated every segment."))
        return
    else:
        st.markdown(escape_markdown(f"{server.model} has rated these segments before."))
        label = "Use these ratings"
    # The key identifies the request, so a click on an outdated button starts nothing.
    key = f"llm-start-{hash((server.url, task.run.key))}"
    start = register_callback(
        "llm-start", partial(_start_job, session, _get_job_key(session), task)
    )
    st.button(label, key, on_click=start, type="primary")


def _render_setup(session: SessionState, book: Book, bounds: np.ndarray, arc_run_key: str) -> None:
    server = _get_server(session)
    if not is_shared():
        _render_server_form(session, server)
    elif not server:
        st.info("No language model is set up on this shared server, and visitors cannot add one.")
    if server:
        _render_start_button(session, server, book, bounds, arc_run_key)


def render_llm_controls(session: SessionState, panel: RatingsPanel | None = None) -> bool:
    """Render the controls if the scorer is "llm". Return whether an arc can be computed.

    With a `panel`, the passages to rate are those that its readers rated.
    """
    if not session.settings.rates_passages:
        return True
    job = _jobs.get(_get_job_key(session))
    is_running = job and not job.future.done()
    session.synchronize()  # the job may have saved its last rating since this run began
    book, settings = panel.book if panel else session.book, session.settings
    bounds = (
        panel.compute_bounds(settings) if panel else scoring.compute_segment_bounds(book, settings)
    )
    try:
        run = scoring.select_run(book, settings, bounds).rating_runs[-1]
    except scoring.MissingRatingsError:
        run = None
    with st.container():
        if not panel:
            st.space(32)  # the Arc page's scorer menu overlaps the top of the next element
        if job:
            st.session_state["llm-job"] = job
        if job and is_running:
            st.fragment(_render_progress, run_every=1)(job)
            return run is not None
        try:
            if job:
                job.future.result()
        except CancelledError:
            pass
        except SentiArtError as error:
            st.error(escape_markdown(f"{error} Any ratings so far are saved."))
        is_complete = run is not None and scoring.is_run_complete(run, book, bounds)
        with st.expander("Language model", expanded=not is_complete):
            if not run:
                st.caption(
                    "A chat model reads the book in order and rates each segment from 1 to 9. "
                    "Nothing is sent until you start it. Its accuracy depends on the model, and "
                    "we have not measured it."
                )
            try:
                _render_setup(session, book, bounds, run.key if run else "")
            except SentiArtError as error:
                st.error(escape_markdown(error))
    return run is not None


def add_compared_runs(session: SessionState, arc: scoring.Arc) -> scoring.Arc:
    """`arc` with the saved ratings of the compared books in its settings."""
    if not arc.settings.rates_passages:
        return arc
    sources = filter(session.library.list_books().__contains__, session.analysis.compared_books)
    runs = [run for key in sources for run in session.library.load_analysis(key).rating_runs]
    return replace(
        arc, settings=arc.settings.copy_with(rating_runs=(*runs, *arc.settings.rating_runs))
    )
