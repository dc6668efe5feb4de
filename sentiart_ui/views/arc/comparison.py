"""Arc page tab that overlays the arcs of other books."""

import streamlit as st

from sentiart_core.analysis.arc import (
    MAX_COMPARED_BOOKS,
    adapt_settings,
    build_parts_table,
    compare_books,
    compute_part_arcs,
)
from sentiart_core.figures import (
    build_book_panels_figure,
    build_comparison_figure,
    build_parts_figure,
)
from sentiart_core.scoring import Arc, compute_content_hash
from sentiart_core.workspace import list_markers
from sentiart_ui.components.charts import render_chart, render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.progress import open_progress_bar
from sentiart_ui.components.widgets import PERSIST_IN_SESSION, render_saved_widget
from sentiart_ui.session.compared_books import render_compared_books
from sentiart_ui.session.llm_rating import add_compared_runs
from sentiart_ui.session.scoring import install_required_spaces
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc.turning_points import get_markers


def _render_parts(session: SessionState, arc: Arc) -> None:
    chapters = arc.book.chapters
    numbers = render_saved_widget(
        st.multiselect,
        "Or stack spans of this book: start a new panel at",
        f"panel-chapters-{compute_content_hash([chapter.name for chapter in chapters])}",
        tuple[int, ...](),
        options=range(2, len(chapters) + 1),
        format_func=lambda number: f"{number}. {chapters[number - 1].name}",
        max_selections=MAX_COMPARED_BOOKS - 1,
        select_all=False,
    )
    if numbers:
        with open_progress_bar() as progress:
            key = "parts", arc.book, arc.settings, *numbers
            parts = session.cache.get_or_compute(
                key, lambda: compute_part_arcs(arc, numbers, progress)
            )
        figure = build_parts_figure(arc, parts, get_markers(session, arc))
        render_chart(figure, "panels", lambda: build_parts_table(parts))


def render_comparison_tab(session: SessionState, arc: Arc) -> None:
    compared = render_compared_books(session)
    other_books = [book for book, _ in compared]
    if not other_books:
        if len(arc.book.chapters) > 1:
            _render_parts(session, arc)
        return
    for book in other_books:
        install_required_spaces(book, adapt_settings(book, arc))
    with open_progress_bar() as progress:
        comparison = compare_books(add_compared_runs(session, arc), other_books, progress)
    display_warnings(*comparison.notes)
    if st.toggle("One panel for each book, not standardised", key="stacked", **PERSIST_IN_SESSION):
        markers, count = [get_markers(session, arc)], session.analysis.turning_point_count
        for other, (_, analysis) in zip(comparison.arcs[1:], compared, strict=True):
            markers.append(list_markers(other, analysis.notes, analysis.turning_point_edits, count))
        figure = build_book_panels_figure(comparison, markers)
        scale_caption = "The panels share one axis, but levels compare only within a language."
    else:
        scale_caption = "The curves are standardised, so only shapes compare."
        figure = build_comparison_figure(comparison)
    render_chart(figure, "comparison", comparison.to_table)
    st.markdown("\n".join(f"- {escape_markdown(pair)}" for pair in comparison.pairs))
    st.caption(
        f"Each book is scored in its own language. {scale_caption} r is "
        "the correlation of the curves as drawn. Chance is measured on random curves that are just "
        "as smooth, and p allows for the number of pairs."
    )
    render_table_downloads(
        comparison.to_pairs_table, f"{arc.book.title[:40]} similarity", "similarity"
    )
