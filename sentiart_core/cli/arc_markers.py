"""Markers and output of the commands that can write the annotated arc or its report."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sentiart_core import figures, workspace
from sentiart_core.cli.options.book_options import BookInput
from sentiart_core.cli.output import parse_look, write_file, write_output
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Columns
from sentiart_core.scoring import Arc

if TYPE_CHECKING:
    import plotly.graph_objects as go


def add_count_option(parser: argparse.ArgumentParser, flag: str) -> None:
    parser.add_argument(
        flag, dest="count", type=int, metavar="N", help="show N peaks and N troughs (default: 5)"
    )


def resolve_turning_point_count(args: argparse.Namespace, book_input: BookInput) -> int:
    from sentiart_core.analysis.arc import DEFAULT_TURNING_POINT_COUNT, MAX_TURNING_POINT_COUNT

    saved, count = book_input.saved, args.count
    if count is None:
        count = saved.turning_point_count if saved else DEFAULT_TURNING_POINT_COUNT
    if not 0 <= count <= MAX_TURNING_POINT_COUNT:
        raise SentiArtError(
            f"{count} peaks and troughs cannot be shown; give 0 to {MAX_TURNING_POINT_COUNT}."
        )
    return count


def load_markers(
    args: argparse.Namespace, arc: Arc, book_input: BookInput
) -> list[workspace.Marker]:
    """The turning points, with a saved analysis's notes and edits."""
    saved, count = book_input.saved, resolve_turning_point_count(args, book_input)
    notes, edits = (saved.notes, saved.turning_point_edits) if saved else ((), ())
    return workspace.list_markers(arc, notes, edits, count)


def write_arc_output(
    args: argparse.Namespace,
    arc: Arc,
    book_input: BookInput,
    table: Columns,
    get_markers: Callable[[], list[workspace.Marker]],
    others: Sequence[Arc] = (),
) -> None:
    """Write `table`, the annotated figure or the DOCX report, according to `args.output`."""

    def build_figure() -> go.Figure:
        return figures.build_annotated_arc_figure(arc, others, get_markers())

    if Path(args.output or "").suffix.lower() != ".docx":
        write_output(args, table, build_figure)
        return
    notes = book_input.saved.notes if book_input.saved else ()
    report = figures.build_arc_report(
        arc, build_figure(), get_markers(), notes, book_input.selection, parse_look(args), others
    )
    write_file(args.output, report)
