"""`sentiart turning-points`: output one row per peak or trough, strongest first."""

import argparse

from sentiart_core.analysis.arc import (
    NO_TURNING_POINTS_MESSAGE,
    check_scorer_agreement,
    get_turning_point_caveat,
)
from sentiart_core.cli.arc_markers import add_count_option, load_markers, write_arc_output
from sentiart_core.cli.options.book_options import add_book_options, load_book_input
from sentiart_core.cli.options.llm_options import rate_if_requested
from sentiart_core.cli.options.settings_options import add_settings_options
from sentiart_core.cli.output import add_output_options
from sentiart_core.errors import SentiArtError
from sentiart_core.scoring import compute_arc
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import build_turning_points_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("book", nargs="+", metavar="BOOK", help="a book, or its volumes in order")
    add_count_option(parser, "--count")
    parser.add_argument(
        "--agreement", action="store_true", help="add whether the scorers words and context agree"
    )
    add_output_options(parser)
    add_settings_options(parser)
    add_book_options(parser)


def run_command(args: argparse.Namespace) -> None:
    book_input = load_book_input(args, args.book)
    book = book_input.read_book()
    if args.agreement and book_input.settings.rates_passages:
        raise SentiArtError("--agreement does not apply to the scorer llm; drop it.")
    arc = compute_arc(book, rate_if_requested(args, book, book_input.settings), show_progress)
    markers = load_markers(args, arc, book_input)
    table, points = build_turning_points_table(arc, markers), [m.point for m in markers if m.point]
    if args.agreement:
        if (agreement := check_scorer_agreement(arc, points)) is None:
            raise SentiArtError(
                "--agreement needs a label list, and both the scorers words and context for this "
                "language; drop it."
            )
        table["scorers_agree"] = [str(agrees).lower() for agrees in agreement]
    write_arc_output(args, arc, book_input, table, lambda: markers)
    print_notes(get_turning_point_caveat(arc) if points else NO_TURNING_POINTS_MESSAGE, *arc.notes)
