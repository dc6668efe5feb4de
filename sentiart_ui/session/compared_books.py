"""The controls that choose the books to compare the open book with."""

import streamlit as st

from sentiart_core.analysis.arc import MAX_COMPARED_BOOKS
from sentiart_core.errors import SentiArtError
from sentiart_core.nlp import require_tokens
from sentiart_core.parsing import Book, File
from sentiart_core.workspace import Analysis
from sentiart_ui.components.escaping import display_warnings
from sentiart_ui.components.widgets import render_bound_widget, render_uploader
from sentiart_ui.session.state import SessionState

MAX_COMPARED_WORDS = 1_500_000
_FORMAT_1_PREFIX = "upload:"
"""Format 1 stored only the file name of an uploaded book, after this prefix."""


def _load_books(session: SessionState, sources: list[str]) -> list[tuple[Book, Analysis]]:
    """Parse `sources` with their own spans, retaining only these books between runs."""
    library, previous_books = session.library, st.session_state.get("compared-books", {})
    books, word_count = {}, 0
    for source in sources:
        key = source, session.workspace.store.get_revision(library.get_entry_id(source))
        if key in previous_books:
            book, analysis = previous_books[key]
        else:
            analysis = library.load_analysis(source)
            book = library.parse_book(source, analysis)
        books[key] = book, analysis
        if (word_count := word_count + len(require_tokens(book))) > MAX_COMPARED_WORDS:
            raise SentiArtError(
                f"The other books may have {MAX_COMPARED_WORDS:,} words in all; "
                "remove one from “Books to compare with”."
            )
    st.session_state["compared-books"] = books
    return list(books.values())


def _handle_upload(session: SessionState, selected: list[str], files: list[File]) -> None:
    if len(selected) + len(files) >= MAX_COMPARED_BOOKS:
        raise SentiArtError(
            f"Up to {MAX_COMPARED_BOOKS} books can be compared; remove one from “Books to compare "
            "with”."
        )
    for file in files:
        with session.capture_errors():
            source = session.library.add_file(file)
            selected = [*selected, source]
            session.update_analysis(compared_books=tuple(selected))


def render_compared_books(session: SessionState) -> list[tuple[Book, Analysis]]:
    """Render the menu and the uploader, and return the selected books with their analyses."""
    labels = session.library.list_books()
    labels.pop(session.source, None)
    requested = session.analysis.compared_books
    selected = [key for key in requested if key in labels][: MAX_COMPARED_BOOKS - 1]
    menu_column, upload_column = st.columns(2, gap="large")
    with menu_column:
        render_bound_widget(
            st.multiselect,
            "Books to compare with",
            f"compared-{hash(tuple(labels.items()))}",
            selected,
            lambda keys: session.update_analysis(compared_books=tuple(keys)),
            options=list(labels),
            format_func=labels.get,
            max_selections=MAX_COMPARED_BOOKS - 1,
            select_all=False,
        )
    with upload_column:
        render_uploader(
            "Or upload other books, such as a translation",
            "compare-upload",
            lambda files: _handle_upload(session, selected, files),
            help="Each file, or saved analysis, is one book. It also joins the sidebar's menu.",
        )
    missing = [key for key in requested if key not in (*labels, session.source)]
    if missing:
        names = [key.removeprefix(_FORMAT_1_PREFIX) for key in missing if "." in key]
        display_warnings(
            f"Upload these again to compare them: {', '.join(names[:MAX_COMPARED_BOOKS])}."
            if len(names) == len(missing)
            else "A compared book is not in your workspace; upload it again, or choose another."
        )
    return _load_books(session, selected)
