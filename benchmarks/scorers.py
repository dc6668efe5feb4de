"""Benchmark the context and encoder scorers: agreement, speed and invariance to renaming."""

import re
import time
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.stability import measure_renaming_shift
from benchmarks.support import common
from benchmarks.support.readings import (
    HELD_OUT_LANGUAGES,
    compute_passage_curve,
    read_rated_novels,
    read_rated_sentences,
)
from sentiart_core.nlp.tokenizer import tokenize_book
from sentiart_core.parsing.book import Book
from sentiart_core.parsing.document import read_book
from sentiart_core.scoring.annotation import annotate_book
from sentiart_core.scoring.arc import compute_arc
from sentiart_core.scoring.labels.label_lists import LabelList
from sentiart_core.scoring.scorers.sentences import compute_sentence_bounds, get_sentence_text
from sentiart_core.scoring.scorers.transformer import DEFAULT_ENCODER_MODEL, open_transformer
from sentiart_core.scoring.settings import Settings

PRONOUN_SWAPS = {
    "en": {"he": "she", "she": "he", "him": "her", "his": "her", "her": "his"},
    "de": {"er": "sie", "sie": "er", "ihn": "sie", "ihm": "ihr", "ihr": "ihm"},
}
SHORT_NOVELS = {
    ("en", "wollstonecraft_mary-a-fiction"): ("Mary", "Joy"),
    ("de", "ahlefeld_marie-mueller"): ("Marie", "Rose"),
}
SEA_LAND_LABELS = {
    "en": LabelList("sea and land", ("sea", "ship", "wave", "sail"), ("field", "road", "forest")),
    "de": LabelList("sea and land", ("Meer", "Schiff", "Welle", "Segel"), ("Feld", "Weg", "Wald")),
}


def benchmark_encoder_speed(book: Book, sentence_count: int = 400) -> None:
    from sentence_transformers import SentenceTransformer

    annotated_text, _ = annotate_book(book, Settings())
    bounds = compute_sentence_bounds(annotated_text.tokens)[: sentence_count + 1]
    texts = [get_sentence_text(annotated_text, first, last) for first, last in pairwise(bounds)]
    baseline_model = SentenceTransformer(DEFAULT_ENCODER_MODEL)
    embedders = {
        "plain sentence-transformers": lambda batch: baseline_model.encode(
            batch, normalize_embeddings=True
        ),
        "encoder": open_transformer(name=DEFAULT_ENCODER_MODEL).embed,
    }
    rows, embeddings = [], []
    for name, embed in embedders.items():
        embed(texts[:20])
        start = time.perf_counter()
        embeddings.append(embed(texts))
        words_per_second = bounds[-1] / (time.perf_counter() - start)
        rows.append(
            [
                name,
                f"{words_per_second:,.0f}",
                f"{np.sum(embeddings[0] * embeddings[-1], axis=1).mean():.4f}",
            ]
        )
    common.print_table("Embedding", ["", "Words a second", "Mean cosine to plain"], rows)


def correlate_scorers(book: Book, labels: str | LabelList) -> str:
    """Return Pearson's r between the unsmoothed context and encoder scores of `book`."""
    arcs = [
        compute_arc(book, Settings(scorer=scorer, labels=labels))
        for scorer in ("context", "encoder")
    ]
    return f"{np.corrcoef([arc.score for arc in arcs])[0, 1]:.2f}"


def measure_novel_agreement(book: Book, settings: Settings, ratings: np.ndarray) -> list[float]:
    """Pearson's r with `ratings` over equal passages, and over the default curve made of them."""
    word_offsets = [match.start() for match in re.finditer(r"\S+", book.text)]
    starts = [part[0] for part in np.array_split(word_offsets, len(ratings))]
    bounds = np.searchsorted(tokenize_book(book).start, [*starts, len(book.text)])
    scores = compute_arc(book, settings, bounds=bounds).score
    curves = [compute_passage_curve(values) for values in (scores, ratings)]
    return [np.corrcoef(scores, ratings)[0, 1], np.corrcoef(curves)[0, 1]]


def measure_pronoun_shift(book: Book, settings: Settings) -> float:
    """The change of the mean score on swapping pronouns, over the curve's standard deviation."""
    swaps = PRONOUN_SWAPS[str(settings.language)]
    swaps = swaps | {word.title(): other.title() for word, other in swaps.items()}
    swapped = Book(re.sub(r"\w+", lambda match: swaps.get(match[0], match[0]), book.text))
    arc = compute_arc(book, settings)
    return abs(compute_arc(swapped, settings).score.mean() - arc.score.mean()) / arc.smoothed.std()


def measure_held_out_rho(data_directory: Path, settings: Settings, column: str) -> str:
    table = read_rated_sentences(data_directory, str(settings.language)).query("held_out")
    scores = compute_arc(common.build_book_from_rows(table.text), settings).score
    return f"{common.compute_correlation(scores, table[column], 'spearman'):.3f}"


def benchmark_model_labelled(data_directory: Path) -> None:
    novels, rows = list(read_rated_novels(data_directory)), []
    for scorer in ("words", "context"):
        cases = [(book, Settings(code, scorer=scorer), ratings) for book, code, ratings in novels]
        correlations = np.mean([measure_novel_agreement(*case) for case in cases], axis=0)
        shift = max(measure_pronoun_shift(book, settings) for book, settings, _ in cases)
        rows.append([scorer, *(f"{r:.3f}" for r in correlations), f"{shift:.1%}"])
    header = ["", "Passage r", "Curve r", "Largest shift on swapping pronouns"]
    common.print_table("Ten model-labelled novels", header, rows)
    rows = (
        [
            f"{scorer}, {column}",
            *(
                measure_held_out_rho(
                    data_directory, Settings(code, scorer=scorer, labels=labels), column
                )
                for code in HELD_OUT_LANGUAGES
            ),
        ]
        for column, labels in (("valence", "aap"), ("arousal", "arousal"))
        for scorer in ("words", "context")
    )
    common.print_table("Sentence ρ on held-out works", ["", *HELD_OUT_LANGUAGES], rows)


def main() -> None:
    data_directory = common.parse_data_directory(__doc__)
    benchmark_model_labelled(data_directory)
    scorers = ["context", "encoder"] if find_spec("sentence_transformers") else ["context"]
    datasets = [common.read_rated_dataset(data_directory, name) for name in common.RATED_DATASETS]
    rows = (
        [name, *(common.measure_agreement(dataset, Settings(scorer=name)) for dataset in datasets)]
        for name in scorers
    )
    common.print_table("Sentence ρ / passage R²", ["", *common.RATED_DATASETS], rows)
    books = {key: read_book(common.read_novel(data_directory, *key)) for key in SHORT_NOVELS}
    rows = (
        [
            key[1],
            *(
                measure_renaming_shift(books[key], *names, Settings(scorer=scorer))
                for scorer in scorers
            ),
        ]
        for key, names in SHORT_NOVELS.items()
    )
    common.print_table("Shift on renaming the heroine to Joy or Rose", ["Novel", *scorers], rows)
    if "encoder" in scorers:
        label_list_names = ["aap", "arousal", "fear", "joy"]
        rows = (
            [
                name,
                *(
                    correlate_scorers(book, labels)
                    for labels in [*label_list_names, SEA_LAND_LABELS[language]]
                ),
            ]
            for (language, name), book in books.items()
        )
        common.print_table(
            "r of context with encoder", ["Novel", *label_list_names, "sea and land"], rows
        )
        benchmark_encoder_speed(next(iter(books.values())))


if __name__ == "__main__":
    main()
