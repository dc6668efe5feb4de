"""Language detection: by common words where they are decisive, else by a statistical identifier."""

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.language_identifier import compute_language_probabilities
from sentiart_core.languages import Language, load_languages, merge_language_column
from sentiart_core.nlp.tokenizer import Tokens
from sentiart_core.spaces import COMMON_WORD_RANK_LIMIT, list_installed_spaces, load_space

_MIN_TOKEN_COUNT = 50
_MIN_COMMON_WORD_RATIO = 0.15
"""A language's common words are 25 to 45% of its tokens, and far less in other languages."""
_DECISIVE_COMMON_WORD_RATIO = 0.25
_MIN_PROBABILITY = 0.3
_SAMPLE_COUNT, _SAMPLE_WORDS = 25, 100


def count_common_words(tokens: Tokens, block_size: int) -> dict[str, np.ndarray]:
    """For each language that lists common words, their count in each `block_size` tokens."""
    languages = [language for language in load_languages().values() if language.common]
    words = sorted(merge_language_column("common") & tokens.lowercase_types.index_by_item.keys())
    membership = np.array([[word in x.common for word in [*words, ""]] for x in languages], "u1")
    columns = np.full(len(tokens.lowercase_types), len(words), np.int16)
    columns[tokens.lowercase_types.find_indices(words)] = np.arange(len(words))
    token_columns = np.pad(
        columns[tokens.lowercase_types.ids].take(tokens.type),
        (0, -len(tokens) % block_size),
        constant_values=len(words),
    )
    token_membership = membership.T.take(token_columns.reshape(-1, block_size).T, axis=0)
    counts = token_membership.sum(axis=0, dtype=np.min_scalar_type(block_size))
    return {language.code: row for language, row in zip(languages, counts.T, strict=True)}


def compute_common_word_ratios(tokens: Tokens) -> dict[str, float]:
    """For each language that lists common words, the fraction of tokens that are among them."""
    counts = np.bincount(tokens.lowercase_types.ids, tokens.counts)
    return {
        code: counts[tokens.lowercase_types.find_indices(language.common)].sum() / len(tokens)
        for code, language in load_languages().items()
        if language.common
    }


def _identify_statistically(tokens: Tokens) -> Language | None:
    """The listed language with the highest mean probability over evenly spaced samples."""
    totals: dict[str, float] = {}
    parts = np.array_split(tokens.type, min(len(tokens) // _SAMPLE_WORDS + 1, _SAMPLE_COUNT))
    for part in parts:
        sample = " ".join(tokens.types[i] for i in part[:_SAMPLE_WORDS].tolist()).lower()
        for code, probability in compute_language_probabilities(sample).items():
            totals[code] = totals.get(code, 0) + probability / len(parts)
    best = max(totals, key=totals.__getitem__)
    return load_languages().get(best) if totals[best] >= _MIN_PROBABILITY else None


def _detect_by_vocabulary(tokens: Tokens) -> Language | None:
    """For a word list: the installed language with clearly the lowest mean frequency rank."""
    mean_ranks: dict[str, float] = {}
    for info in list_installed_spaces():
        if info.language in load_languages():
            ranks = load_space(info.name).find_ranks(tokens.types[:2000])
            mean_rank = float(np.exp(np.log(np.where(ranks < 0, 1e6, ranks + 100)).mean()))
            mean_ranks[info.language] = min(mean_rank, mean_ranks.get(info.language, np.inf))
    best, second_best = [*sorted(mean_ranks.values()), np.inf, np.inf][:2]
    if best < min(COMMON_WORD_RANK_LIMIT, second_best / 2):
        return load_languages()[min(mean_ranks, key=mean_ranks.__getitem__)]
    return None


def detect_language(tokens: Tokens) -> Language | None:
    """The text's language, or None if it is ambiguous."""
    ratios = compute_common_word_ratios(tokens)
    best, second_best = sorted(ratios, key=ratios.__getitem__, reverse=True)[:2]
    # In a short word list, "war" and "die" are not evidence of German.
    is_running_text = len(tokens) >= _MIN_TOKEN_COUNT or tokens.joined_to_previous.mean() > 0.3
    if not is_running_text:
        return _detect_by_vocabulary(tokens)
    language = load_languages()[best]
    is_likely = ratios[best] >= max(_MIN_COMMON_WORD_RATIO, ratios[second_best] * 1.05)
    is_decisive = ratios[best] >= max(_DECISIVE_COMMON_WORD_RATIO, ratios[second_best] * 1.2)
    # The other languages have close relatives that list no common words.
    if language.pipelines and is_decisive:
        return language
    if len(tokens) < _MIN_TOKEN_COUNT and is_likely:  # too short for the identifier
        return language
    return (
        _identify_statistically(tokens)
        or (language if is_likely else None)
        or _detect_by_vocabulary(tokens)
    )


def build_unknown_language_error() -> SentiArtError:
    return SentiArtError(
        "The language of this text is not clear; choose it yourself, or import a vector space "
        "for it."
    )


def check_language(tokens: Tokens, language: Language) -> None:
    """Raise if the text is clearly in a language other than `language`.

    Spaces trained on web text contain most foreign words, so coverage would not reveal the
    mismatch.
    """
    if len(tokens) < _MIN_TOKEN_COUNT:
        return
    ratios = compute_common_word_ratios(tokens)
    best_ratio = max(ratios.values())
    if language.common:
        is_mismatch = ratios[language.code] < max(best_ratio * 0.6, _MIN_COMMON_WORD_RATIO / 2)
    else:
        is_mismatch = language.multilingual and best_ratio >= _DECISIVE_COMMON_WORD_RATIO
    detected = detect_language(tokens) if is_mismatch else None
    # Without common words to compare, the identifier may confuse `language` with a relative.
    if detected and detected is not language and (language.common or detected.pipelines):
        raise SentiArtError(
            f"This text reads as {detected.name}, which a vector space for "
            f"{language.name} does not cover; choose the text's own language and a space for it."
        )
