"""Rebuild the context scorer's weights in assets/context/. Needs the `encoder` extra.

    python -m training.context DATA WORK [--network romance]

A student is distilled from a sentence encoder on the unlabelled novels in DATA/endings or the
excerpts in DATA/readings, then fine-tuned on the model-labelled DATA/readings/sentences.csv. Of
DATA/ratings only the texts are read, to exclude them. WORK caches the encoder's embeddings and the
distilled students; delete a student there to distill it again.
"""

import argparse
import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from sentiart_core.languages import get_language
from sentiart_core.scoring.scorers.context import CONTEXT_WEIGHTS_DIRECTORY
from sentiart_core.scoring.scorers.context_network import (
    NAME_CUE,
    NETWORK_FORMAT_VERSION,
    ContextNetwork,
    load_weights,
)
from sentiart_core.scoring.scorers.transformer import DEFAULT_ENCODER_MODEL
from sentiart_core.spaces.catalog import get_default_space, open_space
from sentiart_core.spaces.space import Space
from training.context_codes import compress_embeddings, list_frequent_words
from training.context_fine_tuning import fine_tune_student
from training.context_sentences import RatedSentences, Sentence, read_rated_runs, sample_sentences
from training.context_student import SentenceTensors, StudentNetwork, distill_student
from training.context_teacher import embed_texts


@dataclass(frozen=True)
class Recipe:
    """One student, shared by `language_codes`. The counts are per language."""

    language_codes: tuple[str, ...]
    teacher: str = DEFAULT_ENCODER_MODEL
    sentence_count: int = 57_000
    word_count: int = 20_000


RECIPES = {
    "de": Recipe(("de",)),
    "en": Recipe(("en",)),
    "romance": Recipe(
        ("es", "fr", "it", "pt"),
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        5000,
        12_000,
    ),
}
REFERENCE_SENTENCE_COUNT = 3000
"""The z-scores refer to this many sentences a language, which are not trained on."""
GENDERED_PRONOUNS = {
    "de": "er sie ihn, ihm ihr sein, seine ihre, seinem ihrem, seinen ihren, seiner ihrer, "
    "seines ihres",
    "en": "he she, him her his hers, himself herself",
    "es": "él ella, ellos ellas",
    "fr": "il elle lui, ils elles eux",
    "it": "egli ella lui lei, esso essa, essi esse",
    "pt": "ele ela, eles elas, dele dela, deles delas",
}
"""The network reads each word of a group as the group's first, so it cannot tell them apart."""


def save_weights(path: Path, weights: dict[str, np.ndarray]) -> None:
    weights = {
        key: array.astype(np.float16) if array.dtype.kind == "f" else array
        for key, array in weights.items()
        if key != "version"
    }
    digest = hashlib.sha256(b"".join(array.tobytes() for array in weights.values()))
    np.savez(path, format=NETWORK_FORMAT_VERSION, version=digest.hexdigest()[:7], **weights)


def distill_networks(
    recipe: Recipe,
    samples: dict[Space, list[Sentence]],
    datasets: list[RatedSentences],
    work_directory: Path,
) -> None:
    embed = partial(embed_texts, model_name=recipe.teacher, work_directory=work_directory)
    sentence_lists = [
        sample[: recipe.sentence_count] + dataset.list_training_sentences()
        for sample, dataset in zip(samples.values(), datasets, strict=True)
    ]
    networks, target_codes = compress_embeddings(
        embed([sentence.text for sentences in sentence_lists for sentence in sentences]),
        {space: list_frequent_words(x, recipe.word_count) for space, x in samples.items()},
        embed,
    )
    student = distill_student(SentenceTensors.build(networks, sentence_lists), target_codes)
    for network in networks:
        path = work_directory / f"{network.space.name}.npz"
        save_weights(path, network.stored | student.export_weights())


def load_distilled_network(space: Space, work_directory: Path) -> ContextNetwork:
    groups = [group.split() for group in GENDERED_PRONOUNS[space.info.language].split(",")]
    substitutes = np.array([(word, first) for first, *others in groups for word in others])
    weights = load_weights(work_directory / f"{space.name}.npz")
    return ContextNetwork(weights | {"pronoun_substitutes": substitutes}, space)


def compute_reference_statistics(
    network: ContextNetwork, sentences: list[Sentence], codes: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the mean and covariance of `codes`, with `sentences` weighted as in a passage."""
    word_counts = np.array([np.count_nonzero(sentence.cues < NAME_CUE) for sentence in sentences])
    weights = network.compute_sentence_weights(codes, word_counts)
    return {"mean": np.average(codes, 0, weights), "covariance": np.cov(codes.T, aweights=weights)}


def rebuild_weights(recipe: Recipe, data_directory: Path, work_directory: Path) -> None:
    samples = {
        open_space(get_default_space(get_language(code))): sample_sentences(data_directory, code)
        for code in recipe.language_codes
    }
    datasets = [read_rated_runs(data_directory, code) for code in recipe.language_codes]
    if not all((work_directory / f"{space.name}.npz").exists() for space in samples):
        distill_networks(recipe, samples, datasets, work_directory)
    networks = [load_distilled_network(space, work_directory) for space in samples]
    student = StudentNetwork.import_weights(networks[0].stored)
    tuned_weights = fine_tune_student(student, networks, datasets)
    for network, weights in zip(networks, tuned_weights, strict=True):
        tuned = ContextNetwork(network.stored | weights, network.space)
        reference = samples[network.space][-REFERENCE_SENTENCE_COUNT:]
        codes = student.predict_codes(SentenceTensors.build([tuned], [reference])).numpy()
        path = CONTEXT_WEIGHTS_DIRECTORY / f"{network.space.name}.npz"
        save_weights(path, tuned.stored | compute_reference_statistics(tuned, reference, codes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--network", nargs="+", choices=RECIPES, default=list(RECIPES))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.network:
        rebuild_weights(RECIPES[name], arguments.data, arguments.work)


if __name__ == "__main__":
    main()
