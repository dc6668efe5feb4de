"""Detection of turning points: the scenes whose wording departs most from the book's mean.

A scene is a run of whole sentences. Its strength is a scan statistic: the summed deviation of its
tokens from the book's mean, divided by the square root of their total weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from sentiart_core.analysis.arc.stretches import Stretch, compute_occurrence_weights
from sentiart_core.errors import SentiArtError
from sentiart_core.scoring import (
    Arc,
    compute_arc,
    compute_unit_bounds,
    list_rated_passages,
    resolve_space_names,
    sum_by_segment,
)
from sentiart_core.spaces import find_catalog_entry
from sentiart_core.stats import SIGNIFICANCE_LEVEL, format_p_value

type TurningPointType = Literal["peak", "trough"]

DEFAULT_TURNING_POINT_COUNT = 5
MAX_TURNING_POINT_COUNT = 30
"""The limit for each type."""
MIN_SCENE_WORDS, MAX_SCENE_WORDS = 300, 1500
MIN_SCENE_FRACTION, MAX_SCENE_FRACTION = 1 / 40, 1 / 8
"""In a short text, these fractions of its length replace the two limits in words."""
MIN_SENTENCE_COUNT = 16
AGREEMENT_PERCENTILE = 80
_WORDING_CAVEAT = (
    "Turning points measure wording, not events: a happy scene told through past sorrows can be a "
    "trough."
)
_RATINGS_CAVEAT = (
    "Turning points follow a language model's ratings, and are not tested for significance."
)
NO_TURNING_POINTS_MESSAGE = (
    f"There are no turning points to show. They need {MIN_SENTENCE_COUNT} scored sentences."
)
_LENGTH_RATIO = 1.4
_STEPS_PER_LENGTH = 6
_SHUFFLED_SENTENCE_BUDGET = 1_000_000


@dataclass(frozen=True)
class TurningPoint(Stretch):
    type: TurningPointType
    strength: float
    p_value: float | None
    """The fraction of shuffled books with a scene as strong, of either type and any length.

    None if passages were rated whole: their sentences share a value, so any scene would pass.
    """

    @property
    def significant(self) -> bool | None:
        return None if self.p_value is None else self.p_value <= SIGNIFICANCE_LEVEL

    @property
    def sign(self) -> int:
        return 1 if self.type == "peak" else -1

    def get_quotation(self, arc: Arc) -> str:
        """The whole sentence that does most to make this scene a peak or a trough."""
        return self.select_quotation(arc, self.sign).get_text(arc)

    def get_reason(self, arc: Arc) -> str:
        """The language model's reason for the passage with the quotation; "" for other scorers."""
        index = self.select_quotation(arc, self.sign).midpoint
        return "".join(p.reason for p in list_rated_passages(arc, index, index + 1).values())

    def describe_cause(self, arc: Arc) -> str:
        """The key words, or the language model's reason."""
        if arc.settings.rates_passages:
            return f"The model's reason: {self.get_reason(arc)}"
        return f"Words behind it: {', '.join(self.list_key_words(arc))}"

    def describe_significance(self) -> str:
        if self.p_value is None:
            return "not tested"
        return f"{'' if self.significant else 'not '}significant ({format_p_value(self.p_value)})"

    def list_key_words(self, arc: Arc, limit: int = 6) -> list[str]:
        """The words that move this scene furthest from the book's mean."""
        mean = Stretch(0, len(arc.weight)).compute_score(arc)
        ranked = self.list_contributions(arc, mean, 2 * limit)[:: self.sign]
        words = (item.word for item in ranked if self.sign * item.push > 0)
        return list({word.lower(): word for word in islice(words, 2 * limit)}.values())[:limit]


def _list_window_lengths(word_count: int, sentence_count: int) -> list[int]:
    """The scene lengths to scan, in sentences, as a geometric series."""
    shortest, longest = (
        max(min(words / word_count, fraction) * sentence_count, 2)
        for words, fraction in (
            (MIN_SCENE_WORDS, MIN_SCENE_FRACTION),
            (MAX_SCENE_WORDS, MAX_SCENE_FRACTION),
        )
    )
    count = int(np.ceil(np.log(longest / shortest) / np.log(_LENGTH_RATIO))) + 1
    return sorted({round(length) for length in np.geomspace(shortest, longest, count).tolist()})


def _compute_strengths(totals: np.ndarray) -> np.ndarray:
    """`totals` holds each window's deviation as its real part and its weight as the imaginary."""
    return totals.real / np.sqrt(np.maximum(totals.imag, 1e-6))


