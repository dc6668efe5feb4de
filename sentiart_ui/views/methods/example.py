"""Interactive example on the Methods page: scores one sentence and one of its words."""

import numpy as np
import streamlit as st

from sentiart_core.analysis.words import compute_score_breakdown
from sentiart_core.nlp import tokenize_book
from sentiart_core.parsing import Book
from sentiart_core.scoring import (
    Arc,
    Settings,
    build_axis,
    get_character_span,
    pushes,
    resolve_language,
)
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.passage import render_highlighted_passage
from sentiart_ui.components.widgets import render_saved_widget
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.state import SessionState

MAX_EXAMPLE_LENGTH = 400


def _get_opening_text(book: Book) -> str:
    """Return the first sentences of `book`, about 20 words in total."""
    sentence_ids = tokenize_book(book).sentence
    last = np.searchsorted(sentence_ids, sentence_ids[min(15, len(sentence_ids) - 1)], "right")
    return " ".join(book.text[slice(*get_character_span(book, 0, int(last)))].split())[
        :MAX_EXAMPLE_LENGTH
    ]


def _render_word_steps(arc: Arc, words: list[str]) -> None:
    assert arc.space is not None
    word = st.selectbox("Follow one of its words", words, width=300)
    axis = build_axis(arc.settings.labels, arc.space)
    steps, name = compute_score_breakdown(word, axis, arc.space), escape_markdown(f"“{word}”")
    baseline_name = "negative labels" if axis.labels.negative else "frequent words"
    st.markdown(
        f"1. The mean cosine of {name} to the positive labels is **{steps.positive:.3f}**.\n"
        f"2. Its mean cosine to the {baseline_name} is **{steps.negative:.3f}**.\n"
        f"3. The difference, **{steps.positive - steps.negative:+z.3f}**, is its raw score.\n"
        f"4. Frequent words score {axis.mean:+z.3f} on average, with a standard deviation of "
        f"{axis.std:.3f}. On that scale, the z-score, {name} stands at **{steps.z:+z.2f}**."
    )


def render_worked_example(session: SessionState) -> None:
    session_settings = session.settings
    language = resolve_language(session.book, session_settings)
    with st.container(width=860):
        sentence = render_saved_widget(
            st.text_area,
            "A sentence from the open book. Change it, or type your own.",
            "example-sentence",
            _get_opening_text(session.book),
            max_chars=MAX_EXAMPLE_LENGTH,
        )
        settings = Settings(
            language.code, session_settings.space, session_settings.labels, segments=1
        )
        arc = get_arc(Book(sentence), settings)
        render_highlighted_passage(arc, 0)
        contributions = sorted(pushes(arc, 0), key=lambda contribution: -abs(contribution.value))
        terms = ", ".join(
            f"{contribution.word} {contribution.value:+z.2f}" for contribution in contributions
        )
        st.markdown(
            f"Its distinct content words score: {escape_markdown(terms)}. Their mean, "
            f"**{arc.score[0]:+z.2f}**, is the sentence's {escape_markdown(settings.dimension)}."
        )
        _render_word_steps(arc, [contribution.word for contribution in contributions])
