"""An empty rating sheet for readers to fill in."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentiart_core.analysis.ratings.alignment.passage_search import OMISSION_MARKER
from sentiart_core.analysis.ratings.sheet_structure import (
    KEY_HEADERS,
    RatingScale,
    format_instructions,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, serialize_table
from sentiart_core.scoring import Settings, compute_segment_bounds, get_character_span

_DEFAULT_SCALE = RatingScale("rating", low_label="very unpleasant", high_label="very pleasant")
_RANGE_IN_NAME = re.compile(
    r"[(\[] ?([+-]?\d{1,3}) ?(?:[-–…]|\.{2,3}|to|bis) ?([+-]?\d{1,3}) ?[)\]]"
)
_MAX_SCALE_COUNT = 20
_SCALE_COLUMN_WIDTH = 14
_INSTRUCTIONS_COLUMN_WIDTH = 45
_TEXT_COLUMN_WIDTH = 110
_LINE_HEIGHT_POINTS = 15
_MAX_ROW_HEIGHT_POINTS = 409
_MAX_CELL_CHARACTERS = 2600
"""The number of characters visible at Excel's maximum row height."""
_EDGE_WORD_COUNT = 60


def _format_passage(book: Book, first: int, last: int) -> str:
    start, end = get_character_span(book, first, last)
    words = book.text[start:end].split()
    if end - start > _MAX_CELL_CHARACTERS and len(words) > 2 * _EDGE_WORD_COUNT:
        words[_EDGE_WORD_COUNT:-_EDGE_WORD_COUNT] = [OMISSION_MARKER]
    return " ".join(words)


@dataclass(frozen=True)
class _ColumnList:
    """`Columns` that allows duplicate names, since a scale may be named "text"."""

    pairs: list[tuple[str, Sequence[object]]]

    def items(self) -> list[tuple[str, Sequence[object]]]:
        return self.pairs


def parse_scale_names(text: str) -> list[str]:
    """Split `text`, such as "liking, suspense", at semicolons and at commas outside brackets."""
    names = re.findall(r"(?:\([^();]*\)|[^,;])+", text)
    return [" ".join(name.split()) for name in names if name.strip()]


def build_scales(names: Sequence[str | RatingScale] = ()) -> list[RatingScale]:
    """Return a scale for each name, by default from 1 to 7. "Fear (0-10)" sets its own range."""
    scales: list[RatingScale] = []
    for name in names or [_DEFAULT_SCALE.name]:
        if isinstance(name, RatingScale):
            scale = name
        elif stated_range := _RANGE_IN_NAME.search(name.replace("−", "-")):
            minimum, maximum = sorted(map(int, stated_range.groups()))
            scale = RatingScale(name.strip(), minimum, maximum)
        else:
            scale = _DEFAULT_SCALE if name == _DEFAULT_SCALE.name else RatingScale(name.strip())
        scale.validate()
        if scale.name.casefold() in (other.name.casefold() for other in scales):
            raise SentiArtError(f"Two scales are named “{scale.name}”; rename one of them.")
        if len(scales) == _MAX_SCALE_COUNT:
            raise SentiArtError(f"A sheet holds at most {_MAX_SCALE_COUNT} scales; remove some.")
        scales.append(scale)
    return scales


def _list_passages(book: Book, settings: Settings, whole_sentences: bool) -> list[str]:
    bounds = compute_segment_bounds(book, settings)
    if whole_sentences:
        sentence_bounds = compute_segment_bounds(book, Settings(by="sentence"))
        midpoints = (sentence_bounds[:-1] + sentence_bounds[1:]) / 2
        bounds = np.unique(sentence_bounds[np.searchsorted(midpoints, bounds)])
    return [_format_passage(book, first, last) for first, last in pairwise(bounds.tolist())]


def list_blank_sheet_warnings(book: Book, settings: Settings, whole_sentences: bool) -> list[str]:
    """A warning if the sheet abridges passages, since they are scored in full."""
    count = sum(OMISSION_MARKER in text for text in _list_passages(book, settings, whole_sentences))
    if not count:
        return []
    return [
        f"The sheet shows only the first and last {_EDGE_WORD_COUNT} words of {count:,} long "
        f"passage{'s' * (count > 1)}, but all the words are scored. Have readers read the book "
        "itself, or choose segments of up to 300 words."
    ]


def build_blank_sheet(
    book: Book,
    settings: Settings = Settings(),
    suffix: str = ".xlsx",
    scales: Sequence[str | RatingScale] = (),
    whole_sentences: bool = False,
) -> bytes:
    """Build a sheet with one row per segment. Its text column aligns the filled sheet on import.

    `whole_sentences` moves each segment boundary to the nearest sentence boundary.
    """
    rating_scales = build_scales(scales)
    texts = _list_passages(book, settings, whole_sentences)
    header = [*KEY_HEADERS, *(scale.name for scale in rating_scales), "instructions"]
    if suffix.lower() == ".xlsx":
        return _build_workbook(header, texts, rating_scales)
    columns: list[Sequence[object]] = [
        range(1, len(texts) + 1),
        texts,
        *([None] * len(texts) for _ in rating_scales),
        [format_instructions(rating_scales)] * len(texts),
    ]
    return serialize_table(_ColumnList(list(zip(header, columns, strict=True))), suffix)


def _build_validation(scale: RatingScale) -> dict[str, object]:
    """XlsxWriter options. The range also rejects "3.5" where a locale converts it to a date."""
    return {
        "validate": "decimal",
        "criteria": "between",
        "minimum": scale.minimum,
        "maximum": scale.maximum,
        "input_title": scale.name[:32],
        "input_message": scale.format_range(),
        "error_message": f"Please give a number from {scale.minimum} to {scale.maximum}.",
    }


def _build_workbook(header: list[str], texts: list[str], scales: list[RatingScale]) -> bytes:
    """Build an XLSX file for data entry: passages wrap, and rating cells are validated."""
    import xlsxwriter

    buffer, instructions, last_column = io.BytesIO(), format_instructions(scales), len(header) - 1
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        wrapped = {"text_wrap": True, "valign": "top"}
        rating_format = workbook.add_format(
            {"valign": "top", "align": "center", "bg_color": "#FFF8DC", "border": 4}
        )
        header_format = workbook.add_format(wrapped | {"bold": True})
        instructions_format = workbook.add_format(wrapped | {"font_color": "#595959"})
        sheet.set_column(0, 0, 9, workbook.add_format({"valign": "top", "align": "center"}))
        sheet.set_column(1, 1, _TEXT_COLUMN_WIDTH, workbook.add_format(wrapped))
        sheet.set_column(2, last_column - 1, _SCALE_COLUMN_WIDTH)
        sheet.set_column(last_column, last_column, _INSTRUCTIONS_COLUMN_WIDTH, instructions_format)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, header_format)
        for row, text in enumerate(texts, 1):
            line_count = 2 + max(
                len(text) // _TEXT_COLUMN_WIDTH, len(instructions) // _INSTRUCTIONS_COLUMN_WIDTH
            )
            sheet.set_row(row, min(line_count * _LINE_HEIGHT_POINTS, _MAX_ROW_HEIGHT_POINTS))
            sheet.write_number(row, 0, row)
            sheet.write_string(row, 1, text)
            sheet.write_row(row, 2, [None] * len(scales), rating_format)
            sheet.write_string(row, last_column, instructions)
        for column, scale in enumerate(scales, 2):
            sheet.data_validation(1, column, len(texts), column, _build_validation(scale))
        sheet.freeze_panes(1, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
    return buffer.getvalue()
