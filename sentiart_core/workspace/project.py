"""A project: several workspace entries in one `.sentiart` file.

The first book is at the root of the archive, as in a file of one book. project.json lists every
entry, and entry i > 0 has its members under entries/i/.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from sentiart_core.analysis.corpus import list_books
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import MB, File
from sentiart_core.scoring import LabelList, Lexicon
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.entries import (
    UPLOAD_ID_PREFIX,
    CorpusInputs,
    EntryValue,
    Upload,
    decode_entry,
    encode_entry,
    get_kind,
)
from sentiart_core.workspace.file_format import (
    ANALYSIS_FORMAT_VERSION,
    open_record,
)
from sentiart_core.workspace.saved_archive import SavedArchive, write_archive
from sentiart_core.workspace.workspace import Workspace, create_entry_id

MAX_PROJECT_BYTES = 200 * MB
"""The uncompressed size up to which a project is certain to be accepted as an upload."""
_MANIFEST_NAME = "project.json"


@dataclass(frozen=True)
class ProjectEntry[T: EntryValue = EntryValue]:
    """`entry_id` is what `Analysis.compared_books` refers to; for an Upload, its purpose."""

    entry_id: str
    title: str
    value: T


def _get_member_prefix(index: int) -> str:
    return f"entries/{index}/" if index else ""


def _embed_paths(corpus: CorpusInputs) -> CorpusInputs:
    """Replace the paths of `corpus` by the files there that can be read."""
    files = list(corpus.files)
    with suppress(SentiArtError):
        for source in list_books(corpus.paths):
            with suppress(SentiArtError):
                files.append(File(source.name, source.open().data))
    return replace(corpus, files=tuple(files), paths=())


def serialize_project(entries: Sequence[ProjectEntry]) -> bytes:
    """Return a `.sentiart` file of `entries`, the first of which must be a book."""
    manifest = [{"id": e.entry_id, "title": e.title, "kind": get_kind(e.value)} for e in entries]
    record = {"format": ANALYSIS_FORMAT_VERSION, "entries": manifest}
    members = {_MANIFEST_NAME: json.dumps(record).encode()}
    for index, entry in enumerate(entries):
        value = _embed_paths(entry.value) if isinstance(entry.value, CorpusInputs) else entry.value
        for name, data in encode_entry(value).items():
            members[_get_member_prefix(index) + name] = data
    return write_archive(members)


def read_project(file: File) -> list[ProjectEntry]:
    """Read a `.sentiart` file of any format. The first entry is a book."""
    archive = SavedArchive(file)
    manifest = [("", "", "book")]
    if _MANIFEST_NAME in archive:
        with open_record(file.name, archive.read_data(_MANIFEST_NAME)) as record:
            manifest = [(str(e["id"]), str(e["title"]), str(e["kind"])) for e in record["entries"]]
            if [kind for _, _, kind in manifest[:1]] != ["book"]:
                raise KeyError("book")
    entries = []
    for index, (entry_id, title, kind) in enumerate(manifest):
        read_member = partial(archive.read_data, prefix=_get_member_prefix(index))
        value = decode_entry(kind, file.name, read_member)
        if isinstance(value, CorpusInputs):
            value = replace(value, paths=())  # a file must not make the server read its own disk
        entries.append(ProjectEntry(entry_id, title, value))
    return entries


def read_project_books(file: File) -> list[ProjectEntry[Analysis]]:
    """Read only the entries of `file` whose value is an Analysis."""
    return [
        ProjectEntry(entry.entry_id, entry.title, entry.value)
        for entry in read_project(file)
        if isinstance(entry.value, Analysis)
    ]


def load_project(workspace: Workspace, entry_ids: Iterable[str]) -> list[ProjectEntry]:
    """Return those of `entry_ids` that exist, each once, and the books that they compare with."""
    entries: dict[str, ProjectEntry] = {}
    for entry_id in (pending_ids := list(entry_ids)):
        if entry_id not in entries and (stored := workspace.store.read_entry(entry_id)):
            value = workspace.decode_entry(stored)
            entries[entry_id] = ProjectEntry(entry_id, stored.title, value)
            pending_ids += value.compared_books if isinstance(value, Analysis) else ()
    return list(entries.values())


def import_project(workspace: Workspace, entries: Sequence[ProjectEntry]) -> list[str]:
    """Add all of `entries` or none, and return their new ids. No existing entry is replaced."""
    new_ids = [_choose_entry_id(entry) for entry in entries]
    id_mapping = {entry.entry_id: new_id for entry, new_id in zip(entries, new_ids, strict=True)}
    with workspace.store.open_transaction():
        for entry, new_id in zip(entries, new_ids, strict=True):
            if isinstance(value := entry.value, Analysis):
                compared = tuple(id_mapping.get(key, key) for key in value.compared_books)
                value = replace(value, compared_books=compared)
            if not workspace.store.get_revision(new_id):
                workspace.save_entry(new_id, value, entry.title)
    return new_ids


def _choose_entry_id(entry: ProjectEntry) -> str:
    if isinstance(entry.value, LabelList | Lexicon):
        return entry.value.key
    is_upload = isinstance(entry.value, Upload) and entry.entry_id.startswith(UPLOAD_ID_PREFIX)
    return entry.entry_id if is_upload else create_entry_id()
