"""Adapt a Plotly figure for rendering in the browser."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from sentiart_core.figures import GRAY, POSITIVE_COLOR, PlotlySpec

_TRANSPARENT = "rgba(0,0,0,0)"
_SCREEN_LAYOUT = {
    "paper_bgcolor": _TRANSPARENT,
    "plot_bgcolor": _TRANSPARENT,
    # style.css replaces this color with the theme's text color.
    "font": {"family": '"Source Sans", sans-serif', "size": 12, "color": "rgb(112, 112, 113)"},
    "hoverlabel": {"bgcolor": "#30353C", "bordercolor": GRAY, "font": {"color": "white"}},
    "modebar": {"bgcolor": _TRANSPARENT, "color": GRAY, "activecolor": POSITIVE_COLOR},
}


def _set_margins(layout: PlotlySpec) -> None:
    """Size the margins for the legend and y-axis tick labels; Plotly's automargin draws twice."""
    margin = layout["margin"]
    margin["b"] = max(margin["b"], 56)
    if layout.get("showlegend", True):
        margin["b"] = 98
        legend_offset = 62 / (layout["height"] - margin["t"] - margin["b"])
        layout["legend"] |= {"yref": "paper", "y": -legend_offset, "yanchor": "top"}
    max_tick_length = max(map(len, layout["yaxis"].get("ticktext", ())), default=0)
    margin["l"] = max(margin["l"], min(20 + 7 * max_tick_length, 130))


class ScreenFigure(go.Figure):
    """A figure that avoids a redraw when Streamlit has Plotly diff a new chart against its copy.

    Plotly redraws the whole figure if it has a template (as under Streamlit's chart theme), packed
    arrays or no `datarevision`.
    """

    def __init__(self, figure: go.Figure, clickable: bool, shapes: Sequence[PlotlySpec]) -> None:
        super().__init__(layout={"template": {}})
        layout = figure.layout.to_plotly_json() | _SCREEN_LAYOUT | {"datarevision": 0}
        layout.pop("template", None)
        layout.pop("meta", None)
        layout["shapes"] = [*layout.get("shapes", ()), *shapes]
        _set_margins(layout)
        layout |= {"clickmode": "event", "dragmode": "pan"} if clickable else {"clickmode": "none"}
        self._spec = {"data": [trace.to_plotly_json() for trace in figure.data], "layout": layout}

    def to_dict(self) -> dict[str, Any]:
        return self._spec
