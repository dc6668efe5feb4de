"""Context features of name mentions, such as whether the name speaks, acts or is a location."""

import numpy as np

from sentiart_core.languages import WordSet
from sentiart_core.nlp import has_capitalized_nouns, shift_flags
from sentiart_core.scoring import AnnotatedText, find_word_rows

_MAX_PRONOUN_DISTANCE = 12
"""The maximum distance in tokens from a name to a pronoun that is assumed to refer to it."""
_MIN_COUNTRY_SIMILARITY, _MIN_SEX_SIMILARITY = 0.55, 0.1


def _project_tokens(
    annotated_text: AnnotatedText,
    token_indices: np.ndarray,
    examples: WordSet,
    counterexamples: WordSet = frozenset(),
) -> np.ndarray:
    """Return each token's cosine with the sum of `examples` minus that of `counterexamples`."""
    space = annotated_text.forms.dictionary
    if space is None or not examples:
        return np.zeros(len(token_indices))
    rows = find_word_rows([*sorted(examples), *sorted(counterexamples)], space)
    signs = np.repeat([1, -1], [len(examples), len(counterexamples)])
    direction = signs[rows >= 0] @ space.get_vectors(rows[rows >= 0])
    forms, inverse = np.unique(
        annotated_text.forms.token_form_ids[token_indices], return_inverse=True
    )
    similarity = space.project_rows(
        space.get_rows_for_ranks(annotated_text.forms.rank[forms]), direction
    )
    return similarity[inverse] / (np.linalg.norm(direction) or 1)


