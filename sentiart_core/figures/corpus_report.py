"""Assembles the tables and figures of a corpus analysis for both the CLI and the dashboard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from sentiart_core.analysis.arc import ENDINGS_PAPER, SENTIART_PAPER, SOFTWARE_CITATION
from sentiart_core.analysis.corpus import (
    MAX_ARCS,
    MAX_GROUPS,
    PERIOD_COLUMN,
    YEAR_COLUMN,
    Corpus,
    CorpusArcs,
    GroupComparison,
    build_period_table,
    build_share_table,
    collect_arcs,
    compare_groups,
    describe_arcs,
    group_corpus,
    labelled_study,
    select_plotted_groups,
)
from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import corpus as figures
from sentiart_core.figures import corpus_arcs as arc_figures
from sentiart_core.figures.export.serialization import Look, export_figure
from sentiart_core.parsing import serialize_table
from sentiart_core.progress import ProgressCallback, ignore_progress

REPORT_PARTS = (
    *("audit", "arcs", "heatmap", "nearest", "mean_arcs"),
    *("group_tests", "group_means", "book_measures", "level", "variability", "ending"),
    *("shares", "table2", "figure1", "figure2", "misclassified"),
)


@dataclass(frozen=True)
class CorpusView:
    """What a report shows of a corpus."""

    column: str | None = None
    """The metadata column that groups the books."""
    standardize: bool = True
    order: str = "group"
    """One of BOOK_ORDERS, for the heat map."""
    file: str | None = None
    """The book whose nearest arcs are listed."""
    include_tests: bool = True


@dataclass
class CorpusReport:
    """Tables and figures keyed by `REPORT_PARTS`. `notes` explains any part that is omitted."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, go.Figure] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)

    def merge_report(self, other: CorpusReport) -> None:
        self.tables |= other.tables
        self.figures |= other.figures
        self.notes = list(dict.fromkeys(self.notes + other.notes))
        self.methods += other.methods

    def export_files(self, suffixes: Sequence[str], look: Look) -> Iterator[tuple[str, bytes]]:
        for name, table in self.tables.items():
            yield f"{name}.csv", serialize_table(table, ".csv")
        for name, figure in self.figures.items():
            yield from ((name + suffix, export_figure(figure, suffix, look)) for suffix in suffixes)
        paragraphs = [*self.notes, *self.methods, SENTIART_PAPER, ENDINGS_PAPER, SOFTWARE_CITATION]
        yield "notes.txt", "\n\n".join(paragraphs).encode("utf-8-sig", "replace")


def get_default_grouping(corpus: Corpus) -> str | None:
    return PERIOD_COLUMN if corpus.table[PERIOD_COLUMN][corpus.usable].notna().any() else None


def build_shares_report(corpus: Corpus, column: str | None) -> CorpusReport:
    groups, notes = group_corpus(corpus, column)
    plotted_groups, omission_notes = select_plotted_groups(groups, MAX_GROUPS, "share")
    report = CorpusReport({"shares": build_share_table(groups)}, notes=notes + omission_notes)
    report.notes += corpus.training_notes
    if plotted_groups:
        shares = build_share_table(plotted_groups)
        report.figures["shares"] = figures.build_shares_figure(shares, column)
    return report


def build_heatmap_report(
    arcs: CorpusArcs, view: CorpusView, is_interactive: bool = False
) -> CorpusReport:
    groups = group_corpus(arcs.corpus, _get_curve_grouping(view))[0]
    table = arcs.build_curve_table(groups, view.standardize, view.order, view.file)
    figure = arc_figures.build_heatmap_figure(arcs, table, view.order, is_interactive)
    return CorpusReport({"arcs": arcs.table, "heatmap": table}, {"heatmap": figure})


def build_nearest_report(arcs: CorpusArcs, view: CorpusView) -> CorpusReport:
    if view.file is None or (nearest := arcs.find_nearest(view.file)).empty:
        return CorpusReport()
    figure = arc_figures.build_nearest_figure(arcs, nearest)
    return CorpusReport({"nearest": nearest}, {"nearest": figure})


def _get_curve_grouping(view: CorpusView) -> str | None:
    """Single years have too few books, so the curves of a trend are grouped by period."""
    return PERIOD_COLUMN if view.column == YEAR_COLUMN else view.column


def build_mean_arcs_report(arcs: CorpusArcs, view: CorpusView) -> CorpusReport:
    column = _get_curve_grouping(view)
    groups = arcs.restrict_groups(group_corpus(arcs.corpus, column)[0])
    groups, notes = select_plotted_groups(groups, MAX_ARCS, "arc")
    if not groups:
        return CorpusReport(notes=notes)
    table = arcs.compute_mean_arcs(groups, view.standardize)
    figure = arc_figures.build_mean_arcs_figure(arcs, table, column)
    return CorpusReport({"mean_arcs": table}, {"mean_arcs": figure}, notes)


def build_comparison_report(comparison: GroupComparison) -> CorpusReport:
    tables = {
        "group_tests": comparison.table,
        "book_measures": comparison.arcs.measures.assign(group=comparison.group_names),
    }
    if not comparison.is_trend:
        tables["group_means"] = comparison.group_means
    measure_figures = {
        measure: arc_figures.build_measure_figure(comparison, measure)
        for measure in comparison.effects
        if measure != "shape"
    }
    notes = [*comparison.notes, comparison.sentence]
    return CorpusReport(tables, measure_figures, notes, [comparison.methods])


def _build_arcs_report(corpus: Corpus, view: CorpusView) -> CorpusReport:
    try:
        arcs = collect_arcs(corpus)
    except SentiArtError as error:
        return CorpusReport(notes=[f"There are no arcs. {error}"])
    report = CorpusReport(notes=arcs.notes)
    for build_part in (build_heatmap_report, build_nearest_report, build_mean_arcs_report):
        report.merge_report(build_part(arcs, view))
    if view.column and view.include_tests:
        try:
            report.merge_report(build_comparison_report(compare_groups(arcs, view.column)))
        except SentiArtError as error:
            report.notes.append(str(error))
    report.methods = report.methods or [describe_arcs(arcs)]
    return report


def build_full_report(
    corpus: Corpus,
    view: CorpusView,
    progress: ProgressCallback = ignore_progress,
    cache: LRUCache | None = None,
) -> CorpusReport:
    report = CorpusReport({"audit": corpus.table}, notes=corpus.notes)
    if corpus.usable.any():
        report.merge_report(build_shares_report(corpus, view.column))
        report.merge_report(_build_arcs_report(corpus, view))
    try:
        study = labelled_study(corpus, cache)
    except SentiArtError as error:
        report.notes.append(str(error))
        return report
    curve, (curves, notes) = study.compute_curve(progress), study.compute_period_curves(progress)
    report.tables |= {"table2": study.table, "figure1": curve.table}
    report.tables["misclassified"] = study.find_misclassified()
    report.figures["figure1"] = figures.build_split_figure(curve, study.description)
    if curves:
        report.tables["figure2"] = build_period_table(curves)
        report.figures["figure2"] = figures.build_periods_figure(curves, study.description)
    report.notes += study.notes + notes
    report.methods.append(study.methods)
    return report
