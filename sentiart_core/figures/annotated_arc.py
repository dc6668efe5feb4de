"""Arcs with numbered markers and search matches, alone or as stacked panels.

`layout.meta["markers"]` describes the markers, so that an export can arrange them for its own size
and print their key. The traces that show them on screen have `meta` set to `MARKER_META`.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sentiart_core.analysis.arc import BookComparison, SearchResult, Stretch
from sentiart_core.figures import style
from sentiart_core.figures.arc import arc_figure, build_curve_trace, build_zero_trace
from sentiart_core.figures.bars import build_bar_figure, select_top_contributions
from sentiart_core.figures.marker_layout import arrange_markers, extend_range
from sentiart_core.figures.narrative_axis import build_narrative_axes, shorten_chapter_name
from sentiart_core.figures.style import MARKER_META, PlotlySpec, escape_plotly_text
from sentiart_core.scoring import Arc
from sentiart_core.text_formatting import truncate_text
from sentiart_core.workspace import Marker

_PITCH_PIXELS, _NOMINAL_WIDTH_PIXELS, _PANEL_HEIGHT_PIXELS = 24, 700, 270
_MAX_KEY_LENGTH = 160
_DARK_COLOR, _LIGHT_COLOR = "#30353C", "#FEFEFE"
"""The dashboard's style.css swaps these two in the dark theme."""
_MARKER_STYLES = {
    "significant": ("Significant turning point", "circle", _DARK_COLOR, _LIGHT_COLOR),
    "other": ("Other turning point", "circle", _LIGHT_COLOR, _DARK_COLOR),
    "untested": ("Turning point", "circle", _LIGHT_COLOR, _DARK_COLOR),
    "note": ("Note", "square", "#FFE9B3", "#262626"),
}
"""The legend name, symbol, fill color and text color of each kind of marker."""
_KIND_BY_SIGNIFICANCE = {True: "significant", False: "other", None: "untested"}


def _interpolate_curve(arc: Arc, x: Any) -> Any:
    known = ~np.isnan(arc.smoothed)
    return np.interp(x, arc.position[known], arc.smoothed[known]) if known.any() else 0.0 * x


def _describe_marker(arc: Arc, marker: Marker, axis_suffix: str) -> PlotlySpec:
    point, x = marker.point, marker.stretch.compute_position(arc)
    y = float(_interpolate_curve(arc, x))
    location = shorten_chapter_name(marker.stretch.get_chapter(arc)) or f"{x:.0f}%"
    text = " ".join(marker.text.split())
    if point:
        location = f"{point.type}, {location}"
        text = text or f"“{truncate_text(point.get_quotation(arc).strip('“”"'), 36)}”"
    return {
        "number": marker.number,
        "x": x,
        "y": y,
        "panel": axis_suffix,
        "above": point.type == "peak"
        if point
        else bool(y >= _interpolate_curve(arc, arc.position).mean()),
        "kind": _KIND_BY_SIGNIFICANCE[point.significant] if point else "note",
        "key": escape_plotly_text(f"{truncate_text(text, _MAX_KEY_LENGTH)} ({location})"),
    }


def _find_data_range(arcs: Sequence[Arc], include_scores: bool) -> tuple[float, float]:
    series = [[arc.scores.scale.zero for arc in arcs], *(arc.smoothed for arc in arcs)]
    series += [limit for arc in arcs for limit in arc.band or ()]
    values = np.concatenate(series + [arcs[0].score] * include_scores)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    padding = 0.05 * (high - low) or 1
    return low - padding, high + padding


def _arrange_on_screen(specs: list[PlotlySpec]) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    targets, is_above = [spec["x"] / 100 for spec in specs], [spec["above"] for spec in specs]
    return arrange_markers(targets, is_above, _PITCH_PIXELS / _NOMINAL_WIDTH_PIXELS)


