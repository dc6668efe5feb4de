"""Features of the ending model: eight measures of the closing words and of the whole book."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from sentiart_core.analysis.endings.sentiment_profile import SentimentProfile, build_token_profile
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.scoring import (
    AnnotatedText,
    build_axis,
    compute_content_hash,
    find_word_rows,
    score_final_sentences,
)
from sentiart_core.spaces import Space

ENDING_ASSETS_DIRECTORY = ASSETS_DIRECTORY / "endings"
ENDING_MEASURES = {
    "aap": "Pleasantness (AAP)",
    "fortune": "Good fortune",
    "union": "Wedding and marriage",
    "home": "Children and home",
    "gladness": "Gladness",
    "death": "Death and the grave",
    "grief": "Grief and parting",
    "context": "Pleasantness in context",
}
AXIS_MEASURES, MOTIF_MEASURES = tuple(ENDING_MEASURES)[:2], tuple(ENDING_MEASURES)[2:-1]
TAIL_LENGTHS = np.array([250, 500, 1000, 2000, 4000])
"""Suffix lengths in words. Averaging over them gives the last words the highest weight."""
_HAPPY_MOTIF_COUNT = 3
_AXIS_THRESHOLD, _MOTIF_THRESHOLD = 1, 2
"""Soft thresholds on the z-scores: most words carry no information about the ending."""


@cache
def load_motif_lists() -> dict[str, dict[str, str]]:
    """Return space-separated word lists by language code and motif."""
    return tomllib.loads((ENDING_ASSETS_DIRECTORY / "motifs.toml").read_text("utf-8"))


@lru_cache(maxsize=8)
def _compute_directions(space: Space) -> np.ndarray:
    """Return one column per measure, scaled to unit variance over the frequent words."""
    word_lists, covariance = (
        load_motif_lists()[space.info.language],
        np.array(space.covariance, float),
    )
    vectors = [
        space.get_vectors(find_word_rows(word_lists[name].split(), space))
        for name in MOTIF_MEASURES
    ]
    centroids = (
        np.array([np.nanmean(motif_vectors, axis=0) for motif_vectors in vectors]) - space.mean
    )
    fortune = centroids[:_HAPPY_MOTIF_COUNT].mean(axis=0) - centroids[_HAPPY_MOTIF_COUNT:].mean(
        axis=0
    )
    # A raw centroid would also match any literary or emotional word. Multiplying by the inverse
    # shrunk covariance keeps the components that discriminate the motif from other words.
    shrunk_covariance = covariance + np.eye(len(covariance)) * covariance.diagonal().mean()
    motifs = np.linalg.solve(shrunk_covariance, centroids.T)
    directions = np.column_stack([build_axis("aap", space).direction, fortune, motifs])
    return directions / np.sqrt((directions * (covariance @ directions)).sum(axis=0))


@dataclass(frozen=True, eq=False)
class EndingMeasurements:
    """`weight` has one entry per scored word, sums to 1, and is 0 before the closing words."""

    profile: SentimentProfile
    weight: np.ndarray
    book_mean: np.ndarray

    @cached_property
    def features(self) -> np.ndarray:
        """Two rows: the measures of the closing words, and the same minus `book_mean`."""
        is_closing = self.weight > 0
        closing = self.weight[is_closing] @ self.profile.values[is_closing]
        return np.array([closing, closing - self.book_mean])


def measure_ending(annotated_text: AnnotatedText, space: Space) -> EndingMeasurements:
    directions = _compute_directions(space)
    z = (
        space.project_rows(annotated_text.forms.get_rows(space), directions)
        - space.mean @ directions
    )
    axes, motifs = np.hsplit(z, [len(AXIS_MEASURES)])
    thresholded = (
        axes - axes.clip(-_AXIS_THRESHOLD, _AXIS_THRESHOLD),
        (motifs - _MOTIF_THRESHOLD).clip(0),
    )
    profile = build_token_profile(
        annotated_text, np.hstack(thresholded), annotated_text.is_content, space.name
    )
    # For a short text, scale `tail_lengths` so that the longest is a quarter of the text.
    tail_lengths = TAIL_LENGTHS * min(profile.word_count / 4 / TAIL_LENGTHS[-1], 1)
    distance_from_end = profile.token_indices[-1] - profile.token_indices
    weight = np.zeros(len(distance_from_end))
    for tail_length in tail_lengths:
        weight[distance_from_end < tail_length] += 1 / tail_length
    # Reading a whole book in context takes ten times as long as all other measures. So only the
    # closing is read, and the average sentence (0) stands for the book's mean.
    book_mean = np.append(profile.values.mean(axis=0, dtype=np.float64), 0)
    context = score_final_sentences(annotated_text, space, profile.token_indices[weight > 0][0])
    values = np.column_stack([profile.values, context[profile.token_indices].astype(np.float32)])
    return EndingMeasurements(replace(profile, values=values), weight / weight.sum(), book_mean)


def compute_text_fingerprint(annotated_text: AnnotatedText) -> str:
    """Hash the last 300 tokens, so that front matter, layout and punctuation have no effect."""
    return compute_content_hash(
        [annotated_text.tokens.types[i].lower() for i in annotated_text.tokens.type[-300:]]
    )
