"""The options of `sentiart fit --blank`, which writes an empty rating sheet."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from sentiart_core.analysis.ratings import (
    RatingScale,
    build_blank_sheet,
    build_scales,
    list_blank_sheet_warnings,
    parse_scale_names,
)
from sentiart_core.cli.output import write_file
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import read_book
from sentiart_core.terminal import print_notes
from sentiart_core.workspace import Analysis


def add_blank_sheet_options(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument_group("a blank sheet for readers").add_argument
    add_argument(
        "--blank", action="store_true", help="give an empty sheet, with any --scale; -o sheet.xlsx"
    )
    add_argument("--whole-sentences", action="store_true", help="cut only between sentences")
    add_argument(
        "--range",
        nargs=2,
        type=int,
        action="append",
        metavar=("LOWEST", "HIGHEST"),
        help="the range of ratings (default: 1 7); once, or once a scale",
    )
    add_argument(
        "--end-labels",
        nargs=2,
        action="append",
        metavar=("LOW", "HIGH"),
        help="what the lowest and the highest rating mean; once, or once a scale",
    )


def _parse_scales(args: argparse.Namespace) -> list[RatingScale]:
    scales = build_scales(parse_scale_names(args.scale or ""))
    for option, pairs, fields in (
        ("--range", args.range, ("minimum", "maximum")),
        ("--end-labels", args.end_labels, ("low_label", "high_label")),
    ):
        if not pairs:
            continue
        if len(pairs) not in (1, len(scales)):
            raise SentiArtError(
                f"{option} is given {len(pairs)} times; give it once, or once for each --scale."
            )
        scales = [
            replace(scale, **dict(zip(fields, pairs[index % len(pairs)], strict=True)))
            for index, scale in enumerate(scales)
        ]
    return scales


def write_blank_sheet(args: argparse.Namespace, analysis: Analysis) -> None:
    """Write the sheet to --output, or as CSV to standard output."""
    scales, suffix = _parse_scales(args), Path(args.output or "sheet.csv").suffix
    book = read_book(analysis.files, analysis.selection)
    sheet = build_blank_sheet(book, analysis.settings, suffix, scales, args.whole_sentences)
    print_notes(*list_blank_sheet_warnings(book, analysis.settings, args.whole_sentences))
    if args.output:
        write_file(args.output, sheet)
    else:
        sys.stdout.write(sheet.decode("utf-8-sig"))
