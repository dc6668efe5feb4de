"""The open corpus: its books, metadata and results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from sentiart_core.analysis.corpus import (
    PAPER_PERIODS,
    BookMetadata,
    BookRecord,
    BookSource,
    Corpus,
    CorpusJob,
    CorpusMetadata,
    DirectoryStore,
    MetadataTable,
    build_corpus,
    find_metadata,
    list_books,
    match_metadata,
    read_metadata_table,
)
from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import (
    MB,
    ColumnMapping,
    File,
    InvalidRolesError,
    RolePairs,
    SharedRoles,
    Table,
)
from sentiart_core.scoring import compute_content_hash
from sentiart_core.workspace import CorpusInputs, expand_saved_analyses
from sentiart_ui.components.escaping import render_html_table
from sentiart_ui.components.progress import is_shared
from sentiart_ui.views.corpus.survey_run import SurveyRun

MAX_SHARED_BOOKS, MAX_SHARED_UPLOAD_BYTES, MAX_SHARED_UNPACKED_BYTES = 500, 100 * MB, 400 * MB
"""Per-session limits on a shared server."""


def _hash_table(table: Table) -> str:
    return compute_content_hash([table.name, table.header, table.rows])


@dataclass
class Collection:
    cache_directory: Path | None = None
    """Where the books' records are kept between sessions."""
    name: str = CorpusInputs.name
    language: str = ""
    sources: dict[str, File | Path] = field(default_factory=dict)
    entries: list[BookSource] = field(default_factory=list)
    detected_tables: list[MetadataTable] = field(default_factory=list)
    uploaded_tables: list[MetadataTable] = field(default_factory=list)
    roles: dict[str, RolePairs] = field(default_factory=dict)
    """Confirmed roles by table hash. A table that is loaded again with other content has none."""
    mappings: list[ColumnMapping] = field(default_factory=list)
    metadata_error: SentiArtError | None = None
    """While this is set, the page shows it instead of results."""
    metadata: CorpusMetadata = field(default_factory=CorpusMetadata)
    edits: dict[str, BookMetadata] = field(default_factory=dict)
    """Values entered in the audit table, by file name. They override `metadata`."""
    conflicts: list[tuple[str, str]] = field(default_factory=list)
    """The (file name, column) of each edit that differs from metadata loaded after it."""
    rejected_edits: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """The text and error message of each invalid cell, by file name and column."""
    editor_generation: int = 0
    """Part of the audit table's widget key; incrementing it resets the editor."""
    periods: tuple[int, ...] = PAPER_PERIODS
    view: dict[str, str] = field(default_factory=dict)
    """The settings and choices that differ from their defaults."""
    run: SurveyRun | None = None
    cache: LRUCache = field(default_factory=lambda: LRUCache(40))

    def to_inputs(self) -> CorpusInputs:
        return CorpusInputs(
            self.name,
            tuple(source for source in self.sources.values() if isinstance(source, File)),
            tuple(str(source) for source in self.sources.values() if isinstance(source, Path)),
            tuple(source.table for source in self.uploaded_tables),
            dict(self.roles),
            {name: dict(values) for name, values in self.edits.items()},
            tuple(self.conflicts),
            self.periods,
            self.language,
            dict(self.view),
        )

    def load_inputs(self, inputs: CorpusInputs) -> None:
        """Inverse of `to_inputs`. All inputs are retained even if their books cannot be listed."""
        sources = {file.name: file for file in inputs.files} | {p: Path(p) for p in inputs.paths}
        has_same_sources, self.sources = sources == self.sources, sources
        self.name, self.language, self.periods = inputs.name, inputs.language, inputs.periods
        self.uploaded_tables = list(map(MetadataTable, inputs.tables))
        self.roles, self.view = dict(inputs.roles), dict(inputs.view)
        self.edits = {name: dict(values) for name, values in inputs.edits.items()}
        if not has_same_sources:
            self.entries, self.detected_tables, self.metadata = [], [], CorpusMetadata()
        try:
            if sources and not has_same_sources:
                self.add_sources([])
            else:
                self._update_metadata()
        finally:
            self.conflicts = [key for key in self.conflicts if key in inputs.conflicts]

    def add_sources(self, sources: Sequence[File | Path]) -> None:
        """Add `sources`. An upload replaces an earlier upload with the same name."""
        merged_sources = self.sources | {
            s.name if isinstance(s, File) else str(s): s for s in sources
        }
        limits: dict[str, Any] = {}
        if is_shared():
            if (
                sum(len(s.data) for s in merged_sources.values() if isinstance(s, File))
                > MAX_SHARED_UPLOAD_BYTES
            ):
                raise SentiArtError(
                    "On a shared server a collection holds at most "
                    f"{MAX_SHARED_UPLOAD_BYTES // MB} MB; pack the books as plain text in a ZIP, "
                    "or use your own computer."
                )
            limits = {"most": MAX_SHARED_BOOKS, "max_unpacked": MAX_SHARED_UNPACKED_BYTES}
        self.entries, self.detected_tables = find_metadata(
            expand_saved_analyses(list_books(list(merged_sources.values()), **limits))
        )
        self.sources = merged_sources
        self._update_metadata()

    @property
    def tables(self) -> list[MetadataTable]:
        """The uploaded tables, and the detected ones that no upload of the same name replaces."""
        tables = [*self.detected_tables, *self.uploaded_tables]
        return list({source.table.name: source for source in tables}.values())

    def upload_metadata(self, files: Sequence[File]) -> None:
        """Replace the uploaded tables, which may come before the books."""
        previous_tables = self.uploaded_tables
        self.uploaded_tables = list(map(read_metadata_table, files))
        self._update_metadata()
        if (error := self.metadata_error) and not isinstance(error, InvalidRolesError):
            self.uploaded_tables = previous_tables
            self._update_metadata()
            raise error

    def set_roles(self, table_name: str, pairs: RolePairs) -> None:
        self.roles |= {
            _hash_table(each.table): pairs for each in self.tables if each.table.name == table_name
        }
        self._update_metadata()

    def _update_metadata(self) -> None:
        self.metadata_error = None
        if not self.entries:
            return
        roles = {
            each.table.name: SharedRoles(self.roles.get(_hash_table(each.table), ()))
            for each in self.tables
        }
        try:
            metadata = match_metadata(self.tables, self.entries, roles.__getitem__)
        except SentiArtError as error:
            self.metadata_error = error
            return
        self.conflicts = [
            (name, column)
            for name, values in self.edits.items()
            for column, typed_value in values.items()
            if (value := metadata.by_file.get(name, {}).get(column)) not in (None, "", typed_value)
            and (
                (name, column) in self.conflicts
                or value != self.metadata.by_file.get(name, {}).get(column)
            )
        ]
        self.metadata, self.editor_generation = metadata, self.editor_generation + 1
        self.mappings = [mapping for each in roles.values() for mapping in each.mappings]

    def discard_conflicting_edits(self) -> None:
        for name, column in self.conflicts:
            del self.edits[name][column]
        self.conflicts, self.editor_generation = [], self.editor_generation + 1

    def cancel_run(self) -> None:
        if self.run:
            self.run.background_job.request_cancellation()

    def to_corpus(self, records: Sequence[BookRecord]) -> Corpus:
        file_metadata = self.metadata.by_file
        merged_metadata = file_metadata | {
            name: file_metadata.get(name, {}) | edited_fields
            for name, edited_fields in self.edits.items()
        }
        return build_corpus(records, merged_metadata, self.periods)


