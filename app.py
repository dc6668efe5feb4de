"""Home page: the emotion arc of the open book."""

import streamlit as st

from sentiart_ui.components.first_start import render_background_installation
from sentiart_ui.session.llm_rating import render_llm_controls
from sentiart_ui.session.page_frame import open_page, render_lazy_tabs
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.sidebar_settings import CONTROLS_WITHOUT_SCORER
from sentiart_ui.views.arc.chart import render_arc_chart, render_scorer_menu
from sentiart_ui.views.arc.comparison import render_comparison_tab
from sentiart_ui.views.arc.methods import render_methods_tab
from sentiart_ui.views.arc.passages import render_passage_tab
from sentiart_ui.views.arc.robustness import render_robustness_tab
from sentiart_ui.views.arc.selection import PASSAGE_TAB
from sentiart_ui.views.arc.turning_points import render_turning_points_tab
from sentiart_ui.views.text.story_summary import render_story_summary

TABS = {
    "Turning points": render_turning_points_tab,
    PASSAGE_TAB: render_passage_tab,
    "Compare": render_comparison_tab,
    "Robustness": render_robustness_tab,
    "Methods": render_methods_tab,
}

with open_page("Arc", CONTROLS_WITHOUT_SCORER) as session:
    installation_notice = st.container(key="installation")
    render_story_summary(session)
    render_scorer_menu(session)
    if render_llm_controls(session):
        arc = get_arc(session.book, session.settings)
        with installation_notice:
            render_background_installation(arc)
        render_arc_chart(session, arc)
        render_lazy_tabs(TABS, "tab", session, arc)
