"""The passage that is open on the Arc page: a segment, or any other stretch of the text."""

from typing import Any

import numpy as np
import streamlit as st

from sentiart_core.analysis.arc import Stretch
from sentiart_core.scoring import Arc, find_extreme_segments
from sentiart_ui.components.scrolling import request_scroll
from sentiart_ui.session.state import SessionState

PASSAGE_TAB = "Passage"


def get_selected_segment(session: SessionState, arc: Arc) -> int:
    """Return the selected segment's index, defaulting to the lowest-scoring segment."""
    if session.segment is None:
        return next(iter(find_extreme_segments(arc, 1)[1]), 0)
    return min(session.segment, len(arc) - 1)


def get_segment_stretch(arc: Arc, segment: int) -> Stretch:
    return Stretch(*arc.bounds[segment : segment + 2].tolist())


def get_selected_stretch(session: SessionState, arc: Arc) -> Stretch:
    """Return the selected stretch. It expires when the book or the selected segment changes."""
    return session.stretch or get_segment_stretch(arc, get_selected_segment(session, arc))


def select_stretch(session: SessionState, arc: Arc, stretch: Stretch) -> None:
    session.segment = int(np.searchsorted(arc.bounds[:-1], stretch.first, "right")) - 1
    session.stretch = Stretch(stretch.first, stretch.last)


def select_segment(session: SessionState, segment: int) -> None:
    session.segment = segment


def select_nearest_segment(session: SessionState, arc: Arc, point: dict[str, Any]) -> None:
    select_segment(session, int(np.abs(arc.position - point["x"]).argmin()))


def show_passage_tab() -> None:
    st.session_state["tab"] = PASSAGE_TAB
    request_scroll("arc-passage")


def open_stretch(session: SessionState, arc: Arc, stretch: Stretch) -> None:
    """Select `stretch`, and bring the passage viewer into view."""
    select_stretch(session, arc, stretch)
    show_passage_tab()
