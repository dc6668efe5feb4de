"""The conditions under which the shipped subset replaces a space that is not yet installed."""

from weakref import WeakSet

from sentiart_core import spaces
from sentiart_core.parsing import Book
from sentiart_core.scoring.settings import Settings

_enabled_books: WeakSet[Book] = WeakSet()


def _find_matching_subset(book: Book, settings: Settings) -> spaces.SpaceSubset | None:
    subset = spaces.load_space_subset()
    is_match = (
        subset.name not in spaces.list_installed_names()
        and (settings.scorer, settings.labels, settings.lexicon) == ("words", subset.labels, None)
        and settings.space in (None, subset.name)
        and settings.language in (None, subset.info.language)
        and subset.covers_text(book.text)
    )
    return subset if is_match else None


def enable_space_subset(book: Book, settings: Settings) -> spaces.SpaceSubset | None:
    """Let `book` be scored without its space. Return the subset, or None if it does not apply."""
    if subset := _find_matching_subset(book, settings):
        _enabled_books.add(book)
    return subset


def find_space_subset(book: Book, settings: Settings) -> spaces.SpaceSubset | None:
    """Return the subset if it applies and `enable_space_subset` was called for `book`."""
    return _find_matching_subset(book, settings) if book in _enabled_books else None
