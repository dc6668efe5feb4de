"""The study of Jannidis et al. (2016) on labelled books: its Table 2 and Figures 1 and 2."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sentiart_core.analysis.corpus.corpus_table import PERIOD_COLUMN, Corpus, normalize_author
from sentiart_core.analysis.corpus.metadata import AUTHOR_COLUMN, LABEL_COLUMN, YEAR_COLUMN
from sentiart_core.analysis.endings import FEATURE_SETS, PROFILE_SEGMENT_COUNT, build_feature_sets
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.stats import (
    FoldPlan,
    compute_f1_interval,
    compute_macro_f1,
    plan_folds,
    predict_held_out,
)

MIN_BOOKS_PER_CLASS, MIN_AUTHORS = 5, 5
FINAL_LENGTHS = (74, *range(70, 15, -5), *range(15, 0, -1))
"""Final-section lengths to evaluate, in segments: step 1 up to 15, then step 5."""
PAPER_F1 = {1: 0.67, 2: 0.67, 3: 0.68, 4: 0.69, 5: 0.70, 6: 0.73}
"""Table 2 of the paper, on its 212 novels."""


@dataclass(frozen=True, eq=False)
class LabeledSample:
    """Labelled books in one language."""

    rows: pd.DataFrame
    segments: np.ndarray

    def select_rows(self, mask: pd.Series) -> LabeledSample:
        return LabeledSample(self.rows[mask], self.segments[mask.to_numpy(bool)])

    @cached_property
    def y(self) -> np.ndarray:
        return self.rows[LABEL_COLUMN].to_numpy(bool)

    @cached_property
    def authors(self) -> np.ndarray:
        """Group keys for cross-validation. A book without an author is its own group."""
        author_file_pairs = zip(self.rows[AUTHOR_COLUMN], self.rows.file, strict=True)
        return np.array(
            [normalize_author(author) or f"/{file}" for author, file in author_file_pairs]
        )

    @cached_property
    def fold_plan(self) -> FoldPlan:
        return plan_folds(self.authors)

    @property
    def majority_predictions(self) -> np.ndarray:
        return np.full((1, len(self.y)), self.y.mean() >= 0.5)

    @property
    def insufficiency_reason(self) -> str:
        """Why the sample is too small for cross-validation, or "" if it is large enough."""
        happy_count, author_count = int(self.y.sum()), len(set(self.authors))
        if (
            min(happy_count, len(self.y) - happy_count) >= MIN_BOOKS_PER_CLASS
            and author_count >= MIN_AUTHORS
        ):
            return ""
        return (
            f"{happy_count} happy and {len(self.y) - happy_count} other labelled endings by "
            f"{author_count} author{'s' * (author_count != 1)}, where it takes "
            f"{MIN_BOOKS_PER_CLASS} of each kind and {MIN_AUTHORS} authors"
        )

    @property
    def cache_key(self) -> bytes:
        """Equal for samples that give equal results."""
        return b"".join(array.tobytes() for array in (self.y, self.authors, self.segments))


def build_labeled_sample(corpus: Corpus) -> tuple[LabeledSample, list[str]]:
    """Select the labelled books in the most frequent language, with notes on exclusions."""
    labelled = corpus.table[corpus.usable & corpus.table[LABEL_COLUMN].notna()]
    if labelled.empty:
        raise SentiArtError(
            "No book has a label, so nothing can be trained; "
            "add a column happy_ending with 1 or 0 to run the paper's study."
        )
    has_values = [corpus.records[index].segments.size > 0 for index in labelled.index]
    if not any(has_values):
        raise SentiArtError("No labelled book has the 11 values; the audit table says why.")
    language_code = labelled.language[has_values].mode()[0]
    rows, notes = labelled[(labelled.language == language_code) & np.array(has_values)], []
    sample = LabeledSample(rows, corpus.stack_segments(rows))
    if sample.insufficiency_reason:
        raise SentiArtError(
            f"Too few books for the study: {sample.insufficiency_reason}; label more."
        )
    if len(rows) < len(labelled):
        notes.append(
            f"Values do not compare across languages, so the study uses the {len(rows)} labelled "
            f"books in {get_language(language_code).name} and leaves out "
            f"{len(labelled) - len(rows)}."
        )
    if anonymous_count := (rows[AUTHOR_COLUMN] == "").sum():
        notes.append(
            f"Labelled books without an author: {anonymous_count}. Each counts as an author of "
            "its own, which flatters the results if they share one."
        )
    return sample, notes


def predict_feature_sets(sample: LabeledSample) -> dict[int, np.ndarray]:
    sets = build_feature_sets(sample.segments)
    return {number: predict_held_out(x, sample.y, sample.fold_plan) for number, x in sets.items()}


def build_feature_table(
    corpus: Corpus, sample: LabeledSample, predictions: dict[int, np.ndarray]
) -> pd.DataFrame:
    """Build the paper's Table 2 with 95% intervals, followed by baseline rows."""

    def build_row(
        name: str, subset: LabeledSample, predicted: np.ndarray, paper: float = np.nan
    ) -> tuple:
        return name, *compute_f1_interval(subset.y, predicted, subset.authors), len(subset.y), paper

    table = [
        build_row(f"{n}. {name}", sample, predictions[n], PAPER_F1[n])
        for n, name in FEATURE_SETS.items()
    ]
    table.append(
        build_row("Baseline: always the commoner ending", sample, sample.majority_predictions)
    )
    random_predictions = np.random.default_rng(0).permuted(np.tile(sample.y, (2000, 1)), axis=1)
    random_f1 = compute_macro_f1(sample.y, random_predictions)
    interval = np.quantile(random_f1, [0.025, 0.975])
    table.append(("Baseline: guessing", random_f1.mean(), *interval, len(sample.y), np.nan))
    dated_sample = sample.select_rows(sample.rows[YEAR_COLUMN].notna())
    subset, name = (
        (sample, "length")
        if dated_sample.insufficiency_reason
        else (dated_sample, "year and length")
    )
    baseline_features = subset.rows.filter(
        ["words"] if dated_sample.insufficiency_reason else ["words", YEAR_COLUMN]
    ).astype(float)
    x = baseline_features.assign(words=np.log(baseline_features.words)).to_numpy()
    table.append(
        build_row(
            f"Baseline: {name} alone", subset, predict_held_out(x, subset.y, subset.fold_plan)
        )
    )
    unseen_sample = sample.select_rows(
        sample.rows.happy_probability.notna() & ~corpus.in_training[sample.rows.index]
    )
    if not unseen_sample.insufficiency_reason:
        predicted = unseen_sample.rows.happy_probability.to_numpy()[None] > 0.5
        table.append(
            build_row("The shipped ending model, on books new to it", unseen_sample, predicted)
        )
    return pd.DataFrame(table, columns=["features", "f1", "low", "high", "books", "paper_f1"])


