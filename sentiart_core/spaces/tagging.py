"""Word classes and lemmas of isolated words, so that scoring never has to load a pipeline."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc, Token
from thinc.api import Model, use_ops

from sentiart_core.languages import get_language
from sentiart_core.spaces.space import WORD_CLASSES

MAX_TAGGED_WORDS = 200_000
"""Rarer words (1-2% of a novel) are treated as content words that are their own lemma."""
_BATCH_SIZE = 250


def _encode_without_context(
    encoder: Model, documents: list[np.ndarray], is_train: bool
) -> tuple[list[np.ndarray], None]:
    """A forward function that pads each token as `encoder` would pad a one-token document."""
    padding, outputs = encoder.attrs["pad"], []
    token_rows = slice(padding, None, padding + 1)
    for tokens in documents:
        padded = np.zeros((len(tokens) * (padding + 1) + padding, tokens.shape[1]), tokens.dtype)
        padded[token_rows] = tokens
        outputs.append(encoder.layers[0].predict(padded)[token_rows].copy())
    return outputs, None


def load_word_tagger(directory: Path) -> spacy.Language:
    """Load the pipeline in `directory`, changed to tag each token of a Doc without context.

    The tags are those of one Doc per word, which takes several times as long.
    """
    with use_ops("numpy", use_blis=False):  # NumPy's matrix product is faster than spaCy's own
        nlp = spacy.load(directory, exclude=["parser", "senter", "ner"])
    component: Any
    for _, component in nlp.pipeline:
        if isinstance(getattr(component, "model", None), Model):
            for layer in component.model.walk():
                if layer.attrs.get("pad"):
                    layer.replace_callbacks(_encode_without_context)
        if hasattr(component, "lookups"):  # a rule-based lemmatizer, which searches lists
            index = component.lookups.get_table("lemma_index", {})
            index.update({word_class: set(lemmas) for word_class, lemmas in index.items()})
    return nlp


def iterate_tagged_tokens(nlp: spacy.Language, words: Sequence[str]) -> Iterator[Token]:
    for batch in batched(words, _BATCH_SIZE, strict=False):
        yield from nlp(Doc(nlp.vocab, words=list(batch)))


def tag_words(
    nlp: spacy.Language, words: list[str], report_fraction: Callable[[float], None]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's index in WORD_CLASSES, and the index of its lemma in `words`."""
    rank = {word: i for i, word in enumerate(words)}
    capital_nouns = get_language(str(nlp.lang)).capital_nouns

    def is_looked_up(word: str) -> bool:
        return word.islower() or word.lower() not in rank or (capital_nouns and word.istitle())

    words_to_tag = [word for word in words if is_looked_up(word)][:MAX_TAGGED_WORDS]
    classes = np.zeros(len(words), np.uint8)
    lemmas = np.arange(len(words), dtype=np.int32)
    tokens = iterate_tagged_tokens(nlp, words_to_tag)
    for completed_count, (word, token) in enumerate(zip(words_to_tag, tokens, strict=True)):
        if completed_count % 2000 == 0:
            report_fraction(completed_count / len(words_to_tag))
        if token.pos_ in WORD_CLASSES:
            classes[rank[word]] = WORD_CLASSES.index(token.pos_)
        lemma = token.lemma_ if capital_nouns else token.lemma_.lower()
        lemmas[rank[word]] = rank.get(lemma, rank[word])
    return classes, lemmas
