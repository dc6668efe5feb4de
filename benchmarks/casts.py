"""Detected casts against those of the Project Dialogism Novel Corpus, and the detection time.

The rules were developed on the first, third, ... novel in alphabetical order, then corrected on
the others. An annotated person is in a row if the row has one of their annotated aliases.
"""

import ast
import io
import re
import time
import zipfile
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from benchmarks.support.common import parse_data_directory, print_table
from sentiart_core.analysis.characters import Cast, find_cast
from sentiart_core.parsing.book import Book
from sentiart_core.parsing.document import read_book
from sentiart_core.parsing.files import File


@dataclass(frozen=True)
class Person:
    name: str
    aliases: frozenset[str]
    is_minor: bool

    @property
    def surnames(self) -> set[str]:
        return {alias.split()[-1] for alias in self.aliases if " " in alias}


def normalize_alias(alias: str) -> str:
    return " ".join(re.findall(r"\w+", alias.lower())).removeprefix("the ")


def read_people(table: bytes) -> list[Person]:
    """Skip the rows of gender X, which never speak and are mostly duplicates of other rows."""
    return [
        Person(
            row["Main Name"],
            frozenset(map(normalize_alias, ast.literal_eval(row["Aliases"]))),
            row["Category"] == "minor",
        )
        for row in pd.read_csv(io.BytesIO(table)).to_dict("records")
        if row["Gender"] != "X" or row["Category"] != "minor"
    ]


def match_rows(people: list[Person], cast: Cast) -> dict[Person, set[str]]:
    """Return the names of the rows that have an alias of each person and of nobody else."""
    rows: dict[Person, set[str]] = {person: set() for person in people}
    for character in cast.characters:
        for alias in map(normalize_alias, character.aliases):
            if len(owners := [person for person in people if alias in person.aliases]) == 1:
                rows[owners[0]].add(character.name)
    return rows


def evaluate_novel(book: Book, people: list[Person]) -> tuple[list[int], float, str]:
    """Return the counts of people, found, in one row, and merged pairs; CPU seconds; the errors."""
    start = time.process_time()
    cast = find_cast(book)
    seconds = time.process_time() - start
    rows = match_rows(people, cast)
    main = [person for person in people if not person.is_minor]
    missed = [f"missed: {person.name}" for person in main if not rows[person]]
    split = [f"split: {' / '.join(sorted(rows[p]))}" for p in main if len(rows[p]) > 1]
    merged = [
        f"merged: {a.name} + {b.name}"
        for a, b in combinations(people, 2)
        if rows[a] & rows[b] and a.surnames & b.surnames
    ]
    found_count = len(main) - len(missed)
    counts = [len(main), found_count, found_count - len(split), len(merged)]
    return counts, seconds, "; ".join(missed + split + merged)


def read_novels(archive: zipfile.ZipFile) -> dict[str, tuple[Book, list[Person]]]:
    names = sorted({path.split("/")[0] for path in archive.namelist() if "/" in path})
    return {
        name: (
            read_book(File(f"{name}.txt", archive.read(f"{name}/novel_text.txt"))),
            read_people(archive.read(f"{name}/character_info.csv")),
        )
        for name in names
    }


def print_results(title: str, novels: list[tuple[str, tuple[Book, list[Person]]]]) -> None:
    find_cast(Book(novels[0][1][0].text[:20_000]))  # opens the space before anything is timed
    results = {name: evaluate_novel(*novel) for name, novel in novels}
    totals = map(sum, zip(*(counts for counts, _, _ in results.values()), strict=True))
    print_table(
        title,
        ["Novel", "People", "Found", "In one row", "Relatives merged", "CPU seconds", "Errors"],
        [
            *([name, *row[0], f"{row[1]:.2f}", row[2]] for name, row in results.items()),
            ["All", *totals, "", ""],
        ],
    )


def main() -> None:
    with zipfile.ZipFile(parse_data_directory(__doc__) / "casts" / "pdnc.zip") as archive:
        novels = list(read_novels(archive).items())
    print_results("Development novels", novels[::2])
    print_results("Validation novels", novels[1::2])


if __name__ == "__main__":
    main()
