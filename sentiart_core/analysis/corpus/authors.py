"""Decide which books share an author, for statistics that treat authors as independent."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import pandas as pd

from sentiart_core.analysis.corpus.corpus_table import normalize_author
from sentiart_core.analysis.corpus.metadata import AUTHOR_COLUMN
from sentiart_core.parsing import MISSING_VALUE_MARKERS
from sentiart_core.text_formatting import format_quoted_list

_ANONYMOUS = re.compile(
    r"(author )?(anon|an[oó]n[iy]m(o|e|ous|us)?|unknown|unbekannt|inconnu|various|n\W*n)"
    r"( author)?\W*"
)
_MIN_MISSPELLED_LENGTH = 5

NameWords = tuple[str, ...]


def _split_name(name: str) -> NameWords:
    """Return the sorted words of `name` without accents and life dates; none if it is anonymous."""
    name = name.strip().casefold()
    if name in MISSING_VALUE_MARKERS or _ANONYMOUS.fullmatch(name.strip("[]()")):
        return ()
    name = re.sub(
        r"[\u0300-\u036f]|\d{4}\??\s*[-–]\s*\d{4}", "", unicodedata.normalize("NFD", name)
    )
    return tuple(normalize_author(name).split())


def _is_abbreviation(short: NameWords, full: NameWords) -> bool:
    """Whether `short` is `full` with some words omitted or reduced to their initials."""
    remaining = list(full)
    for word in sorted(short, key=len, reverse=True):
        is_initial = len(word) == 1 and word.isalpha()
        matches = [other for other in remaining if word == (other[0] if is_initial else other)]
        if not matches:
            return False
        remaining.remove(matches[0])
    return short != full


def _find_full_names(names: Iterable[NameWords]) -> dict[NameWords, list[NameWords]]:
    """Map each name to the unabbreviated names that it may stand for, or else to itself."""
    names_by_word, expansions = defaultdict(list), {}
    for name in (names := list(names)):
        for word in set(name):
            names_by_word[word].append(name)
    for name in names:
        complete_words = [word for word in name if len(word) > 1 or not word.isalpha()]
        candidates = min((names_by_word[word] for word in complete_words), key=len, default=[])
        expansions[name] = [other for other in candidates if _is_abbreviation(name, other)]
    return {
        name: [other for other in others if not expansions[other]] or [name]
        for name, others in expansions.items()
    }


def _find_misspellings(names: Iterable[NameWords]) -> list[tuple[NameWords, NameWords]]:
    """Return the pairs of names that differ by one letter in one long word."""
    names_by_deletion = defaultdict(list)
    for name in names:
        for index, word in enumerate(name):
            if len(word) >= _MIN_MISSPELLED_LENGTH and word.isalpha():
                for variant in {word[:i] + word[i + 1 :] for i in range(len(word) + 1)}:
                    names_by_deletion[variant, name[:index] + name[index + 1 :]].append(name)
    pairs = (pair for group in names_by_deletion.values() for pair in combinations(group[:3], 2))
    return sorted({(first, second) for first, second in pairs if first != second})


def identify_authors(books: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Return a key for each book's author, and notes on merged and similar names.

    A book without an author has its own key, which starts with "/".
    """
    names = [_split_name(author) for author in books[AUTHOR_COLUMN]]
    spellings = {name: text for name, text in zip(names, books[AUTHOR_COLUMN], strict=True) if name}
    full_names = _find_full_names(spellings)
    resolved = {name: full[0] if len(full) == 1 else name for name, full in full_names.items()}
    merged_pairs = [(name, full) for name, full in resolved.items() if name != full]
    similar_pairs = [(name, full[0]) for name, full in full_names.items() if len(full) > 1]
    similar_pairs += _find_misspellings(dict.fromkeys(resolved.values()))
    notes = [
        template.format(format_quoted_list([f"{spellings[a]} / {spellings[b]}" for a, b in pairs]))
        for template, pairs in (
            ("Counted as one author: {}. If that is wrong, give the full names.", merged_pairs),
            ("Counted as two authors: {}. If they are one, spell them alike.", similar_pairs),
        )
        if pairs
    ]
    keys = [
        " ".join(resolved[name]) if name else f"/{file}"
        for name, file in zip(names, books.file, strict=True)
    ]
    return pd.Series(keys, books.index, dtype=object), notes
