"""Build the cast from detected characters or a play's speakers, and apply the user's edits."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sentiart_core.analysis.characters.alias_grouping import find_people
from sentiart_core.analysis.characters.coreference import CoreferenceEvidence
from sentiart_core.analysis.characters.edits import MAX_EDITS, CastEdit
from sentiart_core.analysis.characters.mention_context import MentionContext
from sentiart_core.analysis.characters.mentions import (
    Alias,
    AliasGroup,
    count_mentions,
    find_aliases,
)
from sentiart_core.analysis.characters.narrator import find_narrator, find_narrator_name
from sentiart_core.errors import SentiArtError
from sentiart_core.nlp import find_direct_speech, normalize_typography, shift_flags, strip_clitics
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import AnnotatedText, Settings, annotate_book

MAX_CAST_SIZE = 30
MIN_MENTIONS = 3
MIN_MENTION_RATIO = 0.05
"""The minimum mention count of a main character, relative to the third most mentioned one."""
MIN_SPEECHES = 5
"""A person with this many attributed speeches is a main character, whatever the mention count."""
_WORD_PATTERN = re.compile(r"\w+(?:'\w+)*")


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    aliases: dict[str, int]
    """The mention count of each alias."""
    spans: np.ndarray
    """One half-open token range (start, end) per mention, or per speech in a play."""
    synonyms: frozenset[str] = frozenset()
    """Other names by which a saved analysis may refer to the character."""


@dataclass(frozen=True, eq=False)
class Cast:
    """`characters` is sorted by descending mention count, or speech count in a play."""

    characters: tuple[Character, ...]
    is_play: bool
    minor: dict[str, int]
    """The mention count of each detected person who is not in the cast."""
    edit_errors: tuple[str, ...]
    """The error message of each edit that could not be applied."""
    narrator: str = ""
    """The name of the character who has a first-person narrator's mentions, if any."""
    narrator_candidate: str = ""
    """The name of another character who is probably the narrator, if any."""
    last_edited: str = ""
    """The name of the character that the last edit produced, if any."""

    @property
    def names(self) -> list[str]:
        return [character.name for character in self.characters]

    def resolve_names(self, names: Iterable[str]) -> list[str]:
        """Return the current name of each character who has one of `names`, as after a merge."""
        resolved: list[str] = []
        for name in names:
            resolved += [c.name for c in self.characters if name in c.aliases] or [
                c.name for c in self.characters if name in c.synonyms
            ]
        return list(dict.fromkeys(resolved))


@dataclass(frozen=True)
class _DetectedCast:
    main: list[AliasGroup]
    minor: list[AliasGroup]
    is_play: bool = False
    narrator: Alias | None = None
    narrator_name: Alias | None = None


def _detect_speakers(book: Book, annotated_text: AnnotatedText) -> _DetectedCast:
    """A joint speech, named "A, B", counts for both A and B."""
    edges = annotated_text.tokens.find_token_indices(
        [offset for speech in book.speeches for offset in (speech.start, speech.end)]
    )
    aliases: dict[str, Alias] = {}
    for speech, (first, end) in zip(book.speeches, edges.reshape(-1, 2).tolist(), strict=True):
        if end > first and speech.name.strip():
            synonyms = book.speaker_synonyms.get(speech.name, ())
            alias = Alias(speech.name, "", (), synonyms=synonyms)
            aliases.setdefault(speech.name.casefold(), alias).spans.append((first, end))
    speakers, joint_speakers = [], []
    for name, alias in aliases.items():
        members = [aliases[part] for part in name.split(", ") if part in aliases]
        if len(members) == name.count(", ") + 1 > 1:
            for member in members:
                member.spans.extend(alias.spans)
            joint_speakers.append([alias])
        else:
            speakers.append([alias])
    speakers.sort(key=count_mentions, reverse=True)
    minor = speakers[MAX_CAST_SIZE:] + joint_speakers
    return _DetectedCast(speakers[:MAX_CAST_SIZE], minor, is_play=True)


def _detect_people(book: Book, annotated_text: AnnotatedText) -> _DetectedCast:
    context, is_speech = MentionContext(annotated_text), find_direct_speech(book)
    aliases, narrator = find_aliases(context), find_narrator(context, is_speech)
    evidence = CoreferenceEvidence(aliases, annotated_text.tokens, is_speech, narrator)
    people = find_people(aliases, annotated_text.language, evidence)
    people.sort(key=count_mentions, reverse=True)
    third_count = count_mentions(people[:3][-1]) if people else 0
    min_mentions = max(MIN_MENTIONS, third_count * MIN_MENTION_RATIO)
    main: list[AliasGroup] = [[narrator]] if narrator else []
    minor: list[AliasGroup] = []
    narrator_name = find_narrator_name(people, evidence)
    for group in people:
        is_main = (
            count_mentions(group) >= min_mentions
            or sum(len(alias.speaking_tokens) for alias in group) >= MIN_SPEECHES
        )
        is_main = (is_main and len(main) < MAX_CAST_SIZE) or narrator_name in group
        (main if is_main else minor).append(group)
    return _DetectedCast(main, minor, narrator=narrator, narrator_name=narrator_name)


def _detect_cast(book: Book, annotated_text: AnnotatedText) -> _DetectedCast:
    """A book is a play if speeches cover at least half of its text."""
    is_play = sum(speech.end - speech.start for speech in book.speeches) * 2 >= len(book.text)
    return (_detect_speakers if is_play else _detect_people)(book, annotated_text)


