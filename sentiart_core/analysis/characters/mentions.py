"""Find all name mentions in a text and group them into aliases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise

import numpy as np

from sentiart_core.analysis.characters.mention_context import MentionContext
from sentiart_core.languages import Language
from sentiart_core.nlp import UniqueList


@dataclass(eq=False)
class Alias:
    """One form of a name, such as "Mr. Darcy", including its inflections."""

    text: str
    title: str
    words: tuple[str, ...]
    """The lowercase name without titles. A role such as "der Graf" has a title and no words."""
    spans: list[tuple[int, int]] = field(default_factory=list)
    """The half-open token range (start, end) of each mention."""
    feature_counts: Counter[str] = field(default_factory=Counter)
    """The number of mentions with each feature of `MentionContext.compute_features`."""
    speaking_tokens: set[int] = field(default_factory=set)
    """The start token of each mention that is the subject of a speech verb."""
    name_sex: int = 0
    """For a full name, 1 if the given name is typically male and -1 if it is typically female."""
    has_plural: bool = False
    """Whether it also occurs in the plural: the Miss Dashwoods."""
    is_wife: bool = False
    """Whether it names a wife by her husband's full name: Mrs. John Dashwood."""
    synonyms: Sequence[str] = ()
    """Further names by which an edit may refer to it."""


AliasGroup = list[Alias]


def count_mentions(aliases: Iterable[Alias]) -> int:
    return sum(len(alias.spans) for alias in aliases)


def infer_sex(aliases: Iterable[Alias], language: Language) -> int:
    """Return 1 for male, -1 for female, or 0 if titles, pronouns and names are inconclusive."""
    male_score = female_score = name_score = 0
    for alias in aliases:
        name_score += alias.name_sex * (not alias.is_wife)
        if alias.title in language.male:
            male_score += 3 * len(alias.spans)
        elif alias.title in language.female:
            female_score += 3 * len(alias.spans)
        else:
            male_score += alias.feature_counts["he"]
            female_score += alias.feature_counts["she"]
    sex = (male_score > 1.5 * female_score + 1) - (female_score > 1.5 * male_score + 1)
    return sex or (name_score > 0) - (name_score < 0)


def _find_name_runs(context: MentionContext, name: np.ndarray) -> Iterator[list[int]]:
    """Yield each name's token indices without particles: Geert (von) Innstetten."""
    indices = np.flatnonzero(name)
    if not len(indices):
        return
    has_particle = (
        context.mark_following(context.particle)[indices[1:]] & context.joined[indices[1:] - 1]
    )
    adjacent = np.where(
        np.diff(indices) == 1, context.joined[indices[1:]], (np.diff(indices) == 2) & has_particle
    )
    adjacent = (adjacent & ~context.inflected[indices[:-1]]).tolist()
    keys = context.key[indices].tolist()
    counts = Counter(keys)
    pairs = Counter(compress(pairwise(keys), adjacent))
    language = context.annotated_text.language
    before_surname = context.match_words(language.male | language.married_titles)
    before_surname |= context.particle & context.mark_following(context.title)
    titled = set(context.key[name & context.mark_following(before_surname)].tolist())
    run = [int(indices[0])]
    for token, pair, is_adjacent in zip(
        indices[1:].tolist(), pairwise(keys), adjacent, strict=True
    ):
        # In "da gab Effi Roswitha den Brief", two different names are adjacent by coincidence.
        is_coincidental = (
            pairs[pair] * 15 < min(counts[pair[0]], counts[pair[1]]) and pair[1] not in titled
        )
        if not is_adjacent or is_coincidental:
            yield run
            run = []
        run.append(token)
    yield run


def _parse_name(context: MentionContext, run: list[int]) -> tuple[int, str, tuple[str, ...]]:
    """Return a name's first token index including titles, its primary title, and its words."""
    annotated_text, first = context.annotated_text, run[0]
    keys, tokens = annotated_text.names.keys, annotated_text.tokens
    words = [keys[context.key[first]]]
    for before, token in pairwise(run):
        hyphen = annotated_text.text[tokens.end[before] : tokens.start[token]] == "-"
        words.append((words.pop() + "-" if hyphen else "") + keys[context.key[token]])
    if context.joined[first] and context.saint[first - 1]:
        first, words[0] = first - 1, f"saint {words[0]}"
    index, titles = first, list[str]()
    while context.joined[index] and context.particle[index - 1] and first - index < 2:
        index -= 1
        first = (
            index
            if annotated_text.names.capitalized[index] and not tokens.after_boundary[index]
            else first
        )
    while context.joined[index] and context.title[index - 1]:
        if not annotated_text.names.capitalized[index - 1] and (
            titles or not annotated_text.names.capitalized[index]
        ):
            break
        first = index = index - 1
        titles.append(context.titles[keys[annotated_text.names.token_key_ids[index]]])
    married_titles = [title for title in titles if title in annotated_text.language.married_titles]
    return first, next(iter(married_titles + titles), ""), tuple(words)


