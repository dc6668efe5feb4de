"""The model-labelled ratings in DATA/readings, and their split into training and held-out works."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.common import read_novel
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.smoothing import smooth_series

HELD_OUT_LANGUAGES, HELD_OUT_INTERVAL = ("es", "fr", "it", "pt"), 5
"""In languages without rated whole novels, every fifth work by file name is held out."""


def read_rated_sentences(data_directory: Path, language_code: str) -> pd.DataFrame:
    """Return the rows of sentences.csv in one language, with the added column `held_out`."""
    table = pd.read_csv(data_directory / "readings" / "sentences.csv", keep_default_na=False)
    table = table[table.language == language_code].reset_index(drop=True)
    is_selected = pd.factorize(table.work, sort=True)[0] % HELD_OUT_INTERVAL == 0
    return table.assign(held_out=is_selected & (language_code in HELD_OUT_LANGUAGES))


def read_rated_novels(data_directory: Path) -> Iterator[tuple[Book, str, np.ndarray]]:
    """Yield each novel of novels.csv with its language code and its passages' ratings."""
    ratings = pd.read_csv(data_directory / "readings" / "novels.csv")
    for (language, name), rows in ratings.groupby(["language", "file"]):
        file = read_novel(data_directory, language, name.removesuffix(".txt"))
        yield Book(file.data.decode()), language, rows.valence.to_numpy(float)


def compute_passage_curve(values: np.ndarray) -> np.ndarray:
    """The default arc of 150 passages: means of pairs, in a moving average of 5."""
    return smooth_series(pd.DataFrame(values.reshape(-1, 2)).mean(axis=1).to_numpy(), 5)
