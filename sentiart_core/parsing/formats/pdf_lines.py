"""Extracts the visible lines of each PDF page, with coordinates in which the text is upright."""

import re
import sys
from collections import Counter
from ctypes import c_double
from itertools import pairwise
from math import atan2, hypot, isfinite, pi
from threading import Lock
from typing import NamedTuple

import pypdfium2 as pdfium

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.blocks import (
    MAX_CHARACTERS,
    build_too_long_error,
    strip_control_characters,
)
from sentiart_core.parsing.files import (
    File,
    build_corrupt_file_error,
    build_unreadable_content_error,
)
from sentiart_core.parsing.formats.pages import PageLine

MAX_PAGES = 10_000
_MAX_PAGE_POINTS = 1_000_000
"""PDFium allocates memory in proportion to the width and height of a page."""
_PDFIUM_LOCK = Lock()  # PDFium is not thread-safe.
_UNMAPPED_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MIN_SPREAD_ASPECT_RATIO = 1.15


class PositionedLine(NamedTuple):
    """A line and its coordinates, in points from the bottom left of the page."""

    line: PageLine
    left: float
    right: float
    bottom: float
    font_size: float


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def rotate(self, quarter_turns: int) -> _Box:
        """Rotates the box clockwise about the origin."""
        box = self
        for _ in range(quarter_turns % 4):
            box = _Box(box.bottom, -box.right, box.top, -box.left)
        return box

    def contains_center(self, other: _Box) -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x < self.right and self.bottom <= y < self.top


def read_pages(file: File) -> list[list[PositionedLine]]:
    """Returns the lines of each page. If most sheets hold two pages, each half is one page."""
    sheets, character_count = [], 0
    try:
        with _PDFIUM_LOCK, pdfium.PdfDocument(file.data) as document:
            if len(document) > MAX_PAGES:
                raise SentiArtError(
                    f"“{file.name}” has more than the limit of {MAX_PAGES:,} pages; split it."
                )
            for number, page in enumerate(document, 1):
                if max(page.get_size()) > _MAX_PAGE_POINTS:
                    raise build_corrupt_file_error(file.name, "PDF")
                reader = _PageReader(page)
                character_count += len(reader.text)
                if character_count > MAX_CHARACTERS:
                    raise build_too_long_error(file.name)
                if len(_UNMAPPED_CHARACTER.findall(reader.text)) > max(200, len(reader.text) / 2):
                    raise build_unreadable_content_error(
                        file.name,
                        f"text in a font without a Unicode mapping on page {number}",
                        "run text recognition (OCR) on it, or use another edition",
                    )
                sheets.append((reader.extract_lines(reader.crop_box), reader.extract_halves()))
                page.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise SentiArtError(
                f"“{file.name}” is locked with a password or DRM; use an unlocked copy."
            ) from None
        raise build_corrupt_file_error(file.name, "PDF") from None
    has_spreads = 2 * sum(bool(halves) and all(halves) for _, halves in sheets) >= len(sheets)
    return [page for lines, halves in sheets for page in (has_spreads and halves) or [lines]]


