"""The NRC lexicon uploader and the value selector, shared by the Ending and Corpus pages."""

from collections.abc import Mapping

import streamlit as st

from sentiart_core.analysis.endings import (
    POLARITY_INDEX,
    SENTIMENT_VALUE_NAMES,
    EmotionLexicon,
    read_emotion_lexicon,
)
from sentiart_core.parsing import File, SharedRoles
from sentiart_ui.components.table_uploader import render_saved_table_uploader
from sentiart_ui.components.widgets import PERSIST_IN_SESSION

_KEY = "emotion-lexicon"


def _handle_upload(files: list[File], roles: Mapping[str, SharedRoles]) -> None:
    st.session_state[_KEY] = read_emotion_lexicon(files, roles[files[0].name])


def render_emotion_lexicon_control() -> EmotionLexicon | None:
    """Render the control and return the uploaded lexicon, if any."""
    is_selected = render_saved_table_uploader(
        "NRC Emotion Lexicon (optional)",
        f"{_KEY}-upload",
        _handle_upload,
        ("The 11 values come from", "The label lists"),
        multiple=False,
        help="The paper takes its 11 values from this lexicon, which we may not pass on. "
        "Without it they come from our label lists. The ending model does not use it.",
    )
    return st.session_state.get(_KEY) if is_selected else None


def render_value_selector(key: str) -> int:
    """Render a select box of the 11 values, and return the selected index into VALUES."""
    return SENTIMENT_VALUE_NAMES.index(
        st.selectbox(
            "Value",
            SENTIMENT_VALUE_NAMES,
            POLARITY_INDEX,
            str.capitalize,
            key,
            **PERSIST_IN_SESSION,
        )
    )
