"""Per-session state: the open book, its analysis and caches. Every edit is saved at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from sentiart_core.analysis.arc import Stretch
from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, Document, File, Selection
from sentiart_core.scoring import SEGMENTATION_FIELDS, LabelList, Lexicon, Settings
from sentiart_core.workspace import (
    WORD_LIST,
    Analysis,
    CatalogBook,
    TrackedEntry,
    Workspace,
    carry_over_settings,
    list_change_notes,
)
from sentiart_ui.session.access import Access, connect_workspace
from sentiart_ui.session.library import Library, get_available_books

_UNLINKABLE_FIELDS = {"notes", "ratings"}


class SessionState:
    """State of one browser tab. `analysis` is saved; `document` and `book` are derived from it."""

    entry: TrackedEntry[Analysis]
    document: Document
    book: Book

    def __init__(self, access: Access | None = None) -> None:
        self.access = access or Access(Workspace())
        self.workspace = self.access.workspace
        self.source = ""
        """The open book's key in `library`."""
        self._segment: int | None = None
        self.stretch: Stretch | None = None
        """The selected text, if it is not a whole segment. Assigning `segment` clears it."""
        self.corpus_id = self.workspace.store.get_property("corpus") or ""
        """Entry id of the corpus that the Corpus page shows."""
        self.custom_lists: dict[str, LabelList | Lexicon] = {}
        """The label lists and lexicons on offer. One that is added here joins the workspace."""
        self.error_messages = [self.access.error_message] if self.access.error_message else []
        """Error messages from callbacks, displayed once at the top of the page."""
        self.library = Library(self.workspace, self.error_messages)
        self.warning_messages: list[str] = []
        """Displayed once, like `error_messages`."""
        self.cache = LRUCache(16)
        """Page results cached between reruns."""
        self.arc_cache = LRUCache(1)
        """The most recent arc, cached so that selecting another segment does not recompute it."""
        self.save_hooks: dict[str, Callable[[], None]] = {}
        """Functions that save a page's own state, called on every run of any page."""
        self._saved_list_keys: set[str] = set()
        self._book_selection = Selection()
        self.open_default_book()
        self.synchronize_custom_lists()

    @property
    def analysis(self) -> Analysis:
        return self.entry.value

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def segment(self) -> int | None:
        """Index of the selected segment."""
        return self._segment

    @segment.setter
    def segment(self, index: int | None) -> None:
        self._segment, self.stretch = index, None

    @property
    def shelf_book(self) -> CatalogBook | None:
        return get_available_books().get(self.source)

    @property
    def is_owner(self) -> bool:
        """Whether this session uses the workspace on disk, and so may name local paths."""
        return self.workspace.directory is not None

    @property
    def is_previewing(self) -> bool:
        """Whether the open book is displayed otherwise than it is saved, as after a link."""
        entry = self.entry
        return entry.saved_value not in (None, entry.value) and not entry.has_pending_edits

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether closing the browser would lose work."""
        is_guest_work = not self.is_owner and self.workspace.has_unexported_work
        return is_guest_work or self.entry.has_pending_edits

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        """In a callback, catch a SentiArtError and append it to `error_messages`."""
        try:
            yield
        except SentiArtError as error:
            if str(error) not in self.error_messages:
                self.error_messages.append(str(error))

    def update_analysis(self, **fields: Any) -> None:
        """Replace `fields` of the analysis, such as `notes` or `ratings`, and save it."""
        if fields.keys() & _UNLINKABLE_FIELDS or not self.shelf_book:
            self.workspace.has_unexported_work = True
        with self.capture_errors():
            self.entry.save(replace(self.analysis, **fields), self._get_file_title())
        self._update_book()

    def update_settings(self, **changes: Any) -> None:
        """Apply `changes` to the settings. A custom label list or lexicon stays selectable."""
        with self.capture_errors():
            self.update_analysis(settings=self.settings.copy_with(**changes))
            self._register_custom_lists()
            if changes.keys() & SEGMENTATION_FIELDS:
                self.segment = None

    def set_selection(self, selection: Selection) -> None:
        """Apply `selection` to the open document."""
        with self.capture_errors():
            if selection != self.analysis.selection:
                self.library.parse_book(self.source, replace(self.analysis, selection=selection))
                self.update_analysis(selection=selection)

    def preview_analysis(self, analysis: Analysis) -> None:
        """Show `analysis`, which differs from the saved one as a link does, without saving it."""
        self.library.parse_book(self.source, analysis)
        self.entry.preview(analysis)
        self._update_book()

    def save_preview(self) -> None:
        with self.capture_errors():
            self.entry.save_preview(self._get_file_title())

    def open_default_book(self) -> None:
        """Open the first catalog book, without the work on it if that cannot be read."""
        source, catalog_book = next(iter(get_available_books().items()))
        try:
            self.open_book(source)
        except SentiArtError as error:
            self.error_messages.append(str(error))
            self._activate_book(source, TrackedEntry(Workspace(), source, catalog_book.analysis))

    def open_book(self, source: str) -> None:
        """Open the book `source` of `library`, with the work that was saved on it."""
        catalog_book = get_available_books().get(source)
        default = catalog_book.analysis if catalog_book else None
        entry_id = self.library.get_entry_id(source)
        self._activate_book(source, TrackedEntry(self.workspace, entry_id, default))

    def switch_book(self, source: str) -> None:
        """Like `open_book`, but a book with no saved settings gets the current ones that apply."""
        if self.entry.has_pending_edits:
            self.entry.save(self.analysis, self._get_file_title())
        previous_settings, previous_book = self.settings, self.book
        self.open_book(source)
        if not self.entry.saved_value and self.settings == Settings():
            settings = carry_over_settings(previous_settings, previous_book, self.book)
            self.entry.preview(replace(self.analysis, settings=settings))

    def open_files(self, files: Sequence[File]) -> None:
        """Add a book whose volumes are `files`, and open it."""
        analysis = Analysis(tuple(files))
        settings = carry_over_settings(
            self.settings, self.book, self.library.parse_book("", analysis)
        )
        self.open_analysis(replace(analysis, settings=settings))

    def open_analysis(self, analysis: Analysis) -> None:
        """Add `analysis` as a new book, and open it."""
        self.switch_book(self.library.add_analysis(analysis))

    def synchronize(self) -> None:
        """Take over other tabs' edits, and retry a failed save. Called on every run."""
        with self.capture_errors():
            if self.entry.has_pending_edits:
                self.update_analysis()
            elif not self.entry.refresh():
                self.warning_messages.append(f"“{self.book.title}” was deleted in another tab.")
                self.open_default_book()
            self._update_book()
        self.synchronize_custom_lists()
        for save_page_state in list(self.save_hooks.values()):
            with self.capture_errors():
                save_page_state()

    def synchronize_custom_lists(self) -> None:
        with self.capture_errors():
            for key in self.custom_lists.keys() - self._saved_list_keys:
                self.workspace.save_entry(key, self.custom_lists[key])
                self.workspace.has_unexported_work = True
                self._saved_list_keys.add(key)
            keys = self.workspace.store.list_titles(WORD_LIST)
            for key in self._saved_list_keys - keys.keys():
                self.custom_lists.pop(key, None)
            new_keys = [key for key in keys if key not in self._saved_list_keys]
            self._saved_list_keys = set(keys)
            self.custom_lists |= {key: self.workspace.load_word_list(key) for key in new_keys}
        self._register_custom_lists()

    def _get_file_title(self) -> str:
        return self.document.title or self.analysis.files[0].title

    def _activate_book(self, source: str, entry: TrackedEntry[Analysis]) -> None:
        analysis = entry.value
        document = self.library.parse_document(source, analysis)
        try:
            book = self.library.parse_book(source, analysis)
        except SentiArtError as error:
            entry.preview(analysis := replace(analysis, selection=Selection()))
            book = self.library.parse_book(source, analysis)
            self.error_messages.append(f"The saved span is invalid, so all is shown. {error}")
        self.source, self.entry, self.document, self.book = source, entry, document, book
        self._book_selection = analysis.selection
        self.segment, self.cache, self.arc_cache = None, LRUCache(16), LRUCache(1)
        self._register_custom_lists()
        self.library.report_invalid_choices(analysis)
        self.warning_messages += (change_notes := list_change_notes(analysis, book))
        entry.preview(replace(analysis, invalid_keys=(), saved_fingerprints={}))
        if entry.saved_value and (change_notes or analysis.invalid_keys):
            self.update_analysis()  # so that they are reported only once

    def _update_book(self) -> None:
        """Make `book` match the selection, which another tab may have changed."""
        if self.analysis.selection != self._book_selection:
            try:
                self.book, self.segment = self.library.parse_book(self.source, self.analysis), None
                self._book_selection = self.analysis.selection
            except SentiArtError:  # the two tabs' edits are incompatible
                self._activate_book(self.source, self.entry)

    def _register_custom_lists(self) -> None:
        for custom_list in (self.settings.labels, self.settings.lexicon):
            if isinstance(custom_list, LabelList | Lexicon):
                self.custom_lists[custom_list.key] = custom_list


def get_session() -> SessionState:
    if "session" not in st.session_state:
        st.session_state["session"] = SessionState(connect_workspace())
    return st.session_state["session"]