def _add_markers(
    figure: go.Figure, panels: dict[str, list[PlotlySpec]], data_range: tuple[float, float]
) -> None:
    """Add the markers of each panel, by axis suffix, and give all panels the same y range."""
    arrangements = {suffix: _arrange_on_screen(specs) for suffix, specs in panels.items()}
    row_counts = np.max([counts for *_, counts in arrangements.values()], axis=0)
    added_height = max(int(row_counts.sum()) - 2, 0) * _PITCH_PIXELS
    row_height = _PITCH_PIXELS / (_PANEL_HEIGHT_PIXELS + added_height)
    low, high = extend_range(*data_range, *row_counts * row_height)
    traces: list[PlotlySpec] = []
    for suffix, specs in panels.items():
        figure.layout[f"yaxis{suffix}"].range = [low, high]
        fractions, rows, _ = arrangements[suffix]
        x, inset = (100 * fractions).tolist(), (rows + 0.5) * row_height * (high - low)
        y = np.where([spec["above"] for spec in specs], high - inset, low + inset).tolist()
        common = {
            "type": "scatter",
            "meta": MARKER_META,
            "xaxis": f"x{suffix}",
            "yaxis": f"y{suffix}",
        }
        leaders = {
            "x": [value for i, spec in enumerate(specs) for value in (x[i], spec["x"], None)],
            "y": [value for i, spec in enumerate(specs) for value in (y[i], spec["y"], None)],
            "mode": "lines",
            "line": {"color": style.GRAY, "width": 0.8},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        traces += [common | leaders] * bool(specs)
        for kind, (name, symbol, fill, text_color) in _MARKER_STYLES.items():
            if indices := [i for i, spec in enumerate(specs) if spec["kind"] == kind]:
                outline = {"color": style.GRAY, "width": 1}
                labels = {
                    "x": [x[i] for i in indices],
                    "y": [y[i] for i in indices],
                    "name": name,
                    "showlegend": all(trace.get("name") != name for trace in traces),
                    "mode": "markers+text",
                    "cliponaxis": False,
                    "text": [str(specs[i]["number"]) for i in indices],
                    "textfont": {"color": text_color, "size": 11},
                    "marker": {"symbol": symbol, "size": 19, "color": fill, "line": outline},
                    "customdata": [f"marker {specs[i]['number']}" for i in indices],
                    "hovertext": [specs[i]["key"] for i in indices],
                    "hoverinfo": "text",
                }
                traces.append(common | labels)
    figure.add_traces(traces)
    figure.layout.meta = {
        "markers": [spec for specs in panels.values() for spec in specs],
        "data_range": list(data_range),
        "height": figure.layout.height,
    }
    figure.layout.height += added_height * len(panels)


def _build_matches_trace(arc: Arc, matches: SearchResult) -> PlotlySpec:
    """Matches within 0.1% of the book share one tick."""
    indices = np.unique((matches.position * 10).astype(int), return_index=True)[1]
    x = matches.position[indices]
    tick = {"color": style.NEGATIVE_COLOR, "width": 2}
    return {
        "type": "scatter",
        "x": x,
        "y": _interpolate_curve(arc, x),
        "name": "Search matches",
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 14, "color": style.NEGATIVE_COLOR, "line": tick},
        "customdata": [f"match {index}" for index in indices],
        "hovertext": [escape_plotly_text(matches.get_context(index)) for index in indices],
        "hoverinfo": "text",
    }


def _move_labels_to_legend(figure: go.Figure) -> None:
    """Name the shaded foreign passages in the legend, since markers take their labels' space."""
    if languages := dict.fromkeys(label.text for label in figure.layout.annotations):
        figure.layout.annotations = ()
        entry = {"type": "scatter", "x": [None], "y": [None], "mode": "none", "fill": "toself"}
        name = f"{', '.join(languages)} (not scored)"
        figure.add_trace(entry | {"fillcolor": figure.layout.shapes[0].fillcolor, "name": name})


def build_annotated_arc_figure(
    arc: Arc,
    others: Sequence[Arc] = (),
    markers: Sequence[Marker] = (),
    marked: Sequence[int] = (),
    matches: SearchResult | None = None,
) -> go.Figure:
    """`arc_figure` with numbered `markers`, and a tick on the curve for each of `matches`."""
    figure = arc_figure(arc, others, marked)
    if matches:
        figure.add_trace(_build_matches_trace(arc, matches))
    if markers:
        _move_labels_to_legend(figure)
        specs = [_describe_marker(arc, marker, "") for marker in markers]
        _add_markers(figure, {"": specs}, _find_data_range([arc, *others], include_scores=True))
    return figure


