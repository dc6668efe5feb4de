"""The Corpus page's tabs on arcs: the heat map with its nearest books, and group comparisons."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from sentiart_core.analysis.arc import SENTIART_PAPER, SOFTWARE_CITATION
from sentiart_core.analysis.corpus import (
    EFFECT_SYMBOLS,
    Corpus,
    CorpusArcs,
    GroupComparison,
    collect_arcs,
    compare_groups,
    describe_arcs,
)
from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import (
    CorpusReport,
    CorpusView,
    build_comparison_report,
    build_heatmap_report,
    build_mean_arcs_report,
    build_nearest_report,
)
from sentiart_core.parsing import File
from sentiart_core.scoring import Settings, get_default_segment_count
from sentiart_core.workspace import BOOK, Analysis
from sentiart_ui.components.charts import (
    render_chart,
    render_export_menu,
    render_methods_text,
    render_table_downloads,
)
from sentiart_ui.components.escaping import display_warnings, escape_markdown, render_html_table
from sentiart_ui.session.state import get_session
from sentiart_ui.views.corpus import view_controls as controls
from sentiart_ui.views.corpus.collection import Collection

_CLICKED_KEY = "corpus-clicked-file"
_MEASURE_TITLES = {
    "level": "Level: a book's mean",
    "variability": "Variability: from page to page",
    "ending": "Ending: the last 5% against the rest",
    "shape": "Shape: where it rises and falls",
}


def _open_on_arc_page(file: File, settings: Settings) -> None:
    """Open `file` with `settings`. A copy in the workspace is reused, and its work is kept."""
    session, analysis = get_session(), Analysis((file,))
    book = session.library.parse_book("", analysis)
    if book.rows or get_default_segment_count(book) != PROFILE_SEGMENT_COUNT:
        settings = settings.copy_with(segments=PROFILE_SEGMENT_COUNT)
    for source, title in session.workspace.store.list_titles(BOOK).items():
        is_candidate = title == book.title and source in session.library.list_books()
        if is_candidate and session.library.load_analysis(source).files == analysis.files:
            session.switch_book(source)
            shown = replace(session.analysis, selection=analysis.selection, settings=settings)
            session.preview_analysis(shown)
            break
    else:
        session.open_analysis(replace(analysis, settings=settings))
    st.switch_page("app.py")


def _request_book(file_name: object) -> None:
    st.session_state[_CLICKED_KEY] = file_name


def _open_requested_book(collection: Collection, arcs: CorpusArcs) -> None:
    requested_name = st.session_state.pop(_CLICKED_KEY, None)
    for entry in collection.entries:
        if entry.name == requested_name:
            _open_on_arc_page(entry.open(), arcs.settings)


def _render_book_control(collection: Collection, arcs: CorpusArcs, view: CorpusView) -> None:
    titles = {
        file: f"{title} ({author})" if author else title
        for file, title, author in arcs.books[["file", "title", "author"]].to_numpy()
    }
    controls.render_view_selectbox(collection, "book", "Book", titles, str(view.file))


def render_nearest_tab(collection: Collection, corpus: Corpus) -> None:
    arcs = collect_arcs(corpus)
    _open_requested_book(collection, arcs)
    view = controls.resolve_view(collection, corpus, arcs)
    with st.container(horizontal=True, vertical_alignment="bottom", width=700):
        _render_book_control(collection, arcs, view)
        st.button("Open on the Arc page", on_click=_request_book, args=(view.file,))
    report = build_nearest_report(arcs, view)
    if not report.tables:
        st.info("There is no other arc to compare this one with; add books.")
        return
    nearest, (table_column, chart_column) = report.tables["nearest"], st.columns([2, 3])
    with table_column:
        columns = {
            "Title": nearest.title,
            "Author": nearest.author,
            "Year": nearest.year.astype("string").fillna(""),
            "r": nearest.r.map("{:.2f}".format),
        }
        render_html_table({name: cells.tolist() for name, cells in columns.items()})
        st.caption(
            "r is the correlation of the smoothed arcs. Among many books, some are alike by chance."
        )
    with chart_column:
        render_chart(report.figures["nearest"], "corpus-nearest", nearest.copy)


def render_arcs_tab(collection: Collection, corpus: Corpus) -> None:
    arcs = collect_arcs(corpus)
    _open_requested_book(collection, arcs)
    view = controls.resolve_view(collection, corpus, arcs)
    with st.container(horizontal=True, vertical_alignment="bottom", width=900):
        controls.render_grouping_control(collection, corpus, view)
        controls.render_order_control(collection, arcs, view)
        if view.order == "similarity":
            _render_book_control(collection, arcs, view)
        controls.render_standardize_control(collection, arcs, view)
    display_warnings(*arcs.notes)
    st.caption("Each row is a book from start to end. Click one to open it on the Arc page.")
    report = build_heatmap_report(arcs, view)
    render_chart(
        build_heatmap_report(arcs, view, is_interactive=True).figures["heatmap"],
        "corpus-heatmap",
        on_click=lambda point: _request_book(point.get("customdata")),
        export=False,
    )
    render_export_menu(report.figures["heatmap"], "corpus-heatmap", report.tables["heatmap"].copy)
    with st.expander("Table of scores"):
        st.caption("Each book's 75 segments as on the Arc page, unsmoothed and unstandardised.")
        st.dataframe(arcs.table, hide_index=True)
        render_table_downloads(arcs.table.copy, f"{arcs.dimension} arcs", "corpus-arcs")


def _format_test_table(table: pd.DataFrame) -> dict[str, list[str]]:
    def format_column(template: str) -> list[str]:
        return [
            template.format_map({**row, "symbol": EFFECT_SYMBOLS[row["effect_type"]]})
            .replace("nan", "none")
            .replace("-", "−")
            if row["effect_type"]
            else "not tested"
            for row in table.to_dict("records")
        ]

    p_columns = {
        title: ["" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}" for p in table[name]]
        for title, name in (("p", "p"), ("Adjusted p", "p_adjusted"))
    }
    return {
        "Measure": table.measure.map(_MEASURE_TITLES).tolist(),
        "Effect size": format_column("{symbol} = {effect_size:z.2f}"),
        "95% interval": format_column("{ci_lower:z.2f} to {ci_upper:z.2f}"),
        **p_columns,
        "Detectable effect": format_column("{detectable_effect:.2f}"),
    }


def _render_tests(comparison: GroupComparison) -> None:
    with st.container(border=True):
        st.markdown(escape_markdown(comparison.sentence))
    if comparison.significant_measures and comparison.notes:
        display_warnings(" ".join(comparison.notes))
    else:
        controls.render_caption(comparison.notes)
    render_html_table(_format_test_table(comparison.table))
    explanations = {
        "g": f"g is the difference ({comparison.contrast}) in standard deviations.",
        "r": "r is the correlation with the year.",
        "ω²": f"ω² is the share of the variation between {comparison.unit_name}s that goes with "
        f"{comparison.column}.",
    }
    symbols = dict.fromkeys(EFFECT_SYMBOLS[effect.type] for effect in comparison.effects.values())
    controls.render_caption(
        [
            *(explanations[symbol] for symbol in symbols),
            "Claim an effect only if its adjusted p is at most 0.05: the intervals and the plain p "
            "do not allow for there being several tests.",
        ]
    )
    name = f"{comparison.arcs.dimension} by {comparison.column} tests"
    render_table_downloads(comparison.table.copy, name, "corpus-tests")


def _get_comparison(collection: Collection, arcs: CorpusArcs, column: str) -> GroupComparison:
    content = arcs.corpus.table.to_csv(), *(arc.scores.tobytes() for arc in arcs.book_arcs)
    key = "comparison", column, arcs.settings, hash(content)
    return collection.cache.get_or_compute(key, partial(compare_groups, arcs, column))


def render_comparison_tab(collection: Collection, corpus: Corpus) -> None:
    arcs, comparison = collect_arcs(corpus), None
    view = controls.resolve_view(collection, corpus, arcs)
    with st.container(width=300):
        controls.render_grouping_control(collection, corpus, view)
    with st.container():
        display_warnings(*arcs.notes)
        if view.column is None:
            st.info("To test a difference, choose what to compare by. Metadata adds more choices.")
        else:
            try:
                comparison = _get_comparison(collection, arcs, view.column)
            except SentiArtError as error:
                st.info(escape_markdown(error))
            else:
                with st.spinner("Running the permutation tests"):
                    _render_tests(comparison)
    report = build_comparison_report(comparison) if comparison else CorpusReport()
    mean_report, columns = build_mean_arcs_report(arcs, view), st.columns(2) + st.columns(2)
    for column, (name, figure) in zip(columns, report.figures.items(), strict=False):
        with column:
            render_chart(figure, f"corpus-{name}", report.tables["book_measures"].copy)
    with columns[len(report.figures)] if report.figures else st.container():
        if mean_report.figures:
            table = mean_report.tables["mean_arcs"]
            render_chart(mean_report.figures["mean_arcs"], "corpus-mean_arcs", table.copy)
            controls.render_standardize_control(collection, arcs, view)
        controls.render_caption(mean_report.notes)
    st.subheader("Methods", anchor=False)
    methods = comparison.methods if comparison else describe_arcs(arcs)
    render_methods_text(methods, [SENTIART_PAPER, SOFTWARE_CITATION], f"{arcs.dimension} arcs")
