"""Evidence from the text on whether two groups of aliases refer to one person.

Two names of one person alternate within a scene but seldom share a sentence, and a character who
is addressed by one name answers under the other: "Come, Lizzy." "No," said Elizabeth.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sentiart_core.analysis.characters.mentions import Alias, AliasGroup
from sentiart_core.nlp import Tokens, shift_flags

# Thresholds for `CoreferenceEvidence.compute_log_ratio`.
CONTRADICTED, UNCONTRADICTED, SUPPORTED, STRONGLY_SUPPORTED = -3.0, -2.0, 1.0, 2.5
MIN_REPLIES, _MIN_REPLY_FRACTION = 5, 0.4
_MIN_REPLIES_IF_LIKELY, _MIN_REPLY_FRACTION_IF_LIKELY = 3, 0.25
_MIN_RATIO_TO_OWN_REPLIES = 2
"""Someone who often answers under the same name is not known by another."""
_MAX_NARRATOR_REPLY_FRACTION = 0.2
_MAX_NEARBY_DISTANCE = 100
"""In tokens."""
_MAX_SCENE_DISTANCE = 500
_CONFLICT_RATE_SAME, _CONFLICT_RATE_DIFFERENT = 0.04, 0.2
"""The fraction of nearby mentions that conflict, for one person and for two relatives."""


def _is_near(tokens: np.ndarray, starts: np.ndarray, distance: int) -> np.ndarray:
    """Return whether each of `tokens` is within `distance` of one of the sorted `starts`."""
    return np.searchsorted(starts, tokens + distance) > np.searchsorted(starts, tokens - distance)


class CoreferenceEvidence:
    def __init__(
        self,
        aliases: Sequence[Alias],
        tokens: Tokens,
        is_speech: np.ndarray,
        narrator: Alias | None = None,
    ) -> None:
        self.tokens, self.is_speech = tokens, is_speech
        self.narrator = [narrator] if narrator else []
        aliases = [*aliases, *self.narrator]
        # A paragraph's subject is its speaker, or else the first name in its narration.
        self.speakers: dict[int, Alias] = {}
        subjects: dict[int, Alias] = {}
        spans = {alias: np.array(alias.spans).T for alias in aliases}
        self.starts = {alias: firsts for alias, (firsts, _) in spans.items()}
        self.narrated = {alias: s[~is_speech[s]].tolist() for alias, s in self.starts.items()}
        alias_by_token = {first: alias for alias in aliases for first in self.narrated[alias]}
        narrated = sorted(alias_by_token)
        for first, paragraph in zip(narrated, tokens.paragraph[narrated].tolist(), strict=True):
            subjects.setdefault(paragraph, alias := alias_by_token[first])
            if first in alias.speaking_tokens:
                self.speakers.setdefault(paragraph, alias)
        subjects |= self.speakers
        ends_phrase = ~shift_flags(tokens.joined_to_previous, -1)
        self.respondents: dict[Alias, Counter[Alias]] = {}
        for alias, (firsts, ends) in spans.items():
            is_vocative = (
                is_speech[firsts] & ~tokens.joined_to_previous[firsts] & ends_phrase[ends - 1]
            )
            self.respondents[alias] = Counter(
                subjects[neighbor]
                for paragraph in set(tokens.paragraph[firsts[is_vocative]].tolist())
                for neighbor in (paragraph - 1, paragraph + 1)
                if neighbor in subjects and subjects[neighbor] is not subjects.get(paragraph)
            )

    def _get_start_tokens(self, group: AliasGroup) -> np.ndarray:
        return np.sort(np.concatenate([np.empty(0, int), *(self.starts[a] for a in group)]))

    def count_narrated(self, group: AliasGroup) -> int:
        """Return the number of mentions outside direct speech."""
        return sum(len(self.narrated[alias]) for alias in group)

    def get_respondents(self, addressee: AliasGroup) -> set[Alias]:
        """Return the subjects of the paragraphs next to those that address `addressee`."""
        return set().union(*(self.respondents[alias] for alias in addressee))

    def count_replies(self, addressee: AliasGroup, respondent: AliasGroup) -> tuple[int, int]:
        """Return how many replies to `addressee` are by `respondent`, and how many there are."""
        counters = [counter for alias in addressee if (counter := self.respondents[alias])]
        return (
            sum(counter.get(alias, 0) for counter in counters for alias in respondent),
            sum(counter.total() for counter in counters),
        )

    def is_answered_by(
        self, addressee: AliasGroup, respondent: AliasGroup, is_likely: bool
    ) -> bool:
        """Return whether `respondent` answers to `addressee`. If `is_likely`, fewer replies do."""
        count, total = self.count_replies(addressee, respondent)
        if is_likely:
            is_frequent = count >= max(
                _MIN_REPLIES_IF_LIKELY, total * _MIN_REPLY_FRACTION_IF_LIKELY
            )
        else:  # if it is the narrator's name, `respondent` is the one who utters it
            is_frequent = count >= max(MIN_REPLIES, total * _MIN_REPLY_FRACTION) and (
                self.count_replies(addressee, self.narrator)[0]
                <= total * _MAX_NARRATOR_REPLY_FRACTION
            )
        return (
            is_frequent
            and count > _MIN_RATIO_TO_OWN_REPLIES * self.count_replies(addressee, addressee)[0]
        )

    def _count_spoken_mentions(self, group: AliasGroup, speaker: AliasGroup) -> int:
        """Full names are not counted, since people introduce themselves by them."""
        starts = self._get_start_tokens([alias for alias in group if len(alias.words) < 2])
        paragraphs = self.tokens.paragraph[starts[self.is_speech[starts]]].tolist()
        return sum(self.speakers.get(paragraph) in speaker for paragraph in set(paragraphs))

    def compute_scene_overlap(self, first: AliasGroup, second: AliasGroup) -> float:
        """Return 1 if the rarer group occurs only in the other's scenes, and 0 at chance level."""
        rarer, commoner = sorted(map(self._get_start_tokens, (first, second)), key=len)
        observed, expected = (
            float(_is_near(tokens, commoner, _MAX_SCENE_DISTANCE).mean())
            for tokens in (rarer, np.arange(0, len(self.tokens), _MAX_NEARBY_DISTANCE))
        )
        return (observed - expected) / (1 - expected) if expected < 1 else 0.0

    def compute_log_ratio(self, first: AliasGroup, second: AliasGroup) -> float:
        """Return the log likelihood ratio of one person to two people.

        Nearby mentions conflict if they share a sentence, both in speech or both in narration, or
        if one character utters the other's name.
        """
        starts = self._get_start_tokens(first), self._get_start_tokens(second)
        rarer, commoner = sorted(starts, key=len)
        nearby_count = np.count_nonzero(_is_near(rarer, commoner, _MAX_NEARBY_DISTANCE))
        clauses = (set((self.tokens.sentence[s] * 2 + self.is_speech[s]).tolist()) for s in starts)
        conflict_count = (
            len(set.intersection(*clauses))
            + self._count_spoken_mentions(first, second)
            + self._count_spoken_mentions(second, first)
        )
        same, different = _CONFLICT_RATE_SAME, _CONFLICT_RATE_DIFFERENT
        return conflict_count * math.log(same / different) + max(
            int(nearby_count) - conflict_count, 0
        ) * math.log((1 - same) / (1 - different))
