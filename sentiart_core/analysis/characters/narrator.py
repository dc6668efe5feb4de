"""Detection of a first-person narrator, and of the name by which others address them."""

import numpy as np

from sentiart_core.analysis.characters.coreference import CoreferenceEvidence
from sentiart_core.analysis.characters.mention_context import MentionContext
from sentiart_core.analysis.characters.mentions import Alias, AliasGroup, count_mentions

_MIN_NARRATOR_MENTIONS = 5
_MIN_FIRST_PERSON_RATE = 0.007
"""Per token of narration. An author's asides and quoted letters stay below it."""
_MIN_FIRST_PERSON_RATIO, _MIN_FIRST_PERSON_RATIO_UNMARKED = 0.25, 0.4
"""Relative to third-person pronouns. The second applies where dialogue may be unmarked."""
_MIN_MARKED_SPEECH_RATIO = 0.045
_MIN_REPLIES, _MIN_REPLY_FRACTION = 3, 0.4


def find_narrator(context: MentionContext, is_speech: np.ndarray) -> Alias | None:
    """Return an alias for each "I" outside direct speech, or None for a third-person narrative."""
    tokens, language = context.annotated_text.tokens, context.annotated_text.language
    is_pronoun = np.array(
        [word.lower().partition("'")[0] in language.first_person for word in tokens.types], bool
    )
    indices = np.flatnonzero(is_pronoun.take(tokens.type) & ~is_speech)
    third_person = context.match_words(language.he | language.she) & ~is_speech
    marks_speech = is_speech.mean() >= _MIN_MARKED_SPEECH_RATIO
    min_ratio = _MIN_FIRST_PERSON_RATIO if marks_speech else _MIN_FIRST_PERSON_RATIO_UNMARKED
    if len(indices) < max(
        _MIN_NARRATOR_MENTIONS,
        _MIN_FIRST_PERSON_RATE * np.count_nonzero(~is_speech),
        min_ratio * np.count_nonzero(third_person),
    ):
        return None
    return Alias(
        "Narrator (I)",
        "",
        (),
        [(index, index + 1) for index in indices.tolist()],
        speaking_tokens=set(indices[context.is_speaker(indices, indices)].tolist()),
        synonyms=("Narrator",),
    )


def find_narrator_name(people: list[AliasGroup], evidence: CoreferenceEvidence) -> Alias | None:
    """Return the main alias of the person who is seldom narrated and for whom "I" answers most."""
    replies = {}
    for group in people:
        count, total = evidence.count_replies(group, evidence.narrator)
        is_answered = count >= max(_MIN_REPLIES, total * _MIN_REPLY_FRACTION)
        if is_answered and evidence.count_narrated(group) * 3 < count_mentions(group):
            replies[group[0]] = count
    return max(replies, key=replies.__getitem__, default=None)
