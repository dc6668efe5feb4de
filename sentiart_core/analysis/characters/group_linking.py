"""Merge the alias groups that spelling alone cannot join: surnames, nicknames, married names.

The text must not contradict a merge, and must support it wherever a relative could be meant.
"""

import re
from collections.abc import Set
from itertools import permutations

from sentiart_core.analysis.characters.coreference import (
    CONTRADICTED,
    SUPPORTED,
    UNCONTRADICTED,
    CoreferenceEvidence,
)
from sentiart_core.analysis.characters.kinship_rules import (
    MIN_SCENE_OVERLAP,
    KinshipRules,
    get_given_names,
    get_surnames,
)
from sentiart_core.analysis.characters.mentions import AliasGroup, count_mentions, infer_sex
from sentiart_core.languages import Language

_MIN_DOMINANT_FRACTION, _MAX_RIVAL_MENTIONS = 0.75, 40
_MAX_LINKED_GROUPS = 80
"""Only this many of the most mentioned groups are compared pair by pair."""
_DIMINUTIVE_ENDING = re.compile(r"(?:(?<=(.))\1)?(?:chen|lein|ie|[eioy])?$")


def _get_call_names(group: AliasGroup) -> set[str]:
    """Return the given names, and the single names that are not known to be surnames."""
    return {a.words[0] for a in group if a.words and not a.is_wife} - get_surnames(group)


class GroupLinker:
    def __init__(
        self, groups: list[AliasGroup], language: Language, evidence: CoreferenceEvidence
    ) -> None:
        self.groups = sorted(groups, key=count_mentions, reverse=True)
        self.language, self.evidence = language, evidence
        self.rules = KinshipRules(groups, language, evidence)

    def _merge(self, source: AliasGroup, target: AliasGroup) -> None:
        target.extend(source)
        source.clear()

    def _find_related_names(self, names: Set[str]) -> set[tuple[str, str]]:
        """Return, in both orders, each nickname and its name: Lizzy, Elizabeth; Harry, Henry."""
        pairs = {(a, b) for a, _, b in (pair.partition(":") for pair in self.language.nicknames)}
        for short in names:
            stem = _DIMINUTIVE_ENDING.sub("", short, count=1)
            pairs.update(
                (short, name)
                for name in names
                if len(short) < len(name)
                and (name.startswith(stem) if len(stem) == 2 else len(stem) > 2 and stem in name)
            )
        return pairs | {(b, a) for a, b in pairs}

    def _link_surname(self, source: AliasGroup, family: list[AliasGroup]) -> None:
        """Merge a group such as Mr. Tilney into the member of `family` that it means, if any."""
        candidates = [
            group for group in family if group and self.rules.are_compatible(source, group)
        ]
        if not infer_sex(source, self.language):  # a bare surname means a man, if there is one
            candidates = [g for g in candidates if infer_sex(g, self.language) >= 0] or candidates
        total = sum(map(count_mentions, candidates))
        margins = []
        for target in candidates:
            is_dominant = count_mentions(target) >= max(
                total * _MIN_DOMINANT_FRACTION, total - _MAX_RIVAL_MENTIONS
            )
            threshold = self.rules.get_threshold(source, target, is_dominant)
            is_likely = threshold <= SUPPORTED
            if any(
                self.evidence.is_answered_by(a, b, is_likely)
                for a, b in permutations((source, target))
            ):
                threshold = CONTRADICTED
            margins.append(self.evidence.compute_log_ratio(source, target) - threshold)
        if margins and max(margins) > 0:
            self._merge(source, candidates[margins.index(max(margins))])

    def _link_surnames(self) -> None:
        families: dict[str, list[AliasGroup]] = {}
        owners = {a.words[0]: g for g in self.groups[::-1] for a in g if len(a.words) == 1}
        for group in self.groups:
            # Skip a stray full name whose given name belongs to a more frequent group.
            if count_mentions(group) < 3 and any(
                owners.get(name, group) is not group for name in get_given_names(group)
            ):
                continue
            for surname in get_surnames([alias for alias in group if not alias.is_wife]):
                families.setdefault(surname, []).append(group)
        for group in self.groups:
            if group and group[0].words and not get_surnames(group):
                self._link_surname(group, families.get(group[0].words[0], []))

    def _is_other_name(self, source: AliasGroup, target: AliasGroup, is_related: bool) -> bool:
        """Return whether `source` is a nickname, a married name or a role of `target`."""
        surnames, other_surnames = get_surnames(source), get_surnames(target)
        # Two names that the narrator uses side by side are two people, however alike they are.
        is_narrated = self.evidence.count_narrated(source) * 4 >= count_mentions(source)
        is_likely = is_related and (not is_narrated or bool(surnames & other_surnames))
        is_answered = self.evidence.is_answered_by(source, target, is_likely)
        if not (is_likely or is_answered) or not self.rules.are_compatible(source, target):
            return False
        if surnames & other_surnames:
            if not is_related:  # two given names in one family
                return False
        elif surnames and other_surnames and infer_sex(source + target, self.language) >= 0:
            return False
        threshold = (
            CONTRADICTED
            if is_answered and (is_likely or not is_narrated or source[0].title)
            else SUPPORTED
        )
        return self.evidence.compute_log_ratio(source, target) > threshold

    def _link_other_names(self) -> None:
        groups = sorted(filter(None, self.groups), key=count_mentions, reverse=True)
        groups = groups[:_MAX_LINKED_GROUPS]
        call_names = [_get_call_names(group) for group in groups]
        related_pairs = self._find_related_names(set().union(*call_names))
        for source, names in zip(groups[::-1], call_names[::-1], strict=True):
            related_names = {b for a, b in related_pairs if a in names}
            respondents = self.evidence.get_respondents(source)
            targets = [
                group
                for group, other_names in zip(groups, call_names, strict=True)
                if group
                and group is not source
                and (
                    (is_related := bool(other_names & related_names))
                    or not respondents.isdisjoint(group)
                )
                and self._is_other_name(source, group, is_related)
            ]
            if targets:
                self._merge(
                    source, max(targets, key=lambda g: self.evidence.count_replies(source, g))
                )

    def _link_kinship_titles(self) -> None:
        """Merge Aunt Glegg into Mrs. Glegg, and Uncle Glegg into Mr. Glegg."""
        titles = self.language.married_titles | self.language.common_titles
        for source in self.groups:
            if source and source[0].words and source[0].title in self.language.kinship_titles:
                targets = [
                    group
                    for group in self.groups
                    if group is not source
                    and any(a.words == source[0].words and a.title in titles for a in group)
                    and self.rules.are_compatible(source, group)
                    and self.evidence.compute_scene_overlap(source, group) >= MIN_SCENE_OVERLAP
                ]
                if targets and self.evidence.compute_log_ratio(source, targets[0]) > UNCONTRADICTED:
                    self._merge(source, targets[0])

    def link_groups(self) -> list[AliasGroup]:
        self._link_kinship_titles()
        self._link_surnames()
        self._link_other_names()
        return list(filter(None, self.groups))
