"""Find tables of authors, years and ending labels, match their rows to books, and merge them."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sentiart_core.analysis.corpus.metadata_roles import (
    FILE_HEADERS,
    METADATA_HEADERS,
    parse_ending_label,
    parse_year,
    resolve_metadata_roles,
)
from sentiart_core.analysis.corpus.sources import BookSource
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import (
    MISSING_VALUE_MARKERS,
    ColumnMapping,
    File,
    InvalidRolesError,
    Roles,
    Table,
    normalize_column_name,
    promote_first_row,
    read_table,
)
from sentiart_core.text_formatting import format_quoted_list

AUTHOR_COLUMN, YEAR_COLUMN, LABEL_COLUMN = "author", "year", "happy_ending"
_COLUMN_BY_ROLE = {"author": AUTHOR_COLUMN, "year": YEAR_COLUMN, "label": LABEL_COLUMN}
_BOOK_SUFFIX = re.compile(r"\.(txt|epub|docx|odt|rtf|pdf|x?html?|xml|tei|md|csv|tsv|xlsx)$")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_MAX_PATH_LENGTH = 500
_SAMPLE_ROW_COUNT = 50
_MIN_PROSE_WORDS = 6
"""A table whose rows' longest cells have this many words on average holds a segmented text."""

BookMetadata = dict[str, object]
"""One book's values by column. The author is a str, the year int | None, the label bool | None."""


@dataclass(frozen=True)
class CorpusMetadata:
    """`by_file` maps book names to metadata; `notes` reports missing or unusable values."""

    by_file: dict[str, BookMetadata] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class MetadataTable:
    """`directory` is the path of the directory or archive of a table found among the books."""

    table: Table
    directory: str | None = None


def _build_match_keys(name: str) -> tuple[str, str, str]:
    """Return keys in decreasing strictness: full path, basename, normalized stem."""
    path = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    basename = path.rpartition("/")[2]
    return path, basename, normalize_column_name(_BOOK_SUFFIX.sub("", basename))


class _BookIndex:
    """Finds the name of the book that a cell refers to."""

    def __init__(self, paths_and_names: Iterable[tuple[str, str]]) -> None:
        self._names_by_key: dict[tuple[int, str], list[str]] = defaultdict(list)
        for path, name in paths_and_names:
            for key in enumerate(_build_match_keys(path)):
                self._names_by_key[key].append(name)

    def find_name(self, cell: str) -> str | None:
        if len(cell) > _MAX_PATH_LENGTH:
            return None
        matches = (
            self._names_by_key.get(k, ()) for k in enumerate(_build_match_keys(cell)) if k[1]
        )
        return next((names[0] for names in matches if len(names) == 1), None)


def read_metadata_table(file: File) -> MetadataTable:
    return MetadataTable(read_table(file, METADATA_HEADERS))


def _is_segmented_text(table: Table, index: _BookIndex) -> bool:
    rows = table.rows[:_SAMPLE_ROW_COUNT]
    word_count = sum(len(max(row, key=len).split()) for row in rows)
    if table.find_column("text") is None and (
        table.find_column(*FILE_HEADERS) is not None or word_count < _MIN_PROSE_WORDS * len(rows)
    ):
        return False
    # A segmented text may name its source file in each row, or number its rows like files.
    return not any(
        len({index.find_name(cell) for cell in column if not cell.isdecimal()} - {None, table.name})
        > len(rows) / 2
        for column in zip(*rows, strict=True)
    )


def find_metadata(entries: Sequence[BookSource]) -> tuple[list[BookSource], list[MetadataTable]]:
    """Split `entries` into books and tables. A table counts as a book only if it holds a text."""
    index, tables = _BookIndex((entry.name, entry.name) for entry in entries), {}
    for entry in entries:
        if (entry.path or entry.name).lower().endswith(_TABLE_SUFFIXES):
            with suppress(SentiArtError):  # The audit table reports an unreadable file.
                table = replace(read_metadata_table(entry.open()).table, name=entry.name)
                if not _is_segmented_text(table, index):
                    tables[entry.name] = MetadataTable(table, posixpath.dirname(entry.path))
    return [entry for entry in entries if entry.name not in tables], list(tables.values())


def _match_rows(
    source: MetadataTable, books: Sequence[BookSource]
) -> tuple[Table, list[list[str | None]]]:
    """Return the table, and for each column the book that each cell names.

    Books in the table's own directory or archive take precedence over others of the same name.
    """
    prefix = f"{source.directory}/"
    local_index = _BookIndex(
        (book.path.removeprefix(prefix), book.name)
        for book in books
        if source.directory and book.path.startswith(prefix)
    )
    index, table = _BookIndex((book.name, book.name) for book in books), source.table

    def find_name(cell: str) -> str | None:
        return local_index.find_name(cell) or index.find_name(cell)

    if not table.has_header and not any(map(find_name, table.rows[0])):
        table = promote_first_row(table)
    return table, [list(map(find_name, table.get_texts(c))) for c in range(len(table.header))]


def _find_file_columns(table: Table, matches_by_column: list[list[str | None]]) -> list[int]:
    """Return the column headed "file" if it names a book, else those that name the most books."""
    counts = [len(set(matches) - {None}) for matches in matches_by_column]
    named_column = table.find_column(*FILE_HEADERS)
    if named_column is not None and counts[named_column]:
        return [named_column]
    best = [column for column, count in enumerate(counts) if count == max(counts) > 0]
    return [c for c in best if c == best[0] or matches_by_column[c] != matches_by_column[best[0]]]


