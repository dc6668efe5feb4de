"""`--scorer llm`: the only option that makes a command send text to a language model."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentiart_core import scoring, workspace
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File
from sentiart_core.scoring import Arc, Settings
from sentiart_core.terminal import print_notes, show_progress

_RESUME_NOTE = "The ratings so far are saved; run the same command to resume."


def _create_task(
    book: Book, settings: Settings, server: scoring.ChatServer, bounds: np.ndarray | None = None
) -> scoring.RatingTask:
    task = scoring.RatingTask(book, settings, server, bounds)
    task.resume_from(workspace.load_cached_run(task.run.key))
    return task


def rate_if_requested(
    args: argparse.Namespace, book: Book, settings: Settings, bounds: np.ndarray | None = None
) -> Settings:
    """`settings` with ratings of `book` added, if `--scorer llm` is on the command line.

    A scorer that comes from a saved file never causes a request.
    """
    if args.scorer != "llm":
        return settings
    for name in ("robustness", "spans"):
        if getattr(args, name, False):
            raise SentiArtError(f"--{name} scores single words; drop --scorer llm.")
    if not (server := scoring.read_chat_server()):
        if settings.rating_runs:
            return settings
        raise SentiArtError(
            "--scorer llm has no default server; set SENTIART_LLM_URL (such as "
            "http://localhost:8080/v1) and SENTIART_LLM_MODEL."
        )
    scoring.annotate_book(book, settings, show_progress)  # report invalid settings before sending
    task = _create_task(book, settings, server, bounds)
    if task.list_pending_spans():
        print_notes(task.describe_requests())
        workspace.save_cached_run(task.run)  # fails now if the cache is not writable
    try:
        run = task.rate_passages(workspace.save_cached_run, show_progress)
    except KeyboardInterrupt, SentiArtError:
        if any(passage.rating for passage in task.run.passages):
            print_notes(_RESUME_NOTE)
        raise
    return replace(settings, rating_runs=scoring.append_run(settings.rating_runs, run))


def add_compared_runs(arc: Arc, paths: Sequence[str], books: Sequence[Book]) -> Arc:
    """`arc` with the saved or cached ratings of the compared `books` in its settings."""
    if not arc.settings.rates_passages:
        return arc
    server = scoring.read_chat_server()
    runs: list[scoring.RatingRun] = []
    for path, book in zip(paths, books, strict=True):
        if path.lower().endswith(workspace.ANALYSIS_SUFFIX):
            runs += workspace.read_analysis(File.open(path)).rating_runs
        elif server:
            runs.append(_create_task(book, arc.settings, server).run)
    return replace(
        arc, settings=arc.settings.copy_with(rating_runs=(*runs, *arc.settings.rating_runs))
    )
