"""The immutable `Settings` that determine how a book is scored."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import Language, get_language
from sentiart_core.scoring.labels.label_lists import BUILT_IN_LABELS, LabelList, get_label_list_name
from sentiart_core.scoring.labels.lexicon import Lexicon
from sentiart_core.scoring.scorers.rating_runs import RatingRun
from sentiart_core.scoring.scorers.registry import SCORERS

FILTERS = {
    "all": "All words",
    "lemmas": "All lemmas",
    "content": "Content words",
    "content-lemmas": "Content lemmas",
}
INDICES = {
    "mean": "Plain mean",
    "weighted": "Weighted mean",
    "lens": "Lens",
    "weighted-lens": "Weighted lens",
}
SEGMENT_UNITS = ("chapter", "paragraph", "sentence")
DISCOURSES = {"all": "All text", "speech": "Direct speech", "narration": "Narration"}
SMOOTHINGS = {"moving": "Moving average", "gaussian": "Gaussian"}
SETTING_CHOICES: dict[str, Collection[str]] = {
    "scorer": SCORERS,
    "filter": FILTERS,
    "index": INDICES,
    "by": SEGMENT_UNITS,
    "smoothing": SMOOTHINGS,
    "discourse": DISCOURSES,
}
SEGMENTATION_FIELDS = ("segments", "segment_words", "by")
INTEGER_FIELDS = ("segments", "segment_words", "window")
WORD_LIST_FIELDS = ("names", "not_names", "exclude")
MAX_INTEGER_SETTING = 10_000_000


@dataclass(frozen=True)
class Settings:
    """Defaults are the paper's best model. None means that the value is inferred from the book."""

    language: str | None = None
    space: str | None = None
    labels: str | LabelList = "aap"
    lexicon: Lexicon | None = None
    scorer: str = "words"
    filter: str = "content"
    index: str = "mean"
    segments: int | None = None
    segment_words: int | None = None
    by: str | None = None
    window: int = 5
    smoothing: str = "moving"
    names: tuple[str, ...] = ()
    """Names to exclude in addition to the detected ones."""
    not_names: tuple[str, ...] = ()
    """Words detected as names that should be scored anyway."""
    exclude: tuple[str, ...] = ()
    """Words to exclude at every occurrence, case-insensitively."""
    discourse: str = "all"
    """Whether to score all text, or only that inside or outside direct speech."""
    rating_runs: tuple[RatingRun, ...] = field(default=(), repr=False)
    """What the scorer "llm" reads. `Analysis` stores them; links and settings files do not."""

    def __post_init__(self) -> None:
        if self.language is not None:
            object.__setattr__(self, "language", get_language(self.language).code)
        for name in WORD_LIST_FIELDS:
            words = getattr(self, name)
            object.__setattr__(self, name, (words,) if isinstance(words, str) else tuple(words))
        for name, choices in SETTING_CHOICES.items():
            if name != "by" or self.by is not None:
                _check_choice(name, getattr(self, name), choices)
        if not isinstance(self.labels, LabelList):
            _check_choice("label list", self.labels, BUILT_IN_LABELS)
        for name in INTEGER_FIELDS:
            value = getattr(self, name)
            if value is None and name != "window":
                continue
            if not isinstance(value, Integral) or not 1 <= int(value) <= MAX_INTEGER_SETTING:
                raise SentiArtError(
                    f"The setting '{name}' is {value!r}; give a whole number from 1 to "
                    f"{MAX_INTEGER_SETTING:,}."
                )
        if sum(getattr(self, name) is not None for name in SEGMENTATION_FIELDS) > 1:
            raise SentiArtError(
                "Set only one of 'segments' (a number of segments), 'segment_words' (a number of "
                "words) and 'by' (chapter, paragraph or sentence)."
            )
        if self.lexicon is not None and not self.uses_setting("lexicon"):
            raise SentiArtError(
                f"The scorer '{self.scorer}' cannot use a lexicon; use the scorer 'words'."
            )
        if self.rates_passages and self.discourse != "all":
            raise SentiArtError(
                "A language model rates whole passages, so it cannot score speech or narration "
                "alone; choose another scorer."
            )

    def copy_with(self, **changes: Any) -> Settings:
        """A copy with `changes`. Resets the other fields that would conflict with them."""
        if changes.keys() & SEGMENTATION_FIELDS:
            changes = dict.fromkeys(SEGMENTATION_FIELDS) | changes
        if "labels" in changes or changes.get("scorer", "words") != "words":
            changes = {"lexicon": None} | changes
        if changes.get("scorer") == "llm":
            changes = {"discourse": "all"} | changes
        if changes.get("language", self.language) != self.language:
            changes = {"space": None} | changes
        return replace(self, **changes)

    def uses_setting(self, setting_name: str) -> bool:
        """Whether the scorer uses `setting_name`: "space", "lexicon", "filter" or "index"."""
        return setting_name in SCORERS[self.scorer].setting_names

    def borrows_labels(self, language: Language) -> bool:
        """Whether a text in `language` is scored with a built-in list of English labels."""
        return isinstance(self.labels, str) and not (self.lexicon or language.has_own_labels)

    @property
    def rates_passages(self) -> bool:
        """Whether the scorer rates whole passages, and not words or sentences."""
        return SCORERS[self.scorer].rates_passages

    @property
    def uses_lemmas(self) -> bool:
        return self.uses_setting("filter") and self.filter.endswith("lemmas")

    @property
    def dimension(self) -> str:
        """The display name of the lexicon or label list."""
        return self.lexicon.name if self.lexicon else get_label_list_name(self.labels)


def _check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise SentiArtError(f"'{value}' is not a choice for {name}; use {', '.join(choices)}.")
