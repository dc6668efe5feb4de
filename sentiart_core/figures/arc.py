"""Figures of an arc and of the word contributions to one segment's score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sentiart_core.figures import style
from sentiart_core.figures.bars import build_bar_figure, select_top_contributions
from sentiart_core.figures.narrative_axis import build_narrative_axes
from sentiart_core.figures.style import PlotlySpec, escape_plotly_text
from sentiart_core.scoring import Arc, pushes

WEBGL_POINT_THRESHOLD = 1500
"""Traces with more points than this are rendered with WebGL."""


def build_curve_trace(
    x: np.ndarray, y: np.ndarray, name: str, color: str, **overrides: Any
) -> PlotlySpec:
    """Build a clickable line trace. Plotly's click events need markers, even transparent ones."""
    return {
        "type": "scattergl" if len(x) > WEBGL_POINT_THRESHOLD else "scatter",
        "x": x,
        "y": y,
        "name": escape_plotly_text(name),
        "mode": "lines+markers",
        "line": {"color": color, "width": 2.5},
        "marker": {"size": 6, "color": color, "opacity": 0 if len(x) > 1 else 1},
        "customdata": np.arange(1, len(x) + 1).tolist(),
        "hovertemplate": "Segment %{customdata}: %{y:.2f}",
        **overrides,
    }


def build_ring_trace(
    x: np.ndarray, y: np.ndarray, segments: Sequence[int], name: str
) -> PlotlySpec:
    """Build a trace of open circles that highlight the points at the indices `segments`."""
    indices = np.array(segments)
    overrides = {
        "mode": "markers",
        "marker": style.build_ring_marker(15),
        "customdata": (indices + 1).tolist(),
    }
    return build_curve_trace(x[indices], y[indices], name, style.GRAY, **overrides)


def _split_at_foreign_gaps(arc: Arc) -> list[np.ndarray]:
    """Return the indices of the scored segments, split at each gap with a foreign passage."""
    scored = np.flatnonzero(~np.isnan(arc.score))
    foreign_counts = np.cumsum(np.append(0, arc.annotated_text.is_foreign))[arc.bounds]
    is_split = foreign_counts[scored[1:]] > foreign_counts[scored[:-1] + 1]
    return np.split(scored, np.flatnonzero(is_split) + 1)


def _build_foreign_passage_marks(arc: Arc) -> tuple[list[PlotlySpec], list[PlotlySpec]]:
    """Build a shaded span for each foreign passage, and language labels that do not overlap."""
    shapes, label_by_position = [], dict[float, str]()
    passages = arc.annotated_text.foreign_passages
    for passage in sorted(passages, key=lambda passage: passage.start - passage.end):
        x0, x1 = (100 * i / len(arc.annotated_text.tokens) for i in (passage.start, passage.end))
        x, half_width = (x0 + x1) / 2, max((x1 - x0) / 2, 0.1)
        fill = style.apply_opacity(style.COLORS[3], 0.2)
        shapes.append(style.build_vertical_span(x - half_width, x + half_width, fill))
        name = passage.language.name
        if all(
            abs(x - other_x) > 0.5 * len(name + other)
            for other_x, other in label_by_position.items()
        ):
            label_by_position[x] = name
    annotations = [
        {
            "text": name,
            "x": x,
            "xanchor": "left" if x < 4 else "right" if x > 96 else "center",
            "y": 1,
            "yref": "paper",
            "yanchor": "top",
            "showarrow": False,
            "font": {"size": 11},
        }
        for x, name in label_by_position.items()
    ]
    return shapes, annotations


def _build_volume_marks(arc: Arc) -> tuple[list[PlotlySpec], list[PlotlySpec]]:
    """Build a line at the start of each file of a book but the first, and their legend entry."""
    tokens, volumes = arc.annotated_text.tokens, arc.book.volumes[1:]
    starts = tokens.find_token_indices([volume.start for volume in volumes]) * 100 / len(tokens)
    shapes = [style.build_vertical_line(x, "dash") for x in starts.tolist()]
    entry = {"type": "scatter", "x": [None], "y": [None], "mode": "lines", "meta": "volumes"}
    return shapes, [entry | {"name": "Next file", "line": shape["line"]} for shape in shapes[:1]]


def build_zero_trace(arcs: Sequence[Arc]) -> PlotlySpec:
    """Build the zero line. Its caption is a legend entry, so that it cannot cover a curve."""
    zero = arcs[0].scores.scale.zero
    description = " or ".join(dict.fromkeys(arc.scores.scale.zero_name for arc in arcs))
    return {
        "type": "scatter",
        "x": [0, 100],
        "y": [zero, zero],
        "name": f"{zero:.3g} = {description}",
        "meta": style.ZERO_LINE_META,
        "mode": "lines",
        "line": {"color": style.GRAY, "width": 1},
        "hoverinfo": "skip",
    }


def arc_figure(arc: Arc, others: Sequence[Arc] = (), marked: Sequence[int] = ()) -> go.Figure:
    """Plot the smoothed curve, the raw segment scores and its 95% confidence band.

    `others` are arcs of other dimensions or scorers on the same segments. `marked` are the
    indices of segments to circle as peaks and dips on which the scorers agree.
    """
    x, scale, arcs = arc.position, arc.scores.scale, [arc, *others]
    axis_traces, layout = build_narrative_axes(arc.book)
    name = arc.get_legend_name(arcs)
    traces = []
    if arc.band is not None:
        low, high = arc.band
        band_name = "95% interval" + f" for {name}" * bool(others)
        for i, run in enumerate(_split_at_foreign_gaps(arc)):
            lower, upper = style.build_band_traces(x[run], low[run], high[run], band_name)
            traces += [lower, upper | {"showlegend": False} if i else upper]
    marker = {
        "size": 6 if len(arc) <= 300 else 3,
        "color": style.apply_opacity(style.POSITIVE_COLOR, 0.65),
    }
    traces.append(
        build_curve_trace(
            x, arc.score, "Single segments", style.POSITIVE_COLOR, mode="markers", marker=marker
        )
    )
    for i, series_arc in enumerate(arcs):
        traces.append(
            build_curve_trace(
                x, series_arc.smoothed, series_arc.get_legend_name(arcs), style.get_series_color(i)
            )
        )
    if len(marked):
        traces.append(build_ring_trace(x, arc.smoothed, marked, "All scorers agree"))
    axis_name = "Score" if others else name
    foreign_shapes, foreign_labels = _build_foreign_passage_marks(arc)
    volume_shapes, volume_traces = _build_volume_marks(arc)
    return style.build_figure(
        [*traces, build_zero_trace(arcs), *volume_traces, *axis_traces],
        arc.book.title or "Emotion arc",
        f"{name} · {arc.description} · coverage {arc.total_coverage:.1%}",
        yaxis=style.build_axis(f"{axis_name} ({scale.unit})"),
        shapes=foreign_shapes + volume_shapes,
        annotations=foreign_labels,
        height=470,
        **layout,
    )


def build_contributions_figure(arc: Arc, segment: int, limit: int = 8) -> go.Figure:
    """Plot the `limit` largest positive and negative word contributions to `segment`."""
    return build_bar_figure(
        select_top_contributions(pushes(arc, segment), limit),
        ("Up", "Down"),
        "Share of the segment's score",
        f"What moves segment {segment + 1}",
        showlegend=False,
        height=420,
    )
