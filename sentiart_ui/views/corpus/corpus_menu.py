"""The Corpus page's sidebar: the workspace's corpora, and the inputs of the open one."""

from pathlib import Path

import streamlit as st

from sentiart_core.analysis.corpus import CorpusJob, parse_periods
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import list_supported_languages
from sentiart_core.parsing import File
from sentiart_core.workspace import (
    ANALYSIS_SUFFIX,
    CORPUS,
    CorpusInputs,
    TrackedEntry,
    create_entry_id,
    import_project,
    read_project,
)
from sentiart_ui.components.emotion_lexicon import render_emotion_lexicon_control
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.widgets import render_bound_widget, render_uploader
from sentiart_ui.session.library import make_labels_unique
from sentiart_ui.session.sidebar_workspace import render_project_export, render_undo_button
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.corpus import view_controls
from sentiart_ui.views.corpus.collection import Collection

_MAX_LISTED_TABLES = 10
_KEY = "open-corpus"


class _OpenCorpus:
    """Keeps a Collection, which callbacks mutate, and its workspace entry equal."""

    def __init__(self, session: SessionState) -> None:
        self._session = session
        self.entry = TrackedEntry(session.workspace, session.corpus_id, CorpusInputs())
        self.collection = Collection(session.workspace.get_cache_directory(session.corpus_id))
        self._load_inputs()

    def _load_inputs(self) -> None:
        with self._session.capture_errors():
            self.collection.load_inputs(self.entry.value)
        self.entry.preview(self.collection.to_inputs())

    def synchronize(self) -> None:
        """Save this tab's edits, and take over those of other tabs."""
        inputs = self.collection.to_inputs()
        if inputs != self.entry.value or self.entry.has_pending_edits:
            self._session.workspace.has_unexported_work = True
            self.entry.save(inputs)
            self._session.workspace.store.set_property("corpus", self.entry.entry_id)
        elif not self.entry.refresh():  # deleted
            self.entry.preview(CorpusInputs())
            self._session.corpus_id = ""
        if self.entry.value != inputs:
            self._load_inputs()


def _open_corpus(session: SessionState) -> Collection:
    corpus_ids = session.workspace.store.list_titles(CORPUS)
    session.corpus_id = session.corpus_id or next(reversed(corpus_ids), create_entry_id())
    current: _OpenCorpus | None = st.session_state.get(_KEY)
    if current is None and session.corpus_id not in corpus_ids:
        session.corpus_id = next(reversed(corpus_ids), create_entry_id())
    if current is None or current.entry.entry_id != session.corpus_id:
        previous, current = current, _OpenCorpus(session)
        st.session_state[_KEY] = current
        if previous:
            previous.collection.cancel_run()
        else:
            view_controls.apply_linked_view(current.collection)
        session.save_hooks[_KEY] = current.synchronize
        with session.capture_errors():
            session.workspace.store.set_property("corpus", session.corpus_id)
    return current.collection


def _delete_corpus(session: SessionState, collection: Collection) -> None:
    collection.cancel_run()
    with session.capture_errors():
        session.workspace.delete_entry(session.corpus_id)


def _render_corpus_menu(session: SessionState, collection: Collection) -> None:
    titles = session.workspace.store.list_titles(CORPUS)
    is_saved = session.corpus_id in titles
    labels = make_labels_unique({**titles, session.corpus_id: collection.name})
    render_bound_widget(
        st.selectbox,
        "Corpus",
        f"corpus-{hash(tuple(labels.items()))}",
        session.corpus_id,
        lambda corpus_id: setattr(session, "corpus_id", corpus_id),
        options=list(labels),
        format_func=labels.get,
    )
    render_undo_button(session)
    with st.container(horizontal=True, gap="xsmall", key="book-actions"):
        st.button(
            "New",
            on_click=lambda: setattr(session, "corpus_id", create_entry_id()),
            disabled=not is_saved,
            width="stretch",
        )
        with st.popover("Manage", width="stretch"):
            render_bound_widget(
                st.text_input,
                "Rename this corpus",
                f"corpus-name-{session.corpus_id}",
                collection.name[:200],
                lambda name: setattr(collection, "name", name.strip() or CorpusInputs.name),
                max_chars=200,
                width=320,
            )
            st.button(
                "Delete this corpus",
                on_click=_delete_corpus,
                args=(session, collection),
                disabled=not is_saved,
                width="stretch",
            )
            st.caption("You can undo this until SentiArt stops. Your own folders are not touched.")
        with st.popover("Save", width="stretch"):
            render_project_export(session)


def _handle_upload(session: SessionState, collection: Collection, files: list[File]) -> None:
    """Open a project's corpus as a corpus of its own, and add all other files as books."""
    books = []
    for file in files:
        entries = read_project(file) if file.suffix == ANALYSIS_SUFFIX else []
        indices = [i for i, entry in enumerate(entries) if isinstance(entry.value, CorpusInputs)]
        if indices:
            session.corpus_id = import_project(session.workspace, entries)[indices[0]]
        else:
            books.append(file)
    if books:
        collection.add_sources(books)


def _add_directory(session: SessionState, collection: Collection) -> None:
    entered_path, st.session_state["corpus-folder"] = st.session_state["corpus-folder"], ""
    with session.capture_errors():
        if entered_path := entered_path.strip().strip("\"'"):
            if not (path := Path(entered_path).expanduser()).exists():
                raise SentiArtError(f"“{entered_path}” does not exist; enter an absolute path.")
            collection.add_sources([path.absolute()])


def render_collection_controls(session: SessionState) -> tuple[Collection, CorpusJob]:
    collection = _open_corpus(session)
    _render_corpus_menu(session, collection)
    with st.container():  # always rendered, so later elements keep their indices
        settings = view_controls.resolve_settings(session, collection)
        if collection.entries:
            view_controls.render_labels_control(session, collection, settings)
    view_controls.publish_view(collection)
    render_uploader(
        "Books, or a ZIP of them",
        "corpus-books",
        lambda files: _handle_upload(session, collection, files),
        help="Each file is one book. Saved analyses and projects are accepted too.",
    )
    if session.is_owner:
        st.text_input(
            "Or a folder on this computer",
            key="corpus-folder",
            placeholder="Its path, then Enter",
            on_change=_add_directory,
            args=(session, collection),
        )
    render_uploader(
        "Metadata (optional)",
        "corpus-metadata",
        collection.upload_metadata,
        help="CSV or Excel, with a column file, and any of author, year, happy_ending and groups.",
    )
    for source in collection.tables[:_MAX_LISTED_TABLES]:
        st.caption(escape_markdown(f"{source.table.name}: {len(source.table.rows):,} rows"))
    render_bound_widget(
        st.text_input,
        "Periods end in",
        "corpus-periods",
        ", ".join(map(str, collection.periods)),
        lambda text: setattr(collection, "periods", parse_periods(text)),
        help="The last year of each period. The paper's are 1830, 1848 and 1870.",
    )
    language_titles = {"": "Found in each book"} | {
        language.code: language.name for language in list_supported_languages()
    }
    language = collection.language if collection.language in language_titles else ""
    render_bound_widget(
        st.selectbox,
        "Language",
        "corpus-language",
        language,
        lambda code: setattr(collection, "language", code),
        options=list(language_titles),
        format_func=language_titles.get,
    )
    view_controls.render_scoring_controls(session, collection, settings)
    return collection, CorpusJob(settings, render_emotion_lexicon_control())
