"""Effect sizes and permutation tests for differences between groups and for linear trends.

`values` has a row for each observation and a column for each dimension. A cluster is a set of
dependent observations, such as one author's means in several groups.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sentiart_core.stats.student_t import compute_t_critical_value

PERMUTATION_COUNT = 4999
TARGET_POWER = 0.8
HEDGES_G, PEARSON_R, OMEGA_SQUARED = "Hedges' g", "Pearson's r", "omega squared"
_BATCH_ELEMENTS = 500_000
_NONCENTRALITIES = np.append(0, np.geomspace(1e-3, 1e6, 1000))
_MIN_VARIANCE = 1e-18


@dataclass(frozen=True)
class Effect:
    """An effect size of the kind `type`, its 95% interval and a two-sided permutation p-value."""

    type: str
    size: float
    low: float
    high: float
    p: float
    detectable: float
    """The size found with TARGET_POWER at the given alpha; NaN if no p-value can reach alpha."""


def adjust_holm(p_values: np.ndarray) -> np.ndarray:
    """Return Holm's (1979) step-down adjustment of `p_values`."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _center_columns(values: np.ndarray) -> np.ndarray:
    """Rounding makes a constant column exactly zero."""
    return (values - values.mean(axis=0)).round(12)


def _generate_permutations(cluster_ids: np.ndarray, batch_size: int) -> Iterator[np.ndarray]:
    """Yield batches of index permutations that map each cluster onto one of the same size."""
    generator, sizes = np.random.default_rng(0), np.bincount(cluster_ids)[cluster_ids]
    strata = [np.flatnonzero(sizes == size).reshape(-1, size) for size in np.unique(sizes)]
    for start in range(0, PERMUTATION_COUNT, batch_size):
        count = min(batch_size, PERMUTATION_COUNT - start)
        permutations = np.empty((count, len(cluster_ids)), int)
        for clusters in strata:
            order = generator.permuted(np.tile(np.arange(len(clusters)), (count, 1)), axis=1)
            permutations[:, clusters] = generator.permuted(clusters[order], axis=2)
        yield permutations


