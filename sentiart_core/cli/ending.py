"""`sentiart ending`: output each book's happy-ending probability, or one book's figure."""

import argparse
from typing import TYPE_CHECKING

from sentiart_core.analysis.corpus import BookRecord, CorpusJob, list_books, survey
from sentiart_core.analysis.endings import Sections, describe_model_accuracy, list_settings_notes
from sentiart_core.cli.options.book_options import (
    add_book_options,
    load_book_input,
    parse_selection,
)
from sentiart_core.cli.options.settings_options import add_settings_options, parse_settings
from sentiart_core.cli.output import add_output_options, write_output
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.parsing import read_book
from sentiart_core.scoring import compute_arc
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import ANALYSIS_SUFFIX, expand_saved_analyses

if TYPE_CHECKING:
    import plotly.graph_objects as go

_COLUMNS = {
    "file": "file",
    "happy_probability": "probability",
    "verdict": "verdict",
    "language": "language",
    "words": "words",
    "closing_words": "closing",
}


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("many books")
    group.add_argument(
        "--jobs", type=int, metavar="N", help="processes (default: one a core, up to 8)"
    )
    group.add_argument("--cluster", metavar="ADDRESS", help="send the books to this Dask scheduler")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("books", nargs="+", metavar="BOOK", help="books, folders or ZIP archives")
    add_output_options(parser)
    add_worker_options(parser)
    add_settings_options(parser)
    add_book_options(parser)


def require_readable_records(records: list[BookRecord]) -> list[BookRecord]:
    """Print the errors of failed `records` and return the rest. Raise if all of them failed."""
    readable_records = [record for record in records if not record.problem]
    if not readable_records:
        prefix = f"None of the {len(records):,} files could be used. " * (len(records) > 1)
        raise SentiArtError(prefix + records[0].problem)
    print_notes(*(f"{record.file}: {record.problem}" for record in records if record.problem))
    return readable_records


def run_command(args: argparse.Namespace) -> None:
    entries = expand_saved_analyses(
        list_books(args.books, skip=[args.output] if args.output else [])
    )
    is_one_analysis = len(entries) == 1 and args.books[0].lower().endswith(ANALYSIS_SUFFIX)
    settings = (
        load_book_input(args, args.books).settings if is_one_analysis else parse_settings(args)
    )
    job = CorpusJob(settings, selection=parse_selection(args), include_arc=False)
    records = survey(entries, job, None, args.jobs, args.cluster, show_progress)
    readable_records = require_readable_records(records)

    def build_figure() -> go.Figure:
        from sentiart_core.figures import build_sections_figure

        if len(entries) > 1:
            raise SentiArtError("A figure shows one book; use `sentiart corpus` for a collection.")
        book = read_book(entries[0].open(), job.selection)
        return build_sections_figure(compute_arc(book, job.settings, show_progress), Sections())

    table = {
        name: [getattr(record, attribute) for record in readable_records]
        for name, attribute in _COLUMNS.items()
    }
    write_output(
        args,
        table | {"warnings": [" ".join(record.warnings) for record in readable_records]},
        build_figure,
    )
    languages = map(get_language, dict.fromkeys(record.language for record in readable_records))
    print_notes(
        *filter(None, map(describe_model_accuracy, languages)),
        *list_settings_notes(job.settings),
        *dict.fromkeys(
            f"{r.file}: {sentence}" for r in readable_records for sentence in r.warnings
        ),
    )
