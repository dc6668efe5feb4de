"""The installation that runs in the background while the demo is scored from a space's subset."""

import streamlit as st

from sentiart_core.errors import SentiArtError
from sentiart_core.scoring import Arc
from sentiart_core.spaces import SpaceSubset
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.components.progress import is_shared
from sentiart_ui.server.space_installation import get_installation, start_installation


@st.fragment(run_every=1)
def _render_progress(name: str) -> None:
    job = get_installation(name) or start_installation(name)
    if not job.future.done():
        message, fraction = job.progress_state
        text = f"{message}. You can explore this demo now; other books and labels wait for it."
        st.progress(fraction, escape_markdown(text))
        return
    try:
        job.future.result()
    except SentiArtError as error:
        st.warning(escape_markdown(f"Only this demo can be scored so far. {error}"))
        if st.button("Try again", "retry-installation"):
            start_installation(name)


def render_background_installation(arc: Arc) -> None:
    """If `arc` was scored from a subset, start installing the full space and show its progress."""
    if isinstance(arc.space, SpaceSubset) and not is_shared():
        _render_progress(arc.space.name)
