"""Translation of Plotly traces, shapes and annotations to Matplotlib, for browserless export.

Supported: scatter (lines, markers, text, filled bands, error bars), bar, heatmap and violin
traces; line and rect shapes; annotations; side-by-side or stacked axes, and a top axis.
"""

import re
from collections import Counter
from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import blended_transform_factory

from sentiart_core.figures.style import GRAY, PlotlySpec, strip_plotly_markup

POINTS_PER_PIXEL = 0.6
_MAX_VECTOR_CELLS = 2000
POINT_LABEL_GID = "point-label"
_DASHES: PlotlySpec = {
    "solid": "-",
    "dash": (0, (4, 2)),
    "dot": (0, (1, 1.5)),
    "dashdot": (0, (5, 1.5, 1, 1.5)),
    "longdash": (0, (9, 2)),
    "longdashdot": (0, (9, 2, 1, 2, 1, 2)),
}
_SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "x": "X"}
_SYMBOLS |= {"cross": "P", "triangle-down": "v", "star": "*", "line-ns": "|"}


def parse_rgba(color: str) -> tuple[float, float, float, float]:
    if color.startswith("rgb"):
        red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", color))
        return red / 255, green / 255, blue / 255, alpha[0] if alpha else 1.0
    return colors.to_rgba(color)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _convert_values(values: Any) -> Any:
    """Convert `values` to a float array with NaN for gaps, or to a list of category names."""
    if any(isinstance(value, str) for value in values[:1]):
        return [strip_plotly_markup(value) for value in values]
    return np.array(values, float)


def _get_legend_label(trace: PlotlySpec) -> str:
    # Matplotlib omits legend labels that start with "_"; the leading space prevents that.
    return (
        " " + strip_plotly_markup(trace["name"])
        if trace.get("showlegend", True) and "name" in trace
        else ""
    )


def _build_colormap_arguments(spec: PlotlySpec, values: Any, prefix: str) -> PlotlySpec:
    """Return `cmap` and `norm` for a color scale; `prefix` is "c" for markers, "z" for heatmaps."""
    stops = [(position, parse_rgba(color)) for position, color in spec["colorscale"]]
    low, high = np.nanmin(values), np.nanmax(values)
    if (middle := spec.get(f"{prefix}mid")) is not None:
        half_range = max(high - middle, middle - low)
        low, high = middle - half_range, middle + half_range
    norm = colors.Normalize(spec.get(f"{prefix}min", low), spec.get(f"{prefix}max", high))
    return {"cmap": colors.LinearSegmentedColormap.from_list("", stops), "norm": norm}


def _draw_colorbar(ax: Axes, mappable: Any, spec: PlotlySpec, show_by_default: bool) -> None:
    if spec.get("showscale", show_by_default):
        title = spec.get("colorbar", {}).get("title", {}).get("text")
        ax.figure.colorbar(mappable, ax=ax, label=strip_plotly_markup(title), fraction=0.04)


def _draw_markers(ax: Axes, trace: PlotlySpec, x: Any, y: Any, label: str) -> None:
    marker = trace.get("marker", {})
    color, symbol = marker.get("color", GRAY), marker.get("symbol", "circle")
    style_arguments: PlotlySpec = {"linewidths": 0.8 if symbol.startswith("line") else 0}
    if not _is_list(color):
        style_arguments["color"] = parse_rgba(color)
    elif "colorscale" in marker:
        style_arguments |= {
            "c": np.array(color, float),
            **_build_colormap_arguments(marker, np.array(color, float), "c"),
        }
    else:
        style_arguments["color"] = [parse_rgba(item) for item in color]
    if symbol.endswith("-open") and not symbol.startswith("line"):
        style_arguments = {
            "facecolors": "none",
            "edgecolors": style_arguments.get("color", "black"),
            "linewidths": 0.9,
        }
    mappable = ax.scatter(
        x,
        y,
        s=(np.array(marker.get("size", 6), float) * POINTS_PER_PIXEL) ** 2,
        marker=_SYMBOLS[symbol.removesuffix("-open")],
        alpha=marker.get("opacity", trace.get("opacity")),
        label=label,
        zorder=2.5,
        **style_arguments,
    )
    _draw_colorbar(ax, mappable, marker, show_by_default=False)


