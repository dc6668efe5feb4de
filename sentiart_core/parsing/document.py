"""Parses files once into a `Document`, which builds a `Book` for any `Selection`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from itertools import accumulate
from pathlib import PurePath

from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.anchors import AnchorIndex
from sentiart_core.parsing.assembly import assemble_book
from sentiart_core.parsing.blocks import (
    SPEAKER_LABEL,
    STAGE_DIRECTION,
    Block,
    ParsedFile,
    check_text_length,
)
from sentiart_core.parsing.book import Book
from sentiart_core.parsing.edits import (
    EditedBlocks,
    apply_edits,
    renumber_chapter_range,
    summarize_edits,
)
from sentiart_core.parsing.files import File
from sentiart_core.parsing.formats.detection import detect_format
from sentiart_core.parsing.selection import Selection, TextEdit
from sentiart_core.parsing.structure.chapter_boundaries import name_volume_chapters
from sentiart_core.parsing.structure.pipeline import mark_structure

BookSource = str | PurePath | File
DEFAULT_SELECTION = Selection()
_RANGE_WARNING = (
    "The chapters that you chose are now detected with other limits; check the first and last "
    "words on the Text page, and choose the chapters again."
)
# Each format's module is imported only when a file needs it.
_PARSERS = {
    "text": ("plain_text", "parse_plain_text"),
    "markdown": ("html_markdown", "parse_markdown"),
    "html": ("html_markdown", "parse_html"),
    "epub": ("epub", "parse_epub"),
    "docx": ("docx", "parse_docx"),
    "odt": ("odt", "parse_odt"),
    "rtf": ("rtf", "parse_rtf"),
    "pdf": ("pdf", "parse_pdf"),
    "tei": ("tei", "parse_tei"),
    "xml": ("tei", "parse_tei"),
}


@dataclass(frozen=True, eq=False)
class Document:
    """All content of the files, including excluded blocks."""

    title: str
    author: str = ""
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    rows: tuple[str, ...] = field(default=(), repr=False)
    """The cells of a table's text column, used instead of `blocks`."""
    warnings: tuple[str, ...] = ()
    speaker_synonyms: dict[str, list[str]] = field(default_factory=dict, repr=False)
    _book_cache: LRUCache = field(default_factory=lambda: LRUCache(3), init=False, repr=False)
    _edit_cache: LRUCache = field(default_factory=lambda: LRUCache(3), init=False, repr=False)

    @property
    def chapters(self) -> tuple[str, ...]:
        """The detected chapter names, before any edits."""
        return tuple(block.chapter for block in self.blocks if block.chapter)

    @property
    def is_play(self) -> bool:
        return any(
            block.speaker or block.exclusion_reason in (SPEAKER_LABEL, STAGE_DIRECTION)
            for block in self.blocks
        )

    @cached_property
    def anchor_index(self) -> AnchorIndex:
        return AnchorIndex(self.blocks)

    def apply_edits(self, edits: tuple[TextEdit, ...]) -> EditedBlocks:
        return self._edit_cache.get_or_compute(edits, lambda: apply_edits(self.anchor_index, edits))

    def get_chapter_names(self, selection: Selection) -> tuple[str, ...]:
        """The chapter names after `selection.edits`, in the order that `selection` numbers them."""
        blocks = self.apply_edits(selection.edits).blocks if selection.edits else self.blocks
        return tuple(block.chapter for block in blocks if block.chapter)

    def get_book(self, selection: Selection = DEFAULT_SELECTION) -> Book:
        """Returns the `Book` for `selection`, cached so that its derived results are reused."""
        return self._book_cache.get_or_compute(selection, lambda: self._build_book(selection))

    def _build_book(self, selection: Selection) -> Book:
        title = selection.title or self.title
        if self.rows:
            if replace(selection, trim=True, stage_directions=False, title="") != DEFAULT_SELECTION:
                raise SentiArtError("A table is scored whole; delete rows from it to score a part.")
            starts = accumulate((len(row) + 2 for row in self.rows[:-1]), initial=0)
            return Book("\n\n".join(self.rows), title, rows=tuple(starts))
        if selection.edits or selection.range_anchors:
            book = self._assemble_edited_book(selection)
        else:
            book = assemble_book(self.blocks, selection)
        if not book.text and selection.edits:
            raise SentiArtError("No text would be left to score; leave out a shorter passage.")
        if not book.text:
            raise SentiArtError(
                f"No story was found in “{self.title}”; check that it is the right file, "
                "or switch trimming off."
            )
        warnings = self.warnings + book.warnings
        return replace(
            book,
            title=title,
            author=self.author,
            warnings=warnings,
            speaker_synonyms=self.speaker_synonyms,
        )

    def _assemble_edited_book(self, selection: Selection) -> Book:
        edited = self.apply_edits(selection.edits)
        selection, is_exact = renumber_chapter_range(self.anchor_index, edited, selection)
        book = assemble_book(edited.blocks, selection, edited.excluded_indices)
        return replace(
            book,
            warnings=book.warnings + edited.warnings + (() if is_exact else (_RANGE_WARNING,)),
            edit_summary=summarize_edits(edited.applied),
        )


def read_book(
    source: BookSource | Sequence[BookSource], selection: Selection = DEFAULT_SELECTION
) -> Book:
    """Reads the story from one file, or from several files that are volumes of one book."""
    sources = [source] if isinstance(source, str | PurePath | File) else source
    files = [item if isinstance(item, File) else File.open(item) for item in sources]
    return read_document(files).get_book(selection)


def read_document(files: Sequence[File]) -> Document:
    """Parses `files` as the volumes of one book, in the given order."""
    if not files:
        raise SentiArtError("No file was given; choose a book.")
    file_formats = [detect_format(file) for file in files]
    table_flags = [file_format not in _PARSERS for file_format in file_formats]
    if all(table_flags):
        return Document(
            files[0].title, rows=tuple(row for file in files for row in _read_text_rows(file))
        )
    if any(table_flags):
        raise SentiArtError("A table cannot be joined to a book; open them one at a time.")
    volumes: list[ParsedFile] = []
    for file, file_format in zip(files, file_formats, strict=True):
        module, function = _PARSERS[file_format]
        volumes.append(getattr(import_module(f"{__package__}.formats.{module}"), function)(file))
        if len(volumes) > 1:
            check_text_length(files[0].name, " ".join(b.text for v in volumes for b in v.blocks))
        if not volumes[-1].blocks:
            raise SentiArtError(f"“{file.name}” contains no text; check that it is the right file.")
        mark_structure(volumes[-1])
    if len(volumes) > 1:
        name_volume_chapters(volumes)
    return Document(
        _clean_title(volumes[0].title) or files[0].stem,
        volumes[0].author[:200],
        tuple(block for volume in volumes for block in volume.blocks),
        warnings=tuple(warning for volume in volumes for warning in volume.warnings),
        speaker_synonyms=dict(item for v in volumes for item in v.speaker_synonyms.items()),
    )


def _clean_title(title: str) -> str:
    title = re.sub(r"(?i)^the project gutenberg e-?book of | \| project gutenberg$", "", title)
    return title.strip()[:200]


def _read_text_rows(file: File) -> list[str]:
    from sentiart_core.parsing.tables.table import read_table

    table = read_table(file, ["text"])
    if (column := table.find_column("text")) is None:
        raise SentiArtError(
            f"“{file.name}” is a table with no column named “text”; "
            "write “text” above the column that holds the passages."
        )
    texts = table.get_texts(column)
    check_text_length(file.name, "\n".join(texts))
    return texts
