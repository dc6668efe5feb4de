"""Layout shared by all pages: navigation, sidebar, error messages and query parameters."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from sentiart_core.errors import SentiArtError
from sentiart_ui.components.charts import render_click_listener
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.progress import enable_read_only_if_shared
from sentiart_ui.server.streamlit_internals import apply_privacy_patches, protect_callbacks
from sentiart_ui.session.location import (
    PAGES,
    build_reload_script,
    record_location,
    restore_location,
)
from sentiart_ui.session.sidebar_book import render_book_controls
from sentiart_ui.session.sidebar_settings import CONTROLS, Control
from sentiart_ui.session.sidebar_workspace import render_guest_notice
from sentiart_ui.session.state import SessionState, get_session

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}</style>"

_SCRIPT = Path(__file__).with_name("browser.js").read_text("utf-8")
_TYPED_TEXT_SCRIPT = Path(__file__).with_name("typed_text.js").read_text("utf-8")


def _render_navigation() -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="navigation"):
        st.html('<span class="brand">SentiArt</span>', width="content")
        st.page_link("app.py", label="Arc")
        for name in PAGES:
            st.page_link(f"pages/{name}.py", label=name)


def _inject_script(script: str, name: str) -> None:
    with st.container(key=f"unseen-{name}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _protect_typed_text() -> None:
    """Run typed_text.js, and echo its token to acknowledge the widget values sent with it."""
    render_component = st.components.v2.component("typed_text", js=_TYPED_TEXT_SCRIPT)
    token = st.session_state.get("typed-text", {}).get("token")
    render_component(key="typed-text", data={"token": token}, on_token_change=lambda: None)


def _set_unload_handler(session: SessionState) -> None:
    """Make the browser confirm a reload or tab close while there are unsaved changes."""
    handler = "event => event.preventDefault()" if session.has_unsaved_changes else "null"
    _inject_script(f"window.onbeforeunload = {handler}; {build_reload_script(session)}", "guard")


def _render_messages(session: SessionState) -> None:
    while session.error_messages:
        st.error(escape_markdown(session.error_messages.pop(0)))
    while session.warning_messages:
        display_warnings(session.warning_messages.pop(0))
    if session.is_previewing and (saved := session.entry.saved_value):

        def show_saved() -> None:
            with session.capture_errors():
                session.preview_analysis(saved)

        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown("This link's view differs from your saved work on this book.")
            st.button("Show my saved work", on_click=show_saved)
            st.button("Keep this view", on_click=session.save_preview)


@contextmanager
def display_errors() -> Iterator[None]:
    """Catch a SentiArtError raised in the block, display it, and continue the page."""
    try:
        yield
    except SentiArtError as error:
        st.error(escape_markdown(error))


def render_lazy_tabs(
    tabs: Mapping[str, Callable[..., object]], key: str, *arguments: object
) -> None:
    """Render `tabs`, calling only the open tab's function with `arguments`."""
    if key in st.session_state and st.session_state[key] not in tabs:
        del st.session_state[key]  # a link named a tab that does not exist
    containers = st.tabs(list(tabs), key=key, on_change="rerun")
    for tab, render_tab in zip(containers, tabs.values(), strict=True):
        if tab.open:
            with tab, display_errors():
                render_tab(*arguments)


@contextmanager
def open_page(
    name: str, controls: Iterable[Control] = CONTROLS, show_book_controls: bool = True
) -> Iterator[SessionState]:
    """Context manager around a page's body. `controls` are the sidebar controls to render."""
    st.set_page_config(f"{name} · SentiArt", layout="wide", initial_sidebar_state=260)
    enable_read_only_if_shared()
    apply_privacy_patches()  # for `streamlit run`, which bypasses our start-up
    protect_callbacks()
    session = get_session()
    if not st.session_state.get("is-located"):
        st.session_state["is-located"] = True
        restore_location(session, name)
    session.synchronize()
    st.html(_STYLE)
    _inject_script(f"{_SCRIPT}\ndocument.cookie = {json.dumps(session.access.cookie)};", "script")
    with st.container(key="unseen-listeners"):
        _protect_typed_text()
        render_click_listener()
    _render_navigation()
    with st.sidebar:
        render_guest_notice(session)
        if show_book_controls:
            render_book_controls(session)
        for render_control in controls:
            render_control(session)
    with st.container(key="messages"):  # always rendered, to keep element indices stable
        _render_messages(session)
    record_location(session, name)
    with display_errors():
        yield session
    session.synchronize_custom_lists()
    record_location(session, name)  # the page's widgets now have their values
    _set_unload_handler(session)
