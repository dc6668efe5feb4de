"""Rebuild assets/demo/space_subset.npz: `python -m training.space_subset`.

Run it after a change to the English demo story, the English AAP labels or the look-up of words.
The vectors are from spaCy's en_core_web_lg (MIT licence, copyright ExplosionAI GmbH).
"""

from unittest.mock import patch

from sentiart_core.scoring import FILTERS, Settings, compute_arc
from sentiart_core.spaces import open_space
from sentiart_core.spaces.subset import SUBSET_PATH, SpaceSubset
from sentiart_core.workspace import load_demo_books

if __name__ == "__main__":
    space, book = open_space("en_core_web_lg"), load_demo_books()["demo-en"].book
    with patch.object(space.vocabulary, "find_ranks", wraps=space.vocabulary.find_ranks) as spy:
        for word_filter in FILTERS:
            compute_arc(book, Settings(filter=word_filter))
    words = {word for call in spy.call_args_list for word in call.args[0]}
    SpaceSubset.write_file(SUBSET_PATH, space, words, book.text, str(Settings().labels))
    print(f"{SUBSET_PATH}: {len(words):,} words, {SUBSET_PATH.stat().st_size:,} bytes")
