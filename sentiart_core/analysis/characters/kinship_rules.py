"""Rules on titles and relatives that decide which member of a family a surname may mean."""

import math
from collections import defaultdict
from collections.abc import Set
from itertools import chain

from sentiart_core.analysis.characters.coreference import (
    CONTRADICTED,
    MIN_REPLIES,
    STRONGLY_SUPPORTED,
    SUPPORTED,
    UNCONTRADICTED,
    CoreferenceEvidence,
)
from sentiart_core.analysis.characters.mentions import AliasGroup, count_mentions, infer_sex
from sentiart_core.languages import Language

MIN_SCENE_OVERLAP, _CHANCE_SCENE_OVERLAP = 0.5, 0.25
_MIN_WIFE_MENTION_RATIO = 0.05
_MIN_SIBLING_MENTIONS = 6
_MIN_HABITUAL_COUNT, _MIN_HABITUAL_RATIO = 3, 0.1
"""A form of address with fewer mentions may be an exception."""
_MIN_DISTINGUISHING_COUNT = 10
"""With this many mentions, "Mr. John Knightley" may serve to distinguish him from Mr. Knightley."""


def get_surnames(group: AliasGroup) -> set[str]:
    return {alias.words[-1] for alias in group if len(alias.words) > 1}


def get_given_names(group: AliasGroup) -> set[str]:
    return {alias.words[0] for alias in group if len(alias.words) > 1}


def _get_titles(group: AliasGroup, word: str) -> set[str]:
    """Return the titles that directly precede `word`."""
    return {alias.title for alias in group if alias.title and alias.words == (word,)}


def _count_titled_full_names(group: AliasGroup, titles: Set[str]) -> int:
    return count_mentions(a for a in group if len(a.words) > 1 and a.title in titles)


