"""List the books in files, directories and ZIP archives without reading them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import MAX_ARCHIVE_MEMBERS, MB, Archive, File, decode_path

MAX_BOOKS = MAX_ARCHIVE_MEMBERS
MAX_UNPACKED_BYTES = 20_000 * MB
"""Members are read one at a time, so this bounds the time that a ZIP can take, not the memory."""
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class BookSource:
    """`name` is the basename, or the path if another book has the same basename."""

    name: str
    open: Callable[[], File]
    path: str = ""
    """The path within the sources. A member's path starts with that of its archive."""


def _raise_error(error: SentiArtError) -> File:
    raise error


def _list_file_entries(name: str, source: File | Path, max_unpacked: int) -> list[BookSource]:
    path = name
    if isinstance(source, Path):
        name, path = decode_path(name), decode_path(source.as_posix())
    if not name.lower().endswith(".zip"):
        open_file = (lambda: source) if isinstance(source, File) else partial(File.open, source)
        return [BookSource(name, open_file, path)]
    try:
        archive = Archive(source, max_unpacked)
    except SentiArtError as error:  # deferred until the entry is opened
        return [BookSource(name, partial(_raise_error, error))]
    return [
        BookSource(member_name, partial(archive.read_member, member_name), f"{path}/{member_name}")
        for member_name in sorted(archive.names)
    ]


def _walk_directory(directory: Path, skip: Collection[Path]) -> Iterator[Path]:
    # Windows compares paths without regard to case, which would change the order of the books.
    for path in sorted(directory.glob("[!.~]*"), key=str):
        if path.name == "__MACOSX" or path.resolve() in skip:
            continue
        if path.is_file():
            yield path
        elif not path.is_symlink():
            yield from _walk_directory(path, skip)


def _iterate_entries(
    source: File | str | Path, skip: Collection[Path], max_unpacked: int
) -> Iterator[BookSource]:
    if isinstance(source, File):
        yield from _list_file_entries(source.name, source, max_unpacked)
    elif (path := Path(source)).is_dir():
        for file_path in _walk_directory(path, skip):
            yield from _list_file_entries(
                file_path.relative_to(path).as_posix(), file_path, max_unpacked
            )
    elif path.exists():
        yield from _list_file_entries(path.as_posix(), path, max_unpacked)
    else:
        yield BookSource(decode_path(path.as_posix()), partial(File.open, path))


def list_books(
    sources: Sequence[File | str | Path],
    skip: Collection[str | Path] = (),
    most: int = MAX_BOOKS,
    max_unpacked: int = MAX_UNPACKED_BYTES,
) -> list[BookSource]:
    """List the files in `sources`, at most `most`. `skip` are paths to ignore in directories."""
    skipped, entries = {Path(path).resolve() for path in skip}, list[BookSource]()
    for entry in (
        source_entry
        for source in sources
        for source_entry in _iterate_entries(source, skipped, max_unpacked)
    ):
        if PurePosixPath(entry.name).name.lower() not in _SYSTEM_FILES:
            entries.append(entry)
        if len(entries) > most:
            raise SentiArtError(f"A collection holds at most {most:,} books here; split it.")
    if not entries:
        raise SentiArtError("There are no books in this directory or archive; choose another.")
    basenames = [PurePosixPath(entry.name).name for entry in entries]
    basename_counts, name_counts = Counter(basenames), Counter[str]()
    for i, entry in enumerate(entries):
        name = entry.name if basename_counts[basenames[i]] > 1 else basenames[i]
        name_counts[name] += 1
        entries[i] = replace(
            entry, name=f"{name} ({name_counts[name]})" if name_counts[name] > 1 else name
        )
    return entries
