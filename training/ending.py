"""Train the ending model and write assets/endings/model.json.

    python -m training.ending DATA_DIRECTORY

DATA_DIRECTORY/endings contains novels_LANGUAGE.zip and labels_LANGUAGE.csv, with the columns file,
author, happy_ending and confidence. DATA_DIRECTORY/readings contains endings.csv, and an excerpt
and the closing words of each novel in it. One model is trained on all languages, with features
standardized per language. The file stores one variant per language, in unstandardized units and
with cross-validated metrics, and one for other languages that uses only the contrast features.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchmarks.support.common import parse_data_directory
from sentiart_core.analysis.endings.measures import (
    AXIS_MEASURES,
    ENDING_MEASURES,
    MOTIF_MEASURES,
    EndingMeasurements,
    compute_text_fingerprint,
    measure_ending,
)
from sentiart_core.analysis.endings.model import (
    ENDING_MODEL_FORMAT_VERSION,
    ENDING_MODEL_PATH,
    FALLBACK_VARIANT,
    MIN_VERDICT_PROBABILITY,
)
from sentiart_core.languages import get_language
from sentiart_core.parsing.archive import Archive
from sentiart_core.parsing.book import Book
from sentiart_core.parsing.document import read_book
from sentiart_core.scoring.annotation import annotate_book
from sentiart_core.scoring.labels.label_lists import compute_content_hash
from sentiart_core.scoring.settings import Settings
from sentiart_core.stats.cross_validation import compute_f1_interval, plan_folds

WHOLE_NOVEL_LANGUAGES, EXCERPT_LANGUAGES = ("de", "en"), ("es", "fr", "it", "pt")
LANGUAGES = WHOLE_NOVEL_LANGUAGES + EXCERPT_LANGUAGES
FEATURE_SETS = ((*AXIS_MEASURES, "context"), MOTIF_MEASURES, tuple(ENDING_MEASURES))
"""The model averages one regression per feature set: the sample is too small to select one."""
C_VALUES = (0.03, 0.1, 0.3, 1.0)
"""Candidates for the inverse regularization strength C, selected by log loss on training folds."""
REPEAT_COUNT = 10
CREDIT = (
    "Derived from model-labelled endings of public-domain novels in ELTeC and LitBank (CC BY 4.0), "
    "the Deutscher Novellenschatz (CC BY-SA 4.0), and collections by Thomas Weitin, "
    "Computerphilologie Würzburg and the Computational Stylistics Group."
)


@dataclass(frozen=True, eq=False)
class NovelDataset:
    """`x` has shape book × (closing, contrast) × measure, standardized per `scaling_group`."""

    table: pd.DataFrame
    x: np.ndarray
    y: np.ndarray
    scaling_group: np.ndarray

    def keep_contrast_features(self) -> NovelDataset:
        """Zero the features that need reference novels or a network in the book's language."""
        x = self.x * [[0], [1]] * [name != "context" for name in ENDING_MEASURES]
        return NovelDataset(self.table, x, self.y, np.full(len(self.y), FALLBACK_VARIANT))


def measure_book(book: Book, language_code: str) -> tuple[EndingMeasurements, str]:
    """Return the measurements and the fingerprint of `book`."""
    annotated_text, space = annotate_book(book, Settings(language_code))
    assert space is not None
    return measure_ending(annotated_text, space), compute_text_fingerprint(annotated_text)


def measure_whole_novels(data_directory: Path, language_code: str) -> Iterator[dict]:
    archive = Archive(data_directory / "endings" / f"novels_{language_code}.zip")
    labels = pd.read_csv(data_directory / "endings" / f"labels_{language_code}.csv")
    for row in labels.assign(language=language_code).to_dict("records"):
        book = read_book(archive.read_member(row["file"]))
        measurements, fingerprint = measure_book(book, language_code)
        yield row | {
            "features": measurements.features,
            "fingerprint": fingerprint,
            "words": measurements.profile.word_count,
        }


def measure_excerpts(data_directory: Path, language_code: str) -> Iterator[dict]:
    """Measure each closing after its novel's excerpt, whose mean stands for the novel's."""
    archives = [
        Archive(data_directory / "readings" / f"{part}_{language_code}.zip")
        for part in ("excerpts", "closings")
    ]
    labels = pd.read_csv(data_directory / "readings" / "endings.csv")
    for row in labels[labels.language == language_code].to_dict("records"):
        text = "\n\n".join(archive.read_member(row["file"]).data.decode() for archive in archives)
        measurements, fingerprint = measure_book(Book(text), language_code)
        excerpt_mean = measurements.profile.values[measurements.weight == 0].mean(axis=0)
        features = replace(measurements, book_mean=excerpt_mean).features
        yield row | {"features": features, "fingerprint": fingerprint}


def read_novels(data_directory: Path) -> NovelDataset:
    table = pd.DataFrame(
        row
        for code in LANGUAGES
        for row in (measure_excerpts if code in EXCERPT_LANGUAGES else measure_whole_novels)(
            data_directory, code
        )
    )
    x, is_happy = np.array(table.pop("features").tolist()), table.happy_ending.to_numpy(bool)
    return NovelDataset(table, x, is_happy, table.language.to_numpy(str))


