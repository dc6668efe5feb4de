import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiart_core import File, LabelList, Selection, SentiArtError, Settings, compute_arc
from sentiart_core.analysis.arc.methods import build_methods_paragraph
from sentiart_core.analysis.arc.shared_extremes import find_shared_extremes
from sentiart_core.analysis.characters.edits import CastEdit
from sentiart_core.analysis.endings.sections import Sections
from sentiart_core.analysis.ratings.loading.sheet import RatingsParseOptions
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import read_analysis, read_saved_file, serialize_analysis
from sentiart_core.workspace.notes import Note

# Format 1 as released. It must remain readable, so never edit this record.
FORMAT_1 = {
    "format": 1,
    "sentiart": "0.1.0",
    "settings": {
        "language": "en",
        "space": None,
        "labels": {"name": "own", "positive": ["city"], "negative": ["farm"], "weights": []},
        "lexicon": None,
        "scorer": "words",
        "filter": "lemmas",
        "index": "lens",
        "segments": 4,
        "segment_words": None,
        "by": None,
        "window": 3,
        "smoothing": "gaussian",
        "names": ["Joy"],
        "not_names": [],
        "exclude": [],
    },
    "selection": {
        "first_chapter": 2,
        "last_chapter": None,
        "start": "",
        "end": "",
        "trim": True,
        "stage_directions": False,
    },
    "notes": [{"text": "the wedding", "anchor": "story", "offset": 2}],
    "choices": {"also": ["fear"]},
    "book": ["a.txt"],
    "ratings": ["r.csv"],
}
ANALYSIS = Analysis(
    (File("a.txt", b"A story"),),
    Selection(first_chapter=2),
    Settings(
        "en",
        labels=LabelList("own", ("city",), ("farm",)),
        filter="lemmas",
        index="lens",
        segments=4,
        window=3,
        smoothing="gaussian",
        names=("Joy",),
    ),
    (Note("the wedding", "story", 2),),
    (File("r.csv", b"rating\n1"),),
    overlay_labels=("fear",),
)
# Every choice that release 0.1.1 writes, in its stored form.
FORMAT_1_CHOICES = {
    "also": ["fear", "joy"],
    "scorers": ["context"],
    "compared": ["demo-de", "upload:b.txt"],
    "ratings": {"layout": "long", "match": "text", "scale": "liking", "without": ["Ann"]},
    "sections": {"final": 7, "late": 2},
    "cast": [["merge", "Nan", "Harriet"], ["remove", "Bath"]],
    "characters": ["Nan"],
    "neighbours_of": ["king, queen"],
    "neighbours": 20,
    "neighbours_in_book": True,
    "other_spaces": ["en_core_web_md"],
    "norms_labels": [],
}
FULL_ANALYSIS = replace(
    ANALYSIS,
    overlay_labels=("fear", "joy"),
    overlay_scorers=("context",),
    compared_books=("demo-de", "upload:b.txt"),
    ratings_options=RatingsParseOptions("long", "text", "liking", ("Ann",)),
    ending_sections=Sections(7, 2),
    cast_edits=(CastEdit("merge", ("Nan", "Harriet")), CastEdit("remove", ("Bath",))),
    plotted_characters=("Nan",),
    neighbour_queries=("king, queen",),
    neighbour_count=20,
    neighbours_in_book=True,
    compared_spaces=("en_core_web_md",),
    norms_labels=(),
)


def build_archive(record):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("analysis.json", json.dumps(record))
        archive.writestr("book/0", b"A story")
        archive.writestr("ratings/0", b"rating\n1")
    return File("x.sentiart", buffer.getvalue())


def test_format_1_is_read_completely():
    assert read_analysis(build_archive(FORMAT_1)) == ANALYSIS
    assert (
        read_saved_file(File("s.json", json.dumps(FORMAT_1).encode())).settings == ANALYSIS.settings
    )


def read_with_choices(choices):
    return read_analysis(build_archive(FORMAT_1 | {"choices": choices}))


