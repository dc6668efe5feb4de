"""Arc page tab with the generated methods paragraph."""

from contextlib import suppress

from sentiart_core.analysis.arc import build_methods_paragraph, list_references
from sentiart_core.errors import SentiArtError
from sentiart_core.scoring import Arc
from sentiart_ui.components.charts import render_methods_text
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc.chart import list_overlay_settings


def render_methods_tab(session: SessionState, arc: Arc) -> None:
    others = []
    for settings in list_overlay_settings(session):
        with suppress(SentiArtError):  # the chart shows the error, and omits the curve
            others.append(get_arc(session.book, settings))
    paragraph = build_methods_paragraph(arc, session.analysis.selection, others=others)
    render_methods_text(paragraph, list_references(arc, others), arc.book.title[:40])
