"""Result tabs of the Corpus page."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from sentiart_core.analysis.arc import ENDINGS_PAPER, SOFTWARE_CITATION
from sentiart_core.analysis.corpus import (
    LABEL_COLUMN,
    YEAR_COLUMN,
    Corpus,
    CorpusStudy,
    build_period_table,
    collect_arcs,
    labelled_study,
)
from sentiart_core.analysis.endings import Sections, describe_model_accuracy
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import (
    CorpusView,
    Look,
    build_full_report,
    build_periods_figure,
    build_shares_report,
    build_split_figure,
)
from sentiart_core.languages import get_language
from sentiart_ui.components.charts import (
    render_chart,
    render_download_button,
    render_methods_text,
    render_table_downloads,
)
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.progress import open_progress_bar
from sentiart_ui.session.page_frame import render_lazy_tabs
from sentiart_ui.views.corpus.arcs import render_arcs_tab, render_comparison_tab, render_nearest_tab
from sentiart_ui.views.corpus.audit import AUDIT_COLUMNS, format_editable_columns, render_audit_tab
from sentiart_ui.views.corpus.collection import Collection
from sentiart_ui.views.corpus.view_controls import (
    render_caption,
    render_grouping_control,
    resolve_view,
)

TabRenderer = Callable[[Collection, Corpus], None]
_F1_TITLES = {"f1": "Macro F1", "low": "From (95%)", "high": "To (95%)"}
_F1_CAPTION = (
    "Macro F1 says how well a classifier (a linear SVM) tells happy endings from the others, in "
    "books by authors it has not seen: 1 is perfect, and guessing gives 0.5. The tabs repeat "
    "Table 2 and Figures 1 and 2 of Jannidis et al. (2016) on your books."
)
_TAB_KEY, _ENDING_TAB_KEY = "corpus-tab", "corpus-ending-tab"


def _build_report_zip(collection: Collection, corpus: Corpus, view: CorpusView) -> bytes:
    corpus = collection.to_corpus(corpus.records)  # with a cell that the click has just committed
    report, buffer = build_full_report(corpus, view, cache=collection.cache), io.BytesIO()
    report.notes[:0] = collection.metadata.notes
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in report.export_files((".png", ".svg"), Look()):
            archive.writestr(name, data)
    return buffer.getvalue()


def render_corpus_overview(collection: Collection, corpus: Corpus) -> None:
    books, arcs = corpus.table[corpus.usable], None
    with suppress(SentiArtError):  # the tabs on arcs report it
        arcs = collect_arcs(corpus)
    view = resolve_view(collection, corpus, arcs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(
            f"{len(books):,} book{'s' * (len(books) != 1)}: {books[YEAR_COLUMN].count():,} with a "
            f"year, {books[LABEL_COLUMN].count():,} with a label",
            anchor=False,
        )
        build_file = partial(_build_report_zip, collection, corpus, view)
        name = f"{arcs.dimension if arcs else 'ending study'} {collection.name}"
        render_download_button(
            "Download all tables and figures", build_file, name, ".zip", "corpus-all"
        )
    errors = [record.problem for record in corpus.records if record.problem]
    with st.container():  # always rendered, so later elements keep their indices
        display_warnings(*collection.metadata.notes, *list(dict.fromkeys(errors))[:3])
        render_caption(corpus.notes)


def _render_table(table: pd.DataFrame, name: str, titles: dict[str, str]) -> None:
    number_column = st.column_config.NumberColumn
    columns: Any = {
        key: number_column(title, format="%.2f") if table[key].dtype == float else title
        for key, title in titles.items()
    }
    display_options: Any = {"hide_index": True, "placeholder": "", "column_order": list(titles)}
    st.dataframe(table, column_config=columns, **display_options)
    render_table_downloads(lambda: table, name, f"corpus-{name}")


def render_shares_tab(collection: Collection, corpus: Corpus) -> None:
    view = resolve_view(collection, corpus, None)
    with st.container(width=300):
        render_grouping_control(collection, corpus, view)
    report = build_shares_report(corpus, view.column)
    render_caption(report.notes)
    if report.figures:
        render_chart(report.figures["shares"], "corpus-shares", report.tables["shares"].copy)
    titles = {"group": "Group", "books": "Books", "model_share": "Happy (model)"}
    titles |= {"model_low": "From", "model_high": "To", "unclear": "Unclear verdicts"}
    titles |= {"labelled": "Labelled books", "labelled_share": "Happy (labels)"}
    _render_table(report.tables["shares"], "share table", titles)
    languages = map(get_language, corpus.table.language[corpus.usable].unique())
    render_caption(
        ["An unclear book counts on its likelier side.", *map(describe_model_accuracy, languages)]
    )


def _require_labels(render_study: Callable[[CorpusStudy], None]) -> TabRenderer:
    def render_tab(collection: Collection, corpus: Corpus) -> None:
        try:
            study = labelled_study(corpus, collection.cache)
        except SentiArtError as error:
            st.info(escape_markdown(error))
        else:
            display_warnings(*study.notes)
            render_study(study)

    return render_tab


@_require_labels
def render_features_tab(study: CorpusStudy) -> None:
    st.caption(_F1_CAPTION)
    with st.spinner("Cross-validating"):
        table = study.table
    render_caption([study.description + "."])
    titles = {"features": "Features", **_F1_TITLES}
    _render_table(
        table, "table 2", titles | {"books": "Books", "paper_f1": "The paper, on its novels"}
    )
    st.caption("Where two intervals overlap widely, these books cannot tell the two sets apart.")
    render_methods_text(study.methods, [ENDINGS_PAPER, SOFTWARE_CITATION], "ending study")


@_require_labels
def render_split_tab(study: CorpusStudy) -> None:
    with open_progress_bar() as progress:
        curve = study.compute_curve(progress)
    render_chart(build_split_figure(curve, study.description), "figure-1", curve.table.copy)
    st.caption(
        "The highest point is picked after the fact, so it overstates what new books would give. "
        + _F1_CAPTION
    )


@_require_labels
def render_periods_tab(study: CorpusStudy) -> None:
    with open_progress_bar() as progress:
        curves, notes = study.compute_period_curves(progress)
    for sentence in notes:
        st.info(escape_markdown(sentence))
    if curves:
        render_chart(
            build_periods_figure(curves, study.description),
            "figure-2",
            lambda: build_period_table(curves),
        )
        st.caption(
            "Each period is trained and tested on its own books, so a small one's curve is mostly "
            "noise. Change the periods in the sidebar. With the paper's final section they give:"
        )
        table = build_period_table(curves)
        titles = {"period": "Period", "books": "Books", "happy": "Happy", "baseline": "Baseline"}
        _render_table(
            table.query(f"final_segments == {Sections.final}"), "periods", titles | _F1_TITLES
        )
        st.caption(_F1_CAPTION)


@_require_labels
def render_misclassified_tab(study: CorpusStudy) -> None:
    with open_progress_bar() as progress:
        table = study.find_misclassified(progress)
    st.caption(
        f"Feature set 6 gets {len(table)} of {len(study.sample.y)} books wrong in most repeats. "
        "First come those that hardly any split point gets right: they are worth reading."
    )
    st.dataframe(format_editable_columns(table), hide_index=True, column_config=AUDIT_COLUMNS)
    render_table_downloads(lambda: table, "misclassified", "corpus-misclassified")


_ENDING_TABS: dict[str, TabRenderer] = {
    "Shares": render_shares_tab,
    "Feature sets (Table 2)": render_features_tab,
    "Split point (Figure 1)": render_split_tab,
    "By period (Figure 2)": render_periods_tab,
    "Misclassified": render_misclassified_tab,
}
_TABS: dict[str, TabRenderer] = {
    "Books": render_audit_tab,
    "Arcs": render_arcs_tab,
    "Compare groups": render_comparison_tab,
    "Nearest books": render_nearest_tab,
    "Happy endings": partial(render_lazy_tabs, _ENDING_TABS, _ENDING_TAB_KEY),
}


def retain_open_tabs() -> None:
    """Keep the tabs' state while the books are read; Streamlit drops that of absent widgets."""
    state = st.session_state
    if state.get(_TAB_KEY) in _ENDING_TABS:  # a link from release 0.1
        state[_TAB_KEY], state[_ENDING_TAB_KEY] = "Happy endings", state[_TAB_KEY]
    for key in filter(state.__contains__, (_TAB_KEY, _ENDING_TAB_KEY)):
        state[key] = state[key]


def render_corpus_tabs(collection: Collection, corpus: Corpus) -> None:
    render_lazy_tabs(_TABS, _TAB_KEY, collection, corpus)
