"""Compare the arcs of several books on a common axis of narrative time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import (
    Arc,
    Settings,
    compute_arc,
    detect_book_language,
    get_default_segment_count,
)
from sentiart_core.stats import (
    MIN_TEST_POINTS,
    SIGNIFICANCE_LEVEL,
    Correlation,
    format_p_value,
    run_pearson_test,
    standardize_series,
)

MAX_COMPARED_BOOKS = 6


@dataclass(frozen=True)
class BookPair:
    first: str
    second: str
    similarity: Correlation
    p: float
    """`similarity.p` after Holm's correction for the number of pairs."""

    @property
    def verdict(self) -> str:
        if np.isnan(self.p):
            return f"cannot be tested without {MIN_TEST_POINTS} segments that differ"
        if self.p > SIGNIFICANCE_LEVEL:
            return "no more alike than chance"
        return f"more {'alike' if self.similarity.r > 0 else 'opposed'} than chance"

    @property
    def finding(self) -> str:
        evidence = (
            "" if np.isnan(self.p) else f" (r = {self.similarity.r:.2f}, {format_p_value(self.p)})"
        )
        return self.verdict + evidence

    def __str__(self) -> str:
        return f"{self.first} and {self.second}: {self.finding}."


@dataclass(frozen=True, eq=False)
class BookComparison:
    """All `arcs` have the same number of equal segments."""

    names: list[str]
    arcs: list[Arc]
    pairs: list[BookPair]

    @property
    def curves(self) -> list[np.ndarray]:
        """The smoothed curves as z-scores, since raw scores are not comparable across languages."""
        return [standardize_series(arc.smoothed) for arc in self.arcs]

    @property
    def notes(self) -> list[str]:
        named_arcs = zip(self.names, self.arcs, strict=True)
        return [f"{name}: {note}" for name, arc in named_arcs for note in arc.notes]

    def to_table(self) -> dict[str, np.ndarray]:
        """Return one row per segment."""
        columns = {"segment": np.arange(1, len(self.arcs[0]) + 1)}
        for name, arc, curve in zip(self.names, self.arcs, self.curves, strict=True):
            columns |= {f"score ({name})": arc.score, f"standardised ({name})": curve}
        named_arcs = zip(self.names, self.arcs, strict=True)
        return columns | {f"smoothed ({name})": arc.smoothed for name, arc in named_arcs}

    def to_pairs_table(self) -> dict[str, list[object]]:
        return {
            "first": [pair.first for pair in self.pairs],
            "second": [pair.second for pair in self.pairs],
            "r": [pair.similarity.r for pair in self.pairs],
            "r_low": [pair.similarity.low for pair in self.pairs],
            "r_high": [pair.similarity.high for pair in self.pairs],
            "p": [pair.p for pair in self.pairs],
            "verdict": [pair.verdict for pair in self.pairs],
        }


def adapt_settings(book: Book, arc: Arc) -> Settings:
    """Adapt the settings of `arc` to `book`, which uses its own language, space and names."""
    arc_language, settings = (
        arc.annotated_text.language,
        arc.settings.copy_with(names=(), not_names=()),
    )
    detected_language = detect_book_language(book)
    if detected_language is None or detected_language.code == arc_language.code:
        return settings
    if settings.lexicon or not isinstance(settings.labels, str):
        raise SentiArtError(
            f"“{book.title}” is in {detected_language.name}, but your own labels or lexicon are "
            f"used for {arc_language.name}; choose a built-in label list to compare across "
            "languages."
        )
    return settings.copy_with(language=detected_language.code, space=None, exclude=())


def apply_holm_correction(p: np.ndarray) -> np.ndarray:
    """Return Holm-adjusted p-values. NaN marks a test that could not be run, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = p.copy()
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _build_unique_names(arcs: list[Arc]) -> list[str]:
    """Return the book titles, disambiguated by language or by a number."""
    names = [arc.book.title or "Untitled" for arc in arcs]
    if len({arc.annotated_text.language.code for arc in arcs}) > 1:
        names = [
            f"{name}, {a.annotated_text.language.name}" for name, a in zip(names, arcs, strict=True)
        ]
    return [f"{name} [{i + 1}]" if names.count(name) > 1 else name for i, name in enumerate(names)]


def compare_books(
    arc: Arc, others: Sequence[Book], progress: ProgressCallback = ignore_progress
) -> BookComparison:
    """Compare the book of `arc` with `others`, by default at the shortest's segment count."""
    if not 0 < len(others) < MAX_COMPARED_BOOKS:
        raise SentiArtError(
            f"Compare a book with one to {MAX_COMPARED_BOOKS - 1} others, not {len(others)}."
        )
    segment_count = arc.settings.segments or min(
        map(get_default_segment_count, [arc.book, *others])
    )
    arcs = [compute_arc(arc.book, arc.settings.copy_with(segments=segment_count), progress)]
    for book in others:
        settings = adapt_settings(book, arc).copy_with(segments=segment_count)
        try:
            arcs.append(compute_arc(book, settings, progress))
        except SentiArtError as error:
            raise SentiArtError(f"“{book.title}”: {error}") from None
    names = _build_unique_names(arcs)
    tests = [run_pearson_test(a.smoothed, b.smoothed) for a, b in combinations(arcs, 2)]
    corrected = apply_holm_correction(np.array([test.p for test in tests])).tolist()
    pairs = zip(combinations(names, 2), tests, corrected, strict=True)
    return BookComparison(
        names, arcs, [BookPair(*name_pair, test, p) for name_pair, test, p in pairs]
    )
