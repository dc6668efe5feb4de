"""The `Book` model: story text and its structure, ready for scoring."""

from dataclasses import dataclass, field

from sentiart_core.cache import LRUCache


@dataclass(frozen=True)
class Span:
    """A named range of `Book.text`: a chapter and its heading, or a speech and its speaker."""

    name: str
    start: int
    end: int


@dataclass(frozen=True)
class TrimmedPart:
    """Text that is excluded from scoring, aggregated by `reason`."""

    reason: str
    word_count: int
    excerpt: str


@dataclass(frozen=True, eq=False)
class Book:
    """The story text and its structure. Offsets are character indices into `text`.

    Blank lines occur only as paragraph separators. Headings are not part of `text`. `chapters`, if
    not empty, are contiguous and cover `text`.
    """

    text: str = field(repr=False)
    title: str = ""
    author: str = ""
    chapters: tuple[Span, ...] = field(default=(), repr=False)
    speeches: tuple[Span, ...] = field(default=(), repr=False)
    rows: tuple[int, ...] = field(default=(), repr=False)
    """The start offset of each row, if the source is a table. Each row is one segment."""
    trimmed: tuple[TrimmedPart, ...] = field(default=(), repr=False)
    warnings: tuple[str, ...] = ()
    """Messages that must be shown to the user wherever the book is scored."""
    edit_summary: str = ""
    """The methods paragraph's sentences on the user's corrections, each with a leading space."""
    speaker_synonyms: dict[str, list[str]] = field(default_factory=dict, repr=False)
    """For a name in `speeches`, the names that the cast list gives to that speaker."""
    volumes: tuple[Span, ...] = field(default=(), repr=False)
    """The text of each file, named "Volume 1" and so on, if there are several."""
    cache: LRUCache = field(default_factory=lambda: LRUCache(24), init=False, repr=False)
    """Caches results derived from this book, so that they are freed with it."""
