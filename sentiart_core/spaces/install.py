"""Install built-in spaces. A spaCy pipeline becomes a space with word classes and lemmas."""

import json
import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import load_languages
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.spaces import store
from sentiart_core.spaces.download import download_pipeline
from sentiart_core.spaces.space import SpaceInfo


def find_pipelines(directory: Path) -> dict[str, Path]:
    """Map pipeline names to paths, searching `directory` and up to 4 levels below it."""
    pipelines: dict[str, Path] = {}
    for depth in range(5):
        for config in sorted(directory.glob("*/" * depth + "config.cfg")):
            try:
                meta = json.loads(config.with_name("meta.json").read_text("utf-8"))
                name = f"{meta['lang']}_{meta['name']}"
            except OSError, ValueError, KeyError:
                continue
            if name.isidentifier():
                pipelines.setdefault(name, config.parent)
    return pipelines


def _find_local_pipeline(name: str) -> Path | None:
    """Return the path of pipeline `name` under SENTIART_PIPELINES or in an installed package."""
    directories = [configured] if (configured := os.environ.get("SENTIART_PIPELINES")) else []
    if package := find_spec(name):
        directories += package.submodule_search_locations or []
    return next(
        filter(None, (find_pipelines(Path(directory)).get(name) for directory in directories)), None
    )


def install_space(
    name: str, directory: Path | None = None, progress: ProgressCallback = ignore_progress
) -> None:
    """Install the built-in space `name`. `directory` may hold a copy of the pipeline it needs."""
    languages = [x for x in load_languages().values() if x.multilingual and x.default_space == name]
    if not languages:
        install_pipeline(name, directory, progress)
        return
    from sentiart_core.spaces.multilingual import build_combined_space, build_multilingual_space

    (language,) = languages
    if language.pipelines:
        install_pipeline(str(language.dictionary_space), directory, progress)
    with store.open_staging_directory(progress) as staging_directory:
        if name in store.list_installed_names():
            return
        (output_directory := staging_directory / "space").mkdir()
        if language.pipelines:
            pipeline = store.load_space(str(language.dictionary_space))
            build_combined_space(language, pipeline, output_directory, progress)
        else:
            build_multilingual_space(language, output_directory, progress)
        store.publish_space(output_directory)


def install_pipeline(
    name: str, directory: Path | None = None, progress: ProgressCallback = ignore_progress
) -> None:
    """Install pipeline `name` from `directory` if given, else a local copy, else a download."""
    from rattler import package_streaming

    with store.open_staging_directory(progress) as staging_directory:
        if name in store.list_installed_names():
            return
        source = find_pipelines(directory).get(name) if directory else _find_local_pipeline(name)
        if source is None and directory:
            raise SentiArtError(
                f"{directory} holds no spaCy pipeline called {name}; "
                "name the folder with its config.cfg and meta.json."
            )
        archive = None
        if source is None:
            archive = download_pipeline(name, progress)
            progress(f"Unpacking {name}", 1)
            package_streaming.extract(archive, staging_directory / "package")
            source = find_pipelines(staging_directory / "package")[name]
        (staging_directory / "space").mkdir()
        _convert_pipeline(name, source, staging_directory / "space", progress)
        store.publish_space(staging_directory / "space")
        if archive:  # kept until now, so that an interrupted conversion needs no second download
            archive.unlink()


def _convert_pipeline(name: str, source: Path, directory: Path, progress: ProgressCallback) -> None:
    report_fraction = partial(progress, f"Preparing {name} (once only)")
    report_fraction(0)
    from sentiart_core.spaces.tagging import load_word_tagger, tag_words

    try:
        nlp = load_word_tagger(source)
    except (OSError, ValueError, KeyError) as error:
        raise SentiArtError(f"spaCy cannot load this copy of {name}; get a new one.") from error
    table: Any = nlp.vocab.vectors
    usable: Any = np.asarray(table.data).any(axis=1)
    # spaCy orders its keys by frequency, but not always its rows.
    entries = ((nlp.vocab.strings[key], row) for key, row in table.key2row.items() if usable[row])
    row_by_word = {word: row for word, row in entries if store.is_word(word)}
    if not row_by_word:
        raise SentiArtError(f"{name} has no word vectors; use a pipeline ending in _lg or _md.")
    warning = ""
    if (frequency_path := ASSETS_DIRECTORY / "frequency" / f"{name}.txt").exists():
        # This pipeline is not ordered by frequency, and was pruned without regard to it.
        row_by_word = {
            w: row_by_word[w] for w in frequency_path.read_text("utf-8").split() if w in row_by_word
        } | row_by_word
        warning = (
            f"{name} gives many unrelated or opposite words, such as love and hate, one vector; "
            "use the default space for anything that you publish."
        )
    new_row = {row: i for i, row in enumerate(dict.fromkeys(row_by_word.values()))}
    blocks = np.array_split(np.array(list(new_row)), len(new_row) // 20_000 + 1)
    vectors, dimensions = store.write_vectors(directory, (table.data[block] for block in blocks))
    info = SpaceInfo(
        name=name,
        language=nlp.meta["lang"],
        version=nlp.meta["version"],
        source="spaCy pipeline",
        licence=nlp.meta.get("license") or "not stated",
        size=len(table.key2row),
        words=len(row_by_word),
        vectors=vectors,
        dimensions=dimensions,
        warning=warning,
    )
    words = list(row_by_word)
    store.write_index(
        directory, info, words, np.array([new_row[row] for row in row_by_word.values()])
    )
    store.write_annotations(directory, *tag_words(nlp, words, report_fraction))
