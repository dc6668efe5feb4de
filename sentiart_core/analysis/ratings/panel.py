"""All readers' ratings on one scale, aligned with the book's segments."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np

from sentiart_core.analysis.ratings.alignment.matching import align_ratings
from sentiart_core.analysis.ratings.loading import headers
from sentiart_core.analysis.ratings.loading.files import build_embedded_book, read_sheets
from sentiart_core.analysis.ratings.loading.sheet import (
    DEFAULT_PARSE_OPTIONS,
    RatingsAlignment,
    RatingSeries,
    RatingsParseOptions,
    RatingsSheet,
    make_names_unique,
)
from sentiart_core.analysis.ratings.sparse import SparseRatings
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File, Roles, normalize_column_name
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import Arc, Settings, compute_arc, compute_segment_bounds
from sentiart_core.text_formatting import format_quoted_list

_SHORT_SCALE_MAX = 10
_MISSING_CODES = (-9999, -999, -99, -77, -9, 99, 999, 9999)


@dataclass(frozen=True, eq=False)
class RatingsPanel:
    book: Book
    sheets: tuple[RatingsSheet, ...]
    alignment: RatingsAlignment
    scale: str
    readers: tuple[str, ...]
    ratings: SparseRatings
    excluded_count: int = 0
    """The number of readers excluded by `RatingsParseOptions.without`."""
    model_labelled: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of ratings per segment."""
        return self.ratings.sum_by_segment()

    @cached_property
    def mean(self) -> np.ndarray:
        return self.ratings.average_by_segment(self.ratings.values)

    @property
    def missing_fraction(self) -> float:
        """The fraction of the rated segments that the average reader did not rate."""
        cell_count = len(self.readers) * np.count_nonzero(self.counts)
        return float(1 - len(self.ratings.values) / cell_count)

    @property
    def values(self) -> np.ndarray:
        """The dense (readers, segments) matrix, with NaN for missing ratings."""
        values = np.full(self.ratings.shape, np.nan)
        values[self.ratings.reader_indices, self.ratings.segment_indices] = self.ratings.values
        return values

    def compute_bounds(self, settings: Settings) -> np.ndarray:
        """The token bounds of the rated segments."""
        if self.alignment.bounds is not None:
            return self.alignment.bounds
        aligned_settings = settings.copy_with(**self.alignment.settings_overrides)
        return compute_segment_bounds(self.book, aligned_settings)

    def compute_arc(self, settings: Settings, progress: ProgressCallback = ignore_progress) -> Arc:
        """The book's arc over the rated segments."""
        aligned_settings = settings.copy_with(**self.alignment.settings_overrides)
        return compute_arc(self.book, aligned_settings, progress, self.alignment.bounds)


def list_scales(sheets: Sequence[RatingsSheet]) -> list[str]:
    return list(dict.fromkeys(scale for sheet in sheets for scale, _ in sheet.ratings))


def find_scale(scales: Sequence[str], requested: str) -> str | None:
    """Return the scale named `requested`, or the only one that it abbreviates or extends."""
    name = requested if requested in scales else headers.normalize_scale_name(requested)
    if name in scales or (name == headers.DEFAULT_SCALE and len(scales) == 1):
        return name if name in scales else scales[0]
    words = set(headers.split_header_words(name))
    matches = [
        s for s in scales if s in words or (words and words < set(headers.split_header_words(s)))
    ]
    return matches[0] if len(matches) == 1 else None


def resolve_scale(sheets: Sequence[RatingsSheet], requested: str | None) -> str:
    scales = list_scales(sheets)
    if requested is None:
        return headers.get_default_scale(scales)
    if (name := find_scale(scales, requested)) is None:
        raise SentiArtError(
            f"The ratings have no scale “{requested}”; choose one of {', '.join(scales[:12])}."
        )
    return name


def collect_reader_ratings(
    sheets: Sequence[RatingsSheet], scale: str
) -> dict[str, tuple[int, RatingSeries]]:
    """Map each reader to (sheet index, ratings). An unnamed reader gets the file's stem."""
    entries = [
        (reader or PurePath(sheet.name).stem, sheet_index, row)
        for sheet_index, sheet in enumerate(sheets)
        for (row_scale, reader), row in sheet.ratings.items()
        if row_scale == scale
    ]
    names = make_names_unique(name for name, _, _ in entries)
    return {
        name: (sheet_index, row) for name, (_, sheet_index, row) in zip(names, entries, strict=True)
    }


def find_reader(readers: Collection[str], requested: str) -> str | None:
    """Return the reader named `requested`, which may be a whole header such as “pleasant_anna”."""
    if requested in readers:
        return requested
    names = requested, headers.split_scales_and_readers([requested])[0][1]
    keys = set(map(normalize_column_name, names))
    return next((reader for reader in readers if normalize_column_name(reader) in keys), None)


