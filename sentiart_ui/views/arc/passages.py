"""Arc page tab with the passage viewer, its note, and the highest and lowest segments."""

from functools import partial

import numpy as np
import streamlit as st

from sentiart_core.analysis.arc import Stretch
from sentiart_core.figures import build_contributions_figure, build_stretch_figure
from sentiart_core.scoring import Arc, find_extreme_segments, get_excerpt
from sentiart_ui.components.charts import render_chart
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.passage import (
    HIGHLIGHT_CAPTION,
    render_book_reader,
    render_segment_input,
)
from sentiart_ui.components.passage_reasons import render_passage_reasons
from sentiart_ui.components.scrolling import render_scroll_anchor
from sentiart_ui.components.widgets import register_callback, render_bound_widget
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc.notes import render_note_editor
from sentiart_ui.views.arc.selection import (
    get_segment_stretch,
    get_selected_segment,
    get_selected_stretch,
    open_stretch,
    select_segment,
    select_stretch,
)


def _render_extremes(session: SessionState, arc: Arc) -> None:
    groups = zip(("Highest segments", "Lowest segments"), find_extreme_segments(arc), strict=True)
    with st.container(key="extremes"):
        for column, (heading, segments) in zip(st.columns(2, gap="large"), groups, strict=True):
            with column.container(gap="xsmall"):
                st.subheader(heading, anchor=False)
                for rank, segment in enumerate(segments):
                    stretch, key = get_segment_stretch(arc, segment), f"{heading}-{rank}"
                    parts = filter(None, [stretch.get_chapter(arc), get_excerpt(arc, segment, 60)])
                    st.button(
                        f"**{segment + 1}** ({arc.score[segment]:+z.2f}) "
                        + escape_markdown(": ".join(parts)),
                        key=key,
                        type="tertiary",
                        on_click=register_callback(
                            key, partial(open_stretch, session, arc, stretch)
                        ),
                    )


def _render_word_inputs(session: SessionState, arc: Arc, stretch: Stretch) -> None:
    """Render the keyboard alternative to selecting text."""
    word_count = len(arc.weight)

    def set_first(number: int) -> None:
        select_stretch(session, arc, Stretch(number - 1, max(stretch.last, number)))

    def set_last(number: int) -> None:
        select_stretch(session, arc, Stretch(min(stretch.first, number - 1), number))

    for label, number, apply_value in (
        ("From word", stretch.first + 1, set_first),
        ("To word", stretch.last, set_last),
    ):
        key, value = f"{label}-{word_count}", min(max(number, 1), word_count)
        limits = {"min_value": 1, "max_value": word_count, "width": 160}
        render_bound_widget(st.number_input, label, key, value, apply_value, **limits)


def _describe_score(arc: Arc, stretch: Stretch, segment: int | None) -> str:
    """`segment` is the index of the segment that equals `stretch`, if any."""
    score = stretch.compute_score(arc) if segment is None else arc.score[segment]
    if np.isnan(score):
        return (
            "too few words to score"
            if segment is not None and arc.is_gap[segment]
            else "no scored word"
        )
    coverage = "" if segment is None else f", coverage {arc.coverage[segment]:.0%}"
    percentile = stretch.compute_percentile(arc)
    return (
        f"score {score:+z.2f}{coverage} · percentile {percentile:.0f} among equally long stretches"
    )


def render_passage_tab(session: SessionState, arc: Arc) -> None:
    stretch, segment = get_selected_stretch(session, arc), get_selected_segment(session, arc)
    is_segment = stretch == get_segment_stretch(arc, segment)
    render_scroll_anchor("arc-passage", 330)
    description = _describe_score(arc, stretch, segment if is_segment else None)
    st.markdown(
        f"**{escape_markdown(stretch.format_location(arc))}** · {escape_markdown(description)}"
    )
    text_column, chart_column = st.columns([3, 2], gap="large")
    with text_column:
        render_book_reader(arc, stretch, partial(select_stretch, session, arc))
        legend = "" if arc.settings.rates_passages else HIGHLIGHT_CAPTION
        st.caption(f"Scroll to read on. Select any text to score it or pin a note. {legend}")
        with st.container(horizontal=True):
            render_segment_input(arc, segment, partial(select_segment, session), "segment")
            _render_word_inputs(session, arc, stretch)
    with chart_column:
        render_note_editor(session, arc, stretch)
        if arc.settings.rates_passages:
            render_passage_reasons(arc, stretch.first, stretch.last)
        elif is_segment and not np.isnan(arc.score[segment]):
            render_chart(build_contributions_figure(arc, segment), "passage-words")
        elif not np.isnan(stretch.compute_score(arc)):
            render_chart(build_stretch_figure(arc, stretch), "passage-words")
    if len(arc) > 1:
        _render_extremes(session, arc)
