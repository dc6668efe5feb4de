"""Arc page tab with the turning points, the notes, the story shape and the spans."""

import json
from dataclasses import astuple, replace
from functools import partial

import streamlit as st

from sentiart_core.analysis.arc import (
    MAX_TURNING_POINT_COUNT,
    NO_TURNING_POINTS_MESSAGE,
    TurningPoint,
    check_scorer_agreement,
    get_turning_point_caveat,
)
from sentiart_core.scoring import Arc
from sentiart_core.workspace import (
    Marker,
    build_turning_points_table,
    edit_turning_point,
    list_markers,
)
from sentiart_ui.components.charts import render_table_downloads
from sentiart_ui.components.text_editor import SceneRow, render_scene_list
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.page_frame import display_errors
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.arc.notes import render_note_list
from sentiart_ui.views.arc.selection import open_stretch
from sentiart_ui.views.arc.shape import render_shape_tab
from sentiart_ui.views.arc.spans import render_spans_tab

_EVIDENCE_HELP = (
    "A scene is significant if shuffling the book's sentences gives one as strong, anywhere, at "
    "most one time in twenty. The scorers agree if “Word by word” and “In context” both put it in "
    "the highest, or the lowest, fifth of equally long stretches."
)


def get_markers(session: SessionState, arc: Arc) -> list[Marker]:
    analysis = session.analysis
    arguments = analysis.notes, analysis.turning_point_edits, analysis.turning_point_count
    return arc.cache.get_or_compute(arguments, partial(list_markers, arc, *arguments))


def _edit_point(session: SessionState, arc: Arc, point: TurningPoint, **changes: object) -> None:
    edits = edit_turning_point(arc, point, session.analysis.turning_point_edits, **changes)
    session.update_analysis(turning_point_edits=edits)


def _handle_action(session: SessionState, arc: Arc, action: str, target: str, name: str) -> None:
    point = TurningPoint(*json.loads(target))
    match action:
        case "open":
            open_stretch(session, arc, point)
        case "dismiss":
            _edit_point(session, arc, point, dismissed=True)
        case "rename":
            _edit_point(session, arc, point, name=name)


def _restore_dismissed(session: SessionState) -> None:
    edits = session.analysis.turning_point_edits
    restored = tuple(replace(edit, dismissed=False) for edit in edits if edit.name)
    session.update_analysis(turning_point_edits=restored)


def _build_row(arc: Arc, marker: Marker, point: TurningPoint, agrees: bool | None) -> SceneRow:
    evidence = [
        point.describe_cause(arc),
        f"score {point.compute_score(arc):+z.2f}",
        point.describe_significance(),
        *([] if agrees is None else [f"scorers {'agree' if agrees else 'differ'}"]),
    ]
    return SceneRow(
        number=marker.number,
        target=json.dumps(astuple(point)),
        type=point.type.capitalize(),
        location=point.format_location(arc),
        quotation=point.get_quotation(arc),
        evidence=" · ".join(evidence),
        name=marker.text,
    )


def _render_list_controls(session: SessionState, arc: Arc, markers: list[Marker]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_bound_widget(
            st.number_input,
            "Peaks, and troughs, to show",
            "turning-point-count",
            session.analysis.turning_point_count,
            lambda count: session.update_analysis(turning_point_count=count),
            min_value=0,
            max_value=MAX_TURNING_POINT_COUNT,
            width=200,
        )
        table = partial(build_turning_points_table, arc, markers)
        render_table_downloads(table, f"{arc.book.title[:40]} turning points", "turning-points")
        if count := sum(edit.dismissed for edit in session.analysis.turning_point_edits):
            st.button(f"Restore {count} dismissed", on_click=_restore_dismissed, args=(session,))


def render_turning_points_tab(session: SessionState, arc: Arc) -> None:
    markers = get_markers(session, arc)
    points = {marker: marker.point for marker in markers if marker.point}
    if points:
        scenes = list(points.values())
        agreement = session.cache.get_or_compute(
            ("agreement", arc.book, arc.settings, arc.space, *scenes),
            partial(check_scorer_agreement, arc, scenes),
        )
        st.caption(
            f"Strongest first; click one to read it. {get_turning_point_caveat(arc)}",
            help=None if arc.settings.rates_passages else _EVIDENCE_HELP,
        )
        rows = [
            _build_row(arc, marker, point, agreement[index] if agreement else None)
            for index, (marker, point) in enumerate(points.items())
        ]
        render_scene_list(rows, "scenes", partial(_handle_action, session, arc))
    elif session.analysis.turning_point_count:
        st.caption(NO_TURNING_POINTS_MESSAGE)
    _render_list_controls(session, arc, markers)
    render_note_list(session, arc, len(points) + 1)
    for title, render_study in (("Story shape", render_shape_tab), ("Spans", render_spans_tab)):
        expander = st.expander(title, key=f"arc-{title}", on_change="rerun")
        if expander.open:
            with expander, display_errors():
                render_study(session, arc)
