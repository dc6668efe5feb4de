"""`sentiart characters`: a row a character, or their presence, arcs or profiles as a figure."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from sentiart_core.analysis.characters import (
    EDIT_OPERATIONS,
    CastEdit,
    find_cast,
    parse_names,
    score_characters,
)
from sentiart_core.cli.options.book_options import add_book_options, load_book_input
from sentiart_core.cli.options.settings_options import add_settings_options
from sentiart_core.cli.output import add_output_options, write_output
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import File
from sentiart_core.scoring import compute_arc
from sentiart_core.terminal import print_notes, show_progress
from sentiart_core.workspace import Analysis, read_analysis

if TYPE_CHECKING:
    import plotly.graph_objects as go


def _parse_edit_argument(verb: str, text: str) -> tuple[str, tuple[str, ...]]:
    return verb, parse_names(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("book", nargs="+", metavar="BOOK", help="a book, or its volumes in order")
    parser.add_argument(
        "--show",
        choices=("profiles", "arcs", "presence"),
        default="profiles",
        help="which table or figure (default: profiles, a row a character)",
    )
    group = parser.add_argument_group(
        "correcting the cast", "Separate names by commas. The changes are made in the order given."
    )
    group.add_argument("--cast", metavar="FILE", help="start from the cast in a saved analysis")
    for verb, help in EDIT_OPERATIONS.items():
        group.add_argument(
            f"--{verb}",
            dest="steps",
            action="append",
            default=[],
            type=partial(_parse_edit_argument, verb),
            metavar="NAMES",
            help=help,
        )
    add_output_options(parser)
    add_settings_options(parser)
    add_book_options(parser)


def run_command(args: argparse.Namespace) -> None:
    book_input = load_book_input(args, args.book)
    settings = book_input.settings
    saved_edits = (
        read_analysis(File.open(args.cast)) if args.cast else book_input.saved or Analysis(())
    )
    if "cast" in saved_edits.invalid_keys:
        raise SentiArtError(
            f"The cast changes saved in “{args.cast or args.book[0]}” are damaged; make them again."
        )
    edits = [*saved_edits.cast_edits, *(CastEdit(*step) for step in args.steps)]
    if args.index:
        raise SentiArtError("--index does not apply to characters, where all words count; drop it.")
    book = book_input.read_book()
    arc = compute_arc(book, settings, show_progress)
    cast = find_cast(book, settings, edits)
    if cast.edit_errors:
        raise SentiArtError(cast.edit_errors[0])
    character_scores = score_characters(arc, cast)
    profile = character_scores.compute_profile(show_progress) if args.show == "profiles" else {}

    def build_figure() -> go.Figure:
        from sentiart_core.figures import (
            build_character_arcs_figure,
            build_presence_figure,
            build_profile_figure,
        )

        if args.show == "profiles":
            return build_profile_figure(character_scores, profile)
        build_timeline_figure = (
            build_presence_figure if args.show == "presence" else build_character_arcs_figure
        )
        return build_timeline_figure(character_scores)

    table = (
        character_scores.to_table(profile)
        if args.show == "profiles"
        else character_scores.to_arcs_table()
    )
    write_output(args, table, build_figure)
    print_notes(character_scores.caveat, *arc.notes)
    if candidate := cast.narrator_candidate:
        print_notes(f'If {candidate} is the narrator, add --merge "{candidate}, Narrator".')
