"""Scoring for pages: installs the required vector spaces and displays progress."""

from functools import partial

from sentiart_core.parsing import Book
from sentiart_core.scoring import (
    Arc,
    Settings,
    compute_arc,
    enable_space_subset,
    resolve_language,
    resolve_space_names,
)
from sentiart_ui.components.progress import ensure_space_installed, open_progress_bar
from sentiart_ui.session.state import get_session


def install_required_spaces(book: Book, settings: Settings) -> None:
    """Install the spaces that `book` and `settings` need. Call it before any scoring function."""
    for name in filter(None, resolve_space_names(resolve_language(book, settings), settings)):
        ensure_space_installed(name)


def get_arc(book: Book, settings: Settings) -> Arc:
    subset = enable_space_subset(book, settings)  # the demo need not wait for its space
    if subset is None:
        install_required_spaces(book, settings)
    with open_progress_bar() as progress:
        compute = partial(compute_arc, book, settings, progress)
        return get_session().arc_cache.get_or_compute((book, settings, subset), compute)
