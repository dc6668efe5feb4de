"""Explanation of a segment's score: its text, its location and its word contributions."""

from dataclasses import dataclass

import numpy as np

from sentiart_core.nlp import tokenize_book
from sentiart_core.parsing import Book
from sentiart_core.scoring.arc import Arc
from sentiart_core.scoring.scorers.rating_runs import PassageRating
from sentiart_core.scoring.scorers.registry import TokenSpan
from sentiart_core.text_formatting import truncate_text


@dataclass(frozen=True)
class WordContribution:
    """A word's contribution to a segment. All `push` values sum to its score minus the baseline."""

    word: str
    count: int
    value: float
    push: float


def get_character_span(book: Book, first: int, last: int) -> tuple[int, int]:
    """The character offsets of tokens `first` to `last` (exclusive), including punctuation."""
    start, end = (
        tokenize_book(book).find_split_offset(book.text, token_index) if token_index > 0 else 0
        for token_index in (first, last)
    )
    return start, end


def get_passage_text(arc: Arc, segment: int) -> str:
    start, end = get_character_span(arc.book, *arc.bounds[segment : segment + 2])
    return arc.book.text[start:end].strip()


def get_excerpt(arc: Arc, segment: int, max_length: int = 120) -> str:
    """The text from the first sentence that begins in `segment`, truncated to `max_length`."""
    first, last = arc.bounds[segment : segment + 2]
    sentence_ids = arc.annotated_text.tokens.sentence
    if 0 < first < last:
        start = sentence_ids.searchsorted(sentence_ids[first - 1], "right")
        first = start if start < last else first
    start, end = get_character_span(arc.book, first, last)
    text = " ".join(arc.book.text[start : min(end, start + 2 * max_length)].split())
    return truncate_text(text, max_length)


def list_chapter_names(book: Book, token_indices: np.ndarray) -> list[str]:
    """The heading of the chapter that contains each token, or "" if there are no chapters."""
    names = [chapter.name for chapter in book.chapters] or [""]
    offsets = tokenize_book(book).start.take(token_indices, mode="clip")
    starts = [chapter.start for chapter in book.chapters[1:]]
    return [names[index] for index in np.searchsorted(starts, offsets, "right").tolist()]


def get_chapter_name(book: Book, token_index: int) -> str:
    return list_chapter_names(book, np.array([token_index]))[0]


def format_segment_location(arc: Arc, segment: int) -> str:
    """A citable location of `segment`: chapters, word range and percentage position."""
    first, last = (int(bound) for bound in arc.bounds[segment : segment + 2])
    chapters = dict.fromkeys(
        get_chapter_name(arc.book, token_index) for token_index in (first, max(first, last - 1))
    )
    word_range = f"words {first + 1:,}–{last:,}" if last > first else "no words"
    parts = [
        " to ".join(filter(None, chapters)),
        word_range,
        f"{arc.position[segment]:.0f}% of the way",
    ]
    return ", ".join(filter(None, parts))


def rank_contributions(
    names: list[str],
    word_ids: np.ndarray,
    counts: np.ndarray,
    values: np.ndarray,
    contributions: np.ndarray,
    limit: int | None = None,
) -> list[WordContribution]:
    """Contributions in descending order. `word_ids` indexes `names`."""
    order = np.argsort(-contributions, kind="stable")
    if limit and len(order) > 2 * limit:
        order = np.append(order[:limit], order[-limit:])
    rows = zip(
        *(column[order].tolist() for column in (word_ids, counts, values, contributions)),
        strict=True,
    )
    return [WordContribution(names[word_id], *numbers) for word_id, *numbers in rows]


def pushes(arc: Arc, segment: int, limit: int | None = None) -> list[WordContribution]:
    """The contribution of each word with nonzero weight in `segment`, in descending order.

    With `limit`, only that many are returned from each end.
    """
    if arc.settings.rates_passages:
        return []
    first, last = arc.bounds[segment : segment + 2]
    token_indices = first + np.flatnonzero(arc.weight[first:last])
    forms, weight = arc.annotated_text.forms, arc.weight[token_indices].astype(np.float64)
    use_lemmas = arc.settings.uses_lemmas
    token_word_ids = forms.token_form_ids if arc.scores.word_ids is None else arc.scores.word_ids
    ids, first_indices, inverse = np.unique(
        token_word_ids[token_indices], return_index=True, return_inverse=True
    )
    word_weights = np.bincount(inverse, weight)
    values = np.bincount(inverse, weight * arc.scores.value[token_indices]) / word_weights
    contributions = (values - arc.scores.scale.zero) * word_weights / weight.sum()
    counts = np.bincount(
        token_word_ids[first:last][arc.scores.eligible[first:last]], None, len(forms.words)
    )
    names = forms.lemmas if use_lemmas else forms.words
    return rank_contributions(
        names,
        forms.token_form_ids[token_indices[first_indices]],
        counts[ids],
        values,
        contributions,
        limit,
    )


def list_rated_passages(arc: Arc, first: int, last: int) -> dict[TokenSpan, PassageRating]:
    """The language model's passages that overlap tokens `first` to `last` (exclusive)."""
    items = arc.scores.passages.items()
    return {span: passage for span, passage in items if span[0] < last and span[1] > first}


def count_unknown_words(arc: Arc, limit: int = 30) -> dict[str, int]:
    """Counts of the `limit` most frequent eligible words that have no value."""
    if arc.settings.rates_passages:
        return {}
    tokens = arc.annotated_text.tokens
    is_unknown = arc.scores.eligible & ~arc.scores.known & ~arc.annotated_text.is_foreign
    counts = np.bincount(tokens.type[is_unknown])
    order = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
    return {tokens.types[i]: int(counts[i]) for i in order}


def find_extreme_segments(arc: Arc, limit: int = 5) -> tuple[list[int], list[int]]:
    """Two disjoint lists of segment indices, highest and lowest, most extreme first."""
    order = np.argsort(arc.score, kind="stable")[: np.count_nonzero(~np.isnan(arc.score))].tolist()
    limit = min(limit, len(order) // 2)
    return order[::-1][:limit], order[:limit]
