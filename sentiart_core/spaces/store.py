"""The directory of installed spaces: listing, loading, writing and removal."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.paths import get_data_directory
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.spaces.space import SPACE_FORMAT_VERSION, Space, SpaceInfo
from sentiart_core.spaces.vocabulary import MAX_WORD_BYTES, Vocabulary

FREQUENT_WORD_COUNT = 20_000
READ_ONLY_ENV_VAR = "SENTIART_READ_ONLY"
"""If this environment variable is set, as on a shared server, spaces cannot be added or removed."""
_REMOVAL_MARKER = "removed.json"
"""Replaces space.json in a removed space whose directory could not be deleted yet."""
_DAMAGE_ERRORS = (OSError, ValueError, EOFError, KeyError, TypeError, AttributeError)


def _get_spaces_directory() -> Path:
    return get_data_directory() / "spaces"


def list_installed_names() -> list[str]:
    return sorted(path.parts[-2] for path in _get_spaces_directory().glob("[!.]*/space.json"))


def list_installed_spaces(names: Iterable[str] | None = None) -> list[SpaceInfo]:
    """Return the metadata of the spaces in `names`, or of all installed spaces if it is None.

    A space with unreadable metadata is omitted; `load_space` reports it if it is used.
    """
    infos = []
    for name in list_installed_names() if names is None else names:
        with suppress(SentiArtError, *_DAMAGE_ERRORS):
            infos.append(SpaceInfo.read_metadata(_get_spaces_directory() / name))
    return infos


def load_space(name: str) -> Space:
    """Load the installed space `name`. The result is cached per process."""
    if name not in list_installed_names():
        raise SentiArtError(
            f"There is no vector space called '{name}' on this computer; "
            "`sentiart models list` shows the ones there are."
        )
    directory = _get_spaces_directory() / name
    return _load_cached_space(directory, (directory / "space.json").stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _load_cached_space(directory: Path, mtime_ns: int) -> Space:
    try:
        return Space(directory)
    except _DAMAGE_ERRORS as error:
        raise SentiArtError(
            f"The vector space {directory.name} is damaged; "
            f"run `sentiart models remove {directory.name}` and install it again."
        ) from error


@contextmanager
def open_staging_directory(progress: ProgressCallback = ignore_progress) -> Iterator[Path]:
    """Yield a staging directory, protected by an inter-process lock.

    A space in it is not installed until `publish_space` is called. The directory is cleared on
    exit, and also on entry in case an earlier process was killed.
    """
    from filelock import FileLock, Timeout

    if os.environ.get(READ_ONLY_ENV_VAR):
        raise SentiArtError(
            "Vector spaces cannot be added or removed on a shared server; "
            "ask whoever runs it to install the one you need."
        )
    directory = _get_spaces_directory() / ".workshop"
    try:
        _get_spaces_directory().mkdir(parents=True, exist_ok=True)
        lock = FileLock(_get_spaces_directory() / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another installation to finish", 0)
            lock.acquire()
        try:
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir(exist_ok=True)  # Windows does not delete memory-mapped files
            for marker in _get_spaces_directory().glob(f"[!.]*/{_REMOVAL_MARKER}"):
                with suppress(OSError):
                    marker.parent.rename(directory / marker.parent.name)
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise SentiArtError(
            f"The data folder could not be written ({error.strerror}); "
            "free some disk space or set SENTIART_HOME to another folder."
        ) from error


def publish_space(directory: Path) -> None:
    """Install the complete space in the staged `directory` with an atomic rename."""
    name = SpaceInfo.read_metadata(directory).name
    if (_get_spaces_directory() / name / _REMOVAL_MARKER).exists():
        raise SentiArtError(
            f"The removed space {name} is still open; restart SentiArt and add it again."
        )
    if name not in list_installed_names():
        directory.rename(_get_spaces_directory() / name)


def remove_space(name: str) -> None:
    if name not in list_installed_names():
        load_space(name)
    with open_staging_directory() as directory:
        space_directory = _get_spaces_directory() / name
        try:
            space_directory.rename(directory / name)
        except PermissionError, FileExistsError:
            # Windows does not move a directory while a process maps its files. Unlist the space;
            # a later `open_staging_directory` deletes it.
            (space_directory / "space.json").rename(space_directory / _REMOVAL_MARKER)


def is_word(key: str) -> bool:
    """Return whether `key` is kept. As in the paper, keys with digits or punctuation are not."""
    if len(key.encode("utf-8", "replace")) > MAX_WORD_BYTES:
        return False
    if key.isalpha():
        return True
    from unicodedata import category

    return key[:1].isalpha() and all(category(char)[0] in "LM" or char == "'" for char in key)


def write_vectors(directory: Path, blocks: Iterable[np.ndarray]) -> tuple[int, int]:
    """Write `blocks` of non-zero vectors at unit length. Return (row count, dimensions)."""
    count = dimensions = 0
    with (directory / "vectors.f16").open("wb") as file:
        for block in blocks:
            file.write((block / np.linalg.norm(block, axis=1, keepdims=True)).astype("<f2").data)
            count, dimensions = count + len(block), block.shape[1]
    return count, dimensions


def write_index(directory: Path, info: SpaceInfo, words: Sequence[str], rows: np.ndarray) -> None:
    """Write the index files after `write_vectors`. `words` and `rows` are in frequency order."""
    Vocabulary.write_files(directory, words)
    np.save(directory / "rows.npy", rows.astype(np.int32))
    count = min(info.vectors, FREQUENT_WORD_COUNT) * info.dimensions
    frequent = np.fromfile(directory / "vectors.f16", "<f2", count).reshape(-1, info.dimensions)
    np.save(directory / "mean.npy", frequent.mean(axis=0, dtype=np.float64))
    np.save(directory / "covariance.npy", np.cov(frequent.T.astype(np.float64), bias=True))
    (directory / "space.json").write_text(
        json.dumps({"format": SPACE_FORMAT_VERSION, **asdict(info)}), "utf-8"
    )


def write_annotations(directory: Path, word_classes: np.ndarray, lemma_ranks: np.ndarray) -> None:
    np.save(directory / "classes.npy", word_classes)
    np.save(directory / "lemmas.npy", lemma_ranks)
