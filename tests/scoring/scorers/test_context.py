import subprocess
import sys
from copy import copy

import numpy as np
import pytest

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import get_language
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.annotation import annotate_book
from sentiart_core.scoring.arc import compute_arc
from sentiart_core.scoring.explanation import count_unknown_words, pushes
from sentiart_core.scoring.labels.label_lists import LabelList
from sentiart_core.scoring.scorers import context
from sentiart_core.scoring.scorers.context import CONTEXT_WEIGHTS_DIRECTORY, score_final_sentences
from sentiart_core.scoring.scorers.context_network import (
    ContextNetwork,
    compute_neighbour_means,
    load_weights,
)
from sentiart_core.scoring.scorers.encoder import REFERENCE_SENTENCES_PATH
from sentiart_core.scoring.scorers.registry import SCORERS
from sentiart_core.scoring.scorers.sentences import compute_sentence_bounds
from sentiart_core.scoring.segments import compute_segment_means
from sentiart_core.scoring.settings import Settings
from sentiart_core.spaces.catalog import open_space

pytestmark = pytest.mark.spaces

CONTEXT_SETTINGS = Settings(scorer="context")
SEA_LABELS = LabelList("sea", ("sea", "ship", "sail"), ("field", "road", "forest"))


def compute_context_arc(text, language="en", **changes):
    return compute_arc(Book(text), CONTEXT_SETTINGS.copy_with(language=language, **changes))


@pytest.mark.parametrize(
    ("language", "labels", "higher", "lower"),
    [
        ("en", "aap", "The dinner was good.", "The dinner was not good at all."),
        ("en", "aap", "She wasn't afraid.", "She was afraid."),
        ("de", "aap", "Sie war sehr glücklich.", "Sie war gar nicht glücklich."),
        ("en", "fear", "He trembled at the noise.", "He shouted angrily at the boy."),
        ("de", "sadness", "Sie weinte am Grab.", "Sie schlug wütend auf den Tisch."),
        ("en", SEA_LABELS, "The boat left the harbour.", "The cart left the farm."),
        ("en", LabelList("one pole", ("eat", "bread")), "We had our supper.", "We had a quarrel."),
        ("en", LabelList("rare", ("stoked",), ("bummed",)), "She was glad.", "She was sad."),
    ],
)
def test_sentences_are_ranked_by_meaning(language, labels, higher, lower):
    high, low = (
        compute_context_arc(text, language, labels=labels).score[0] for text in (higher, lower)
    )
    assert high > low + 0.5


def test_z_scores_are_independent_of_distant_paragraphs():
    reference_text = "\n\n".join(REFERENCE_SENTENCES_PATH.read_text("utf-8").splitlines()[2:])
    arc = compute_context_arc(reference_text, by="paragraph")
    scores = arc.score
    own_scores = compute_segment_means(arc.scores.unblended, arc.weight, arc.bounds)
    assert (own_scores.mean(), own_scores.std()) == pytest.approx((0, 1), abs=0.25)
    extended_scores = compute_context_arc(
        reference_text + "\n\nAll was misery and death." * 300, by="paragraph"
    ).score
    assert extended_scores[: len(scores) - 4] == pytest.approx(scores[:-4], abs=0.01)


