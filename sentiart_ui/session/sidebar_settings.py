"""Sidebar controls for the fields of `Settings`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import Language, get_language, list_supported_languages
from sentiart_core.scoring import (
    BUILT_IN_LABELS,
    DISCOURSES,
    FILTERS,
    INDICES,
    MAX_INTEGER_SETTING,
    SCORERS,
    SEGMENT_UNITS,
    SMOOTHINGS,
    Lexicon,
    Settings,
    detect_book_language,
    get_default_segment_count,
    resolve_space_names,
)
from sentiart_core.spaces import get_default_space, list_offered_entries
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.label_uploader import render_label_uploader
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.state import SessionState

AUTO = "auto"
MAX_UNFILTERED_OPTIONS = 30
Control = Callable[[SessionState], None]


def _render_selectbox(
    label: str,
    option_titles: Mapping[str, str],
    value: str,
    apply_value: Callable[[str], object],
    help: str,
) -> None:
    option_titles = {**option_titles, value: option_titles.get(value, value)}
    # The key includes the option titles; with a constant key, Streamlit shows stale titles.
    key = f"{label}-{hash(tuple(option_titles.items()))}"
    options = {"options": list(option_titles), "format_func": option_titles.get, "help": help}
    filter_mode = "fuzzy" if len(option_titles) > MAX_UNFILTERED_OPTIONS else None
    render_bound_widget(
        st.selectbox, label, key, value, apply_value, filter_mode=filter_mode, **options
    )


def _render_setting_selectbox(
    session: SessionState, name: str, label: str, option_titles: Mapping[str, str], help: str
) -> None:
    def apply_value(value: str) -> None:
        session.update_settings(**{name: None if value == AUTO else value})

    _render_selectbox(
        label, option_titles, getattr(session.settings, name) or AUTO, apply_value, help
    )


def _render_number_input(
    session: SessionState, name: str, label: str, value: int, help: str, **widget_options: Any
) -> None:
    def apply_value(value: int) -> None:
        session.update_settings(**{name: value})

    render_bound_widget(
        st.number_input,
        label,
        name,
        value,
        apply_value,
        min_value=1,
        max_value=MAX_INTEGER_SETTING,
        help=help,
        **widget_options,
    )


def _get_active_language(session: SessionState) -> Language | None:
    code = session.settings.language
    return get_language(code) if code else detect_book_language(session.book)


def _render_language_control(session: SessionState) -> None:
    detected_language = detect_book_language(session.book)
    option_titles = {
        AUTO: f"{detected_language.name} (found in the text)"
        if detected_language
        else "Not recognised: choose one"
    }
    languages = [
        *list_supported_languages(),
        *(get_language(entry.language) for entry in list_offered_entries()),
    ]
    languages.sort(key=lambda language: (not language.has_own_labels, language.name))
    option_titles |= {language.code: language.name for language in languages}
    _render_setting_selectbox(
        session, "language", "Language", option_titles, "Change it if the text was misjudged."
    )


def _render_space_control_if_applicable(session: SessionState) -> None:
    if session.settings.uses_setting("space"):
        _render_space_control(session)


def _render_space_control(session: SessionState) -> None:
    language = _get_active_language(session)
    entries = list_offered_entries(language.code if language else None)
    default_name = None
    if language:
        with suppress(SentiArtError):
            default_name = get_default_space(language, not isinstance(session.settings.labels, str))
    option_titles = {AUTO: "Choose one" if entries else "None for this language yet"}
    for entry in entries:
        download_suffix = "" if entry.installed else f", {entry.megabytes} MB download"
        option_titles[AUTO if entry.name == default_name else entry.name] = (
            f"{entry.name} ({entry.note}{download_suffix})"
        )
    help = "The map of word meanings in which each word's nearness to the labels is measured."
    _render_setting_selectbox(session, "space", "Vector space", option_titles, help)


def _render_labels_control(session: SessionState, lexicons: bool = True) -> None:
    settings, custom_lists = session.settings, session.custom_lists

    def apply_value(key: str) -> None:
        selected = custom_lists.get(key, key)
        session.update_settings(
            **{"lexicon" if isinstance(selected, Lexicon) else "labels": selected}
        )

    option_titles = dict(BUILT_IN_LABELS)
    for key, custom_list in custom_lists.items():
        if not isinstance(custom_list, Lexicon) or (lexicons and settings.uses_setting("lexicon")):
            is_duplicate_name = custom_list.name in option_titles.values()
            option_titles[key] = custom_list.name + f" ({key})" * is_duplicate_name
    current = settings.lexicon if lexicons and settings.lexicon else settings.labels
    help = "What is measured. AAP, affective-aesthetic potential, is how pleasant the words are."
    _render_selectbox(
        "Label list",
        option_titles,
        current if isinstance(current, str) else current.key,
        apply_value,
        help,
    )
    if settings.lexicon and not lexicons:
        st.caption(
            escape_markdown(f"The other pages use the lexicon {settings.lexicon.name} instead.")
        )


def _render_labels_uploader(session: SessionState) -> None:
    help = "A table with the columns “positive” and “negative”. The Words page has an editor."
    render_label_uploader("Your own label list", "own-labels", help)


def render_scorer_control(session: SessionState) -> None:
    option_titles = {key: scorer.title for key, scorer in SCORERS.items()}
    help = " ".join(f"**{scorer.title}.** {scorer.help}" for scorer in SCORERS.values())
    _render_setting_selectbox(session, "scorer", "Scorer", option_titles, help)


def _has_tagger(language: Language, settings: Settings) -> bool:
    """False for a custom space in a language without a pipeline."""
    if language.pipelines or not settings.uses_setting("filter"):
        return True
    try:
        return resolve_space_names(language, settings)[1] == (language.default_space or "")
    except SentiArtError:
        return False


def _render_filter_control(session: SessionState) -> None:
    language = _get_active_language(session)
    if language and not _has_tagger(language, session.settings):
        st.caption("Word filter: all words, as this space has no tagger.")
    elif session.settings.uses_setting("filter"):
        help = (
            "Content words are nouns, verbs, adjectives and adverbs; lemmas are dictionary forms."
        )
        _render_setting_selectbox(session, "filter", "Word filter", FILTERS, help)


def _render_index_control(session: SessionState) -> None:
    if session.settings.uses_setting("index"):
        help = "Plain counts a word once, weighted counts repeats, a lens keeps only strong words."
        _render_setting_selectbox(session, "index", "Index", INDICES, help)


def _render_segmentation_controls(session: SessionState) -> None:
    settings, book = session.settings, session.book
    default_count = get_default_segment_count(book)
    modes = {"rows": "The table's rows"} if book.rows else {}
    modes |= {"segments": "Equal parts", "segment_words": "So many words each"}
    modes |= {unit: f"By {unit}" for unit in SEGMENT_UNITS if unit != "chapter" or book.chapters}
    mode = "segment_words" if settings.segment_words else "segments" if settings.segments else None
    mode = settings.by or mode or next(iter(modes))

    def apply_value(mode: str) -> None:
        initial_settings: dict[str, Any] = {
            "rows": {"by": None},
            "segments": {"segments": default_count if book.rows else None},
            "segment_words": {"segment_words": 100 if default_count < 75 else 500},
        }
        session.update_settings(**initial_settings.get(mode, {"by": mode}))

    _render_selectbox(
        "Segments", modes, mode, apply_value, "How the book is cut. Each segment is one point."
    )
    if mode == "segments":
        _render_number_input(
            session,
            mode,
            "Number of segments",
            settings.segments or default_count,
            "The paper on endings uses 75.",
        )
    elif settings.segment_words:
        help = "The SentiArt paper uses about 100."
        _render_number_input(
            session, mode, "Words in a segment", settings.segment_words, help, step=50
        )


def _render_window_control(session: SessionState) -> None:
    help = "How many neighbouring segments are averaged to smooth the curve; 1 is no smoothing."
    _render_number_input(
        session, "window", "Window (segments averaged)", session.settings.window, help, step=2
    )


def _render_more_settings(session: SessionState) -> None:
    settings = session.settings
    has_defaults = (settings.smoothing, settings.discourse) == ("moving", "all")
    with st.expander("More settings", expanded=not has_defaults):
        if not settings.rates_passages:
            help = "Score only what stands inside, or outside, quotation marks and dialogue dashes."
            _render_setting_selectbox(session, "discourse", "Speech or narration", DISCOURSES, help)
        help = "A Gaussian gives nearer segments more weight, for a rounder curve."
        _render_setting_selectbox(session, "smoothing", "Smoothing", SMOOTHINGS, help)


LANGUAGE_CONTROLS = (_render_language_control,)
WORD_CONTROLS = (
    _render_language_control,
    _render_space_control,
    partial(_render_labels_control, lexicons=False),
)
"""Controls for pages that use label lists and vector spaces regardless of the arc's scorer."""
CONTROLS: tuple[Control, ...] = (
    *(
        _render_language_control,
        _render_space_control_if_applicable,
        _render_labels_control,
        _render_filter_control,
        _render_index_control,
    ),
    *(
        _render_segmentation_controls,
        _render_window_control,
        render_scorer_control,
        _render_labels_uploader,
        _render_more_settings,
    ),
)
CONTROLS_WITHOUT_INDEX = tuple(
    control for control in CONTROLS if control is not _render_index_control
)
CONTROLS_WITHOUT_SCORER = tuple(
    control for control in CONTROLS if control is not render_scorer_control
)
