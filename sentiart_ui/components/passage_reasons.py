"""A language model's ratings and reasons, shown in place of word contributions."""

from html import escape
from itertools import islice

import streamlit as st

from sentiart_core.scoring import Arc, list_rated_passages

MAX_REASON_COUNT = 12


def render_passage_reasons(arc: Arc, first: int, last: int) -> None:
    """Render, as plain text, the answers for the passages that overlap tokens `first` to `last`."""
    passages = list_rated_passages(arc, first, last)
    paragraphs = [
        f"<p><b>{'Not rated' if passage.rating is None else f'Rated {passage.rating:g}'}</b> "
        f"(words {start + 1:,}–{end:,}): {escape(passage.reason or 'no reason was given')}</p>"
        for (start, end), passage in islice(passages.items(), MAX_REASON_COUNT)
    ]
    st.html("".join(paragraphs) or "<p>This passage has not been rated.</p>")
    if passages:
        omitted_count = len(passages) - len(paragraphs)
        st.caption(
            f"And {omitted_count:,} more. " * bool(omitted_count)
            + "Ratings and reasons are the language model's; check them against the text."
        )
