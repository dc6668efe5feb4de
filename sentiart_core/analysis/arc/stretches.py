"""Score, percentile, location and quotation of any stretch of a book's tokens."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sentiart_core.scoring import (
    Arc,
    WordContribution,
    compute_index_weights,
    compute_unit_bounds,
    get_chapter_name,
    get_character_span,
    pushes,
)
from sentiart_core.stats import divide_or_nan
from sentiart_core.text_formatting import truncate_text

QUOTABLE_WORDS = range(6, 46)
"""The preferred lengths of a quoted sentence."""


def compute_occurrence_weights(arc: Arc) -> np.ndarray:
    """Token weights that count every occurrence, so that stretches of any length compare."""
    index = "weighted-lens" if arc.settings.index.endswith("lens") else "weighted"
    return compute_index_weights(arc.scores, index, arc.bounds)


def _accumulate_scores(arc: Arc) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Token weights, and the prefix sums of the weighted values and of the weights."""

    def compute_sums() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weight = compute_occurrence_weights(arc)
        weighted = np.where(weight > 0, arc.scores.value, 0) * weight
        value_sums, weight_sums = (
            np.append(0, np.cumsum(a, dtype=float)) for a in (weighted, weight)
        )
        return weight, value_sums, weight_sums

    return arc.cache.get_or_compute("prefix sums", compute_sums)


@dataclass(frozen=True)
class Stretch:
    """The tokens from index `first` up to, but excluding, index `last`."""

    first: int
    last: int

    @property
    def midpoint(self) -> int:
        return (self.first + self.last) // 2

    def clip_to(self, start: int, end: int) -> Self:
        """The part within tokens `start:end`, with indices relative to `start`."""
        return replace(self, first=max(self.first, start) - start, last=min(self.last, end) - start)

    def compute_position(self, arc: Arc) -> float:
        """The midpoint, as a percentage of the book's tokens."""
        return (self.first + self.last) * 50 / len(arc.weight)

    def compute_score(self, arc: Arc) -> float:
        """The mean over every occurrence of a scored word, or NaN if there is none."""
        _, *sums = _accumulate_scores(arc)
        total, weight = (float(prefix[self.last] - prefix[self.first]) for prefix in sums)
        return total / weight if weight > 0 else np.nan

    def compute_percentile(self, arc: Arc) -> float:
        """The percentage of equally long stretches that score lower; ties count half."""
        _, *sums = _accumulate_scores(arc)
        length = max(self.last - self.first, 1)
        means = divide_or_nan(*(prefix[length:] - prefix[:-length] for prefix in sums))
        differences = self.compute_score(arc) - means[~np.isnan(means)]
        signs = np.sign(differences.round(7))
        return float(50 + 50 * signs.mean()) if len(signs) else np.nan

    def list_contributions(
        self, arc: Arc, baseline: float | None = None, limit: int | None = None
    ) -> list[WordContribution]:
        """Each word's share of the score, measured from `baseline`, in descending order."""
        bounds = np.array([self.first, self.last])
        scores, weight = arc.scores, _accumulate_scores(arc)[0]
        if baseline is not None:
            scores = replace(scores, scale=replace(scores.scale, zero=baseline))
        return pushes(replace(arc, scores=scores, bounds=bounds, weight=weight), 0, limit)

    def get_chapter(self, arc: Arc) -> str:
        """The chapter at the midpoint, or "" if the book has no chapters."""
        return get_chapter_name(arc.book, self.midpoint)

    def format_location(self, arc: Arc) -> str:
        """A citable location: chapters, word range and percentage position."""
        indices = self.first, max(self.first, self.last - 1)
        chapters = dict.fromkeys(get_chapter_name(arc.book, index) for index in indices)
        parts = (
            " to ".join(filter(None, chapters)),
            f"words {self.first + 1:,}–{self.last:,}" if self.last > self.first else "no words",
            f"{self.compute_position(arc):.0f}% of the way",
        )
        return ", ".join(filter(None, parts))

    def select_quotation(self, arc: Arc, sign: int) -> Stretch:
        """The sentence that moves the score furthest in the direction of `sign`."""
        sentence_ids = arc.annotated_text.tokens.sentence[self.first : self.last]
        bounds = self.first + compute_unit_bounds(sentence_ids)
        _, value_sums, weight_sums = _accumulate_scores(arc)
        total, weight = np.diff(value_sums[bounds]), np.diff(weight_sums[bounds])
        deviation = sign * (total - weight * value_sums[-1] / weight_sums[-1])
        strength = np.nan_to_num(divide_or_nan(deviation, np.sqrt(weight)), nan=-np.inf)
        is_quotable = np.isin(np.diff(bounds), QUOTABLE_WORDS) & (strength > 0)
        index = np.lexsort((strength, is_quotable))[-1]
        return Stretch(int(bounds[index]), int(bounds[index + 1]))

    def get_text(self, arc: Arc) -> str:
        """The text with its punctuation, on one line."""
        return " ".join(
            arc.book.text[slice(*get_character_span(arc.book, self.first, self.last))].split()
        )

    def get_excerpt(self, arc: Arc, max_length: int = 300) -> str:
        """The text, extended to whole sentences and truncated to `max_length`."""
        sentence_ids = arc.annotated_text.tokens.sentence
        first_id, last_id = sentence_ids.take([self.first, self.last - 1], mode="clip")
        first, last = sentence_ids.searchsorted([first_id, last_id + 1]).tolist()
        first = max(first, self.first - max_length // 8)
        return truncate_text(
            Stretch(first, min(last, first + max_length)).get_text(arc), max_length
        )