def _draw_point_labels(ax: Axes, trace: PlotlySpec, x: Any, y: Any) -> None:
    font, positions = trace.get("textfont", {}), trace.get("textposition", "middle center")
    for i, label in enumerate(trace.get("text", ())):
        row, column = (positions[i] if _is_list(positions) else positions).split()
        horizontal = {"left": (-3, "right"), "center": (0, "center"), "right": (3, "left")}[column]
        vertical = {"top": (2, "bottom"), "middle": (0, "center"), "bottom": (-2, "top")}[row]
        ax.annotate(
            strip_plotly_markup(label),
            (x[i], y[i]),
            (horizontal[0], vertical[0]),
            textcoords="offset points",
            ha=horizontal[1],
            va=vertical[1],
            color=parse_rgba(font["color"]) if isinstance(font.get("color"), str) else "black",
            fontsize="x-small",
            gid=POINT_LABEL_GID,
            in_layout=False,
        )


def _draw_error_bars(ax: Axes, trace: PlotlySpec, x: Any, y: Any) -> None:
    for axis_name in "xy":
        if (error := trace.get(f"error_{axis_name}")) and "array" in error:
            sizes = np.array([error.get("arrayminus", error["array"]), error["array"]], float)
            error_arguments: PlotlySpec = {f"{axis_name}err": sizes.clip(0)}
            ax.errorbar(x, y, fmt="none", ecolor=GRAY, elinewidth=0.8, capsize=2, **error_arguments)


def _draw_scatter(
    ax: Axes, trace: PlotlySpec, previous_traces: list[PlotlySpec], layout: PlotlySpec
) -> None:
    x, y = _convert_values(trace["x"]), _convert_values(trace["y"])
    mode, line, label = trace.get("mode", "lines"), trace.get("line", {}), _get_legend_label(trace)
    if fill := trace.get("fill"):
        style_arguments: PlotlySpec = {
            "facecolor": parse_rgba(trace["fillcolor"]),
            "linewidth": 0,
            "label": label,
        }
        if fill == "toself":
            ax.fill(x, y, **style_arguments)
        else:
            ax.fill_between(
                x,
                _convert_values(previous_traces[-1]["y"]) if fill == "tonexty" else 0,
                y,
                **style_arguments,
            )
        label = ""
    if "lines" in mode and line.get("width", 2):
        ax.plot(
            x,
            y,
            color=parse_rgba(line.get("color", GRAY)),
            alpha=trace.get("opacity"),
            linewidth=line.get("width", 2) * POINTS_PER_PIXEL,
            linestyle=_DASHES[line.get("dash", "solid")],
            label=label,
            zorder=3,
        )
        label = ""
    if "markers" in mode and trace.get("marker", {}).get("opacity") != 0:
        _draw_markers(ax, trace, x, y, label)
    if "text" in mode:
        _draw_point_labels(ax, trace, x, y)
    _draw_error_bars(ax, trace, x, y)


def _draw_bars(
    ax: Axes, trace: PlotlySpec, previous_traces: list[PlotlySpec], layout: PlotlySpec
) -> None:
    is_horizontal = trace.get("orientation") == "h"
    positions, lengths = (
        _convert_values(trace[axis_name]) for axis_name in ("yx" if is_horizontal else "xy")
    )
    category_axis = ax.yaxis if is_horizontal else ax.xaxis
    category_axis.update_units(positions)
    positions = np.array(category_axis.convert_units(positions), float)
    width = trace.get("width", 0.8)
    if layout.get("barmode", "group") == "group":
        width /= layout["bars"][trace.get("xaxis", "x")]
        positions += (Counter(item["type"] for item in previous_traces)["bar"] + 0.5) * width - 0.4
    marker = trace.get("marker", {})
    color = marker.get("color", GRAY)
    bars = (ax.barh if is_horizontal else ax.bar)(
        positions,
        lengths,
        width,
        color=[parse_rgba(item) for item in color] if _is_list(color) else parse_rgba(color),
        label=_get_legend_label(trace),
    )
    if "text" in trace:
        ax.bar_label(
            bars, [strip_plotly_markup(item) for item in trace["text"]], padding=2, fontsize="small"
        )
    _draw_error_bars(ax, trace, *((lengths, positions) if is_horizontal else (positions, lengths)))


