"""The bundled ending model: a logistic regression, stored as JSON."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sentiart_core.analysis.endings.measures import (
    ENDING_ASSETS_DIRECTORY,
    ENDING_MEASURES,
    EndingMeasurements,
    compute_text_fingerprint,
    load_motif_lists,
    measure_ending,
)
from sentiart_core.analysis.endings.sentiment_profile import extract_book_settings
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import Language
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import (
    AnnotatedText,
    Settings,
    WordContribution,
    annotate_book,
    rank_contributions,
    resolve_language,
)
from sentiart_core.spaces import list_installed_names

ENDING_MODEL_FORMAT_VERSION = 1
ENDING_MODEL_PATH = ENDING_ASSETS_DIRECTORY / "model.json"
FALLBACK_VARIANT = "other"
"""The variant for spaces not used in training. It uses only contrasts with the book's mean."""
HAPPY, UNHAPPY, UNCLEAR = "happy", "not happy", "unclear"
MIN_VERDICT_PROBABILITY = 0.65
"""The verdict is UNCLEAR unless one class has at least this probability."""
MIN_VERDICT_WORDS = 2000
"""A shorter text is UNCLEAR, and its log-odds are scaled down in proportion to its length."""


@cache
def load_ending_model() -> dict[str, Any]:
    """Load the model file, which training/ending.py writes and documents."""
    stored = json.loads(ENDING_MODEL_PATH.read_text("utf-8"))
    if stored["format"] != ENDING_MODEL_FORMAT_VERSION:
        raise SentiArtError(
            f"The ending model has format {stored['format']}, not {ENDING_MODEL_FORMAT_VERSION}; "
            "install SentiArt again."
        )
    return stored


@dataclass(frozen=True, eq=False)
class EndingVerdict:
    """The prediction for one book. `variant` holds the coefficients that were used."""

    annotated_text: AnnotatedText
    measurements: EndingMeasurements
    variant: dict[str, Any]

    @property
    def _slopes(self) -> np.ndarray:
        """The derivative of the log-odds with respect to each measure of the closing words."""
        return np.sum(self.variant["weights"], axis=0)

    @property
    def reasons(self) -> dict[str, float]:
        """Each measure's contribution to the log-odds, relative to the mean reference novel.

        "Much" and "little" give the sign of the ending's contrast with its book, minus the mean
        contrast of the reference novels.
        """
        closing, contrast = self.measurements.features - self.variant["mean"]
        reasons = {
            f"{title}: {'much' if difference > 0 else 'little'}": float(difference * slope)
            for title, difference, slope in zip(
                ENDING_MEASURES.values(), contrast, self._slopes, strict=True
            )
            if slope
        }
        book_contribution = float((closing - contrast) @ self.variant["weights"][0])
        return (
            reasons | {"Tone of the whole book": book_contribution}
            if book_contribution
            else reasons
        )

    @property
    def probability(self) -> float:
        """The probability of a happy ending."""
        log_odds = self.variant["intercept"] + sum(self.reasons.values())
        log_odds *= min(len(self.annotated_text.tokens) / MIN_VERDICT_WORDS, 1)
        return float(1 + np.tanh(log_odds / 2)) / 2

    @property
    def word(self) -> str:
        is_unclear = (
            1 - MIN_VERDICT_PROBABILITY < self.probability < MIN_VERDICT_PROBABILITY
            or len(self.annotated_text.tokens) < MIN_VERDICT_WORDS
        )
        return UNCLEAR if is_unclear else HAPPY if self.probability > 0.5 else UNHAPPY

    @property
    def validation_results(self) -> dict[str, Any] | None:
        """Cross-validated results for this language and space, if it has any."""
        return self.variant.get("tested")

    @property
    def in_training(self) -> bool:
        """Whether this text was in the training set, which makes the prediction optimistic."""
        return compute_text_fingerprint(self.annotated_text) in load_ending_model()["fingerprints"]

    @property
    def notes(self) -> tuple[str, ...]:
        word_count, min_tested_words, notes = (
            len(self.annotated_text.tokens),
            load_ending_model()["shortest"],
            [],
        )
        if word_count < MIN_VERDICT_WORDS:
            notes.append(
                f"This text is too short for a verdict; the model needs {MIN_VERDICT_WORDS:,} "
                "words."
            )
        elif word_count < min_tested_words:
            notes.append(
                f"This text is shorter than any on which the ending model was tested "
                f"({min_tested_words:,} words); read the probability as a hint."
            )
        if not self.validation_results:
            notes.append(
                f"The ending model was not tested on {self.annotated_text.language.name} in "
                f"{self.measurements.profile.source}; read the probability as a hint."
            )
        return tuple(notes)

    def compute_contributions(self) -> list[WordContribution]:
        """Each closing word's contribution to the log-odds, relative to the book's mean."""
        measurements, forms = self.measurements, self.annotated_text.forms
        is_closing = measurements.weight > 0
        value = (measurements.profile.values[is_closing] - measurements.book_mean) @ self._slopes
        ids, word_indices, counts = np.unique(
            forms.token_form_ids[measurements.profile.token_indices[is_closing]],
            return_inverse=True,
            return_counts=True,
        )
        contributions = np.bincount(word_indices, value * measurements.weight[is_closing])
        mean_values = np.bincount(word_indices, value) / counts
        return rank_contributions(forms.words, ids, counts, mean_values, contributions)


