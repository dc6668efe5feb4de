"""Measure turning points, the confidence band's coverage, speech classification and search."""

import io
import json
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from benchmarks.support.common import parse_data_directory, print_table
from benchmarks.support.readings import read_rated_novels
from sentiart_core.analysis.arc.search import search_book
from sentiart_core.analysis.arc.turning_points import find_turning_points
from sentiart_core.nlp.direct_speech import find_direct_speech
from sentiart_core.nlp.tokenizer import tokenize_book
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.arc import Arc, compute_arc
from sentiart_core.scoring.segments import compute_unit_bounds
from sentiart_core.scoring.settings import INDICES, Settings

SHUFFLES_PER_NOVEL = 8
SIMULATED_BOOK_COUNT = 200
"""A smoothed curve has about six independent points, so this gives a standard error of 0.6%."""


def split_sentences(book: Book) -> list[str]:
    tokens = tokenize_book(book)
    offsets = [tokens.find_split_offset(book.text, i) for i in compute_unit_bounds(tokens.sentence)]
    return [" ".join(book.text[start:end].split()) for start, end in pairwise(offsets)]


def count_matching_scenes(arc: Arc, ratings: np.ndarray) -> tuple[int, int]:
    """How many of the 5 + 5 strongest scenes have their midpoint in the matching third.

    The first count breaks ties between ratings by mid-rank; the second counts ties as matches.
    """
    ranks = pd.Series(ratings).rank(pct=True).to_numpy()
    lower, upper = np.quantile(ratings, [1 / 3, 2 / 3])
    word_count, strict_count, lenient_count = len(arc.book.text.split()), 0, 0
    passage_ends = np.cumsum([len(part) for part in np.array_split(range(word_count), 150)])
    for kind in ("peak", "trough"):
        for point in [point for point in find_turning_points(arc) if point.type == kind][:5]:
            offset = arc.annotated_text.tokens.start[(point.first + point.last) // 2]
            index = np.searchsorted(passage_ends, len(arc.book.text[:offset].split()))
            strict_count += ranks[index] > 2 / 3 if kind == "peak" else ranks[index] <= 1 / 3
            lenient_count += ratings[index] >= upper if kind == "peak" else ratings[index] <= lower
    return strict_count, lenient_count


def count_significant(arc: Arc) -> int:
    return sum(point.significant for point in find_turning_points(arc))


def measure_turning_points(data_directory: Path) -> None:
    rng = np.random.default_rng(0)
    results: dict[str, list[list[float]]] = {"words": [], "context": []}
    for book, language, ratings in read_rated_novels(data_directory):
        sentences = split_sentences(book)
        shuffled = [
            Book("\n\n".join(rng.permutation(sentences))) for _ in range(SHUFFLES_PER_NOVEL)
        ]
        for scorer, rows in results.items():
            settings = Settings(language, scorer=scorer)
            arc = compute_arc(book, settings)
            false_alarms = [count_significant(compute_arc(b, settings)) > 0 for b in shuffled]
            matches = np.divide(count_matching_scenes(arc, ratings), 10)
            rows.append([*matches, count_significant(arc), np.mean(false_alarms)])
    formats = ("{:.0%}", "{:.0%}", "{:.1f}", "{:.0%}")
    print_table(
        "Turning points",
        ["Scorer", "In the matching third", "Counting ties", "Significant", "Shuffled with any"],
        [
            [name, *map(str.format, formats, np.mean(rows, axis=0), strict=True)]
            for name, rows in results.items()
        ],
    )


def simulate_coverage(sentences: list[str], settings: Settings, book_words: int) -> float:
    """Coverage of the expected curve, over books drawn at random from `sentences`.

    Sentences are drawn with replacement from a pool that drifts from the lower-scoring half to
    the higher-scoring one and back, so the expected curve is not flat.
    """
    rng, pool = np.random.default_rng(0), Book("\n\n".join(sentences))
    pool_arc = compute_arc(pool, settings.copy_with(by="paragraph"))
    ranked = np.array(sentences, object)[np.argsort(np.nan_to_num(pool_arc.score))]
    count = book_words * len(ranked) // len(pool_arc.weight)
    half, high_probability = len(ranked) // 2, 0.5 + 0.2 * np.sin(np.linspace(0, 9, count))
    curves, bands = [], []
    for _ in range(SIMULATED_BOOK_COUNT):
        indices = rng.integers(half, size=count) + half * (rng.random(count) < high_probability)
        book = Book("\n\n".join(ranked[indices]))
        book.cache.get_or_compute("language", lambda: pool_arc.annotated_text.language)
        share_embeddings(pool_arc, book, settings)
        arc = compute_arc(book, settings)
        curves.append(arc.smoothed)
        bands.append(arc.band)
    # Each book is compared with the mean of the other books.
    expected = (np.sum(curves, axis=0) - curves) / (SIMULATED_BOOK_COUNT - 1)
    lower, upper = np.swapaxes(bands, 0, 1)
    return float(np.mean((lower <= expected) & (expected <= upper)))


def share_embeddings(source: Arc, book: Book, settings: Settings) -> None:
    """Let `book` reuse the sentence embeddings of `source`, so that each is computed once."""
    if settings.scorer == "encoder":
        from sentiart_core.scoring.annotation import annotate_book
        from sentiart_core.scoring.scorers.transformer import open_transformer

        transformer = open_transformer()
        embeddings = source.annotated_text.shared_cache.get_or_compute(transformer, dict)
        annotated_text = annotate_book(book, settings)[0]
        annotated_text.shared_cache.get_or_compute(transformer, lambda: embeddings)


def measure_coverage(data_directory: Path) -> None:
    novel = next(
        book for book, language, _ in read_rated_novels(data_directory) if language == "en"
    )
    sentences = split_sentences(novel)
    variants = [(f"words, {index}", Settings("en", index=index), sentences) for index in INDICES]
    variants.append(("context", Settings("en", scorer="context"), sentences))
    variants.append(("encoder", Settings("en", scorer="encoder"), sentences[:300]))
    print_table(
        "Coverage of the 95% band",
        ["Scorer", "Segments of 100 words", "Segments of 400 words"],
        (
            [
                name,
                *(
                    f"{simulate_coverage(pool, replace(settings, segments=30), 30 * size):.1%}"
                    for size in (100, 400)
                ),
            ]
            for name, settings, pool in variants
        ),
    )


def measure_speech(data_directory: Path) -> None:
    rows = []
    with ZipFile(data_directory / "casts" / "pdnc.zip") as archive:
        for name in sorted({path.partition("/")[0] for path in archive.namelist()}):
            book = Book(archive.read(f"{name}/novel_text.txt").decode())
            quotations = pd.read_csv(io.BytesIO(archive.read(f"{name}/quotation_info.csv")))
            is_quoted = np.zeros(len(book.text), bool)
            for spans in quotations.quoteByteSpans:
                for start, end in json.loads(spans):
                    is_quoted[start:end] = True
            is_correct = find_direct_speech(book) == is_quoted[tokenize_book(book).start]
            rows.append((name, len(is_correct), is_correct.mean()))
    _, counts, accuracies = zip(*rows, strict=True)
    rows.append(("All", sum(counts), np.average(accuracies, weights=counts)))
    print_table(
        "Direct speech",
        ["Novel", "Words", "Classified correctly"],
        [(name, f"{count:,}", f"{accuracy:.1%}") for name, count, accuracy in rows],
    )


def measure_cpu_milliseconds(function: Callable[[], object]) -> str:
    start = time.process_time()
    function()
    return f"{(time.process_time() - start) * 1000:.0f}"


def measure_speed(data_directory: Path) -> None:
    novels = (book for book, language, _ in read_rated_novels(data_directory) if language == "en")
    joined = Book("\n\n".join(book.text for book in novels))
    book = Book(joined.text[: tokenize_book(joined).end[300_000]])
    arc = compute_arc(book)
    tasks: dict[str, Callable[[], object]] = {
        "Turning points": lambda: find_turning_points(arc),
        "Confidence band": lambda: arc.band,
        "Direct speech": lambda: find_direct_speech(book),
        "Search for a phrase": lambda: search_book(book, "in the garden").to_table(),
        "Search for “the”": lambda: search_book(book, "the").to_table(),
    }
    rows = [(name, measure_cpu_milliseconds(task)) for name, task in tasks.items()]
    print_table("300,000 words", ["Task", "CPU ms"], rows)


if __name__ == "__main__":
    directory = parse_data_directory(__doc__)
    for measure in (measure_turning_points, measure_speech, measure_speed, measure_coverage):
        measure(directory)
