"""The current page and its URL: restore them when a session starts, and record each change."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from sentiart_core.scoring import compute_content_hash
from sentiart_core.workspace import StorageError
from sentiart_ui.session.query_parameters import apply_query, build_query
from sentiart_ui.session.state import SessionState

PAGES = ("Text", "Ratings", "Words", "Ending", "Characters", "Corpus", "Methods")
_RELOAD_COOKIE = "sentiart-reload"
_LINKED_WIDGETS: Mapping[str, Mapping[str, Callable[[str], Any]]] = {
    "Arc": {"tab": str, "arc-search": str, "stacked": "True".__eq__},
    "Ratings": {"ratings-tab": str},
    "Words": {
        "words-tab": str,
        "neighbour": str,
        "look-up": str,
        "map-by-score": "True".__eq__,
        "table-words": str,
        "norms-agreed": "True".__eq__,
    },
    "Ending": {"ending-tab": str, "ending-value": str, "ending-length": int},
    "Characters": {"characters-tab": str, "character": str},
    "Corpus": {
        f"corpus-{name}": str
        for names in (
            ("tab", "ending-tab", "value", "group", "standardize", "order", "book"),
            ("space", "labels", "filter", "index", "scorer", "discourse"),
        )
        for name in names
    },
}
"""For each page, the keys of the widgets outside the analysis that a link holds, with parsers."""


def _hash_query(query: Mapping[str, str]) -> str:
    return compute_content_hash(dict(query))


def restore_location(session: SessionState, page: str) -> None:
    """Open the view in the URL or, if it names none, the last one. Called once for a session."""
    query = st.query_params.to_dict()
    prefer_saved = st.context.cookies.get(_RELOAD_COOKIE) == _hash_query(query)
    target_page = page
    if not query and (stored := session.workspace.store.get_property("location")):
        last_page, query, prefer_saved = json.loads(stored)
        target_page = last_page if page == "Arc" and last_page in PAGES else page
    with session.capture_errors():
        apply_query(session, query, prefer_saved)
    session.corpus_id = query.get("corpus", session.corpus_id)
    for key, parse_value in _LINKED_WIDGETS.get(target_page, {}).items():
        with suppress(KeyError, ValueError):
            st.session_state[key] = parse_value(query[key])
    if target_page != page:
        st.switch_page(f"pages/{target_page}.py")


def record_location(session: SessionState, page: str) -> None:
    """Write the current view to the URL, and to the workspace for the next start."""
    query = build_query(session)
    if page == "Corpus" and session.workspace.store.get_revision(session.corpus_id):
        query["corpus"] = session.corpus_id
    for key in _LINKED_WIDGETS.get(page, ()):
        if value := st.session_state.get(key):
            query[key] = str(value)
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
    location = json.dumps([page, query, not session.is_previewing])
    with suppress(StorageError):  # a failure to save work is reported where it occurs
        if location != session.workspace.store.get_property("location"):
            session.workspace.store.set_property("location", location)


def build_reload_script(session: SessionState) -> str:
    """Return a script that lets the next session distinguish a reload from a followed link."""
    digest = "" if session.is_previewing else _hash_query(st.query_params.to_dict())
    cookie = f"{_RELOAD_COOKIE}={digest}; Path=/; SameSite=Strict; Max-Age=20"
    return f"window.onpagehide = () => {{ document.cookie = {json.dumps(cookie)}; }};"