def has_ending_model(language: Language) -> bool:
    return language.code in load_motif_lists()


def build_model_settings(book: Book, settings: Settings) -> Settings:
    """Keep the language and names; keep the space only if the default is not installed."""
    settings = extract_book_settings(settings).copy_with(exclude=())
    language = resolve_language(book, settings)
    if not has_ending_model(language):
        raise SentiArtError(
            f"The ending model has no word lists for {language.name}; "
            "check the language, or follow the ending on the arc itself."
        )
    space = None if language.default_space in list_installed_names() else settings.space
    return settings.copy_with(language=language.code, space=space)


def judge_ending(
    book: Book, settings: Settings = Settings(), progress: ProgressCallback = ignore_progress
) -> EndingVerdict:
    """Predict whether `book` ends happily. Label list, filter, index and scorer are ignored."""
    annotated_text, space = annotate_book(book, build_model_settings(book, settings), progress)
    assert space is not None  # the model's settings name no lexicon
    variants = load_ending_model()["variants"]
    measurements = annotated_text.cache.get_or_compute(
        ("ending measures", space), lambda: measure_ending(annotated_text, space)
    )
    return EndingVerdict(
        annotated_text, measurements, variants.get(space.name, variants[FALLBACK_VARIANT])
    )


def list_settings_notes(settings: Settings) -> tuple[str, ...]:
    """Return a note if `settings` has non-default values that the model ignores."""
    model_defaults = Settings(settings.language, names=settings.names, not_names=settings.not_names)
    return (
        "The ending model was tested with settings of its own and keeps them; "
        "of yours it follows only the language and the names.",
    ) * (settings != model_defaults)


def describe_model_accuracy(language: Language) -> str:
    """Describe the cross-validation results for `language`, or return "" if there are none."""
    if language.default_space not in load_ending_model()["variants"]:
        return ""
    validation_results = load_ending_model()["variants"][language.default_space]["tested"]
    f1, low, high = validation_results["f1"]
    return (
        f"On {validation_results['books']} {language.name} novels with model-labelled endings, "
        f"each judged with its author held out, the ending model reached a macro F1 of {f1:.2f} "
        f"(95% interval {low:.2f} to {high:.2f}). It gave a clear verdict on "
        f"{validation_results['clear']:.0%} of them, and "
        f"{validation_results['right_when_clear']:.0%} of those were right."
    )
