"""`sentiart corpus`: write the tables and figures of a collection's arcs and endings."""

import argparse
import sys
from pathlib import Path

from sentiart_core.analysis.arc import ENDINGS_PAPER
from sentiart_core.analysis.corpus import (
    BOOK_ORDERS,
    PAPER_PERIODS,
    CorpusJob,
    DirectoryStore,
    build_corpus,
    collect_arcs,
    find_metadata,
    list_books,
    match_metadata,
    parse_periods,
    read_metadata_table,
    survey,
)
from sentiart_core.analysis.endings import list_settings_notes, read_emotion_lexicon
from sentiart_core.cli.ending import add_worker_options, require_readable_records
from sentiart_core.cli.options.column_options import (
    add_column_option,
    check_roles_used,
    parse_roles,
)
from sentiart_core.cli.options.settings_options import add_settings_options, parse_settings
from sentiart_core.cli.output import add_figure_options, parse_look, write_file
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import (
    FIGURE_SUFFIXES,
    REPORT_PARTS,
    CorpusView,
    build_full_report,
    get_default_grouping,
)
from sentiart_core.parsing import File, format_table
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import expand_saved_analyses

RECORDS_DIRECTORY_NAME = ".books"
"""Subdirectory of the output directory with per-book records, for resuming an interrupted run."""
_SETTING_NAMES = (
    "language",
    "space",
    "labels",
    "scorer",
    "filter",
    "index",
    "discourse",
    "exclude",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("books", nargs="+", metavar="FOLDER|ZIP", help="folders, archives or books")
    parser.add_argument("--metadata", metavar="TABLE", help="file, author, year and happy_ending")
    add_column_option(parser)
    parser.add_argument("-o", "--output", metavar="FOLDER", required=True, help="for the results")
    parser.add_argument(
        "--lexicon",
        dest="emotions",
        metavar="FILE",
        action="append",
        help="take the ending study's 11 values from the NRC Emotion Lexicon, as the paper does",
    )
    parser.add_argument(
        "--periods",
        metavar="YEARS",
        default=",".join(map(str, PAPER_PERIODS)),
        help="the last year of each period (default: %(default)s)",
    )
    parser.add_argument(
        "--group", metavar="COLUMN", help="compare and test by this column; year tests a trend"
    )
    parser.add_argument(
        "--no-standardize", action="store_true", help="keep each book's level in the figures"
    )
    parser.add_argument("--sort", choices=BOOK_ORDERS, default="group", help="of the heat map")
    parser.add_argument("--nearest", metavar="FILE", help="list the arcs nearest to this book's")
    parser.add_argument(
        "--format",
        action="append",
        choices=[suffix[1:] for suffix in FIGURE_SUFFIXES],
        help="of the figures; may be repeated (default: png and svg)",
    )
    add_figure_options(parser)
    add_worker_options(parser)
    add_settings_options(parser, setting_names=_SETTING_NAMES)


def _list_output_paths(output_directory: Path) -> list[Path]:
    """Return every table, figure and notes path that a run may write in `output_directory`."""
    names = [part + suffix for part in REPORT_PARTS for suffix in (".csv", *FIGURE_SUFFIXES)]
    return [output_directory / name for name in (*names, "notes.txt")]


def _check_notes_file(path: Path) -> None:
    """Refuse to replace a notes file that does not end with the report's two citations."""
    if path.is_file() and path.read_bytes().split(b"\n\n")[-2:-1] != [ENDINGS_PAPER.encode()]:
        raise SentiArtError(
            f"“{path}” holds text that SentiArt did not write, and would be lost; "
            "rename it or choose another --output directory."
        )


def run_command(args: argparse.Namespace) -> None:
    output_directory, periods = Path(args.output), parse_periods(args.periods)
    input_names = args.metadata, args.labels, args.settings, *(args.emotions or ())
    inputs = [Path(path).resolve() for path in input_names if path]
    if conflicts := [
        path for path in _list_output_paths(output_directory) if path.resolve() in inputs
    ]:
        raise SentiArtError(f"“{conflicts[0]}” is an input file and would be lost; rename it.")
    if any(Path(path).resolve() == output_directory.resolve() for path in args.books):
        raise SentiArtError(
            f"--output “{output_directory}” contains the books; choose another directory."
        )
    if args.sort == "similarity" and not args.nearest:
        raise SentiArtError("--sort similarity needs a book; name it with --nearest.")
    _check_notes_file(output_directory / "notes.txt")
    roles, lexicon_files = parse_roles(args), list(map(File.open, args.emotions or ()))
    lexicon = read_emotion_lexicon(lexicon_files, roles) if lexicon_files else None
    job = CorpusJob(parse_settings(args), lexicon)
    entries, tables = find_metadata(
        expand_saved_analyses(list_books(args.books, skip=[output_directory, *inputs]))
    )
    if args.metadata:
        tables.append(read_metadata_table(File.open(args.metadata)))
    metadata = match_metadata(tables, entries, roles)
    check_roles_used(args)
    store = DirectoryStore(output_directory / RECORDS_DIRECTORY_NAME)
    records = survey(entries, job, store, args.jobs, args.cluster, show_progress)
    require_readable_records(records)
    corpus = build_corpus(records, metadata.by_file, periods)
    if corpus.usable.any() and not lexicon:
        collect_arcs(corpus)  # raises if the settings can score no book
    column = corpus.resolve_grouping(args.group) if args.group else get_default_grouping(corpus)
    view = CorpusView(column, not args.no_standardize, args.sort, args.nearest, bool(args.group))
    report = build_full_report(corpus, view, show_progress)
    lexicon_note = (
        f"--lexicon applies to the ending study; the arcs measure {job.settings.dimension}.",
    )
    report.notes[:0] = (
        metadata.notes + list_settings_notes(job.settings) + lexicon_note * bool(lexicon)
    )
    suffixes = [f".{name}" for name in args.format or ("png", "svg")]
    written_names = set()
    for name, data in report.export_files(suffixes, parse_look(args)):
        write_file(output_directory / name, data)
        written_names.add(name)
    if stale_names := [
        p.name
        for p in _list_output_paths(output_directory)
        if p.exists() and p.name not in written_names
    ]:
        report.notes.append(f"Left from an earlier run, and not updated: {', '.join(stale_names)}.")
    printed_table = next(name for name in ("table2", "shares", "audit") if name in report.tables)
    sys.stdout.write(format_table(report.tables[printed_table]))
    print_notes(*report.notes, f"The tables and figures are in “{output_directory}”.")
