import math

import numpy as np
import pytest

from sentiart_core.analysis.characters.cast import find_cast
from sentiart_core.analysis.characters.coreference import CoreferenceEvidence
from sentiart_core.analysis.characters.edits import CastEdit
from sentiart_core.analysis.characters.mentions import Alias
from sentiart_core.nlp import tokenize_book
from sentiart_core.parsing.book import Book
from sentiart_core.scoring.settings import Settings

pytestmark = pytest.mark.spaces

EN = Settings(language="en")
FILLER = "the rain fell on the roof of the old mill and the river was high all that night."
FIRST_PERSON = [
    "I went down to the river, and I waited there until it was dark.",
    '"Watson is late. Sit, Watson," said Holmes, and he frowned.',
    '"I was kept," I said.',
]


def build_book(paragraphs):
    return Book("\n\n".join([*paragraphs, f"Then {FILLER}", f"Still {FILLER}"] * 8))


def find_rows(paragraphs, *edits):
    return {frozenset(c.aliases) for c in find_cast(build_book(paragraphs), EN, edits).characters}


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        pytest.param(
            ['Will stands by the door. Orrin turns to Will. "It will rain," says Orrin.'],
            [{"Will"}, {"Orrin"}],
            id="name that is a function word",
        ),
        pytest.param(
            ['"Dig a Very Deep Ditch," said Orrin. The Very Deep Ditch seemed deeper to him.'],
            [{"Orrin"}],
            id="capitalized thing",
        ),
        pytest.param(
            ['"Come in," said Aiko Tanabe. Then Tanabe Aiko smiled.'],
            [{"Aiko Tanabe", "Tanabe Aiko"}],
            id="surname first",
        ),
        pytest.param(
            ['"Come here, Dodo," said Mr. Lowe.', '"No," said Harriet, and she left.'],
            [{"Harriet", "Dodo"}, {"Mr. Lowe"}],
            id="nickname to which she answers",
        ),
        pytest.param(
            ['"Sit, Miss Thorne," said Mr. Lowe.', '"No," said Harriet, and she left.'],
            [{"Harriet", "Miss Thorne"}, {"Mr. Lowe"}],
            id="surname to which she answers",
        ),
        pytest.param(
            [
                "There lived Mr. and Mrs. Churchill.",
                '"Good day," said Mr. Churchill.',
                "Then Frank Churchill rode to town. There Frank sold his horse.",
            ],
            [{"Mr. Churchill"}, {"Mrs. Churchill"}, {"Frank Churchill", "Frank"}],
            id="father and son",
        ),
        pytest.param(
            [
                "There sat the Miss Bennets, and Miss Bennet sang.",
                '"No," said Miss Lydia Bennet. Then Lydia danced. "Oh," said Mrs. Bennet.',
            ],
            [{"Miss Bennet"}, {"Miss Lydia Bennet", "Lydia"}, {"Mrs. Bennet"}],
            id="sisters and mother",
        ),
        pytest.param(
            ['"No," said Eliza to Elizabeth.', '"Yes, Eliza," said Elizabeth.'],
            [{"Eliza"}, {"Elizabeth"}],
            id="similar names in one sentence",
        ),
        pytest.param(
            ['"It is late," said Mary. She sat down.', '"Yes," said Martha. Then Mary left.'],
            [{"Mary"}, {"Martha"}],
            id="similar names in the narration",
        ),
    ],
)
def test_aliases_are_grouped_by_person(paragraphs, expected):
    assert find_rows(paragraphs) == set(map(frozenset, expected))


def test_modal_verb_at_sentence_start_is_not_a_mention():
    book = build_book(['"Will you come?" said Will. Then Will left.'])
    assert find_cast(book, EN).characters[0].aliases == {"Will": 16}


def test_narrator_has_the_first_person_outside_speech_and_a_suggested_name():
    book = build_book(FIRST_PERSON)
    cast = find_cast(book, EN)
    assert cast.characters[0].aliases == {"Narrator (I)": 24}
    assert cast.narrator_candidate == "Watson"
    merged = find_cast(book, EN, [CastEdit("merge", ("Watson", "Narrator"))])
    assert merged.characters[0].aliases == {"Watson": 16, "Narrator (I)": 24}
    assert (merged.narrator, merged.narrator_candidate) == ("Watson", "")


def test_first_person_in_speech_is_not_a_narrator():
    assert not find_cast(build_book(['"I think I am late, I fear," said Holmes.']), EN).narrator


def test_saved_edit_that_adds_the_pronoun_replaces_the_narrator():
    cast = find_cast(build_book(FIRST_PERSON), EN, [CastEdit("add", ("Watson", "I"))])
    assert [c.aliases for c in cast.characters] == [{"Watson": 16, "I": 32}, {"Holmes": 8}]


def test_log_ratio_is_that_of_two_binomial_models():
    tokens = tokenize_book(Book("Ann met Bea. Ann left. Bea sat. Ann ran. Bea ate."))
    ann, bea = (Alias("", "", (), [(i, i + 1) for i in s]) for s in ([0, 3, 7], [2, 5, 9]))
    evidence = CoreferenceEvidence([ann, bea], tokens, np.zeros(len(tokens), bool))
    expected = math.log((0.04 * 0.96**2) / (0.2 * 0.8**2))
    assert evidence.compute_log_ratio([ann], [bea]) == pytest.approx(expected)
