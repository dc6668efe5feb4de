"""Data types for parsed ratings files and their parse options, and shared parsing functions."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import (
    IGNORED_ROLE,
    ColumnMapping,
    RolePairs,
    Table,
    is_date,
    parse_cell_number,
)

RATINGS_LAYOUTS = {
    "readers": "One column a reader",
    "scales": "One column a scale or mean",
    "rows": "One row a reader",
    "long": "One row a rating (long form)",
}
MATCH_MODES = {
    "text": "By the passages' own text",
    "segment": "By segment number",
    "chapter": "By chapter",
    "order": "In the order of the file",
}
RATING_ROLES = {
    "segment": "Segment number",
    "text": "Passage text",
    "chapter": "Chapter",
    "reader": "One reader's ratings",
    "scale": "Ratings on a scale",
    "passage": "One passage's ratings",
    "reader-name": "Readers' names",
    "scale-name": "Scales' names",
    "story": "Stories' titles",
}
PASSAGE_KEY_ROLES = ("segment", "chapter", "text")
_POINT, _LABEL = r"([+−-]?\d{1,3})", r"[^\W\d]\D{0,40}"
_LABELED_POINT = re.compile(
    rf"{_POINT}\s*[-–=:(.\s]\s*{_LABEL}|{_LABEL}\({_POINT}\)|{_LABEL}\n\s*{_POINT}"
)
_MAX_LABELED_POINT_LENGTH = 300
"""The pattern takes quadratic time in a run of whitespace."""
_SAMPLE_SIZE = 200


@dataclass(frozen=True)
class RatingsParseOptions:
    """Overrides for parsing ratings files. None means automatic detection."""

    layout: str | None = None
    match: str | None = None
    scale: str | None = None
    without: tuple[str, ...] = ()
    """Names of the readers to exclude."""
    mappings: tuple[RolePairs, ...] = ()
    """Confirmed roles. Each mapping applies to the tables that have exactly its columns."""

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("layout", self.layout, RATINGS_LAYOUTS),
            ("match", self.match, MATCH_MODES),
        ):
            if value is not None and value not in choices:
                raise SentiArtError(f"'{value}' is not a valid {name}; use {', '.join(choices)}.")

    def add_mapping(self, roles: RolePairs) -> RatingsParseOptions:
        """Return a copy with `roles` in place of any mapping for the same columns."""
        others = (old for old in self.mappings if list(dict(old)) != list(dict(roles)))
        return replace(self, mappings=(*others, roles))

    @classmethod
    def from_json(cls, stored: Any) -> RatingsParseOptions:
        """Parse the options of a saved analysis, replacing invalid values with defaults."""
        stored = stored if isinstance(stored, dict) else {}
        layout, match, scale, without, mappings = (
            stored.get(option.name) for option in fields(cls)
        )
        return cls(
            layout if layout in list(RATINGS_LAYOUTS) else None,
            match if match in list(MATCH_MODES) else None,
            scale if isinstance(scale, str) else None,
            tuple(map(str, without)) if isinstance(without, list | tuple) else (),
            tuple(filter(None, map(_parse_mapping, mappings)))
            if isinstance(mappings, list)
            else (),
        )


def _parse_mapping(stored: Any) -> RolePairs:
    """Return the stored (name, role) pairs, or () if they are invalid."""
    try:
        pairs = tuple((str(name), str(role)) for name, role in stored)
    except TypeError, ValueError:
        return ()
    return pairs if all(role in (*RATING_ROLES, IGNORED_ROLE) for _, role in pairs) else ()


DEFAULT_PARSE_OPTIONS = RatingsParseOptions()


class RatedPassage(NamedTuple):
    """The fields of a row that identify the rated passage."""

    number: int | None = None
    chapter: str = ""
    text: str = ""


class RatingSeries(NamedTuple):
    """One reader's ratings on one scale, without the missing ones."""

    passage_indices: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class RatingsSheet:
    mapping: ColumnMapping
    layout: str
    passages: tuple[RatedPassage, ...] = field(repr=False)
    ratings: Mapping[tuple[str, str], RatingSeries] = field(repr=False)
    """Keyed by (scale, reader). An unnamed reader is ""."""
    ordered: bool = True
    """Whether the rows determine a unique passage order."""
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.mapping.table_name

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """The passages' texts, if most have one."""
        texts = tuple(passage.text for passage in self.passages)
        return texts if sum(map(bool, texts)) > len(texts) / 2 else ()