class _PageReader:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._quarter_turns = self._detect_text_rotation()
        if page.get_rotation() != 90 * self._quarter_turns:
            # PDFium orders the characters of a line as they are displayed.
            self._text_page.close()
            page.set_rotation(90 * self._quarter_turns)
            self._text_page = page.get_textpage()
        self._max_index = self._text_page.count_chars() - 1
        self.text = self._read_text()
        self.crop_box = _Box(*page.get_bbox()).rotate(self._quarter_turns)

    def extract_halves(self) -> list[list[PositionedLine]]:
        """Returns the lines of each half of a landscape sheet, or [] if text crosses its middle."""
        box = self.crop_box
        if box.right - box.left < _MIN_SPREAD_ASPECT_RATIO * (box.top - box.bottom):
            return []
        middle = (box.left + box.right) / 2
        gutter = box._replace(left=middle - 4, right=middle + 4).rotate(-self._quarter_turns)
        if self._text_page.get_text_bounded(*gutter).strip():
            return []
        return [
            self.extract_lines(box._replace(right=middle)),
            self.extract_lines(box._replace(left=middle)),
        ]

    def extract_lines(self, box: _Box) -> list[PositionedLine]:
        """Returns the lines in `box` from top to bottom, or in content order if it has columns."""
        lines, start = [], 0
        # PDFium emits U+FFFE for a line-end hyphen and the line break together.
        for raw in self.text.replace("\ufffe", "-\ufffe\n").split("\n"):
            is_hyphenated, raw = raw.endswith("\ufffe"), raw.removesuffix("\ufffe")
            first, end = self._clip_line(raw, start, box)
            text = raw[first:end].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            if text := strip_control_characters(text).strip():
                middle = raw.find(" ", (first + end) // 2, end) + 1 or (first + end) // 2
                baseline, font_size = self._get_baseline_and_font_size(start + middle)
                left = self._get_character_box(start + first).left - box.left
                right = self._get_character_box(start + end - 1).right - box.left
                lengths = left, right, baseline - box.bottom, font_size
                if not all(map(isfinite, lengths)):  # The lines could not be ordered.
                    raise pdfium.PdfiumError("a line has non-finite coordinates")
                lines.append(PositionedLine(PageLine(text), *lengths))
            start += len(raw) + (not is_hyphenated)
        upward_jump_count = sum(a.bottom < b.bottom - a.font_size for a, b in pairwise(lines))
        if upward_jump_count and not _has_columns(lines):
            lines.sort(key=lambda p: -round(p.bottom))
        return lines

    def _read_text(self) -> str:
        """Returns one string element for each of PDFium's character indices."""
        page = self._text_page
        if len(text := page.get_text_range()) == self._max_index + 1:
            return text
        return "".join(
            "\ufffe"
            if pdfium.raw.FPDFText_IsHyphen(page, index) == 1
            else chr(min(pdfium.raw.FPDFText_GetUnicode(page, index), sys.maxunicode))
            for index in range(self._max_index + 1)
        )

    def _clip_line(self, raw: str, start: int, box: _Box) -> tuple[int, int]:
        """Returns the range of `raw`, which begins at character `start`, that lies in `box`."""

        def is_visible(index: int) -> bool:
            return not raw[index].isspace() and box.contains_center(
                self._get_character_box(start + index)
            )

        first = next(filter(is_visible, range(len(raw))), len(raw))
        return first, next(filter(is_visible, reversed(range(first, len(raw)))), first - 1) + 1

    def _get_character_box(self, index: int) -> _Box:
        box = self._text_page.get_charbox(min(index, self._max_index), loose=True)
        return _Box(*box).rotate(self._quarter_turns)

    def _get_matrix(self, index: int) -> pdfium.raw.FS_MATRIX:
        matrix = pdfium.raw.FS_MATRIX()
        pdfium.raw.FPDFText_GetMatrix(self._text_page, index, matrix)
        return matrix

    def _detect_text_rotation(self) -> int:
        """The clockwise quarter turns that make most of a sample of the characters upright."""
        character_count = self._text_page.count_chars()
        matrices = map(self._get_matrix, range(0, character_count, character_count // 15 + 1))
        counts = Counter(
            round(atan2(m.b, m.a) / (pi / 2)) % 4 for m in matrices if isfinite(m.a + m.b)
        )
        return max(counts, key=counts.__getitem__, default=0)

    def _get_baseline_and_font_size(self, index: int) -> tuple[float, float]:
        """Avoids the character's bounding box, which varies with accents and descenders."""
        index, x, y = min(index, self._max_index), c_double(), c_double()
        pdfium.raw.FPDFText_GetCharOrigin(self._text_page, index, x, y)
        origin = _Box(x.value, y.value, x.value, y.value).rotate(self._quarter_turns)
        matrix = self._get_matrix(index)
        font_size = pdfium.raw.FPDFText_GetFontSize(self._text_page, index)
        return origin.bottom, font_size * hypot(matrix.c, matrix.d)


def _has_columns(lines: list[PositionedLine]) -> bool:
    """Whether some long lines start to the right of where others end."""
    long_lines = [p for p in lines if len(p.line.text) > 20]
    right_edges = sorted(p.right for p in long_lines)
    return (
        len(long_lines) > 5
        and sum(p.left > right_edges[len(right_edges) // 4] for p in long_lines) > 1
    )
