import csv
import io

import numpy as np
import pytest

from sentiart_core.analysis.characters.cast import find_cast
from sentiart_core.analysis.characters.character_scores import score_characters
from sentiart_core.analysis.characters.edits import (
    CastEdit,
    deserialize_edits,
    parse_names,
    serialize_edits,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import characters as figures
from sentiart_core.figures.export.serialization import export_figure
from sentiart_core.parsing.book import Book
from sentiart_core.parsing.document import read_book
from sentiart_core.parsing.files import File
from sentiart_core.scoring.arc import compute_arc
from sentiart_core.scoring.scorers.words import score_words
from sentiart_core.scoring.settings import Settings
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import serialize_analysis

pytestmark = pytest.mark.spaces

EN, DE = Settings(language="en"), Settings(language="de")
ENGLISH_TEXT = """
"It is a happy day," said Harriet, and she smiled at her lovely friend. "Come in," said Mr. Thorne.
Then Harriet Thorne walked to Bristol, and she sang. "Oh, how cruel," cried Mrs. Thorne.
They lived in Bristol in June, and the English were at war. "Wait for Nan," said Mr. Lowe.
Later Lowe came from Bristol, and he took his hat. "The plague," said Miss Lowe to the creature.
"Take some tea," said the Mock Turtle. It was then that Harriet's sister left, and Nan was glad.
"""
GERMAN_TEXT = """
»Es ist ein schöner Tag«, sagte Katharina, und sie lachte. »Komm in das Haus«, sagte Eduard.
Der Weg nach Lübeck war lang, und in Lübeck stand Katharina an der Tür. »Nein«, rief der Hauptmann.
Er gab Katharinen die Hand und sah Eduards Pferd. »Der Wein ist gut«, sagte Eduard zu dem Gast.
»Die Nacht kommt«, sagte Herr von Brahms. »Das Licht ist aus«, sagte Frau von Brahms.
"""


def find_aliases_by_name(text, settings=EN, *edits):
    cast = find_cast(Book(text), settings, edits)
    return {character.name: character.aliases for character in cast.characters}


def test_people_are_distinguished_from_locations_months_and_each_other():
    assert find_aliases_by_name(ENGLISH_TEXT * 4) == {
        "Harriet": {"Harriet": 8, "Harriet Thorne": 4},
        "Mr. Lowe": {"Mr. Lowe": 4, "Lowe": 4},
        "Nan": {"Nan": 8},
        "Mr. Thorne": {"Mr. Thorne": 4},
        "Mrs. Thorne": {"Mrs. Thorne": 4},
        "Miss Lowe": {"Miss Lowe": 4},
        "Mock Turtle": {"Mock Turtle": 4},
    }


def test_german_inflections_are_merged_and_speaking_roles_are_detected():
    assert find_aliases_by_name(GERMAN_TEXT * 4, DE) == {
        "Katharina": {"Katharina": 12},
        "Eduard": {"Eduard": 12},
        "Hauptmann": {"Hauptmann": 4},
        "Herr von Brahms": {"Herr von Brahms": 4},
        "Frau von Brahms": {"Frau von Brahms": 4},
    }


def test_a_name_that_always_has_its_title_is_found_among_german_nouns():
    text = "Das Pferd des Don Sylvio stand im Hof. Da trat Don Sylvio an das Tor der Stadt. "
    assert find_aliases_by_name(text * 4, DE) == {"Don Sylvio": {"Don Sylvio": 8}}


def test_wife_named_after_her_husband_is_a_separate_character():
    text = '"No," said John, and he left. "Yes," said John Reed. "Why?" asked Mrs. John Reed. '
    assert find_aliases_by_name(text * 4) == {
        "John Reed": {"John Reed": 4, "John": 4},
        "Mrs. John Reed": {"Mrs. John Reed": 4},
    }


@pytest.mark.parametrize(
    ("edit", "name", "expected"),
    [
        (
            CastEdit("merge", ["nan", "Harriet"]),
            "Nan",
            {"Nan": 8, "Harriet": 8, "Harriet Thorne": 4},
        ),
        (CastEdit("split", ["Lowe"]), "Mr. Lowe", {"Mr. Lowe": 4}),
        (CastEdit("split", ["Lowe"]), "Lowe", {"Lowe": 4}),
        (
            CastEdit("add", ["the creature", "plague"]),
            "the creature",
            {"the creature": 4, "plague": 4},
        ),
        (CastEdit("add", ["Nan", "sister"]), "Nan", {"Nan": 8, "sister": 4}),
        (CastEdit("add", ["Thorne"]), "Mrs. Thorne", {"Mrs. Thorne": 4}),
        (CastEdit("remove", ["the mock turtle"]), "Mock Turtle", None),
        (CastEdit("remove", ["Harriet Thorne"]), "Harriet", {"Harriet": 8}),
    ],
)
def test_edit_changes_the_aliases(edit, name, expected):
    assert find_aliases_by_name(ENGLISH_TEXT * 4, EN, edit).get(name) == expected


def test_invalid_edit_is_skipped_and_edits_do_not_mutate_the_cache():
    book = Book(ENGLISH_TEXT * 4)
    before = find_cast(book, EN).names
    cast = find_cast(book, EN, [CastEdit("merge", ["Harriet", "Nan", "Hariet"])])
    assert (cast.names, cast.edit_errors) == (
        before,
        ("“Hariet” is not in this text; check its spelling.",),
    )
    find_cast(book, EN, [CastEdit("merge", ["Harriet", "Nan"])])
    assert find_cast(book, EN).names == before


def test_edits_round_trip_through_json_and_invalid_json_is_rejected():
    edits = (CastEdit("merge", parse_names(' "Mrs. Thorne"; Nan,\n')),)
    assert serialize_edits(edits) == [["merge", "Mrs. Thorne", "Nan"]]
    assert deserialize_edits(serialize_edits(edits)) == edits
    for damaged in ("merge", [[]], [["merge", 1, 2]], [["rename", "Nan"]], [["merge", "Nan"]]):
        with pytest.raises(SentiArtError):
            deserialize_edits(damaged)


@pytest.fixture(scope="module")
def character_scores():
    positive = "Then Clara loved the beautiful garden. She wept bitterly. "
    negative = "Then Edmund feared the horrible murder. He laughed merrily. "
    book, settings = Book(positive * 10 + negative * 10), EN.copy_with(segments=4, window=3)
    return score_characters(compute_arc(book, settings), find_cast(book, settings))


def test_character_arc_uses_only_sentences_with_a_mention(character_scores):
    assert character_scores.cast.names == ["Clara", "Edmund"]
    assert character_scores.presence.tolist() == [[5, 5, 0, 0], [0, 0, 5, 5]]
    scores, forms = character_scores.arc.scores, character_scores.arc.annotated_text.forms
    words = [forms.words[forms.token_form_ids[i]] for i in range(6) if scores.eligible[i]]
    expected = score_words(words, EN)[0].mean()
    np.testing.assert_allclose(
        character_scores.smoothed[0], [expected] * 2 + [np.nan] * 2, atol=1e-5
    )


def test_profiles_are_percentiles_among_the_cast(character_scores):
    profile = character_scores.compute_profile()
    assert len(profile) == 10
    assert (profile["valence"].tolist(), profile["fear"].tolist()) == ([75, 25], [25, 75])


def test_every_figure_exports_to_svg(character_scores):
    for figure in (
        figures.build_presence_figure(character_scores),
        figures.build_character_arcs_figure(character_scores),
        figures.build_profile_figure(character_scores, character_scores.compute_profile()),
    ):
        svg = export_figure(figure, ".svg").decode()
        assert "Edmund" in svg
        assert "pronouns" in svg


def test_a_play_has_its_speakers_and_their_own_lines():
    lines = [("Ada", "Bertram is my joy and my delight."), ("Cole", "Ada, it is a foul murder.")]
    speeches = "".join(
        f"<sp><speaker>{speaker}.</speaker><p>{line}</p></sp>" for speaker, line in lines
    )
    tei = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{speeches * 6}</body></text></TEI>'
    book = read_book(File("play.xml", tei.encode()))
    table = score_characters(compute_arc(book, EN), find_cast(book, EN)).to_table()
    assert (table["name"], table["speeches"]) == (["Ada", "Cole"], [6, 6])
    assert table["score"][0] > 0 > table["score"][1]


def read_play(people, speeches):
    """`people` maps an id to its listed name, and `speeches` has (who, label) pairs."""
    listed = "".join(
        f'<person xml:id="{key}"><persName>{name}</persName></person>'
        for key, name in people.items()
    )
    body = "".join(
        f'<sp who="{who}"><speaker>{label}</speaker><p>The river is high and I am glad.</p></sp>'
        for who, label in speeches * 3
    )
    tei = (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><listPerson>{listed}</listPerson>'
        f"</teiHeader><text><body>{body}</body></text></TEI>"
    )
    return read_book(File("play.xml", tei.encode()))


def count_speeches(book, *edits):
    cast = find_cast(book, EN, edits)
    assert not cast.edit_errors
    return {character.name: len(character.spans) for character in cast.characters}


@pytest.mark.parametrize(
    ("people", "labels", "expected"),
    [
        ({"a": "servants", "b": "servants"}, ["DOCTOR", "MAID"], ["Doctor", "Maid"]),
        ({"a": "Son_Fer", "b": "Maud_Fer"}, ["Ferrand.", "Maud."], ["Ferrand", "Maud"]),
        ({"a": "Prince Hamlet", "b": "der Graf"}, ["Ham.", "DER GRAF"], ["Hamlet", "der Graf"]),
        ({"a": "Ada", "b": "Cole"}, ["", ""], ["Ada", "Cole"]),
        ({}, ["Servant", "SERVANT"], ["Servant (1)", "Servant (2)"]),
        ({"a": "Tom", "b": "Ned"}, ["Boy", "Boy"], ["Boy (Tom)", "Boy (Ned)"]),
    ],
)
def test_speakers_are_distinguished_by_id_and_named_by_label(people, labels, expected):
    book = read_play(people, list(zip(["#a", "#b"], labels, strict=True)))
    assert count_speeches(book) == dict.fromkeys(expected, 3)


def test_joint_speech_counts_for_each_speaker_and_listed_names_still_work_in_edits():
    book = read_play(
        {"a": "Son_Fer", "b": "Widow_Fer", "c": "Orrin_Fer"},
        [("#a", "Ferrand"), ("#b", "Maud"), ("#c", "Orrin"), ("#a #b", "Both")],
    )
    assert count_speeches(book) == {"Ferrand": 6, "Maud": 6, "Orrin": 3}
    edits = (
        CastEdit("merge", ("Son_Fer", "Widow_Fer")),
        CastEdit("remove", ("Son_Fer, Widow_Fer", "Orrin_Fer")),
    )
    assert count_speeches(book, *edits) == {"Ferrand": 9}
    assert find_cast(book, EN, edits).resolve_names(["Widow_Fer", "Orrin_Fer"]) == ["Ferrand"]


def test_command_applies_saved_edits_and_option_edits(cli, tmp_path):
    book, saved = tmp_path / "book.txt", tmp_path / "work.sentiart"
    book.write_text(ENGLISH_TEXT * 4)
    edits = (CastEdit("merge", ("Nan", "Harriet")),)
    saved.write_bytes(serialize_analysis(Analysis((File.open(book),), cast_edits=edits)))
    status, out, notes = cli("characters", book, "--cast", saved, "--add", "Nan, creature")
    first = next(csv.DictReader(io.StringIO(out)))
    assert (status, first["name"], first["mentions"]) == (0, "Nan", "24")
    assert "Pronouns are not followed" in notes
    assert cli("characters", book, "--remove", "Zed")[:2] == (1, "")


def test_text_without_characters_is_rejected(cli, tmp_path):
    (tmp_path / "rain.txt").write_text("The rain fell on the roof and the river was high. " * 20)
    status, _, notes = cli("characters", tmp_path / "rain.txt")
    assert (status, notes.split(";")[0]) == (1, "No character was found in this text")