def _draw_heatmap(
    ax: Axes, trace: PlotlySpec, previous_traces: list[PlotlySpec], layout: PlotlySpec
) -> None:
    z = np.array(trace["z"], float)
    colormap_arguments = _build_colormap_arguments(trace, z, "z")
    mesh = ax.pcolormesh(
        np.arange(z.shape[1] + 1) - 0.5,
        np.arange(len(z) + 1) - 0.5,
        z,
        rasterized=z.size > _MAX_VECTOR_CELLS,
        **colormap_arguments,
    )
    if "tickvals" not in layout["yaxis"]:  # hundreds of ticks are slow, even if replaced later
        ax.set_xticks(range(z.shape[1]), [strip_plotly_markup(name) for name in trace["x"]])
        ax.set_yticks(range(len(z)), [strip_plotly_markup(name) for name in trace["y"]])
    if "text" in trace:
        for (row, column), value in np.ndenumerate(z):
            is_dark = np.isfinite(value) and np.mean(mesh.to_rgba(np.array([value]))[0][:3]) < 0.5
            label, text_color = (
                strip_plotly_markup(trace["text"][row][column]),
                "white" if is_dark else "black",
            )
            ax.text(
                column, row, label, ha="center", va="center", color=text_color, fontsize="small"
            )
    _draw_colorbar(ax, mesh, trace, show_by_default=True)


def _draw_violin(
    ax: Axes, trace: PlotlySpec, previous_traces: list[PlotlySpec], layout: PlotlySpec
) -> None:
    """Draw one violin per trace at the next x position, with the trace name as its tick label."""
    parts: Any = ax.violinplot(
        [_convert_values(trace["y"])], [len(previous_traces)], widths=0.8, showmeans=True
    )
    color = parse_rgba(trace.get("line", {}).get("color", GRAY))
    for part in (*parts.pop("bodies"), *parts.values()):
        part.set(color=color, linewidth=0.8)
    ax.set_xticks(
        range(len(previous_traces) + 1),
        [strip_plotly_markup(item["name"]) for item in (*previous_traces, trace)],
    )


TRACE_RENDERERS = {
    "scatter": _draw_scatter,
    "scattergl": _draw_scatter,
    "bar": _draw_bars,
    "heatmap": _draw_heatmap,
    "violin": _draw_violin,
}


def _build_transform(ax: Axes, spec: PlotlySpec) -> Any:
    x, y = (
        ax.transAxes if spec.get(ref, "").endswith(("paper", "domain")) else ax.transData
        for ref in ("xref", "yref")
    )
    return blended_transform_factory(x, y)


def draw_shape(ax: Axes, spec: PlotlySpec) -> None:
    line, transform = spec.get("line", {}), _build_transform(ax, spec)
    x0, x1, y0, y1 = (spec[corner] for corner in ("x0", "x1", "y0", "y1"))
    style_arguments = {
        "linewidth": line.get("width", 2) * POINTS_PER_PIXEL,
        "linestyle": _DASHES[line.get("dash", "solid")],
        "transform": transform,
    }
    color = parse_rgba(line.get("color", GRAY))
    if spec["type"] == "line":
        ax.plot([x0, x1], [y0, y1], color=color, zorder=1.5, **style_arguments)
    else:
        fill = parse_rgba(spec["fillcolor"]) if "fillcolor" in spec else "none"
        zorder = 0.5 if spec.get("layer") == "below" else 4
        rectangle = Rectangle(
            (x0, y0), x1 - x0, y1 - y0, fc=fill, ec=color, zorder=zorder, **style_arguments
        )
        ax.add_artist(rectangle)


def draw_annotation(ax: Axes, spec: PlotlySpec) -> None:
    has_arrow = spec.get("showarrow", True)
    offset = (spec.get("ax", 0), -spec.get("ay", -30)) if has_arrow else (0, spec.get("yshift", 0))
    ax.annotate(
        strip_plotly_markup(spec["text"]),
        (spec["x"], spec["y"]),
        (offset[0] * POINTS_PER_PIXEL, offset[1] * POINTS_PER_PIXEL),
        xycoords=_build_transform(ax, spec),
        textcoords="offset points",
        ha=spec.get("xanchor", "center"),
        va=spec.get("yanchor", "center").replace("middle", "center"),
        color=parse_rgba(spec.get("font", {}).get("color", "black")),
        fontsize="small",
        arrowprops={"arrowstyle": "-", "color": GRAY, "linewidth": 0.6} if has_arrow else None,
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1} if has_arrow else None,
        annotation_clip=False,
        zorder=5,
    )
