"""NumPy inference for the context scorer's network. training/context.py trains its weights.

Each word vector passes through two dense layers. A bidirectional LSTM outputs, for every token, an
attention weight and a 64-dimensional embedding that compresses the sentence encoder's 768
dimensions. The attention-weighted mean of the embeddings approximates the encoder's sentence
embedding, so any label list can be applied afterwards. A last pair of dense layers reads each
sentence's embedding with those around it, and corrects its valence and arousal.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from sentiart_core.errors import SentiArtError
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring.annotation import AnnotatedText
from sentiart_core.spaces import Space

NETWORK_FORMAT_VERSION = 2
CODE_SIZE = 64
CONTEXT_RADII = (1, 4)
"""A sentence is read with the mean embeddings of the sentences within each of these distances."""
_PUNCTUATION_CUES = {",": 1, ".": 2, ";": 2, ":": 2, "!": 3, "?": 4}
NAME_CUE, MASKED_CUE, CUE_COUNT = 5, 10, 15
"""A token's cue is the id of the next mark, plus NAME_CUE or MASKED_CUE if it is masked."""
_BLOCK_TOKENS = 4096
_MAX_THREADS = 4
_AROUSAL_WEIGHT = 0.35
_MIN_PROGRESS_TOKENS = 100_000
"""Shorter texts are encoded in well under a second, so progress is not reported."""


def compute_cues(annotated_text: AnnotatedText, known: np.ndarray) -> np.ndarray:
    """Each token's punctuation and mask cue. `known` is True for tokens that have a vector."""
    characters = np.frombuffer(f"{annotated_text.text} ".encode("utf-32-le", "replace"), "<u4")
    next_character = characters[annotated_text.tokens.end]
    mark = np.select(
        [next_character == ord(mark) for mark in _PUNCTUATION_CUES],
        list(_PUNCTUATION_CUES.values()),
    )
    mask_cue = np.select(
        [annotated_text.is_name, annotated_text.excluded | ~known], [NAME_CUE, MASKED_CUE]
    )
    return (mark + mask_cue).astype(np.uint8)


