"""A book's arc: one score per segment, and the smoothed curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module

import numpy as np

from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import segments
from sentiart_core.scoring.annotation import AnnotatedText, annotate_book
from sentiart_core.scoring.confidence import estimate_variances
from sentiart_core.scoring.scorers.registry import SCORERS, TokenScores
from sentiart_core.scoring.settings import DISCOURSES, FILTERS, INDICES, SMOOTHINGS, Settings
from sentiart_core.scoring.smoothing import compute_margins_of_error, smooth_series
from sentiart_core.spaces import Space

MIN_DISCOURSE_WORDS, MIN_DISCOURSE_FRACTION = 50, 0.1
"""A segment whose speech or narration is below both limits is a gap in that discourse's arc."""


def build_coverage_notes(coverage: float, settings: Settings) -> tuple[str, ...]:
    """A warning if `coverage` is low. A lexicon typically covers only about 10% of tokens."""
    if settings.rates_passages or coverage >= (0.05 if settings.lexicon else 0.8):
        return ()
    return (
        f"Only {coverage:.0%} of the words could be scored; "
        "check the language and the unknown words before trusting this curve.",
    )


@dataclass(frozen=True, eq=False, repr=False)
class Arc:
    """Segment indices are 0-based here and 1-based in user-facing output."""

    book: Book
    settings: Settings
    annotated_text: AnnotatedText
    space: Space | None
    scores: TokenScores
    bounds: np.ndarray
    """Segment i holds the tokens from bounds[i] up to bounds[i + 1]."""
    weight: np.ndarray
    """The weight of each token in its segment's mean."""
    score: np.ndarray
    is_gap: np.ndarray
    """For each segment, whether too little of it can be scored, whatever the labels and index."""
    cache: LRUCache = field(default_factory=lambda: LRUCache(4), init=False)
    """Caches results derived from this arc, so that they are freed with it."""

    def __len__(self) -> int:
        return len(self.score)

    def __repr__(self) -> str:
        return f"<Arc of {self.book.title!r}: {self.description}>"

    @cached_property
    def smoothed(self) -> np.ndarray:
        return smooth_series(self.score, self.settings.window, self.settings.smoothing)

    @cached_property
    def band(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The pointwise 95% confidence limits of `smoothed`.

        None if segments are sentences or rated passages, which have no variation within them.
        """
        if self.settings.rates_passages:
            return None
        sentence_ids = self.annotated_text.tokens.sentence
        estimate = estimate_variances(self.scores, self.weight, self.bounds, sentence_ids)
        if estimate is None:
            return None
        margin = compute_margins_of_error(*estimate, self.settings.window, self.settings.smoothing)
        return self.smoothed - margin, self.smoothed + margin

    @property
    def position(self) -> np.ndarray:
        """The midpoint of each segment, as a percentage of the book's tokens."""
        return (self.bounds[:-1] + self.bounds[1:]) * 50 / self.bounds[-1]

    @cached_property
    def coverage(self) -> np.ndarray:
        """For each segment, the fraction of eligible tokens that have a value."""
        known = segments.sum_by_segment(self.scores.known, self.bounds)
        return segments.divide_or_nan(
            known, segments.sum_by_segment(self.scores.eligible, self.bounds)
        )

    @cached_property
    def total_coverage(self) -> float:
        known = np.count_nonzero(self.scores.known)
        return float(known / np.count_nonzero(self.scores.eligible))

    @property
    def has_shared_ratings(self) -> bool:
        """Whether a rated passage extends over more than one segment."""
        spans = np.array(list(self.scores.passages), int).reshape(-1, 2)
        segment_ids = self.bounds.searchsorted(spans - [0, 1], "right")
        return bool((segment_ids[:, 0] != segment_ids[:, 1]).any())

    @property
    def notes(self) -> tuple[str, ...]:
        """User-facing warnings from parsing, scoring and the coverage check."""
        notes = self.book.warnings + self.scores.notes
        if foreign := self.annotated_text.describe_foreign_passages():
            notes += (f"Not scored, because of the language: {foreign}.",)
        if self.has_shared_ratings:
            notes += (
                "The language model rated other passages than these segments, so neighbouring "
                "segments share ratings; start the rating again to rate each on its own.",
            )
        if not self.annotated_text.has_letter_case and not self.settings.rates_passages:
            notes += (
                "This script has no capitals to find names by; list them as words to leave out.",
            )
        notes += build_coverage_notes(self.total_coverage, self.settings)
        if self.settings.discourse != "all" and self.is_gap.all():
            name = DISCOURSES[self.settings.discourse].lower()
            notes += (f"No segment has enough {name} for a score; choose fewer segments.",)
        elif np.isnan(self.score).all():
            notes += ("The lens keeps no word of this text; choose another index.",)
        return notes

    @property
    def description(self) -> str:
        """The settings in one line, for a figure."""
        settings = self.settings
        parts = [self.scores.model]
        if settings.borrows_labels(self.annotated_text.language):
            parts.append("labels borrowed from English")
        if settings.uses_setting("filter"):
            parts += [FILTERS[settings.filter].lower(), INDICES[settings.index].lower()]
        if settings.discourse != "all":
            parts.append(f"{DISCOURSES[settings.discourse].lower()} only")
        parts.append(f"{len(self):,} {settings.by or 'segment'}{'s' * (len(self) != 1)}")
        smoothing = f"{SMOOTHINGS[settings.smoothing].lower()} of {settings.window}"
        return " · ".join([*parts, smoothing if settings.window > 1 else "not smoothed"])

    def table(self, raw: bool = False, others: Sequence[Arc] = ()) -> dict[str, np.ndarray]:
        """Columns for a spreadsheet or `pandas.DataFrame`.

        `raw` adds the score before z-scaling; `others` are further arcs on the same segments.
        """
        columns = {
            "segment": np.arange(1, len(self) + 1),
            "start_word": self.bounds[:-1] + 1,
            "words": np.diff(self.bounds),
            "coverage": self.coverage,
            "score": self.score,
            "smoothed": self.smoothed,
        }
        if raw:
            columns["raw"] = self.scores.scale.to_raw_scores(self.score)
        for other in others:
            name = other.get_legend_name([self, *others])
            columns |= {f"score ({name})": other.score, f"smoothed ({name})": other.smoothed}
        return columns

    def get_legend_name(self, arcs: Sequence[Arc]) -> str:
        """The legend name that distinguishes this arc from the other `arcs`."""
        settings, parts = self.settings, [self.settings.dimension]
        if any(arc.settings.scorer != settings.scorer for arc in arcs):
            parts.append(SCORERS[settings.scorer].title.lower())
        if any(arc.settings.discourse != settings.discourse for arc in arcs):
            parts.append(DISCOURSES[settings.discourse].lower())
        return ", ".join(parts)


def _find_discourse(book: Book, discourse: str) -> np.ndarray:
    """Mask the tokens of `discourse`, which is "speech" or "narration"."""
    from sentiart_core.nlp import find_direct_speech

    return find_direct_speech(book) == (discourse == "speech")


def _select_discourse(scores: TokenScores, book: Book, discourse: str) -> TokenScores:
    """`scores` with only the tokens of `discourse`."""
    from sentiart_core.nlp import NO_SPEECH_MESSAGE, has_direct_speech

    notes = () if has_direct_speech(book) else (NO_SPEECH_MESSAGE,)
    selected = _find_discourse(book, discourse)
    if not selected.any():
        cause = NO_SPEECH_MESSAGE if notes else "This text is all direct speech."
        raise SentiArtError(f"{cause} Set the discourse to “all”.")
    # Adjacent sentences often belong to the other discourse, so their share is left out.
    return replace(
        scores,
        value=np.where(selected & scores.known, scores.unblended, np.nan),
        own_value=None,
        eligible=scores.eligible & selected,
        notes=scores.notes + notes,
    )


def _count_foreign_words_as_unknown(
    scores: TokenScores, annotated_text: AnnotatedText, settings: Settings
) -> TokenScores:
    """`scores` with the words of foreign passages eligible, so that they lower the coverage."""
    unscored = annotated_text.is_foreign & ~annotated_text.is_name
    if settings.uses_setting("filter") and settings.filter.startswith("content"):
        unscored &= annotated_text.forms.is_content.take(annotated_text.forms.token_form_ids)
    return replace(scores, eligible=scores.eligible | unscored)


def _find_gap_segments(
    book: Book,
    annotated_text: AnnotatedText,
    scores: TokenScores,
    settings: Settings,
    bounds: np.ndarray,
) -> np.ndarray:
    """Mask the segments whose few scorable words would give a noisy score."""
    sizes, is_gap = np.diff(bounds), np.zeros(len(bounds) - 1, bool)
    if annotated_text.foreign_passages or settings.rates_passages:
        is_missing = ~scores.known if settings.rates_passages else annotated_text.is_foreign
        is_gap |= 2 * segments.sum_by_segment(is_missing, bounds) >= sizes
    if settings.discourse != "all":
        word_counts = segments.sum_by_segment(_find_discourse(book, settings.discourse), bounds)
        is_gap |= word_counts < np.minimum(MIN_DISCOURSE_WORDS, MIN_DISCOURSE_FRACTION * sizes)
    return is_gap


def compute_arc(
    book: Book,
    settings: Settings = Settings(),
    progress: ProgressCallback = ignore_progress,
    bounds: np.ndarray | None = None,
) -> Arc:
    """Score a book. `bounds` (token indices) overrides the segmentation in `settings`."""
    annotated_text, space = annotate_book(book, settings, progress)
    if not annotated_text.is_tagged:
        settings = settings.copy_with(filter="all")
    is_uniform = bounds is None and segments.has_equal_segments(book, settings)
    if bounds is None:
        bounds = segments.compute_segment_bounds(book, settings)
    scorer = import_module(SCORERS[settings.scorer].module)
    if settings.rates_passages:
        settings = scorer.select_run(book, settings, bounds)
    scores: TokenScores = scorer.score_tokens(annotated_text, space, settings, progress)
    if annotated_text.foreign_passages:
        scores = _count_foreign_words_as_unknown(scores, annotated_text, settings)
    if settings.discourse != "all":
        scores = _select_discourse(scores, book, settings.discourse)
    if not scores.known.any():
        raise SentiArtError(
            "No word of this text could be scored; check the language, the word filter "
            "and the words left out."
        )
    chunk_bounds = bounds if is_uniform else segments.compute_chunk_bounds(bounds)
    weight = segments.compute_index_weights(scores, settings.index, chunk_bounds)
    is_gap = _find_gap_segments(book, annotated_text, scores, settings, bounds)
    if is_gap.any():
        weight[bounds[0] : bounds[-1]][np.repeat(is_gap, np.diff(bounds))] = 0
    score = segments.compute_segment_means(scores.value, weight, bounds)
    return Arc(book, settings, annotated_text, space, scores, bounds, weight, score, is_gap)
