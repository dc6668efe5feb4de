"""CLI entry point. Each subcommand is a module with `add_arguments` and `run_command`."""

import argparse
import errno
import gc
import glob
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from sentiart_core import __version__
from sentiart_core.cli.output import check_output_is_not_input
from sentiart_core.errors import SentiArtError
from sentiart_core.optional_gensim import MissingGensimError

COMMANDS = {
    "serve": "open the dashboard (the default)",
    "text": "show the story as it will be scored",
    "arc": "score a book, segment by segment",
    "turning-points": "list a book's peaks and troughs as scenes",
    "search": "find a word or phrase in a book",
    "words": "score a list of words",
    "fit": "compare an arc with readers' ratings",
    "neighbours": "list or map the nearest neighbours of words",
    "ending": "judge whether books end happily",
    "corpus": "compare the arcs and endings of a collection",
    "characters": "list a book's characters and their scores",
    "models": "list, install, import, train or remove vector spaces",
}
_PATH_LIST_ARGUMENTS = ("book", "books", "ratings")


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message[:1].upper()}{message[1:]}; see `{self.prog} --help`.\n")


def _expand_wildcards(path: str) -> list[str]:
    """Return the paths that match `*` and `?` in `path`, which Windows shells do not expand."""
    matches = sorted(glob.glob(path.replace("[", "[[]")))  # noqa: PTH207
    return matches if matches and path not in matches else [path]


def _parse_arguments(arguments: list[str]) -> argparse.Namespace:
    if not arguments or (
        arguments[0].startswith("--") and arguments[0] not in ("--help", "--version")
    ):
        arguments = ["serve", *arguments]
    parser = _ArgumentParser(prog="sentiart", description="Narrative emotion arcs.")
    parser.add_argument("--version", action="version", version=f"sentiart {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == arguments[0]:  # import only the selected subcommand, for a fast start
            module = import_module(f"sentiart_core.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run_command)
    args = parser.parse_args(arguments)
    for name in _PATH_LIST_ARGUMENTS:
        if isinstance(paths := getattr(args, name, None), list):
            setattr(args, name, [match for path in paths for match in _expand_wildcards(path)])
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    gc.disable()  # imports allocate many long-lived objects, so collecting would only cost time
    try:
        args = _parse_arguments(arguments)
    finally:
        gc.freeze()
        gc.enable()
    try:
        check_output_is_not_input(args)
        status = args.run(args)
        sys.stdout.flush()
    except MissingGensimError as error:
        print(error.format_message(arguments), file=sys.stderr)
        return 1
    except SentiArtError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        # Windows reports a write to a closed pipe as EINVAL.
        is_pipe_closed = error.errno == errno.EPIPE or (
            os.name == "nt"
            and error.errno == errno.EINVAL
            and error.filename is None
            and not sys.stdout.isatty()
            and not sys.stdout.seekable()
        )
        if not is_pipe_closed and error.errno != errno.ENOSPC:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # discards buffered output
        if is_pipe_closed:  # as in `sentiart arc book.txt | head`
            return 0
        print("The disk is full; free some space and run the command again.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status or 0
