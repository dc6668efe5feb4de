"""The books available to every session: the demo stories and the `--shelf` directory."""

import hashlib
import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, Document, File, read_document
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import ANALYSIS_SUFFIX
from sentiart_core.workspace.project import read_project_books

SHELF_ENV_VAR = "SENTIART_SHELF"
"""The environment variable that passes the `sentiart serve --shelf` directory to the dashboard."""


@dataclass(frozen=True, eq=False)
class CatalogBook:
    """A book that is parsed once and shared between sessions. `key` identifies it in URLs."""

    key: str
    analysis: Analysis
    entry_id: str
    """The id of a user's work on it. If the file changes, that work becomes a separate book."""

    @cached_property
    def document(self) -> Document:
        return read_document(self.analysis.files)

    @cached_property
    def book(self) -> Book:
        return self.document.get_book(self.analysis.selection)


def _create_catalog_book(key: str, analysis: Analysis, file: File) -> CatalogBook:
    digest = hashlib.sha256(key.encode(errors="replace") + file.data).hexdigest()
    return CatalogBook(key, analysis, f"catalog-{digest[:12]}")


@cache
def load_demo_books() -> dict[str, CatalogBook]:
    """Load the model-written demo stories with their model-labelled ratings."""
    directory, books = ASSETS_DIRECTORY / "demo", {}
    for code, metadata in tomllib.loads((directory / "demos.toml").read_text("utf-8")).items():
        title = f"{metadata['title']} (model-written demo)"
        story = File(f"{title}.txt", (directory / f"{code}.txt").read_bytes())
        ratings = File(
            "model-labelled ratings.csv", (directory / f"{code}_ratings.csv").read_bytes()
        )
        analysis = Analysis((story,), ratings=(ratings,))
        books[f"demo-{code}"] = _create_catalog_book(f"demo-{code}", analysis, story)
    return books


def _read_shelf_file(file: File) -> list[CatalogBook]:
    """Return every book in `file`. The key of a project's second book is "NAME/2"."""
    if file.suffix != ANALYSIS_SUFFIX:
        return [_create_catalog_book(file.name, Analysis((file,)), file)]
    entries = read_project_books(file)
    keys = [file.name, *(f"{file.name}/{number}" for number in range(2, len(entries) + 1))]
    key_by_id = {entry.entry_id: key for entry, key in zip(entries, keys, strict=True)}
    books = []
    for entry, key in zip(entries, keys, strict=True):
        compared = tuple(key_by_id.get(other, other) for other in entry.value.compared_books)
        books.append(_create_catalog_book(key, replace(entry.value, compared_books=compared), file))
    return books


@cache
def read_shelf(directory: Path) -> tuple[dict[str, CatalogBook], list[str]]:
    """Return the books and saved analyses in `directory`, and an error for each other file."""
    if not directory.is_dir():
        raise SentiArtError(
            f"There is no folder “{directory}”; name a folder of books as the shelf."
        )
    books, errors = {}, []
    for path in sorted(directory.glob("[!.~]*")):
        try:
            for entry in _read_shelf_file(File.open(path)):
                if entry.book.text:
                    books[entry.key] = entry
        except SentiArtError as error:
            errors.append(str(error))
    return books, errors
