"""Group aliases by person, and filter out the groups that are not people.

A false merge is hard to notice, while a missed merge is easy to see and correct. So aliases are
merged only if the book has no plausible second candidate.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import add

from sentiart_core.analysis.characters.coreference import CoreferenceEvidence
from sentiart_core.analysis.characters.group_linking import GroupLinker
from sentiart_core.analysis.characters.mentions import Alias, AliasGroup, count_mentions, infer_sex
from sentiart_core.languages import Language


def _find_dominant_group(groups: list[AliasGroup], min_fraction: float) -> AliasGroup | None:
    """Return the group with at least `min_fraction` of all mentions in `groups`, or None."""
    best = max(groups, key=count_mentions, default=None)
    return (
        best
        if best and count_mentions(best) >= min_fraction * sum(map(count_mentions, groups))
        else None
    )


class _AliasGrouper:
    def __init__(self, aliases: list[Alias], language: Language) -> None:
        self.language = language
        self.single_word_aliases: defaultdict[str, AliasGroup] = defaultdict(list)
        for alias in aliases:
            if len(alias.words) == 1:
                self.single_word_aliases[alias.words[0]].append(alias)
        full: defaultdict[tuple[str, str, bool], AliasGroup] = defaultdict(list)
        for alias in aliases:
            if len(alias.words) > 1:
                alias.is_wife = self._is_wife(alias)
                first, last = alias.words[0], alias.words[-1]
                if (last, first, alias.is_wife) in full:  # Tanabe Aiko is Aiko Tanabe
                    first, last = last, first
                full[first, last, alias.is_wife].append(alias)
        self.groups_by_given_name: defaultdict[str, list[AliasGroup]] = defaultdict(list)
        self.groups_by_surname: defaultdict[str, list[AliasGroup]] = defaultdict(list)
        for (first, last, wife), group in full.items():
            if not wife:
                self.groups_by_given_name[first].append(group)
                self.groups_by_surname[last].append(group)
        self.groups = list(full.values())
        # Merges are decided from the full names only, and applied after all are decided.
        self.pending_merges: list[tuple[AliasGroup, Alias]] = []

    def infer_sex(self, aliases: Iterable[Alias]) -> int:
        return infer_sex(aliases, self.language)

    def _get_standalone_aliases(self, word: str) -> AliasGroup:
        """Return the aliases that consist of `word` alone, except those with a married title."""
        return [
            other
            for other in self.single_word_aliases.get(word, ())
            if other.title not in self.language.married_titles
        ]

    def _infer_group_sex(self, group: AliasGroup) -> int:
        return self.infer_sex([*group, *self._get_standalone_aliases(group[0].words[0])])

    def _is_wife(self, alias: Alias) -> bool:
        """Return whether `alias` names a wife by her husband's name: Mrs. John Dashwood."""
        if alias.title not in self.language.married_titles:
            return False
        sex = self.infer_sex(self._get_standalone_aliases(alias.words[0])) or alias.name_sex
        is_own_name = len(alias.words) > 1 and any(  # Lady Catherine de Bourgh
            other.title == alias.title for other in self.single_word_aliases.get(alias.words[0], ())
        )
        return sex > 0 or (sex == 0 and not is_own_name)

    def _match_given_name(self, alias: Alias) -> AliasGroup | None:
        sex, candidates = (
            self.infer_sex([alias]) * bool(alias.title),
            self.groups_by_given_name[alias.words[0]],
        )
        compatible = [group for group in candidates if self._infer_group_sex(group) * sex >= 0]
        titled = [
            group for group in compatible if any(other.title == alias.title for other in group)
        ]
        return _find_dominant_group(titled if alias.title and titled else compatible, 0.6)

    def assign_groups(self, word: str) -> None:
        """Assign a group to each alias whose name is the single `word`."""
        word_aliases = self.single_word_aliases[word]
        has_both_sexes = {1, -1} <= {
            self.infer_sex([other])
            for other in word_aliases
            if other.title and len(other.spans) > 2
        }
        as_given, as_surname = (
            sum(map(count_mentions, groups_by_word[word]))
            for groups_by_word in (self.groups_by_given_name, self.groups_by_surname)
        )
        is_given = as_given > as_surname and not has_both_sexes
        untitled = count_mentions(other for other in word_aliases if not other.title)
        mostly_untitled = not has_both_sexes and untitled >= count_mentions(word_aliases) * (
            0.7 if as_surname else 0.4
        )
        assignments: list[tuple[Alias, AliasGroup]] = []
        for alias in sorted(word_aliases, key=lambda alias: bool(alias.title) == mostly_untitled):
            target_group = self._match_given_name(alias) if is_given else None
            sex = 1 if has_both_sexes and not alias.title else self.infer_sex([alias])
            compatible = (
                group for other, group in assignments if self.infer_sex([other]) * sex >= 0
            )
            if mostly_untitled:  # Maître Pangloss and Docteur Pangloss are both Pangloss
                target_group = target_group or (
                    None if self._is_wife(alias) else next(compatible, None)
                )
            elif not alias.title and not (is_given and target_group):
                target_group = next(compatible, target_group)  # Darcy is Mr. Darcy, not Miss Darcy
            if target_group is None:
                target_group = []
                self.groups.append(target_group)
            assignments.append((alias, target_group))
            self.pending_merges.append((target_group, alias))

    def add_role(self, role: Alias) -> None:
        """Merge `role` (the Professor) into the top group with its title (Professor Spalanzani)."""
        title_counts = [
            (sum(len(other.spans) for other in group if other.title == role.title), group)
            for group in self.groups
        ]
        count, group = max(title_counts, key=lambda entry: entry[0], default=(0, []))
        if count >= max(3, 0.7 * sum(count for count, _ in title_counts)):
            group.append(role)
        else:
            self.groups.append([role])