def test_word_contributions_sum_to_segment_score(english_book):
    arc = compute_arc(english_book, CONTEXT_SETTINGS)
    assert sum(word.push for word in pushes(arc, 3)) == pytest.approx(arc.score[3], abs=1e-5)
    arc = compute_context_arc("In the morning she found the murdered man beside the door.")
    assert pushes(arc, 0)[-1].word == "murdered"


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "At noon {} went home and wept."), ("de", "Am Abend ging {} heim und weinte.")],
)
def test_score_is_independent_of_name(language, text):
    scores = [
        compute_context_arc(text.format(name), language, names=(name,)).score
        for name in ("Rose", "Gram")
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_unknown_and_excluded_words_have_no_value():
    arc = compute_context_arc(
        "The murder was xqzzyv.\n\nXqzzyv xqzzyv.", by="paragraph", exclude=("murder",)
    )
    assert np.isnan(arc.scores.value).tolist() == [False, True, False, True, True, True]
    assert arc.score[0] == pytest.approx(
        compute_context_arc("The feast was xqzzyv.", exclude="feast").score[0]
    )
    assert np.isnan(arc.score[1])
    assert count_unknown_words(arc)["xqzzyv"] == 2


def test_unknown_labels_are_reported():
    arc = compute_context_arc(
        "It was a good day.", labels=LabelList("mine", ("good", "xqzzyv"), ("bad",))
    )
    assert "left out: xqzzyv" in arc.notes[0]
    with pytest.raises(SentiArtError, match="none of the negative labels"):
        compute_context_arc("It was a good day.", labels=LabelList("mine", ("good",), ("xqzzyv",)))


def test_unsupported_language_raises_error():
    with pytest.raises(SentiArtError, match="Portuguese and Spanish, not Dutch"):
        compute_context_arc("De nacht was donker.", "nl")


def test_encodings_are_cached_across_labels_and_segments(english_book, monkeypatch):
    book = Book(english_book.text)
    compute_arc(book, CONTEXT_SETTINGS)
    monkeypatch.setattr(
        ContextNetwork, "encode_tokens", lambda *_: pytest.fail("The book was read again.")
    )
    assert len(compute_arc(book, CONTEXT_SETTINGS.copy_with(labels="fear", segments=7))) == 7


def test_scorer_does_not_import_torch_spacy_scipy_or_pandas():
    script = (
        "import sys, sentiart_core as s;"
        "s.compute_arc(s.Book('It was not good.'), s.Settings('en', scorer='context'));"
        "assert not {'torch', 'spacy', 'scipy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_pronoun_swap_changes_no_score():
    he, she = (
        compute_context_arc(text, by="sentence").score
        for text in (
            "He told him that his hopes were gone. He blamed himself.",
            "She told her that her hopes were gone. She blamed herself.",
        )
    )
    assert he == pytest.approx(she, abs=1e-6)


def test_neighbours_change_a_score_but_not_its_own_value():
    arcs = [
        compute_context_arc(f"{neighbour} They went into the house. {neighbour}", by="sentence")
        for neighbour in ("All was joy and delight.", "All was grief and horror.")
    ]
    assert arcs[0].score[1] > arcs[1].score[1] + 0.3
    own_values = [arc.scores.unblended[5:10] for arc in arcs]
    assert own_values[0] == pytest.approx(own_values[1], abs=1e-4)


def test_context_keeps_the_scale_that_the_confidence_band_assumes():
    rng = np.random.default_rng(0)
    sentences = rng.choice(REFERENCE_SENTENCES_PATH.read_text("utf-8").splitlines()[2:], 3000)
    arc = compute_context_arc(" ".join(sentences))
    own_scores = compute_segment_means(arc.scores.unblended, arc.weight, arc.bounds)
    assert np.polyfit(own_scores, arc.score, 1)[0] == pytest.approx(1, abs=0.2)


def test_neighbour_means_skip_unscored_rows():
    rows, is_scored = np.array([[1.0], [0.0], [3.0], [7.0]]), np.array([True, False, True, True])
    assert compute_neighbour_means(rows, is_scored, 1)[:, 0].tolist() == [1, 2, 7, 3]
    assert compute_neighbour_means(rows, is_scored, 2)[:, 0] == pytest.approx([3, 11 / 3, 4, 3])


def test_final_sentences_score_as_in_the_whole_book(english_book):
    arc = compute_arc(english_book, CONTEXT_SETTINGS)
    bounds = compute_sentence_bounds(arc.annotated_text.tokens)
    values = score_final_sentences(arc.annotated_text, arc.space, bounds[-21] + 1)
    assert not values[: bounds[-21]].any() and values[bounds[-21]] != 0
    expected = compute_segment_means(arc.scores.value, arc.weight, bounds)[-15:]
    assert values[bounds[-16:-1]] == pytest.approx(expected, abs=1e-3)


def test_every_supported_language_has_weights():
    expected = {get_language(code).default_space for code in SCORERS["context"].language_codes}
    assert {path.stem for path in CONTEXT_WEIGHTS_DIRECTORY.glob("*.npz")} == expected


def test_romance_network_is_independent_of_the_coordinates_of_its_space(monkeypatch):
    space = open_space("it_core_news_md")
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(300, 300)))[0]
    rotated_space = copy(space)
    rotated_space.get_vectors = lambda rows: space.get_vectors(rows) @ rotation.astype(np.float32)
    weights = load_weights(CONTEXT_WEIGHTS_DIRECTORY / "it_combined.npz")
    book = Book("Erano tutti molto felici.\n\nNon erano affatto felici.\n\nMorì tra i tormenti.")
    annotated_text, _ = annotate_book(book, Settings(space=space.name))
    scores = []
    for network in (ContextNetwork(weights, space), ContextNetwork(weights, rotated_space)):
        monkeypatch.setattr(context, "find_network", lambda _, network=network: network)
        scores.append(score_final_sentences(annotated_text, space, 0)[[0, 4, 8]])
    assert scores[0] == pytest.approx(scores[1], abs=0.02)
    assert scores[0][0] > scores[0][1] + 0.5 and scores[0][2] < -0.5
