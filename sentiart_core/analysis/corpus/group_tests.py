"""Compare groups of books, or test a trend over years, in level, variability, ending and shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sentiart_core.analysis.corpus.arc_reporting import build_claim, describe_arcs, describe_tests
from sentiart_core.analysis.corpus.arcs import (
    SCALE_DEPENDENT_MEASURES,
    CorpusArcs,
    summarize_by_author,
)
from sentiart_core.analysis.corpus.authors import identify_authors
from sentiart_core.analysis.corpus.corpus_table import PERIOD_COLUMN
from sentiart_core.analysis.corpus.metadata import AUTHOR_COLUMN, YEAR_COLUMN
from sentiart_core.analysis.corpus.trends import BookGroups, group_corpus, map_books_to_groups
from sentiart_core.errors import SentiArtError
from sentiart_core.stats import (
    SIGNIFICANCE_LEVEL,
    Effect,
    adjust_holm,
    estimate_group_effect,
    estimate_trend_effect,
)
from sentiart_core.text_formatting import format_quoted_list

SCALAR_MEASURES = ("level", "variability", "ending")
MEASURES = (*SCALAR_MEASURES, "shape")
MIN_GROUP_UNITS, MIN_TREND_UNITS = 3, 5
_SMALL_GROUP_UNITS, _MAX_SIZE_RATIO, _MAX_LENGTH_RATIO = 8, 3, 2


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """`arcs` and `groups` hold only the compared books. The column "year" gives a trend test."""

    arcs: CorpusArcs
    column: str
    groups: BookGroups
    units: pd.Series
    """Each book's independent unit: its author or, if `unit_name` is "book", its file."""
    unit_name: str
    notes: list[str]

    @property
    def is_trend(self) -> bool:
        return self.column == YEAR_COLUMN

    @property
    def anonymous_count(self) -> int:
        return int(self.units.str.startswith("/").sum()) * (self.unit_name == "author")

    @cached_property
    def group_names(self) -> pd.Series:
        return map_books_to_groups(self.groups)[self.arcs.books.index]

    @cached_property
    def _unit_means(self) -> pd.DataFrame:
        arcs, units = self.arcs, self.units.rename("unit")
        if self.is_trend:
            x = arcs.books[YEAR_COLUMN].astype(float).groupby(units).transform("mean")
        else:
            x = map_books_to_groups(dict(enumerate(self.groups.values())))
        values = np.column_stack([arcs.measures[list(SCALAR_MEASURES)], arcs.shapes])
        table = pd.DataFrame(values, arcs.books.index).loc[units.index]
        return table.groupby([units, x[units.index].rename("x")]).mean()

    def get_unit_means(self, measure: str) -> pd.DataFrame:
        """Return each unit's mean of `measure` in each group, by unit and group number.

        For a trend, return its mean over all its books, by unit and mean year.
        """
        start = MEASURES.index(measure)
        columns = self._unit_means.columns[start : None if measure == "shape" else start + 1]
        return self._unit_means.filter(columns).dropna()

    def _is_testable(self, means: pd.DataFrame) -> bool:
        counts = means.index.get_level_values("x").value_counts()
        if self.is_trend:
            return len(counts) > 1 and len(means) >= MIN_TREND_UNITS
        return len(counts) == len(self.groups) and counts.min() >= MIN_GROUP_UNITS

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """The effect in each measure that can be tested."""
        unit_means = {measure: self.get_unit_means(measure) for measure in MEASURES}
        unit_means = {name: means for name, means in unit_means.items() if self._is_testable(means)}
        effects = {}
        for measure, means in unit_means.items():
            values, x = means.to_numpy(), means.index.get_level_values("x").to_numpy()
            unit_ids = pd.factorize(means.index.get_level_values("unit"))[0]
            alpha = SIGNIFICANCE_LEVEL / len(unit_means)
            effects[measure] = (
                estimate_trend_effect(values, x, alpha)
                if self.is_trend
                else estimate_group_effect(values, x, unit_ids, alpha)
            )
        return effects

    @cached_property
    def adjusted_p_values(self) -> dict[str, float]:
        p_values = adjust_holm(np.array([effect.p for effect in self.effects.values()]))
        return dict(zip(self.effects, p_values.tolist(), strict=True))

    @property
    def significant_measures(self) -> list[str]:
        return [name for name, p in self.adjusted_p_values.items() if p <= SIGNIFICANCE_LEVEL]

    @property
    def contrast(self) -> str:
        """What is compared. For two groups it gives the sign of the effect size."""
        if self.is_trend:
            return "trend over the years"
        if len(self.groups) == 2:
            return f"{self.column}: " + " minus ".join(reversed(list(self.groups)))
        return f"{self.column}: {len(self.groups)} groups"

    def _build_row(self, measure: str) -> dict[str, object]:
        effect = self.effects.get(measure, Effect("", *[np.nan] * 5))
        p_adjusted, note = self.adjusted_p_values.get(measure, np.nan), ""
        if measure in SCALE_DEPENDENT_MEASURES and not self.arcs.has_one_scale:
            note = "Not tested: the books are in different languages or spaces."
        elif not effect.type:
            note = "Not tested: too few books have this measure."
        elif np.isnan(effect.detectable):
            note = f"Too few {self.unit_name}s for any effect to be significant."
        return {
            "measure": measure,
            "effect_size": effect.size,
            "ci_lower": effect.low,
            "ci_upper": effect.high,
            "p": effect.p,
            "p_adjusted": p_adjusted,
            "effect_type": effect.type,
            "detectable_effect": effect.detectable,
            "dimension": self.arcs.dimension,
            "comparison": self.contrast,
            "books": len(self.units),
            "authors": self.arcs.authors.nunique(),
            "note": note,
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each of MEASURES. `p_adjusted` is Holm's correction of `p`."""
        return pd.DataFrame(map(self._build_row, MEASURES))

    @cached_property
    def group_means(self) -> pd.DataFrame:
        """Each group's mean of each tested scalar measure over its units, with a 95% interval."""
        measures, parts = [measure for measure in self.effects if measure != "shape"], []
        for name, rows in self.groups.items():
            values, units = self.arcs.measures.loc[rows.index, measures], self.units[rows.index]
            columns = {
                "group": name,
                "measure": measures,
                **summarize_by_author(values.to_numpy(), units),
                "books": len(rows),
                "authors": self.arcs.authors[rows.index].nunique(),
                "dimension": self.arcs.dimension,
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)

    @property
    def sentence(self) -> str:
        """What can be claimed, and what size of effect the collection could have shown."""
        return build_claim(self)

    @property
    def methods(self) -> str:
        """The methods paragraph for a publication."""
        return f"{describe_arcs(self.arcs)} {describe_tests(self)}"


def _list_confound_notes(arcs: CorpusArcs, column: str, groups: BookGroups) -> list[str]:
    notes = []
    if column == "verdict":
        notes.append("The verdict is computed from the ending, so a difference there is circular.")
    if column in (YEAR_COLUMN, PERIOD_COLUMN):
        notes.append(
            "Words score alike in all years, so a change over time may be one of vocabulary."
        )
    lengths = pd.Series({name: rows.words.median() for name, rows in groups.items()})
    if column != YEAR_COLUMN and lengths.max() > _MAX_LENGTH_RATIO * lengths.min():
        notes.append(
            f"The median book has {lengths.max():,.0f} words in “{lengths.idxmax()}” and "
            f"{lengths.min():,.0f} in “{lengths.idxmin()}”, so any difference may be one between "
            "long and short fiction."
        )
    if not arcs.has_one_scale and column != "language":
        notes.append("If the languages are unevenly spread, a difference may be one between them.")
    return notes


def _list_imbalance_notes(groups: BookGroups, units: pd.Series, unit_name: str) -> list[str]:
    """A permutation test is liberal if a very small group has the larger variance."""
    counts = pd.Series({name: units[rows.index].nunique() for name, rows in groups.items()})
    return [
        f"“{counts.idxmin()}” has only {counts.min()} {unit_name}s against {counts.max()} in "
        f"“{counts.idxmax()}”, so distrust a p near {SIGNIFICANCE_LEVEL}."
    ] * bool(counts.min() < _SMALL_GROUP_UNITS and counts.max() > _MAX_SIZE_RATIO * counts.min())


def compare_groups(arcs: CorpusArcs, column: str) -> GroupComparison:
    """Compare the books by a metadata `column`. Raises SentiArtError if there are too few."""
    column = arcs.corpus.resolve_grouping(column)
    groups, notes = group_corpus(arcs.corpus, column)
    groups = arcs.restrict_groups(groups)
    authors = arcs.authors[[index for rows in groups.values() for index in rows.index]]
    # A claim about named authors, or about one author's works, generalizes over books only.
    unit_name = "book" if column == AUTHOR_COLUMN or authors.nunique() == 1 else "author"
    units = arcs.books.file if unit_name == "book" else arcs.authors
    if column == YEAR_COLUMN:
        years = arcs.books[YEAR_COLUMN][authors.index].groupby(units).mean()
        if len(years) < MIN_TREND_UNITS or years.nunique() < 2:
            raise SentiArtError(
                f"A trend takes at least {MIN_TREND_UNITS} {unit_name}s with different years; "
                "add books or years."
            )
    else:
        small_names = [
            name for name, rows in groups.items() if units[rows.index].nunique() < MIN_GROUP_UNITS
        ]
        groups = {name: rows for name, rows in groups.items() if name not in small_names}
        if len(groups) < 2:
            raise SentiArtError(
                f"Nothing can be claimed by {column}: a test takes two groups with at least "
                f"{MIN_GROUP_UNITS} {unit_name}s each; add books or join groups."
            )
        if small_names:
            notes.append(
                f"Not tested, with fewer than {MIN_GROUP_UNITS} {unit_name}s: "
                f"{format_quoted_list(small_names)}."
            )
        notes += _list_imbalance_notes(groups, units, unit_name)
    notes += identify_authors(arcs.books)[1]
    arcs = arcs.select_books(pd.concat(groups.values()).index)
    notes += _list_confound_notes(arcs, column, groups)
    return GroupComparison(arcs, column, groups, units[arcs.books.index], unit_name, notes)
