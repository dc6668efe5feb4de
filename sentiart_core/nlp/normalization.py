"""Normalization of typography, clitics, historical spelling and case for vocabulary lookup."""

import re
import unicodedata

import numpy as np

from sentiart_core.languages import Language
from sentiart_core.parsing import INVISIBLE_CHARACTERS
from sentiart_core.spaces import Vocabulary

APOSTROPHES = "'’‘`´ʼ"
_SMALL_E_ABOVE, _DIAERESIS, _ROUND_R = "\u0364", "\u0308", "\ua75b"
_REPLACEMENTS = {
    **dict.fromkeys(APOSTROPHES, "'"),
    **dict.fromkeys(INVISIBLE_CHARACTERS, ""),
    _SMALL_E_ABOVE: _DIAERESIS,
    _ROUND_R: "r",
}
_UNKNOWN_RANK = 2**40
_MIN_RANK_RATIO = 3


def normalize_typography(text: str) -> str:
    """Normalize ligatures, long s and superscript e, and remove invisible characters."""
    if text.isascii() and "`" not in text:
        return text
    for old, replacement in _REPLACEMENTS.items():
        text = text.replace(old, replacement)
    return unicodedata.normalize("NFKC", text)


def get_first_letters(words: list[str]) -> np.ndarray:
    return np.array(words, "U1")


def is_single_letter(words: list[str]) -> np.ndarray:
    return np.fromiter(map(len, words), int, len(words)) < 2


def strip_clitics(words: list[str], language: Language) -> list[str]:
    """Reduce words to their content part: father's -> father, don't -> not, l'amour -> amour."""
    rules = [
        (re.compile(pattern, re.IGNORECASE), replacement)
        for pattern, replacement in language.clitics
    ]

    def strip_word(word: str) -> str:
        for pattern, replacement in rules:
            word = pattern.sub(replacement, word) or word
        return word

    return [strip_word(word) if "'" in word else word for word in words]


def _get_ranks(words: list[str], vocabulary: Vocabulary) -> np.ndarray:
    ranks = vocabulary.find_ranks(words).astype(np.int64)
    return np.where(ranks < 0, _UNKNOWN_RANK, ranks)


def modernize_spellings(
    words: list[str], language: Language, vocabulary: Vocabulary
) -> tuple[list[str], np.ndarray]:
    """Each word's modern spelling, and its frequency rank (`_UNKNOWN_RANK` if unknown).

    A rule applies only if it lowers the rank by a factor over `_MIN_RANK_RATIO`, so Thür becomes
    Tür and Thron is unchanged. Old spellings often have vectors, but low-quality ones.
    """
    best_spellings, ranks = list(words), _get_ranks(words, vocabulary)
    if not language.respellings:
        return best_spellings, ranks
    rules = [
        (re.compile(pattern, re.MULTILINE), replacement)
        for pattern, replacement in language.respellings
    ]
    lines = "\n".join(words)
    starts = np.cumsum(np.fromiter(map(len, ["", *words]), int) + 1) - 1
    spellings: dict[int, dict[str, None]] = {}
    for pattern, replacement in rules:
        match_offsets = [match.start() for match in pattern.finditer(lines)]
        for i in set((np.searchsorted(starts, match_offsets, "right") - 1).tolist()):
            variants = spellings.setdefault(i, {words[i]: None})
            variants.update({pattern.sub(replacement, word): None for word in list(variants)[:16]})
    word_indices = [i for i, variants in spellings.items() for _ in variants]
    candidates = [word for variants in spellings.values() for word in variants]
    candidate_ranks = _get_ranks(candidates, vocabulary)
    for position in np.flatnonzero(
        candidate_ranks * _MIN_RANK_RATIO < ranks[word_indices]
    ).tolist():
        if candidate_ranks[position] < ranks[word_indices[position]]:
            best_spellings[word_indices[position]], ranks[word_indices[position]] = (
                candidates[position],
                candidate_ranks[position],
            )
    return best_spellings, ranks


def find_dictionary_spellings(
    words: list[str], case_is_ambiguous: np.ndarray, language: Language, vocabulary: Vocabulary
) -> tuple[list[str], np.ndarray]:
    """The spelling and case under which each word is looked up, and its rank or -1.

    If the language capitalizes nouns, case distinguishes Weg from weg and is preserved, except
    where `case_is_ambiguous` (as at the start of a sentence): there the more frequent variant is
    used. Other languages prefer lower case.
    """
    if language.capital_nouns:
        preferred_case = [w.lower().capitalize() if w[:1].isupper() else w.lower() for w in words]
    else:
        preferred_case = list(map(str.lower, words))
    forms, ranks = modernize_spellings(preferred_case, language, vocabulary)
    needs_retry = ranks == _UNKNOWN_RANK
    if language.capital_nouns:
        needs_retry |= case_is_ambiguous
    retry_indices = np.flatnonzero(needs_retry).tolist()
    case_swapped = [preferred_case[i][:1].swapcase() + preferred_case[i][1:] for i in retry_indices]
    swapped_forms, swapped_ranks = modernize_spellings(case_swapped, language, vocabulary)
    for position in np.flatnonzero(swapped_ranks < ranks[retry_indices]).tolist():
        forms[retry_indices[position]] = swapped_forms[position]
    ranks[retry_indices] = np.minimum(ranks[retry_indices], swapped_ranks)
    return forms, np.where(ranks == _UNKNOWN_RANK, -1, ranks)
