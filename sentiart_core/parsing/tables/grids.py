"""Splits delimited text into rows of cells, and detects the header row of a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.files import MAX_FILE_BYTES, File
from sentiart_core.parsing.tables.cells import (
    MISSING_VALUE_MARKERS,
    is_number,
    normalize_column_name,
    unescape_formula,
)

Grid = list[tuple[int, list[str]]]
"""The non-empty rows, each with its 1-based row number in the file."""

MAX_CELLS, MAX_ROWS = 10_000_000, 2_000_000
MAX_COLUMNS = 16_384
"""The width of an Excel sheet."""
_SAMPLE_ROWS = 300
_NO_SEPARATOR = "\0"
_DECIMAL_COMMA = re.compile(r"[+−-]?\d+(,\d+)?")

csv.field_size_limit(MAX_FILE_BYTES)


def check_table_size(name: str, cell_count: int, row_count: int = 0) -> None:
    if cell_count > MAX_CELLS or row_count > MAX_ROWS:
        raise SentiArtError(
            f"“{name}” has more than the limit of {MAX_CELLS:,} cells or {MAX_ROWS:,} rows; "
            "copy the rows and columns that you need into a new file."
        )


def parse_delimited_text(file: File, text: str, expected_names: Set[str]) -> tuple[Grid, str]:
    """Parses CSV or TSV `text` and returns the grid and the detected separator."""
    if declaration := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        text, separator = text[declaration.end() - 1 :], declaration[1]
    else:
        separator = _detect_separator(file, text, expected_names)
    check_table_size(file.name, text.count(separator) + text.count("\n"), text.count("\n"))
    try:
        grid = list(_iter_rows(text, separator))
    except csv.Error:
        grid = []
    if grid and (separator != "\t" or '"' not in text):
        return grid, separator
    # Also parse without quoting: literal quotation marks, as in dialogue, must not merge rows.
    unquoted_grid = list(_iter_rows(text, separator, quoting=False))
    has_uniform_width = (
        len(
            {
                len(cells)
                for _, cells in unquoted_grid[find_header(unquoted_grid, expected_names)[0] :]
            }
        )
        <= 1
    )
    if grid and not (has_uniform_width and len(unquoted_grid) > len(grid)):
        return grid, separator
    if has_uniform_width or separator == "\t":
        return unquoted_grid, separator
    raise SentiArtError(
        f"“{file.name}” has a quotation mark that does not enclose a whole cell; "
        "open it in a spreadsheet program, check its rows and save it again."
    )


def _iter_rows(
    text: str, separator: str, quoting: bool = True, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    may_have_escapes = "'" in text
    for row_number, row in enumerate(reader, 1):
        cells = list(map(str.strip, row))
        if any(cells):
            yield row_number, list(map(unescape_formula, cells)) if may_have_escapes else cells


def _detect_separator(file: File, text: str, expected_names: Set[str]) -> str:
    """Returns the separator that yields one of `expected_names`, or else the most uniform rows."""
    head = text[:500_000]
    samples = {s: list(islice(_iter_rows(head, s, strict=False), _SAMPLE_ROWS)) for s in "\t;,|"}

    def score_separator(separator: str) -> tuple[bool, float]:
        sample = samples[separator]
        first_row_index, has_header = find_header(sample, expected_names)
        widths = Counter(len(cells) for _, cells in sample[first_row_index:] if len(cells) > 1)
        if not widths:
            return False, 0
        has_known_name = (
            has_header
            and len(sample[first_row_index][1]) > 1
            and has_expected_name(sample[first_row_index][1], expected_names)
        )
        # Tabs never occur as punctuation, so tab-separated rows may differ in width.
        uniform_row_count = widths.total() if separator == "\t" else max(widths.values())
        return has_known_name, uniform_row_count / len(sample)

    best = max(samples, key=score_separator)
    has_known_name, uniformity = score_separator(best)
    if has_known_name:
        return best
    sample = samples[best]
    first_row_index, has_header = find_header(sample, expected_names)
    has_single_name_row = any(
        len(c) == 1 and has_expected_name(c, expected_names)
        for _, c in sample[: first_row_index + 1]
    )
    if uniformity < 0.5 or (
        has_single_name_row and best != "\t" and not (has_header and first_row_index)
    ):
        return _NO_SEPARATOR
    return _NO_SEPARATOR if best == "," and _has_decimal_commas(file, sample) else best


def _has_decimal_commas(file: File, sample: Grid) -> bool:
    """Whether lines such as 3,5 are single decimal numbers rather than two columns."""
    lines = [",".join(cells) for _, cells in sample]
    while lines and "," not in lines[0] and not is_number(lines[0]):
        del lines[0]
    values = [line for line in lines if line.lower() not in MISSING_VALUE_MARKERS]
    if not all(map(_DECIMAL_COMMA.fullmatch, values)):
        return False
    if len(lines) < len(sample) or not all("," in value for value in values):
        return True
    if [value.split(",")[0] for value in values] == [str(n + 1) for n in range(len(values))]:
        return False
    raise SentiArtError(
        f"In “{file.name}”, “{values[0]}” may be one number or two columns; "
        "add a first row that names the columns."
    )


def has_expected_name(cells: list[str], expected_names: Set[str]) -> bool:
    return any(normalize_column_name(cell) in expected_names for cell in cells)


def find_header(grid: Grid, expected_names: Set[str]) -> tuple[int, bool]:
    """Returns the index of the first row after any preamble, and whether it is a header."""
    rows = [cells for _, cells in grid[:_SAMPLE_ROWS]]
    if not rows:
        return 0, False
    filled_counts = [sum(map(bool, cells)) for cells in rows]
    median_width = sorted(filled_counts)[len(filled_counts) // 2]
    if median_width == 1 and any(
        filled_counts[index] > 1 and has_expected_name(rows[index], expected_names)
        for index in range(len(rows))
    ):
        median_width = 2
    wide_rows = [
        index for index, count in enumerate(filled_counts) if count >= min(median_width, 2)
    ]
    named_rows = [
        index
        for index in wide_rows[:6]
        if _is_named_header(rows[index], rows[index + 1 :], expected_names)
    ]
    if named_rows:
        return max(
            named_rows,
            key=lambda index: sum(normalize_column_name(c) in expected_names for c in rows[index]),
        ), True
    first_row_index = next(index for index in wide_rows if filled_counts[index] > median_width / 2)
    if _is_number_sequence(
        rows[first_row_index],
        2 if _is_above_numbers(rows[first_row_index][:1], rows[first_row_index + 1 :]) else 6,
    ):
        return first_row_index, True
    # The header is the last row of text above the numbers.
    header_candidates = [
        index for index in wide_rows[:6] if _is_above_numbers(rows[index], rows[index + 1 :])
    ]
    if header_candidates and not any(map(is_number, rows[header_candidates[0]])):
        run = [index for n, index in enumerate(header_candidates) if wide_rows[n] == index]
        return max(reversed(run or header_candidates[:1]), key=filled_counts.__getitem__), True
    return first_row_index, median_width > 1 and not expected_names and not any(
        map(is_number, rows[first_row_index])
    )


def _is_named_header(
    cells: list[str], next_rows: list[list[str]], expected_names: Set[str]
) -> bool:
    """Whether `cells` contain one of `expected_names` as a header.

    A name that recurs in its column, or is in a row with a number, is treated as data.
    """
    if any(map(is_number, cells)) and not _is_number_sequence(cells, 2):
        return False
    return any(
        normalize_column_name(cell) in expected_names
        and all(row[index : index + 1] != [cell] for row in next_rows[:20])
        for index, cell in enumerate(cells)
    )


def _is_above_numbers(cells: list[str], next_rows: list[list[str]]) -> bool:
    if any(map(is_number, cells)):
        return False
    for index, cell in enumerate(cells):
        column = [
            row[index]
            for row in next_rows[:20]
            if index < len(row) and row[index].lower() not in MISSING_VALUE_MARKERS
        ]
        if (
            cell.lower() not in MISSING_VALUE_MARKERS
            and sum(map(is_number, column)) > len(column) / 2
        ):
            return True
    return False


def _is_number_sequence(cells: list[str], min_count: int) -> bool:
    """Whether the numeric cells are 1, 2, 3…, as in a header of reader or segment numbers."""
    numbers = [cell for cell in cells if is_number(cell)]
    return len(numbers) >= min_count and numbers == [str(n + 1) for n in range(len(numbers))]