def _find_roles(context: MentionContext, name: np.ndarray) -> Iterator[tuple[int, str]]:
    """Yield capitalized nouns that occur as speakers and act as names: the Queen, der Hauptmann."""
    annotated_text = context.annotated_text
    starts_name = name | ((context.particle | context.title) & context.mark_preceding(name))
    noun = (
        annotated_text.names.capitalized
        & context.article
        & ~name
        & ~context.mark_preceding(starts_name)
    )
    indices = np.flatnonzero(noun)
    speaks = context.is_speaker(indices, indices)
    keys = [
        annotated_text.names.keys[key]
        for key in annotated_text.names.token_key_ids[indices].tolist()
    ]
    words = [context.titles.get(key, key) for key in keys]
    counts = Counter(words)
    speeches = Counter(word for word, flag in zip(words, speaks, strict=True) if flag)
    roles = {
        word
        for word, count in speeches.items()
        if count >= max(4, counts[word] / (100 if word in context.titles else 20))
    }
    forms = {
        role + ending: role for role in roles for ending in annotated_text.language.name_endings
    }
    for token, word in zip(indices.tolist(), words, strict=True):
        if word in roles or word in forms:
            yield token, word if word in roles else forms[word]


def _get_display_text(context: MentionContext, spans: list[tuple[int, int]]) -> str:
    """Return the most frequent spelling of the mentions at `spans`, without inflection."""
    annotated_text, spellings = context.annotated_text, Counter[str]()
    tokens = annotated_text.tokens
    first, final = (np.array(spans[:200]) - [0, 1]).T
    prefixes = map(slice, tokens.start[first].tolist(), tokens.start[final].tolist(), strict=True)
    ends = tokens.type[final].tolist(), context.key[final].tolist()
    variants = Counter(zip(map(annotated_text.text.__getitem__, prefixes), *ends, strict=True))
    for (prefix, word, key), count in variants.items():
        last, stem = tokens.types[word], annotated_text.names.keys[key]
        offset = max(last.lower().find(stem), 0)  # strip clitics: d'Artagnan, Alice's
        text = " ".join((prefix + last[0 if prefix else offset : offset + len(stem)]).split())
        spellings[text.title() if text.isupper() else text[0].upper() + text[1:]] += count
    return spellings.most_common(1)[0][0]


def find_aliases(context: MentionContext) -> list[Alias]:
    """Return all name candidates, most mentioned first. Locations are not yet filtered out."""
    annotated_text = context.annotated_text
    name = context.find_name_tokens()
    roles = list(_find_roles(context, name))
    context.add_titles({role for _, role in roles} - annotated_text.language.non_names)
    mentions: list[tuple[int, int, str, tuple[str, ...]]] = [
        (token, token, role, ()) for token, role in roles
    ]
    plural_names, given_name_tokens = set(), {}
    for run in _find_name_runs(context, name):
        first, title, words = _parse_name(context, run)
        plural = (
            context.key[run[-1]] != annotated_text.names.token_key_ids[run[-1]]
            and context.article[first]
        )
        if plural:  # the Bennets
            plural_names.add((title, words))
        else:
            mentions.append((first, run[-1], title, words))
            if len(words) > 1:
                given_name_tokens[title, words] = run[0]
    mentions.sort()
    firsts, lasts = (np.array([mention[i] for mention in mentions], int) for i in (0, 1))
    names = UniqueList(mention[2:] for mention in mentions)
    aliases = [Alias("", title, words) for title, words in names]
    for (first, last, *_), alias_index in zip(mentions, names.ids.tolist(), strict=True):
        aliases[alias_index].spans.append((first, last + 1))
    features = context.compute_features(firsts, lasts)
    for index in np.flatnonzero(features["speaks"]).tolist():
        aliases[names.ids[index]].speaking_tokens.add(mentions[index][0])
    for feature, flags in features.items():
        for alias_index, count in Counter(names.ids[flags].tolist()).items():
            aliases[alias_index].feature_counts[feature] = count
    sexes = context.infer_name_sexes(np.array(list(given_name_tokens.values()), int))
    name_sexes = dict(zip(given_name_tokens, sexes.tolist(), strict=True))
    for alias in aliases:
        alias.name_sex = name_sexes.get((alias.title, alias.words), 0)
        alias.has_plural = (alias.title, alias.words) in plural_names
        alias.text = _get_display_text(context, alias.spans)
    return sorted(aliases, key=lambda alias: -len(alias.spans))