def _list_windows(sentence_count: int, lengths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The first and end sentence indices of all scanned windows."""
    starts = [
        np.append(np.arange(0, last := sentence_count - n, max(n // _STEPS_PER_LENGTH, 1)), last)
        for n in lengths
    ]
    ends = [start + length for start, length in zip(starts, lengths, strict=True)]
    return np.concatenate(starts), np.concatenate(ends)


def _simulate_maxima(sentences: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The greatest absolute strength in each of 99 to 999 permutations of `sentences`."""
    rng, shuffled = np.random.default_rng(0), sentences.astype(np.complex64)
    maxima = np.empty(int(np.clip(_SHUFFLED_SENTENCE_BUDGET // len(sentences), 99, 999)))
    sums = np.zeros(len(sentences) + 1, np.complex64)
    for index in range(len(maxima)):
        rng.shuffle(shuffled.view(np.int64))  # NumPy has a fast path for 8-byte integers
        np.cumsum(shuffled, out=sums[1:])
        maxima[index] = np.abs(_compute_strengths(sums.take(ends) - sums.take(starts))).max()
    return maxima


def _compute_p_value(strength: float, maxima: np.ndarray) -> float:
    return (1 + int(np.count_nonzero(maxima >= strength * (1 - 1e-4)))) / (1 + len(maxima))


def _refine_window(
    sums: np.ndarray, start: int, end: int, sign: int, lengths: list[int]
) -> tuple[int, int]:
    """Move both edges of a scanned window to the nearby sentences that maximize its strength."""
    radius = (end - start) // _STEPS_PER_LENGTH
    starts, ends = (
        np.arange(max(edge - radius, 0), min(edge + radius + 1, len(sums))) for edge in (start, end)
    )
    strengths = sign * _compute_strengths(sums[ends] - sums[starts, None])
    strengths[ends - starts[:, None] < lengths[0]] = -np.inf
    row, column = np.unravel_index(strengths.argmax(), strengths.shape)
    return int(starts[row]), int(ends[column])


def _scan_book(arc: Arc) -> Iterator[TurningPoint]:
    weight, scores = compute_occurrence_weights(arc), arc.scores
    bounds = compute_unit_bounds(arc.annotated_text.tokens.sentence)
    sentence_weight = sum_by_segment(weight, bounds)
    scored = np.flatnonzero(sentence_weight)
    if len(scored) < MIN_SENTENCE_COUNT:
        return
    # Blended scores are autocorrelated even in a shuffled book, which would invalidate the test.
    totals = sum_by_segment(np.where(weight > 0, scores.unblended, 0) * weight, bounds)
    deviation = totals - sentence_weight * totals.sum() / sentence_weight.sum()
    # One complex array lets a single shuffle and a single cumulative sum serve both quantities.
    sentences = (deviation + 1j * sentence_weight)[scored]
    lengths = _list_window_lengths(int(np.diff(bounds)[scored].sum()), len(scored))
    starts, ends = _list_windows(len(scored), lengths)
    sums = np.append(0, np.cumsum(sentences))
    maxima = None if arc.settings.rates_passages else _simulate_maxima(sentences, starts, ends)
    strengths = _compute_strengths(sums[ends] - sums[starts])
    candidates, counts = np.abs(strengths), {1: 0, -1: 0}
    while (strength := float(candidates[index := candidates.argmax()])) > 1e-5:
        sign = 1 if strengths[index] > 0 else -1
        start, end = _refine_window(sums, starts[index], ends[index], sign, lengths)
        yield TurningPoint(
            int(bounds[scored[start]]),
            int(bounds[scored[end - 1] + 1]),
            "peak" if sign > 0 else "trough",
            strength,
            None if maxima is None else _compute_p_value(strength, maxima),
        )
        # Suppress windows that could overlap this scene once refined, or that only continue it.
        same_type = sign * strengths > 0
        margin = (ends - starts) // _STEPS_PER_LENGTH + same_type * lengths[0]
        candidates[(starts < end + margin) & (ends > start - margin)] = 0
        counts[sign] += 1
        if counts[sign] == MAX_TURNING_POINT_COUNT:
            candidates[same_type] = 0


def find_turning_points(arc: Arc) -> tuple[TurningPoint, ...]:
    """Disjoint scenes, strongest first. They do not depend on the segments or the smoothing."""
    settings = arc.settings.copy_with(segments=None, window=1, smoothing="moving")
    return arc.annotated_text.cache.get_or_compute(
        ("turning points", settings), lambda: tuple(_scan_book(arc))
    )


def get_turning_point_caveat(arc: Arc) -> str:
    return _RATINGS_CAVEAT if arc.settings.rates_passages else _WORDING_CAVEAT


def check_scorer_agreement(arc: Arc, points: Sequence[TurningPoint]) -> list[bool] | None:
    """Whether both `words` and `context` rank each scene in the matching fifth of the book.

    Returns None if either cannot measure this dimension or would need a download, and for the
    scenes of a language model.
    """
    if arc.settings.lexicon or arc.settings.rates_passages:
        return None
    is_confirmed = [True] * len(points)
    for scorer in ("words", "context"):
        settings = arc.settings.copy_with(scorer=scorer)
        try:
            space_names = filter(None, resolve_space_names(arc.annotated_text.language, settings))
            if not all(find_catalog_entry(name).installed for name in space_names):
                return None
            other = arc if settings == arc.settings else compute_arc(arc.book, settings)
        except SentiArtError:
            return None
        for index, point in enumerate(points):
            deviation = point.sign * (point.compute_percentile(other) - 50)
            is_confirmed[index] &= deviation >= AGREEMENT_PERCENTILE - 50
    return is_confirmed


def describe_turning_point_method(arc: Arc, points: Sequence[TurningPoint]) -> str:
    """Methods text for the displayed `points`, including how many stronger ones were dismissed."""
    weakest = {point.type: point.strength for point in points}
    dismissed_count = sum(
        point.strength > weakest.get(point.type, np.inf) and point not in points
        for point in find_turning_points(arc)
    )
    test = (
        "They were not tested for significance, since the sentences of a passage share one rating."
        if arc.settings.rates_passages
        else f"One is significant if at most {SIGNIFICANCE_LEVEL:.0%} of random orders of the "
        "sentences contain so strong a run, at any position and of any length searched."
    )
    return (
        "Turning points are the runs of whole sentences whose mean score, counting every "
        f"occurrence of a word, departs most from the book's mean for their length. {test}"
        + f" We dismissed {dismissed_count} of them after reading."
        * bool(dismissed_count)
    )
