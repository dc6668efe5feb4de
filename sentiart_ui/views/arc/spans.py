"""The Arc page's section for the span of valence and arousal within segments."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from sentiart_core.analysis.arc import measure_spans
from sentiart_core.figures import build_spans_figure
from sentiart_core.scoring import Arc, format_segment_location
from sentiart_ui.components.charts import render_chart
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.passage import render_highlighted_passage, render_segment_input
from sentiart_ui.components.scrolling import render_scroll_anchor, request_scroll
from sentiart_ui.session.scoring import install_required_spaces
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc.selection import select_nearest_segment, select_segment


def render_spans_tab(session: SessionState, arc: Arc) -> None:
    install_required_spaces(arc.book, arc.settings.copy_with(labels="aap", scorer="words"))
    spans = measure_spans(arc)

    def open_segment(point: dict[str, Any]) -> None:
        select_nearest_segment(session, arc, point)
        request_scroll("span-passage")

    render_chart(
        build_spans_figure(spans),
        "spans",
        spans.to_table,
        on_click=open_segment,
    )
    st.caption(
        "Joy and terror in one passage average out. Its span shows them: the distance from its "
        "low words to its high ones. Rings mark the widest spans among segments with a middling "
        "mean. Click a point to read it."
    )
    selected = next(iter(spans.mixed_segments), 0) if session.segment is None else session.segment
    segment = min(selected, len(arc) - 1)
    render_scroll_anchor("span-passage")
    render_segment_input(arc, segment, partial(select_segment, session), "span-segment")
    span = spans.valence.span[segment]
    span_text = "too few words for a span" if np.isnan(span) else f"valence span {span:.2f}"
    st.caption(
        escape_markdown(
            f"Segment {segment + 1}: {format_segment_location(arc, segment)} · {span_text}"
        )
    )
    render_highlighted_passage(spans.valence.arc, segment, "span-passage")
