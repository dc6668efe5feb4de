"""Cases that a mutation fuzzer found to hang or to overflow."""

import pytest

from sentiart_core.analysis.ratings.loading import inference
from sentiart_core.analysis.ratings.loading.files import read_sheets
from sentiart_core.analysis.ratings.loading.headers import split_scales_and_readers
from sentiart_core.analysis.ratings.loading.sheet import Column
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.files import File
from sentiart_core.parsing.tables.cells import parse_cell_number
from sentiart_core.parsing.tables.grids import MAX_COLUMNS
from sentiart_core.parsing.tables.table import read_table
from sentiart_core.scoring.labels.lexicon_roles import find_header_language


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        pytest.param("9" * 400, None, id="would be infinite"),
        pytest.param("1" + " 000" * 200, None, id="would be infinite, grouped"),
        pytest.param("9" * 1_000_000 + "x", None, id="would backtrack"),
        pytest.param("0." + "5" * 400, 5 / 9, id="many decimals"),
        pytest.param("12,", 12, id="no decimals"),
    ],
)
def test_long_run_of_digits_is_a_finite_number_or_text(cell, expected):
    assert parse_cell_number(cell) == expected


def test_very_long_header_is_not_split_into_scale_and_reader():
    header = "liking " * 50_000 + "Anna"
    assert split_scales_and_readers([header, "liking Ben"]) == [("", header), ("liking", "Ben")]


def test_long_run_of_whitespace_in_a_rating_is_text():
    table = read_table(File("r.csv", f"segment,liking\n1,7{' ' * 500_000}!\n2,5".encode()))
    assert str(Column(table, 1).numbers.tolist()) == "[nan, 5.0]"


def test_table_wider_than_a_spreadsheet_is_rejected():
    row = ",".join(["love"] * (MAX_COLUMNS + 1))
    with pytest.raises(SentiArtError, match="16,384 columns"):
        read_table(File("wide.csv", f"{row}\n{row}".encode()))


def test_row_statistics_are_not_recomputed_for_every_column(monkeypatch):
    header = ["segment", *(f"reader {number}" for number in range(5)), *"abcdefgh"]
    rows = [[i + 1, *((i * j + j) % 7 + 1 for j in range(1, 14))] for i in range(12)]
    text = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    compute, calls = inference._compute_row_statistics, []
    monkeypatch.setattr(
        inference, "_compute_row_statistics", lambda readers: calls.append(1) or compute(readers)
    )
    with pytest.raises(SentiArtError):
        read_sheets([File("wide.csv", text.encode())], segment_count=12)
    assert 1 <= len(calls) <= 2


def test_header_language_is_looked_up_by_name():
    headers = ["German Word", "German (de)", "Swedish", "valence"]
    assert list(map(find_header_language, headers)) == ["de", "de", "sv", None]
