"""The groups of a corpus, and their shares of happy endings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sentiart_core.analysis.corpus.corpus_table import Corpus
from sentiart_core.analysis.corpus.metadata import LABEL_COLUMN
from sentiart_core.analysis.endings import UNCLEAR
from sentiart_core.errors import SentiArtError
from sentiart_core.text_formatting import format_quoted_list

ALL_BOOKS = "all books"
MIN_GROUP_BOOKS, MAX_GROUPS, MAX_ARCS = 3, 24, 6
BookGroups = Mapping[str, pd.DataFrame]


def group_corpus(corpus: Corpus, column: str | None) -> tuple[BookGroups, list[str]]:
    """Group the usable books by `column` (None: one group), with a note on ungrouped books."""
    if not corpus.usable.any():
        raise SentiArtError("No book could be used; the audit table says why.")
    if column is None:
        return {ALL_BOOKS: corpus.table[corpus.usable]}, []
    groups = corpus.group_books(column)
    ungrouped_count = corpus.usable.sum() - sum(map(len, groups.values()))
    return groups, [f"Books with no {column}, in no group: {ungrouped_count}."] * bool(
        ungrouped_count
    )


def map_books_to_groups(groups: Mapping[Any, pd.DataFrame]) -> pd.Series:
    """Return the key in `groups` of each book, by the book's index."""
    return pd.concat(pd.Series(key, rows.index) for key, rows in groups.items())


def select_plotted_groups(
    groups: BookGroups, max_groups: int, figure_name: str
) -> tuple[BookGroups, list[str]]:
    """Select the `max_groups` largest groups in their original order, with a note on the rest."""
    ranked = sorted(groups, key=lambda name: -len(groups[name]))[:max_groups]
    selected = {
        name: groups[name]
        for name in groups
        if name in ranked and len(groups[name]) >= MIN_GROUP_BOOKS
    }
    omitted = [name for name in groups if name not in selected]
    note = (
        f"The {figure_name} figure shows up to {max_groups} groups of at least {MIN_GROUP_BOOKS} "
        f"books, which leaves out {format_quoted_list(omitted)}."
    )
    return selected, [note] * bool(omitted)


def compute_wilson_interval(successes: int, total: int) -> tuple[float, float, float]:
    """Return `successes / total` and its 95% Wilson interval."""
    if not total:
        return np.nan, np.nan, np.nan
    z = 1.959964
    center = (successes + z**2 / 2) / (total + z**2)
    half_width = z * np.sqrt(successes * (total - successes) / total + z**2 / 4) / (total + z**2)
    return successes / total, max(center - half_width, 0), min(center + half_width, 1)


def build_share_table(groups: BookGroups) -> pd.DataFrame:
    """The model's share uses a probability threshold of 0.5, including unclear verdicts."""
    rows = []
    for name, books in groups.items():
        probabilities, labels = books.happy_probability.dropna(), books[LABEL_COLUMN].dropna()
        model_interval = compute_wilson_interval(
            int((probabilities > 0.5).sum()), len(probabilities)
        )
        unclear_count = int((books.verdict == UNCLEAR).sum())
        label_interval = compute_wilson_interval(int(labels.sum()), len(labels))
        rows.append(
            (name, len(books), *model_interval, unclear_count, len(labels), *label_interval)
        )
    suffixes = ["share", "low", "high"]
    columns = ["group", "books", *(f"model_{suffix}" for suffix in suffixes), "unclear", "labelled"]
    return pd.DataFrame(rows, columns=columns + [f"labelled_{suffix}" for suffix in suffixes])
