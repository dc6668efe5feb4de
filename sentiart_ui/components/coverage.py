"""The caption that states how much of a text was scored."""

import streamlit as st

from sentiart_core.scoring import Arc, count_unknown_words
from sentiart_core.text_formatting import format_counts
from sentiart_ui.components.escaping import escape_markdown


def render_coverage_caption(arc: Arc) -> None:
    unknown = format_counts(count_unknown_words(arc, 4))
    st.caption(
        f"{arc.annotated_text.language.name}, {arc.bounds[-1]:,} words. "
        f"**Coverage {arc.total_coverage:.1%}**"
        + (
            f"; commonest unknown words: {escape_markdown(unknown)}."
            if unknown
            else "; no unknown words."
        ),
        help="Coverage is the share of the words to be scored that have a value. "
        "Unknown words are left out, not counted as neutral. The Text page lists them.",
    )
