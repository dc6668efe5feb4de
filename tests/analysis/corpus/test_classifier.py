import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from statsmodels.stats.proportion import proportion_confint

from sentiart_core.analysis.corpus.trends import (
    compute_wilson_interval,
)
from sentiart_core.stats.cross_validation import (
    SVM_COSTS,
    compute_f1_interval,
    compute_macro_f1,
    plan_folds,
    predict_held_out,
)
from sentiart_core.stats.svm import compute_svm_scores


@pytest.mark.parametrize(("book_count", "feature_count"), [(100, 11), (100, 44), (20, 11)])
def test_svm_matches_scikit_learn(book_count, feature_count):
    rng = np.random.default_rng(1)
    x = rng.normal(3, rng.uniform(0.01, 5, feature_count), (book_count, feature_count))
    y = (x[:, 0] - 3) / x[:, 0].std() + rng.normal(size=book_count) > 0.4
    train_masks = rng.random((len(SVM_COSTS), book_count)) < 0.8
    for actual, train_mask, cost in zip(
        compute_svm_scores(x, y, train_masks, SVM_COSTS), train_masks, SVM_COSTS, strict=True
    ):
        z = StandardScaler().fit(x[train_mask]).transform(x)
        svm = LinearSVC(
            C=cost, class_weight="balanced", intercept_scaling=300, tol=1e-10, dual=False
        )
        assert actual == pytest.approx(
            svm.fit(z[train_mask], y[train_mask]).decision_function(z), abs=5e-3
        )


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_macro_f1_matches_scikit_learn(pairs):
    y, predicted = np.array(pairs).T
    expected = f1_score(y, predicted, labels=[False, True], average="macro", zero_division=0)
    assert compute_macro_f1(y, predicted) == pytest.approx(expected)


@given(st.lists(st.integers(0, 20), min_size=5, max_size=60).filter(lambda a: len(set(a)) >= 5))
def test_no_author_is_in_both_train_and_test_sets(authors):
    authors = np.array(authors)
    plan = plan_folds(authors, 1)
    assert (plan.test.sum(axis=1) == 1).all()
    assert (plan.inner.sum(axis=2) == ~plan.test).all()
    for fold in [*plan.test[0], *plan.inner.reshape(-1, len(authors))]:
        assert fold.any() and not set(authors[fold]) & set(authors[~fold])


def test_grouped_folds_prevent_author_leakage():
    rng = np.random.default_rng(0)
    authors = np.repeat(np.arange(20), 5)
    x, y = rng.normal(size=(20, 44))[authors], authors % 2 == 0
    assert compute_macro_f1(y, predict_held_out(x, y, plan_folds(np.arange(100)))).mean() > 0.95
    assert compute_macro_f1(y, predict_held_out(x, y, plan_folds(authors))).mean() < 0.7


def test_prediction_is_independent_of_test_fold():
    rng = np.random.default_rng(2)
    x, plan = rng.normal(size=(60, 11)), plan_folds(np.arange(60), 1)
    y, fold = x[:, 0] + rng.normal(size=60) > 0, plan.test[0, 0]
    before = predict_held_out(x, y, plan)[0]
    book, *others = np.flatnonzero(fold)
    x[others] *= 50
    assert predict_held_out(x, y ^ fold, plan)[0, book] == before[book]


def test_intervals_widen_when_books_share_authors():
    y = np.arange(100) % 2 == 0
    predicted = (y ^ (np.arange(100) < 20))[None]
    f1, low, high = compute_f1_interval(y, predicted, np.arange(100))
    assert (f1, low, high) == pytest.approx((0.8, 0.72, 0.88), abs=0.015)
    assert compute_f1_interval(y, predicted, np.arange(100) // 10)[1] < 0.6


@pytest.mark.parametrize(("successes", "total"), [(0, 5), (7, 20), (9, 9)])
def test_wilson_interval(successes, total):
    expected = proportion_confint(successes, total, method="wilson")
    assert compute_wilson_interval(successes, total)[1:] == pytest.approx(expected, abs=1e-6)