def _parse_rows(
    table: Table, mapping: ColumnMapping, matches_by_column: list[list[str | None]]
) -> CorpusMetadata:
    file_column = mapping.find_column("file")
    if file_column is None or not any(matches_by_column[file_column]):
        raise InvalidRolesError(
            f"“{table.name}” needs a column with the role “file” that names the books.", mapping
        )
    columns = {
        name + " (your own)" * (name in _COLUMN_BY_ROLE.values()): column
        for column in mapping.find_columns("group")
        for name in [mapping.names[column]]
    }
    notes = []
    for role, name in _COLUMN_BY_ROLE.items():
        if (column := mapping.find_column(role)) is not None:
            columns[name] = column
        elif name != LABEL_COLUMN:  # only the ending study needs labels, and it reports their lack
            notes.append(f"“{table.name}” has no column named “{name}”.")
    by_file: dict[str, BookMetadata] = {}
    unmatched_names, invalid_years = [], []
    for row, row_number, book in zip(
        table.rows, table.row_numbers, matches_by_column[file_column], strict=True
    ):
        if book is None:
            unmatched_names.append(row[file_column])
            continue
        cells = {name: row[column] for name, column in columns.items()}
        location, year_cell = f"In “{table.name}”, row {row_number}", cells.get(YEAR_COLUMN, "")
        try:
            label = parse_ending_label(cells.get(LABEL_COLUMN, ""))
        except SentiArtError as error:
            raise InvalidRolesError(f"{location}, {error}", mapping) from None
        values: BookMetadata = {**cells, LABEL_COLUMN: label, YEAR_COLUMN: parse_year(year_cell)}
        if by_file.setdefault(book, values) != values:
            raise SentiArtError(
                f"{location} is a second, different row for “{book}”; keep one of them."
            )
        if values[YEAR_COLUMN] is None and year_cell.lower() not in MISSING_VALUE_MARKERS:
            invalid_years.append(year_cell)
    for title, items in (
        (f"Rows of “{table.name}” that name no book", unmatched_names),
        ("Years that could not be read", invalid_years),
    ):
        if items:
            notes.append(f"{title}: {len(items)} ({format_quoted_list(items)}).")
    return CorpusMetadata(by_file, tuple(notes))


def _match_table(
    source: MetadataTable, books: Sequence[BookSource], roles: Roles
) -> CorpusMetadata:
    table, matches_by_column = _match_rows(source, books)
    if file_columns := _find_file_columns(table, matches_by_column):
        mapping = resolve_metadata_roles(table, file_columns, roles)
        return _parse_rows(table, mapping, matches_by_column)
    if source.directory is not None:
        return CorpusMetadata(notes=(f"The table “{table.name}” names no book and is not used.",))
    raise SentiArtError(
        f"No row of “{table.name}” names one of the books; give it a column “file” with names "
        f"such as “{books[0].name}”."
    )


def _merge_metadata(metadata_by_table: Mapping[str, CorpusMetadata]) -> CorpusMetadata:
    """Combine the tables' values. A value on which they disagree is reported and left empty."""
    by_file: dict[str, BookMetadata] = defaultdict(dict)
    conflicts: dict[tuple[str, str], None] = {}
    for metadata in metadata_by_table.values():
        for book, values in metadata.by_file.items():
            for column, value in values.items():
                if by_file[book].get(column) in (None, ""):
                    by_file[book][column] = value
                elif value not in (None, "", by_file[book][column]):
                    conflicts[book, column] = None
    notes = [note for metadata in metadata_by_table.values() for note in metadata.notes]
    for book, column in conflicts:
        by_file[book][column] = None if column in (YEAR_COLUMN, LABEL_COLUMN) else ""
    if conflicts:
        notes.append(
            f"Values left empty because the tables {format_quoted_list(list(metadata_by_table))} "
            f"disagree: {len(conflicts)} ({format_quoted_list([': '.join(c) for c in conflicts])})."
        )
    return CorpusMetadata(dict(by_file), tuple(notes))


def match_metadata(
    tables: Sequence[MetadataTable],
    books: Sequence[BookSource],
    roles: Roles | Callable[[str], Roles] = (),
) -> CorpusMetadata:
    """Match the rows of `tables` to `books`, and merge them.

    Tables found among the books apply only to books that no other table lists. `roles`, or its
    result for a table's name, maps a column's name to "file", "author", "year", "label", "group"
    or "ignored". Raises `AmbiguousTableError` if one that is needed is missing.
    """
    if not books:
        raise SentiArtError("There is a table but no book; add the books that it lists.")

    def merge_tables(are_among_books: bool) -> CorpusMetadata:
        return _merge_metadata(
            {
                name: _match_table(source, books, roles(name) if callable(roles) else roles)
                for source in tables
                if (source.directory is not None) == are_among_books
                for name in [source.table.name]
            }
        )

    explicit = merge_tables(are_among_books=False)
    if len(explicit.by_file) == len(books):
        return explicit
    detected = merge_tables(are_among_books=True)
    return CorpusMetadata(detected.by_file | explicit.by_file, explicit.notes + detected.notes)