def _find_out_of_range(values: np.ndarray) -> np.ndarray:
    """Mask missing-value codes such as -99, and typos such as 55 on a scale from 1 to 7."""
    is_missing_code = np.isin(values, _MISSING_CODES)
    valid_values = values[~is_missing_code]
    if set(np.unique(valid_values[valid_values < 1])) == {-1} and valid_values.max() >= 5:
        is_missing_code |= values == -1  # "Don't know": a scale around 0 would also have 0 or -2.
        valid_values = values[~is_missing_code]
    if len(valid_values) < 5:
        return np.zeros_like(is_missing_code)
    is_small = np.abs(valid_values) <= _SHORT_SCALE_MAX
    is_out_of_range = np.zeros_like(is_missing_code)
    if is_small.mean() >= 0.9 and not (valid_values[~is_small] % 1).any():
        max_magnitude = np.abs(valid_values[is_small]).max()
        if (
            max_magnitude < _SHORT_SCALE_MAX - 1
            or not (np.abs(valid_values[~is_small]) < 2 * _SHORT_SCALE_MAX).any()
        ):
            is_out_of_range, valid_values = (
                np.abs(values) > _SHORT_SCALE_MAX,
                valid_values[is_small],
            )
    margin = max(np.ptp(valid_values) / 2, 2)
    lower_bound = (
        0
        if valid_values.min() >= 0 and valid_values.max() > _SHORT_SCALE_MAX
        else valid_values.min() - margin
    )
    return is_out_of_range | (
        is_missing_code
        & ((values < lower_bound) | (values == -1) | (values > valid_values.max() + margin))
    )


def _align_series(
    entries: Sequence[tuple[int, RatingSeries]], alignment: RatingsAlignment
) -> SparseRatings:
    """Map each reader's (sheet index, series) to segments. The last rating of a segment wins."""
    segments = np.concatenate([alignment.segment_indices[i][s.passage_indices] for i, s in entries])
    readers = np.repeat(np.arange(len(entries)), [len(series.values) for _, series in entries])
    values = np.concatenate([series.values for _, series in entries])
    rows = np.flatnonzero(segments >= 0)[::-1]
    rows = rows[
        np.unique((readers * alignment.segment_count + segments)[rows], return_index=True)[1]
    ]
    shape = len(entries), alignment.segment_count
    return SparseRatings(readers[rows], segments[rows], values[rows], shape)


def build_panel(
    sheets: Sequence[RatingsSheet],
    book: Book,
    settings: Settings,
    parse_options: RatingsParseOptions = DEFAULT_PARSE_OPTIONS,
) -> RatingsPanel:
    """Align `sheets` with `book`. `settings` gives the segmentation unless the sheets do."""
    scale = resolve_scale(sheets, parse_options.scale)
    skipped_sheet_names = [sheet.name for sheet in sheets if scale not in list_scales([sheet])]
    sheets = [sheet for sheet in sheets if scale in list_scales([sheet])]
    alignment = align_ratings(sheets, book, settings, parse_options.match)
    readers = collect_reader_ratings(sheets, scale)
    excluded = {name: find_reader(readers, name) for name in parse_options.without}
    if unknown := [name for name, reader in excluded.items() if reader is None]:
        raise SentiArtError(
            f"No reader is called {format_quoted_list(unknown)}; choose from "
            f"{format_quoted_list([*readers])}."
        )
    names = [name for name in readers if name not in excluded.values()]
    if not names:
        raise SentiArtError("Every reader is left out; keep at least one.")
    ratings = _align_series([readers[name] for name in names], alignment)
    notes = [*(note for sheet in sheets for note in sheet.notes), *alignment.notes]
    if skipped_sheet_names:
        notes.append(
            f"There are no ratings for “{scale}” in {format_quoted_list(skipped_sheet_names)}."
        )
    if (is_out_of_range := _find_out_of_range(ratings.values)).any():
        dropped, ratings = ratings.select(is_out_of_range), ratings.select(~is_out_of_range)
        notes.append(
            f"Values far off the scale count as gaps ({len(dropped.values):,} in all), such as "
            f"{dropped.values[0]:g} from “{names[dropped.reader_indices[0]]}” for segment "
            f"{dropped.segment_indices[0] + 1}."
        )
    if not len(ratings.values):
        raise SentiArtError("None of the rated passages is in the book; check the files.")
    is_model_labelled = all(normalize_column_name(name).startswith("modelreader") for name in names)
    return RatingsPanel(
        book,
        tuple(sheets),
        alignment,
        scale,
        tuple(names),
        ratings,
        len(readers) - len(names),
        is_model_labelled,
        tuple(notes),
    )


def read_ratings(
    files: Sequence[File | str | PurePath] | File | str | PurePath,
    book: Book | None = None,
    settings: Settings = Settings(),
    reading: RatingsParseOptions = DEFAULT_PARSE_OPTIONS,
    roles: Roles = (),
) -> RatingsPanel:
    """Read ratings files into one panel. If `book` is None, the files must contain the text.

    `roles` maps column names to roles, such as {"Schauder": "scale"}. Without it, a table whose
    columns have no certain meaning raises `AmbiguousTableError`.
    """
    sources = [files] if isinstance(files, File | str | PurePath) else files
    opened_files = [file if isinstance(file, File) else File.open(file) for file in sources]
    segment_count = len(compute_segment_bounds(book, settings)) - 1 if book else 0
    sheets = read_sheets(opened_files, reading, segment_count, book.title if book else "", roles)
    return build_panel(
        sheets, book or build_embedded_book(sheets, opened_files[0].title), settings, reading
    )