def _run_permutation_test(
    compute_statistics: Callable[[np.ndarray], np.ndarray],
    labels: np.ndarray,
    cluster_ids: np.ndarray,
    elements_per_label: int,
) -> tuple[float, float]:
    """Return the p-value of `labels`, and that of their most extreme permutation."""
    batch_size = max(_BATCH_ELEMENTS // (len(labels) * elements_per_label), 1)
    batches = (labels[batch] for batch in _generate_permutations(cluster_ids, batch_size))
    statistics = np.concatenate(
        [compute_statistics(labels[None]), *map(compute_statistics, batches)]
    )
    p, min_p = (
        float(np.mean(statistics >= threshold * (1 - 1e-9)))
        for threshold in (statistics[0], statistics.max())
    )
    return p, min_p


@dataclass(frozen=True)
class _VarianceRatio:
    """A ratio `explained / expected` that approximately follows a noncentral F distribution."""

    explained: float
    """The sum of squares between groups, or along the trend."""
    expected: float
    """The expectation of `explained` if there is no effect."""
    residuals: np.ndarray
    model_freedom: int
    error_freedom: float

    @property
    def residual_variance(self) -> float:
        freedom = len(self.residuals) - self.model_freedom - 1
        return max(float(np.square(self.residuals).sum()) / freedom, _MIN_VARIANCE)

    def _compute_freedoms(self, is_conservative: bool) -> tuple[float, float]:
        """Scale both by the effective number of dimensions (Greenhouse & Geisser 1959).

        If `is_conservative`, assume that the effect lies along the residuals' first principal axis.
        """
        variances = np.linalg.eigvalsh(self.residuals.T @ self.residuals) + _MIN_VARIANCE
        typical = variances.max() if is_conservative else variances @ variances / variances.sum()
        factor = variances.sum() / typical
        return self.model_freedom * factor, self.error_freedom * factor

    def _solve_signal(self, freedoms: tuple[float, float], ratio: float, quantile: float) -> float:
        """Return the true sum of squares at which `ratio` is this `quantile`."""
        from scipy.special import ncfdtr

        probabilities = np.nan_to_num(ncfdtr(*freedoms, _NONCENTRALITIES, ratio))
        noncentrality = np.interp(-quantile, -probabilities, _NONCENTRALITIES)
        return float(noncentrality * self.expected / freedoms[0])

    def compute_detectable_signal(self, alpha: float, min_p: float) -> float:
        from scipy.special import fdtri

        if min_p > alpha:
            return np.nan
        freedoms = self._compute_freedoms(is_conservative=False)
        return self._solve_signal(freedoms, fdtri(*freedoms, 1 - alpha), 1 - TARGET_POWER)

    def to_variance_share(self, signal: float) -> float:
        return signal / (signal + len(self.residuals) * self.residual_variance)

    def to_omega_effect(self, p: float, detectable_signal: float) -> Effect:
        """The interval inverts the noncentral F distribution (Steiger 2004)."""
        estimate = max(self.explained - self.expected, 0)
        freedoms, ratio = self._compute_freedoms(True), self.explained / self.expected
        low, high = (self._solve_signal(freedoms, ratio, quantile) for quantile in (0.975, 0.025))
        size, low, high, detectable = map(
            self.to_variance_share, (estimate, low, max(high, estimate), detectable_signal)
        )
        return Effect(OMEGA_SQUARED, size, low, high, p, detectable)


def estimate_group_effect(
    values: np.ndarray, group_ids: np.ndarray, cluster_ids: np.ndarray, alpha: float
) -> Effect:
    """Compare the means of groups 0, 1, ..., each of which has at least two observations.

    `cluster_ids` ascend from 0, and a cluster has at most one observation in a group. The statistic
    is Brown and Forsythe's (1974) F with a cluster-robust denominator. For two groups it is the
    square of Welch's t if no cluster spans both, and of the paired t if all do. The effect is
    Hedges' g of group 1 minus group 0, or omega squared for more groups or dimensions.
    """
    values, counts, total = _center_columns(values), np.bincount(group_ids), len(values)
    squared_norms, variance_weights = np.square(values).sum(axis=1), 1 - counts / total
    spanning = np.flatnonzero(np.bincount(cluster_ids)[cluster_ids] > 1)
    cluster_starts = np.flatnonzero(np.diff(cluster_ids[spanning], prepend=-1))

    def decompose_variance(labels: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each row of `labels`, return the F ratio's two terms, the means and the variances."""
        indicators = (labels[:, None] == np.arange(len(counts))[:, None]).astype(float)
        means = indicators @ values / counts[:, None]
        explained = np.square(means).sum(axis=2) * counts
        variances = (indicators @ squared_norms - explained) / (counts - 1)
        expected = variances @ variance_weights
        if len(spanning):  # subtract the covariances within each cluster
            groups = labels[:, spanning]
            residuals = values[spanning] - means[np.arange(len(labels))[:, None], groups]
            residuals *= np.sqrt(counts / (counts - 1))[groups, None]
            sums = np.add.reduceat(residuals, cluster_starts, axis=1)
            expected -= (np.square(sums).sum((1, 2)) - np.square(residuals).sum((1, 2))) / total
        floor = 1e-12 * squared_norms.sum() + _MIN_VARIANCE
        return explained.sum(axis=1), np.maximum(expected, floor), means, variances

    p, min_p = _run_permutation_test(
        lambda labels: np.divide(*decompose_variance(labels)[:2]),
        group_ids,
        cluster_ids,
        max(values.shape[1], len(counts)),
    )
    explained, expected, means, variances = (
        part[0] for part in decompose_variance(group_ids[None])
    )
    terms = variance_weights * np.maximum(variances, _MIN_VARIANCE)
    freedom = min(terms.sum() ** 2 / (terms**2 / (counts - 1)).sum(), cluster_ids.max())
    residuals = values - means[group_ids]
    ratio = _VarianceRatio(explained, expected, residuals, len(counts) - 1, freedom)
    detectable_signal = ratio.compute_detectable_signal(alpha, min_p)
    if len(counts) > 2 or values.shape[1] > 1:
        return ratio.to_omega_effect(p, detectable_signal)
    std, squared_scale = np.sqrt(ratio.residual_variance), total / counts.prod()
    d = (means[1, 0] - means[0, 0]) / std
    g = d * (1 - 3 / (4 * (total - 2) - 1))
    standard_error = np.sqrt(expected * squared_scale / std**2 + g**2 / (2 * freedom))
    margin = compute_t_critical_value(freedom) * standard_error
    detectable = np.sqrt(detectable_signal * squared_scale) / std
    return Effect(HEDGES_G, float(g), float(g - margin), float(g + margin), p, float(detectable))


def estimate_trend_effect(values: np.ndarray, x: np.ndarray, alpha: float) -> Effect:
    """Test the linear trend of at least four independent observations over a varying `x`.

    The statistic is the studentized covariance (DiCiccio & Romano 2017). The effect is Pearson's
    r with Fisher's interval, or omega squared for several dimensions.
    """
    values, x = _center_columns(values), x - x.mean()
    x, squared_norms = x / np.linalg.norm(x), np.square(values).sum(axis=1)

    def compute_statistics(permuted_x: np.ndarray) -> np.ndarray:
        variances = np.maximum(np.square(permuted_x) @ squared_norms, _MIN_VARIANCE)
        return np.square(permuted_x @ values).sum(axis=1) / variances

    p, min_p = _run_permutation_test(compute_statistics, x, np.arange(len(x)), 1)
    slopes = x @ values
    residuals = values - np.outer(x, slopes)
    expected = max(np.square(residuals).sum() / (len(x) - 2), _MIN_VARIANCE)
    ratio = _VarianceRatio(slopes @ slopes, expected, residuals, 1, len(x) - 2)
    detectable_signal = ratio.compute_detectable_signal(alpha, min_p)
    if values.shape[1] > 1:
        return ratio.to_omega_effect(p, detectable_signal)
    r = float(slopes[0] / np.sqrt(max(squared_norms.sum(), _MIN_VARIANCE)))
    margin = compute_t_critical_value(np.array(np.inf)) / np.sqrt(len(x) - 3)
    low, high = np.tanh(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) + margin * np.array([-1, 1]))
    detectable = np.sqrt(ratio.to_variance_share(detectable_signal))
    return Effect(PEARSON_R, r, float(low), float(high), p, float(detectable))
