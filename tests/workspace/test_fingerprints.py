import json
from dataclasses import replace

import pytest

from sentiart_core import Book, File, LabelList, SentiArtError, Settings
from sentiart_core.analysis.endings.sections import Sections
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import (
    read_analysis,
    read_saved_file,
    serialize_analysis,
    serialize_settings,
)
from sentiart_core.workspace.fingerprints import list_change_notes

FILES = (File("a.txt", b"A story"),)


def read_record(record):
    return read_saved_file(File("s.json", json.dumps(record).encode()))


def read_format_1(**settings):
    return read_record({"format": 1, "sentiart": "0.1.1", "settings": settings})


def list_changes(analysis, book=None):
    return [note.split(" changed since")[0] for note in list_change_notes(analysis, book)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, []),
        ({"language": "en"}, []),
        ({"language": "de", "labels": "ekman"}, []),
        ({"language": "es", "space": "es_core_news_md"}, []),
        ({"language": "en", "labels": {"name": "fear", "positive": ["a"], "negative": []}}, []),
        ({"language": "de", "labels": "fear"}, ["The label list Fear has"]),
        ({"labels": "arousal"}, ["The label list Arousal has"]),
        *(
            ({"language": code}, ["The default vector space has"])
            for code in ("es", "fr", "it", "nl")
        ),
    ],
)
def test_format_1_is_compared_with_the_release_that_wrote_it(settings, expected):
    assert list_changes(read_format_1(**settings)) == expected


def test_lists_in_page_choices_are_compared():
    analysis = replace(read_format_1(language="en"), files=FILES)
    assert list_changes(analysis) == ["The ending model has"]
    assert list_changes(replace(analysis, overlay_labels=("joy", "ekman", "anger", "gone"))) == [
        "The label list Anger, the label list Joy and the ending model have"
    ]
    assert "Trust" in list_changes(replace(analysis, ending_sections=Sections(7, 2)))[0]


@pytest.mark.parametrize("language", [None, "en", "es", "da", "xx"])
@pytest.mark.parametrize("scorer", ["words", "context", "encoder"])
@pytest.mark.parametrize("labels", ["fear", LabelList("own", ("city",))])
def test_a_new_file_has_no_note(language, scorer, labels):
    saved = Analysis(FILES, settings=Settings(language, labels=labels, scorer=scorer))
    analysis = read_analysis(File("x.sentiart", serialize_analysis(saved)))
    assert analysis.saved_fingerprints
    assert list_change_notes(analysis) == list_change_notes(analysis, Book("zzz")) == ()


@pytest.mark.parametrize(
    ("scorer", "key", "expected"),
    [
        ("words", "labels:aap", "The label list AAP has"),
        ("words", "default_space:", "The default vector space has"),
        ("context", "scorer:context", "The model of the scorer “context” has"),
    ],
)
def test_a_change_is_noted_only_for_its_language(scorer, key, expected, english_book, german_book):
    record = json.loads(serialize_settings(Settings(scorer=scorer)))
    record["fingerprints"]["de"][key] = "earlier"
    analysis = read_record(record)
    assert list_changes(analysis, german_book) == [expected]
    assert list_changes(analysis, english_book) == list_changes(analysis) == []


def test_another_encoder_is_noted_and_its_path_is_not_stored(monkeypatch):
    monkeypatch.setenv("SENTIART_ENCODER", "models/private")
    data = serialize_settings(Settings("en", scorer="encoder"))
    monkeypatch.delenv("SENTIART_ENCODER")
    assert b"private" not in data
    assert list_changes(read_record(json.loads(data))) == ["The model of the scorer “encoder” has"]


@pytest.mark.spaces
def test_another_version_of_a_space_is_noted():
    from sentiart_core.spaces import open_space

    space = open_space("en_core_web_lg")
    record = json.loads(serialize_settings(Settings("en", space.name)))
    record["fingerprints"]["en"][f"space:{space.name}"] += ".1"
    assert list_changes(read_record(record)) == ["The vector space en_core_web_lg has"]


@pytest.mark.parametrize("fingerprints", [None, [], {"en": 3}])
def test_malformed_fingerprints_are_reported_as_damage(fingerprints):
    with pytest.raises(SentiArtError, match="damaged"):
        read_record({"format": 2, "settings": {}, "fingerprints": fingerprints})