@dataclass(frozen=True, eq=False)
class SplitCurve:
    """Feature set 3 for each of FINAL_LENGTHS. `book_accuracy` is averaged over all lengths."""

    table: pd.DataFrame
    book_accuracy: np.ndarray
    book_count: int
    happy_count: int
    baseline: float
    """Macro F1 of the majority-class baseline."""

    @property
    def best(self) -> pd.Series:
        return self.table.iloc[self.table.f1.argmax()]


def compute_split_curve(
    sample: LabeledSample, progress: ProgressCallback = ignore_progress
) -> SplitCurve:
    rows, accuracies = [], []
    for i, final_length in enumerate(FINAL_LENGTHS):
        progress(f"Moving the split point in {len(sample.y)} books", i / len(FINAL_LENGTHS))
        predictions = predict_held_out(
            sample.segments[:, -final_length:].mean(axis=1), sample.y, sample.fold_plan
        )
        main_percent = 100 * (PROFILE_SEGMENT_COUNT - final_length) / PROFILE_SEGMENT_COUNT
        rows.append(
            (
                final_length,
                main_percent,
                *compute_f1_interval(sample.y, predictions, sample.authors),
            )
        )
        accuracies.append((predictions == sample.y).mean(axis=0))
    table = pd.DataFrame(rows, columns=["final_segments", "main_percent", "f1", "low", "high"])
    baseline = float(compute_macro_f1(sample.y, sample.majority_predictions)[0])
    return SplitCurve(
        table, np.mean(accuracies, axis=0), len(sample.y), int(sample.y.sum()), baseline
    )


def split_by_period(sample: LabeledSample) -> tuple[dict[str, LabeledSample], list[str]]:
    """Return a sample per period with enough books, and a note for each other period."""
    if not (dated_count := sample.rows[YEAR_COLUMN].notna().sum()):
        return {}, ["No labelled book has a year, so there is no curve by period."]
    samples, notes = {}, []
    for name in sample.rows[PERIOD_COLUMN].cat.categories:
        period = sample.select_rows(sample.rows[PERIOD_COLUMN] == name)
        if period.insufficiency_reason:
            notes.append(
                f"The period {name} has too few books for a curve: {period.insufficiency_reason}."
            )
        else:
            samples[name] = period
    if dated_count < len(sample.y):
        notes.append(f"Labelled books without a year, in no period: {len(sample.y) - dated_count}.")
    return samples, notes


def build_period_table(curves: dict[str, SplitCurve]) -> pd.DataFrame:
    """Concatenate `curves` into one table with one row per period and split point."""
    return pd.concat(
        pd.DataFrame(
            {
                PERIOD_COLUMN: name,
                "books": curve.book_count,
                "happy": curve.happy_count,
                "baseline": curve.baseline,
                **curve.table,
            }
        )
        for name, curve in curves.items()
    )


def find_misclassified(
    sample: LabeledSample, predictions: dict[int, np.ndarray], curve: SplitCurve
) -> pd.DataFrame:
    """Return the books that set 6 misclassifies in most repeats, by ascending `book_accuracy`."""
    error_rate = (predictions[6] != sample.y).mean(axis=0)
    table = sample.rows[["file", "title", AUTHOR_COLUMN, YEAR_COLUMN, LABEL_COLUMN]].assign(
        wrong_with_set_6=error_rate,
        right_over_all_splits=curve.book_accuracy,
        happy_probability=sample.rows.happy_probability,
        closing_words=sample.rows.closing_words,
    )
    return table[error_rate > 0.5].sort_values("right_over_all_splits", kind="stable")
