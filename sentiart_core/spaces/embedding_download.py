"""Download the multilingual static embedding, and convert it to a `SubwordEmbedding`."""

import json
import os
from pathlib import Path
from unicodedata import category

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.progress import ProgressCallback
from sentiart_core.spaces.download import (
    RemoteFile,
    download_file,
    get_download_directory,
    load_download_table,
)
from sentiart_core.spaces.subwords import UNKNOWN_PIECE, WORD_START, SubwordEmbedding
from sentiart_core.spaces.vocabulary import MAX_WORD_BYTES

EMBEDDING_NAME = "potion-multilingual-128M"
EMBEDDING_LICENCE = "MIT"
EMBEDDING_ENV_VAR = "SENTIART_EMBEDDING"
"""Names a directory with the embedding's files, which is used instead of a download."""
_REPOSITORY = f"minishlab/{EMBEDDING_NAME}"
_REVISION = "73908c3438cf03b6a01bcb9611d62b23d0726f08"


def download_embedding(progress: ProgressCallback) -> Path:
    """Return a directory with the embedding's files, which are kept for further languages."""
    from huggingface_hub import hf_hub_url, try_to_load_from_cache

    files = [RemoteFile(**entry) for entry in load_download_table()["embedding"]]
    cached_paths = [try_to_load_from_cache(_REPOSITORY, f.name, revision=_REVISION) for f in files]
    if all(isinstance(path, str) for path in cached_paths):
        return Path(str(cached_paths[0])).parent
    directory = get_download_directory() / EMBEDDING_NAME
    alternative = f"set {EMBEDDING_ENV_VAR} to the directory of a copy"
    for file in files:
        url = hf_hub_url(_REPOSITORY, file.name, revision=_REVISION)
        download_file(url, file, directory, EMBEDDING_NAME, alternative, progress)
    return directory


def _is_word_piece(piece: str) -> bool:
    letters = piece.removeprefix(WORD_START)
    return (
        len(piece.encode()) <= MAX_WORD_BYTES
        and letters == letters.lower()
        and (letters.isalpha() or all(category(char)[0] in "LM" for char in letters))
    )


def convert_embedding(output_directory: Path, progress: ProgressCallback) -> SubwordEmbedding:
    """Write the embedding's lowercase word pieces to `output_directory`, and open them."""
    from safetensors import SafetensorError, safe_open

    configured = os.environ.get(EMBEDDING_ENV_VAR)
    source = Path(configured).expanduser() if configured else download_embedding(progress)
    progress(f"Unpacking {EMBEDDING_NAME}", 1)
    try:
        entries = json.loads((source / "tokenizer.json").read_bytes())["model"]["vocab"]
        indices = [i for i, (piece, _) in enumerate(entries) if _is_word_piece(piece)]
        pieces, scores = zip((UNKNOWN_PIECE, 0.0), *(entries[i] for i in indices), strict=True)
        with safe_open(source / "model.safetensors", "numpy") as tensors:
            vectors = tensors.get_tensor("embeddings").astype(np.float16)[[0, *indices]]
    except (OSError, ValueError, LookupError, SafetensorError) as error:
        raise SentiArtError(
            f"{source} holds no complete copy of {EMBEDDING_NAME}; "
            "it needs that model's tokenizer.json and model.safetensors."
        ) from error
    SubwordEmbedding.write_files(output_directory, pieces, scores, vectors)
    return SubwordEmbedding(output_directory)
