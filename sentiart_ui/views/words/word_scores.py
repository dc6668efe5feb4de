"""Word scores tab: a valence × arousal plot of the book's words, and single-word lookup."""

import math
from typing import Any

import streamlit as st

from sentiart_core.analysis.words import (
    compute_emotion_space,
    compute_label_contributions,
    compute_row_z_scores,
    compute_word_scores,
    count_book_words,
    describe_shared_vectors,
    find_entry_ranks,
    get_entry_spellings,
    get_lookup_dimensions,
)
from sentiart_core.figures import build_emotion_space_figure, build_label_contributions_figure
from sentiart_core.scoring import AnnotatedText, get_label_list_name
from sentiart_core.spaces import Space
from sentiart_ui.components.charts import render_chart
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.scrolling import render_scroll_anchor, request_scroll
from sentiart_ui.components.widgets import PERSIST_IN_SESSION
from sentiart_ui.session.page_frame import display_errors
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.words.common import load_text_and_space, render_concordance


def _render_valence_arousal_chart(
    session: SessionState, annotated_text: AnnotatedText, space: Space
) -> None:
    def handle_click(point: dict[str, Any]) -> None:
        if isinstance(word := point.get("customdata"), str):
            st.session_state["look-up"] = word
            request_scroll("look-up")

    def build_chart() -> Any:
        coordinates = compute_emotion_space(
            count_book_words(annotated_text, content_only=True), space, labels
        )
        return coordinates, build_emotion_space_figure(coordinates, session.book.title)

    labels = session.settings.labels
    coordinates, figure = session.cache.get_or_compute(
        ("plane", annotated_text, space, labels), build_chart
    )
    render_chart(figure, "emotion-space", coordinates.to_table, handle_click)
    st.caption(
        "Each dot is one of the book's content words, larger if it is used more. "
        "Click one to look it up."
    )


def _render_word_details(session: SessionState, space: Space, word: str) -> None:
    ranks, labels = find_entry_ranks([word], space), session.settings.labels
    if ranks[0] < 0:
        (score,) = compute_word_scores([word], space, labels)
        display_warnings(
            f"{space.name} does not know “{word}”, so it is left out of every score."
            if math.isnan(score)
            else f"{space.name} does not list “{word}”; from its parts it scores {score:+.2f}."
        )
        return
    (form,), rows = get_entry_spellings(ranks, space), space.get_rows_for_ranks(ranks)
    label_lists = list(get_lookup_dimensions(space, labels).values())
    table_column, chart_column = st.columns([2, 3], gap="large")
    with table_column:
        st.markdown(escape_markdown(f"Matched as “{form}”, entry {ranks[0] + 1:,} by frequency."))
        display_warnings(*describe_shared_vectors(space, ranks))
        scores = [float(z[0]) for z in compute_row_z_scores(rows, space, label_lists)]
        st.dataframe(
            {"label list": list(map(get_label_list_name, label_lists)), "z-score": scores},
            column_config={"z-score": st.column_config.NumberColumn(format="%+.2f")},
            height="content",
        )
    with chart_column:
        render_chart(
            build_label_contributions_figure(
                form,
                get_label_list_name(labels),
                compute_label_contributions(rows[0], space, labels),
            ),
            "pulls",
        )


def render_word_scores_tab(session: SessionState) -> None:
    annotated_text, space = load_text_and_space(session)
    if annotated_text.language.has_own_labels or space.is_multilingual:
        with display_errors():
            _render_valence_arousal_chart(session, annotated_text, space)
    else:
        st.info(
            escape_markdown(
                f"There are no arousal labels for {annotated_text.language.name}, so no chart."
            )
        )
    render_scroll_anchor("look-up", 480)
    query = st.text_input(
        "Look up any word",
        key="look-up",
        max_chars=60,
        width=360,
        on_change=request_scroll,
        args=("look-up",),
        **PERSIST_IN_SESSION,
    )
    if word := query.strip():
        with display_errors():
            _render_word_details(session, space, word)
        render_concordance(session, annotated_text, word)
