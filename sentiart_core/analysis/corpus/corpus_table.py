"""The corpus as a table with one row per book, and its grouping by period or column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from sentiart_core.analysis.corpus.metadata import (
    AUTHOR_COLUMN,
    LABEL_COLUMN,
    YEAR_COLUMN,
    BookMetadata,
)
from sentiart_core.analysis.corpus.records import BookRecord
from sentiart_core.analysis.endings import MIN_VERDICT_WORDS, load_ending_model
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import MISSING_VALUE_MARKERS, normalize_column_name

PERIOD_COLUMN = "period"
PAPER_PERIODS: tuple[int, ...] = (1830, 1848, 1870)
"""The last year of each period but the latest."""
_MIN_PLAUSIBLE_YEAR = 1000
_MISSING_GROUP_NAMES = MISSING_VALUE_MARKERS - {"none"}


def parse_periods(text: str) -> tuple[int, ...]:
    parts = re.split(r"[\s,;]+", text.strip(" ,;"))
    if not all(re.fullmatch(r"-?\d{1,4}", part) for part in parts) or len(parts) > 11:
        raise SentiArtError(
            "Give the periods as up to 11 years, each the last of its period, "
            "such as 1830, 1848, 1870."
        )
    return tuple(sorted(set(map(int, parts))))


def assign_periods(years: pd.Series, end_years: Sequence[int]) -> pd.Series:
    middle_names = (f"{low + 1}–{high}" for low, high in pairwise(end_years))
    names = [f"up to {end_years[0]}", *middle_names, f"from {end_years[-1] + 1}"]
    return pd.cut(years.astype(float), [-np.inf, *end_years, np.inf], labels=names)


def normalize_author(name: str) -> str:
    """Return the same key for “Fontane, Theodor” and “Theodor FONTANE (1819–1898)”."""
    return " ".join(sorted(re.findall(r"[^\W_]+", re.sub(r"\(.*?\)", "", name.casefold())))) or name


@dataclass(frozen=True, eq=False)
class Corpus:
    """`table` has one row per record. `usable` masks out failed, short and duplicate books."""

    records: Sequence[BookRecord]
    table: pd.DataFrame
    usable: np.ndarray
    groupings: tuple[str, ...]
    """The columns that `group_books` accepts."""
    year_notes: tuple[str, ...] = ()

    def stack_segments(self, rows: pd.DataFrame) -> np.ndarray:
        """Return an array of shape (books, 75, 11) for `rows`, a subset of `table`."""
        return np.array([self.records[index].segments for index in rows.index], np.float64)

    @cached_property
    def in_training(self) -> np.ndarray:
        training_fingerprints = set(load_ending_model()["fingerprints"])
        return np.array([record.fingerprint in training_fingerprints for record in self.records])

    @property
    def notes(self) -> list[str]:
        failed_count, notes = (
            sum(bool(record.problem) for record in self.records),
            [*self.year_notes],
        )
        if failed_count:
            notes.append(f"Files that could not be read: {failed_count}. The audit table says why.")
        if excluded_count := len(self.records) - failed_count - self.usable.sum():
            notes.append(
                f"Texts left out as copies or as shorter than {MIN_VERDICT_WORDS:,} words: "
                f"{excluded_count}."
            )
        return notes

    @property
    def training_notes(self) -> list[str]:
        training_count = self.in_training[self.usable].sum()
        return [
            f"The ending model was trained on {training_count} of these books, so its "
            "verdicts on those are a little too good."
        ] * bool(training_count)

    def resolve_grouping(self, column: str) -> str:
        """Return the one of `groupings` that `column` names, ignoring case and punctuation."""
        for grouping in (column,) * (column in self.groupings) + self.groupings:
            if normalize_column_name(grouping) == normalize_column_name(column):
                return grouping
        raise SentiArtError(
            f"The books cannot be grouped by “{column}”; choose {', '.join(self.groupings)}."
        )

    def group_books(self, column: str) -> dict[str, pd.DataFrame]:
        """Group the usable books by `column`, ignoring case and omitting empty values."""
        name = self.resolve_grouping(column)
        books = self.table[self.usable]
        group_keys = books[name]
        if name == LABEL_COLUMN:
            group_keys = group_keys.map({1: "labelled happy", 0: "labelled not happy"})
        elif name not in (PERIOD_COLUMN, YEAR_COLUMN):
            nonempty_values = group_keys[~group_keys.str.lower().isin(_MISSING_GROUP_NAMES)]
            group_keys = nonempty_values.groupby(
                nonempty_values.map(normalize_author if name == AUTHOR_COLUMN else str.casefold)
            ).transform("first")
        groups = {str(value): rows for value, rows in books.groupby(group_keys, observed=True)}
        if not groups:
            missing_column = YEAR_COLUMN if name == PERIOD_COLUMN else name
            raise SentiArtError(
                f"No book has a value for “{missing_column}”; add it to the metadata."
            )
        return groups


def _build_row(record: BookRecord, metadata: BookMetadata, original: str) -> BookMetadata:
    duplicate_warning = (f"This is a copy of “{original}” and is left out.",) * (
        original != record.file
    )
    arc_warning = (f"It has no arc. {record.arc.problem}",) * bool(record.arc.problem)
    row: BookMetadata = {
        "file": record.file,
        "title": record.title,
        AUTHOR_COLUMN: record.author,
        YEAR_COLUMN: None,
        PERIOD_COLUMN: None,
        LABEL_COLUMN: None,
        "happy_probability": record.probability,
        "verdict": record.verdict,
        "language": record.language,
        "words": record.words or None,
        "coverage": record.coverage,
        "closing_words": record.closing,
        "warnings": record.problem or " ".join(record.warnings + arc_warning + duplicate_warning),
    }
    for name, value in metadata.items():
        if normalize_column_name(name) in ("title", "titel") or name in (
            AUTHOR_COLUMN,
            YEAR_COLUMN,
            LABEL_COLUMN,
        ):
            column = name if name in row else "title"
            row[column] = row[column] if value == "" else value
        else:
            row[f"{name} (your own)" if name in row else name] = value
    return row


def _question_years(table: pd.DataFrame) -> tuple[str, ...]:
    """Add a warning to each row of `table` with an implausible year, and return a note.

    The year is also removed, unless most are as early, as in a corpus of ancient texts.
    """
    years = table[YEAR_COLUMN].astype(float)
    is_early, is_future = years < _MIN_PLAUSIBLE_YEAR, years > date.today().year + 1
    is_ancient = is_early.sum() > max(1, years.count() / 2)
    rows = table.index[is_early | is_future]
    if rows.empty:
        return ()
    entries = [f"{table.file[row]} ({years[row]:.0f})" for row in rows]
    for row in rows:
        warning = f"Is the year {years[row]:.0f} right?"
        if is_future[row] or not is_ancient:
            table.loc[row, YEAR_COLUMN], warning = pd.NA, f"{warning} It is not used."
        table.loc[row, "warnings"] = f"{warning} {table.warnings[row]}".strip()
    listed = ", ".join(entries[:5]) + " and others" * (len(entries) > 5)
    usage = "" if is_ancient else " Until corrected, such a year is not used."
    return (f"Is the year right for {listed}?{usage}",)


def build_corpus(
    records: Sequence[BookRecord],
    facts: Mapping[str, BookMetadata] | None = None,
    periods: Sequence[int] = PAPER_PERIODS,
) -> Corpus:
    """`facts` maps file names to metadata. Among duplicate texts, a labelled one is used."""
    record_metadata = [(facts or {}).get(record.file, {}) for record in records]
    originals: dict[str, str] = {}
    for index in sorted(
        range(len(records)), key=lambda index: record_metadata[index].get(LABEL_COLUMN) is None
    ):
        originals.setdefault(records[index].fingerprint, records[index].file)
    table = pd.DataFrame(
        _build_row(record, metadata, originals[record.fingerprint])
        for record, metadata in zip(records, record_metadata, strict=True)
    )
    extra_columns = list(table.columns[table.columns.get_loc("warnings") + 1 :])  # type: ignore[operator]
    table[extra_columns] = table[extra_columns].fillna("")
    table = table.astype(dict.fromkeys((YEAR_COLUMN, LABEL_COLUMN, "words"), float))
    table = table.astype(dict.fromkeys((YEAR_COLUMN, LABEL_COLUMN, "words"), "Int64"))
    year_notes = _question_years(table)
    table[PERIOD_COLUMN] = assign_periods(table[YEAR_COLUMN], periods)
    usable = [
        record.words >= MIN_VERDICT_WORDS and originals[record.fingerprint] == record.file
        for record in records
    ]
    groupings = (
        PERIOD_COLUMN,
        AUTHOR_COLUMN,
        YEAR_COLUMN,
        LABEL_COLUMN,
        "language",
        "verdict",
        *extra_columns,
    )
    return Corpus(records, table, np.array(usable), groupings, year_notes)