def render_introduction(collection: Collection) -> None:
    st.header("Arcs and endings in a collection", anchor=False)
    st.markdown(
        "1. **Add books** in the sidebar: many files, or one ZIP. You get every book's arc, for "
        "pleasantness or for an emotion such as fear, and the probability of a happy ending.\n"
        "2. **Add metadata**, if you have it, to test whether periods, genres or any other "
        "groups differ.\n"
        "3. **With endings labelled** in that table, or typed in here, the page repeats the study "
        "of Jannidis et al. (2016) on your books."
    )
    st.caption("A metadata table looks like this. Only the file column is needed.")
    example = {
        "file": ["effi_briest.txt", "taugenichts.epub"],
        "author": ["Fontane", "Eichendorff"],
    }
    example |= {"year": ["1895", "1826"], "genre": ["novel", "novella"]}
    example |= {"happy_ending": ["no", "yes"]}
    with st.container(width=600):
        render_html_table(example)
    if collection.tables:
        st.info("The metadata is here; now add the books.")


def load_corpus(collection: Collection, job: CorpusJob) -> Corpus | None:
    """Return the corpus, or None until every book has been processed and the metadata is read."""
    run = collection.run
    if run is None or run.job != job or run.entries is not collection.entries:
        probe = File("", b"")  # records are kept if they can be rescored for `job`
        is_compatible = run and run.job.compute_cache_key(probe) == job.compute_cache_key(probe)
        record_cache = run.record_cache if run and is_compatible else {}
        if collection.cache_directory:
            record_cache = DirectoryStore(collection.cache_directory)
        collection.cancel_run()
        run = collection.run = SurveyRun(collection.entries, job, record_cache)
    with st.container():  # always rendered, so later elements keep their indices
        records = run.poll_records()
    return None if records is None or collection.metadata_error else collection.to_corpus(records)
