"""Detection of character and place names, so that names like Joy or Rose do not bias scores."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sentiart_core.languages import Language
from sentiart_core.nlp.name_features import NameFeatures, compute_name_features
from sentiart_core.nlp.normalization import (
    get_first_letters,
    is_single_letter,
    normalize_typography,
    strip_clitics,
)
from sentiart_core.nlp.tokenizer import Tokens, shift_flags
from sentiart_core.nlp.unique_list import UniqueList
from sentiart_core.nlp.word_forms import WordForms, has_capitalized_nouns


@dataclass(frozen=True, eq=False)
class DetectedNames:
    """The book's keys (lowercased words without clitics), and which of them are names."""

    keys: UniqueList[str]
    token_key_ids: np.ndarray
    capitalized: np.ndarray
    """For each token, whether it is capitalized. Only capitalized tokens can be names."""
    is_name: np.ndarray
    """For each key, whether it was detected as a name."""
    base_key_ids: np.ndarray
    """For each key, the id of its uninflected name (Gretes -> Grete), or its own id."""
    is_title: np.ndarray
    """For each token, whether it is a title before a name, like Miss."""

    def count_mentions(self) -> dict[str, int]:
        """Mention counts of the detected names, in descending order."""
        mentions = np.bincount(
            self.base_key_ids[self.token_key_ids[self.capitalized]], minlength=len(self.keys)
        )
        mentions[~self.is_name] = 0
        order = np.argsort(-mentions, kind="stable")[: np.count_nonzero(mentions)]
        return {self.keys[i].capitalize(): int(mentions[i]) for i in order.tolist()}

    def match_keys(self, words: Iterable[str]) -> np.ndarray:
        """For each key, whether it is one of `words`."""
        return self.keys.is_in(
            normalize_typography(part).lower() for word in words for part in word.split()
        )

    def build_token_mask(
        self, added: Iterable[str] = (), removed: Iterable[str] = ()
    ) -> np.ndarray:
        """For each token, whether it is part of a name, after applying `added` and `removed`."""
        is_removed = self.match_keys(removed)
        is_selected = (
            self.is_name & ~is_removed & ~is_removed[self.base_key_ids]
        ) | self.match_keys(added)
        return (is_selected[self.token_key_ids] & self.capitalized) | self.is_title


def find_names(tokens: Tokens, forms: WordForms, language: Language) -> DetectedNames:
    stems = strip_clitics(tokens.types, language)
    keys = UniqueList(map(str.lower, stems))
    token_key_ids = keys.ids.take(tokens.type)
    capitalized = np.strings.isupper(get_first_letters(stems)).take(tokens.type)
    precedes_capitalized = capitalized & shift_flags(capitalized & tokens.joined_to_previous, -1)
    is_title = keys.is_in(language.titles).take(token_key_ids) & precedes_capitalized
    is_honorific = (
        keys.is_in(language.male | language.female | language.ranks).take(token_key_ids)
        & precedes_capitalized
    )
    features = compute_name_features(
        tokens, forms, language, keys, token_key_ids, capitalized, is_title | is_honorific
    )
    nouns_are_capitalized = has_capitalized_nouns(tokens) and (
        language.capital_nouns or len(tokens) > 2000
    )
    is_name = (
        _detect_by_context(features)
        if nouns_are_capitalized
        else _detect_by_capitalization(features)
    )
    if not language.pipelines:
        is_name |= _detect_without_tagger(features, nouns_are_capitalized)
    is_name &= _is_name_candidate(features, keys, language)
    base_key_ids = np.arange(len(keys))
    for i in np.flatnonzero(is_name).tolist():
        for suffix in sorted(language.name_endings):
            inflected_id = keys.index_by_item.get(keys[i] + suffix)
            if (
                inflected_id is None
                or not 0 < features.capitalized_count[inflected_id] < features.capitalized_count[i]
            ):
                continue
            # "Roses" is the genitive of Rose, but "die Rosen", with a determiner, is a noun.
            if is_name[inflected_id] or features.determiner_ratio[inflected_id] <= 0.25:
                is_name[inflected_id], base_key_ids[inflected_id] = True, base_key_ids[i]
    for pattern, replacement in language.archaic_cases:  # Katharinen -> Katharina
        for i in np.flatnonzero(is_name & (base_key_ids == np.arange(len(keys)))).tolist():
            stem_id = keys.index_by_item.get(re.sub(pattern, replacement, keys[i]), i)
            if (
                is_name[stem_id]
                and features.capitalized_count[stem_id] > features.capitalized_count[i]
            ):
                base_key_ids[base_key_ids == i] = base_key_ids[stem_id]
    return DetectedNames(keys, token_key_ids, capitalized, is_name, base_key_ids, is_title)


def _is_frequent(
    features: NameFeatures, count: np.ndarray, min_count: int, min_ratio: float
) -> np.ndarray:
    return count >= np.maximum(min_count, features.capitalized_count * min_ratio)