def quantize_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row quantized to int8, and the per-row scale that dequantizes it."""
    scale = np.maximum(abs(rows).max(axis=-1), 1e-8) / 127
    return np.rint(rows / scale[..., None]).astype(np.int8), scale


def build_sentence_batches(bounds: np.ndarray, batch_tokens: int) -> list[np.ndarray]:
    """Token indices in batches of equal-length sentences, with one column per sentence."""
    sizes, blocks = np.diff(bounds), []
    for size in np.unique(sizes).tolist():
        starts = bounds[:-1][sizes == size]
        batch_count = min(-(-len(starts) * size // batch_tokens), len(starts))
        blocks += [
            np.arange(size)[:, None] + batch_starts
            for batch_starts in np.array_split(starts, batch_count)
        ]
    return blocks


def compute_neighbour_means(rows: np.ndarray, is_scored: np.ndarray, radius: int) -> np.ndarray:
    """For each row, the mean of the other scored rows within `radius`, or itself if none."""
    padded = np.pad(np.column_stack([rows, is_scored]), ((radius, radius), (0, 0)))
    offsets = (*range(radius), *range(radius + 1, 2 * radius + 1))
    totals = np.sum([padded[offset : offset + len(rows)] for offset in offsets], axis=0)
    counts = totals[:, -1:]
    return np.where(counts > 0, totals[:, :-1] / np.maximum(counts, 1), rows)


def fit_code_estimator(vectors: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
    """The weights of a ridge regression of `codes` on those `vectors` that are not NaN."""
    has_vector = ~np.isnan(vectors[:, 0])
    inputs = np.pad(vectors[has_vector], ((0, 0), (0, 1)), constant_values=1)
    coefficients = np.linalg.solve(
        inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ codes[has_vector]
    ).astype(np.float32)
    return {"guess": coefficients[:-1], "guess_bias": coefficients[-1]}


@dataclass(frozen=True, eq=False)
class TokenEncodings:
    """The network's label-independent output for a book: 72 bytes per token."""

    embeddings: np.ndarray
    scale: np.ndarray
    attention: np.ndarray
    """Sums to its sentence's weight, and is 0 for masked tokens."""
    corrections: np.ndarray
    """For each sentence, the change of its valence and arousal that its context causes."""

    def project_tokens(self, direction: np.ndarray) -> np.ndarray:
        """Each token's raw score along `direction`, or NaN if the token is masked."""
        blocks = np.array_split(self.embeddings, len(self.embeddings) // _BLOCK_TOKENS + 1)
        direction = direction.astype(np.float32)
        raw = np.concatenate([block.astype(np.float32) @ direction for block in blocks])
        return np.where(self.attention > 0, raw * self.scale, np.nan)


@dataclass(frozen=True, eq=False)
class ContextNetwork:
    """`stored` holds the arrays of the file in assets/context/ that belongs to `space`."""

    stored: dict[str, np.ndarray]
    space: Space

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """`stored`, with the regression that estimates a word's code from its vector.

        A whitened space is unique only up to rotation, so its coordinates can differ between
        computers. No weight that refers to them is stored: the regression is fitted here, and the
        network reads its output instead of the vector.
        """
        if "guess" in self.stored:
            return self.stored
        vectors = self.space.get_vectors(self.space.find_rows(list(self._row_by_word)))
        return self.stored | fit_code_estimator(vectors, self._get_stored_codes(slice(None)))

    @cached_property
    def _row_by_word(self) -> dict[str, int]:
        words = self.stored["words"].tobytes().decode().split("\n")
        return dict(zip(words, range(len(words)), strict=True))

    def _get_stored_codes(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.stored["word_codes"][rows] * self.stored["word_steps"][rows, None]

    def _compute_codes(self, words: list[str], vectors: np.ndarray) -> np.ndarray:
        rows = np.array([self._row_by_word.get(word, -1) for word in words], int)
        codes, is_unlisted = self._get_stored_codes(rows), rows < 0
        codes[is_unlisted] = self._estimate_codes(vectors[is_unlisted])
        return codes

    def _estimate_codes(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.weights["guess"] + self.weights["guess_bias"]

    def embed_words(self, words: list[str], vectors: np.ndarray) -> np.ndarray:
        """The encoder's embedding of each isolated word: stored, or estimated from its vector."""
        return self._compute_codes(words, vectors)[:, :CODE_SIZE]

    def compute_raw_features(self, words: list[str]) -> np.ndarray:
        """The network's unstandardized input for each word. Paired pronouns get one input."""
        substitutes = dict(self.stored.get("pronoun_substitutes", np.empty((0, 2))).tolist())
        words = [substitutes.get(word, word) for word in words]
        vectors = self.space.get_vectors(self.space.find_rows(words))
        vector_features = vectors if "guess" in self.stored else self._estimate_codes(vectors)
        return np.hstack([vector_features, self._compute_codes(words, vectors)])

    def compute_features(self, words: list[str]) -> np.ndarray:
        features = self.compute_raw_features(words) - self.stored["centre"]
        return np.nan_to_num(features / self.stored["spread"], copy=False)

    def _apply_dense(self, name: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def _apply_lstm(self, name: str, inputs: np.ndarray, outputs: np.ndarray) -> None:
        """Fill `outputs` with one direction. Both arrays have axes (time, feature, sentence)."""
        gate_weights, hidden_size = self.weights[name], outputs.shape[1]
        # One matrix product per step computes all gates: `state` stacks hidden, input and bias 1.
        state = np.ones((gate_weights.shape[1], inputs.shape[2]), np.float32)
        hidden, cell = state[:hidden_size], np.zeros_like(outputs[0])
        hidden[:] = 0
        activations = np.empty((len(gate_weights), inputs.shape[2]), np.float32)
        input_gate, forget_gate, output_gate, candidate = np.split(activations, 4)
        gates = activations[:-hidden_size]
        for step_inputs, step_outputs in zip(inputs, outputs, strict=True):
            state[hidden_size:-1] = step_inputs
            # The sigmoid of x is (1 + tanh(x / 2)) / 2, and the gates' weights are stored halved.
            np.tanh(np.matmul(gate_weights, state, out=activations), out=activations)
            gates += 1
            gates *= 0.5
            cell *= forget_gate
            cell += input_gate * candidate
            step_outputs[:] = np.multiply(output_gate, np.tanh(cell), out=hidden)

    def _compute_inputs(self, words: list[str]) -> np.ndarray:
        hidden = self._apply_dense("first", self.compute_features(words))
        return self._apply_dense("second", np.maximum(hidden, 0))

    def _encode_batch(self, inputs: np.ndarray, cues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Embeddings and attention for equal-length sentences, with axes (time, sentence)."""
        unmasked = cues < NAME_CUE
        inputs = inputs * unmasked[..., None] + self.weights["cue.weight"][cues]
        layers = np.empty((len(inputs), 3 * inputs.shape[2], inputs.shape[1]), np.float32)
        input_layer, forward_layer, backward_layer = np.split(layers, 3, axis=1)
        input_layer[:] = inputs.transpose(0, 2, 1)
        self._apply_lstm("forwards", input_layer, forward_layer)
        self._apply_lstm("back", input_layer[::-1], backward_layer[::-1])
        outputs = layers.transpose(0, 2, 1) @ self.weights["last.weight"].T
        outputs += self.weights["last.bias"]
        exp_logits = np.exp(outputs[..., 0].clip(-30, 30)) * unmasked
        return outputs[..., 1:], exp_logits / np.maximum(exp_logits.sum(axis=0), 1e-30)

    def compute_corrections(self, sentence_codes: np.ndarray, is_scored: np.ndarray) -> np.ndarray:
        """The context's effect on each sentence. Unscored rows of `sentence_codes` are zero."""
        means = [compute_neighbour_means(sentence_codes, is_scored, r) for r in CONTEXT_RADII]
        inputs = np.hstack([sentence_codes, *means])
        hidden = np.tanh(self._apply_dense("context_first", inputs))
        return self._apply_dense("context_last", np.hstack([inputs, hidden]))

    def compute_sentence_weights(self, codes: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
        """Each sentence's weight in a passage: longer and more arousing sentences count more."""
        arousal = self._apply_dense("arousal", codes)[:, 0].clip(-3, 3)
        return np.sqrt(word_counts, dtype=np.float32) * np.exp(_AROUSAL_WEIGHT * arousal)

    def encode_tokens(
        self,
        annotated_text: AnnotatedText,
        bounds: np.ndarray,
        progress: ProgressCallback = ignore_progress,
    ) -> TokenEncodings:
        """Encode the sentences that `bounds` delimits. The result starts at token `bounds[0]`."""
        forms, span, bounds = annotated_text.forms, slice(*bounds[[0, -1]]), bounds - bounds[0]
        known = forms.get_rows(self.space)[forms.token_form_ids] >= 0
        cues, form_ids = compute_cues(annotated_text, known)[span], forms.token_form_ids[span]
        is_used = np.bincount(form_ids, minlength=len(forms.words)) > 0
        words, form_ids = list(compress(forms.words, is_used)), (is_used.cumsum() - 1)[form_ids]
        embeddings = np.empty((len(form_ids), len(self.weights["mean"])), np.int8)
        scale, attention = np.empty((2, len(form_ids)), np.float32)
        sentence_codes = np.empty((len(bounds) - 1, CODE_SIZE), np.float32)

        def encode_batch(indices: np.ndarray) -> int:
            outputs, weights = self._encode_batch(form_inputs[form_ids[indices]], cues[indices])
            embeddings[indices], scale[indices] = quantize_rows(outputs)
            attention[indices] = weights
            sentence_indices = np.searchsorted(bounds, indices[0])
            sentence_codes[sentence_indices] = np.einsum("tsc,ts->sc", outputs, weights)
            return indices.size

        word_blocks = [words[start : start + 1024] for start in range(0, len(words), 1024)]
        # The matrices are too small for BLAS threads, so whole batches run in parallel instead.
        thread_count = min(os.process_cpu_count() or 1, _MAX_THREADS)
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count) as executor:
            form_inputs = np.concatenate(list(executor.map(self._compute_inputs, word_blocks)))
            batches = build_sentence_batches(bounds, _BLOCK_TOKENS)
            for processed_count in accumulate(executor.map(encode_batch, batches)):
                if len(form_ids) > _MIN_PROGRESS_TOKENS:
                    progress("Reading in context", processed_count / len(form_ids))
            word_counts = np.add.reduceat(cues < NAME_CUE, bounds[:-1], dtype=int)
            corrections = self.compute_corrections(sentence_codes, word_counts > 0)
            sentence_weights = self.compute_sentence_weights(sentence_codes, word_counts)
        attention *= np.repeat(sentence_weights, np.diff(bounds))
        return TokenEncodings(embeddings, scale, attention, corrections)


def load_weights(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as stored:
        weights = dict(stored)
    if weights.pop("format") != NETWORK_FORMAT_VERSION:
        raise SentiArtError(f"{path.name} is from another version of SentiArt; install it again.")
    return {
        key: array.astype(np.float32) if array.dtype == np.float16 else array
        for key, array in weights.items()
    }
