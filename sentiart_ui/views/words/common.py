"""Code shared by the Words page's tabs: settings, space selection and the concordance."""

from collections.abc import Mapping, Sequence

import streamlit as st

from sentiart_core.analysis.words import build_concordance, find_occurrences
from sentiart_core.languages import Language
from sentiart_core.scoring import AnnotatedText, Settings, annotate_book
from sentiart_core.spaces import Space, list_catalog_entries, list_offered_entries
from sentiart_ui.components.charts import render_table_downloads
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.progress import ensure_space_installed, is_shared
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.scoring import install_required_spaces
from sentiart_ui.session.state import SessionState

MAX_CONCORDANCE_ROWS = 500


def get_word_settings(session: SessionState) -> Settings:
    """Return the settings with `scorer="words"` and no lexicon, as the Words page requires."""
    return session.settings.copy_with(scorer="words", lexicon=None)


def load_text_and_space(session: SessionState) -> tuple[AnnotatedText, Space]:
    settings = get_word_settings(session)
    install_required_spaces(session.book, settings)
    annotated_text, space = annotate_book(session.book, settings)
    assert space is not None  # there is no lexicon
    return annotated_text, space


def render_saved_multiselect(
    session: SessionState,
    label: str,
    key: str,
    option_titles: Mapping[str, str],
    default: Sequence[str],
    max_selections: int,
) -> list[str]:
    """Render a multiselect saved under `key`; return the selection, initially `default`."""
    saved = getattr(session.analysis, key)
    selected = [name for name in (default if saved is None else saved) if name in option_titles][
        :max_selections
    ]

    def apply_selection(new_selection: list[str]) -> None:
        session.update_analysis(**{key: tuple(new_selection)})

    options = {
        "options": list(option_titles),
        "format_func": option_titles.get,
        "max_selections": max_selections,
    }
    render_bound_widget(
        st.multiselect,
        label,
        f"{key}-{hash(tuple(option_titles.items()))}",
        selected,
        apply_selection,
        **options,
    )
    return selected


def render_space_selector(
    session: SessionState, primary_space: Space, language: Language
) -> list[Space]:
    """Return `primary_space` and up to two other spaces of `language` that the user selects."""
    offered, saved_names = list_offered_entries(language.code), session.analysis.compared_spaces
    option_titles = {
        entry.name: entry.name + f" ({entry.megabytes} MB download)" * (not entry.installed)
        for entry in list_catalog_entries()
        if entry.language == language.code
        and (entry in offered or entry.name in (saved_names or ()))
        and entry.name != primary_space.name
        and (entry.installed or not is_shared())
    }
    if not option_titles:
        return [primary_space]
    other_names = render_saved_multiselect(
        session, "Compare with other spaces", "compared_spaces", option_titles, (), 2
    )
    return [primary_space, *map(ensure_space_installed, other_names)]


def render_concordance(session: SessionState, annotated_text: AnnotatedText, word: str) -> None:
    """Render the occurrences of `word` in the open book."""
    book, token_indices = session.book, find_occurrences(annotated_text, word)
    count_text = {0: "does not occur", 1: "occurs once"}.get(
        len(token_indices), f"occurs {len(token_indices):,} times"
    )
    st.subheader(
        escape_markdown(f"“{word}” {count_text} in {book.title or 'this book'}"), anchor=False
    )
    if not len(token_indices):
        return
    before_column = st.column_config.TextColumn(alignment="right")
    st.dataframe(
        build_concordance(book, annotated_text, token_indices[:MAX_CONCORDANCE_ROWS]),
        column_config={"before": before_column},
    )
    if len(token_indices) > MAX_CONCORDANCE_ROWS:
        st.caption(f"These are the first {MAX_CONCORDANCE_ROWS}; the files have them all.")
    render_table_downloads(
        lambda: build_concordance(book, annotated_text, token_indices), f"{word} places", "places"
    )
