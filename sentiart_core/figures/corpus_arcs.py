"""Figures of the arcs of a corpus: the heat map, group means, and each measure by group."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sentiart_core.analysis.corpus import (
    ARC_WINDOW,
    EFFECT_SYMBOLS,
    CorpusArcs,
    GroupComparison,
)
from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT
from sentiart_core.figures import style
from sentiart_core.figures.corpus import build_group_axis, build_line_trace
from sentiart_core.figures.narrative_axis import build_narrative_axes
from sentiart_core.figures.style import PlotlySpec, escape_plotly_text
from sentiart_core.scoring import EMOTIONS
from sentiart_core.stats import format_p_value
from sentiart_core.text_formatting import truncate_text

_MAX_BANDS = 4
_MAX_PRINTED_LABELS, _MAX_SCREEN_LABELS, _ROW_PIXELS = 40, 300, 14
_POSITIONS = (np.arange(PROFILE_SEGMENT_COUNT) + 0.5) * 100 / PROFILE_SEGMENT_COUNT
_SMOOTHING = f"{PROFILE_SEGMENT_COUNT} segments · moving average of {ARC_WINDOW}"


def _describe_books(books: pd.DataFrame) -> list[str]:
    return [
        escape_plotly_text(
            " · ".join(truncate_text(str(part), 60) for part in parts if pd.notna(part) and part)
        )
        for parts in zip(books.title, books.author, books.year, strict=True)
    ]


def _insert_group_headings(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with a row that has only a `group` before each run of equal groups."""
    starts = np.flatnonzero(table.group != table.group.shift())
    headings = pd.DataFrame({"group": table.group.array[starts]}, starts - 0.5)
    rows = pd.concat([table.reset_index(drop=True), headings])
    return rows.sort_index().reset_index(drop=True)


