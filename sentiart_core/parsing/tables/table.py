"""Parses tables: ratings, label lists, lexicons, metadata and segmented texts."""

import re
from collections.abc import Collection, Set
from dataclasses import dataclass, field

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.files import File, decode_text
from sentiart_core.parsing.formats.detection import detect_format
from sentiart_core.parsing.tables import cells, grids

_SUMMARY_LABELS = frozenset(
    """total sum mean average m mw ø summe gesamt mittelwert durchschnitt moyenne totale
    media""".split()
)
_LABELED_NUMBER = re.compile(r"\W?\d+\D*|[^\W\d]\D*\d+\W?")
"""Matches one number with a label or a typo, which is data rather than a unit."""


@dataclass(frozen=True)
class Table:
    """Cells as text, without empty rows. Every row is as wide as `header`."""

    name: str
    header: tuple[str, ...]
    """The column names as written; all empty if the file has no header row."""
    rows: tuple[tuple[str, ...], ...] = field(repr=False)
    row_numbers: tuple[int, ...] = field(repr=False)
    """Each row's number as a spreadsheet program shows it, for messages."""
    decimal_comma: bool = False
    """Whether the file has semicolons and decimal commas, so that 1,234 is a decimal number."""

    @property
    def has_header(self) -> bool:
        return any(self.header)

    def find_column(self, *names: str) -> int | None:
        """The column index of the first of `names` that exists, ignoring case and spacing."""
        keys = [cells.normalize_column_name(name) for name in self.header]
        return next(
            (keys.index(key) for key in map(cells.normalize_column_name, names) if key in keys),
            None,
        )

    def get_texts(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def is_numeric(self, column: int) -> bool:
        """Whether most non-missing cells are numbers, so that a typo is reported, not skipped."""
        values = [
            cell
            for cell in self.get_texts(column)
            if cell.lower() not in cells.MISSING_VALUE_MARKERS
        ]
        numbers = set(filter(cells.is_number, set(values)))
        return sum(cell in numbers for cell in values) > len(values) / 2

    def parse_numbers(self, column: int) -> np.ndarray:
        """Parses `column` as floats, with NaN for missing values."""
        texts = self.get_texts(column)
        values = {cell: cells.parse_cell_number(cell) for cell in set(texts)}
        if invalid_cells := {cell for cell, value in values.items() if value is None}:
            if dates := set(filter(cells.is_date, invalid_cells)):
                raise self._build_cell_error(
                    column,
                    dates,
                    "is a date, which a spreadsheet may have made of a number such as 3.5; "
                    "format the column as numbers and type the value again",
                )
            raise self._build_cell_error(
                column, invalid_cells, "is not a number; correct it or leave it empty"
            )
        if ambiguous_cells := cells.find_ambiguous_numbers(values, self.decimal_comma):
            raise self._build_cell_error(
                column,
                ambiguous_cells,
                "may have decimals or thousands; write decimals with a point "
                "and thousands with no separator",
            )
        return np.array([values[cell] for cell in texts], dtype=float)

    def _build_cell_error(
        self, column: int, invalid_cells: Set[str], problem: str
    ) -> SentiArtError:
        index = next(index for index, row in enumerate(self.rows) if row[column] in invalid_cells)
        label = f"“{self.header[column]}”" if self.header[column] else column + 1
        return SentiArtError(
            f"In “{self.name}”, row {self.row_numbers[index]}, column {label}, "
            f"“{self.rows[index][column][:40]}” {problem}."
        )


def read_table(file: File, expected_names: Collection[str] = ()) -> Table:
    """Reads CSV, TSV, XLSX, XLS or ODS. Any of `expected_names` identifies the header row.

    Without a match, the header is a row of text above numbers. A text-only table has a header only
    if `expected_names` is empty and there are several columns.
    """
    keys = {cells.normalize_column_name(name) for name in expected_names} - {""}
    file_format = detect_format(file)
    if file_format == "workbook":
        grid, separator = _select_sheet(file, keys), ""
    elif file_format in ("delimited", "text", "markdown"):
        grid, separator = grids.parse_delimited_text(file, decode_text(file), keys)
    else:
        raise SentiArtError(
            f"“{file.name}” contains {file_format.upper()}, not a table; save the table as CSV or "
            "XLSX."
        )
    grid = [row for row in grid if not row[1][0].startswith("```")]  # Markdown code fences.
    first_row_index, has_header = grids.find_header(grid, keys)
    if has_header and _has_units_row(
        [row for _, row in grid[first_row_index + 1 : first_row_index + 21]]
    ):
        del grid[first_row_index + 1]
    if _has_summary_row([row for _, row in grid[first_row_index + has_header :]]):
        del grid[-1]
    if len(grid) <= first_row_index + has_header:
        raise SentiArtError(f"“{file.name}” has no rows of data; check that it is the right file.")
    rows = _make_rectangular(file.name, [row for _, row in grid[first_row_index:]])
    return Table(
        file.name,
        rows[0] if has_header else ("",) * len(rows[0]),
        rows[has_header:],
        tuple(row_number for row_number, _ in grid[first_row_index + has_header :]),
        decimal_comma=separator == ";"
        and any("," in cell and cells.is_number(cell) for row in rows[:500] for cell in row),
    )


def _select_sheet(file: File, expected_names: Set[str]) -> grids.Grid:
    """Returns the first sheet with one of `expected_names`, or else the one with the most rows."""
    from sentiart_core.parsing.tables.workbook import iter_sheets

    longest_grid: grids.Grid = []
    for grid in iter_sheets(file):
        first_row_index, has_header = grids.find_header(grid, expected_names)
        if (
            has_header
            and grids.has_expected_name(grid[first_row_index][1], expected_names)
            and len(grid) > first_row_index + 1
        ):
            return grid
        longest_grid = max(longest_grid, grid, key=len)
    return longest_grid


def _has_units_row(rows: list[list[str]]) -> bool:
    """Whether the first row only gives units of numeric columns: "points", "1 to 7" or "-"."""
    if len(rows) < 3 or any(_LABELED_NUMBER.fullmatch(cell) for cell in rows[0]):
        return False
    if len(dashes := list(filter(None, rows[0]))) > 2 and not "".join(dashes).strip("-–—"):
        return True
    filled_cells = {
        index: cell
        for index, cell in enumerate(rows[0])
        if cell.lower() not in cells.MISSING_VALUE_MARKERS
    }
    if any(cells.is_number(cell) or cells.is_date(cell) for cell in filled_cells.values()):
        return False
    numeric_columns = {
        index for index in filled_cells if any(map(cells.is_number, _get_column(rows[1:], index)))
    }
    return bool(numeric_columns) and all(
        index in numeric_columns or cell[0] in "([" for index, cell in filled_cells.items()
    )


def _get_column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _has_summary_row(rows: list[list[str]]) -> bool:
    """Whether the last row is labeled as a total or mean and equals that aggregate.

    The label alone is not enough, because "total" may be an entry in a word list.
    """
    if len(rows) < 3 or not any(
        cells.normalize_column_name(cell) in _SUMMARY_LABELS for cell in rows[-1][:2]
    ):
        return False
    checks = []
    for index, cell in enumerate(rows[-1]):
        column_values = [
            cells.parse_cell_number(text)
            for text in _get_column(rows[:-1], index)
            if cells.is_number(text)
        ]
        if column_values and cells.is_number(cell):
            total, tolerance = (
                sum(filter(None, column_values)),
                0.51 / 10 ** max(1, len(re.split("[.,]", cell + ".")[1])),
            )
            checks.append(
                any(
                    abs((cells.parse_cell_number(cell) or 0) - x) <= tolerance
                    for x in (total, total / len(column_values))
                )
            )
    return bool(checks) and all(checks)


def _make_rectangular(name: str, rows: list[list[str]]) -> tuple[tuple[str, ...], ...]:
    """Pads short rows and drops empty columns."""
    width = max(map(len, rows))
    grids.check_table_size(name, width * len(rows))
    columns = zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
    filled_columns = list(filter(any, columns))
    if len(filled_columns) > grids.MAX_COLUMNS:
        raise SentiArtError(
            f"“{name}” has more than the limit of {grids.MAX_COLUMNS:,} columns; "
            "check that it is a table, with a line for each row."
        )
    return tuple(zip(*filled_columns, strict=True))
