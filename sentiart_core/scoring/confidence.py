"""Standard errors of segment scores, from the variation between each segment's sentences."""

import numpy as np

from sentiart_core.scoring.scorers.registry import TokenScores
from sentiart_core.scoring.segments import compute_unit_bounds, sum_by_segment
from sentiart_core.stats import divide_or_nan

PRIOR_DEGREES_OF_FREEDOM = 4
"""The weight of the book's pooled variance in a segment's variance, in sentences."""
MAX_ADJACENT_CORRELATION = 0.5
"""The upper bound for a series in which only adjacent elements are correlated."""


def _mask_repeated_words(
    scores: TokenScores, weight: np.ndarray, sentence_ids: np.ndarray
) -> np.ndarray:
    """`weight`, with 0 for a word that is counted once but recurs in a later sentence.

    Removing one sentence does not remove such a word, so it adds no jackknife variance.
    """
    if scores.word_ids is None:
        return weight
    indices = np.flatnonzero(scores.known)
    keys = np.sort(scores.word_ids.take(indices).astype(np.int64) << 32 | indices)
    indices = keys & 0xFFFF_FFFF
    is_repeated = (
        (np.diff(keys >> 32) == 0)
        & (weight.take(indices[1:]) == 0)
        & (np.diff(sentence_ids.take(indices)) > 0)
    )
    masked = weight.copy()
    masked[indices[:-1][is_repeated]] = 0
    return masked


def _estimate_covariances(
    variance: np.ndarray, end_errors: np.ndarray, start_errors: np.ndarray, is_cut: np.ndarray
) -> np.ndarray:
    """The covariance of each pair of adjacent segments, which share a sentence where `is_cut`.

    The errors are the shifts in the two scores that are due to the two parts of that sentence.
    One product of them is a noisy estimate, so all pairs share one correlation.
    """
    std_products = np.nan_to_num(np.sqrt(variance[:-1] * variance[1:])) * is_cut
    if not std_products.any():
        return std_products
    correlation = (end_errors * start_errors)[is_cut].sum() / std_products.sum()
    return np.clip(correlation, 0, MAX_ADJACENT_CORRELATION) * std_products


def estimate_variances(
    scores: TokenScores, weight: np.ndarray, bounds: np.ndarray, sentence_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Each segment's sampling variance, covariance with the next, and degrees of freedom.

    This is the jackknife over sentences, because the words of one sentence are not independent.
    Unlike a sandwich estimate, it is not biased low where one long sentence dominates a segment.
    Returns None if most segments have a single scored sentence.
    """
    sentence_bounds = compute_unit_bounds(sentence_ids).clip(bounds[0], bounds[-1])
    cluster_bounds = np.sort(np.append(sentence_bounds, bounds))
    segment_bounds = np.searchsorted(cluster_bounds, bounds)
    segment_bounds[-1] = len(cluster_bounds) - 1
    counted = np.flatnonzero(weight > 0)
    value, counted_bounds = scores.unblended.take(counted), np.searchsorted(counted, cluster_bounds)
    influence = _mask_repeated_words(scores, weight, sentence_ids).take(counted)
    weight = weight.take(counted)

    def repeat_for_clusters(segment_values: np.ndarray) -> np.ndarray:
        return np.repeat(segment_values, np.diff(segment_bounds))

    cluster_weight = sum_by_segment(weight, counted_bounds)
    total_weight = sum_by_segment(cluster_weight, segment_bounds)
    freedom = np.maximum(sum_by_segment(cluster_weight > 0, segment_bounds) - 1, 0)
    if 2 * np.count_nonzero(freedom) <= np.count_nonzero(total_weight):
        return None
    cluster_total = sum_by_segment(value * weight, counted_bounds)
    mean = divide_or_nan(sum_by_segment(cluster_total, segment_bounds), total_weight)
    residual = sum_by_segment(value * influence, counted_bounds)
    residual -= repeat_for_clusters(mean) * sum_by_segment(influence, counted_bounds)
    remaining_weight = repeat_for_clusters(total_weight) - cluster_weight
    jackknife_errors = np.nan_to_num(divide_or_nan(residual, remaining_weight))
    unit_variance = sum_by_segment(jackknife_errors**2, segment_bounds)
    unit_variance *= total_weight * freedom / (freedom + 1)
    prior = PRIOR_DEGREES_OF_FREEDOM * np.average(unit_variance, weights=freedom)
    total_freedom = freedom + PRIOR_DEGREES_OF_FREEDOM
    variance = divide_or_nan((freedom * unit_variance + prior) / total_freedom, total_weight)
    # A bound at the start of a sentence occurs twice in `cluster_bounds`.
    cuts = segment_bounds[1:-1]
    is_cut = cluster_bounds[cuts] != cluster_bounds[cuts + 1]
    covariance = _estimate_covariances(
        variance, jackknife_errors[cuts - 1], jackknife_errors[cuts], is_cut
    )
    return variance, covariance, np.minimum(total_freedom, freedom.sum())
