import numpy as np
import pytest
import spacy

from sentiart_core import SentiArtError
from sentiart_core.analysis.arc import build_methods_paragraph
from sentiart_core.figures import arc_figure
from sentiart_core.languages import get_language
from sentiart_core.parsing import Book, File
from sentiart_core.scoring import LabelList, Settings, annotate_book, compute_arc, score_words
from sentiart_core.spaces import (
    find_catalog_entry,
    import_space,
    install_pipeline,
    list_installed_names,
    list_offered_entries,
    open_space,
    subwords,
)
from sentiart_core.spaces.embedding_download import EMBEDDING_ENV_VAR
from tests.spaces.samples import write_embedding

DANISH_TEXT = (
    "Det var en glæde og en kærlighed, at NAME kom til huset, og han sagde det ikke til hende. " * 9
    + "Det var en sorg og en smerte, at NAME kom til huset, og han sagde det ikke til hende. " * 9
)


@pytest.fixture(autouse=True)
def embedding_directory(tmp_path, monkeypatch):
    monkeypatch.setenv(EMBEDDING_ENV_VAR, str(write_embedding(tmp_path / "embedding")))
    return tmp_path / "embedding"


@pytest.fixture(scope="module")
def shared_data_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture
def danish_space(shared_data_directory, monkeypatch):
    monkeypatch.setenv("SENTIART_HOME", str(shared_data_directory))
    return open_space("da_multilingual")


@pytest.fixture
def pruned_pipeline(tmp_path, isolated_data_directory):
    """A Spanish pipeline in which odiaba has the row of amaba, and deshonra that of honra."""
    nlp = spacy.blank("es")
    nlp.meta.update(name="core_news_md", version="3.8.0", license="GPL")
    valences = {"amaba": 1, "honra": 1, "leal": 1, "desleal": -1, "odiar": -1, "casa": 0}
    noise = np.random.default_rng(0).normal(0, 0.2, (len(valences), 4))
    for (word, valence), row in zip(valences.items(), noise, strict=True):
        nlp.vocab.set_vector(word, np.array([valence, *row], "float32"))
    for word, owner in (("odiaba", "amaba"), ("deshonra", "honra"), ("Casa", "honra")):
        nlp.vocab.vectors.add(nlp.vocab.strings.add(word), row=nlp.vocab.vectors.find(key=owner))
    nlp.to_disk(tmp_path / "pipeline")
    install_pipeline("es_core_news_md", tmp_path / "pipeline")


def test_word_vector_is_the_normalized_sum_of_its_pieces(tmp_path, monkeypatch):
    pieces = ["[UNK]", "▁", "▁sorg", "fuld", "s", "o", "r", "g"]
    vectors = np.array([[9, 9], [1, 1], [3, 0], [0, 4], *[[1, 1]] * 4], np.float16)
    subwords.SubwordEmbedding.write_files(tmp_path / "model", pieces, [-5.0] * 8, vectors)
    embedding = subwords.SubwordEmbedding(tmp_path / "model")
    words = ["Sorg", "sorgfuld", "sorgж", "grrso"]
    expected = [[1, 0], [0.6, 0.8], [0, 0], [0, 0]]
    np.testing.assert_allclose(embedding.embed_words(words), expected, atol=1e-6)
    monkeypatch.setattr(subwords, "_MAX_WORDS_FOR_PARTIAL_TOKENIZER", 0)
    np.testing.assert_allclose(embedding.embed_words(words), expected, atol=1e-6)


def test_installed_pruned_space_is_upgraded_and_still_opens(pruned_pipeline):
    labels = LabelList("valence", ("leal",), ("desleal",))
    words = ["amaba", "odiaba", "honra", "deshonra"]
    scores, notes = score_words(words, Settings("es", labels=labels))
    assert notes == ("Scored as Spanish with es_combined 1.0.",)
    assert scores[0] > scores[1] + 0.5 and scores[2] > scores[3] + 0.5
    pruned_scores, _ = score_words(words, Settings("es", "es_core_news_md", labels))
    assert (pruned_scores[0], pruned_scores[2]) == (pruned_scores[1], pruned_scores[3])


def test_only_case_variants_share_a_combined_vector(pruned_pipeline):
    space = open_space("es_combined")
    assert (space.info.words, space.info.vectors) == (9, 8)
    assert len(set(space.find_rows(["casa", "Casa"]))) == 1


def test_language_without_labels_gets_an_arc_that_states_the_borrowing(danish_space):
    arc = compute_arc(Book(DANISH_TEXT.replace("NAME", "manden")), Settings(segments=2))
    assert arc.space is danish_space and arc.score[0] > arc.score[1] + 0.5
    assert "labels borrowed from English" in arc_figure(arc).layout.title.subtitle.text
    assert "no labels in Danish, so its English labels were" in build_methods_paragraph(arc)


def test_custom_labels_are_not_reported_as_borrowed(danish_space):
    labels = LabelList("mine", ("glæde",), ("sorg",))
    arc = compute_arc(Book(DANISH_TEXT), Settings(labels=labels))
    assert "borrowed" not in arc.description + build_methods_paragraph(arc)


@pytest.mark.parametrize("template", ["at NAME kom", "og. NAME kom"])
def test_renaming_a_character_moves_no_score(danish_space, template):
    text = DANISH_TEXT.replace("at NAME kom", template)
    joyful, fearful = (
        compute_arc(Book(text.replace("NAME", name)), Settings(segments=2)).score
        for name in ("Lykke", "Frygt")
    )
    np.testing.assert_array_equal(joyful, fearful)


def test_stop_words_are_filtered_unless_evaluative(danish_space):
    annotated_text, _ = annotate_book(Book("og at det var god sorg"), Settings("da"))
    assert annotated_text.is_content.tolist() == [False] * 4 + [True] * 2


def test_lemmas_come_from_the_dictionary(danish_space):
    annotated_text, _ = annotate_book(Book("sorgen glæden"), Settings("da"))
    assert annotated_text.forms.lemmas == ["sorg", "glæde"]


def test_unlisted_word_is_composed_from_subwords(danish_space):
    words = ["kærlighedfuldfuld", "smertefuldfuld", "жж"]
    assert (danish_space.find_ranks(words) == -1).all()
    scores, _ = score_words(words, Settings("da"))
    assert scores[0] > 0 > scores[1] and np.isnan(scores[2])


def test_borrowed_labels_are_rejected_in_an_imported_space(isolated_data_directory):
    name = import_space(File("da.vec", b"love 1 0\npain 0 1\nsorg 1 1"), "da").name
    with pytest.raises(SentiArtError, match="choose the space da_multilingual"):
        score_words(["sorg"], Settings("da", name))


def test_language_without_a_word_list_uses_the_embeddings_words(isolated_data_directory):
    scores, _ = score_words(["love", "pain"], Settings("haw"))
    assert scores[0] > 0 > scores[1]


def test_incomplete_embedding_installs_nothing(embedding_directory, isolated_data_directory):
    (embedding_directory / "model.safetensors").write_bytes(b"truncated")
    with pytest.raises(SentiArtError, match="no complete copy"):
        open_space("pl_multilingual")
    assert list_installed_names() == []


def test_pruned_english_space_is_not_offered_but_can_be_named():
    assert [entry.name for entry in list_offered_entries("en")] == ["en_core_web_lg"]
    assert find_catalog_entry("en_core_web_md").language == "en"


def test_portuguese_has_its_own_labels():
    assert not Settings().borrows_labels(get_language("pt"))
