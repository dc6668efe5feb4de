"""Fit the six basic story shapes (Reagan et al. 2016) and test the best fit for significance.

The shapes are the three lowest-frequency cosines, with either sign.
"""

from dataclasses import dataclass

import numpy as np

from sentiart_core.analysis.arc.shape_significance import compute_shape_p_value
from sentiart_core.errors import SentiArtError
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import MIN_SEGMENT_WORDS, Arc, compute_arc, get_default_segment_count
from sentiart_core.stats import (
    SIGNIFICANCE_LEVEL,
    compute_pearson_r,
    format_p_value,
    standardize_series,
)

MIN_SHAPE_SEGMENTS = 20


@dataclass(frozen=True)
class StoryShape:
    name: str
    course: str
    half_periods: int
    start_sign: int
    """1 if it starts high, -1 if low."""

    def compute_values(self, time: np.ndarray) -> np.ndarray:
        """Evaluate the shape at `time`, which ranges from 0 to 1."""
        return self.start_sign * np.cos(np.pi * self.half_periods * time)


STORY_SHAPES = (
    StoryShape("Rags to riches", "rise", 1, -1),
    StoryShape("Tragedy", "fall", 1, 1),
    StoryShape("Man in a hole", "fall, rise", 2, 1),
    StoryShape("Icarus", "rise, fall", 2, -1),
    StoryShape("Cinderella", "rise, fall, rise", 3, -1),
    StoryShape("Oedipus", "fall, rise, fall", 3, 1),
)


@dataclass(frozen=True, eq=False)
class ShapeFit:
    score: np.ndarray
    """The unsmoothed scores of equal segments that were tested."""
    r: np.ndarray
    """The correlation of `score` with each of STORY_SHAPES."""
    p: float
    """The probability that noise gives at least as much evidence for some shape."""

    @property
    def time(self) -> np.ndarray:
        return _compute_midpoints(len(self.score))

    @property
    def nearest(self) -> StoryShape:
        return STORY_SHAPES[int(self.r.argmax())]

    @property
    def shape(self) -> StoryShape | None:
        """The nearest shape if it is significant, else None."""
        return self.nearest if self.p <= SIGNIFICANCE_LEVEL else None

    @property
    def verdict(self) -> str:
        """The description of the best fit, followed by the result of its test."""
        r = self.r.max()
        result = "It fits better than" if self.shape else "It cannot be told from"
        return (
            f"Nearest shape: {self.nearest.name} ({self.nearest.course}), with {r**2:.0%} of the "
            f"variation between segments (r = {r:.2f}). {result} random drift "
            f"({format_p_value(self.p)})."
        )

    def to_table(self) -> dict[str, list[object]]:
        """Return one row per shape, best first. Only the first has the best-of-six `p`."""
        order = np.argsort(-self.r, kind="stable").tolist()
        return {
            "shape": [STORY_SHAPES[i].name for i in order],
            "course": [STORY_SHAPES[i].course for i in order],
            "r": [self.r[i] for i in order],
            "p": [self.p, *[np.nan] * (len(STORY_SHAPES) - 1)],
            "named": ["yes" if STORY_SHAPES[i] is self.shape else "no" for i in order],
            "variance_explained": [max(self.r[i], 0) ** 2 for i in order],
        }


def _compute_midpoints(segment_count: int) -> np.ndarray:
    return (np.arange(segment_count) + 0.5) / segment_count


def fit_shape(score: np.ndarray) -> ShapeFit:
    """Test the unsmoothed scores of equal segments. NaN values are interpolated linearly."""
    known, time = ~np.isnan(score), _compute_midpoints(len(score))
    if known.sum() < MIN_SHAPE_SEGMENTS or np.ptp(score[known]) < 1e-9:
        raise SentiArtError(
            f"A shape needs {MIN_SHAPE_SEGMENTS} segments with differing scores, about "
            f"{MIN_SHAPE_SEGMENTS * MIN_SEGMENT_WORDS:,} words; choose a longer text."
        )
    series = standardize_series(np.interp(time, time[known], score[known]))
    r = np.array([compute_pearson_r(shape.compute_values(time), series) for shape in STORY_SHAPES])
    return ShapeFit(score, r, compute_shape_p_value(series))


def fit_story_shape(arc: Arc, progress: ProgressCallback = ignore_progress) -> ShapeFit:
    """Fit the shape of the book of `arc`, independently of its segmentation and smoothing."""
    settings = arc.settings.copy_with(segments=get_default_segment_count(arc.book))
    shape_arc = compute_arc(arc.book, settings, progress)
    if shape_arc.has_shared_ratings and len(shape_arc.scores.passages) < len(shape_arc):
        raise SentiArtError(
            f"The test of shapes needs a rating for each of {len(shape_arc)} equal segments; "
            "choose that many, and run the rating again."
        )
    return fit_shape(shape_arc.score)