def fit_variants(novels: NovelDataset, train_mask: np.ndarray, c_value: float) -> dict:
    """Return the feature means, unstandardized weights and intercept for each scaling group."""
    x, y, scaling_group = (
        novels.x[train_mask],
        novels.y[train_mask],
        novels.scaling_group[train_mask],
    )
    z, stats = np.zeros_like(x), {}
    for group in np.unique(scaling_group).tolist():
        group_features = x[scaling_group == group]
        stats[group] = group_features.mean(axis=0), 1 / group_features.std(axis=0).clip(1e-9)
        z[scaling_group == group] = (group_features - stats[group][0]) * stats[group][1]
    regressions = [
        LogisticRegression(alpha=1 / c_value, solver="newton-cholesky").fit(
            (z * np.isin(list(ENDING_MEASURES), feature_set)).reshape(len(z), -1), y
        )
        for feature_set in FEATURE_SETS
    ]
    slopes = np.mean([regression.coef_ for regression in regressions], axis=0).reshape(x.shape[1:])
    intercept = np.mean([regression.intercept_ for regression in regressions])
    return {
        group: {"mean": mean, "weights": slopes * inverse_std, "intercept": intercept}
        for group, (mean, inverse_std) in stats.items()
    }


def predict_probabilities(novels: NovelDataset, variants: dict) -> np.ndarray:
    log_odds = [
        ((x - variant["mean"]) * variant["weights"]).sum() + variant["intercept"]
        for x, variant in zip(novels.x, map(variants.get, novels.scaling_group), strict=True)
    ]
    return 1 / (1 + np.exp(-np.array(log_odds)))


def fit_with_best_c(novels: NovelDataset, folds: np.ndarray) -> dict:
    """Select C by cross-validation over `folds` (boolean book masks), then fit on their union."""
    train_mask = folds.any(axis=0)

    def compute_loss(c_value: float) -> float:
        held_out_probabilities = sum(
            predict_probabilities(novels, fit_variants(novels, train_mask & ~fold, c_value)) * fold
            for fold in folds
        )
        return log_loss(novels.y[train_mask], np.asarray(held_out_probabilities)[train_mask])

    return fit_variants(novels, train_mask, min(C_VALUES, key=compute_loss))


def cross_validate_model(novels: NovelDataset, repeat_count: int = REPEAT_COUNT) -> np.ndarray:
    """Return out-of-fold probabilities, shape repeat × book, with folds grouped by author."""
    plan = plan_folds(novels.table.author.to_numpy(str), repeat_count)
    held_out_probabilities = np.zeros(plan.test.shape)
    for fold_index in np.ndindex(plan.test.shape[:2]):
        held_out_probabilities[fold_index] = (
            predict_probabilities(novels, fit_with_best_c(novels, plan.inner[fold_index]))
            * plan.test[fold_index]
        )
    return held_out_probabilities.sum(axis=1)


def compute_metrics(
    novels: NovelDataset, held_out_probabilities: np.ndarray, book_mask: np.ndarray
) -> dict:
    y, held_out_probabilities = novels.y[book_mask], held_out_probabilities[:, book_mask]
    is_correct, is_clear = (
        (held_out_probabilities > 0.5) == y,
        np.maximum(held_out_probabilities, 1 - held_out_probabilities) >= MIN_VERDICT_PROBABILITY,
    )
    return {
        "books": len(y),
        "f1": compute_f1_interval(
            y, held_out_probabilities > 0.5, novels.table.author.to_numpy(str)[book_mask]
        ),
        "right": is_correct.mean(),
        "clear": is_clear.mean(),
        "right_when_clear": is_correct[is_clear].mean(),
        "brier": ((held_out_probabilities - y) ** 2).mean(),
    }


def train_model(novels: NovelDataset, repeat_count: int = REPEAT_COUNT) -> dict:
    folds = plan_folds(novels.table.author.to_numpy(str), 1).test[0]
    fitted, held_out_probabilities = (
        fit_with_best_c(novels, folds),
        cross_validate_model(novels, repeat_count),
    )
    variants = fit_with_best_c(novels.keep_contrast_features(), folds)
    for language_code in LANGUAGES:
        in_language, mean = (
            novels.scaling_group == language_code,
            held_out_probabilities.mean(axis=0),
        )
        reference = {
            "happy": np.sort(mean[in_language & novels.y]),
            "not": np.sort(mean[in_language & ~novels.y]),
        }
        metrics = compute_metrics(novels, held_out_probabilities, in_language) | {
            "reference": reference
        }
        variants[get_language(language_code).default_space] = fitted[language_code] | {
            "tested": metrics
        }
    # Round to 4 decimals so that the file is readable and reproducible across machines.
    variants = json.loads(
        json.dumps(variants, default=np.ndarray.tolist), parse_float=lambda x: round(float(x), 4)
    )
    return {
        "format": ENDING_MODEL_FORMAT_VERSION,
        "version": compute_content_hash(variants),
        "credit": CREDIT,
        "measures": list(ENDING_MEASURES),
        "shortest": int(novels.table.words.min()),
        "variants": variants,
        "fingerprints": sorted(novels.table.fingerprint),
    }


if __name__ == "__main__":
    model = train_model(read_novels(parse_data_directory(__doc__)))
    ENDING_MODEL_PATH.write_text(json.dumps(model, ensure_ascii=False, indent=1) + "\n", "utf-8")
