"""Guess each column's role, and list the columns for which there is no firm evidence.

Firm evidence is a known export or a header that cannot mean anything else. Values can make a
column uncertain, but agreement between columns proves nothing, since scales correlate too.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sentiart_core.analysis.ratings.loading import headers
from sentiart_core.analysis.ratings.loading.exports import Export
from sentiart_core.analysis.ratings.loading.sheet import PASSAGE_KEY_ROLES, Column, parse_integer
from sentiart_core.analysis.ratings.loading.survey_layout import (
    group_series,
    guess_passage_columns,
    has_passage_labels,
)
from sentiart_core.parsing import IGNORED_ROLE

_MAX_DISTINCT_RATIO = 0.75
"""A column with a smaller ratio of distinct values to rows has repeats."""
_MIN_PROSE_WORDS = 4
_MIN_EXPORT_QUESTIONS = 3
_MIN_CONCLUSIVE_ROWS = 8
"""Fewer ratings can be consecutive, or equal a statistic of other columns, by chance."""
_ROUNDING_TOLERANCE = 0.051
_MAX_SCALE_SAMPLE = 100
"""The number of readers from whom the range of the scale is estimated."""


@dataclass
class Guess:
    """The roles assigned so far, by column index."""

    columns: Sequence[Column]
    roles: dict[int, str] = field(default_factory=dict)
    uncertain: set[int] = field(default_factory=set)

    def assign(self, columns: Sequence[Column], role: str, is_firm: bool = True) -> None:
        self.roles |= {column.index: role for column in columns}
        self.uncertain |= {column.index for column in columns if not is_firm}

    def get_columns(self, *roles: str | None) -> list[Column]:
        """Return the columns with one of `roles`. None selects those without a role."""
        return [column for column in self.columns if self.roles.get(column.index) in roles]

    def find_unassigned(self, *kinds: str) -> list[Column]:
        return [c for c in self.get_columns(None) if headers.is_header_of(c.name, *kinds)]

    def list_roles(self) -> list[str]:
        return [self.roles.get(column.index, IGNORED_ROLE) for column in self.columns]


def _exclude_columns(columns: Iterable[Column], excluded: Iterable[Column]) -> list[Column]:
    indices = {column.index for column in excluded}
    return [column for column in columns if column.index not in indices]


def _count_distinct(*columns: Column) -> int:
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def _has_repeats(*columns: Column) -> bool:
    return _count_distinct(*columns) <= _MAX_DISTINCT_RATIO * len(columns[0].cells)


def _has_duplicates(*columns: Column) -> bool:
    return _count_distinct(*columns) < len(columns[0].cells)


def _is_prose(column: Column) -> bool:
    return bool(np.median([len(cell.split()) for cell in column.sample]) >= _MIN_PROSE_WORDS)


def _has_integers(column: Column) -> bool:
    return sum(parse_integer(cell) is not None for cell in column.sample) > len(column.sample) / 2


def _has_reader_labels(column: Column) -> bool:
    return sum(map(headers.is_reader_label, column.sample)) > len(column.sample) / 2


def _assign_named_keys(guess: Guess) -> None:
    """Assign the roles that identify a row, where the header states them."""
    segments = guess.find_unassigned("segment")
    texts = [*guess.find_unassigned("text"), *filter(_is_prose, segments)]
    guess.assign([c for c in texts if _has_integers(c) and not _is_prose(c)][:1], "story")
    guess.assign([c for c in texts if c.index not in guess.roles][:1], "text")
    numbers = [c for c in segments if _has_integers(c) and c.index not in guess.roles]
    guess.assign(sorted(numbers, key=_count_distinct, reverse=True)[:1], "segment")
    guess.assign(guess.find_unassigned("chapter")[:1], "chapter")
    guess.assign(guess.find_unassigned("story")[:1], "story")
    scale_names = [c for c in guess.find_unassigned("scale_name") if not c.is_numeric]
    guess.assign(list(filter(_has_repeats, scale_names))[:1], "scale-name")
    readers = [c for c in guess.find_unassigned("reader", "email") if not c.is_empty]
    guess.assign(sorted(readers, key=_count_distinct, reverse=True)[:1], "reader-name")


def _detect_survey_layout(guess: Guess, segment_count: int) -> tuple[bool, bool]:
    """Return whether each row is a reader, and whether that is certain."""
    first, row_count = guess.columns[0], len(guess.columns[0].cells)
    labels = {c.index: c.name for c in guess.get_columns(None) if c.is_numeric}
    series = max(group_series(labels), key=len, default=[])
    readers = [*guess.get_columns("reader-name"), *filter(_has_reader_labels, [first])]
    has_reader_rows = any(not _has_repeats(c) and not _is_prose(c) for c in readers)
    keys = [c for c in guess.get_columns(*PASSAGE_KEY_ROLES) if c not in readers]
    if keys or len(labels) < 3:
        return False, True
    stem = labels[series[0]] if len(series) >= 3 else ""
    if has_passage_labels(labels) or headers.find_keyword(stem, "segment", "chapter"):
        return True, True
    if has_reader_rows:
        has_reader_columns = any(map(headers.is_reader_label, labels.values()))
        return True, len(series) == segment_count != row_count or not has_reader_columns
    if readers or any(map(headers.is_reader_label, labels.values())) or len(series) < 3:
        return False, True
    fits_columns, fits_rows = len(series) == segment_count, row_count == segment_count
    is_survey = fits_columns if fits_columns != fits_rows else len(series) > row_count
    return is_survey, fits_columns != fits_rows and bool(stem)


def _assign_survey_roles(guess: Guess, export: Export | None, segment_count: int) -> None:
    names = [*guess.get_columns("reader-name"), *guess.find_unassigned("number")]
    if not export and not guess.columns[0].is_numeric:
        names.append(guess.columns[0])
    guess.roles = {c.index: "story" for c in guess.get_columns("story") if c not in names[:1]}
    guess.assign(names[:1], "reader-name")
    passages, uncertain = guess_passage_columns(guess.get_columns(None), export, segment_count)
    guess.assign([guess.columns[index] for index in passages], "passage")
    guess.uncertain |= uncertain


def _assign_unnamed_keys(guess: Guess) -> None:
    """Find segment numbers and passage texts under headers that do not state their role."""
    roles = set(guess.roles.values())
    for column in guess.get_columns(None):
        name, numbers = column.name, np.sort(column.numbers)
        has_key = not roles.isdisjoint(("segment", "text"))
        is_counter = len(numbers) > 2 and (np.diff(numbers) == 1).all() and len(guess.columns) > 1
        if is_counter and not (headers.is_scale_header(name) or headers.is_reader_label(name)):
            is_key = "segment" not in roles and numbers[0] in (0, 1)
            is_named = headers.is_header_of(name, "number")
            is_sorted = (numbers == column.numbers).all()
            is_conclusive = len(numbers) >= _MIN_CONCLUSIVE_ROWS or not column.index
            is_firm = is_named or (is_conclusive and (is_sorted or has_key))
            guess.assign([column], "segment" if is_key else IGNORED_ROLE, is_firm)
            roles.add(guess.roles[column.index])
    if not guess.get_columns(*PASSAGE_KEY_ROLES):
        unknown = [c for c in guess.get_columns(None) if not headers.is_metadata_header(c.name)]
        guess.assign(list(filter(_is_prose, unknown))[:1], "text", is_firm=False)


def _assign_long_format_keys(guess: Guess) -> None:
    """Complete the key of a table with several rows per passage or per reader."""
    passages, readers = guess.get_columns(*PASSAGE_KEY_ROLES), guess.get_columns("reader-name")
    if readers and not _has_repeats(*readers) and not (passages and _has_duplicates(*passages)):
        guess.assign(readers, IGNORED_ROLE)  # Such as the passages' titles.
        return
    numbers = [c for c in guess.find_unassigned("number") if _has_integers(c) and _has_repeats(c)]
    if numbers and not passages:
        guess.assign(passages := numbers[:1], "segment", is_firm=bool(readers) and not numbers[1:])
    if not passages and not readers:
        return
    key = [*passages, *readers, *guess.get_columns("scale-name", "story")]
    unknown = [
        column
        for column in guess.get_columns(None)
        if not (column.is_numeric and headers.is_scale_header(column.name.rstrip("?")))
    ]
    unknown.sort(key=lambda c: (not _has_reader_labels(c), c.is_numeric, _count_distinct(c)))
    for column in filter(_has_repeats, unknown):
        is_number = column in numbers
        is_ignorable = headers.is_metadata_header(column.name) and passages and not is_number
        is_category = all(column.sample) and not column.is_numeric
        if _count_distinct(*key) <= _MAX_DISTINCT_RATIO * _count_distinct(column, *key):
            # The column distinguishes rows that the key does not.
            if not readers and (is_category or not is_ignorable):
                if any(map(headers.is_scale_header, column.sample)):
                    guess.assign([column], "scale-name", is_firm=False)
                else:
                    guess.assign(readers := [column], "reader-name", _has_reader_labels(column))
            elif not passages and _has_integers(column):
                guess.assign(passages := [column], "segment", is_firm=is_number)
            elif not is_ignorable:
                guess.assign([column], IGNORED_ROLE if column.is_numeric else "scale-name", False)
            key += [column] * (column.index in guess.roles)
        elif readers and passages and is_category:
            # A category that is not a property of the passage may separate stories.
            is_property = _count_distinct(column, *passages) == _count_distinct(*passages)
            guess.assign([column], IGNORED_ROLE, bool(is_property or is_ignorable))
        elif is_number and guess.get_columns(*PASSAGE_KEY_ROLES) == guess.get_columns("text"):
            is_bijective = _count_distinct(column, *passages) == _count_distinct(column)
            guess.assign([column], "segment" if readers and is_bijective else IGNORED_ROLE)
    if not readers and _has_repeats(*key):
        guess.uncertain |= {c.index for c in unknown if not headers.is_metadata_header(c.name)}


def _compute_row_statistics(readers: Sequence[Column]) -> list[np.ma.MaskedArray]:
    """Return the mean, minimum and maximum of each row, or [] if `readers` all agree."""
    values = np.ma.masked_invalid([reader.numbers for reader in readers])
    if len(values) < 2 or not values.std(axis=0).filled(0).any():
        return []
    return [function(axis=0) for function in (values.mean, values.min, values.max)]


def _matches_any(column: Column, statistics: Sequence[np.ma.MaskedArray]) -> bool:
    return any((abs(s - column.numbers).filled(0) < _ROUNDING_TOLERANCE).all() for s in statistics)


def _assign_reader_roles(guess: Guess, readers: list[Column], others: list[Column]) -> None:
    """Assign the roles in a table with one column per reader. `readers` have readers' names."""
    panel = readers if len(readers) > 1 else [*readers, *others]
    statistics = _compute_row_statistics(panel)
    scale_sample = panel[:: len(panel) // _MAX_SCALE_SAMPLE + 1]
    are_all_flags = all(column.is_flag for column in panel)

    def is_row_statistic(column: Column) -> bool:
        """The first condition follows from the second, and avoids quadratic time."""
        return _matches_any(column, statistics) and _matches_any(
            column, _compute_row_statistics([other for other in panel if other is not column])
        )

    for column in readers:
        if headers.is_header_of(column.name, "statistic") and is_row_statistic(column):
            guess.assign([column], IGNORED_ROLE, is_firm=False)
    for column in others:
        if headers.find_keyword(column.name, "mean") or column.is_off_scale(scale_sample):
            guess.assign([column], IGNORED_ROLE, is_firm=panel is readers)
        elif len(column.cells) >= _MIN_CONCLUSIVE_ROWS and is_row_statistic(column):
            guess.assign([column], IGNORED_ROLE, is_firm=bool((column.numbers % 1 > 0).any()))
        else:
            is_flag = column.is_flag and not are_all_flags
            is_scale = headers.is_header_of(column.name, "preferred_scale", "other_scale", "value")
            is_other = is_flag or (panel is readers and is_scale)
            guess.assign([column], IGNORED_ROLE if is_other else "reader", is_firm=False)


def _assign_scale_roles(guess: Guess, columns: list[Column], is_aligned: bool) -> None:
    """`is_aligned`: the rows are known to be the passages, so no column can be their number."""
    scales = [headers.normalize_scale_name(column.name) for column in columns]
    preferred = headers.find_preferred_scale(scales) or headers.DEFAULT_SCALE
    is_long = bool(guess.get_columns("reader-name"))
    # Beside the scale that is used, an unknown column changes nothing, whatever it holds.
    is_harmless = (
        is_aligned
        and not guess.get_columns("scale-name")
        and (
            headers.has_evident_default(scales)
            if is_long
            else not headers.is_header_of(preferred, "value")
        )
    )
    is_known = [headers.is_scale_header(column.name) for column in columns]
    word = headers.find_keyword(preferred, "preferred_scale")
    is_unique = len(set(scales)) == len(scales) and (
        sum(word in headers.split_header_words(scale) for scale in scales) < 2
    )
    are_words = all(
        headers.find_keyword(c.name, "question", "segment")
        or (c.name[2:].isalpha() and len(columns) < 4)
        for c in columns
    )
    role = "scale" if is_long or are_words or (any(is_known) and is_unique) else "reader"
    guess.assign(columns, role, is_unique and (is_harmless or all(is_known)))


def _assign_value_roles(guess: Guess, layout: str | None, segment_count: int) -> None:
    columns = [c for c in guess.get_columns(None) if not np.isnan(c.numbers).all()]
    if any(column.name == "smoothed" for column in columns):  # A table from `sentiart arc`.
        columns = [column for column in columns if column.name != "score"]
    splits = dict(
        zip(columns, headers.split_scales_and_readers([c.name for c in columns]), strict=True)
    )
    labels = {
        column: f"reader {reader}"
        if reader.isdigit() and (not scale or headers.is_scale_header(scale))
        else reader
        for column, (scale, reader) in splits.items()
        if not headers.is_metadata_header(scale)
    }
    if guess.get_columns(*PASSAGE_KEY_ROLES):  # Subject, Leser, annotator or judge: "S1", "L2".
        labels = {c: re.sub(r"(?i)^[slaj](?=\d+$)", "r", label) for c, label in labels.items()}
    has_readers = layout not in ("scales", "long") and any(
        headers.is_reader_label(label, bool(splits[c][0]) and not headers.is_metadata_header(label))
        for c, label in labels.items()
    )
    readers = [
        c
        for c in labels
        if has_readers and headers.is_reader_label(labels[c], allow_ambiguous=True)
    ]
    numeric = [c for c in _exclude_columns(labels, readers) if c.is_numeric]
    others = [c for c in numeric if not headers.is_metadata_header(c.name)]
    scale_counts = Counter(splits[c][0] for c in others if not headers.find_keyword(c.name, "mean"))
    is_crossed = any(scale and count > 1 for scale, count in scale_counts.items())
    names = guess.get_columns("reader-name")
    if not any(headers.is_scale_header(column.name) for column in others):  # "Max" may be a name.
        skipped = _exclude_columns(numeric, others)
        others += [c for c in skipped if headers.is_reader_label(c.name, allow_ambiguous=True)]
    if len(readers) + len(others) == 1:
        is_firm = not any(headers.is_header_of(c.name, "auxiliary_scale") for c in others)
        guess.assign([*readers, *others], "reader" if readers and not names else "scale", is_firm)
    elif layout == "readers" or readers or (is_crossed and not names and not layout):
        guess.assign(names, IGNORED_ROLE, is_firm=False)
        scales = {splits[column][0] or headers.DEFAULT_SCALE for column in readers}
        guess.assign(readers, "reader", is_firm=headers.has_evident_default(scales))
        _assign_reader_roles(guess, readers, others)
    elif layout:
        guess.assign(others, "scale")
    elif others:
        has_key = bool(guess.get_columns(*PASSAGE_KEY_ROLES))
        _assign_scale_roles(guess, others, has_key or len(others[0].cells) == segment_count)


def guess_roles(
    columns: Sequence[Column],
    export: Export | None,
    layout: str | None,
    segment_count: int,
) -> Guess:
    """Guess the roles of `columns`, within `layout` if it is given."""
    guess = Guess(columns)
    _assign_named_keys(guess)
    is_survey, is_firm = _detect_survey_layout(guess, segment_count)
    is_wide = sum(column.is_numeric for column in guess.get_columns(None)) >= _MIN_EXPORT_QUESTIONS
    if export and is_wide and not any(map(_is_prose, guess.get_columns("text"))):
        is_survey = is_firm = True
    if layout == "rows" or (is_survey and not layout):
        _assign_survey_roles(guess, export, segment_count)
    else:
        _assign_unnamed_keys(guess)
        _assign_long_format_keys(guess)
        _assign_value_roles(guess, layout, segment_count)
    if not is_firm:
        guess.uncertain |= {c.index for c in guess.get_columns("reader", "scale", "passage")}
    return guess
