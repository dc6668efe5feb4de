import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.util import fix_random_seed

from sentiart_core.spaces.tagging import load_word_tagger


def test_tokens_of_one_doc_are_encoded_as_if_each_were_alone(tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    nlp.initialize()
    rng = np.random.default_rng(0)
    for layer in nlp.get_pipe("tok2vec").model.walk():  # with biases, padding does not stay zero
        if layer.has_param("b"):
            layer.set_param("b", rng.normal(size=layer.get_param("b").shape).astype("float32"))
    nlp.to_disk(tmp_path)
    words = "the rain fell on her garden all night".split()
    expected = np.vstack([nlp(Doc(nlp.vocab, words=[word])).tensor for word in words])
    assert not np.allclose(nlp(Doc(nlp.vocab, words=words)).tensor, expected, atol=1e-3)
    tagger = load_word_tagger(tmp_path)
    np.testing.assert_allclose(tagger(Doc(tagger.vocab, words=words)).tensor, expected, atol=1e-3)
