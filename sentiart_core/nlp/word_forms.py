"""The dictionary form, word class and lemma of every word in a book."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentiart_core.languages import Language
from sentiart_core.nlp.normalization import (
    find_dictionary_spellings,
    is_single_letter,
    strip_clitics,
)
from sentiart_core.nlp.tokenizer import Tokens
from sentiart_core.nlp.unique_list import UniqueList
from sentiart_core.spaces import OPEN_CLASSES, WORD_CLASSES, Space

_MAX_CLOSED_CLASS_RANK = 10_000
"""Function words are frequent, so a closed-class tag above this rank is a tagger error."""


@dataclass(frozen=True, eq=False)
class WordForms:
    """`token_form_ids` indexes `words`; the other arrays have one element per form."""

    words: list[str]
    token_form_ids: np.ndarray
    rank: np.ndarray
    """Rank in `dictionary`, or -1."""
    word_class: np.ndarray
    is_content: np.ndarray
    dictionary: Space | None

    def has_word_class(self, *class_names: str) -> np.ndarray:
        return np.isin(WORD_CLASSES, class_names)[self.word_class]

    @cached_property
    def lemma_rank(self) -> np.ndarray:
        if self.dictionary is None or self.dictionary.annotations is None:
            return self.rank
        return np.where(self.rank < 0, -1, self.dictionary.annotations.lemma[self.rank])

    @cached_property
    def lemmas(self) -> list[str]:
        """Each form's lemma, or the form itself where none is known."""
        lemmas = list(self.words)
        changed = np.flatnonzero(self.lemma_rank != self.rank)
        if self.dictionary is not None:
            changed_lemmas = self.dictionary.vocabulary.get_words(self.lemma_rank[changed])
            for i, lemma in zip(changed.tolist(), changed_lemmas, strict=True):
                lemmas[i] = lemma
        return lemmas

    @cached_property
    def lemma_id(self) -> np.ndarray:
        """An id per form, shared by forms with the same lemma."""
        unknown_ids = -1 - np.arange(len(self.words))
        return np.unique(
            np.where(self.rank < 0, unknown_ids, self.lemma_rank), return_inverse=True
        )[1]

    def get_rows(self, space: Space, use_lemmas: bool = False) -> np.ndarray:
        """The row in `space` of each form, or of its lemma if `use_lemmas`."""
        if space is self.dictionary:
            return space.get_rows_for_ranks(self.lemma_rank if use_lemmas else self.rank)
        return space.find_rows(self.lemmas if use_lemmas else self.words)


def _compute_capitalized_ratio(tokens: Tokens) -> float:
    """The fraction of mid-sentence tokens that are capitalized."""
    capitalized_mid_sentence = (tokens.capitalized & ~tokens.all_caps)[
        tokens.type[~tokens.after_boundary]
    ]
    return float(capitalized_mid_sentence.sum() / max(len(capitalized_mid_sentence), 1))


def has_capitalized_nouns(tokens: Tokens) -> bool:
    """Whether the text capitalizes common nouns, as German and older English do."""
    return _compute_capitalized_ratio(tokens) > 0.12


def look_up_forms(
    words: list[str], case_is_ambiguous: np.ndarray, language: Language, dictionary: Space | None
) -> WordForms:
    """Forms for `words` with normalized typography. `token_form_ids` is parallel to `words`."""
    stems = strip_clitics(words, language)
    if dictionary is None:
        spellings, spelling_ranks = [stem.lower() for stem in stems], np.full(len(stems), -1)
    else:
        spellings, spelling_ranks = find_dictionary_spellings(
            stems, case_is_ambiguous, language, dictionary.vocabulary
        )
    forms = UniqueList(spellings)
    if dictionary and dictionary.annotations:  # spelled as by find_dictionary_spellings
        rank = np.empty(len(forms), np.int32)
        rank[forms.ids] = spelling_ranks
        word_class = np.where(rank < 0, 0, dictionary.annotations.word_class[rank])
    else:
        rank = dictionary.find_ranks(forms) if dictionary else np.full(len(forms), -1)
        word_class = np.zeros(len(forms), np.uint8)
    is_function_word = (word_class >= len(OPEN_CLASSES)) & (rank < _MAX_CLOSED_CLASS_RANK)
    if language.pipelines or (dictionary and dictionary.annotations):
        function_words = language.function | language.determiners
        is_function_word |= forms.is_in(function_words) | is_single_letter(forms)
    return WordForms(list(forms), forms.ids, rank, word_class, ~is_function_word, dictionary)


def find_token_forms(tokens: Tokens, language: Language, dictionary: Space | None) -> WordForms:
    """Look up each type once, or twice if it occurs with both ambiguous and significant case."""
    case_is_ambiguous = np.zeros(len(tokens), bool)
    if language.capital_nouns:
        capitalized = tokens.capitalized.take(tokens.type)
        case_is_ambiguous = tokens.all_caps.take(tokens.type) | (
            capitalized & tokens.after_boundary
        )
        if (
            len(tokens) >= 50 and _compute_capitalized_ratio(tokens) < 0.05
        ):  # nouns printed in lower case
            case_is_ambiguous |= ~capitalized
    token_keys = tokens.type * 2 + case_is_ambiguous
    unique_keys = np.flatnonzero(np.bincount(token_keys))
    words = [tokens.types[i] for i in (unique_keys // 2).tolist()]
    forms = look_up_forms(words, unique_keys % 2 == 1, language, dictionary)
    form_by_key = np.zeros(len(tokens.types) * 2, np.int32)
    form_by_key[unique_keys] = forms.token_form_ids
    return WordForms(
        forms.words,
        form_by_key.take(token_keys),
        forms.rank,
        forms.word_class,
        forms.is_content,
        dictionary,
    )