@dataclass(frozen=True, eq=False)
class RatingsAlignment:
    """`segment_indices` has one array per sheet: each passage's segment index, or -1."""

    match: str
    segment_indices: list[np.ndarray]
    segment_count: int
    settings_overrides: dict[str, int | str | None]
    """The `Settings` fields to override to obtain this segmentation."""
    bounds: np.ndarray | None = None
    """Explicit segment boundaries, if no setting produces them."""
    notes: tuple[str, ...] = ()


def parse_integer(cell: str) -> int | None:
    """The number in “7”, “7.0”, “S07” or “Segment 7”."""
    match = re.fullmatch(r"\D{0,20}(\d{1,9})(?:[.,]0*)?", cell)
    return int(match[1]) if match else None


def filter_rows(
    table: Table, mask: Iterable[bool], problem: str = "has no rows of ratings; check the file"
) -> Table:
    indices = [index for index, keep in enumerate(mask) if keep]
    if not indices:
        raise SentiArtError(f"“{table.name}” {problem}.")
    rows = tuple(table.rows[index] for index in indices)
    return replace(table, rows=rows, row_numbers=tuple(table.row_numbers[i] for i in indices))


def _strip_label(cell: str) -> str:
    """Return "7" for “7 (very much)”, and any other `cell`, such as “03. Mai”, unchanged."""
    match = _LABELED_POINT.fullmatch(cell) if len(cell) <= _MAX_LABELED_POINT_LENGTH else None
    return match[match.lastindex or 0] if match and not is_date(cell) else cell


class Column:
    """A table's column, with its cells as numbers where they are."""

    def __init__(self, table: Table, index: int) -> None:
        self.table, self.index, self.name = table, index, table.header[index]
        self.cells = table.get_texts(index)
        self.sample = self.cells[:: len(self.cells) // _SAMPLE_SIZE + 1]
        counts = Counter(self.cells)
        values = {cell: parse_cell_number(_strip_label(cell)) for cell in counts}
        self.numbers = np.array([values[cell] for cell in self.cells], float)
        number_count = np.count_nonzero(~np.isnan(self.numbers))
        text_count = sum(
            n for cell, n in counts.items() if values[cell] is None and not is_date(cell)
        )
        self.is_numeric = bool(number_count > text_count)
        self.is_empty = not number_count and None not in values.values()
        self.is_flag = {v for v in values.values() if v and not np.isnan(v)} <= {1}

    def is_off_scale(self, columns: Sequence[Column]) -> bool:
        """Whether the values lie far above those of `columns`, as ages and word counts do."""
        others = [c.numbers[:_SAMPLE_SIZE] for c in columns if c is not self]
        values = np.concatenate([[], *others])
        if len(others) < 2 or np.isnan(values).all():
            return False
        low, high = np.nanquantile(values, [0.1, 0.9])
        return bool(np.nanmedian(self.numbers) > high + max(high - low, 5))

    def parse_ratings(self) -> np.ndarray:
        """Return the numbers, or raise an error with the address of a cell that is not one."""
        rows = tuple(map(cache(lambda cell: (_strip_label(cell),)), self.cells))
        header = (self.name or f"column {self.index + 1}",)
        return replace(self.table, header=header, rows=rows).parse_numbers(0)


def make_names_unique(names: Iterable[str]) -> list[str]:
    """Append " (2)", " (3)" and so on to duplicates in `names`."""
    unique_names: dict[str, None] = {}
    counts = Counter[str]()
    for name in names:
        candidate = name
        while candidate in unique_names:
            counts[name] += 1
            candidate = f"{name} ({counts[name] + 1})"
        unique_names[candidate] = None
    return list(unique_names)
