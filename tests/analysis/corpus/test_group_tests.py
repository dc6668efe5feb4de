import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sentiart_core as sentiart
from sentiart_core.analysis.corpus.authors import identify_authors
from sentiart_core.analysis.corpus.book_arcs import BookArc
from sentiart_core.analysis.corpus.records import BookRecord
from sentiart_core.analysis.corpus.trends import group_corpus
from sentiart_core.figures import CorpusView, Look, build_full_report
from sentiart_core.stats import group_effects

HALVES = np.repeat([-1.0, 1, 0], [30, 30, 15])


def build_arcs(scores, variability=None, language="en", **columns):
    """`columns` are the metadata. By default every book has its own author."""
    count = len(scores)
    if variability is None:
        variability = np.random.default_rng(0).uniform(1, 2, count)
    table = pd.DataFrame({"author": [f"Author {i}" for i in range(count)], **columns})
    records = [
        BookRecord(
            f"{i:03}.txt",
            title=f"Book {i}",
            language=str(np.resize(language, count)[i]),
            words=5000,
            fingerprint=str(i),
            arc=BookArc("", "", scores[i], scores[i], scores[i].mean(), variability[i], "space"),
        )
        for i in range(count)
    ]
    metadata = {r.file: row for r, row in zip(records, table.to_dict("records"), strict=True)}
    return sentiart.collect_arcs(sentiart.build_corpus(records, metadata))


def generate_scores(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 75))


@pytest.mark.parametrize("measure", ["level", "variability", "ending", "shape"])
def test_a_planted_difference_is_found_in_its_own_measure(measure):
    scores, is_b = generate_scores(40), np.arange(40) % 2
    variability = np.random.default_rng(1).uniform(1, 2, 40) + is_b * (measure == "variability")
    patterns = {"level": 0.3, "variability": 0, "shape": HALVES * 0.4}
    pattern = patterns.get(measure, np.repeat([-4 / 71, 1], [71, 4]))
    arcs = build_arcs(scores + is_b[:, None] * pattern, variability, genre=[*"ab"] * 20)
    comparison = sentiart.compare_groups(arcs, "Genre")
    significant = comparison.table.query("p_adjusted <= 0.05").set_index("measure")
    assert set(significant.index) - {"shape"} == {measure} - {"shape"}
    assert significant.ci_lower[measure] > 0
    claim = "differs by genre" if measure == "shape" else "is higher in “b” than in “a”"
    assert f"the {measure} of AAP {claim}" in comparison.sentence


def test_a_prolific_author_counts_once():
    scores, genres = generate_scores(20), [*"ab"] * 10
    authors = [f"Author {i}" for i in range(20)]
    expected = sentiart.compare_groups(build_arcs(scores, np.ones(20), genre=genres), "genre")
    repeated = [*range(20), *[3] * 30]
    arcs = build_arcs(
        scores[repeated],
        np.ones(50),
        genre=np.take(genres, repeated),
        author=np.take(authors, repeated),
    )
    columns = ["effect_size", "ci_lower", "ci_upper", "p"]
    actual = sentiart.compare_groups(arcs, "genre")
    pd.testing.assert_frame_equal(actual.table[columns], expected.table[columns])
    assert actual.sentence.startswith("In 50 books by 20 authors, no difference by genre")


def test_random_groups_of_authors_with_similar_books_are_rarely_significant(monkeypatch):
    monkeypatch.setattr(group_effects, "PERMUTATION_COUNT", 199)
    generator, author_ids = np.random.default_rng(0), np.repeat(range(16), 4)
    scores = generate_scores(16)[author_ids] + 0.2 * generate_scores(64, 1)
    columns = {f"g{i}": generator.permutation([*"ab"] * 8)[author_ids] for i in range(30)}
    arcs = build_arcs(scores, author=[f"Author {i}" for i in author_ids], **columns)
    p_values = [sentiart.compare_groups(arcs, name).table.p_adjusted.min() for name in columns]
    assert np.sum(np.array(p_values) <= 0.05) <= 4


def test_a_trend_uses_each_authors_mean_year():
    years, author_ids = np.arange(1800, 1860), np.arange(60) // 3
    scores = generate_scores(60) - (years[:, None] - 1800) / 100
    arcs = build_arcs(scores, year=years, author=[f"Author {i}" for i in author_ids])
    comparison = sentiart.compare_groups(arcs, "year")
    expected = stats.pearsonr(years[1::3], scores.reshape(20, -1).mean(axis=1)).statistic
    assert comparison.table.effect_size[0] == pytest.approx(expected)
    assert "the level of AAP falls over the years" in comparison.sentence


