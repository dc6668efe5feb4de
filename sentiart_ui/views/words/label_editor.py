"""Label list tab: edit the two poles and preview the resulting arc."""

from dataclasses import asdict

import streamlit as st

from sentiart_core.analysis.words import check_labels, edit_label_list
from sentiart_core.figures import arc_figure
from sentiart_core.languages import Language
from sentiart_core.scoring import (
    BUILT_IN_LABELS,
    LabelList,
    build_labels_table,
    resolve_label_list,
    split_labels,
)
from sentiart_core.spaces import Space
from sentiart_ui.components.charts import render_chart, render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.label_uploader import render_label_uploader
from sentiart_ui.session.scoring import get_arc
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.words.common import get_word_settings, load_text_and_space


def _render_label_editor(session: SessionState, labels: LabelList | None) -> None:
    """Widget keys include the hash of `labels`: a new list resets them, invalid input does not."""
    poles = (labels.positive, labels.negative) if labels else ((), ())
    keys = [f"{field}-{hash(labels)}" for field in ("name", "positive", "negative")]

    def apply_labels() -> None:
        title, positive, negative = (st.session_state[key] for key in keys)
        words = split_labels(positive, negative)
        with session.capture_errors():
            session.update_settings(labels=edit_label_list(labels, title.strip(), *words))

    with st.form("labels", border=False):
        titles = "Positive pole (scores high)", "Negative pole (scores low)"
        for column, title, words, key in zip(st.columns(2), titles, poles, keys[1:], strict=True):
            column.text_area(title, ", ".join(words), key=key, height=170)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("New name (optional)", key=keys[0], max_chars=60, width=300)
            st.form_submit_button("Use this list", on_click=apply_labels, type="primary")
    st.caption(
        "Type or paste the labels, with commas or line breaks between them. Any pair of "
        "poles works: city and country, say. With no negative labels, the contrast is the average "
        "frequent word. The built-in lists are model-written."
    )


def _render_label_warnings(labels: LabelList, space: Space) -> None:
    flags = check_labels(labels, space)
    count_text = f"{len(labels.positive)} + {len(labels.negative)} labels"
    if not flags:
        st.success(
            escape_markdown(
                f"{space.name} knows all {count_text}; none is nearer the opposite pole."
            )
        )
        return
    display_warnings(f"Of the {count_text}, {len(flags)} may not do what you mean in {space.name}.")
    st.dataframe([asdict(flag) for flag in flags])


def _render_arc_comparison(session: SessionState, language: Language) -> None:
    """Render the arc; with custom labels, overlay the arc of the last built-in list used."""
    settings = get_word_settings(session)
    arc, overlay_arcs = get_arc(session.book, settings), []
    if isinstance(settings.labels, str):
        st.session_state["labels-before"] = settings.labels
    elif language.has_own_labels or (arc.space and arc.space.is_multilingual):
        previous_labels = st.session_state.get("labels-before", next(iter(BUILT_IN_LABELS)))
        overlay_arcs = [get_arc(session.book, settings.copy_with(labels=previous_labels))]
    display_warnings(*arc.notes)
    render_chart(
        arc_figure(arc, overlay_arcs), "labels-arc", lambda: arc.table(others=overlay_arcs)
    )


def render_labels_tab(session: SessionState) -> None:
    annotated_text, space = load_text_and_space(session)
    selected, language, labels = session.settings.labels, annotated_text.language, None
    if language.has_own_labels or space.is_multilingual or isinstance(selected, LabelList):
        labels = resolve_label_list(selected, language)
    editor_column, files_column = st.columns([3, 1], gap="large")
    with files_column:
        help = "A table with the columns “positive” and “negative”, or “word” and “weight”."
        render_label_uploader("Upload a label list", "labels-file", help)
        if labels:
            st.caption("Download the list in use")
            render_table_downloads(lambda: build_labels_table(labels), labels.name, "labels")
    with editor_column:
        if labels and labels.fitted_in:
            st.info(
                f"This axis is a weighted sum of {len(labels.words):,} words that was fitted to "
                "ratings, so it cannot be edited word by word. Choose another list in the sidebar."
            )
        else:
            _render_label_editor(session, labels)
    if labels:
        if not labels.fitted_in:
            _render_label_warnings(labels, space)
        _render_arc_comparison(session, language)
