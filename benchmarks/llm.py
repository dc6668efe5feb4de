"""Measure the language model in SENTIART_LLM_URL and SENTIART_LLM_MODEL against rated fiction.

The texts are sent to that server. Ratings are cached, so an interrupted run resumes.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support import common
from benchmarks.support.readings import compute_passage_curve, read_rated_novels
from sentiart_core.cli.options.llm_options import rate_if_requested
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.arc import compute_arc
from sentiart_core.scoring.settings import Settings

SCORERS = ("llm", "words", "context")


def score_rows(book: Book, language: str) -> dict[str, np.ndarray]:
    """Each scorer's score for each row of `book`."""
    scores = {}
    for scorer in SCORERS:
        settings = Settings(language, scorer=scorer)
        settings = rate_if_requested(argparse.Namespace(scorer=scorer), book, settings)
        scores[scorer] = compute_arc(book, settings).score
    return scores


def format_row(name: str, llm_scores: np.ndarray, figures: list[float]) -> list[str]:
    rated = f"{np.count_nonzero(~np.isnan(llm_scores)):,} of {len(llm_scores):,}"
    return [name, rated, *(f"{figure:.3f}" for figure in figures)]


def measure_rated_tales(data_directory: Path, work_count: int) -> Iterator[list[str]]:
    """Passage R² against people. Each work is read on its own, with its own running summary."""
    for name, file_name in common.RATED_DATASETS.items():
        tables = []
        works = common.read_rated_dataset(data_directory, name).groupby("work", sort=False)
        for _, sentences in islice(works, work_count):
            passages = sentences.groupby("passage", sort=False)
            book = common.build_book_from_rows(passages.text.agg(" ".join))
            scores = score_rows(book, file_name.rpartition("_")[2])
            tables.append(pd.DataFrame(scores | {"rating": passages.rating.mean().to_numpy()}))
        table = pd.concat(tables)
        r2 = [common.compute_correlation(table[s].to_numpy(), table.rating) ** 2 for s in SCORERS]
        yield format_row(name, table.llm.to_numpy(), r2)


def measure_novels(data_directory: Path, work_count: int) -> Iterator[list[str]]:
    """Passage r and curve r against model-labelled ratings, as means over the novels."""
    llm_scores, correlations = [], []
    for novel, language, ratings in islice(read_rated_novels(data_directory), work_count):
        parts = np.array_split(np.array(novel.text.split(), object), len(ratings))
        scores = score_rows(common.build_book_from_rows(map(" ".join, parts)), language)
        llm_scores.append(scores["llm"])
        correlations.append(
            [
                [common.compute_correlation(f(scores[s]), pd.Series(f(ratings))) for s in SCORERS]
                for f in (np.asarray, compute_passage_curve)
            ]
        )
    for name, means in zip(("Passage r", "Curve r"), np.mean(correlations, axis=0), strict=True):
        yield format_row(name, np.concatenate(llm_scores), means.tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="directory with ratings, readings and endings")
    parser.add_argument("--works", type=int, metavar="N", help="the first N works of each set only")
    args = parser.parse_args()
    if args.works is not None and args.works < 1:
        parser.error("--works must be at least 1")
    for title, measure in (
        ("Passage R² against people", measure_rated_tales),
        ("Whole novels, against model-labelled ratings", measure_novels),
    ):
        try:
            rows = list(measure(args.data, args.works))
        except SentiArtError as error:
            sys.exit(str(error))
        common.print_table(title, ["", "Passages rated by llm", *SCORERS], rows)


if __name__ == "__main__":
    main()
