"""The form that configures and downloads a blank rating sheet."""

from functools import partial

import streamlit as st

from sentiart_core.analysis.ratings import (
    RatingScale,
    build_blank_sheet,
    build_scales,
    list_blank_sheet_warnings,
    parse_scale_names,
)
from sentiart_core.parsing import sanitize_file_name
from sentiart_core.scoring import compute_segment_bounds
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.widgets import render_saved_widget
from sentiart_ui.session.state import SessionState


def _render_scale_inputs(default: RatingScale) -> RatingScale:
    st.markdown(f"**{escape_markdown(default.name)}**")
    ends = []
    with st.container(horizontal=True, gap="xsmall"):
        for title, value, label in (
            ("Lowest", default.minimum, default.low_label),
            ("Highest", default.maximum, default.high_label),
        ):
            key = f"blank-{title}-{default.name}"
            number = render_saved_widget(st.number_input, title, key, value, width=70, format="%g")
            text = render_saved_widget(st.text_input, "means", f"label-{key}", label)
            ends.append((number, text.strip()))
    (minimum, low_label), (maximum, high_label) = ends
    return RatingScale(default.name, minimum, maximum, low_label, high_label)


def render_blank_sheet_form(session: SessionState) -> None:
    book, settings = session.book, session.settings
    segment_count = len(compute_segment_bounds(book, settings)) - 1
    st.markdown(
        f"A row for each of the **{segment_count:,} segments** set in the sidebar. "
        "Give every reader a copy, then upload all the filled sheets together."
    )
    help = "One column each, separated by commas, such as: liking, suspense"
    names = render_saved_widget(
        st.text_input, "Scales to rate", "blank-scales", "rating", help=help
    )
    scales = [_render_scale_inputs(scale) for scale in build_scales(parse_scale_names(names))]
    whole_sentences = render_saved_widget(
        st.checkbox, "Move each cut to the nearest end of a sentence", "blank-sentences", False
    )
    for scale in scales:
        scale.validate()
    display_warnings(
        *session.cache.get_or_compute(
            ("blank sheet", book, settings, whole_sentences),
            partial(list_blank_sheet_warnings, book, settings, whole_sentences),
        )
    )
    with st.container(horizontal=True, gap="xsmall"):
        for label, suffix in (("Excel sheet", ".xlsx"), ("CSV sheet", ".csv")):
            st.download_button(
                label,
                partial(build_blank_sheet, book, settings, suffix, scales, whole_sentences),
                sanitize_file_name(f"{book.title[:40]} ratings") + suffix,
                key=f"blank{suffix}",
                on_click="ignore",
                type="primary" if suffix == ".xlsx" else "tertiary",
            )
    st.caption("The Excel sheet also opens in LibreOffice, and rejects entries outside the range.")
