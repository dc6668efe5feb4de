"""Storage of a language model's ratings while it runs, so that an interrupted run resumes."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sentiart_core.errors import SentiArtError
from sentiart_core.scoring import RatingRun, append_run
from sentiart_core.workspace.file_format import parse_rating_run
from sentiart_core.workspace.workspace import Workspace, create_workspace_directory


def _get_cache_directory() -> Path:
    return create_workspace_directory() / "llm"


def load_cached_run(key: str) -> RatingRun | None:
    """The run that the command line cached under `key`; None if it is missing or unreadable."""
    with suppress(OSError, ValueError):
        return parse_rating_run(json.loads((_get_cache_directory() / f"{key}.json").read_bytes()))
    return None


def save_cached_run(run: RatingRun) -> None:
    """Replace the cached state of `run` atomically."""
    try:
        (directory := _get_cache_directory()).mkdir(exist_ok=True)
        with TemporaryDirectory(dir=directory) as staging_directory:
            staged = Path(staging_directory, "run")
            staged.write_text(json.dumps(asdict(run)), "utf-8")
            staged.replace(directory / f"{run.key}.json")
    except OSError as error:
        raise SentiArtError(
            f"The ratings cannot be saved ({error.strerror}); free some disk space, or set "
            "SENTIART_HOME to a directory that can be written."
        ) from None


def save_run_to_book(workspace: Workspace, entry_id: str, run: RatingRun) -> None:
    """Add `run` to the saved analysis `entry_id`, keeping every other edit. Thread-safe."""
    with workspace.store.open_transaction():
        if not (stored := workspace.store.read_entry(entry_id)):
            raise SentiArtError("The book was deleted while it was being rated.")
        analysis = workspace.decode_entry(stored)
        analysis = replace(analysis, rating_runs=append_run(analysis.rating_runs, run))
        workspace.save_entry(entry_id, analysis, stored.title, stored)
    workspace.has_unexported_work = True
