"""Each character's presence, arc and profile, from the sentences that name them or they speak."""

from dataclasses import dataclass

import numpy as np

from sentiart_core.analysis.characters.cast import Cast, Character
from sentiart_core.errors import SentiArtError
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import (
    EMOTIONS,
    Arc,
    compute_arc,
    get_character_span,
    smooth_series,
    sum_by_segment,
)
from sentiart_core.stats import compute_ranks, divide_or_nan

PROFILE_DIMENSIONS = {
    "valence": "aap",
    "arousal": "arousal",
    **{emotion: emotion for emotion in EMOTIONS},
}
MIN_PROFILE_WORDS = 10
"""A character with fewer scored words gets no percentiles, since they would be unreliable."""
_PROGRESS_THRESHOLD_WORDS = 1_000_000
_MIN_WINDOW_WORDS = 2.5
"""The minimum word count per window. A single word ("Murder!") would produce an outlier."""
_PRIOR_WORDS = 100
"""Means are shrunk toward the cast mean with this many pseudo-words before ranking. Otherwise the
characters with the fewest words, and so the noisiest means, would take the extreme ranks."""
PRONOUN_CAVEAT = (
    "Pronouns are not followed: a sentence counts for a character only if it names them, "
    "so “she wept” counts for nobody."
)
NARRATOR_CAVEAT = (
    " The exception is “I” outside direct speech, which counts for {}, whoever narrates."
)
PLAY_CAVEAT = "In a play, a character has the lines they speak, not what others say about them."


