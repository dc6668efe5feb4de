"""Word norms tab: validate word scores against human ratings and fit an axis to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from sentiart_core.analysis.words import (
    Norms,
    build_norms,
    build_scored_words_table,
    build_validation_table,
    fit_axis,
    list_rating_columns,
    validate_labels,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import build_fitted_axis_figure, build_norms_figure
from sentiart_core.languages import Language
from sentiart_core.parsing import File, SharedRoles
from sentiart_core.scoring import (
    BUILT_IN_LABELS,
    LabelList,
    Settings,
    build_labels_table,
    compute_content_hash,
    get_label_list_name,
    read_lexicon_columns,
    resolve_language,
    resolve_word_list_language,
)
from sentiart_core.spaces import Space, get_default_space
from sentiart_ui.components.charts import render_chart, render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.progress import ensure_space_installed
from sentiart_ui.components.table_uploader import render_saved_table_uploader
from sentiart_ui.components.widgets import PERSIST_IN_SESSION, render_saved_widget
from sentiart_ui.session.page_frame import display_errors
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.words.common import (
    get_word_settings,
    render_saved_multiselect,
    render_space_selector,
)


@dataclass(frozen=True, eq=False)
class _NormsUpload:
    columns: dict[str, Norms]
    language: Language | None
    """None if the language cannot be detected from the words."""


def _handle_upload(files: list[File], roles: Mapping[str, SharedRoles]) -> None:
    columns = read_lexicon_columns(files, roles=roles[files[0].name])
    rating_names = list_rating_columns(columns)
    norms = {name: build_norms(columns, name) for name in rating_names}
    try:
        language = resolve_word_list_language(norms[rating_names[0]].words, Settings())
    except SentiArtError:
        language = None
    st.session_state["norms"] = _NormsUpload(norms, language)


def _render_norms_selector(session: SessionState, upload: _NormsUpload) -> Norms:
    columns = list(upload.columns)
    column = render_saved_widget(
        st.selectbox,
        "Ratings",
        f"norms-column-{compute_content_hash(columns)}",
        columns[0],
        options=columns,
    )
    norms = upload.columns[column]
    if norms.stds is None or not st.checkbox(
        "Only words that raters agree on", key="norms-agreed", **PERSIST_IN_SESSION
    ):
        return norms
    max_std = render_saved_widget(
        st.number_input,
        "Largest standard deviation",
        f"norms-spread-{norms.name}-{column}",
        round(float(np.nanmedian(norms.stds)), 1),
        min_value=0.0,
        step=0.1,
        help="It starts at the file's median. The paper uses 0.9 for BAWL-R.",
    )
    return session.cache.get_or_compute((norms, max_std), partial(norms.filter_by_std, max_std))


def _render_label_list_selector(
    session: SessionState, language: Language, column: str
) -> list[str | LabelList]:
    label_lists: dict[str, str | LabelList] = {
        name: name for name in BUILT_IN_LABELS if language.has_labels
    }
    label_lists |= {
        key: custom_list
        for key, custom_list in session.custom_lists.items()
        if isinstance(custom_list, LabelList)
    }
    default = [column] if column in label_lists else ["aap", "ekman"]
    if isinstance(custom_list := session.settings.labels, LabelList) and not custom_list.fitted_in:
        default.insert(0, custom_list.key)
    names = {key: get_label_list_name(labels) for key, labels in label_lists.items()}
    return [
        label_lists[key]
        for key in render_saved_multiselect(
            session, "Label lists", "norms_labels", names, default, 3
        )
    ]


def _render_validations(
    session: SessionState, norms: Norms, spaces: list[Space], label_lists: list[str | LabelList]
) -> None:
    grid = []
    for labels in label_lists:
        with display_errors():
            grid.append(
                session.cache.get_or_compute(
                    (norms, labels, *spaces),
                    partial(
                        lambda custom_list: [
                            validate_labels(norms, s, custom_list) for s in spaces
                        ],
                        labels,
                    ),
                )
            )
    if not grid:
        return
    results = [result for row in grid for result in row]
    table = build_validation_table(results)
    st.dataframe(table)
    render_table_downloads(lambda: table, f"{norms.name} R2", "norms-fit")
    display_warnings(*(space.info.warning for space in spaces if space.info.warning))
    render_chart(
        build_norms_figure(norms, grid), "norms", partial(build_scored_words_table, results)
    )


def _render_fitted_axis(
    session: SessionState, norms: Norms, space: Space, matches_book_language: bool
) -> None:
    st.subheader("An axis fitted to these ratings", anchor=False)
    if not st.toggle(
        escape_markdown(f"Fit an axis in {space.name}"), key="norms-fitting", **PERSIST_IN_SESSION
    ):
        return
    with st.spinner("Fitting and cross-validating"):
        fitted = session.cache.get_or_compute(
            ("fitted", norms, space), partial(fit_axis, norms, space)
        )
    words = {"word": fitted.words, "rating": fitted.ratings, "predicted": fitted.predicted}
    render_chart(build_fitted_axis_figure(norms, fitted), "fitted", lambda: words)
    st.caption(
        "Each word is predicted by an axis that was fitted without it. The axis holds only in "
        "this space, and the ratings' terms of use may extend to it."
    )
    in_use = session.settings.labels == fitted.labels
    st.button(
        "In use as the label list" if in_use else "Use it as the label list",
        on_click=partial(session.update_settings, labels=fitted.labels),
        type="primary",
        disabled=in_use or not matches_book_language,
        help=None
        if matches_book_language
        else "Open a book in the language of these ratings first.",
    )
    st.caption("Download it as a label list")
    render_table_downloads(
        lambda: build_labels_table(fitted.labels), fitted.labels.name, "fitted-labels"
    )


def render_norms_tab(session: SessionState) -> None:
    help = "A table with a column of words and a column of mean ratings."
    is_selected = render_saved_table_uploader(
        "Upload word ratings",
        "norms-file",
        _handle_upload,
        ("Saved word ratings", "None"),
        help=help,
    )
    upload: _NormsUpload | None = st.session_state.get("norms")
    if upload is None or not is_selected:
        st.info(
            "How well do the word scores agree with people? Upload ratings of single words to find "
            "out. BAWL-R (German) and Warriner et al. (English) work as they come."
        )
        return
    settings = get_word_settings(session)
    book_language = resolve_language(session.book, settings)
    language = upload.language or book_language
    matches_book_language = language.code == book_language.code
    space = ensure_space_installed(
        (matches_book_language and settings.space) or get_default_space(language)
    )
    ratings_column, labels_column, spaces_column = st.columns([2, 3, 3])
    with ratings_column:
        norms = _render_norms_selector(session, upload)
    with labels_column:
        label_lists = _render_label_list_selector(session, language, norms.column)
    with spaces_column:
        spaces = render_space_selector(session, space, language)
    st.caption(
        escape_markdown(f"{norms.name}: {len(norms.words):,} words, read as {language.name}.")
    )
    _render_validations(session, norms, spaces, label_lists)
    _render_fitted_axis(session, norms, space, matches_book_language)
