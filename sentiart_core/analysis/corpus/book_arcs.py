"""One book's arc as a corpus stores it, and its rescoring with another label list or index."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback
from sentiart_core.scoring import (
    Arc,
    Axis,
    ScoreScale,
    Settings,
    TokenScores,
    build_axis,
    build_unknown_label_notes,
    compute_arc,
    compute_content_hash,
    compute_equal_bounds,
    compute_index_weights,
    compute_segment_means,
    encode_settings_query,
    resolve_space_names,
)
from sentiart_core.spaces import Space, open_space

PASSAGE_WORDS = 200
"""The number of scored words in the equal passages on which books are compared."""


@dataclass(frozen=True, eq=False)
class BookArc:
    """A book that could not be scored has only a `settings_key` and a `problem`."""

    settings_key: str = ""
    problem: str = ""
    scores: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    """The 75 segment scores, as `compute_arc` gives them."""
    comparable_scores: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    """Like `scores`, but distinct words are counted per passage, so that length has no effect."""
    level: float = math.nan
    """The mean over the whole book, with words counted as for `comparable_scores`."""
    variability: float = math.nan
    """The standard deviation of the passages' scores."""
    model: str = ""
    unit: str = ""
    coverage: float = math.nan
    label_notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ScoredWords:
    """The words of a book that have a vector, which is all that a label list needs."""

    space: str
    rows: np.ndarray
    """Each form's row in `space`, or -1 if its vector is composed from subwords."""
    composed_words: tuple[str, ...]
    """The forms whose row is -1."""
    word_ids: np.ndarray
    """For each form, an id that is shared by the forms that an index counts as one word."""
    token_form_ids: np.ndarray
    bounds: np.ndarray
    """The segments, as indices into `token_form_ids`."""
    is_gap: np.ndarray
    """See `Arc.is_gap`."""


def is_rescorable(settings: Settings) -> bool:
    return settings.scorer == "words" and settings.lexicon is None


def compute_settings_key(settings: Settings) -> str:
    return compute_content_hash(encode_settings_query(settings))


def _measure_tokens(
    arc: BookArc,
    values: np.ndarray,
    weights: np.ndarray,
    word_ids: np.ndarray | None,
    bounds: np.ndarray,
    is_gap: np.ndarray,
    index: str,
) -> BookArc:
    """Return `arc` with the scores of these tokens, all of which have a value."""
    tokens = TokenScores(values, weights, weights > 0, ScoreScale(), arc.model, word_ids)
    passage_bounds = compute_equal_bounds(len(values), max(round(len(values) / PASSAGE_WORDS), 1))
    segment_weights = compute_index_weights(tokens, index, bounds)
    passage_weights = compute_index_weights(
        tokens, "weighted" if index.startswith("weighted") else "mean", passage_bounds
    )
    if word_ids is not None and index.endswith("lens"):
        # The quartiles of a book's distinct words drift with its length; those of passages do not.
        is_distinct = compute_index_weights(tokens, "mean", passage_bounds) > 0
        lower_quartile, upper_quartile = np.quantile(values[is_distinct], [0.25, 0.75])
        passage_weights[(values >= lower_quartile) & (values <= upper_quartile)] = 0
    is_in_gap = np.repeat(is_gap, np.diff(bounds))
    segment_weights[is_in_gap] = passage_weights[is_in_gap] = 0
    passage_scores = compute_segment_means(values, passage_weights, passage_bounds)
    passage_scores = passage_scores[~np.isnan(passage_scores)]
    return replace(
        arc,
        scores=compute_segment_means(values, segment_weights, bounds),
        comparable_scores=compute_segment_means(values, passage_weights, bounds),
        level=float(compute_segment_means(values, passage_weights, bounds[[0, -1]])[0]),
        variability=float(passage_scores.std(ddof=1)) if len(passage_scores) > 1 else math.nan,
    )


