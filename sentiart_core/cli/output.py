"""Command output: tables go to stdout or a file; notes and progress go to stderr."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sentiart_core.cli.options.column_options import check_roles_used
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import DPI_CHOICES, FIGURE_SIZES, FIGURE_SUFFIXES
from sentiart_core.parsing import TABLE_SUFFIXES, Columns, format_table, serialize_table

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from sentiart_core.figures import Look


def add_output_options(parser: argparse.ArgumentParser, include_figures: bool = True) -> None:
    suffixes = ", ".join(TABLE_SUFFIXES + FIGURE_SUFFIXES * include_figures)
    parser.add_argument("-o", "--output", metavar="FILE", help=f"write a file: {suffixes}")
    if include_figures:
        add_figure_options(parser)


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("figures")
    group.add_argument("--size", choices=list(FIGURE_SIZES), default="page", help="default: page")
    group.add_argument("--dpi", type=int, choices=DPI_CHOICES, default=300, help="for PNG")
    group.add_argument("--bw", action="store_true", help="black and white")
    group.add_argument("--title", help="replace the figure's title")
    group.add_argument("--no-subtitle", action="store_true", help="omit the line of settings")
    group.add_argument("--no-zero-caption", action="store_true", help="omit the zero line's label")


def parse_look(args: argparse.Namespace) -> Look:
    from sentiart_core.figures import Look

    captions = not args.no_subtitle, not args.no_zero_caption
    return Look(args.size, args.dpi, args.bw, args.title, *captions)


def write_file(path: str | Path, data: bytes) -> None:
    """Replace the file at `path` atomically, so that a failed write keeps the previous content."""
    target = Path(path).resolve()
    # Not in a temporary directory: on Windows, the file would keep its owner-only access list.
    staged = target.parent / f".sentiart-{os.urandom(8).hex()}"
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
            Path(path).write_bytes(data)
            return
        staged.touch(exist_ok=False)
        try:
            if target.exists():
                target.open("ab").close()  # a rename would ignore the file's write protection
                shutil.copymode(target, staged)
            staged.write_bytes(data)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise SentiArtError(
            f"“{path}” cannot be written ({error.strerror}); check the directory and the free "
            "disk space, and close the file if it is open."
        ) from None


def write_figure(args: argparse.Namespace, figure: go.Figure, path: str | Path) -> None:
    from sentiart_core.figures import export_figure

    write_file(path, export_figure(figure, Path(path).suffix, parse_look(args)))


def write_output(
    args: argparse.Namespace, table: Columns, build_figure: Callable[[], go.Figure] | None = None
) -> None:
    """Print `table`, or write it or the figure to `args.output`, according to the suffix."""
    check_roles_used(args)
    if not args.output:
        sys.stdout.write(format_table(table))
        return
    suffix = Path(args.output).suffix.lower()
    if suffix in FIGURE_SUFFIXES and build_figure:
        write_figure(args, build_figure(), args.output)
    elif suffix in TABLE_SUFFIXES or not build_figure:
        write_file(args.output, serialize_table(table, suffix))
    else:
        suffixes = ", ".join(TABLE_SUFFIXES + FIGURE_SUFFIXES)
        raise SentiArtError(
            f"--output “{args.output}” has no supported extension; use one of {suffixes}."
        )


def check_output_is_not_input(args: argparse.Namespace) -> None:
    """Raise `SentiArtError` if `args.output` is one of the command's input files."""
    output = getattr(args, "output", None)
    if not output or not Path(output).is_file():
        return
    argument_values = (value for name, value in vars(args).items() if name != "output")
    for path in (
        item
        for value in argument_values
        for item in (value if isinstance(value, list) else [value])
    ):
        if isinstance(path, str | Path) and os.path.isfile(path) and Path(path).samefile(output):  # noqa: PTH113
            raise SentiArtError(
                f"--output “{output}” is an input file and would be lost; choose another path."
            )
