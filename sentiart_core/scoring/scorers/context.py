"""The context scorer: a small network over word vectors, distilled from the sentence encoder."""

from functools import lru_cache

import numpy as np

from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.progress import ProgressCallback
from sentiart_core.scoring.annotation import AnnotatedText
from sentiart_core.scoring.axis import (
    build_unknown_label_notes,
    compute_label_direction,
    find_unknown_labels,
    look_up_isolated_words,
)
from sentiart_core.scoring.labels.label_lists import LabelList, resolve_label_list
from sentiart_core.scoring.scorers.context_network import (
    ContextNetwork,
    TokenEncodings,
    load_weights,
)
from sentiart_core.scoring.scorers.registry import TokenScores
from sentiart_core.scoring.scorers.sentences import (
    blend_with_neighbours,
    build_sentence_scale,
    compute_sentence_bounds,
)
from sentiart_core.scoring.segments import compute_segment_means
from sentiart_core.scoring.settings import Settings
from sentiart_core.spaces import Space

CONTEXT_WEIGHTS_DIRECTORY = ASSETS_DIRECTORY / "context"


@lru_cache(maxsize=8)
def find_network(space: Space) -> ContextNetwork | None:
    """The network trained on `space`, or None. Weights do not transfer between spaces."""
    path = CONTEXT_WEIGHTS_DIRECTORY / f"{space.name}.npz"
    return ContextNetwork(load_weights(path), space) if path.exists() else None


def compute_direction(
    labels: LabelList, network: ContextNetwork
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The direction of `labels` among the network's embeddings, and the unknown labels."""
    space = network.space
    forms = look_up_isolated_words(labels.words, get_language(space.info.language), space)
    vectors = space.get_vectors(forms.get_rows(space))
    embeddings = network.embed_words(forms.words, vectors)[forms.token_form_ids]
    # Word embeddings are centred, so the mean frequent word is the zero vector.
    origin = np.zeros(embeddings.shape[1])
    direction = compute_label_direction(labels, embeddings, origin, space.name)
    return direction, find_unknown_labels(labels, embeddings)


def _apply_labels(
    labels: LabelList,
    network: ContextNetwork,
    encodings: TokenEncodings,
    bounds: np.ndarray,
    eligible: np.ndarray,
) -> TokenScores:
    direction, unknown_labels = compute_direction(labels, network)
    weights = network.weights
    mean, std = direction @ weights["mean"], np.sqrt(direction @ weights["covariance"] @ direction)
    value = (encodings.project_tokens(direction) - mean) / std
    correction = encodings.corrections @ (weights["correction_axes"] @ direction / std)
    blended = blend_with_neighbours(value, encodings.attention, bounds)
    return TokenScores(
        value=blended + np.repeat(correction.astype(np.float32), np.diff(bounds)),
        own_value=value.astype(np.float32),
        weight=encodings.attention,
        eligible=eligible,
        scale=build_sentence_scale(mean, std),
        model=f"context network {weights['version']} on {network.space.name}",
        notes=build_unknown_label_notes(unknown_labels),
    )


def score_final_sentences(annotated_text: AnnotatedText, space: Space, start: int) -> np.ndarray:
    """The AAP score of each token's sentence. Only the sentences from token `start` on are read.

    The result is 0 for earlier and unscored sentences, and everywhere if `space` has no network.
    """
    values = np.zeros(len(annotated_text.tokens))
    if network := find_network(space):
        bounds = compute_sentence_bounds(annotated_text.tokens)
        bounds = bounds[np.searchsorted(bounds, start, "right") - 1 :]
        encodings, first = network.encode_tokens(annotated_text, bounds), bounds[0]
        labels, bounds = resolve_label_list("aap", annotated_text.language), bounds - first
        scores = _apply_labels(labels, network, encodings, bounds, ~annotated_text.ignored[first:])
        means = compute_segment_means(scores.value, scores.weight, bounds)
        values[first:] = np.repeat(np.nan_to_num(means), np.diff(bounds))
    return values


def score_tokens(
    annotated_text: AnnotatedText,
    space: Space | None,
    settings: Settings,
    progress: ProgressCallback,
) -> TokenScores:
    if space is None or (network := find_network(space)) is None:
        raise SentiArtError(
            "The scorer 'context' supports English, French, German, Italian, Portuguese and "
            f"Spanish, not {annotated_text.language.name}; choose another scorer, or the text's "
            "language if this is wrong."
        )
    labels = resolve_label_list(settings.labels, annotated_text.language)

    def encode_text() -> tuple[np.ndarray, TokenEncodings]:
        bounds = compute_sentence_bounds(annotated_text.tokens)
        return bounds, network.encode_tokens(annotated_text, bounds, progress)

    def score_text() -> TokenScores:
        # TokenEncodings is large, so cache only that of the latest name and exclusion masks.
        encodings_cache = annotated_text.shared_cache.get_or_compute("context", lambda: LRUCache(1))
        bounds, encodings = encodings_cache.get_or_compute(
            (annotated_text.is_name.tobytes(), annotated_text.excluded.tobytes()), encode_text
        )
        return _apply_labels(labels, network, encodings, bounds, ~annotated_text.ignored)

    return annotated_text.cache.get_or_compute(("context", labels), score_text)
