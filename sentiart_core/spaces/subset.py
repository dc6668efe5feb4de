"""The shipped subset of a space, which scores the demo story before the space is installed."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.spaces.space import Space, SpaceInfo, WordAnnotations
from sentiart_core.spaces.vocabulary import Vocabulary

SUBSET_PATH = ASSETS_DIRECTORY / "demo" / "space_subset.npz"


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class _SubsetVocabulary(Vocabulary):
    """Returns the full space's ranks. An unlisted word raises an error, since -1 could be wrong."""

    def __init__(self, info: SpaceInfo, words: list[str], ranks: list[int]) -> None:
        self._info = info
        self._rank_by_word = dict(zip(words, ranks, strict=True))
        self._word_by_rank = dict(zip(ranks, words, strict=True))

    def __len__(self) -> int:
        return self._info.words

    def _look_up[K, V](self, table: dict[K, V], keys: Iterable[K]) -> list[V]:
        try:
            return [table[key] for key in keys]
        except KeyError:
            raise SentiArtError(
                f"This needs the vector space {self._info.name}; try again once it is installed."
            ) from None

    def find_ranks(self, words: Sequence[str]) -> np.ndarray:
        return np.array(self._look_up(self._rank_by_word, words), np.int32)

    def get_words(self, ranks: Iterable[int] | np.ndarray) -> list[str]:
        return self._look_up(self._word_by_rank, map(int, ranks))


class SpaceSubset(Space):
    """The entries of a space that one text and one label list need, with the space's statistics."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as archive:
            arrays = dict(archive)
        metadata = json.loads(arrays["metadata"].item())
        self.info, self._text_hash = SpaceInfo(**metadata["info"]), metadata["text_hash"]
        self.labels: str = metadata["labels"]
        ranks = arrays["ranks"]
        self.vocabulary = _SubsetVocabulary(self.info, arrays["words"].tolist(), ranks.tolist())

        def index_by_rank(values: np.ndarray, default: int) -> np.ndarray:
            expanded = np.full(self.info.words, default, values.dtype)
            expanded[ranks[ranks >= 0]] = values
            return expanded

        self.matrix = arrays["vectors"]
        self.row_of_rank = index_by_rank(np.arange(len(self.matrix), dtype=np.int32), -1)
        self.mean, self.covariance = arrays["mean"], arrays["covariance"]
        self.annotations = WordAnnotations(
            index_by_rank(arrays["word_classes"], 0), index_by_rank(arrays["lemma_ranks"], -1)
        )
        self._subwords = None

    def covers_text(self, text: str) -> bool:
        return _hash_text(text) == self._text_hash

    @staticmethod
    def write_file(path: Path, space: Space, words: set[str], text: str, labels: str) -> None:
        """Write the entries of `space` for `words`, which scoring `text` with `labels` looks up."""
        assert space.annotations is not None
        while True:  # add the lemmas, and their lemmas
            ranks = space.vocabulary.find_ranks(sorted(words))
            known_ranks = ranks[ranks >= 0]
            lemmas = set(space.vocabulary.get_words(space.annotations.lemma[known_ranks]))
            if lemmas <= words:
                break
            words = words | lemmas
        metadata = {"info": asdict(space.info), "text_hash": _hash_text(text), "labels": labels}
        np.savez_compressed(
            path,
            metadata=json.dumps(metadata),
            words=sorted(words),
            ranks=ranks,
            vectors=space.matrix[space.row_of_rank[known_ranks]],
            word_classes=space.annotations.word_class[known_ranks],
            lemma_ranks=space.annotations.lemma[known_ranks],
            mean=space.mean,
            covariance=space.covariance,
        )


@cache
def load_space_subset() -> SpaceSubset:
    return SpaceSubset(SUBSET_PATH)
