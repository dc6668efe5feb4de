"""Options of `sentiart arc` that output an analysis of the arc instead of the arc itself.

Each handler imports its dependencies lazily, so that they add nothing to the start-up time.
"""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from sentiart_core import figures, workspace
from sentiart_core.cli.arc_markers import load_markers, resolve_turning_point_count
from sentiart_core.cli.options.book_options import BookInput
from sentiart_core.cli.options.llm_options import add_compared_runs
from sentiart_core.cli.output import write_output
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File, Selection, read_book
from sentiart_core.scoring import Arc
from sentiart_core.terminal import print_notes, show_progress

if TYPE_CHECKING:
    import plotly.graph_objects as go


def add_analysis_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("studies of the arc (one at a time)")
    exclusive_group = group.add_mutually_exclusive_group()
    exclusive_group.add_argument(
        "--compare", action="append", metavar="BOOK", help="lay another book over it; repeatable"
    )
    exclusive_group.add_argument(
        "--shape", action="store_true", help="test the six basic story shapes"
    )
    exclusive_group.add_argument(
        "--robustness", action="store_true", help="try every filter and index"
    )
    exclusive_group.add_argument(
        "--spans", action="store_true", help="valence and arousal span of segments"
    )
    exclusive_group.add_argument(
        "--split-at",
        action="append",
        type=int,
        metavar="CHAPTER",
        help="start a new panel at this chapter of the scored text; repeatable",
    )
    group.add_argument("--panels", action="store_true", help="stack the books of --compare")


def _read_compared_book(
    args: argparse.Namespace, path: str
) -> tuple[Book, workspace.Analysis | None]:
    """Return the book, and its analysis if `path` is a saved one."""
    from sentiart_core.workspace import ANALYSIS_SUFFIX, read_project_books

    if (file := File.open(path)).suffix == ANALYSIS_SUFFIX:
        saved, *others = (entry.value for entry in read_project_books(file))
        if others:
            print_notes(
                f"“{file.name}” holds {len(others) + 1} books, and only the first is compared; "
                "to compare another, save it as an analysis of its own."
            )
        return read_book(saved.files, saved.selection), saved
    selection = Selection(trim=not args.no_trim, stage_directions=args.stage_directions)
    return read_book(file, selection), None


def _run_comparison(args: argparse.Namespace, arc: Arc, book_input: BookInput) -> None:
    from sentiart_core.analysis.arc import compare_books

    inputs = [_read_compared_book(args, path) for path in args.compare]
    books = [book for book, _ in inputs]
    comparison = compare_books(add_compared_runs(arc, args.compare, books), books, show_progress)

    def build_figure() -> go.Figure:
        if not args.panels:
            return figures.build_comparison_figure(comparison)
        count = resolve_turning_point_count(args, book_input)
        markers = [load_markers(args, arc, book_input)]
        for other, (_, saved) in zip(comparison.arcs[1:], inputs, strict=True):
            notes, edits = (saved.notes, saved.turning_point_edits) if saved else ((), ())
            markers.append(workspace.list_markers(other, notes, edits, count))
        return figures.build_book_panels_figure(comparison, markers)

    write_output(args, comparison.to_table(), build_figure)
    print_notes(*map(str, comparison.pairs), *comparison.notes)


def _run_split(args: argparse.Namespace, arc: Arc, book_input: BookInput) -> None:
    from sentiart_core.analysis.arc import build_parts_table, compute_part_arcs

    parts = compute_part_arcs(arc, args.split_at, show_progress)
    markers = load_markers(args, arc, book_input)
    write_output(
        args, build_parts_table(parts), lambda: figures.build_parts_figure(arc, parts, markers)
    )
    print_notes(*arc.notes)


def _run_story_shape(args: argparse.Namespace, arc: Arc, book_input: BookInput) -> None:
    from sentiart_core.analysis.arc import fit_story_shape

    fit = fit_story_shape(arc, show_progress)
    write_output(args, fit.to_table(), lambda: figures.build_story_shape_figure(arc, fit))
    print_notes(fit.verdict, *arc.notes)


def _run_robustness(args: argparse.Namespace, arc: Arc, book_input: BookInput) -> None:
    from sentiart_core.analysis.arc import check_robustness

    robustness = check_robustness(arc)
    write_output(args, robustness.to_table(), lambda: figures.build_robustness_figure(robustness))
    print_notes(robustness.summary, *arc.notes)


def _run_spans(args: argparse.Namespace, arc: Arc, book_input: BookInput) -> None:
    from sentiart_core.analysis.arc import measure_spans

    spans = measure_spans(arc, show_progress)
    write_output(args, spans.to_table(), lambda: figures.build_spans_figure(spans))
    print_notes(*spans.valence.arc.notes)


_ANALYSES = {
    "compare": _run_comparison,
    "shape": _run_story_shape,
    "robustness": _run_robustness,
    "spans": _run_spans,
    "split_at": _run_split,
}


def get_selected_analysis(
    args: argparse.Namespace,
) -> Callable[[argparse.Namespace, Arc, BookInput], None] | None:
    name = next((name for name in _ANALYSES if getattr(args, name)), None)
    if name and (args.also or args.raw):
        raise SentiArtError(
            f"--also and --raw do not apply to --{name.replace('_', '-')}; drop them."
        )
    if args.panels and name not in ("compare", "split_at"):
        raise SentiArtError("--panels needs other books or spans; add --compare or --split-at.")
    return _ANALYSES[name] if name else None
