"""The arcs of a corpus: their scores, summary measures, order, neighbours and group means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sentiart_core.analysis.corpus.authors import identify_authors
from sentiart_core.analysis.corpus.book_arcs import BookArc
from sentiart_core.analysis.corpus.corpus_table import Corpus
from sentiart_core.analysis.corpus.metadata import AUTHOR_COLUMN, YEAR_COLUMN
from sentiart_core.analysis.corpus.trends import BookGroups, map_books_to_groups
from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT, Sections
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.scoring import DISCOURSES, FILTERS, INDICES, Settings, smooth_series
from sentiart_core.stats import compute_t_critical_value, divide_or_nan, standardize_series

ARC_WINDOW = 5
SHAPE_PART_COUNT = 15
BOOK_ORDERS = ("group", "year", "author", "title", "level", "variability", "ending", "similarity")
SCALE_DEPENDENT_MEASURES = ("level", "variability")
"""These are in the scorer's unit, which differs between languages and spaces."""
NEAREST_COUNT = 10


def _average_known(values: np.ndarray) -> np.ndarray:
    """Return the mean along the last axis without NaNs, or NaN if there is no other value."""
    return divide_or_nan(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def _standardize_rows(values: np.ndarray) -> np.ndarray:
    return np.array([standardize_series(row, ddof=0) for row in values])


def summarize_by_author(values: np.ndarray, authors: pd.Series) -> dict[str, np.ndarray]:
    """Return the mean of the authors' means of each column of `values`, with its 95% interval."""
    means = pd.DataFrame(values).groupby(authors.to_numpy()).mean()
    freedom = np.maximum(means.count().to_numpy() - 1, 1)
    mean, margin = means.mean().to_numpy(), compute_t_critical_value(freedom) * means.sem().array
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


@dataclass(frozen=True, eq=False, repr=False)
class CorpusArcs:
    """`books` are the rows of `corpus.table` that have an arc. Each array has a row for each."""

    corpus: Corpus
    books: pd.DataFrame

    @cached_property
    def book_arcs(self) -> list[BookArc]:
        return [self.corpus.records[index].arc for index in self.books.index]

    @property
    def settings(self) -> Settings:
        return self.corpus.records[self.books.index[0]].settings

    @property
    def dimension(self) -> str:
        return self.settings.dimension

    @cached_property
    def scales(self) -> list[str]:
        """The distinct combinations of language and model."""
        pairs = {
            (code, arc.model) for code, arc in zip(self.books.language, self.book_arcs, strict=True)
        }
        return sorted(f"{get_language(code).name} in {model}" for code, model in pairs)

    @property
    def has_one_scale(self) -> bool:
        return len(self.scales) == 1

    @property
    def description(self) -> str:
        """The settings in one line, for a figure."""
        settings = self.settings
        parts = [self.dimension, ", ".join(sorted({arc.model for arc in self.book_arcs}))]
        if settings.uses_setting("filter"):
            parts += [FILTERS[settings.filter].lower(), INDICES[settings.index].lower()]
        if settings.discourse != "all":
            parts.append(f"{DISCOURSES[settings.discourse].lower()} only")
        return " · ".join(parts)

    @property
    def notes(self) -> list[str]:
        notes = list(dict.fromkeys(note for arc in self.book_arcs for note in arc.label_notes))
        if problems := _list_arc_problems(self.corpus):
            notes.append(f"Books without an arc: {len(problems)}. {problems[0]}")
        if not self.has_one_scale:
            notes.append(
                f"The books are scored on different scales ({'; '.join(self.scales)}), so each is "
                "standardised, and none is compared in level or variability. To compare those, "
                "set the language."
            )
        return notes

    @cached_property
    def authors(self) -> pd.Series:
        return identify_authors(self.books)[0]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each file and its 75 unsmoothed, unstandardized scores, as `compute_arc` gives them."""
        names = [f"{self.dimension}_{segment + 1}" for segment in range(PROFILE_SEGMENT_COUNT)]
        scores = pd.DataFrame([arc.scores for arc in self.book_arcs], self.books.index, names)
        return pd.concat([self.books.file, scores], axis=1)

    @cached_property
    def _comparable_scores(self) -> np.ndarray:
        return np.array([arc.comparable_scores for arc in self.book_arcs])

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Each book's level, variability and ending. With several scales, only its ending."""
        scores, final_count = self._comparable_scores, Sections.final
        level, variability = np.array([(arc.level, arc.variability) for arc in self.book_arcs]).T
        ending = _average_known(scores[:, -final_count:]) - _average_known(scores[:, :-final_count])
        columns = {"level": level, "variability": variability, "ending": ending}
        if not self.has_one_scale:
            columns = dict.fromkeys(SCALE_DEPENDENT_MEASURES, np.nan)
            columns["ending"] = divide_or_nan(ending, variability)
        return self.books[["file", "title", AUTHOR_COLUMN, YEAR_COLUMN, "words"]].assign(
            dimension=self.dimension, **columns
        )

    @cached_property
    def shapes(self) -> np.ndarray:
        """The z-scores of each book's 15 equal parts. A part without a score is 0."""
        parts = self._comparable_scores.reshape(len(self.books), SHAPE_PART_COUNT, -1)
        return np.nan_to_num(_standardize_rows(_average_known(parts)))

    def get_unit(self, standardize: bool = False) -> str:
        return (
            self.book_arcs[0].unit if self.has_one_scale and not standardize else "SD within book"
        )

    def compute_curves(self, standardize: bool) -> np.ndarray:
        """Return the smoothed arcs. Books on different scales are always standardized."""
        scores = self._comparable_scores
        if standardize or not self.has_one_scale:
            scores = _standardize_rows(scores)
        return smooth_series(scores, ARC_WINDOW)

    def select_books(self, index: pd.Index) -> CorpusArcs:
        return CorpusArcs(self.corpus, self.books[self.books.index.isin(index)])

    def restrict_groups(self, groups: BookGroups) -> BookGroups:
        """Return `groups` with only the books that have an arc."""
        restricted = {
            name: rows[rows.index.isin(self.books.index)] for name, rows in groups.items()
        }
        return {name: rows for name, rows in restricted.items() if len(rows)}

    def _correlate_curves(self, file: str) -> pd.Series:
        matches = self.books.index[self.books.file == file]
        if matches.empty:
            raise SentiArtError(
                f"“{file}” is not a book with an arc; give a file name such as "
                f"“{self.books.file.iloc[0]}”."
            )
        curves = pd.DataFrame(self.compute_curves(standardize=True), self.books.index)
        with np.errstate(invalid="ignore", divide="ignore"):  # a constant curve gives NaN
            return curves.corrwith(curves.loc[matches[0]], axis=1)

    def find_nearest(self, file: str, count: int = NEAREST_COUNT) -> pd.DataFrame:
        """Return the `count` books whose smoothed arcs correlate most with that of `file`."""
        table = self.books[["file", "title", AUTHOR_COLUMN, YEAR_COLUMN]].assign(
            r=self._correlate_curves(file), dimension=self.dimension, nearest_to=file
        )
        return table[table.file != file].dropna(subset="r").nlargest(count, "r")

    def _sort_books(self, order: str, groups: BookGroups, file: str | None) -> pd.Index:
        if order not in BOOK_ORDERS:
            raise SentiArtError(
                f"Books cannot be sorted by “{order}”; use {', '.join(BOOK_ORDERS)}."
            )
        if order in SCALE_DEPENDENT_MEASURES and not self.has_one_scale:
            raise SentiArtError(
                f"Books on different scales cannot be sorted by {order}; set the language."
            )
        if order == "group":
            key = map_books_to_groups(dict(enumerate(groups.values())))
        elif order == "similarity":
            key = -self._correlate_curves(file or self.books.file.iloc[0])
        elif order in (AUTHOR_COLUMN, "title"):
            key = self.books[order].str.casefold()
        else:
            key = self.measures[order] * (1 if order == YEAR_COLUMN else -1)
        books = self.books[[YEAR_COLUMN, "file"]].assign(key=key)
        return books.sort_values(["key", YEAR_COLUMN, "file"]).index

    def build_curve_table(
        self, groups: BookGroups, standardize: bool, order: str, file: str | None = None
    ) -> pd.DataFrame:
        """Return the smoothed arcs in one of BOOK_ORDERS. "similarity" is that to `file`."""
        books = self.books[["file", "title", AUTHOR_COLUMN, YEAR_COLUMN]].assign(
            group=map_books_to_groups(groups), unit=self.get_unit(standardize)
        )
        curves = pd.DataFrame(self.compute_curves(standardize), books.index, self.table.columns[1:])
        table = pd.concat([books.fillna({"group": ""}), curves], axis=1)
        return table.loc[self._sort_books(order, groups, file)]

    def compute_mean_arcs(self, groups: BookGroups, standardize: bool = True) -> pd.DataFrame:
        """Return one row per group and segment: the mean over authors, with its 95% interval.

        In a group with one author, the mean and its interval are over the books.
        """
        curves, parts = self.compute_curves(standardize), []
        for name, rows in groups.items():
            authors = self.authors[rows.index]
            units = authors if authors.nunique() > 1 else rows.file
            columns = {
                "group": name,
                "books": len(rows),
                "segment": range(1, PROFILE_SEGMENT_COUNT + 1),
                **summarize_by_author(curves[self.books.index.get_indexer(rows.index)], units),
                "authors": authors.nunique(),
                "dimension": self.dimension,
                "unit": self.get_unit(standardize),
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts)


def _list_arc_problems(corpus: Corpus) -> list[str]:
    arcs = (corpus.records[index].arc for index in np.flatnonzero(corpus.usable))
    return [arc.problem for arc in arcs if arc.problem]


def collect_arcs(corpus: Corpus) -> CorpusArcs:
    """Return the arcs of the usable books. Raises SentiArtError if there is none."""
    has_arc = np.array([record.arc.scores.size > 0 for record in corpus.records]) & corpus.usable
    if not has_arc.any():
        raise SentiArtError(
            next(
                iter(_list_arc_problems(corpus)), "No book could be used; the audit table says why."
            )
        )
    if len({corpus.records[index].arc.settings_key for index in np.flatnonzero(has_arc)}) > 1:
        raise SentiArtError(
            "These books were scored with different settings; survey them together."
        )
    return CorpusArcs(corpus, corpus.table[has_arc])
