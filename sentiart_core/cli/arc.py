"""`sentiart arc`: output a table with one row per segment, the arc figure or a report."""

import argparse
from functools import cache, partial

import numpy as np

from sentiart_core.analysis.arc import build_segment_table
from sentiart_core.cli.arc_analyses import add_analysis_options, get_selected_analysis
from sentiart_core.cli.arc_markers import add_count_option, load_markers, write_arc_output
from sentiart_core.cli.options.book_options import add_book_options, load_book_input
from sentiart_core.cli.options.column_options import parse_roles
from sentiart_core.cli.options.llm_options import rate_if_requested
from sentiart_core.cli.options.settings_options import add_settings_options, resolve_labels
from sentiart_core.cli.output import add_output_options
from sentiart_core.scoring import Arc, compute_arc
from sentiart_core.terminal import print_notes, show_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("book", nargs="+", metavar="BOOK", help="a book, or its volumes in order")
    parser.add_argument(
        "--also", action="append", default=[], metavar="LABELS", help="add another dimension"
    )
    parser.add_argument("--raw", action="store_true", help="add the score before z-scaling")
    add_count_option(parser, "--turning-points")
    add_analysis_options(parser)
    add_output_options(parser)
    add_settings_options(parser)
    add_book_options(parser)


def _describe_volumes(arc: Arc) -> tuple[list[str], str]:
    """Return the volume at each segment's midpoint, and a note that locates the joins."""
    volumes = arc.book.volumes
    joins = arc.annotated_text.tokens.find_token_indices([volume.start for volume in volumes[1:]])
    indices = np.searchsorted(joins, (arc.bounds[:-1] + arc.bounds[1:]) // 2, "right")
    locations = ", ".join(
        f"{volume.name} begins at word {start + 1:,} ({start / arc.bounds[-1]:.0%})"
        for volume, start in zip(volumes[1:], joins.tolist(), strict=True)
    )
    note = f"The files are joined as one book: {locations}. To compare them, use `sentiart corpus`."
    return [volumes[index].name for index in indices], note


def run_command(args: argparse.Namespace) -> None:
    book_input = load_book_input(args, args.book)
    book, settings = book_input.read_book(), book_input.settings
    arc = compute_arc(book, rate_if_requested(args, book, settings), show_progress)
    if run_analysis := get_selected_analysis(args):
        run_analysis(args, arc, book_input)
        return
    variants = [settings.copy_with(labels=resolve_labels(i, parse_roles(args))) for i in args.also]
    others = [compute_arc(book, rate_if_requested(args, book, variant)) for variant in variants]
    get_markers = cache(partial(load_markers, args, arc, book_input))
    markers = get_markers() if book_input.saved else []
    notes = [(marker.stretch.midpoint, marker.text) for marker in markers if marker.text]
    table = build_segment_table(arc, args.raw, others, notes)
    if len(book.volumes) > 1:
        table["volume"], join_note = _describe_volumes(arc)
        print_notes(join_note)
    write_arc_output(args, arc, book_input, table, get_markers, others)
    print_notes(
        f"{arc.annotated_text.language.name} · {settings.dimension} · {arc.description} · "
        f"coverage {arc.total_coverage:.0%}",
        *dict.fromkeys(sentence for item in (arc, *others) for sentence in item.notes),
    )