def _aggregate_features(group: AliasGroup) -> tuple[int, int, Counter[str]]:
    """Return the mention count, the titled mention count and the summed feature counts."""
    titled = count_mentions(alias for alias in group if alias.title and alias.words)
    return count_mentions(group), titled, reduce(add, (alias.feature_counts for alias in group))


def _is_location(group: AliasGroup) -> bool:
    """Return whether `group` often follows locatives, or resembles a country and rarely speaks."""
    count, titled, features = _aggregate_features(group)
    speaks = features["speaks"]
    if features["land"] > count / 2 and (speaks < count / 25 or features["article"] > count / 3):
        return titled < count / 3
    return features["place"] >= count * 0.15 and features["place"] > 2 * (speaks + titled)


def _is_person(group: AliasGroup, language: Language) -> bool:
    """Return whether `group` speaks, acts, possesses or is addressed often enough for a person."""
    count, titled, features = _aggregate_features(group)
    speaks, main = features["speaks"], group[0]
    if not main.words and main.title in language.male | language.female | language.ranks:
        return True  # the King: it is a role only because it speaks
    is_date = not main.title and language.calendar.issuperset(main.words)
    if is_date and (speaks < 2 or speaks + features["owns"] < count / 30):
        return False
    if _is_location(group):
        return False
    if features["article"] > count / 2:  # the Hatter, but not the Thames
        return speaks + titled >= max(2, count / 25)
    if not speaks + titled and features["governed"] + features["article"] > count * 0.6:
        return False
    agency = speaks + titled + features["acts"] + features["owns"]
    return agency > 0 and agency + features["called"] / 2 >= count * 0.2


def _is_person_candidate(alias: Alias, language: Language) -> bool:
    """Reject locations and generic terms: "Böhmen" (cf. "Herzog von Böhmen"), "Papa"."""
    if alias.title and alias.words:
        return True
    is_generic = (language.non_names | language.sacred).issuperset(alias.words or [alias.title])
    return not is_generic and not (alias.words and len(alias.spans) >= 10 and _is_location([alias]))


def find_people(
    aliases: list[Alias], language: Language, evidence: CoreferenceEvidence
) -> list[AliasGroup]:
    """Return each person's aliases, most frequent first."""
    max_mentions = max((len(alias.spans) for alias in aliases), default=0)
    kin = [
        [alias]
        for alias in aliases
        if alias.title in language.kinship_terms
        and not alias.words
        and len(alias.spans) * 4 >= max_mentions
    ]
    aliases = [alias for alias in aliases if _is_person_candidate(alias, language)]
    grouper = _AliasGrouper(aliases, language)
    for word in list(grouper.single_word_aliases):
        grouper.assign_groups(word)
    for group, alias in grouper.pending_merges:
        group.append(alias)
    for alias in aliases:
        if not alias.words:
            grouper.add_role(alias)
    linked = GroupLinker(grouper.groups, language, evidence).link_groups()
    groups = [sorted(group, key=lambda alias: -len(alias.spans)) for group in linked]
    return [group for group in groups + kin if _is_person(group, language)]
