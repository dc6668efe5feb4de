"""Figures of the ending analysis of a corpus."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sentiart_core.analysis.corpus import SplitCurve
from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT
from sentiart_core.figures import style
from sentiart_core.figures.style import PlotlySpec, escape_plotly_text
from sentiart_core.text_formatting import truncate_text


def build_line_trace(
    x: pd.Series, y: pd.Series, name: str, color: str, **overrides: object
) -> PlotlySpec:
    line = {"type": "scatter", "mode": "lines", "x": x.to_numpy(), "y": y.to_numpy()}
    return {
        **line,
        "name": escape_plotly_text(name),
        "line": {"color": color, "width": 2.5},
        **overrides,
    }


def _build_baseline_trace(f1: float, name: str, dash: str, color: str = style.GRAY) -> PlotlySpec:
    line = build_line_trace(pd.Series([0, 100]), pd.Series([f1, f1]), name, color)
    return line | {"line": {"color": color, "width": 1.2, "dash": dash}}


def _build_f1_trace(curve: SplitCurve, name: str, color: str) -> PlotlySpec:
    hover_template = "Final section of %{customdata}: F1 %{y:.2f}"
    table = curve.table
    overrides = {"customdata": table.final_segments.tolist(), "hovertemplate": hover_template}
    return build_line_trace(table.main_percent, table.f1, name, color, **overrides)


def _build_peak_trace(curves: list[SplitCurve], name: str) -> PlotlySpec:
    x, y = ([curve.best[column] for curve in curves] for column in ("main_percent", "f1"))
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "marker": style.build_ring_marker(12),
    }


def _build_split_layout() -> PlotlySpec:
    return {
        "xaxis": style.build_axis("Segments in the main section (%)", range=[0, 101]),
        "yaxis": style.build_axis("Macro F1"),
        "height": 500,
    }


def build_split_figure(curve: SplitCurve, description: str) -> go.Figure:
    """Plot macro F1 against the length of the main section (the endings paper's Figure 1)."""
    table, final_segment_count = curve.table, int(curve.best.final_segments)
    traces = [
        *style.build_band_traces(table.main_percent, table.low, table.high, "95% interval"),
        _build_f1_trace(curve, "Final section (set 3)", style.POSITIVE_COLOR),
        _build_baseline_trace(0.5, "Guessing", "dash"),
        _build_baseline_trace(curve.baseline, "Always the commoner ending", "dot"),
        _build_peak_trace(
            [curve], f"Highest: last {final_segment_count} of {PROFILE_SEGMENT_COUNT}"
        ),
    ]
    subtitle = f"{curve.book_count} books, {curve.happy_count} happy · {description}"
    return style.build_figure(
        traces, "Where does the ending begin?", subtitle, **_build_split_layout()
    )


def build_periods_figure(curves: dict[str, SplitCurve], description: str) -> go.Figure:
    """Plot F1 by period (the endings paper's Figure 2). Each SVM is trained on one period."""
    traces = [
        _build_f1_trace(
            curve,
            f"{name} ({curve.book_count} books, baseline {curve.baseline:.2f})",
            style.get_series_color(i),
        )
        for i, (name, curve) in enumerate(curves.items())
    ]
    traces += [
        _build_baseline_trace(0.5, "Guessing", "longdash"),
        _build_peak_trace(list(curves.values()), "Highest"),
    ]
    subtitle = f"Final section (set 3) · {description} · baseline: always the commoner ending"
    return style.build_figure(
        traces, "Detecting happy endings, by period", subtitle, **_build_split_layout()
    )


def build_group_axis(table: pd.DataFrame) -> PlotlySpec:
    """Build an x-axis with the `group` and `books` of each row of `table` at 0, 1, 2, ..."""
    separator = "<br>" if len(table) <= 6 else " "
    names = [
        f"{escape_plotly_text(truncate_text(group, 30))}{separator}(n = {book_count})"
        for group, book_count in zip(table.group, table.books, strict=True)
    ]
    return style.build_axis(
        tickvals=list(range(len(names))), ticktext=names, range=[-0.6, len(names) - 0.4]
    )


def build_shares_figure(shares: pd.DataFrame, column: str | None) -> go.Figure:
    """Plot each group's predicted share of happy endings, and the labelled share if available."""
    series = [("model", "Judged by the ending model, all books")]
    series += [("labelled", "As labelled, labelled books only")] * bool(shares.labelled.any())
    traces = []
    for i, (column_prefix, name) in enumerate(series):
        share, low, high = (
            shares[f"{column_prefix}_{column_suffix}"].to_numpy()
            for column_suffix in ("share", "low", "high")
        )
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": np.arange(len(shares)) + (i - (len(series) - 1) / 2) * 0.22,
                "y": share,
                "error_y": {"array": high - share, "arrayminus": share - low, "thickness": 1},
                "marker": {"color": style.get_series_color(i), "size": 11},
                "hovertext": [escape_plotly_text(group) for group in shares.group],
                "hovertemplate": "%{hovertext}: %{y:.0%}<extra></extra>",
            }
        )
    return style.build_figure(
        traces,
        "Happy endings" + f" by {column}" * bool(column),
        f"{shares.books.sum():,} books · 95% intervals, which leave out the model's own errors",
        xaxis=build_group_axis(shares),
        yaxis=style.build_axis(
            "Share of happy endings", range=[-0.06, 1.06], tickformat=".0%", showgrid=True
        ),
        showlegend=True,
        height=470,
    )
