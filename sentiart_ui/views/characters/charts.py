"""Presence, arc and profile charts of the Characters page."""

from functools import partial

import streamlit as st

from sentiart_core.analysis.characters import (
    MIN_PROFILE_WORDS,
    Cast,
    CharacterScores,
    score_characters,
)
from sentiart_core.figures import (
    COLORS,
    DEFAULT_CHARACTER_ARC_COUNT,
    build_character_arcs_figure,
    build_presence_figure,
    build_profile_figure,
)
from sentiart_core.text_formatting import truncate_text
from sentiart_ui.components.charts import render_chart
from sentiart_ui.components.escaping import display_warnings, escape_markdown, render_quote
from sentiart_ui.components.progress import open_progress_bar
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.state import SessionState

_MAX_ARCS = len(COLORS) - 2
_MAX_QUOTE_LENGTH = 1200
_CLEARED_SELECTION = ("",)
"""`Analysis.plotted_characters` after "Clear all". The empty tuple selects the default."""


def load_character_scores(session: SessionState, cast: Cast) -> CharacterScores:
    character_scores = score_characters(get_arc(session.book, session.settings), cast)
    display_warnings(*character_scores.arc.notes)
    st.info(character_scores.caveat)
    return character_scores


def render_presence_tab(session: SessionState, character_scores: CharacterScores) -> None:
    render_chart(
        build_presence_figure(character_scores), "presence", character_scores.to_arcs_table
    )
    st.caption("The cast is found by rules that make mistakes: check it under Correct the cast.")


def _render_extreme_sentences(
    character_scores: CharacterScores, displayed_names: list[str]
) -> None:
    name = st.selectbox(
        "Read the sentences that move a character's score most", displayed_names, key="character"
    )
    extremes = character_scores.find_extreme_sentences(character_scores.cast.names.index(name))
    for column, direction, scored_sentences in zip(
        st.columns(2, gap="large"), ("Up", "Down"), extremes, strict=True
    ):
        with column:
            for score, sentence in scored_sentences:
                st.caption(f"{direction} · score {score:+z.2f}")
                render_quote(truncate_text(sentence, _MAX_QUOTE_LENGTH))


def render_arcs_tab(session: SessionState, character_scores: CharacterScores) -> None:
    names = character_scores.cast.names
    saved_names = session.analysis.plotted_characters
    displayed_names = character_scores.cast.resolve_names(saved_names)[:_MAX_ARCS]
    if not displayed_names and saved_names != _CLEARED_SELECTION:
        displayed_names = names[:DEFAULT_CHARACTER_ARC_COUNT]
    render_bound_widget(
        st.multiselect,
        "Characters to show",
        "characters-shown",
        displayed_names,
        lambda names: session.update_analysis(
            plotted_characters=tuple(names) or _CLEARED_SELECTION
        ),
        options=names,
        max_selections=_MAX_ARCS,
        select_all=False,
    )
    figure = build_character_arcs_figure(character_scores, list(map(names.index, displayed_names)))
    render_chart(figure, "character-arcs", character_scores.to_arcs_table)
    st.caption(
        "A line breaks where its character is absent. A short dash may rest on one sentence. "
        "The score is the tone of these sentences, not what the character feels."
    )
    if displayed_names:
        _render_extreme_sentences(character_scores, displayed_names)


def render_profiles_tab(session: SessionState, character_scores: CharacterScores) -> None:
    with open_progress_bar() as progress:
        key = "profile", character_scores.cast, session.settings.copy_with(segments=None, window=1)
        profile = session.cache.get_or_compute(
            key, partial(character_scores.compute_profile, progress)
        )
    figure = build_profile_figure(character_scores, profile)
    render_chart(figure, "profiles", partial(character_scores.to_table, profile))
    st.caption(
        "90 under Fear means that this character's sentences lean further towards fear than those "
        "of 90% of this cast. Percentiles do not say how large a difference is, and they change "
        "with the cast. Valence is measured by the AAP labels."
    )
    ranks = zip(character_scores.cast.names, profile["valence"], strict=True)
    if unranked := [name for name, rank in ranks if rank != rank]:
        st.caption(
            escape_markdown(
                f"Under {MIN_PROFILE_WORDS} scored words, so not ranked: {', '.join(unranked)}."
            )
        )