class _CastBuilder:
    """A mutable cast to which edits are applied. The detected groups are not modified."""

    def __init__(self, annotated_text: AnnotatedText, detected: _DetectedCast) -> None:
        self.annotated_text, self.is_play = annotated_text, detected.is_play
        self.main, self.minor = list(detected.main), list(detected.minor)

    def _get_alias_key(self, text: str) -> list[str]:
        """Return a comparison key that ignores case, punctuation and a leading article."""
        words = _WORD_PATTERN.findall(normalize_typography(text).casefold())
        return words[len(words) > 1 and words[0] in self.annotated_text.language.articles :]

    def _search_text(self, text: str) -> Alias:
        """Build an alias from all matches of `text`. Words capitalized in `text` match only so."""
        names, base = self.annotated_text.names, self.annotated_text.names.base_key_ids
        words = strip_clitics(
            _WORD_PATTERN.findall(normalize_typography(text)), self.annotated_text.language
        )
        matches = np.full(len(names.token_key_ids), bool(words) and not self.is_play)
        for i, word in enumerate(words):
            is_word = np.isin(base, base[names.match_keys([word])])[names.token_key_ids]
            matches &= shift_flags(is_word & (names.capitalized | word[0].islower()), -i)
        if not matches.any():
            problem = "is not a speaker in this play" if self.is_play else "is not in this text"
            raise SentiArtError(f"“{text}” {problem}; check its spelling.")
        return Alias(
            text,
            "",
            (),
            [(index, index + len(words)) for index in np.flatnonzero(matches).tolist()],
        )

    def _find_aliases(self, text: str) -> list[tuple[Alias, AliasGroup]]:
        """Return the alias that `text` names, or all that have it as a synonym, with its group."""
        known = [(alias, group) for group in self.main + self.minor for alias in group]
        key = self._get_alias_key(text)
        matches = (
            [pair for pair in known if pair[0].text.casefold() == text.casefold()][:1]
            or [pair for pair in known if key in map(self._get_alias_key, pair[0].synonyms)]
            or [pair for pair in known if self._get_alias_key(pair[0].text) == key][:1]
        )
        return matches or [(alias := self._search_text(text), [alias])]

    def apply_edit(self, edit: CastEdit) -> None:
        """Apply `edit` atomically: if any name is unknown, raise and change nothing."""
        matches = [match for name in edit.names for match in self._find_aliases(name)]
        moves_group = edit.verb != "split"
        moved = [
            member for alias, group in matches for member in (group if moves_group else [alias])
        ]
        if edit.verb == "remove":  # removing a secondary alias keeps its character
            moved = [member for a, group in matches for member in (group if a is group[0] else [a])]
        new_group = list(dict.fromkeys([matches[0][0], *moved]))
        for groups in (self.main, self.minor):
            remaining = ([alias for alias in group if alias not in new_group] for group in groups)
            groups[:] = filter(None, remaining)
        (self.minor if edit.verb == "remove" else self.main).append(new_group)

    def _assign_mentions(self) -> dict[Alias, list[tuple[int, int]]]:
        """Of overlapping mentions ("Bennet", "Mrs. Bennet"), keep the longer, or the later edit."""
        candidates = [
            (span, alias) for group in self.main[::-1] for alias in group for span in alias.spans
        ]
        is_assigned = bytearray(len(self.annotated_text.tokens))
        spans_by_alias: dict[Alias, list[tuple[int, int]]] = {}
        for (first, end), alias in sorted(
            candidates, key=lambda candidate: candidate[0][0] - candidate[0][1]
        ):
            if not any(is_assigned[first:end]):
                is_assigned[first:end] = b"\1" * (end - first)
                spans_by_alias.setdefault(alias, []).append((first, end))
        return spans_by_alias

    def build_characters(self) -> list[Character]:
        if self.is_play:  # a joint speech belongs to each of its speakers
            spans_by_alias = {alias: alias.spans for group in self.main for alias in group}
        else:
            spans_by_alias = self._assign_mentions()
        characters = []
        for group in self.main:
            if spans := sorted({span for alias in group for span in spans_by_alias.get(alias, ())}):
                counts = {a.text: len(spans_by_alias[a]) for a in group if a in spans_by_alias}
                synonyms = frozenset(name for a in group for name in (a.text, *a.synonyms))
                characters.append(Character(group[0].text, counts, np.array(spans), synonyms))
        return sorted(characters, key=lambda character: -len(character.spans))


def find_cast(
    book: Book,
    settings: Settings = Settings(),
    edits: Sequence[CastEdit] = (),
    progress: ProgressCallback = ignore_progress,
) -> Cast:
    """Find the main characters. Of `settings`, only the language and the name lists are used."""
    if len(edits) > MAX_EDITS:
        raise SentiArtError(f"A cast takes at most {MAX_EDITS} changes; undo some.")
    annotated_text, _ = annotate_book(book, settings, progress)

    detected = annotated_text.cache.get_or_compute(
        "people", lambda: _detect_cast(book, annotated_text)
    )
    builder = _CastBuilder(annotated_text, detected)
    edit_errors = []
    for edit in edits:
        try:
            builder.apply_edit(edit)
        except SentiArtError as error:
            edit_errors.append(str(error))
    minor = sorted(builder.minor, key=lambda group: -count_mentions(group))
    characters = builder.build_characters()
    narrator, candidate = (
        next((c.name for c in characters if alias and alias.text in c.aliases), "")
        for alias in (detected.narrator, detected.narrator_name)
    )
    is_unnamed = detected.narrator is not None and [detected.narrator] in builder.main
    return Cast(
        tuple(characters),
        builder.is_play,
        {group[0].text: count_mentions(group) for group in minor},
        tuple(edit_errors),
        narrator,
        candidate if narrator and is_unnamed else "",
        builder.main[-1][0].text if edits and edits[-1].verb != "remove" and builder.main else "",
    )
