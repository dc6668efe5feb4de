"""`sentiart fit`: how well an arc follows readers' ratings."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sentiart_core import figures
from sentiart_core.analysis.ratings import (
    MATCH_MODES,
    RATINGS_LAYOUTS,
    RatingsFit,
    RatingsPanel,
    RatingsParseOptions,
    build_fit_methods,
    describe_grid,
    describe_parsing,
    fit_grid,
    fit_ratings,
    has_custom_filter_or_index,
    list_fit_warnings,
    rank_predictors,
    read_ratings,
    select_rating_files,
    summarize_fit,
)
from sentiart_core.cli.options.blank_sheet_options import add_blank_sheet_options, write_blank_sheet
from sentiart_core.cli.options.book_options import (
    add_book_options,
    parse_selection,
    read_project_book,
)
from sentiart_core.cli.options.column_options import (
    add_column_option,
    check_roles_used,
    parse_roles,
)
from sentiart_core.cli.options.llm_options import rate_if_requested
from sentiart_core.cli.options.settings_options import add_settings_options, parse_settings
from sentiart_core.cli.output import add_output_options, write_file, write_output
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Columns, File, Selection, detect_format, read_book
from sentiart_core.scoring import Settings, group_lexicon_files, read_lexicon
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import ANALYSIS_SUFFIX, Analysis, list_change_notes

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SHOW_CHOICES = ("statistics", "segments", "scatter", "grid", "rivals", "methods")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "book", metavar="BOOK", help="a book, a table with text and ratings, or a saved analysis"
    )
    add_argument(
        "ratings", nargs="*", metavar="RATINGS", help="one table, or a filled sheet a reader"
    )
    add_argument("--json", action="store_true", help="print the statistics as JSON")
    add_argument(
        "--show",
        choices=_SHOW_CHOICES,
        default=_SHOW_CHOICES[0],
        help="which table or figure to give",
    )
    add_argument(
        "--rival", action="append", default=[], metavar="FILE", help="a lexicon for --show rivals"
    )
    add_argument = parser.add_argument_group("how the ratings are read").add_argument
    add_argument(
        "--layout",
        choices=list(RATINGS_LAYOUTS),
        help="a column a reader or scale, a row a reader, long",
    )
    add_argument(
        "--match", choices=list(MATCH_MODES), help="how ratings find their place in the book"
    )
    add_argument("--scale", metavar="NAME", help="which scale, if there are several")
    add_argument("--without", action="append", metavar="READER", help="leave a reader out")
    add_column_option(parser)
    add_blank_sheet_options(parser)
    add_output_options(parser)
    add_settings_options(parser)
    add_book_options(parser)


def _load_analysis(args: argparse.Namespace) -> Analysis:
    file = File.open(args.book)
    analysis = (
        read_project_book(file, args.project_book)
        if file.suffix == ANALYSIS_SUFFIX
        else Analysis((file,))
    )
    if args.ratings:
        ratings = tuple(map(File.open, args.ratings))
        analysis = replace(analysis, ratings=ratings, ratings_options=RatingsParseOptions())
    if (selection := parse_selection(args)) != Selection():
        analysis = replace(analysis, selection=selection)
    return replace(analysis, settings=parse_settings(args, analysis.settings))


def _read_panel(args: argparse.Namespace, analysis: Analysis) -> RatingsPanel:
    overrides = {name: getattr(args, name) for name in ("layout", "match", "scale")}
    overrides["without"] = args.without and tuple(args.without)
    overrides = {name: value for name, value in overrides.items() if value}
    if args.layout:
        overrides["mappings"] = ()
    parse_options = replace(analysis.ratings_options, **overrides)
    files = analysis.files
    is_table = detect_format(files[0]) in ("delimited", "workbook")
    if not (rating_files := select_rating_files(analysis.ratings, files, is_table)):
        raise SentiArtError(
            "No ratings were given; name their file after the book, "
            "or make a sheet for your readers with --blank."
        )
    if is_table and analysis.ratings and files[0] not in analysis.ratings:
        print_notes(
            f"“{files[0].name}” gives only the text; to use any ratings in it, name it twice."
        )
    is_single_table = not analysis.ratings and analysis.selection == Selection()
    book = None if is_single_table else read_book(files, analysis.selection)
    return read_ratings(rating_files, book, analysis.settings, parse_options, parse_roles(args))


def _write_results(args: argparse.Namespace, fit: RatingsFit, settings: Settings) -> None:
    def write_table(table: Columns, build_figure: Callable[[], go.Figure]) -> None:
        if args.output or not args.json:
            write_output(args, table, build_figure)

    if args.show == "grid":
        grid = fit_grid(fit.panel, settings, show_progress)
        print_notes(describe_grid(grid))
        write_table(grid.to_table(), lambda: figures.build_ratings_grid_figure(grid, fit))
    elif args.show == "rivals" or args.rival:
        groups = group_lexicon_files(list(map(File.open, args.rival)))
        lexicons = [read_lexicon(files, roles=parse_roles(args)) for files in groups]
        check_roles_used(args)
        ranking = rank_predictors(fit.panel, settings, lexicons, progress=show_progress)
        print_notes(*(f"{name}: {reason}" for name, reason in ranking.errors.items()))
        write_table(ranking.to_table(), lambda: figures.build_predictor_ranking_figure(ranking))
    elif args.show == "scatter":
        write_table(fit.table(), lambda: figures.build_ratings_scatter_figure(fit))
    else:
        statistics = {name: [value] for name, value in fit.record().items()}
        table = statistics if args.show == "statistics" else fit.table()
        write_table(table, lambda: figures.curves_figure(fit))


def run_command(args: argparse.Namespace) -> None:
    analysis = _load_analysis(args)
    if args.blank:
        return write_blank_sheet(args, analysis)
    if args.json and not args.output and (args.rival or args.show != "statistics"):
        raise SentiArtError("--json prints the statistics alone; add -o FILE for the rest.")
    panel = _read_panel(args, analysis)
    settings = analysis.settings
    if not args.rival:
        check_roles_used(args)
    settings = rate_if_requested(args, panel.book, settings, panel.compute_bounds(settings))
    fit = fit_ratings(panel, settings, show_progress)
    if not args.settings:
        print_notes(*list_change_notes(analysis, fit.arc.book))
    record = json.dumps(fit.record(), ensure_ascii=False, indent=1) + "\n"
    if args.show == "methods":
        grid = fit_grid(panel, settings) if has_custom_filter_or_index(fit.arc.settings) else None
        _write_text(args, build_fit_methods(fit, analysis.selection, grid) + "\n")
    elif Path(args.output or "").suffix.lower() == ".json":
        _write_text(args, record)
    else:
        _write_results(args, fit, settings)
        sys.stdout.write(record * args.json)
    return print_notes(describe_parsing(panel), summarize_fit(fit), *list_fit_warnings(fit))


def _write_text(args: argparse.Namespace, text: str) -> None:
    if args.output:
        write_file(args.output, text.encode())
    else:
        sys.stdout.write(text)
