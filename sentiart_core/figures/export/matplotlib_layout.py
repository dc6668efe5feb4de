"""Translation of a Plotly layout to a Matplotlib figure: subplots, axes, title and legend."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from textwrap import fill
from threading import Lock
from typing import Any

import matplotlib
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from sentiart_core import __version__
from sentiart_core.figures.export import matplotlib_traces
from sentiart_core.figures.export.formats import FigureSize
from sentiart_core.figures.export.matplotlib_markers import MarkerPainter
from sentiart_core.figures.style import (
    GRAY,
    MARKER_META,
    PANEL_TITLE_NAME,
    PlotlySpec,
    strip_plotly_markup,
)

_MIN_PANEL_EMS = 12
_RENDER_LOCK = Lock()  # Matplotlib's rcParams and font cache are process-global
_RC_PARAMS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sentiart",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
}


def _get_axis_spec(layout: PlotlySpec, ref: str) -> PlotlySpec:
    return layout.get(f"{ref[0]}axis{ref[1:]}", {})


def _create_panels(
    mpl_figure: Figure, traces: list[PlotlySpec], layout: PlotlySpec
) -> dict[tuple[str, str], Axes]:
    """Create an Axes for each pair of Plotly axes, on a grid derived from their domains."""
    pairs = list(dict.fromkeys((t.get("xaxis", "x"), t.get("yaxis", "y")) for t in traces))
    pairs = pairs or [("x", "y")]
    x, y = (
        [tuple(_get_axis_spec(layout, pair[i]).get("domain", (0, 1))) for pair in pairs]
        for i in (0, 1)
    )
    columns, rows = sorted(set(x)), sorted(set(y), reverse=True)
    grid = mpl_figure.add_gridspec(
        len(rows),
        len(columns),
        width_ratios=[high - low for low, high in columns],
        height_ratios=[high - low for low, high in rows],
    )
    return {
        pair: mpl_figure.add_subplot(grid[rows.index(y[i]), columns.index(x[i])])
        for i, pair in enumerate(pairs)
    }


def _configure_axis(ax: Axes, axis_name: str, spec: PlotlySpec, wrap_width: int) -> None:
    axis, set_limits = (ax.xaxis, ax.set_xlim) if axis_name == "x" else (ax.yaxis, ax.set_ylim)
    axis.set_label_text(fill(strip_plotly_markup(spec.get("title", {}).get("text")), wrap_width))
    if spec.get("type") == "log":
        ax.set(**{f"{axis_name}scale": "log"})
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    if "tickvals" in spec:
        labels = [
            strip_plotly_markup(str(label)) for label in spec.get("ticktext") or spec["tickvals"]
        ]
        axis.set_ticks(spec["tickvals"], labels)
    elif spec.get("tickformat", "").endswith("%"):
        axis.set_major_formatter("{x:.0%}")
    if "range" in spec and spec.get("type") != "log":
        set_limits(*spec["range"])
    elif spec.get("autorange") == "reversed":
        axis.set_inverted(True)
    if not spec.get("showticklabels", True) or not spec.get("visible", True):
        axis.set_ticks([])
    if spec.get("showgrid"):
        axis.grid(color=GRAY, alpha=0.2, linewidth=0.5)


def _add_top_axis(ax: Axes, spec: PlotlySpec) -> Any:
    top_axis = ax.secondary_xaxis("top")
    top_axis.set_ticks(spec["tickvals"], [strip_plotly_markup(label) for label in spec["ticktext"]])
    top_axis.tick_params(labelsize="x-small", length=2, color=GRAY)
    top_axis.spines["top"].set_visible(False)
    for position in spec["tickvals"] if spec.get("showgrid") else ():
        ax.axvline(position, color=GRAY, alpha=0.25, linewidth=0.4, zorder=0)
    return top_axis


def _hide_overlapping_ticks(top_axis: Any) -> None:
    """Clear each chapter tick label that overlaps the previous visible label."""
    labels, right_edge = [], float("-inf")
    for label in top_axis.get_xticklabels():
        box = label.get_window_extent()
        labels.append(label.get_text() if box.x0 > right_edge + box.height / 2 else "")
        right_edge = box.x1 if labels[-1] else right_edge
    top_axis.set_ticks(top_axis.get_xticks(), labels)


def _rotate_overlapping_ticks(ax: Axes) -> None:
    """Rotate the x-axis tick labels by 40° if any of them overlap."""
    boxes = [label.get_window_extent() for label in ax.get_xticklabels() if label.get_text()]
    if any(left.x1 > right.x0 > left.x0 for left, right in pairwise(boxes)):
        for label in ax.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")


def _remove_overlapping_labels(ax: Axes) -> None:
    """Remove point labels that are clipped, or overlap an annotation or an earlier label."""
    occupied_boxes = [label.get_window_extent() for label in ax.texts if not label.get_gid()]
    for label in [
        label for label in ax.texts if label.get_gid() == matplotlib_traces.POINT_LABEL_GID
    ]:
        box = label.get_window_extent()
        label.set(gid=None)
        if box.count_overlaps(occupied_boxes) or box.x0 < 0 or box.x1 > ax.figure.bbox.x1:
            label.remove()
        else:
            occupied_boxes.append(box)


def _draw_titles(mpl_figure: Figure, layout: PlotlySpec, font_size: float) -> float:
    """Draw the title and subtitle, wrapped to the figure width. Return their lower edge."""
    width, height = mpl_figure.get_size_inches() * 72
    title, top = layout.get("title", {}), 1 - 4 / height
    lines = (
        (title.get("text"), 1.2, "bold"),
        (title.get("subtitle", {}).get("text"), 0.85, "normal"),
    )
    for markup, font_scale, weight in lines:
        if markup:
            text_artist = mpl_figure.text(
                4 / width, top, "", size=font_size * font_scale, weight=weight, va="top"
            )
            plain_text = re.sub(
                r" ([=<]) ", "\xa0\\1\xa0", strip_plotly_markup(markup)
            )  # "n = 106" stays on one line
            for wrap_width in range(int(width / font_size / font_scale / 0.45), 5, -2):
                text_artist.set_text(fill(plain_text, wrap_width, max_lines=5, placeholder=" …"))
                if text_artist.get_window_extent().x1 < mpl_figure.bbox.width - 4:
                    break
            top -= text_artist.get_window_extent().height / mpl_figure.bbox.height + 3 / height
    return top


def _draw_legend(mpl_figure: Figure, panels: list[Axes], bottom: float) -> float:
    """Draw a legend above `bottom` (0 to 1), in up to 6 columns. Return its upper edge."""
    entries = {
        fill(label.strip(), 48, max_lines=2, placeholder=" …").join(" " * 2): handle
        for ax in panels
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    for columns in range(min(len(entries), 6) if len(entries) > 1 else 0, 0, -1):
        legend_options: PlotlySpec = {"frameon": False, "fontsize": "small", "columnspacing": 0.8}
        legend_options["bbox_to_anchor"] = (0, bottom, 1, 1 - bottom)
        legend = mpl_figure.legend(
            entries.values(), entries, loc="lower left", ncols=columns, **legend_options
        )
        box = legend.get_window_extent()
        if columns == 1 or box.width < mpl_figure.bbox.width * 0.98:
            return box.y1 / mpl_figure.bbox.height
        legend.remove()
    return bottom


def _draw_figure(
    mpl_figure: Figure, figure: go.Figure, font_size: float, painter: MarkerPainter | None
) -> None:
    layout = figure.layout.to_plotly_json()
    traces = [trace.to_plotly_json() for trace in figure.data if trace.meta != MARKER_META]
    traces = [t for t in traces if "overlaying" not in _get_axis_spec(layout, t.get("xaxis", "x"))]
    layout["bars"] = Counter(t.get("xaxis", "x") for t in traces if t["type"] == "bar")
    panels = _create_panels(mpl_figure, traces, layout)
    drawn_traces: defaultdict[Axes, list[PlotlySpec]] = defaultdict(list)
    for trace in traces:
        ax = panels[trace.get("xaxis", "x"), trace.get("yaxis", "y")]
        matplotlib_traces.TRACE_RENDERERS[trace["type"]](ax, trace, drawn_traces[ax], layout)
        drawn_traces[ax].append(trace)
    first_panel = next(iter(panels.values()))
    bottom = painter.key_height / 72 / mpl_figure.get_figheight() if painter else 0
    width, height = mpl_figure.get_size_inches() * (1, 1 - bottom) * 72 / font_size / 0.55
    for layout_key, draw in (
        ("shapes", matplotlib_traces.draw_shape),
        ("annotations", matplotlib_traces.draw_annotation),
    ):
        for spec in layout.get(layout_key, ()):
            refs = spec.get("xref", "x").split()[0], spec.get("yref", "y").split()[0]
            matching_panels = (
                ax
                for (x, y), ax in panels.items()
                if refs[0] in (x, "paper") and refs[1] in (y, "paper")
            )
            ax = next(matching_panels, first_panel)
            if spec.get("name") == PANEL_TITLE_NAME:
                title = fill(strip_plotly_markup(spec["text"]), int(width * 0.7))
                ax.set_title(title, loc="left", fontsize="small", weight="bold")
            else:
                draw(ax, spec)
    for (x, y), ax in panels.items():
        for ref, wrap_width in ((x, width * 0.8), (y, height * 0.55)):
            spec = _get_axis_spec(layout, ref)
            low, high = spec.get("domain", (0, 1))
            _configure_axis(ax, ref[0], spec, max(int(wrap_width * (high - low)), 14))
    top_axes = [
        _add_top_axis(panels.get((spec["overlaying"], spec.get("anchor")), first_panel), spec)
        for name, spec in layout.items()
        if name.startswith("xaxis") and "overlaying" in spec
    ]
    top = _draw_titles(mpl_figure, layout, font_size)
    if layout.get("showlegend", True):
        bottom = _draw_legend(mpl_figure, list(panels.values()), bottom)
    mpl_figure.set_layout_engine("constrained", rect=(0, bottom, 1, top - bottom))
    mpl_figure.draw_without_rendering()
    if painter:
        painter.draw_key(mpl_figure)
        for (_, y), ax in panels.items():
            painter.draw_markers(ax, y[1:])
        mpl_figure.draw_without_rendering()
    for top_axis in top_axes:
        _hide_overlapping_ticks(top_axis)
    for ax in panels.values():
        _rotate_overlapping_ticks(ax)
        _remove_overlapping_labels(ax)


def _compute_height(figure: go.Figure, size: FigureSize, painter: MarkerPainter | None) -> float:
    """Return the height in inches. It follows the on-screen height, and grows for markers."""
    screen_height = (figure.layout.meta or {}).get("height", figure.layout.height) or 470
    height = size.height * min(max(screen_height / 470, 1), size.max_height_factor)
    if painter is None:
        return height
    panel_count = len(list(figure.select_yaxes()))
    height = max(height, (panel_count * _MIN_PANEL_EMS + 8) * size.font_size / 72)
    added_height = (painter.key_height + panel_count * painter.strip_height) / 72
    # A size with a fixed aspect ratio gives up to a third of its height to the markers.
    return height + max(added_height - size.height / 3 * (size.max_height_factor == 1), 0)


@contextmanager
def open_matplotlib_figure(figure: go.Figure, size: FigureSize) -> Iterator[Figure]:
    """Yield `figure` drawn at the width of `size`, with the export's rcParams in effect."""
    with _RENDER_LOCK, matplotlib.rc_context(_RC_PARAMS | {"font.size": size.font_size}):
        meta = figure.layout.meta
        painter = MarkerPainter(meta, size.width * 72, size.font_size) if meta else None
        height = _compute_height(figure, size, painter)
        mpl_figure = Figure(figsize=(size.width, height), layout="constrained")
        FigureCanvasAgg(mpl_figure)
        _draw_figure(mpl_figure, figure, size.font_size, painter)
        yield mpl_figure


def render_figure(figure: go.Figure, file_format: str, size: FigureSize, dpi: int) -> bytes:
    """Render `figure`; `file_format` is "svg", "pdf" or "png"."""
    subtitle = strip_plotly_markup(figure.layout.title.subtitle.text)
    metadata = {
        "Creator": f"SentiArt {__version__}",
        "Subject" if file_format == "pdf" else "Description": subtitle,
    }
    buffer = io.BytesIO()
    with open_matplotlib_figure(figure, size) as mpl_figure:
        mpl_figure.savefig(buffer, format=file_format, dpi=dpi, metadata=metadata)
    return buffer.getvalue()
