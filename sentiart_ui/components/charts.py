"""Chart component, export menu and download buttons."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from sentiart_core.figures import (
    DPI_CHOICES,
    FIGURE_SIZES,
    FIGURE_SUFFIXES,
    PLOTLY_CONFIG,
    ZERO_LINE_META,
    Look,
    PlotlySpec,
    export_figure,
    extract_figure_table,
    strip_plotly_markup,
)
from sentiart_core.parsing import Columns, sanitize_file_name, serialize_table
from sentiart_core.scoring import compute_content_hash
from sentiart_core.text_formatting import truncate_text
from sentiart_ui.components.screen_figure import ScreenFigure
from sentiart_ui.components.widgets import render_saved_widget

_CLICK_SCRIPT = Path(__file__).with_name("chart_clicks.js").read_text("utf-8")


def render_download_button(
    label: str, build_file: Callable[[], bytes], name: str, suffix: str, key: str
) -> None:
    """Render a download button that calls `build_file` only when clicked."""
    file_name = sanitize_file_name(name) + suffix
    st.download_button(label, build_file, file_name, key=f"{key}{suffix}", on_click="ignore")


def render_text_download(label: str, text: str, name: str, key: str) -> None:
    render_download_button(label, lambda: text.encode("utf-8-sig", "replace"), name, ".txt", key)


def render_methods_text(paragraph: str, references: list[str], title: str) -> None:
    """Render a methods paragraph and its references, with copy and download buttons."""
    content = "\n\n".join([paragraph, *references])
    st.caption("Ready to paste into an article. The button in the corner copies it.")
    st.code(content, language=None, wrap_lines=True)
    render_text_download("Download as text", content, f"{title} methods", "methods")


def render_table_downloads(table: Callable[[], Columns], name: str, key: str) -> None:
    """Render CSV and Excel download buttons for `table`."""
    with st.container(horizontal=True, gap="xsmall"):
        for label, suffix in (("CSV", ".csv"), ("Excel", ".xlsx")):
            render_download_button(
                label, partial(lambda s: serialize_table(table(), s), suffix), name, suffix, key
            )


def _render_export_options(
    figure: go.Figure,
    key: str,
    table: Callable[[], Columns],
    build_report: Callable[[Look], bytes] | None,
) -> None:
    title = strip_plotly_markup(figure.layout.title.text)
    # The key includes the default, so that a title typed for one segment is not used for another.
    title = render_saved_widget(
        st.text_input, "Title", f"{key}-title-{compute_content_hash(title)}", title
    )
    with st.container(horizontal=True, gap="medium"):
        size = render_saved_widget(
            st.radio,
            "Size",
            f"{key}-size",
            Look.size,
            options=FIGURE_SIZES,
            format_func=lambda size: FIGURE_SIZES[size].title,
        )
        dpi = render_saved_widget(
            st.radio,
            "PNG resolution",
            f"{key}-dpi",
            Look.dpi,
            options=DPI_CHOICES,
            format_func="{} dpi".format,
        )
    with st.container(horizontal=True):
        is_gray = render_saved_widget(st.checkbox, "Black and white", f"{key}-bw", False)
        subtitle, zero_caption = (
            not is_present or render_saved_widget(st.checkbox, label, f"{key}-{label}", True)
            for label, is_present in (
                ("Subtitle", figure.layout.title.subtitle.text),
                ("Zero caption", any(trace.meta == ZERO_LINE_META for trace in figure.data)),
            )
        )
    export_options = Look(size, dpi, is_gray, title, subtitle, zero_caption)
    name = f"{truncate_text(title, 40)} {key}"
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("The figure", width=90)
        for suffix in FIGURE_SUFFIXES:
            build_file = partial(export_figure, figure, suffix, export_options)
            render_download_button(suffix[1:].upper(), build_file, name, suffix, key)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("Its numbers", width=90)
        render_table_downloads(table, name, key)
    if build_report:
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            st.caption("Everything", width=90)
            build_docx = partial(build_report, export_options)
            render_download_button("Word report", build_docx, name, ".docx", key)


def render_export_menu(
    figure: go.Figure,
    key: str,
    table: Callable[[], Columns] | None = None,
    build_report: Callable[[Look], bytes] | None = None,
) -> None:
    height = 335 if build_report else 285
    menu = st.popover("Export", key=f"{key}-export", on_change="rerun")
    # Use a fixed size; otherwise the popover is positioned before its content size is known.
    with menu, st.container(width=400, height=height, border=False, gap="xsmall"):
        if menu.open:
            _render_export_options(
                figure, key, table or partial(extract_figure_table, figure), build_report
            )


def _dispatch_click() -> None:
    click = st.session_state["chart-clicks"].get("click")
    if click and (on_click := st.session_state.get(f"{click['key']}-on-click")):
        on_click(click["point"])


def render_click_listener() -> None:
    """Render the invisible component that calls the `on_click` of the page's charts."""
    render_component = st.components.v2.component("chart_clicks", js=_CLICK_SCRIPT)
    render_component(key="chart-clicks", on_click_change=_dispatch_click)


def render_chart(
    figure: go.Figure,
    key: str,
    table: Callable[[], Columns] | None = None,
    on_click: Callable[[dict[str, Any]], object] | None = None,
    export: bool = True,
    overlay_shapes: Sequence[PlotlySpec] = (),
) -> None:
    """Render `figure` with its Export menu. `key` is also the suffix of exported file names.

    `table` returns the data to export, by default the plotted values. `on_click` is called with
    the clicked point: its `x`, `y`, `curve_number`, `point_index` and any `customdata`.
    `overlay_shapes` are drawn on screen but not exported.
    """
    if on_click:
        # Streamlit derives the class of the chart's container from `key` in this way.
        st.session_state[f"{re.sub('[^a-zA-Z0-9_-]', '-', key)}-on-click"] = on_click
    # Plotly titles do not wrap, so style.css shows this HTML heading except in full-screen mode.
    title, subtitle = (
        strip_plotly_markup(figure.layout.title.text),
        strip_plotly_markup(figure.layout.title.subtitle.text),
    )
    subtitle_html = f"<p>{escape(subtitle)}</p>" if subtitle else ""
    st.html(f'<div class="figure-heading"><b>{escape(title)}</b>{subtitle_html}</div>')
    st.plotly_chart(
        ScreenFigure(figure, bool(on_click), overlay_shapes),
        key=key,
        theme=None,
        config=PLOTLY_CONFIG,
        alt=f"{title}. {subtitle}",
    )
    if export:
        render_export_menu(figure, key, table)
