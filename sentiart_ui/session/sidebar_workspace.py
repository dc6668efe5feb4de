"""Sidebar controls for the workspace as a whole: export, undo, word lists and guest mode."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from sentiart_core.parsing import MB, sanitize_file_name
from sentiart_core.text_formatting import truncate_text
from sentiart_core.workspace import (
    ANALYSIS_SUFFIX,
    BOOK,
    CORPUS,
    MAX_PROJECT_BYTES,
    UPLOAD,
    WORD_LIST,
    ProjectEntry,
    load_project,
    serialize_project,
    serialize_settings,
)
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.progress import is_shared
from sentiart_ui.components.widgets import register_callback
from sentiart_ui.session.access import connect_owner
from sentiart_ui.session.library import get_available_books, make_labels_unique
from sentiart_ui.session.saved_uploads import SOURCE_ID_PREFIX
from sentiart_ui.session.state import SessionState


def _serialize_entries(session: SessionState, entry_ids: Sequence[str]) -> bytes:
    """Serialize `entry_ids` and the books they compare with. The open book is as displayed."""
    workspace, analysis, open_id = session.workspace, session.analysis, session.entry.entry_id
    compared_ids = analysis.compared_books if open_id in entry_ids else ()
    entries = load_project(workspace, [*entry_ids, *compared_ids])
    entries.sort(key=lambda entry: entry.entry_id not in entry_ids)
    if open_id in entry_ids or not entries or not isinstance(entries[0].value, type(analysis)):
        others = (entry for entry in entries if entry.entry_id != open_id)
        entries = [ProjectEntry(open_id, session.book.title, analysis), *others]
    # A comparison refers to a catalog book by its key.
    keys = {book.entry_id: key for key, book in get_available_books().items()}
    return serialize_project(
        [replace(entry, entry_id=keys.get(entry.entry_id, entry.entry_id)) for entry in entries]
    )


def _render_download_button(
    session: SessionState, label: str, name: str, entry_ids: Sequence[str], is_everything: bool
) -> None:
    def mark_exported() -> None:
        session.workspace.has_unexported_work &= not is_everything

    st.download_button(
        label,
        lambda: _serialize_entries(session, entry_ids),
        name + ANALYSIS_SUFFIX,
        "application/octet-stream",
        on_click=register_callback(label, mark_exported),
        width="stretch",
    )


def render_project_export(session: SessionState) -> None:
    store = session.workspace.store
    corpora = {key: f"{name} (corpus)" for key, name in store.list_titles(CORPUS).items()}
    labels = make_labels_unique(store.list_titles(BOOK) | corpora)
    selected = st.multiselect(
        "Books and corpora in the project",
        list(labels),
        format_func=labels.__getitem__,
        key=f"project-{hash(tuple(labels.items()))}",
        placeholder="All",
    )
    entry_ids = [key for key in labels if key in selected or not selected]
    entry_ids += [*store.list_titles(WORD_LIST), *store.list_titles(UPLOAD)]
    sizes = store.get_sizes()
    if sum(sizes.get(key, 0) for key in entry_ids) > MAX_PROJECT_BYTES:
        st.warning(f"A project holds at most {MAX_PROJECT_BYTES // MB} MB; choose fewer books.")
    else:
        _render_download_button(session, "Save a project", "Project", entry_ids, not selected)
        st.caption("Those books and corpora, with all label lists, lexicons and word norms.")


def render_save_buttons(session: SessionState) -> None:
    settings, name = session.settings, sanitize_file_name(session.book.title)
    if session.is_owner:
        st.caption("Your work is saved as you go. These files are for a backup or a colleague.")
    store, entry_id = session.workspace.store, session.entry.entry_id
    is_only_entry = not (store.list_titles(BOOK) | store.list_titles(CORPUS)).keys() - {entry_id}
    _render_download_button(session, "Save the whole analysis", name, [entry_id], is_only_entry)
    st.caption("This book with its span, settings, labels, ratings, notes and compared books.")
    st.download_button(
        "Save the settings alone",
        lambda: serialize_settings(settings),
        f"{name}_settings.json",
        "application/json",
        on_click="ignore",
        width="stretch",
    )
    st.caption("To score other books alike: upload it after a book, or give it to `--settings`.")
    render_project_export(session)


def _undo_deletion(session: SessionState) -> None:
    with session.capture_errors():
        if not session.workspace.deleted_entries:
            return  # another tab has undone it
        entry_id, kind = session.workspace.undo_deletion()
        if kind == BOOK:
            sources = {book.entry_id: key for key, book in get_available_books().items()}
            session.switch_book(sources.get(entry_id, entry_id))
        elif kind == CORPUS:
            session.corpus_id = entry_id


def render_undo_button(session: SessionState) -> None:
    with st.container(key="undo"):  # always rendered, so that an open popover keeps its index
        if deleted_entries := session.workspace.deleted_entries:
            title = truncate_text(deleted_entries[-1][1].title, 30)
            st.button(
                escape_markdown(f"Undo deleting “{title}”"),
                on_click=_undo_deletion,
                args=(session,),
                type="tertiary",
                icon=":material/undo:",
            )


def render_list_removal(session: SessionState) -> None:
    """Offer to delete the lists that the open book does not use. Other books keep their copies."""
    in_use = (session.settings.labels, session.settings.lexicon)
    titles = {key: each.name for key, each in session.custom_lists.items() if each not in in_use}
    uploads = session.workspace.store.list_titles(UPLOAD)
    titles |= {key: name for key, name in uploads.items() if not key.startswith(SOURCE_ID_PREFIX)}
    if not (labels := make_labels_unique(titles)):
        return
    key = f"remove-list-{hash(tuple(labels.items()))}"

    def delete_list() -> None:
        with session.capture_errors():
            session.workspace.delete_entry(entry_id := st.session_state[key])
            session.workspace.store.delete_entry(SOURCE_ID_PREFIX + entry_id)

    label = "Delete a label list, lexicon or word norms"
    st.selectbox(label, list(labels), None, labels.__getitem__, key, on_change=delete_list)


def _submit_token(session: SessionState) -> None:
    token = st.session_state["token"].strip().rpartition("token=")[2]
    with session.capture_errors():
        if access := connect_owner(token, session.workspace):
            st.query_params.clear()
            st.session_state.clear()
            st.session_state["session"] = SessionState(access)
        else:
            session.error_messages.append("That token is not valid; copy the whole link again.")


def render_guest_notice(session: SessionState) -> None:
    if session.is_owner or is_shared():
        return
    with st.popover("Guest session: work is not kept", type="tertiary", icon=":material/lock:"):
        st.markdown(
            "To open your workspace, which keeps all your work on this computer, follow the link "
            "that SentiArt printed in its terminal window, or paste it here. What you have done "
            "as a guest moves there.",
            width=340,
        )
        with st.form("token-form", border=False):
            st.text_input("Link or token", key="token", type="password", autocomplete="off")
            st.form_submit_button("Open my workspace", on_click=_submit_token, args=(session,))