@dataclass(frozen=True, eq=False)
class CharacterScores:
    """Arrays have a row for each of `cast.characters`, and a column for each segment of `arc`."""

    arc: Arc
    cast: Cast
    sentences: list[np.ndarray]
    presence: np.ndarray
    """The number of the character's sentences in the segment."""
    sums: np.ndarray
    word_counts: np.ndarray
    """`sums` is the sum of the word scores in those sentences, and `word_counts` their count."""

    @property
    def score(self) -> np.ndarray:
        return divide_or_nan(self.sums, self.word_counts)

    @property
    def smoothed(self) -> np.ndarray:
        return self._compute_pooled_mean(self.sums, self.word_counts)

    @property
    def whole_book(self) -> np.ndarray:
        """The smoothed arc of the whole book, computed in the same way as the characters' arcs."""
        sums, word_counts = (
            sum_by_segment(v, self.arc.bounds) for v in _compute_token_sums(self.arc, self.cast)
        )
        return self._compute_pooled_mean(sums, word_counts)

    def _compute_pooled_mean(self, sums: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
        """Return the smoothed mean, weighting each segment in the window by its word count."""
        window, kind = self.arc.settings.window, self.arc.settings.smoothing
        mean_word_counts = smooth_series(word_counts, window, kind)
        has_min_words = (word_counts > 0) & (mean_word_counts * window >= _MIN_WINDOW_WORDS)
        return np.where(
            has_min_words,
            divide_or_nan(smooth_series(sums, window, kind), mean_word_counts),
            np.nan,
        )

    @property
    def caveat(self) -> str:
        if self.cast.is_play:
            return PLAY_CAVEAT
        narrator = self.cast.narrator
        return PRONOUN_CAVEAT + (NARRATOR_CAVEAT.format(narrator) if narrator else "")

    def to_table(self, profile: dict[str, np.ndarray] | None = None) -> dict[str, object]:
        """Return one row per character. `profile` adds a percentile column per dimension."""
        characters = self.cast.characters
        return {
            "name": self.cast.names,
            "speeches" if self.cast.is_play else "mentions": [len(c.spans) for c in characters],
            "sentences": [len(each) for each in self.sentences],
            "aliases": ["; ".join(character.aliases) for character in characters],
            "score": divide_or_nan(self.sums.sum(axis=1), self.word_counts.sum(axis=1)),
            **{f"{name}_percentile": values for name, values in (profile or {}).items()},
        }

    def to_arcs_table(self) -> dict[str, object]:
        """Return one row per character and segment."""
        return {
            "name": [name for name in self.cast.names for _ in range(len(self.arc))],
            "segment": np.tile(np.arange(1, len(self.arc) + 1), len(self.sentences)),
            "sentences": self.presence.ravel(),
            "score": self.score.ravel(),
            "smoothed": self.smoothed.ravel(),
        }

    def compute_profile(
        self, progress: ProgressCallback = ignore_progress
    ) -> dict[str, np.ndarray]:
        """Return each character's percentile within the cast for each of PROFILE_DIMENSIONS.

        Percentiles use midpoint ranks, so the median character is at 50.
        """
        profile: dict[str, np.ndarray] = {}
        if not self.arc.annotated_text.language.has_own_labels:
            return profile
        for completed_count, (name, labels) in enumerate(PROFILE_DIMENSIONS.items()):
            if len(self.arc.weight) > _PROGRESS_THRESHOLD_WORDS:
                progress("Scoring each emotion", completed_count / len(PROFILE_DIMENSIONS))
            settings = self.arc.settings.copy_with(labels=labels, index="weighted")
            arc = compute_arc(self.arc.book, settings, progress, self.arc.bounds[[0, -1]])
            sums, word_counts = _compute_sentence_sums(arc, self.cast)
            counts = np.array([word_counts[each].sum() for each in self.sentences])
            totals = np.array([sums[each].sum() for each in self.sentences])
            has_min_words = counts >= MIN_PROFILE_WORDS
            profile[name] = np.full(len(counts), np.nan)
            if has_min_words.sum() > 1:
                means = (totals - counts * totals.sum() / counts.sum()) / (counts + _PRIOR_WORDS)
                profile[name][has_min_words] = (
                    (compute_ranks(means[has_min_words]) - 0.5) * 100 / has_min_words.sum()
                )
        return profile

    def find_extreme_sentences(
        self, character: int, max_count: int = 3
    ) -> list[list[tuple[float, str]]]:
        """Return (score, text) of the sentences that most raise and most lower the mean score."""
        sums, word_counts = _compute_sentence_sums(self.arc, self.cast)
        sentence_indices = self.sentences[character]
        sentence_indices = sentence_indices[word_counts[sentence_indices] > 0]
        contributions = sums[sentence_indices] - word_counts[sentence_indices] * sums[
            sentence_indices
        ].sum() / max(word_counts[sentence_indices].sum(), 1e-9)
        order, max_count = (
            sentence_indices[np.argsort(contributions)],
            min(max_count, len(sentence_indices) // 2),
        )
        book, of_token = self.arc.book, self.arc.annotated_text.tokens.sentence

        def quote_sentence(sentence: int) -> tuple[float, str]:
            start, end = get_character_span(
                book, *np.searchsorted(of_token, [sentence, sentence + 1])
            )
            return sums[sentence] / word_counts[sentence], " ".join(book.text[start:end].split())

        return [list(map(quote_sentence, ranked[:max_count])) for ranked in (order[::-1], order)]


def _get_token_indices(character: Character) -> np.ndarray:
    first, end = character.spans.T
    sizes = end - first
    return np.arange(sizes.sum()) + np.repeat(end - np.cumsum(sizes), sizes)


def _compute_token_sums(arc: Arc, cast: Cast) -> tuple[np.ndarray, np.ndarray]:
    """Return each token's weighted score and its weight, counting every occurrence of a word.

    A mean over distinct words would depend on the amount of text about a character.
    """
    weight = arc.scores.weight * arc.scores.known
    weight = weight / weight[weight > 0].mean()  # normalize to word counts for every scorer
    for character in () if cast.is_play else cast.characters:
        weight[_get_token_indices(character)] = 0  # an alias such as "the monster" is not sentiment
    return np.nan_to_num(arc.scores.value) * weight, weight


def _compute_sentence_sums(arc: Arc, cast: Cast) -> list[np.ndarray]:
    return [
        np.bincount(arc.annotated_text.tokens.sentence, each)
        for each in _compute_token_sums(arc, cast)
    ]


def score_characters(arc: Arc, cast: Cast) -> CharacterScores:
    """Score `cast` on the segments and dimension of `arc`."""
    if arc.settings.rates_passages:
        raise SentiArtError(
            "A language model rates whole passages, not the sentences about a character; choose "
            "another scorer."
        )
    if not cast.characters:
        raise SentiArtError(
            "No character was found in this text; add one by the words that the text uses for them."
        )
    sums, word_counts = _compute_sentence_sums(arc, cast)
    sentences, rows = [], []
    for character in cast.characters:
        tokens = _get_token_indices(character)
        sentence_indices, first = np.unique(
            arc.annotated_text.tokens.sentence[tokens], return_index=True
        )
        # A sentence that crosses a boundary is assigned to the segment of its first mention.
        segment = np.searchsorted(arc.bounds, tokens[first], "right") - 1
        sentences.append(sentence_indices)
        rows.append(
            [
                np.bincount(segment, w, len(arc))
                for w in (None, sums[sentence_indices], word_counts[sentence_indices])
            ]
        )
    presence, *totals = np.array(rows).swapaxes(0, 1)
    return CharacterScores(arc, cast, sentences, presence.astype(int), *totals)
