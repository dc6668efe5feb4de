"""Detection of long passages in another language than the book's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentiart_core.language_identifier import compute_language_probabilities
from sentiart_core.languages import Language, load_languages
from sentiart_core.nlp.language_detection import count_common_words
from sentiart_core.nlp.tokenizer import Tokens

MIN_PASSAGE_WORDS = 80
"""Anything shorter is a quotation, and is scored with the text around it."""
_BLOCK_WORDS = 20
_WINDOW_BLOCKS = 5
_MAX_UNIT_WORDS = 60
_MIN_COMMON_WORD_RATIO = 0.2
"""The least share of a window that another language's common words must have to be considered."""
_MIN_PASSAGE_ODDS = 1000
"""The least ratio of a passage's probabilities in another language and in the book's."""
_MIN_SENTENCE_ODDS = 5
"""The least ratio of a sentence's probabilities in two languages that counts as evidence."""


@dataclass(frozen=True)
class ForeignPassage:
    """The tokens from index `start` up to `end` are in `language`."""

    start: int
    end: int
    language: Language


def _find_candidate_spans(tokens: Tokens, language: Language) -> list[tuple[int, int]]:
    """Token spans in which the common words of `language` are scarce or outnumbered."""
    if not language.common:
        return [(0, len(tokens))]
    counts = count_common_words(tokens, _BLOCK_WORDS)
    kernel = np.ones(_WINDOW_BLOCKS)
    own_counts = np.convolve(counts.pop(language.code), kernel, "same")
    other_counts = np.max([np.convolve(row, kernel, "same") for row in counts.values()], axis=0)
    window_words = _BLOCK_WORDS * _WINDOW_BLOCKS
    is_outnumbered = (other_counts > 1.5 * own_counts) & (
        other_counts >= _MIN_COMMON_WORD_RATIO * window_words
    )
    median_count = np.median(own_counts.astype(int))  # for floats, it would import numpy.ma
    is_candidate = is_outnumbered | (own_counts <= 0.1 * median_count)
    is_padded = np.convolve(is_candidate, np.ones(2 * _WINDOW_BLOCKS + 1))[_WINDOW_BLOCKS:] > 0
    edges = np.flatnonzero(np.diff(is_padded[: len(own_counts)], prepend=False, append=False))
    spans = (edges * _BLOCK_WORDS).clip(max=len(tokens)).reshape(-1, 2)
    return [(start, end) for start, end in spans.tolist()]


def _identify_span(text: str, tokens: Tokens, start: int, end: int) -> dict[str, float]:
    return compute_language_probabilities(text[tokens.start[start] : tokens.end[end - 1]].lower())


def _find_foreign_runs(
    text: str, tokens: Tokens, language: Language, span: tuple[int, int]
) -> Iterator[tuple[int, int]]:
    """Yield the runs of foreign sentences in `span` that no sentence in `language` interrupts."""
    start, end = span
    sentence_starts = start + 1 + np.flatnonzero(np.diff(tokens.sentence[start:end]))
    bounds = [
        index
        for first, last in pairwise([start, *sentence_starts.tolist(), end])
        for index in range(first, last, _MAX_UNIT_WORDS)
    ]
    run: tuple[int, int] | None = None
    for first, last in pairwise([*bounds, end]):
        probabilities = _identify_span(text, tokens, first, last)
        own_probability = probabilities.pop(language.code)
        other_probability = max(probabilities.values())
        if other_probability > _MIN_SENTENCE_ODDS * own_probability:
            run = run[0] if run else first, last
        elif run and own_probability > other_probability and last - first > 3:
            yield run
            run = None
    if run:
        yield run


def _split_by_language(
    text: str, tokens: Tokens, language: Language, start: int, end: int
) -> list[ForeignPassage]:
    """Name the languages of the tokens `start:end`; return [] unless they clearly are foreign.

    The identifier assigns a dialect to some related language, but at low odds. Odds grow with
    length, so they are measured on chunks of a fixed size.
    """
    bounds = np.linspace(start, end, (end - start) // MIN_PASSAGE_WORDS + 1).astype(int).tolist()
    chunks = [_identify_span(text, tokens, *span) for span in pairwise(bounds)]
    own_probability_ratios = [chunk[language.code] / max(chunk.values()) for chunk in chunks]
    if np.median(own_probability_ratios) * _MIN_PASSAGE_ODDS > 1:
        return []
    codes = [next(iter(chunk)) for chunk in chunks]
    for i in range(len(codes)):  # an isolated code is a confusion of related languages
        neighbours = codes[max(i - 2, 0) : i + 3]
        if neighbours.count(codes[i]) == 1:
            codes[i] = max(neighbours, key=neighbours.count)
    changes = [0, *(i for i in range(1, len(codes)) if codes[i] != codes[i - 1]), len(codes)]
    return [
        ForeignPassage(bounds[first], bounds[last], load_languages()[codes[first]])
        for first, last in pairwise(changes)
        if codes[first] in load_languages() and codes[first] != language.code
    ]


def find_foreign_passages(text: str, tokens: Tokens, language: Language) -> list[ForeignPassage]:
    """The passages of at least `MIN_PASSAGE_WORDS` words that are not in `language`, in order."""
    if len(tokens) < 2 * MIN_PASSAGE_WORDS:
        return []
    spans = _find_candidate_spans(tokens, language)
    if not spans or language.code not in compute_language_probabilities(""):
        return []
    return [
        passage
        for span in spans
        for start, end in _find_foreign_runs(text, tokens, language, span)
        if end - start >= MIN_PASSAGE_WORDS
        for passage in _split_by_language(text, tokens, language, start, end)
    ]
