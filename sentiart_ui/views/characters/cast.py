"""Cast table of the Characters page and the controls that edit it."""

from typing import Any

import streamlit as st

from sentiart_core.analysis.characters import (
    Cast,
    CastEdit,
    CharacterScores,
    find_cast,
    parse_names,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.text_formatting import format_counts
from sentiart_ui.components.charts import render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown, render_html_table
from sentiart_ui.components.widgets import PERSIST_IN_SESSION
from sentiart_ui.session.scoring import install_required_spaces
from sentiart_ui.session.state import SessionState

_SELECTED_KEY, _TYPED_KEY, _RESULT_KEY = "cast-selected", "cast-typed", "cast-result"
_OPERATION_HELP = {
    "merge": "**Merge** makes one character of them, named after the first.",
    "split": "**Split** makes a typed alias a character of its own.",
    "add": "**Add** brings in someone who is missing.",
    "remove": "**Remove** takes them out.",
}


def _get_cached_cast(session: SessionState, edits: tuple[CastEdit, ...]) -> Cast:
    book, settings = session.book, session.settings
    name_settings = settings.language, settings.space, settings.names, settings.not_names
    return session.cache.get_or_compute(
        ("cast", book, name_settings, edits), lambda: find_cast(book, settings, edits)
    )


def load_cast(session: SessionState) -> Cast:
    install_required_spaces(session.book, session.settings)
    with st.spinner("Finding the characters"):
        cast = _get_cached_cast(session, session.analysis.cast_edits)
    display_warnings(
        *(f"A change to the cast was skipped. {reason}" for reason in cast.edit_errors)
    )
    return cast


def _describe_result(edit: CastEdit, cast: Cast) -> str:
    if edit.verb == "remove":
        return f"Removed {', '.join(edit.names)}."
    unit = "speeches" if cast.is_play else "mentions"
    return " ".join(
        f"{character.name} now has {len(character.spans):,} {unit}: "
        f"{format_counts(character.aliases, 8)}."
        for character in cast.characters
        if character.name == cast.last_edited
    )


def _apply_edit(session: SessionState, operation: str, names: tuple[str, ...]) -> bool:
    """Append one cast edit, store its result or error for display, and return whether it worked."""
    previous_edits = session.analysis.cast_edits
    try:
        edits = (*previous_edits, CastEdit(operation, names))
        cast = _get_cached_cast(session, edits)
        if len(cast.edit_errors) > len(_get_cached_cast(session, previous_edits).edit_errors):
            raise SentiArtError(cast.edit_errors[-1])
    except SentiArtError as error:
        st.session_state[_RESULT_KEY] = st.error, str(error)
        return False
    session.update_analysis(cast_edits=edits)
    st.session_state[_RESULT_KEY] = st.success, _describe_result(edits[-1], cast)
    return True


def _submit_names(session: SessionState, operation: str) -> None:
    """Apply `operation` to the selected and typed names. After an error they stay entered."""
    state = st.session_state
    names = (*state.get(_SELECTED_KEY, ()), *parse_names(state[_TYPED_KEY]))
    if _apply_edit(session, operation, names):
        state[_SELECTED_KEY], state[_TYPED_KEY] = [], ""


def _merge_narrator(session: SessionState, cast: Cast) -> None:
    _apply_edit(session, "merge", (cast.narrator_candidate, cast.narrator))


def _undo_edit(session: SessionState) -> None:
    if edits := session.analysis.cast_edits:
        session.update_analysis(cast_edits=edits[:-1])
        st.session_state[_RESULT_KEY] = st.success, f"Undone: {edits[-1]}."


def render_cast_editor(session: SessionState, cast: Cast) -> None:
    if cast.characters:
        st.pills(
            "Choose characters",
            cast.names,
            selection_mode="multi",
            format_func=escape_markdown,
            wrap=True,
            key=_SELECTED_KEY,
            **PERSIST_IN_SESSION,
        )
    st.text_input(
        "Type names, separated by commas",
        key=_TYPED_KEY,
        placeholder="such as: Servant" if cast.is_play else "such as: the creature, monster",
        **PERSIST_IN_SESSION,
    )
    with st.container(horizontal=True, gap="xsmall"):
        for operation in _OPERATION_HELP if cast.characters else ["add"]:
            st.button(operation.capitalize(), on_click=_submit_names, args=(session, operation))
    with st.container(key=_RESULT_KEY + "-message"):
        if result := st.session_state.pop(_RESULT_KEY, None):
            render_message, message = result
            render_message(escape_markdown(message))
    if cast.characters:
        st.caption(" ".join(_OPERATION_HELP.values()))
    if candidate := cast.narrator_candidate:
        st.button(
            escape_markdown(f"Merge the narrator into {candidate}"),
            help="The narrator answers to this name. Do not merge if several people narrate.",
            on_click=_merge_narrator,
            args=(session, cast),
        )
    if edits := session.analysis.cast_edits:
        st.caption(escape_markdown(f"Your changes: {'; '.join(map(str, edits))}."))
        st.button("Undo the last change", on_click=_undo_edit, args=(session,))


def render_cast_tab(session: SessionState, character_scores: CharacterScores) -> None:
    cast = character_scores.cast
    editor_column, table_column = st.columns(2, gap="large")
    with editor_column:
        render_cast_editor(session, cast)
    with table_column:
        table: dict[str, list[Any]] = {
            "Name": cast.names,
            "Speeches" if cast.is_play else "Mentions": [len(c.spans) for c in cast.characters],
            "Aliases": [format_counts(character.aliases) for character in cast.characters],
        }
        render_html_table(table)
        if cast.minor:
            minor = format_counts(cast.minor, 20)
            st.caption(escape_markdown(f"Not in the cast: {minor}."))
        render_table_downloads(character_scores.to_table, f"{session.book.title[:40]} cast", "cast")
