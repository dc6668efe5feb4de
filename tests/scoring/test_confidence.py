import numpy as np
import pytest
from scipy import stats

from sentiart_core.scoring.confidence import estimate_variances
from sentiart_core.scoring.scorers.registry import ScoreScale, TokenScores
from sentiart_core.scoring.segments import compute_index_weights, compute_segment_means
from sentiart_core.scoring.settings import INDICES
from sentiart_core.scoring.smoothing import compute_margins_of_error, smooth_series
from sentiart_core.stats.student_t import compute_t_critical_value


def build_scores(value, word_ids=None):
    ones = np.ones(len(value))
    return TokenScores(np.asarray(value, float), ones, ones > 0, ScoreScale(), "test", word_ids)


def test_critical_value_matches_scipy():
    freedom = np.array([1, 2, 3.5, 5, 8, 15, 60, 1e4])
    assert compute_t_critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)


def test_one_segment_of_equal_sentences_gives_the_t_interval():
    means = np.array([1.0, 4.0, 2.0, 7.0, 6.0])
    scores = build_scores(np.repeat(means, 3))
    estimate = estimate_variances(scores, scores.weight, np.array([0, 15]), np.arange(15) // 3)
    expected = stats.sem(means) * stats.t.ppf(0.975, 4)
    assert compute_margins_of_error(*estimate, 1) == pytest.approx([expected], rel=1e-4)


def test_segments_of_one_sentence_have_no_estimate():
    scores = build_scores(np.arange(6))
    assert estimate_variances(scores, scores.weight, np.array([0, 3, 6]), np.arange(6) // 3) is None


def test_variance_is_the_jackknife_over_sentences():
    value, sentence_ids = np.array([1.0, 2, 9, 4, 4, 5, 0]), np.array([0, 1, 1, 1, 1, 2, 2])
    scores = build_scores(value)
    means = np.array([value[sentence_ids != index].mean() for index in range(3)])
    variance, _, _ = estimate_variances(scores, scores.weight, np.array([0, 7]), sentence_ids)
    assert variance == pytest.approx([2 / 3 * np.sum((means - value.mean()) ** 2)])


@pytest.mark.parametrize(("offset", "expected"), [(0, 0), (10, 1 / 18)])
def test_segments_covary_only_through_a_shared_sentence(offset, expected):
    # With an offset, a segment has four sentences and two halves: 0.5² / (4 + 2 · 0.5²) = 1 / 18.
    sentence_ids = (np.arange(400_000) + offset) // 20
    scores = build_scores(np.random.default_rng(0).normal(size=20_001)[sentence_ids])
    bounds = np.arange(4001) * 100
    variance, covariance, _ = estimate_variances(scores, scores.weight, bounds, sentence_ids)
    assert covariance.mean() / variance.mean() == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("kind", ["moving", "gaussian"])
@pytest.mark.parametrize("window", [1, 2, 3, 4, 5, 30])
def test_margin_propagates_covariances_through_the_kernel(window, kind):
    variance, covariance = np.array([1, 2, np.nan, 4, 1, 3, 2]), np.array([0.5, 0, 0, 0.9, 0, 1])
    matrix = np.diag(np.nan_to_num(variance)) + np.diag(covariance, 1) + np.diag(covariance, -1)
    weights = smooth_series(np.where(np.isnan(variance), np.nan, np.eye(7)), window, kind)
    expected = 1.96 * np.sqrt(np.diag(weights.T @ matrix @ weights))
    margins = compute_margins_of_error(variance, covariance, np.full(7, 1e9), window, kind)
    assert margins == pytest.approx(expected, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("index", INDICES)
def test_interval_covers_the_expected_curve(index):
    rng, bounds, sentence_ids = np.random.default_rng(0), np.arange(21) * 200, np.arange(4000) // 10
    word_values, frequency = np.sort(rng.normal(size=600)), rng.permutation(1 / np.arange(1, 301))
    curves, margins = [], []
    for _ in range(150):
        # All words of a sentence come from the lower or the upper half of the vocabulary.
        word_ids = rng.choice(300, 4000, p=frequency / frequency.sum())
        word_ids += 300 * rng.integers(2, size=400)[sentence_ids]
        scores = build_scores(word_values[word_ids], word_ids)
        weight = compute_index_weights(scores, index, bounds)
        curves.append(smooth_series(compute_segment_means(scores.value, weight, bounds), 5))
        estimate = estimate_variances(scores, weight, bounds, sentence_ids)
        margins.append(compute_margins_of_error(*estimate, 5))
    assert 0.92 < np.mean(np.abs(curves - np.mean(curves)) <= margins) < 0.985
