"""Measure the error rates and power of the corpus's group tests, and time `sentiart corpus`.

python -m benchmarks.corpus_arcs DATA
"""

import logging
from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.support.common import (
    SENTIART_COMMAND,
    measure_median_seconds,
    measure_process,
    parse_data_directory,
    print_table,
)
from sentiart_core.analysis.corpus import (
    BookRecord,
    CorpusArcs,
    CorpusJob,
    DirectoryStore,
    GroupComparison,
    build_corpus,
    collect_arcs,
    list_books,
    survey,
)
from sentiart_core.scoring import Settings

TRIAL_COUNT = 1000
Assignment = Callable[[CorpusArcs, np.random.Generator], pd.Series]
"""Gives a value for each book; NaN leaves the book out."""


def build_arcs(records: Sequence[BookRecord]) -> CorpusArcs:
    """The data's file names start with the author's surname."""
    metadata = {r.file: {"author": r.file.partition("_")[0]} for r in records}
    return collect_arcs(build_corpus(records, metadata))


def assign_authors(*author_counts: int) -> Assignment:
    """Draw this many authors for each group."""

    def assign(arcs: CorpusArcs, generator: np.random.Generator) -> pd.Series:
        groups = np.repeat(list("ABCD"[: len(author_counts)]), author_counts)
        authors = generator.permutation(arcs.authors.unique())
        return arcs.authors.map(dict(zip(authors, groups, strict=False)))

    return assign


def assign_books(arcs: CorpusArcs, generator: np.random.Generator) -> pd.Series:
    """Assign by author, then move a fifth of the books, so that authors span groups."""
    groups = assign_authors(30, 30)(arcs, generator)
    is_moved = generator.random(len(groups)) < 0.2
    return groups.mask(is_moved, groups.map({"A": "B", "B": "A"}))


def assign_years(arcs: CorpusArcs, generator: np.random.Generator) -> pd.Series:
    years = {author: generator.integers(1780, 1900) for author in arcs.authors.unique()}
    return arcs.authors.map(years) + generator.integers(0, 20, len(arcs.books))


def run_trial(arcs: CorpusArcs, values: pd.Series, planted_d: float = 0) -> dict[str, float]:
    """Return the adjusted p-values. `planted_d` is in SDs of the authors' levels, for group B."""
    values = values.dropna()
    if planted_d:
        level = arcs.measures.level
        shift = planted_d * level.groupby(arcs.authors).mean().std()
        arcs = copy(arcs)  # with its cached properties, one of which is then replaced
        is_shifted = level.index.isin(values.index[values == "B"])
        vars(arcs)["measures"] = arcs.measures.assign(level=level + shift * is_shifted)
    if pd.api.types.is_numeric_dtype(values):
        column, groups, arcs = "year", {}, copy(arcs)
        vars(arcs)["books"] = arcs.books.assign(year=values)
    else:
        column, groups = "set", dict(list(values.to_frame().groupby(values)))
    units = arcs.authors[values.index]
    return GroupComparison(arcs, column, groups, units, "author", []).adjusted_p_values


def measure_false_positive_rate(arcs: CorpusArcs, assign: Assignment, trial_count: int) -> float:
    generator = np.random.default_rng(1)
    trials = (run_trial(arcs, assign(arcs, generator)) for _ in range(trial_count))
    return float(np.mean([min(p_values.values()) <= 0.05 for p_values in trials]))


def measure_power(arcs: CorpusArcs, trial_count: int) -> float:
    generator, assign = np.random.default_rng(2), assign_authors(30, 30)
    trials = (run_trial(arcs, assign(arcs, generator), 0.8) for _ in range(trial_count))
    return float(np.mean([p_values["level"] <= 0.05 for p_values in trials]))


def list_null_designs(arcs: CorpusArcs) -> dict[str, Assignment]:
    half = arcs.authors.nunique() // 2
    return {
        "All authors in two groups": assign_authors(half, arcs.authors.nunique() - half),
        "6 authors against 54": assign_authors(6, 54),
        "Four groups of 5, 10, 15 and 30": assign_authors(5, 10, 15, 30),
        "Authors in both groups": assign_books,
        "A trend over random years": assign_years,
    }


def print_length_correlations(arcs: CorpusArcs) -> None:
    scores = arcs.table.drop(columns="file")
    measures = arcs.measures[["level", "variability", "ending"]].assign(
        **{"mean of the 75 scores": scores.mean(axis=1), "their SD": scores.std(axis=1)}
    )
    correlations = measures.corrwith(np.log(arcs.books.words.astype(float))).round(2)
    print_table("Correlation with log length", ["Measure", "r"], correlations.items())


def compare_with_cluster(archive: Path, expected: CorpusArcs) -> bool:
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        arcs = build_arcs(survey(list_books([archive]), cluster=cluster.scheduler_address))
    groups = assign_authors(30, 30)(arcs, np.random.default_rng(0))
    return arcs.table.equals(expected.table) and (
        run_trial(arcs, groups) == run_trial(expected, groups)
    )


def main() -> None:
    data_directory = parse_data_directory(__doc__) / "endings"
    archive = data_directory / "novels_de.zip"
    with TemporaryDirectory() as directory:
        command = [*SENTIART_COMMAND, "corpus", archive, "-o", directory, "--group", "period"]
        command += ["--metadata", Path(directory, "years.csv")]
        labels = pd.read_csv(data_directory / "labels_de.csv")
        labels[["file", "author", "year"]].to_csv(command[-1], index=False)
        rows = [
            ("The command, from ZIP to figures", measure_process(command, 1)[0]),
            ("The same with --labels fear", measure_process([*command, "--labels=fear"], 1)[0]),
        ]
        entries, store = list_books([archive]), DirectoryStore(Path(directory, ".books"))
        job = CorpusJob(Settings(labels="joy"))
        seconds = measure_median_seconds(lambda: survey(entries, job, store))
        rows.append(("Another label list in a running process", seconds))
        print_table("174 German novels", ["Run", "Seconds"], [(a, f"{b:.1f}") for a, b in rows])
        arcs = build_arcs(survey(entries, store=store))
    print(f"\nDask gives the same tables: {compare_with_cluster(archive, arcs)}")
    print_length_correlations(arcs)
    rates = {
        name: measure_false_positive_rate(arcs, assign, TRIAL_COUNT)
        for name, assign in list_null_designs(arcs).items()
    }
    rates["Level, with d = 0.8 planted among 60 authors"] = measure_power(arcs, TRIAL_COUNT)
    rows = [(name, f"{rate:.1%}") for name, rate in rates.items()]
    print_table(f"Significant in {TRIAL_COUNT:,} trials", ["Grouping", "Share"], rows)


if __name__ == "__main__":
    main()
