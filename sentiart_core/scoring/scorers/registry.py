"""The scorer interface and the registry of scorers.

A scorer is a module with `score_tokens(annotated_text, space, settings, progress)`, which returns
`TokenScores`. Arcs, explanations and analyses depend only on this interface.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sentiart_core.scoring.scorers.rating_runs import PassageRating

type TokenSpan = tuple[int, int]
"""The index of the first token, and the index after the last."""


@dataclass(frozen=True)
class ScoreScale:
    """The unit, baseline and raw-score transform of a scorer's values."""

    unit: str = "z-score"
    zero: float = 0.0
    """The baseline that figures mark and from which word contributions are measured."""
    zero_name: str = "average frequent word"
    raw_mean: float = 0.0
    raw_std: float = 1.0

    def to_raw_scores(self, values: np.ndarray) -> np.ndarray:
        """Invert the z-score transform of `values`."""
        return values * self.raw_std + self.raw_mean


@dataclass(frozen=True, eq=False)
class TokenScores:
    """One element per token. A span's score is the weighted mean of its tokens' values."""

    value: np.ndarray
    """NaN if the token is unknown or excluded."""
    weight: np.ndarray
    eligible: np.ndarray
    """True if the token passes the filters. Coverage is the fraction of these with a value."""
    scale: ScoreScale
    model: str
    """The name and version of the space, lexicon or network that produced the values."""
    word_ids: np.ndarray | None = None
    """An id shared by all tokens of one word. Required if the scorer uses `Settings.index`."""
    notes: tuple[str, ...] = ()
    own_value: np.ndarray | None = None
    """`value` without the adjacent sentences' share. Required if the scorer blends them in."""
    passages: Mapping[TokenSpan, PassageRating] = field(default_factory=dict)
    """In reading order. Required if the scorer rates whole passages."""

    @property
    def unblended(self) -> np.ndarray:
        """Values that depend on their own sentence only, as tests and standard errors assume."""
        return self.value if self.own_value is None else self.own_value

    @cached_property
    def std(self) -> float:
        """The standard deviation of the values."""
        return float(self.value.compress(self.known).std())

    @cached_property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.value)


@dataclass(frozen=True)
class ScorerInfo:
    title: str
    help: str
    module: str
    setting_names: frozenset[str]
    needs_space: bool = True
    """False if the scorer handles a language without a vector space itself."""
    language_codes: frozenset[str] = frozenset()
    """If not empty, the scorer supports only these languages, and reads their default spaces."""
    rates_passages: bool = False
    """True if all tokens of a passage share one value, so words and sentences have no own score."""


SCORERS = {
    "words": ScorerInfo(
        "Word by word",
        "The published method: each word is scored alone.",
        "sentiart_core.scoring.scorers.words",
        frozenset({"space", "lexicon", "filter", "index"}),
    ),
    "context": ScorerInfo(
        "In context",
        "A small, quick network that reads each word with its neighbours.",
        "sentiart_core.scoring.scorers.context",
        frozenset(),
        needs_space=False,
        language_codes=frozenset({"de", "en", "es", "fr", "it", "pt"}),
    ),
    "encoder": ScorerInfo(
        "Sentence encoder",
        "A large network that reads whole sentences: closest to readers, but slow.",
        "sentiart_core.scoring.scorers.encoder",
        frozenset(),
        needs_space=False,
    ),
    "llm": ScorerInfo(
        "Language model",
        "A chat model on a server that you name rates each passage, once you start it.",
        "sentiart_core.scoring.scorers.llm",
        frozenset(),
        needs_space=False,
        rates_passages=True,
    ),
}
