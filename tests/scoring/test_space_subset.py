"""If a test here fails after a change to the demo or the labels, run training/space_subset.py."""

import numpy as np
import pytest

from sentiart_core import SentiArtError
from sentiart_core.parsing import Book
from sentiart_core.scoring import FILTERS, INDICES, Settings, compute_arc, resolve_label_list
from sentiart_core.scoring.annotation import detect_book_language
from sentiart_core.scoring.space_subset import enable_space_subset, find_space_subset
from sentiart_core.spaces import load_space_subset, open_space

pytestmark = pytest.mark.usefixtures("isolated_data_directory")


@pytest.fixture
def demo_book(english_book):
    return Book(english_book.text)


@pytest.mark.spaces
def test_demo_arcs_equal_those_of_the_full_space(demo_book, tmp_path, monkeypatch):
    variants = [Settings(filter=name, index=index) for name in FILTERS for index in INDICES]
    variants += [Settings(discourse="speech"), Settings(exclude=("rain",), by="paragraph")]
    assert enable_space_subset(demo_book, Settings()) is None  # the full space is installed
    expected_arcs = [compute_arc(demo_book, settings) for settings in variants]
    monkeypatch.setenv("SENTIART_HOME", str(tmp_path))
    subset = enable_space_subset(demo_book, Settings())
    for settings, expected in zip(variants, expected_arcs, strict=True):
        arc = compute_arc(demo_book, settings)
        assert arc.space is subset is not expected.space
        np.testing.assert_array_equal(arc.scores.value, expected.scores.value)
        np.testing.assert_equal(arc.table(raw=True), expected.table(raw=True))
        np.testing.assert_equal(arc.band, expected.band)
        assert (arc.description, arc.notes) == (expected.description, expected.notes)
        assert arc.annotated_text.forms.lemmas == expected.annotated_text.forms.lemmas


@pytest.mark.spaces
def test_subset_has_the_metadata_of_the_full_space():
    assert load_space_subset().info == open_space("en_core_web_lg").info


def test_subset_is_unused_until_it_is_enabled_for_the_book(demo_book):
    assert find_space_subset(demo_book, Settings()) is None
    assert enable_space_subset(demo_book, Settings()) is load_space_subset()
    assert find_space_subset(demo_book, Settings()) is load_space_subset()


def test_subset_applies_to_no_other_text(demo_book):
    for text in (demo_book.text[:5000], demo_book.text + " The end."):
        assert enable_space_subset(Book(text), Settings()) is None


def test_subset_applies_to_no_other_labels_space_or_scorer(demo_book):
    assert enable_space_subset(demo_book, Settings())
    for changes in (
        {"labels": "fear"},
        {"labels": resolve_label_list("aap", detect_book_language(demo_book))},
        {"space": "en_core_web_md"},
        {"language": "de"},
        {"scorer": "context"},
    ):
        assert find_space_subset(demo_book, Settings(**changes)) is None


def test_unlisted_word_is_an_error_and_not_an_unknown_word():
    with pytest.raises(SentiArtError, match="needs the vector space en_core_web_lg"):
        load_space_subset().find_rows(["rain", "submarine"])
