"""Label lists: the words that define the two poles of a dimension."""

import json
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import LABEL_SOURCE_LANGUAGE, Language
from sentiart_core.paths import ASSETS_DIRECTORY

EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")
BUILT_IN_LABELS = {
    "aap": "AAP",
    "ekman": "Ekman valence",
    "arousal": "Arousal",
    **{emotion: emotion.capitalize() for emotion in EMOTIONS},
}
MAX_LABELS = 50_000


def compute_content_hash(content: object) -> str:
    """The first 10 hex digits of the SHA-256 hash of a JSON-serializable value."""
    import hashlib  # loads OpenSSL, which `sentiart arc` does not need

    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class LabelList:
    """Words near `positive` score high, words near `negative` low.

    With no negative labels the contrast is the average frequent word. `weights`, if given,
    has a positive number for each label, in the order of `words`.
    """

    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    fitted_in: str = ""
    """For weights fitted to ratings: the name of the only space in which they are valid."""

    def __post_init__(self) -> None:
        if not self.positive:
            raise SentiArtError("The label list has no positive labels; give at least one.")
        if len(self.words) > MAX_LABELS:
            raise SentiArtError(
                f"The label list has {len(self.words):,} words; shorten it to {MAX_LABELS:,}."
            )
        if self.weights and (
            len(self.weights) != len(self.words) or not all(0 < w < 1e30 for w in self.weights)
        ):
            raise SentiArtError("Give every label a weight above zero, or give no weights.")

    @property
    def words(self) -> tuple[str, ...]:
        return self.positive + self.negative

    def get_poles_and_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """For each of `words`: whether it is a positive label, and its weight."""
        count = len(self.words)
        return np.arange(count) < len(self.positive), np.array(self.weights or [1.0] * count)

    @cached_property
    def key(self) -> str:
        return "labels-" + compute_content_hash([self.positive, self.negative, self.weights])


class BorrowedLabelList(LabelList):
    """A built-in list in another language than the text's, valid only in a multilingual model."""


@cache
def _load_built_in_lists(language_code: str) -> dict[str, LabelList]:
    path = ASSETS_DIRECTORY / "labels" / f"{language_code}.toml"
    if not path.exists():
        return {}
    table = tomllib.loads(path.read_text("utf-8"))
    return {
        name: LabelList(BUILT_IN_LABELS[name], tuple(poles["positive"]), tuple(poles["negative"]))
        for name, poles in table.items()
    }


def resolve_label_list(labels: str | LabelList, language: Language) -> LabelList:
    """`labels` if it is a `LabelList`, else the built-in list of that name for `language`."""
    if isinstance(labels, LabelList):
        return labels
    if not language.has_labels:
        raise SentiArtError(
            f"There are no built-in label lists for {language.name}; give a list of your own."
        )
    if language.has_own_labels:
        return _load_built_in_lists(language.code)[labels]
    source = _load_built_in_lists(LABEL_SOURCE_LANGUAGE)[labels]
    return BorrowedLabelList(source.name, source.positive, source.negative, source.weights)


def get_label_list_name(labels: str | LabelList) -> str:
    return labels.name if isinstance(labels, LabelList) else BUILT_IN_LABELS[labels]