def _is_person(features: NameFeatures) -> np.ndarray:
    """Keys that occur with speech verbs or titles, mostly without articles, also mid-sentence."""
    return (
        _is_frequent(features, features.speech_count + features.title_count, 2, 0.02)
        & (features.article_ratio < 0.5)
        & (features.mid_sentence_count * 4 > features.capitalized_count)
    )


def _is_function_word_name(features: NameFeatures) -> np.ndarray:
    """Function words that act as a name without speaking: "Will shakes his head"."""
    return (
        features.is_function_word
        & _is_frequent(features, features.subject_count, 3, 0.1)
        & _is_frequent(features, features.mid_sentence_count, 3, 0.25)
        & (features.mid_sentence_count * 10 > features.lowercase_count)
        & (features.article_ratio < 0.2)
    )


def _is_subject(features: NameFeatures) -> np.ndarray:
    """Overrepresented keys that occur as subjects or vocatives, mostly without an article."""
    is_subject_or_vocative = _is_frequent(features, features.subject_count, 2, 0.1) | _is_frequent(
        features, features.vocative_count, 5, 0.25
    )
    lacks_article = (features.article_ratio < 0.5) & (features.determiner_ratio < 0.2)
    return (
        is_subject_or_vocative
        & lacks_article
        & (features.capitalized_count >= 3)
        & (features.frequency_ratio > 40)
        & features.is_lemma
    )


def _detect_by_capitalization(features: NameFeatures) -> np.ndarray:
    """Detect names by mid-sentence capitalization, for texts with lowercase common nouns."""
    confirmed = (
        (features.mid_sentence_count >= 2)
        | features.is_proper_noun
        | features.is_unknown
        | (features.speech_count + features.title_count > 0)
    )
    is_noun_homograph = (
        (features.mid_sentence_count >= 3)
        & (features.mid_sentence_count * 4 >= features.lowercase_count)
        & (features.article_ratio < 0.3)
    )
    only_sentence_initial = (features.lowercase_count == 0) & (
        (_is_subject(features) & features.is_noun)
        | (features.is_proper_noun & (features.subject_count > 0))
    )
    return (
        ((features.mid_sentence_count > features.lowercase_count) & confirmed)
        | _is_person(features)
        | _is_function_word_name(features)
        | is_noun_homograph
        | only_sentence_initial
    )


def _detect_by_context(features: NameFeatures) -> np.ndarray:
    """Detect names by their adjacent words, for texts that capitalize all nouns."""
    proper_or_unknown = (
        (features.is_proper_noun | features.is_unknown)
        & (features.lowercase_count <= features.capitalized_count)
        & ((features.mid_sentence_count > 0) | (features.subject_count >= 2))
    )
    lacks_article = (features.capitalized_count >= 2 + features.is_unknown) & (
        features.article_ratio < 0.25
    )
    has_speech_or_title = (features.speech_count + features.title_count > 0) & (
        features.article_ratio < 0.5
    )
    subject = _is_subject(features) & (
        features.is_noun | (features.mid_sentence_count * 3 > features.capitalized_count)
    )
    # In dialectal and southern German a name often, but not always, takes an article.
    speaker = _is_frequent(features, features.speech_count + features.article_speech_count, 3, 0.02)
    has_person_contexts = _is_frequent(
        features,
        features.speech_count
        + features.title_count
        + features.subject_count
        + features.vocative_count,
        4,
        0.08,
    )
    is_overrepresented = (
        (features.frequency_ratio > 80)
        & (features.capitalized_count >= 15)
        & features.is_lemma
        & (features.mid_sentence_count > features.lowercase_count)
    )
    is_name_with_article = (speaker & proper_or_unknown & (features.article_ratio < 0.85)) | (
        is_overrepresented & (has_person_contexts | (speaker & (features.determiner_ratio < 0.6)))
    )
    return (
        (proper_or_unknown & (lacks_article | has_speech_or_title))
        | _is_person(features)
        | subject
        | is_name_with_article
    )


def _detect_without_tagger(features: NameFeatures, nouns_are_capitalized: bool) -> np.ndarray:
    """Detect the names that the other rules confirm only by word class."""
    is_overrepresented = (features.frequency_ratio > 40) | features.is_unknown
    if nouns_are_capitalized:
        return is_overrepresented & _is_frequent(features, features.vocative_count, 5, 0.1)
    min_count = np.where(is_overrepresented, 3, 10)
    return (features.mid_sentence_count > features.lowercase_count) | (
        (features.lowercase_count == 0) & (features.capitalized_count >= min_count)
    )


def _is_name_candidate(
    features: NameFeatures, keys: UniqueList[str], language: Language
) -> np.ndarray:
    """Exclude He, Sie and God always; Will and Death unless they have a person's contexts."""
    person = _is_person(features)
    stop_words = language.sacred | language.titles | language.determiners | language.function
    return (
        (
            ~features.is_function_word
            | ((person | _is_function_word_name(features)) & ~features.is_pronoun)
        )
        & (
            ~keys.is_in(language.personified)
            | (person & (features.speech_count >= 3) & (features.article_ratio < 0.3))
        )
        & ~keys.is_in(stop_words)
        & ~is_single_letter(keys)
    )
