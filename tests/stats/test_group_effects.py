import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway
from statsmodels.stats.power import TTestIndPower

from sentiart_core.stats import group_effects
from sentiart_core.stats.group_effects import (
    adjust_holm,
    estimate_group_effect,
    estimate_trend_effect,
)

MONTE_CARLO_ERROR = 0.02


def estimate_independent_groups(*samples, alpha=0.05):
    group_ids = np.repeat(range(len(samples)), list(map(len, samples)))
    values = np.concatenate(samples).reshape(len(group_ids), -1)
    return estimate_group_effect(values, group_ids, np.arange(len(group_ids)), alpha)


def test_two_groups_match_the_exact_permutation_test_of_welchs_t():
    generator = np.random.default_rng(1)
    a, b = generator.normal(0, 3, 4), generator.normal(2, 1, 9)
    expected = stats.permutation_test(
        (a, b),
        lambda a, b, axis: stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic ** 2,
        alternative="greater",
    )
    effect = estimate_independent_groups(a, b)
    assert effect.p == pytest.approx(expected.pvalue, abs=MONTE_CARLO_ERROR)
    cohens_d = stats.ttest_ind(b, a).statistic * np.sqrt(1 / 4 + 1 / 9)
    assert effect.size == pytest.approx(cohens_d * (1 - 3 / 43))


def test_clusters_in_both_groups_match_the_exact_paired_test():
    generator = np.random.default_rng(2)
    pairs = generator.normal(0, 5, (10, 1)) + generator.normal([0, 0.6], 1, (10, 2))
    expected = stats.permutation_test(
        tuple(pairs.T),
        lambda a, b, axis: stats.ttest_rel(a, b, axis=axis).statistic,
        permutation_type="samples",
    )
    effect = estimate_group_effect(
        pairs.reshape(-1, 1), np.tile([0, 1], 10), np.repeat(range(10), 2), 0.05
    )
    assert effect.p == pytest.approx(expected.pvalue, abs=MONTE_CARLO_ERROR)
    paired_interval = stats.ttest_rel(pairs[:, 1], pairs[:, 0]).confidence_interval()
    std = np.sqrt(pairs.var(axis=0, ddof=1).mean())
    assert effect.high - effect.low == pytest.approx(np.ptp(paired_interval) / std, rel=0.15)


def test_the_statistic_of_unequal_groups_is_brown_and_forsythes(monkeypatch):
    samples = [np.random.default_rng(n).normal(n / 10, n, n) for n in (4, 7, 12)]
    statistics = []

    def record_statistic(compute_statistics, labels, *_):
        statistics.extend(compute_statistics(labels[None]))
        return 1, 1

    monkeypatch.setattr(group_effects, "_run_permutation_test", record_statistic)
    estimate_independent_groups(*samples)
    assert statistics == pytest.approx([anova_oneway(samples, use_var="bf").statistic])


def test_omega_squared_and_its_interval_match_the_noncentral_f_distribution():
    base = np.random.default_rng(3).normal(size=20)
    samples = base, base + 0.5, base + 1.2
    f = stats.f_oneway(*samples).statistic
    effect = estimate_independent_groups(*samples)
    assert effect.size == pytest.approx(2 * (f - 1) / (2 * (f - 1) + 60))
    noncentralities = [60 * limit / (1 - limit) for limit in (effect.low, effect.high)]
    assert stats.ncf.cdf(f, 2, 57, noncentralities) == pytest.approx([0.975, 0.025], abs=1e-3)


def test_the_detectable_effect_matches_the_power_of_the_t_test():
    base = np.random.default_rng(4).normal(size=30)
    expected = TTestIndPower().solve_power(nobs1=30, alpha=0.0125, power=0.8)
    effect = estimate_independent_groups(base, base + 1, alpha=0.0125)
    assert effect.detectable == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("size", "is_detectable"), [(3, False), (4, False), (6, True)])
def test_no_effect_is_detectable_if_there_are_too_few_permutations(size, is_detectable):
    base = np.random.default_rng(5).normal(size=size)
    effect = estimate_independent_groups(base, base + 100, alpha=0.0125)
    assert (effect.p <= 0.0125, np.isfinite(effect.detectable)) == (is_detectable,) * 2


def test_a_trend_matches_pearsons_r():
    generator = np.random.default_rng(6)
    x = generator.uniform(1800, 1900, 80)
    y = generator.normal(size=80) + x / 200
    expected, effect = stats.pearsonr(x, y), estimate_trend_effect(y[:, None], x, 0.05)
    assert (effect.size, effect.low, effect.high) == pytest.approx(
        (expected.statistic, *expected.confidence_interval()), abs=1e-5
    )
    assert effect.p == pytest.approx(expected.pvalue, abs=0.05)
    assert effect.detectable == pytest.approx(np.tanh(2.8 / np.sqrt(77)), abs=0.01)


@pytest.mark.parametrize("dimension_count", [1, 3])
def test_constant_values_have_no_effect(dimension_count):
    values = np.full((6, dimension_count), 0.1)
    for effect in (
        estimate_independent_groups(values, values),
        estimate_trend_effect(values, np.arange(6.0), 0.05),
    ):
        assert (effect.size, effect.p) == pytest.approx((0, 1), abs=1e-6)


@pytest.mark.parametrize("p_values", [[0.04, 0.001, 0.03, 0.6], [0.02, 0.02], [0.9, 0.6, 0.7]])
def test_holm_adjustment_matches_statsmodels(p_values):
    expected = multipletests(p_values, method="holm")[1]
    assert adjust_holm(np.array(p_values)) == pytest.approx(expected)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=8))
def test_a_permutation_keeps_each_cluster_together(sizes):
    cluster_ids = np.repeat(range(len(sizes)), sizes)
    for permutation in next(group_effects._generate_permutations(cluster_ids, 5)):
        assert sorted(permutation) == list(range(len(cluster_ids)))
        assert len(set(zip(cluster_ids, cluster_ids[permutation], strict=True))) == len(sizes)
