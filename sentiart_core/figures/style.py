"""Shared colors, layout builders and text escaping for Plotly figures."""

import html
import re
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from sentiart_core.text_formatting import replace_control_characters, truncate_middle, truncate_text

# The Okabe-Ito palette, distinguishable under all common types of color blindness.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C6D31", "#7F7F7F")
POSITIVE_COLOR, NEGATIVE_COLOR = COLORS[:2]
GRAY = "#808080"
NO_OUTLINE = {"width": 0}
"""Marker `line` for variable-size markers, which Plotly outlines in white by default."""
PLOTLY_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d", "autoScale2d"],
}
MARKER_META, ZERO_LINE_META = "marker", "zero line"
"""Values of a trace's `meta` that mark it as annotation rather than data."""
PANEL_TITLE_NAME = "panel title"
"""The `name` of an annotation that is exported as the title of its panel."""

PlotlySpec = dict[str, Any]


def escape_plotly_text(text: str) -> str:
    """Escape `text` so that Plotly displays it literally instead of rendering HTML tags."""
    # Streamlit replaces placeholders such as #000001, anywhere in a figure, with theme colors.
    return html.escape(replace_control_characters(text), quote=False).replace("#0000", "&#35;0000")


def strip_plotly_markup(markup: object) -> str:
    """Convert Plotly's HTML `markup` to plain text."""
    return html.unescape(re.sub(r"<[^>]*>", "", str(markup or "").replace("<br>", "\n")))


def apply_opacity(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def get_series_color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def build_axis(title: str = "", **overrides: Any) -> PlotlySpec:
    defaults = {"zeroline": False, "showgrid": False, "showline": True, "automargin": True}
    ticks = {"linecolor": GRAY, "tickcolor": GRAY, "ticks": "outside"}
    ticks["gridcolor"] = apply_opacity(GRAY, 0.18)
    return {
        "title": {"text": escape_plotly_text(truncate_middle(title, 70)), "standoff": 8},
        **defaults,
        **ticks,
        **overrides,
    }


def build_row_axis(names: Sequence[str]) -> PlotlySpec:
    """Build a y-axis with `names` as tick labels at 0, 1, 2, ..., from top to bottom."""
    tick_labels = [escape_plotly_text(truncate_text(name, 36)) for name in names]
    ticks: PlotlySpec = {"tickvals": list(range(len(names))), "ticktext": tick_labels}
    return build_axis(**ticks, range=[len(names) - 0.4, -0.6])


def build_band_traces(
    x: Any, low: Any, high: Any, name: str, fill: str = apply_opacity(GRAY, 0.16)
) -> list[PlotlySpec]:
    """Build two traces that fill the area between `low` and `high`."""
    boundary_trace = {
        "type": "scatter",
        "x": x,
        "mode": "lines",
        "line": {"width": 0},
        "hoverinfo": "skip",
    }
    return [
        {
            **boundary_trace,
            "y": low,
            "name": f"{escape_plotly_text(name)}, lower limit",
            "showlegend": False,
        },
        {
            **boundary_trace,
            "y": high,
            "name": escape_plotly_text(name),
            "fill": "tonexty",
            "fillcolor": fill,
        },
    ]


def build_horizontal_line(y: float, dash: str = "solid") -> PlotlySpec:
    """Build a horizontal reference line at `y`, for `layout.shapes`."""
    line = {"color": GRAY, "width": 1, "dash": dash}
    span = {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    return {"type": "line", **span, "line": line, "layer": "below"}


def build_vertical_line(x: float, dash: str = "solid") -> PlotlySpec:
    """Build a vertical reference line at `x`, for `layout.shapes`."""
    return build_horizontal_line(0, dash) | {
        "xref": "x",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y1": 1,
    }


def build_ring_marker(size: int) -> PlotlySpec:
    """Build an open-circle marker for highlighting a point."""
    return {"symbol": "circle-open", "size": size, "color": GRAY, "line": {"width": 2}}


def build_vertical_span(x0: float, x1: float, fill: str) -> PlotlySpec:
    """Build a full-height rectangle from `x0` to `x1`, for `layout.shapes`."""
    span = {"yref": "paper", "y0": 0, "y1": 1, "x0": x0, "x1": x1}
    return {"type": "rect", **span, "fillcolor": fill, "line": {"width": 0}, "layer": "below"}


def build_figure(
    traces: Sequence[PlotlySpec], title: str, subtitle: str = "", **layout: Any
) -> go.Figure:
    """Build a figure with the default layout. `title` and `subtitle` are escaped.

    Use only features that `figures.export.matplotlib_traces` supports, so that export works.
    """
    heading = {
        "text": escape_plotly_text(title),
        "subtitle": {"text": escape_plotly_text(subtitle)},
        "x": 0,
        "xref": "paper",
    }
    heading |= {"y": 1, "yref": "container", "yanchor": "top", "pad": {"t": 18}}
    legend = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    legend["traceorder"] = "normal"
    defaults = {
        "template": "none",
        "title": heading,
        "legend": legend,
        "height": 440,
        "margin": {"l": 60, "r": 20, "t": 80 if subtitle else 50, "b": 50},
        "hovermode": "closest",
        "xaxis": build_axis(),
        "yaxis": build_axis(),
    }
    return go.Figure(list(traces), defaults | layout)