class MentionContext:
    """Boolean arrays with one element per token, used by the character detection rules."""

    def __init__(self, annotated_text: AnnotatedText) -> None:
        language, names, tokens = (
            annotated_text.language,
            annotated_text.names,
            annotated_text.tokens,
        )
        self.annotated_text, self.joined = annotated_text, tokens.joined_to_previous
        self.capital_nouns = has_capitalized_nouns(tokens)
        self.key = names.base_key_ids.take(names.token_key_ids)
        self.titles = {word: word for word in language.male | language.female | language.ranks}
        self.titles |= dict(language.title_forms)
        self.title = self.match_words(frozenset(self.titles))
        self.particle = self.match_words(language.particles)
        saints = language.particles & (language.titles | language.abbreviations)
        self.saint = self.match_words(saints) & names.capitalized
        possessive = np.array([word.lower().endswith("'s") for word in tokens.types], bool)
        self.inflected = possessive.take(tokens.type) | (self.key != names.token_key_ids)
        self.article = self.mark_following(self.match_words(language.articles))
        self.speech = self.match_words(language.speech)
        self.after_preposition = self.mark_following(
            annotated_text.forms.has_word_class("ADP").take(annotated_text.forms.token_form_ids)
        )

    def add_titles(self, roles: set[str]) -> None:
        """Treat `roles` as titles: if "der Archivarius" speaks, "Archivarius Lindhorst" has one."""
        self.titles |= {role: role for role in roles}
        self.title |= self.match_words(frozenset(roles)) & self.annotated_text.names.capitalized

    def match_words(self, words: WordSet) -> np.ndarray:
        return self.annotated_text.names.keys.is_in(words).take(
            self.annotated_text.names.token_key_ids
        )

    def mark_following(self, flags: np.ndarray) -> np.ndarray:
        return shift_flags(flags, 1) & self.joined

    def mark_preceding(self, flags: np.ndarray) -> np.ndarray:
        return shift_flags(flags & self.joined, -1)

    def find_name_tokens(self) -> np.ndarray:
        names, forms = self.annotated_text.names, self.annotated_text.forms
        name = self.annotated_text.is_name & ~names.is_title
        capitalized_mid_sentence = names.capitalized & ~self.annotated_text.tokens.after_boundary
        content = forms.is_content.take(forms.token_form_ids)
        # Exclude common words that are capitalized mostly at sentence start: "So sagte er".
        capitals, lowercase = (
            np.bincount(self.key, flags) for flags in (names.capitalized, ~names.capitalized)
        )
        name &= (
            (np.bincount(self.key, capitalized_mid_sentence) * 3 >= capitals)
            | (lowercase <= capitals)
        )[self.key]
        titled = (
            self.mark_following(self.title & names.capitalized) & capitalized_mid_sentence & content
        )
        if self.capital_nouns:  # Don Sylvio, but not "gab der Frau Blumen"
            mostly_titled = np.bincount(self.key, titled) >= np.maximum(3, capitals / 2)
            name |= mostly_titled[self.key]
        else:  # Miss Temple, the Time Traveller, Baskerville Hall
            name |= titled | (
                (self.mark_following(name) | self.mark_preceding(name))
                & capitalized_mid_sentence
                & content
            )
        # In "Will you come?" and "May the best man win", the first word is not a name.
        name &= ~(
            ~content
            & ~capitalized_mid_sentence
            & self.mark_preceding(forms.has_word_class("PRON", "DET").take(forms.token_form_ids))
        )
        return (
            name
            & names.capitalized
            & ~self.title
            & ~(self.particle & self.mark_preceding(names.capitalized))
        )

    def is_speaker(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        after_speech_verb = self.mark_following(self.speech) | (
            self.article & shift_flags(self.speech, 2)
        )
        return after_speech_verb[first] | (
            self.mark_preceding(self.speech)[last] & ~self.after_preposition[first]
        )

    def infer_name_sexes(self, given_names: np.ndarray) -> np.ndarray:
        """Return 1 (male), -1 (female) or 0 for the tokens `given_names`, from their vectors."""
        language = self.annotated_text.language
        similarity = _project_tokens(
            self.annotated_text, given_names, language.male_names, language.female_names
        )
        return (similarity > _MIN_SEX_SIMILARITY).astype(int) - (similarity < -_MIN_SEX_SIMILARITY)

    def compute_features(self, first: np.ndarray, last: np.ndarray) -> dict[str, np.ndarray]:
        """Return a boolean array per feature, for the mentions from token `first` to `last`."""
        language, forms, tokens = (
            self.annotated_text.language,
            self.annotated_text.forms,
            self.annotated_text.tokens,
        )
        lowercase = ~self.annotated_text.names.capitalized
        verb = (
            forms.has_word_class("VERB", "AUX").take(forms.token_form_ids) & lowercase
        ) | self.speech
        after_preposition = self.after_preposition[first]
        sex = self.match_words(language.he).astype(np.int8) - self.match_words(language.she)
        pronouns = np.append(np.flatnonzero(sex != 0), len(tokens))
        pronoun = pronouns[np.searchsorted(pronouns, last)]
        near = pronoun < np.minimum(np.append(first[1:], len(tokens)), last + _MAX_PRONOUN_DISTANCE)
        pronoun_sex = np.append(sex, np.int8(0))[pronoun] * near
        adjective = forms.has_word_class("ADJ").take(forms.token_form_ids) & lowercase
        after_determiner = self.mark_following(self.match_words(language.determiners))
        modifier = ~lowercase & ~self.title & ~self.annotated_text.is_name  # a Very Deep Ditch
        definite = (
            self.article
            | self.mark_following(adjective & self.article)
            | (self.mark_following(modifier & after_determiner) & (not language.capital_nouns))
        )[first]
        ends_phrase = ~shift_flags(self.joined, -1)[last]
        speaks = self.is_speaker(first, last)
        is_vocative = (
            ends_phrase & ~tokens.after_boundary[first] & ~after_preposition & ~definite & ~speaks
        )
        pronoun_sex[is_vocative] = 0  # in '"Come, Jane," he said', he is someone else
        return {
            "speaks": speaks,
            "acts": self.mark_preceding(verb)[last] & ~after_preposition,
            "owns": self.inflected[last],
            "called": is_vocative,
            "governed": after_preposition & ~self.inflected[last],
            "place": self.mark_following(self.match_words(language.locatives))[first]
            & ~self.inflected[last],
            "article": definite | (after_determiner[first] & ~ends_phrase),
            "land": _project_tokens(self.annotated_text, last, language.place_examples)
            > _MIN_COUNTRY_SIMILARITY,
            "couple": (  # Mr. and Mrs. Bennet
                self.match_words(language.married_titles)
                & shift_flags(self.match_words(language.common_titles), 2)
                & self.mark_following(~self.annotated_text.is_content & lowercase)
            )[first],
            "he": pronoun_sex > 0,
            "she": pronoun_sex < 0,
        }