def build_stretch_figure(arc: Arc, stretch: Stretch, limit: int = 8) -> go.Figure:
    """Plot the `limit` largest positive and negative word contributions to `stretch`."""
    rows = select_top_contributions(stretch.list_contributions(arc), limit)
    titles = "Share of the passage's score", "What moves this passage"
    return build_bar_figure(rows, ("Up", "Down"), *titles, showlegend=False, height=420)


def build_parts_figure(arc: Arc, parts: Sequence[Arc], markers: Sequence[Marker]) -> go.Figure:
    """Stack `parts`, the arcs of consecutive parts of the book of `arc`, with its `markers`."""
    groups, start = [], 0
    for part in parts:
        end = start + len(part.weight)
        groups.append(
            [
                replace(marker, stretch=marker.stretch.clip_to(start, end))
                for marker in markers
                if start <= marker.stretch.midpoint < end
            ]
        )
        start = end
    end_chapters = ((part.book.chapters[0], part.book.chapters[-1]) for part in parts)
    names = [
        " to ".join(dict.fromkeys(shorten_chapter_name(c.name) for c in pair))
        for pair in end_chapters
    ]
    return build_panels_figure(arc.book.title or "Emotion arc", parts, names, groups)


def build_book_panels_figure(
    comparison: BookComparison, markers: Sequence[Sequence[Marker]]
) -> go.Figure:
    """Stack the compared books. `markers` has a list for each; numbers continue across panels."""
    numbers = itertools.count(1)
    groups = [[replace(marker, number=next(numbers)) for marker in group] for group in markers]
    return build_panels_figure("Arcs compared", comparison.arcs, comparison.names, groups)


def build_panels_figure(
    title: str, arcs: Sequence[Arc], names: Sequence[str], markers: Sequence[Sequence[Marker]] = ()
) -> go.Figure:
    """Stack one panel per arc, on a common y range. `markers` holds a list for each first panel."""
    traces: list[PlotlySpec] = []
    layout: PlotlySpec = {"annotations": [], "margin": {"l": 60, "r": 20, "t": 120, "b": 50}}
    count, specs = len(arcs), {}
    for index, (arc, name) in enumerate(zip(arcs, names, strict=True)):
        suffix, top_suffix = str(index + 1) * bool(index), str(count + index + 1)
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        panel = [
            *(style.build_band_traces(arc.position, *arc.band, "95% interval") if arc.band else ()),
            build_curve_trace(arc.position, arc.smoothed, arc.settings.dimension, style.COLORS[0]),
            build_zero_trace([arc]),
        ]
        traces += [trace | axes | ({"showlegend": False} if index else {}) for trace in panel]
        placeholders, narrative_axes = build_narrative_axes(arc.book)
        traces += [trace | axes | {"xaxis": f"x{top_suffix}"} for trace in placeholders]
        anchor = {"anchor": f"y{suffix}"}
        no_title = {"title": {"text": ""}} if index < count - 1 else {}
        layout[f"xaxis{suffix}"] = narrative_axes["xaxis"] | anchor | no_title
        if placeholders:
            overlay = {"overlaying": f"x{suffix}", "matches": f"x{suffix}"}
            layout[f"xaxis{top_suffix}"] = narrative_axes["xaxis2"] | anchor | overlay
        top = 1 - index / (count - 0.27)
        layout[f"yaxis{suffix}"] = style.build_axis(
            f"{arc.settings.dimension} ({arc.scores.scale.unit})",
            domain=[max(top - 0.73 / (count - 0.27), 0), top],
            anchor=f"x{suffix}",
        )
        heading = escape_plotly_text(f"({chr(ord('a') + index)}) {truncate_text(name, 60)}")
        layout["annotations"].append(
            {"text": heading, "name": style.PANEL_TITLE_NAME, "showarrow": False}
            | {"xref": f"x{suffix} domain", "x": 0, "xanchor": "left"}
            | {"yref": f"y{suffix} domain", "y": 1, "yanchor": "bottom", "yshift": 22}
            | {"font": {"size": 14, "weight": 600}}
        )
        panel_markers = markers[index] if index < len(markers) else ()
        specs[suffix] = [_describe_marker(arc, marker, suffix) for marker in panel_markers]
    subtitle = "; ".join(dict.fromkeys(arc.description for arc in arcs))
    figure = style.build_figure(traces, title, subtitle, height=120 + 340 * count, **layout)
    _add_markers(figure, specs, _find_data_range(arcs, include_scores=False))
    return figure