def test_every_format_1_choice_is_read_and_written_unchanged():
    assert read_with_choices(FORMAT_1_CHOICES) == FULL_ANALYSIS
    with zipfile.ZipFile(io.BytesIO(serialize_analysis(FULL_ANALYSIS))) as archive:
        record = json.loads(archive.read("analysis.json"))
    assert record["choices"]["ratings"].pop("mappings") == []  # added in format 2
    assert (record.keys(), record["choices"]) == (
        {*FORMAT_1, "fingerprints", "rating_runs"},
        FORMAT_1_CHOICES,
    )
    assert record["format"] == 3  # an older release refuses it, instead of ignoring its new keys


@pytest.mark.parametrize(
    "choices", [{"ratings": None}, {"ratings": {}}, {"cast": []}, {"also": []}, {"unknown": 1}]
)
def test_empty_and_unknown_choices_are_read_as_defaults(choices):
    analysis = read_with_choices(choices)
    assert (analysis, analysis.invalid_keys) == (replace(ANALYSIS, overlay_labels=()), ())


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("also", "fear"),
        ("characters", [1]),
        ("sections", {"final": 99}),
        ("sections", {"final": "4"}),
        ("cast", [["rename", "Nan"]]),
        ("neighbours", 0),
        ("neighbours", 101),
        ("neighbours", True),
        ("neighbours_in_book", 1),
    ],
)
def test_an_invalid_choice_resets_only_itself(key, value):
    analysis = read_with_choices(FORMAT_1_CHOICES | {key: value})
    assert analysis == read_with_choices(FORMAT_1_CHOICES | {key: None}) != FULL_ANALYSIS
    assert analysis.invalid_keys == (key,)


def test_the_characters_command_rejects_invalid_cast_edits(cli, tmp_path):
    path = tmp_path / "x.sentiart"
    path.write_bytes(build_archive(FORMAT_1 | {"choices": {"cast": 3}}).data)
    (tmp_path / "book.txt").write_text("It was the day.")
    status, _, stderr = cli("characters", tmp_path / "book.txt", "--cast", path)
    assert (status, "are damaged" in stderr) == (1, True)


def test_commands_do_not_import_pydantic_at_startup():
    modules = ", ".join(f"sentiart_core.cli.{name}" for name in ("arc", "fit", "characters"))
    code = f"import sys, {modules}; sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_analysis_round_trips():
    assert read_analysis(File("x.sentiart", serialize_analysis(ANALYSIS))) == ANALYSIS


def test_a_newer_format_is_rejected():
    with pytest.raises(SentiArtError, match="newer"):
        read_analysis(build_archive(FORMAT_1 | {"format": 4}))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=5), inner, max_size=2)
    ),
    max_leaves=4,
)
RECORD_PATHS = [(None, key) for key in FORMAT_1]
RECORD_PATHS += [(part, key) for part in ("settings", "selection") for key in FORMAT_1[part]]


@given(st.sampled_from(RECORD_PATHS), json_values)
def test_a_corrupt_record_loads_or_raises_sentiart_error(record_path, value):
    record = json.loads(json.dumps(FORMAT_1))
    (record[record_path[0]] if record_path[0] else record)[record_path[1]] = value
    try:
        assert read_analysis(build_archive(record)).files[0].data == b"A story"
    except SentiArtError as error:
        assert str(error).endswith(".")


@pytest.mark.spaces
def test_the_methods_paragraph_states_the_settings(english_book):
    text = build_methods_paragraph(
        compute_arc(english_book, Settings(index="weighted-lens", segments=12, window=3))
    )
    for fact in ("en_core_web_lg 3.8.0", "12 segments", "average of 3", "middle half", "60 + 60"):
        assert fact in text


@pytest.mark.spaces
def test_only_extremes_that_all_curves_share_are_marked(english_book):
    arc = compute_arc(english_book, Settings(segments=8, window=1))
    one, other = (
        replace(arc, score=arc.score * 0 + curve)
        for curve in ([0, 5, 0, 0, -5, 0, 0, 0], [0, 5, 0, 0, 0, 0, -5, 0])
    )
    assert find_shared_extremes([one, other]) == [1]
