"""Command-line options that define the `Selection`: the part of a book that is scored."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from sentiart_core.cli.options.settings_options import parse_settings
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File, Selection, read_book
from sentiart_core.scoring import Settings
from sentiart_core.terminal import print_notes
from sentiart_core.text_formatting import truncate_text

if TYPE_CHECKING:
    from sentiart_core.workspace import Analysis


@dataclass(frozen=True)
class BookInput:
    """A BOOK argument with the options applied. `saved` is set if it is a saved analysis."""

    files: tuple[File, ...]
    selection: Selection
    settings: Settings
    read_book: Callable[[], Book]
    """Parses the files on its first call only."""
    saved: Analysis | None = None


def add_book_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("which part of the book")
    group.add_argument(
        "--project-book",
        type=int,
        metavar="NUMBER",
        help="which book of a saved project to read (default: the first)",
    )
    group.add_argument(
        "--chapters",
        metavar="RANGE",
        default="",
        help="one chapter or a range, such as 3, 3-7 or 3- (`sentiart text BOOK --list` "
        "shows the numbers)",
    )
    group.add_argument("--start", metavar="WORDS", default="", help="begin with these words")
    group.add_argument("--end", metavar="WORDS", default="", help="stop after these words")
    group.add_argument(
        "--no-trim",
        action="store_true",
        help="keep licences, title pages, contents lists, prefaces and notes",
    )
    group.add_argument(
        "--stage-directions",
        action="store_true",
        help="keep a play's speaker labels and stage directions",
    )


def parse_selection(args: argparse.Namespace) -> Selection:
    range_match = re.fullmatch(r"\s*(\d{0,6})\s*(?:([-–:])\s*(\d{0,6})\s*)?", args.chapters)
    if not range_match:
        raise SentiArtError(
            f"“{args.chapters}” is not a range of chapters; give numbers such as 3, 3-7 or 3-."
        )
    first, last = range_match[1], range_match[3] if range_match[2] else range_match[1]
    return Selection(
        first_chapter=int(first) if first else None,
        last_chapter=int(last) if last else None,
        start=args.start,
        end=args.end,
        trim=not args.no_trim,
        stage_directions=args.stage_directions,
    )


def read_project_book(file: File, number: int | None) -> Analysis:
    """Read book `number` of a `.sentiart` file; by default the first, with a note of any others."""
    from sentiart_core.workspace import read_project_books  # slow to import

    books = read_project_books(file)
    titles = (truncate_text(book.title or book.value.files[0].title, 40) for book in books)
    choices = ", ".join(f"{index} “{title}”" for index, title in enumerate(titles, 1))
    if number is None and len(books) > 1:
        print_notes(
            f"“{file.name}” holds {len(books)} books, and the first is read; for another, give "
            f"--project-book with its number: {choices}."
        )
    elif number is not None and not 1 <= number <= len(books):
        raise SentiArtError(f"“{file.name}” has no book {number}; choose from {choices}.")
    return books[(number or 1) - 1].value


def load_book_input(args: argparse.Namespace, paths: Sequence[str]) -> BookInput:
    """Open the volumes of a book, or a saved analysis, whose span and settings `args` override."""
    files = tuple(map(File.open, paths))
    selection = parse_selection(args) if "chapters" in args else Selection()
    if not any(file.suffix == ".sentiart" for file in files):
        get_book = cache(partial(read_book, files, selection))
        settings = parse_settings(args, book=get_book() if args.settings else None)
        return BookInput(files, selection, settings, get_book)
    if len(files) > 1:
        raise SentiArtError("A saved analysis cannot be joined with other files; name it alone.")
    from sentiart_core.workspace import list_change_notes  # slow to import

    saved = read_project_book(files[0], getattr(args, "project_book", None))
    selection = saved.selection if selection == Selection() else selection
    get_book = cache(partial(read_book, saved.files, selection))
    settings = parse_settings(args, saved.settings, get_book())
    if not args.settings:
        print_notes(*list_change_notes(replace(saved, settings=settings), get_book()))
    return BookInput(saved.files, selection, settings, get_book, saved)
