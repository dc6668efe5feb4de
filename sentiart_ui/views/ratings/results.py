"""Results of the Ratings page: curves, statistics, passages, readers and methods."""

from functools import partial
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from sentiart_core.analysis.arc import list_references
from sentiart_core.analysis.ratings import (
    RatingsFit,
    build_fit_methods,
    build_statistics_table,
    has_custom_filter_or_index,
    list_cited_references,
    list_fit_warnings,
    summarize_fit,
)
from sentiart_core.figures import build_ratings_scatter_figure, curves_figure
from sentiart_core.scoring import get_excerpt
from sentiart_ui.components.charts import render_chart, render_methods_text, render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown, render_html_table
from sentiart_ui.components.passage import render_segment_details, render_segment_input
from sentiart_ui.components.scrolling import render_scroll_anchor, request_scroll
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.ratings.predictor_comparison import get_fit_grid

RATINGS_TAB_KEY = "ratings-tab"
PASSAGES_TAB_TITLE = "Where they differ"
_SEGMENT_KEY = "ratings-segment"


def _handle_point_click(fit: RatingsFit, point: dict[str, Any]) -> None:
    if "customdata" in point:
        st.session_state[_SEGMENT_KEY] = fit.panel, int(np.ravel(point["customdata"])[0]) - 1
        st.session_state[RATINGS_TAB_KEY] = PASSAGES_TAB_TITLE
        request_scroll(_SEGMENT_KEY)


def render_fit_overview(session: SessionState, fit: RatingsFit) -> None:
    with st.container():
        if fit.panel.model_labelled:
            st.info("These example ratings are model-labelled: no people rated this story.")
        display_warnings(*list_fit_warnings(fit))
        st.markdown(f"**{escape_markdown(summarize_fit(fit))}**")
        if has_custom_filter_or_index(fit.arc.settings):
            st.caption(
                "If you chose this word filter or index for its fit, report the p-value under "
                "“Filters and indices”, which allows for that."
            )
    render_chart(curves_figure(fit), "readers", fit.table, partial(_handle_point_click, fit))


def render_statistics_tab(session: SessionState, fit: RatingsFit) -> None:
    table_column, chart_column = st.columns(2, gap="large")
    with table_column:
        render_html_table(build_statistics_table(fit))
        st.caption(
            "Brackets hold 95% intervals. They and the p-values allow for neighbouring segments "
            "being alike. Smoothing usually raises r, by chance as well, so report both columns. "
            "A correlation (r, or ρ for ranks) runs from −1 to 1, with 0 for no relation; R² is "
            "the share of the ratings' variation that the scores account for."
        )
        render_table_downloads(
            partial(build_statistics_table, fit), "ratings statistics", "statistics"
        )
    with chart_column:
        render_chart(
            build_ratings_scatter_figure(fit),
            "scatter",
            fit.table,
            partial(_handle_point_click, fit),
        )


def render_passages_tab(session: SessionState, fit: RatingsFit) -> None:
    difference, panel = fit.difference, fit.panel
    segments = fit.find_largest_differences(6)
    stored_panel, selected = st.session_state.get(_SEGMENT_KEY, (None, 0))
    selected = selected if stored_panel is panel else segments[0]

    def format_label(index: int) -> str:
        direction = "higher" if difference[index] > 0 else "lower"
        difference_text = (
            ""
            if np.isnan(difference[index])
            else f", rated {abs(difference[index]):.1f} SD {direction}"
        )
        return escape_markdown(
            f"Segment {index + 1}{difference_text}: {get_excerpt(fit.arc, index, 90)}"
        )

    def select_segment(index: int) -> None:
        st.session_state[_SEGMENT_KEY] = panel, index

    labels = {index: format_label(index) for index in [*segments, selected]}
    render_bound_widget(
        st.radio,
        "The passages where ratings and scores differ most; or click any point of a figure",
        f"differing-{hash(tuple(labels.items()))}",
        selected,
        select_segment,
        options=list(labels),
        format_func=labels.get,
    )
    render_scroll_anchor(_SEGMENT_KEY, 420)
    render_segment_input(fit.arc, selected, select_segment, "differing-segment")
    if rating_count := panel.counts[selected]:
        ratings = panel.ratings.values[panel.ratings.segment_indices == selected]
        range_text = (
            f" ({rating_count} ratings from {np.nanmin(ratings):g} to {np.nanmax(ratings):g})"
        )
        st.html(
            "Rated "
            f"<b>{panel.mean[selected]:.2f}</b>{escape(range_text) * int(rating_count > 1)}. The "
            f"whole text's mean rating is {np.nanmean(panel.mean):.2f}, and its mean score "
            f"{np.nanmean(fit.arc.score):+z.2f}."
        )
    render_segment_details(fit.arc, selected, "differing")


def render_readers_tab(session: SessionState, fit: RatingsFit) -> None:
    table = fit.build_readers_table()
    st.caption(
        "Look here for a reader who used another scale or reversed it. You can leave readers out "
        "under “Correct how the ratings are read”; the methods paragraph then says so."
    )
    decimal_column = st.column_config.NumberColumn(format="%.2f")
    config = dict.fromkeys(("mean", "r with the others", "r with the curve"), decimal_column)
    st.dataframe(table, hide_index=True, column_config=config)
    render_table_downloads(lambda: table, "readers", "readers-table")


def render_methods_tab(session: SessionState, fit: RatingsFit) -> None:
    grid = get_fit_grid(session, fit) if has_custom_filter_or_index(fit.arc.settings) else None
    paragraph = build_fit_methods(fit, session.analysis.selection, grid)
    citations = [*list_references(fit.arc), *list_cited_references(paragraph)]
    render_methods_text(paragraph, citations, f"{fit.arc.book.title[:40]} ratings")
