"""Project sentence and word embeddings to low-dimensional codes that approximate dot products."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from sentiart_core.languages import get_language
from sentiart_core.scoring.axis import build_axis, compute_label_direction, look_up_isolated_words
from sentiart_core.scoring.labels.label_lists import BUILT_IN_LABELS, resolve_label_list
from sentiart_core.scoring.scorers.context_network import (
    CODE_SIZE,
    NAME_CUE,
    ContextNetwork,
    fit_code_estimator,
    quantize_rows,
)
from sentiart_core.scoring.scorers.encoder import format_as_sentences
from sentiart_core.spaces.space import Space
from training.context_sentences import Sentence

LOSS_WEIGHTS = dict.fromkeys(BUILT_IN_LABELS, 0.15) | {"aap": 2.0, "ekman": 0.5, "arousal": 0.3}
"""Loss weight per built-in label list. The label-word and all-word covariances have weight 1."""
PRINCIPAL_COMPONENT_COUNT = 64
"""The number of further features of a word, in a space whose vectors the network cannot read."""


def compute_projections(
    sentence_covariance: np.ndarray, query_covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrices that project a centered sentence embedding and a label to their codes.

    `query_covariance` is the covariance of the label directions expected at inference time. The
    squared error of a sentence's code then equals the expected squared error of its score.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(query_covariance)
    query_sqrt = eigenvectors * np.sqrt(eigenvalues.clip(0)) @ eigenvectors.T
    variances, eigenvectors = np.linalg.eigh(query_sqrt @ sentence_covariance @ query_sqrt)
    sentence_projection = query_sqrt @ eigenvectors[:, -CODE_SIZE:]
    return sentence_projection, sentence_covariance @ sentence_projection / variances[-CODE_SIZE:]


def list_frequent_words(sentences: list[Sentence], word_count: int) -> list[str]:
    counts = Counter(
        form
        for sentence in sentences
        for form, cue in zip(sentence.forms, sentence.cues, strict=True)
        if cue < NAME_CUE
    )
    return [word for word, _ in counts.most_common(word_count)]


def embed_vocabulary(
    frequent_words: list[str], space: Space, embed: Callable[[list[str]], np.ndarray]
) -> tuple[list[str], np.ndarray, list[tuple[float, np.ndarray]]]:
    """Return the words to store, their centred embeddings, and weighted query covariances."""
    language = get_language(space.info.language)
    label_lists = {name: resolve_label_list(name, language) for name in BUILT_IN_LABELS}
    label_forms = {}
    for name, labels in label_lists.items():
        forms = look_up_isolated_words(labels.words, language, space)
        label_forms[name] = [forms.words[i] for i in forms.token_form_ids]
    label_words = sorted(set().union(*label_forms.values()))
    words = list(dict.fromkeys(label_words + frequent_words))
    embeddings = embed(format_as_sentences(words))
    embeddings -= embeddings.mean(axis=0)
    covariances = [(1.0, np.cov(embeddings.T)), (1.0, np.cov(embeddings[: len(label_words)].T))]
    for name, labels in label_lists.items():
        poles = embeddings[[words.index(word) for word in label_forms[name]]]
        direction = compute_label_direction(labels, poles, embeddings.mean(axis=0), "the teacher")
        covariances.append((LOSS_WEIGHTS[name], np.outer(direction, direction)))
    return words, embeddings, covariances


def compress_embeddings(
    sentence_embeddings: np.ndarray,
    frequent_words: dict[Space, list[str]],
    embed: Callable[[list[str]], np.ndarray],
) -> tuple[list[ContextNetwork], np.ndarray]:
    """Return a network with word-level weights per space, and each sentence's target code.

    All spaces in `frequent_words` share one code space, so that one student can serve them.
    """
    vocabularies = [embed_vocabulary(words, s, embed) for s, words in frequent_words.items()]
    centered = sentence_embeddings - sentence_embeddings.mean(axis=0)
    sentence_covariance = centered.T @ centered / len(centered)
    query_covariance = sum(
        weight * covariance / np.sum(covariance * sentence_covariance) / len(vocabularies)
        for _, _, covariances in vocabularies
        for weight, covariance in covariances
    )
    sentence_projection, label_projection = compute_projections(
        sentence_covariance, query_covariance
    )
    word_covariance = np.cov(np.vstack([embeddings for _, embeddings, _ in vocabularies]).T)
    principal_axes = np.linalg.eigh(word_covariance)[1][:, -PRINCIPAL_COMPONENT_COUNT:]

    networks = []
    for space, (words, embeddings, _) in zip(frequent_words, vocabularies, strict=True):
        codes = embeddings @ label_projection
        vectors = space.get_vectors(space.find_rows(words))
        if get_language(space.info.language).multilingual:  # see ContextNetwork.weights
            axes = [build_axis(name, space) for name in BUILT_IN_LABELS]
            z_scores = np.nan_to_num([axis.to_z_scores(vectors @ axis.direction) for axis in axes])
            extra = np.hstack([embeddings @ principal_axes, z_scores.T])
            codes, weights = np.hstack([codes, extra / extra.std(axis=0) * codes.std()]), {}
        else:
            weights = fit_code_estimator(vectors, codes)
        quantized_codes, scales = quantize_rows(codes)
        weights |= {
            "words": np.frombuffer("\n".join(words).encode(), np.uint8),
            "word_codes": quantized_codes,
            "word_steps": scales.astype(np.float32),
        }
        features = ContextNetwork(weights, space).compute_raw_features(words)
        weights |= {"centre": np.nanmean(features, axis=0), "spread": np.nanstd(features, axis=0)}
        networks.append(ContextNetwork(weights, space))
    return networks, (centered @ sentence_projection).astype(np.float32)