def _extract_words(arc: Arc, bounds: np.ndarray) -> ScoredWords:
    assert arc.space is not None and arc.scores.word_ids is not None
    forms, known = arc.annotated_text.forms, arc.scores.known
    all_form_ids = forms.token_form_ids[known]
    is_used = np.bincount(all_form_ids) > 0
    form_ids, token_form_ids = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[all_form_ids]
    rows = forms.get_rows(arc.space, arc.settings.uses_lemmas)[form_ids]
    word_ids = np.empty(len(form_ids), np.int32)
    word_ids[token_form_ids] = arc.scores.word_ids[known]
    return ScoredWords(
        arc.space.name,
        rows.astype(np.int32),
        tuple(forms.words[form_id] for form_id in form_ids[rows < 0]),
        word_ids,
        token_form_ids.astype(np.min_scalar_type(len(form_ids))),
        bounds,
        arc.is_gap,
    )


def compute_book_arc(
    book: Book, settings: Settings, progress: ProgressCallback
) -> tuple[BookArc, ScoredWords | None, tuple[str, ...]]:
    """Return the arc, its words if it can be rescored, and warnings that hold for any labels."""
    settings_key = compute_settings_key(settings)
    try:
        arc = compute_arc(book, settings.copy_with(segments=PROFILE_SEGMENT_COUNT), progress)
    except SentiArtError as error:
        return BookArc(settings_key, str(error)), None, ()
    scores, known = arc.scores, arc.scores.known
    bounds = np.searchsorted(np.flatnonzero(known), arc.bounds)
    words, label_notes = None, tuple[str, ...]()
    if is_rescorable(settings) and arc.space:
        words = _extract_words(arc, bounds)
        if not isinstance(settings.labels, str):
            unknown_labels = build_axis(settings.labels, arc.space).unknown_labels
            label_notes = build_unknown_label_notes(unknown_labels)
    book_arc = _measure_tokens(
        BookArc(
            settings_key,
            model=scores.model,
            unit=scores.scale.unit,
            coverage=arc.total_coverage,
            label_notes=label_notes,
        ),
        scores.value[known],
        scores.weight[known],
        None if scores.word_ids is None else scores.word_ids[known],
        bounds,
        arc.is_gap,
        settings.index,
    )
    return book_arc, words, tuple(note for note in arc.notes if note not in label_notes)


class ArcRescorer:
    """Scores `ScoredWords` with `settings`. Each row of a space is projected at most once."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._settings_key = settings, compute_settings_key(settings)
        self._projections: dict[str, tuple[Space, Axis, np.ndarray]] = {}

    def _get_projections(self, language_code: str) -> tuple[Space, Axis, np.ndarray]:
        if language_code not in self._projections:
            space_name = resolve_space_names(get_language(language_code), self._settings)[0]
            space = open_space(str(space_name))
            self._projections[language_code] = (
                space,
                build_axis(self._settings.labels, space),
                np.full(space.info.vectors, np.nan, np.float32),
            )
        return self._projections[language_code]

    def rescore_arc(
        self, arc: BookArc, words: ScoredWords | None, language_code: str
    ) -> BookArc | None:
        """Return `arc` under this object's settings, or None if the book must be read again."""
        if arc.settings_key == self._settings_key and not arc.problem:
            return arc
        if words is None:
            return None
        try:
            space, axis, row_projections = self._get_projections(language_code)
        except SentiArtError as error:
            return BookArc(self._settings_key, str(error))
        if space.name != words.space:
            return None
        new_rows = words.rows[np.isnan(row_projections[words.rows]) & (words.rows >= 0)]
        row_projections[new_rows] = space.project_rows(new_rows, axis.direction)
        projections = row_projections[words.rows]
        projections[words.rows < 0] = space.compose_vectors(words.composed_words) @ axis.direction
        label_notes = build_unknown_label_notes(axis.unknown_labels)
        return _measure_tokens(
            replace(arc, settings_key=self._settings_key, label_notes=label_notes),
            axis.to_z_scores(projections).take(words.token_form_ids),
            np.ones(len(words.token_form_ids), np.float32),
            words.word_ids.take(words.token_form_ids),
            words.bounds,
            words.is_gap,
            self._settings.index,
        )
