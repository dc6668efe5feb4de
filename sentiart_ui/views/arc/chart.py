"""Main chart of the Arc page, with its search, overlay and export controls."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from sentiart_core import figures
from sentiart_core.analysis.arc import SearchResult, build_segment_table, find_shared_extremes
from sentiart_core.cache import LRUCache
from sentiart_core.scoring import BUILT_IN_LABELS, DISCOURSES, SCORERS, Arc, Settings
from sentiart_core.workspace import Marker
from sentiart_ui.components.charts import render_chart, render_export_menu
from sentiart_ui.components.coverage import render_coverage_caption
from sentiart_ui.components.escaping import display_warnings
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.page_frame import display_errors
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.sidebar_settings import render_scorer_control
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc import search
from sentiart_ui.views.arc.selection import (
    PASSAGE_TAB,
    get_selected_stretch,
    open_stretch,
    select_nearest_segment,
    show_passage_tab,
)
from sentiart_ui.views.arc.turning_points import get_markers

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}</style>"
_OVERLAYS = {
    "labels": ("overlay_labels", "Other dimensions, such as fear", BUILT_IN_LABELS),
    "scorer": (
        "overlay_scorers",
        "Other scorers",
        {key: scorer.title for key, scorer in SCORERS.items() if not scorer.rates_passages},
    ),
    "discourse": ("overlay_discourses", "Speech and narration", DISCOURSES),
}
"""For each setting: the field of Analysis with its overlaid values, a label, and option titles."""
_HIGHLIGHT_SHAPE = figures.build_vertical_span(0, 100, "rgba(230,159,0,0.22)")
"""style.css selects this shape by its color."""
_AAP_HELP = (
    "AAP, affective-aesthetic potential, is how much nearer a passage's words lie to pleasant "
    "words than to unpleasant ones, in standard deviations (z-scores)."
)


def render_scorer_menu(session: SessionState) -> None:
    st.html(_STYLE)
    with (
        st.container(horizontal=True, horizontal_alignment="right", key="arc-scorer"),
        st.container(horizontal=True, vertical_alignment="center", width=250, gap="xsmall"),
    ):
        render_scorer_control(session)


def _list_overlay_options(session: SessionState) -> dict[str, list[str]]:
    """For each setting that a further curve may change, its values other than the current one."""
    settings = session.settings
    # A lexicon's scale is not comparable with that of other labels or scorers.
    names = ["discourse"] if settings.lexicon else _OVERLAYS
    if settings.rates_passages:  # ratings from 1 to 9 do not compare with z-scores
        names = ["labels"]
    return {
        name: [key for key in _OVERLAYS[name][2] if key != getattr(settings, name)]
        for name in names
    }


def list_overlay_settings(session: SessionState) -> list[Settings]:
    """Return the settings of the curves selected under "Add curves"."""
    return [
        session.settings.copy_with(**{setting: key})
        for setting, options in _list_overlay_options(session).items()
        for key in getattr(session.analysis, _OVERLAYS[setting][0])
        if key in options
    ]


def _render_overlay_menu(session: SessionState, setting: str, options: list[str]) -> None:
    field_name, label, option_titles = _OVERLAYS[setting]
    selected = [key for key in getattr(session.analysis, field_name) if key in options]
    render_bound_widget(
        st.multiselect,
        label,
        field_name,
        selected,
        lambda keys: session.update_analysis(**{field_name: tuple(keys)}),
        options=options,
        format_func=option_titles.get,
        select_all=False,
    )


def _handle_click(
    session: SessionState,
    arc: Arc,
    markers: list[Marker],
    matches: SearchResult | None,
    point: dict[str, Any],
) -> None:
    match str(point.get("customdata")).split():
        case ["marker", number] if int(number) <= len(markers):
            open_stretch(session, arc, markers[int(number) - 1].stretch)
        case ["match", index] if matches and int(index) < len(matches):
            search.open_match(session, arc, matches, int(index))
        case _:
            select_nearest_segment(session, arc, point)
            show_passage_tab()


def _render_highlight_gradient(session: SessionState, arc: Arc) -> None:
    """Define the fill of `_HIGHLIGHT_SHAPE`, which is transparent outside the open passage.

    A changed figure would be redrawn, and lose its zoom, at every click.
    """
    first = last = 0.0
    if session.segment is not None or st.session_state.get("tab") == PASSAGE_TAB:
        stretch = get_selected_stretch(session, arc)
        first = stretch.first / len(arc.weight)
        last = max(stretch.last / len(arc.weight), first + 0.002)
    stops = "".join(
        f'<stop offset="{offset}" stop-color="{figures.COLORS[4]}" stop-opacity="{opacity}"/>'
        for offset, opacity in ((first, 0), (first, 1), (last, 1), (last, 0))
    )
    gradient = f'<linearGradient id="arc-highlight">{stops}</linearGradient>'
    with st.container(key="arc-highlight"):
        st.markdown(f'<div><svg aria-hidden="true">{gradient}</svg></div>', unsafe_allow_html=True)


def _render_captions(arc: Arc, others: list[Arc]) -> None:
    sentences = ["Click a number or a dot to read the passage."]
    is_aap = arc.settings.dimension == "AAP" and not arc.settings.rates_passages
    if is_aap:
        sentences.append("AAP is how pleasant its words are.")
    if arc.settings.rates_passages:
        sentences.append("With one rating a passage there is no confidence band.")
    elif not arc.band:
        sentences.append("Segments of one sentence have no confidence band.")
    if any(item.settings.discourse != "all" and item.is_gap.any() for item in (arc, *others)):
        sentences.append("Gaps have too little speech or narration; fewer segments close them.")
    if len(arc) > 100 * arc.settings.window:
        sentences.append(f"To see the whole book's shape, try a window of {len(arc) // 15 | 1:,}.")
    with st.container(gap=None):
        st.caption(" ".join(sentences), help=_AAP_HELP if is_aap else None)
        render_coverage_caption(arc)


def render_arc_chart(session: SessionState, arc: Arc) -> None:
    chart_container, toolbar = st.container(key="arc-chart"), st.container(horizontal=True)
    with toolbar:
        query = search.render_search_input()
        if len(arc.book.chapters) > 1:
            search.render_chapter_menu(session, arc)
        with st.popover("Add curves"), st.container(width=340):
            for setting, options in _list_overlay_options(session).items():
                _render_overlay_menu(session, setting, options)
    matches, others = None, []
    with st.container(gap="xsmall"):
        for settings in list_overlay_settings(session):
            with display_errors():
                others.append(get_arc(session.book, settings))
        if query:
            with display_errors():
                matches = search.find_matches(session, arc, query)
                search.render_matches(session, arc, query, matches)
    scorer_arcs = [other for other in others if other.settings.scorer != arc.settings.scorer]
    shared_extremes = find_shared_extremes([arc, *scorer_arcs]) if scorer_arcs else []
    markers, analysis = get_markers(session, arc), session.analysis
    figure = st.session_state.setdefault("arc-figure", LRUCache(1)).get_or_compute(
        (arc, *others, *markers, matches),
        lambda: figures.build_annotated_arc_figure(arc, others, markers, shared_extremes, matches),
    )
    notes = [(marker.stretch.midpoint, marker.text) for marker in markers if marker.text]

    def build_report(look: figures.Look) -> bytes:
        return figures.build_arc_report(
            arc, figure, markers, analysis.notes, analysis.selection, look, others
        )

    with toolbar:
        table = partial(build_segment_table, arc, True, others, notes)
        render_export_menu(figure, "arc", table, build_report)
    with chart_container:
        display_warnings(*dict.fromkeys(note for item in (arc, *others) for note in item.notes))
        render_chart(
            figure,
            "arc",
            on_click=partial(_handle_click, session, arc, markers, matches),
            export=False,
            overlay_shapes=[_HIGHLIGHT_SHAPE],
        )
        _render_highlight_gradient(session, arc)
        _render_captions(arc, others)
