import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiart_core.analysis.ratings import (
    RatingsParseOptions,
    list_blank_sheet_warnings,
    read_ratings,
)
from sentiart_core.analysis.ratings.blank_sheet import (
    build_blank_sheet,
    build_scales,
    parse_scale_names,
)
from sentiart_core.analysis.ratings.sheet_structure import RatingScale, recognize_returned_sheet
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File, read_table
from sentiart_core.scoring import Settings
from tests.analysis.ratings.libreoffice import FILTER_BY_FILE_NAME, fill_sheet

SETTINGS = Settings(segments=6)
RATINGS = [[1, 2, 3.5, 4, 6, 7], [7, 5, 5, 2.5, 1, 1], [2, 2, 6, 6, 3, 3]]
MISLEADING_NAMES = [
    "text",
    "segment",
    "time",
    "mean",
    "Reader 1",
    "7",
    "instructions",
    "=A1",
    "Anna",
]


def build_filled_columns(book, scales):
    """Return each column as a list that starts with its header."""
    text = build_blank_sheet(book, SETTINGS, ".csv", scales).decode("utf-8-sig")
    columns = [list(column) for column in zip(*csv.reader(io.StringIO(text)), strict=True)]
    for column, ratings in zip(columns[2:-1], RATINGS, strict=False):
        column[1:] = ratings
    return columns


def to_file(columns, name="anna.csv"):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(zip(*columns, strict=True))
    return File(name, buffer.getvalue().encode())


def recognize_file(file):
    return recognize_returned_sheet(read_table(file, ["segment", "text"]))


def get_ratings_by_scale(sheet):
    return {
        scale.name: sheet.table.parse_numbers(column).tolist()
        for column, scale in sheet.scales.items()
    }


@given(
    st.lists(
        st.sampled_from(MISLEADING_NAMES) | st.text("aä:=.,() 1|'\"", min_size=1).filter(str.strip),
        min_size=1,
        max_size=3,
        unique_by=str.strip,
    ),
    st.integers(0, 5),
    st.sampled_from(["meine Wertung", "12345", "", "Text"]),
)
def test_any_scale_names_survive_a_renamed_column(english_book, names, renamed_index, new_name):
    columns = build_filled_columns(english_book, [RatingScale(name.strip()) for name in names])
    columns[renamed_index % len(columns)][0] = new_name
    sheet = recognize_file(to_file(columns))
    assert sheet.roles == ("segment", "text", *["scale"] * len(names), "ignored")
    assert get_ratings_by_scale(sheet) == dict(zip(map(str.strip, names), RATINGS, strict=False))


def test_moved_columns_and_a_comment_column_are_recognized(english_book):
    segment, text, fear, pity, instructions = build_filled_columns(english_book, ["fear", "pity"])
    fear[0], comments = "Angst", ["comment", "odd", *[""] * 5]
    sheet = recognize_file(to_file([segment, text, comments, pity, fear, instructions]))
    assert get_ratings_by_scale(sheet) == {"fear": RATINGS[0], "pity": RATINGS[1]}
    assert sheet.uncertain == ()


def test_added_numeric_column_is_uncertain(english_book):
    columns = build_filled_columns(english_book, ["fear"])
    assert recognize_file(to_file([*columns, ["Ben", *RATINGS[1]]])).uncertain == (4,)
    assert recognize_file(to_file(columns[:-1])) is None


def test_isolated_out_of_range_rating_is_an_error_and_another_range_a_note(english_book):
    columns = build_filled_columns(english_book, ["fear"])
    assert recognize_file(to_file(columns)).check_ranges() == []
    columns[2][3] = 55
    with pytest.raises(SentiArtError, match="row 4, column “fear”, 55 is outside"):
        recognize_file(to_file(columns)).check_ranges()
    columns[2][1:] = range(10, 70, 10)
    assert "6 ratings of “fear”" in recognize_file(to_file(columns)).check_ranges()[0]


def test_range_in_a_scale_name_is_used():
    scales = build_scales(parse_scale_names("Schauder (0-10), mood (−3 to +3); pace (slow, fast)"))
    assert [(scale.minimum, scale.maximum) for scale in scales] == [(0, 10), (-3, 3), (1, 7)]


@pytest.mark.parametrize(
    ("scales", "message"),
    [
        (["fear", "Fear"], "Two scales"),
        ([RatingScale("fear", 7, 1)], "lowest rating first"),
        ([RatingScale("fear", low_label="1 = calm")], "without ; or ="),
    ],
)
def test_invalid_scales_are_rejected(scales, message):
    with pytest.raises(SentiArtError, match=message):
        build_scales(scales)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_round_trip_through_german_libreoffice(german_book, tmp_path, suffix):
    scales = [RatingScale("Schauder (1-7)", 1, 7, "gar nicht", "sehr"), RatingScale("Rührung")]
    source = tmp_path / f"blank{suffix}"
    source.write_bytes(build_blank_sheet(german_book, SETTINGS, suffix, scales))
    text_by_address = {
        f"{letter}{row}": str(rating).replace(".", ",")
        for letter, ratings in zip("CD", RATINGS, strict=False)
        for row, rating in enumerate(ratings, 2)
    }
    validation = fill_sheet(source, text_by_address | {"D1": "Anna"}, tmp_path)
    if suffix == ".xlsx":
        assert validation == ["1", "7", "1 = gar nicht ... 7 = sehr"]
    assert b";3,5;5;" in (tmp_path / "semicolon_cp1252.csv").read_bytes()
    for name in FILTER_BY_FILE_NAME:
        sheet = recognize_file(File.open(tmp_path / name))
        assert list(sheet.scales.values()) == scales
        assert list(get_ratings_by_scale(sheet).values()) == RATINGS[:2]
        options = RatingsParseOptions(scale="Rührung")
        panel = read_ratings([File.open(tmp_path / name)], german_book, SETTINGS, options)
        assert panel.values.tolist() == [RATINGS[1]]


@pytest.mark.parametrize("name", MISLEADING_NAMES)
def test_each_returned_sheet_is_one_reader(english_book, name):
    files = []
    for index, ratings in enumerate(RATINGS):
        columns = build_filled_columns(english_book, [name, "Wehmut"])
        columns[2] = [name if index else "my rating", *ratings]
        files.append(to_file(columns, f"student{index}.csv"))
    panel = read_ratings(files, english_book, SETTINGS, RatingsParseOptions(scale=name))
    assert panel.values.tolist() == RATINGS


def test_command_sets_each_scale_range_and_end_labels(cli, tmp_path, english_book):
    (tmp_path / "book.txt").write_text(english_book.text, "utf-8")
    options = "--scale mood,fear --range -3 3 --end-labels sad glad --end-labels calm afraid"
    stdout = cli("fit", tmp_path / "book.txt", "--blank", *options.split())[1]
    assert "mood: -3 = sad ... 3 = glad; fear: -3 = calm ... 3 = afraid" in stdout


def test_abridged_passages_are_reported():
    book = Book("The cart passed the gate. " * 400)
    assert list_blank_sheet_warnings(book, Settings(segments=7), False) == []
    (warning,) = list_blank_sheet_warnings(book, Settings(segments=2), True)
    assert "60 words of 2 long passages" in warning