class KinshipRules:
    def __init__(
        self, groups: list[AliasGroup], language: Language, evidence: CoreferenceEvidence
    ) -> None:
        self.language, self.evidence = language, evidence
        sizes = zip(groups, map(count_mentions, groups), strict=True)
        self.group_sizes = {alias: size for group, size in sizes for alias in group}
        self.aliases_by_surname: defaultdict[str, AliasGroup] = defaultdict(list)
        for alias in chain.from_iterable(groups):
            if alias.words:
                self.aliases_by_surname[alias.words[-1]].append(alias)

    def _get_titled_surnames(self, surname: str, titles: Set[str]) -> AliasGroup:
        return [
            a for a in self.aliases_by_surname[surname] if len(a.words) == 1 and a.title in titles
        ]

    def _has_sibling(self, group: AliasGroup, surname: str, sex: int) -> bool:
        """Return whether the text has "the Miss Bennets", or another Bennet of the same `sex`."""
        given_names = get_given_names(group)
        return any(
            alias.has_plural and alias.title in self.language.unmarried_titles and sex < 0
            if len(alias.words) == 1
            else alias.name_sex == sex
            and alias.title not in self.language.married_titles
            and alias.words[0] not in given_names
            and (sex > 0 or self.group_sizes[alias] >= _MIN_SIBLING_MENTIONS)
            for alias in self.aliases_by_surname[surname]
        )

    def _are_female_relatives(self, first: AliasGroup, second: AliasGroup) -> bool:
        """Miss Bennet is neither Mrs. Bennet nor, as the eldest, Miss Elizabeth Bennet."""
        married, unmarried = self.language.married_titles, self.language.unmarried_titles
        for surname in {alias.words[0] for alias in first if len(alias.words) == 1}:
            titles = _get_titles(first, surname)
            namesakes = [alias for alias in second if alias.words[-1:] == (surname,)]
            if titles & married and any(alias.title in unmarried for alias in namesakes):
                return True
            if self._has_sibling(second, surname, -1) and (
                _count_titled_full_names(namesakes, titles & unmarried) >= _MIN_HABITUAL_COUNT
            ):
                return True
        return False

    def are_compatible(self, first: AliasGroup, second: AliasGroup) -> bool:
        sexes = infer_sex(first, self.language), infer_sex(second, self.language)
        return not (
            sexes[0] * sexes[1] < 0
            or self._are_female_relatives(first, second)
            or self._are_female_relatives(second, first)
        )

    def _get_female_threshold(
        self, source: AliasGroup, target: AliasGroup, default: float
    ) -> float:
        titles = _get_titles(source, source[0].words[0])
        if titles & self.language.married_titles:  # the target may be her daughter
            return (
                UNCONTRADICTED if _count_titled_full_names(target, titles) else STRONGLY_SUPPORTED
            )
        if any(alias.has_plural for alias in source) and (
            count_mentions(alias for alias in target if alias.title in titles)
            >= _MIN_HABITUAL_COUNT
        ):
            return math.inf  # of the Miss Dashwoods, Miss Marianne is not Miss Dashwood
        if titles and titles.isdisjoint(self.language.unmarried_titles):  # Mother Nimptsch
            return SUPPORTED
        is_only_daughter = default < 0 and not self._has_sibling(target, source[0].words[0], -1)
        return CONTRADICTED if is_only_daughter else default

    def _may_be_father(self, source: AliasGroup, target: AliasGroup) -> bool:
        """Return whether Mr. Tulliver has a wife, and the narrator treats Tom as someone else."""
        surname, evidence = source[0].words, self.evidence
        wives = self._get_titled_surnames(surname[0], self.language.married_titles)
        given_names = [a for a in target if len(a.words) == 1 and a.words != surname]
        if evidence.count_narrated(given_names) < _MIN_HABITUAL_COUNT:
            return False
        narrated_count = evidence.count_narrated([alias for alias in source if alias.title])
        return any(alias.feature_counts["couple"] for alias in wives) or (
            narrated_count * 2 > count_mentions(source)
            and count_mentions(wives) >= count_mentions(source) * _MIN_WIFE_MENTION_RATIO
        )

    def _get_male_threshold(self, source: AliasGroup, target: AliasGroup, default: float) -> float:
        surname, language = source[0].words, self.language
        titles = _get_titles(source, surname[0])
        same_title_count = _count_titled_full_names(target, titles)
        min_count = max(_MIN_HABITUAL_COUNT, count_mentions(target) * _MIN_HABITUAL_RATIO)
        has_other_title = any(
            alias.title in language.male - titles
            and (alias.words == surname or len(alias.spans) >= min_count)
            for alias in target
        )
        if titles and has_other_title and not same_title_count:
            return math.inf  # Mr. Elliot is not Sir Walter Elliot
        if self._may_be_father(source, target):
            reply_count, _ = self.evidence.count_replies(source, target)
            return STRONGLY_SUPPORTED if reply_count >= MIN_REPLIES else math.inf
        if same_title_count >= _MIN_DISTINGUISHING_COUNT:
            overlap = self.evidence.compute_scene_overlap(source, target)
            return SUPPORTED if overlap >= MIN_SCENE_OVERLAP else math.inf
        has_rank = bool(titles) and titles.isdisjoint(language.common_titles)
        if (
            (has_rank or self._has_sibling(target, surname[0], 1))
            and _MIN_SIBLING_MENTIONS <= count_mentions(target) < count_mentions(source)
            and self.evidence.compute_scene_overlap(source, target) < _CHANCE_SCENE_OVERLAP
        ):
            return math.inf  # John Carker appears where Mr. Carker does not
        if has_rank:
            if same_title_count:
                return UNCONTRADICTED
            if self._get_titled_surnames(surname[0], language.common_titles):
                return math.inf  # General Tilney, where there is also a Mr. Tilney
        has_wife = bool(self._get_titled_surnames(surname[0], language.married_titles))
        if has_wife and same_title_count >= _MIN_HABITUAL_COUNT:
            return SUPPORTED  # Mr. Harry Carson may be the son of Mr. Carson
        return default

    def get_threshold(self, source: AliasGroup, target: AliasGroup, is_dominant: bool) -> float:
        """Return the log ratio above which the surname `source` is taken to mean `target`.

        `is_dominant` is whether `target` has most of the mentions of all candidates.
        """
        sex, has_title = infer_sex(source, self.language), any(alias.title for alias in source)
        if sex and has_title and not infer_sex(target, self.language):
            return math.inf  # Helen Huntingdon may be the wife of Mr. Huntingdon
        default = UNCONTRADICTED if is_dominant else SUPPORTED
        if sex < 0:
            return self._get_female_threshold(source, target, default)
        return self._get_male_threshold(source, target, default)
