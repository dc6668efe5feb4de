"""Command-line options for the fields of `Settings`, shared by all subcommands."""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentiart_core.cli.options.column_options import add_column_option, parse_roles
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File
from sentiart_core.scoring import (
    BUILT_IN_LABELS,
    INTEGER_FIELDS,
    SETTING_CHOICES,
    WORD_LIST_FIELDS,
    LabelList,
    Settings,
)
from sentiart_core.terminal import print_notes, show_progress

if TYPE_CHECKING:
    from sentiart_core.parsing import Roles

_OPTIONS = {
    "language": ("CODE", "such as en or de (found from the text if left out)"),
    "space": ("NAME", "a vector space from `sentiart models list`, or a spaCy pipeline's folder"),
    "labels": ("NAME|FILE", f"{', '.join(BUILT_IN_LABELS)}, or your own list (default: aap)"),
    "lexicon": ("FILE", "score with a table of words and values; repeat it for one in two files"),
    "scorer": (None, "how the text is read (default: words)"),
    "filter": (None, "which words count (default: content)"),
    "index": (None, "how a segment's words are averaged (default: mean)"),
    "discourse": (None, "score only direct speech, or only narration (default: all)"),
    "segments": ("N", "cut into N equal segments (default: 75, fewer in a short text)"),
    "segment_words": ("N", "cut into segments of N words"),
    "by": (None, "cut at the text's own divisions"),
    "window": ("N", "smooth over N segments (default: 5)"),
    "smoothing": (None, "moving average or Gaussian (default: moving)"),
    "names": ("WORDS", "further names to leave out, separated by commas"),
    "not_names": ("WORDS", "words to score although they look like names"),
    "exclude": ("WORDS", "words to leave out everywhere"),
}


def add_settings_options(
    parser: argparse.ArgumentParser, setting_names: Collection[str] = _OPTIONS
) -> None:
    group = parser.add_argument_group("settings")
    for name in filter(setting_names.__contains__, _OPTIONS):
        metavar, help = _OPTIONS[name]
        argument_options: dict[str, Any] = {"type": int} if name in INTEGER_FIELDS else {}
        if name in SETTING_CHOICES:
            argument_options = {"choices": list(SETTING_CHOICES[name]), "type": str.lower}
        elif name == "lexicon":
            argument_options = {"action": "append"}
        group.add_argument(
            "--" + name.replace("_", "-"), metavar=metavar, help=help, **argument_options
        )
    if "lexicon" in setting_names:
        group.add_argument(
            "--lexicon-column", metavar="NAME", help="which of its columns, such as arousal or fear"
        )
    if "labels" in setting_names or "lexicon" in setting_names:
        add_column_option(parser)
    group.add_argument(
        "--settings", metavar="FILE", help="start from saved settings or a saved analysis"
    )


def resolve_labels(argument: str, roles: Roles = ()) -> str | LabelList:
    if argument.lower() in BUILT_IN_LABELS:
        return argument.lower()
    if not Path(argument).exists():
        raise SentiArtError(
            f"'{argument}' is neither a file nor a label list; use one of "
            f"{', '.join(BUILT_IN_LABELS)}."
        )
    from sentiart_core.scoring import read_labels

    return read_labels(File.open(argument), roles)


def _resolve_space(argument: str) -> str:
    """Return the space name for `argument`. If it is a spaCy pipeline directory, install it."""
    if not Path(argument).is_dir():
        return argument
    from sentiart_core.spaces import find_pipelines, install_pipeline

    names = list(find_pipelines(Path(argument)))
    if len(names) != 1:
        raise SentiArtError(
            f"--space “{argument}” contains {len(names)} spaCy pipelines; give the directory of "
            "one."
        )
    install_pipeline(names[0], Path(argument), show_progress)
    return names[0]


def parse_settings(
    args: argparse.Namespace, base: Settings = Settings(), book: Book | None = None
) -> Settings:
    """Apply the options in `args` to the `--settings` file if one is given, or else to `base`.

    Prints what has changed since that file was saved; `book` supplies the language for this.
    """
    if args.settings:
        from sentiart_core.workspace import list_change_notes, read_saved_file

        saved = read_saved_file(File.open(args.settings))
        base = replace(saved.settings, rating_runs=saved.rating_runs + base.rating_runs)
    overrides = {
        name: value for name in _OPTIONS if (value := getattr(args, name, None)) is not None
    }
    if "labels" in overrides and "lexicon" in overrides:
        raise SentiArtError("--lexicon and --labels cannot be combined; give only one of them.")
    if "labels" in overrides:
        overrides["labels"] = resolve_labels(overrides["labels"], parse_roles(args))
    if "space" in overrides:
        overrides["space"] = _resolve_space(overrides["space"])
    if "lexicon" in overrides:
        from sentiart_core.scoring import read_lexicon

        files = [File.open(path) for path in overrides["lexicon"]]
        overrides["lexicon"] = read_lexicon(files, args.lexicon_column, roles=parse_roles(args))
    for name in overrides.keys() & WORD_LIST_FIELDS:
        overrides[name] = tuple(overrides[name].replace(",", " ").split())
    settings = base.copy_with(**overrides)
    for name in sorted(overrides.keys() & {"space", "filter", "index"}):
        if not settings.uses_setting(name):
            raise SentiArtError(
                f"--{name} does not apply to the scorer {settings.scorer}; drop it."
            )
    if args.settings:
        print_notes(*list_change_notes(replace(saved, settings=settings), book))
    return settings
