import numpy as np
import pytest

from sentiart_core import Book, Settings, compute_arc
from sentiart_core.analysis.arc import build_methods_paragraph, list_references

pytestmark = pytest.mark.spaces


def build_book(*word_counts):
    """One paragraph per (speech, narration) pair of word counts, which are multiples of 5."""
    return Book(
        "\n\n".join(
            f"“{'What a lovely, charming day. ' * (speech // 5)}” "
            + "The cart passed the gate. " * (narration // 5)
            for speech, narration in word_counts
        )
    )


def test_segment_with_little_speech_is_a_gap_and_does_not_move_the_curve():
    book = build_book((5, 95), (10, 90), (45, 955), (50, 950), (100, 5))
    speech, narration = (
        compute_arc(book, Settings("en", by="paragraph", window=3, discourse=name))
        for name in ("speech", "narration")
    )
    assert np.isnan(speech.score).tolist() == [True, False, True, False, False]
    assert np.isnan(narration.score).tolist() == [False, False, False, False, True]
    assert speech.smoothed[1] == pytest.approx(speech.score[1])


def test_arc_without_a_score_names_the_cause():
    arc = compute_arc(build_book((5, 95)), Settings("en", segments=1, discourse="speech"))
    assert arc.notes == ("No segment has enough direct speech for a score; choose fewer segments.",)


def test_methods_describe_each_further_curve(english_book):
    changes = [
        {},
        {"discourse": "speech"},
        {"discourse": "narration"},
        {"labels": "fear"},
        {"scorer": "context"},
    ]
    arc, *others = (compute_arc(english_book, Settings(**change)) for change in changes)
    added = build_methods_paragraph(arc, others=others).removeprefix(build_methods_paragraph(arc))
    for expected in ("inside or outside direct speech", "labels for fear", "scored in context"):
        assert expected in added
    (reference,) = set(list_references(arc, others)) - set(list_references(arc))
    assert reference.startswith("Reimers")
