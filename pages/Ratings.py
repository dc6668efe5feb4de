"""Ratings page: comparison of the arc with readers' ratings."""

import streamlit as st

from sentiart_core.analysis.ratings import fit_ratings
from sentiart_ui.components.progress import open_progress_bar
from sentiart_ui.session.llm_rating import render_llm_controls
from sentiart_ui.session.page_frame import open_page, render_lazy_tabs
from sentiart_ui.session.scoring import install_required_spaces
from sentiart_ui.views.ratings.predictor_comparison import render_grid_tab, render_predictors_tab
from sentiart_ui.views.ratings.results import (
    PASSAGES_TAB_TITLE,
    RATINGS_TAB_KEY,
    render_fit_overview,
    render_methods_tab,
    render_passages_tab,
    render_readers_tab,
    render_statistics_tab,
)
from sentiart_ui.views.ratings.upload import render_ratings_panel, render_ratings_uploader

TABS = {
    "Statistics": render_statistics_tab,
    PASSAGES_TAB_TITLE: render_passages_tab,
    "Filters and indices": render_grid_tab,
    "Scorers and lexicons": render_predictors_tab,
    "Readers": render_readers_tab,
    "Methods paragraph": render_methods_tab,
}

with open_page("Ratings") as session:
    render_ratings_uploader(session)
    with st.container():
        panel = render_ratings_panel(session)
    if panel and render_llm_controls(session, panel):
        install_required_spaces(panel.book, session.settings)
        with open_progress_bar() as progress:
            fit = fit_ratings(panel, session.settings, progress)
        render_fit_overview(session, fit)
        render_lazy_tabs(TABS, RATINGS_TAB_KEY, session, fit)
