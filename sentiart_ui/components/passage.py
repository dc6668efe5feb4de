"""Passage viewer: a segment's words highlighted by score, and their contributions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from sentiart_core.analysis.arc import Stretch
from sentiart_core.figures import build_contributions_figure
from sentiart_core.scoring import Arc, format_segment_location, get_character_span
from sentiart_ui.components.charts import render_chart
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.passage_reasons import render_passage_reasons
from sentiart_ui.components.widgets import register_callback, render_bound_widget

WORDS_PER_PAGE = 2000
READER_WORDS_BEFORE = 800
HIGHLIGHT_CAPTION = (
    "Blue words lift the score and orange, underlined ones lower it; point at a word for its "
    "value. Names and excluded words are in italics, unknown words struck through."
)
_SCORE_CLASSES = ("down d3", "down d2", "down d1", "", "u1", "u2", "u3")
_CONTAINER_HTML = '<div class="reader"><div class="passage scrolling" tabindex="0"></div></div>'
_STYLE = Path(__file__).with_name("passage.css").read_text("utf-8")
_SCRIPT = Path(__file__).with_name("passage.js").read_text("utf-8")


def render_segment_input(
    arc: Arc, segment: int, on_select: Callable[[int], object], key: str
) -> None:
    """Render a segment number input, the keyboard alternative to clicking a chart point."""
    render_bound_widget(
        st.number_input,
        f"Segment (of {len(arc):,})",
        f"{key}-{len(arc)}",
        segment + 1,
        lambda number: on_select(number - 1),
        min_value=1,
        max_value=len(arc),
        width=190,
        help="Click a point on the curve, or step through the book here.",
    )


def _build_text_parts(arc: Arc, first: int, last: int, with_headings: bool) -> list[object]:
    """Split tokens `first` to `last` into the parts that passage.js renders."""
    tokens, text, scores = arc.annotated_text.tokens, arc.book.text, arc.scores
    values, excluded = scores.value[first:last], arc.annotated_text.ignored[first:last]
    known = scores.known[first:last]
    is_plain = arc.settings.rates_passages
    unknown = scores.eligible[first:last] & ~known & (not arc.settings.lexicon)
    levels = np.round((values - scores.scale.zero) / (0.9 * scores.std or 1)).clip(-3, 3)
    offset, end = get_character_span(arc.book, first, last)
    chapters = arc.book.chapters if with_headings else ()
    chapter_tokens = tokens.find_token_indices([chapter.start for chapter in chapters]).tolist()
    chapter_by_token = dict(zip(chapter_tokens, chapters, strict=True))
    spans = zip(tokens.start[first:last].tolist(), tokens.end[first:last].tolist(), strict=True)
    parts: list[object] = []
    for i, (start, stop) in enumerate(spans):
        if is_plain:
            annotation = "", ""
        elif excluded[i] or unknown[i]:
            annotation = ("skip", "left out") if excluded[i] else ("unknown", "unknown")
        elif known[i]:
            annotation = _SCORE_CLASSES[int(levels[i]) + 3], f"{values[i]:+z.2f}"
        else:
            annotation = "", ""
        if chapter := chapter_by_token.get(first + i):
            parts += text[offset : chapter.start], {"heading": chapter.name}
            offset = max(offset, chapter.start)
        parts += text[offset:start], (text[start:stop], *annotation)
        offset = stop
    return [*parts, text[offset:end].rstrip()]


def _render_tokens(
    arc: Arc, first: int, last: int, key: str, reader_data: dict[str, object], **callbacks: Any
) -> None:
    # A component avoids `st.html`, which would sanitize each of the passage's many tags.
    # Component registration is scoped to the running server, so it cannot happen at import time.
    render_component = st.components.v2.component(
        "passage", html=_CONTAINER_HTML, css=_STYLE, js=_SCRIPT, isolate_styles=False
    )
    parts = _build_text_parts(arc, first, last, with_headings=bool(reader_data))
    data = {"language": arc.annotated_text.language.code, "first": first, "parts": parts}
    render_component(key=key, data=data | reader_data, **callbacks)


def render_book_reader(
    arc: Arc, focus: Stretch, on_select: Callable[[Stretch], object], key: str = "reader"
) -> None:
    """Render the book around `focus`, loading more as the user scrolls.

    `on_select` is called with any stretch that the user selects.
    """
    token_count, view_key, book_hash = len(arc.weight), f"{key}-view", hash(arc.book.text)
    view_owner, top, jump = st.session_state.get(view_key, (None, 0, 0))
    if view_owner != (book_hash, focus):  # `focus` was set elsewhere, so scroll to it
        top, jump = focus.first, jump + 1
        st.session_state[view_key] = (book_hash, focus), top, jump

    def handle_view_change() -> None:
        if view := st.session_state[key].get("view"):
            selected = focus
            if "selected" in view:
                on_select(selected := Stretch(*view["selected"]).clip_to(0, token_count))
            st.session_state[view_key] = (book_hash, selected), view["top"], jump

    top = min(top, token_count - 1)
    first, last = max(top - READER_WORDS_BEFORE, 0), min(top + WORDS_PER_PAGE, token_count)
    data = {"focus": [focus.first, focus.last], "jump": jump, "hasMore": last < token_count}
    callback = register_callback(key, handle_view_change)
    _render_tokens(arc, first, last, key, data, on_view_change=callback)


def render_highlighted_passage(arc: Arc, segment: int, key: str = "passage") -> None:
    """Render the original text of `segment`, paginated by WORDS_PER_PAGE."""
    first, last = (int(boundary) for boundary in arc.bounds[segment : segment + 2])
    if last - first > WORDS_PER_PAGE:
        first = st.selectbox(
            "Part of this long segment",
            range(first, last, WORDS_PER_PAGE),
            format_func=lambda token_index: f"From word {token_index + 1:,}",
            key=f"{key}-part-{first}-{last}",
        )
        last = min(first + WORDS_PER_PAGE, last)
    _render_tokens(arc, first, last, key, {})


def render_segment_details(arc: Arc, segment: int, key: str = "passage") -> None:
    """Render the passage and its location next to the chart of word contributions."""
    text_column, chart_column = st.columns([3, 2], gap="large")
    score, coverage = arc.score[segment], arc.coverage[segment]
    with text_column:
        score_text = (
            "no scored word" if np.isnan(score) else f"score {score:+z.2f}, coverage {coverage:.0%}"
        )
        st.caption(escape_markdown(f"{format_segment_location(arc, segment)} · {score_text}"))
        render_highlighted_passage(arc, segment, key)
        if not arc.settings.rates_passages:
            st.caption(HIGHLIGHT_CAPTION)
    if arc.settings.rates_passages:
        with chart_column:
            render_passage_reasons(arc, *arc.bounds[segment : segment + 2])
    elif not np.isnan(score):
        with chart_column:
            render_chart(build_contributions_figure(arc, segment), f"{key}-words")
