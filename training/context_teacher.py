"""The teacher's embeddings for distillation, cached on disk because they dominate the run time."""

import sys
from pathlib import Path

import numpy as np

from sentiart_core.scoring.scorers.transformer import open_transformer

SHARD_SIZE = 5000


def embed_texts(texts: list[str], model_name: str, work_directory: Path) -> np.ndarray:
    """Return one float32 embedding per text. An interrupted run resumes at its last shard."""
    directory = work_directory / Path(model_name).name
    directory.mkdir(parents=True, exist_ok=True)
    embedding_by_text = {}
    for path in directory.glob("*.npz"):
        with np.load(path) as shard:
            embedding_by_text.update(zip(shard["text"].tolist(), shard["embedding"], strict=True))
    missing = [text for text in dict.fromkeys(texts) if text not in embedding_by_text]
    for start in range(0, len(missing), SHARD_SIZE):
        shard_texts = missing[start : start + SHARD_SIZE]
        embeddings = open_transformer(name=model_name).embed(shard_texts, embedding_by_text)
        with (temporary_path := directory / "shard.tmp").open("wb") as file:
            np.savez_compressed(file, text=shard_texts, embedding=embeddings)
        temporary_path.replace(directory / f"{len(embedding_by_text):07}.npz")
        print(f"{start + len(shard_texts):,} of {len(missing):,} texts embedded", file=sys.stderr)
    return np.array([embedding_by_text[text] for text in texts], np.float32)
