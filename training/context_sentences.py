"""Training sentences for the context scorer: unlabelled samples, and model-labelled runs."""

import csv
import re
from collections.abc import Iterator
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd

from benchmarks.support.readings import read_rated_sentences
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.annotation import AnnotatedText, annotate_book
from sentiart_core.scoring.scorers.context_network import compute_cues
from sentiart_core.scoring.scorers.sentences import compute_sentence_bounds, get_sentence_text
from sentiart_core.scoring.settings import Settings

SENTENCES_PER_NOVEL = 1000
NGRAM_LENGTH = 6


class Sentence(NamedTuple):
    """`text` is the teacher's input, with names masked. `forms` and `cues` are the student's."""

    text: str
    forms: list[str]
    cues: np.ndarray


class RatedSentences(NamedTuple):
    """The scorer splits long rows, so `row_indices` maps each sentence to its row of `table`."""

    sentences: list[Sentence]
    row_indices: np.ndarray
    table: pd.DataFrame

    def list_training_sentences(self) -> list[Sentence]:
        return list(compress(self.sentences, ~self.table.held_out.to_numpy()[self.row_indices]))


def extract_ngrams(text: str) -> set[tuple[str, ...]]:
    """Return the word n-grams of length NGRAM_LENGTH, or all of `text` if it is shorter."""
    words = re.findall(r"\w+", text.lower())
    return {
        tuple(words[start : start + NGRAM_LENGTH])
        for start in range(max(len(words) - NGRAM_LENGTH + 1, 1))
    }


def read_evaluation_ngrams(data_directory: Path) -> set[tuple[str, ...]]:
    """Return the n-grams of the evaluation texts, which must be excluded from the training set."""
    evaluation_ngrams: set[tuple[str, ...]] = set()
    for path in (data_directory / "ratings").glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            evaluation_ngrams.update(*(extract_ngrams(row["text"]) for row in csv.DictReader(file)))
    return evaluation_ngrams


def extract_sentences(annotated_text: AnnotatedText, spans: np.ndarray) -> Iterator[Sentence]:
    """Yield a sentence for each (first, last) token range in `spans`."""
    forms = annotated_text.forms
    cues = compute_cues(annotated_text, forms.rank[forms.token_form_ids] >= 0)
    for first, last in spans.tolist():
        yield Sentence(
            get_sentence_text(annotated_text, first, last),
            [forms.words[form_id] for form_id in forms.token_form_ids[first:last]],
            cues[first:last].copy(),
        )


def annotate_text(text: str, language_code: str) -> tuple[AnnotatedText, np.ndarray]:
    """Return the annotation of `text`, and the (first, last) token range of each sentence."""
    annotated_text, _ = annotate_book(Book(text), Settings(language=language_code))
    return annotated_text, np.array(list(pairwise(compute_sentence_bounds(annotated_text.tokens))))


def sample_sentences(data_directory: Path, language_code: str) -> list[Sentence]:
    """Return up to SENTENCES_PER_NOVEL distinct, unlabelled sentences per novel, shuffled."""
    evaluation_ngrams, rng = read_evaluation_ngrams(data_directory), np.random.default_rng(0)
    (path,) = [
        *data_directory.glob(f"endings/novels_{language_code}.zip"),
        *data_directory.glob(f"readings/excerpts_{language_code}.zip"),
    ]
    sentence_by_text = {}
    with ZipFile(path) as novels:
        for name in sorted(novels.namelist()):
            annotated_text, spans = annotate_text(novels.read(name).decode(), language_code)
            sample = spans[rng.permutation(len(spans))[:SENTENCES_PER_NOVEL]]
            for sentence in extract_sentences(annotated_text, sample):
                if not extract_ngrams(sentence.text) & evaluation_ngrams:
                    sentence_by_text[sentence.text] = sentence
    sentences = list(sentence_by_text.values())
    return [sentences[index] for index in rng.permutation(len(sentences))]


def read_rated_runs(data_directory: Path, language_code: str) -> RatedSentences:
    """Return the model-labelled sentences of one language, in order, with held-out works."""
    table = read_rated_sentences(data_directory, language_code)
    annotated_text, spans = annotate_text("\n\n".join(table.text), language_code)
    row_ends = np.cumsum(table.text.str.len().to_numpy() + 2)
    row_indices = np.searchsorted(row_ends, annotated_text.tokens.start[spans[:, 0]], "right")
    return RatedSentences(list(extract_sentences(annotated_text, spans)), row_indices, table)
