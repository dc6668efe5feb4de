"""Uploads that belong to the workspace and apply to every book, such as word norms.

An uploader keeps all its uploads. A workspace property names the one that is in use.
"""

import hashlib
from collections.abc import Callable

import streamlit as st

from sentiart_core.workspace import UPLOAD, UPLOAD_ID_PREFIX, Upload
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.library import make_labels_unique
from sentiart_ui.session.state import get_session

SOURCE_ID_PREFIX = f"{UPLOAD_ID_PREFIX}source-"
"""With a label list's key, the entry id of the table that it was read from."""


def save_upload(key: str, upload: Upload) -> None:
    """Save an upload of the uploader `key` and select it. It replaces one with equal files."""
    digest = hashlib.sha256(b"".join(file.data for file in upload.files)).hexdigest()[:12]
    entry_id = f"{UPLOAD_ID_PREFIX}{key}-{digest}"
    with (session := get_session()).capture_errors():
        session.workspace.save_entry(entry_id, upload, upload.files[0].name)
        session.workspace.store.set_property(UPLOAD_ID_PREFIX + key, entry_id)
        session.workspace.has_unexported_work = True


def render_upload_menu(
    key: str, label: str, none_label: str, load: Callable[[Upload], object]
) -> bool:
    """Render a menu of the saved uploads of `key`, if any, and return whether one is selected.

    `load` is called with the selected upload unless that was its last argument.
    """
    workspace, prefix = get_session().workspace, UPLOAD_ID_PREFIX + key
    store = workspace.store
    titles = {i: title for i, title in store.list_titles(UPLOAD).items() if i.startswith(prefix)}
    if not titles:
        return False
    if (entry_id := store.get_property(prefix)) is None:  # they came with a project
        entry_id = next(reversed(titles))
    labels = make_labels_unique({"": none_label} | titles)
    render_bound_widget(
        st.selectbox,
        label,
        f"{key}-menu-{hash(tuple(labels.items()))}",
        entry_id if entry_id in titles else "",
        lambda selected_id: store.set_property(prefix, selected_id),
        options=list(labels),
        format_func=labels.get,
        width=420,
    )
    if entry_id not in titles:
        return False
    if (revision := store.get_revision(entry_id)) != st.session_state.get(f"{key}-revision"):
        load(workspace.load_entry(entry_id))
        st.session_state[f"{key}-revision"] = revision
    return True