def build_heatmap_figure(
    arcs: CorpusArcs, table: pd.DataFrame, order: str, is_interactive: bool = False
) -> go.Figure:
    """Plot `table`, the result of `CorpusArcs.build_curve_table`, with a row for each book.

    If `is_interactive`, rows keep a legible height, and each has an invisible bar whose
    `customdata` is the file name, since Plotly cannot select the cells of a heat map.
    """
    has_headings = order == "group" and 1 < table.group.nunique() <= _MAX_PRINTED_LABELS
    rows = _insert_group_headings(table) if has_headings else table.reset_index(drop=True)
    values, books = rows.iloc[:, -PROFILE_SEGMENT_COUNT:].to_numpy(), rows.dropna(subset="file")
    low, high = np.nanquantile(values, [0.01, 0.99])
    if (unit := table.unit.iloc[0]) == arcs.get_unit(standardize=True):
        low, high = -max(-low, high), max(-low, high)
    labels = {
        row: f"<b>{escape_plotly_text(truncate_text(name or 'In no group', 20))}</b>"
        for row, name in rows.group[rows.file.isna()].items()
    }
    step = -(-len(rows) // (_MAX_SCREEN_LABELS if is_interactive else _MAX_PRINTED_LABELS))
    if step == 1 or not has_headings:
        titles = books.title[::step].items()
        labels |= {row: escape_plotly_text(truncate_text(title, 22)) for row, title in titles}
    low_color, high_color = style.NEGATIVE_COLOR, style.POSITIVE_COLOR
    if arcs.settings.labels in (*EMOTIONS, "arousal"):  # an intensity is shown in the warm color
        low_color, high_color = high_color, low_color
    scale_title = escape_plotly_text(f"{arcs.dimension} ({unit})") * (not is_interactive)
    heatmap = {
        "type": "heatmap",
        "x": list(range(PROFILE_SEGMENT_COUNT)),
        "y": list(range(len(rows))),
        "z": values.round(4).tolist() if is_interactive else values,
        "zmin": low,
        "zmax": high,
        "colorscale": [[0, low_color], [0.5, "#F7F7F7"], [1, high_color]],
        "colorbar": {
            "title": {"text": scale_title, "side": "right"},
            **{"thickness": 10, "lenmode": "pixels", "len": 220, "y": 1, "yanchor": "top"},
            **{"outlinewidth": 0, "ypad": 0, "xpad": 4},
        },
        "hoverinfo": "skip",
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": -0.5,
        "x": [PROFILE_SEGMENT_COUNT] * len(books),
        "y": books.index.tolist(),
        "width": 1,
        "marker": {"color": "rgba(0,0,0,0)", "line": style.NO_OUTLINE},
        "customdata": books.file.tolist(),
        "hovertext": _describe_books(books),
        "hoverinfo": "text",
    }
    percentages = np.arange(0, 101, 25)
    return style.build_figure(
        [heatmap, *[bars] * is_interactive],
        f"{arcs.dimension} in {len(table):,} book{'s' * (len(table) != 1)}",
        f"{arcs.description} · {_SMOOTHING} · {unit} · sorted by {order}"
        + f" · 1 title in {step} shown" * (step > 1 and not has_headings),
        xaxis=build_narrative_axes()[1]["xaxis"]
        | {
            "range": [-0.5, PROFILE_SEGMENT_COUNT - 0.5],
            "tickvals": (percentages * PROFILE_SEGMENT_COUNT / 100 - 0.5).tolist(),
            "ticktext": list(map(str, percentages)),
            "fixedrange": True,
        },
        yaxis=style.build_axis(
            tickvals=list(labels),
            ticktext=list(labels.values()),
            tickfont={"size": 11},
            ticks="",
            range=[len(rows) - 0.5, -0.5],
            showline=False,
            fixedrange=True,
        ),
        showlegend=False,
        height=max(140 + _ROW_PIXELS * min(len(rows), _MAX_SCREEN_LABELS), 380),
    )


def _build_curves_figure(
    traces: list[PlotlySpec], title: str, subtitle: str, axis_title: str
) -> go.Figure:
    return style.build_figure(
        traces,
        title,
        subtitle,
        **build_narrative_axes()[1],
        yaxis=style.build_axis(axis_title, showgrid=True),
        showlegend=True,
        height=470,
    )


def build_mean_arcs_figure(arcs: CorpusArcs, table: pd.DataFrame, column: str | None) -> go.Figure:
    """Plot `table`, the result of `CorpusArcs.compute_mean_arcs`."""
    bands, lines, show_bands = [], [], table.group.nunique() <= _MAX_BANDS
    for i, (name, arc) in enumerate(table.groupby("group", sort=False)):
        color = style.get_series_color(i)
        band_traces = style.build_band_traces(
            _POSITIONS, arc.low, arc.high, f"{name}, 95%", style.apply_opacity(color, 0.1)
        )
        bands += [trace | {"showlegend": False} for trace in band_traces]
        label = f"{truncate_text(str(name), 40)} (n = {arc.books.iloc[0]})"
        lines.append(build_line_trace(pd.Series(_POSITIONS), arc["mean"], label, color))
    return _build_curves_figure(
        [*bands * show_bands, *lines],
        f"Mean arc of {arcs.dimension}" + f" by {column}" * bool(column),
        f"{arcs.description} · {_SMOOTHING} · each author counts once"
        + " · 95% limits" * show_bands,
        f"{arcs.dimension} ({table.unit.iloc[0]})",
    )


def build_nearest_figure(arcs: CorpusArcs, nearest: pd.DataFrame, count: int = 3) -> go.Figure:
    """Plot a book's standardized arc with those of the first `count` books of `nearest`."""
    books = pd.concat([arcs.books[arcs.books.file == nearest.nearest_to.iloc[0]], nearest[:count]])
    curves = arcs.compute_curves(standardize=True)[arcs.books.index.get_indexer(books.index)]
    traces = []
    for i, (title, r, curve) in enumerate(zip(books.title, books.r, curves, strict=True)):
        label, color = truncate_text(title, 36) + f" (r = {r:.2f})" * (i > 0), style.COLORS[i]
        line = {"color": color, "width": 1.3 if i else 3}
        traces.append(
            build_line_trace(pd.Series(_POSITIONS), pd.Series(curve), label, color, line=line)
        )
    return _build_curves_figure(
        traces,
        f"Arcs nearest to {truncate_text(books.title.iloc[0], 60)}",
        f"{arcs.description} · {_SMOOTHING}",
        f"{arcs.dimension} ({arcs.get_unit(standardize=True)})",
    )


def _build_trend_traces(comparison: GroupComparison, measure: str) -> list[PlotlySpec]:
    means = comparison.get_unit_means(measure).iloc[:, 0]
    years = means.index.get_level_values("x").to_numpy()
    x = pd.Series([years.min(), years.max()])
    y = pd.Series(np.polyval(np.polyfit(years, means, 1), x))
    return [build_line_trace(x, y, f"Trend over {comparison.unit_name}s", style.POSITIVE_COLOR)]


def _build_mean_traces(comparison: GroupComparison, means: pd.DataFrame) -> list[PlotlySpec]:
    mean, margin = means["mean"].to_numpy(), (means.high - means["mean"]).to_numpy()
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"Mean over {comparison.unit_name}s, 95% interval",
            "x": np.arange(len(means)) + 0.2,
            "y": mean,
            "error_y": {"array": margin, "thickness": 1.5},
            "marker": {"color": style.POSITIVE_COLOR, "size": 10, "symbol": "diamond"},
            "hovertemplate": "%{y:.3f}<extra></extra>",
        }
    ]


def build_measure_figure(comparison: GroupComparison, measure: str) -> go.Figure:
    """Plot each book's level, variability or ending, with the group means or the trend."""
    arcs, effect = comparison.arcs, comparison.effects[measure]
    if comparison.is_trend:
        x, x_axis = arcs.books.year.to_numpy(float), style.build_axis("Year")
        traces = _build_trend_traces(comparison, measure)
    else:
        means = comparison.group_means.query("measure == @measure")
        jitter = np.random.default_rng(0).uniform(-0.25, 0.05, len(arcs.books))
        x = pd.Index(means.group).get_indexer(comparison.group_names) + jitter
        x_axis, traces = build_group_axis(means), _build_mean_traces(comparison, means)
    points = {
        "type": "scatter",
        "mode": "markers",
        "name": "Books",
        "x": x,
        "y": arcs.measures[measure].to_numpy(),
        "marker": {"color": style.apply_opacity(style.GRAY, 0.6), "size": 6, "symbol": "circle"},
        "hovertext": _describe_books(arcs.books),
        "hovertemplate": "%{hovertext}: %{y:.3f}<extra></extra>",
    }
    return style.build_figure(
        [points, *traces],
        f"{measure.capitalize()} of {arcs.dimension} by {comparison.column}",
        f"{arcs.description} · {EFFECT_SYMBOLS[effect.type]} = {effect.size:z.2f}, adjusted "
        + format_p_value(comparison.adjusted_p_values[measure]),
        xaxis=x_axis,
        yaxis=style.build_axis(f"{measure.capitalize()} ({arcs.get_unit()})", showgrid=True),
        showlegend=True,
        height=470,
    )