def test_languages_are_never_compared_in_level():
    scores = generate_scores(20) + np.arange(20)[:, None] % 2 * 5
    arcs = build_arcs(scores, language=["en", "de"])
    table = sentiart.compare_groups(arcs, "language").table
    assert table.p.notna().tolist() == [False, False, True, True]
    assert table.p_adjusted.min() == min(2 * table.p.min(), 1)
    assert arcs.measures.level.isna().all()
    assert np.abs(arcs.compute_curves(standardize=False).mean(axis=1)).max() < 0.1
    with pytest.raises(sentiart.SentiArtError, match="different scales"):
        arcs.build_curve_table(group_corpus(arcs.corpus, None)[0], True, "level")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"genre": [*"aaabbb"]}, "no effect of any size could have been significant"),
        ({"genre": [*"ab"] * 8, "author": ["", "Anon."] * 8}, "provided that no two share"),
        ({"genre": [*"ab"] * 8, "author": ["Dickens"] * 16}, "16 books by one author"),
        ({"genre": [*"abc"] * 8 + ["rare", "NA"]}, "In 24 books by 24 authors"),
    ],
)
def test_the_sentence_states_the_limits_of_the_sample(columns, expected):
    arcs = build_arcs(generate_scores(len(columns["genre"])), **columns)
    assert expected in sentiart.compare_groups(arcs, "genre").sentence


def test_two_authors_cannot_stand_for_two_groups():
    arcs = build_arcs(generate_scores(20), gender=[*"fm"] * 10, author=["Austen", "Scott"] * 10)
    with pytest.raises(sentiart.SentiArtError, match="at least 3 authors"):
        sentiart.compare_groups(arcs, "gender")
    assert "20 books by these 2 authors" in sentiart.compare_groups(arcs, "author").sentence


@pytest.mark.parametrize(
    ("names", "author_count", "expected_note"),
    [
        (["Brontë, Anne", "ANNE BRONTE (1820–1849)", "Bronte, Anne, 1820-1849"], 1, ""),
        (["Wells, H. G.", "Herbert George Wells", "Wells"], 1, "Counted as one"),
        (["Brontë", "Anne Brontë", "Emily Brontë"], 3, "Counted as two"),
        (["Leo Tolstoy", "Tolstoi, Leo"], 2, "Counted as two"),
        (["Henry James", "James Joyce", "Author 1", "Author 12", "Author A", "A", "B"], 7, ""),
        (["Anonymous", "anonymous", "", "[Unknown]", "n/a"], 5, ""),
    ],
)
def test_spellings_of_an_author(names, author_count, expected_note):
    keys, notes = identify_authors(pd.DataFrame({"author": names, "file": range(len(names))}))
    assert keys.nunique() == author_count
    assert [note[:14] for note in notes] == [expected_note] * bool(expected_note)


def test_mean_arc_weights_authors_equally():
    scores = np.array([HALVES * 100 + 7, HALVES, -HALVES, -HALVES])  # the std of HALVES is √0.8
    arcs = build_arcs(scores, author=["Ann", "Bea", "Cy", "Cy"])
    groups = group_corpus(arcs.corpus, None)[0]
    point = arcs.compute_mean_arcs(groups).iloc[45]
    expected = stats.ttest_1samp(np.array([1, 1, -1]) / 0.8**0.5, 0).confidence_interval()
    assert (point.low, point.high) == pytest.approx(tuple(expected), abs=1e-4)
    assert arcs.compute_mean_arcs(groups, False).iloc[45]["mean"] == pytest.approx(107 / 3)


def test_nearest_books_ignore_level_and_skip_gaps():
    scores = generate_scores(6)
    scores[4], scores[1], scores[2] = scores[0] * 3 + 9, -scores[0], np.zeros(75)
    scores[3, :10] = np.nan
    nearest = build_arcs(scores).find_nearest("000.txt")
    assert nearest.file.iloc[[0, -1]].tolist() == ["004.txt", "001.txt"]
    assert (len(nearest), *nearest.r.iloc[[0, -1]]) == pytest.approx((4, 1, -1))


def test_markup_and_formulas_stay_text_in_every_export():
    names = ['=HYPERLINK("x")', "<a href='x'>$b_1$</a>"] * 6
    authors = [f"@{name} {i}" for i, name in enumerate(names)]
    arcs = build_arcs(generate_scores(12), title=names, author=authors, **{"+kind": names})
    report = build_full_report(arcs.corpus, CorpusView("+kind", file="000.txt"))
    assert all("<a " not in figure.to_json(engine="json") for figure in report.figures.values())
    del report.figures["variability"], report.figures["ending"], report.figures["shares"]
    for name, data in report.export_files([".svg"], Look()):
        text = data.decode("utf-8-sig")
        if name.endswith(".svg"):
            assert "&lt;a href" in text and "<a " not in text
        elif name.endswith(".csv"):
            assert not any(f"{start}{sign}" in text for start in (",", ',"') for sign in "=+@")
            assert "AAP" in text or name in ("audit.csv", "shares.csv")


@pytest.mark.parametrize("language", ["en", ["en", "de"]])
def test_the_report_of_a_trend_handles_gaps_and_several_languages(language):
    scores = generate_scores(14)
    scores[0, -5:] = np.nan
    arcs = build_arcs(scores, language=language, year=range(1800, 1870, 5))
    report = build_full_report(arcs.corpus, CorpusView("year", standardize=False))
    assert ("level" in report.figures) == (language == "en")
    assert report.tables["group_tests"].effect_type[2] == "Pearson's r"
    assert report.tables["mean_arcs"].group.unique()[0] == "up to 1830"
    assert b"Trend over authors" in sentiart.export_figure(report.figures["ending"], ".svg")
    assert "linear trend" in report.methods[0]
