"""The intermediate representation of every format: a list of `Block` paragraphs.

A block is either story text or has an `exclusion_reason`. Parsing deletes nothing, so that every
exclusion can be displayed and reverted.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from sentiart_core.errors import SentiArtError

MAX_WORDS = 5_000_000
MAX_CHARACTERS = 50_000_000
MAX_LINES = 1_500_000

BOILERPLATE = "Project Gutenberg’s header and licence"
CREDITS = "Transcribers’ credits and notes"
TITLE_PAGE = "Title page"
CONTENTS = "Contents list"
FRONT_MATTER = "Front matter"
BACK_MATTER = "Back matter"
NOTE = "Footnotes"
FIGURE = "Illustrations and captions"
PAGE_ARTIFACT = "Page numbers, running heads and catchwords"
HEADING = "Headings"
SPEAKER_LABEL = "Speaker labels"
STAGE_DIRECTION = "Stage directions"

INLINE_EXCLUSION = re.compile("\x01([^\x02]*)\x02([^\x03]*)\x03")
"""Matches an excluded span within a paragraph. Group 1 is the reason, group 2 the text."""
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0e-\x1f\u200b\u2060\ufeff]")
_SENTENCE_END = tuple(".!?…:\"'”’“‘»«›‹)]_*—–")


@dataclass(slots=True)
class Block:
    """A paragraph, a stanza or a heading."""

    text: str
    exclusion_reason: str = ""
    """Why the block is excluded from the story; empty for story text."""
    level: int = 0
    """The heading level given by the file's markup, from 1; otherwise 0."""
    blank_lines_before: int = 1
    indented: bool = False
    speaker: str = ""
    in_chapter: bool = False
    """Whether the markup places the block inside a chapter, regardless of the heading text."""
    marked_text: str = ""
    """The text including its `INLINE_EXCLUSION` spans; empty if it has none."""
    chapter: str = ""
    """The name of the chapter that starts here."""
    volume: int = 0
    """The number of the block's file, from 1, if there are several."""

    def set_text(self, marked_text: str) -> None:
        """Sets the block's text from `marked_text`, which may contain `INLINE_EXCLUSION` spans."""
        self.marked_text = marked_text if "\x01" in marked_text else ""
        self.text = (
            resolve_inline_exclusions(marked_text, lambda reason, words: "")
            if self.marked_text
            else marked_text
        )


@dataclass
class ParsedFile:
    blocks: list[Block]
    title: str = ""
    author: str = ""
    warnings: list[str] = field(default_factory=list)
    is_scan: bool = False
    """Whether the text had running heads without page delimiters, as raw OCR output does."""
    speaker_synonyms: dict[str, list[str]] = field(default_factory=dict)
    """See `Book.speaker_synonyms`."""


def encode_inline_exclusion(reason: str, words: str) -> str:
    """Encodes `words` as an `INLINE_EXCLUSION` span with the given `reason`."""
    if "\x01" in words:
        words = INLINE_EXCLUSION.sub(r"\2", words)
    return f"\x01{reason}\x02{words}\x03"


def exclude_matches(
    marked_text: str, pattern: str | re.Pattern[str], get_reason: Callable[[re.Match[str]], str]
) -> str:
    """Encodes every match of `pattern` as an inline exclusion, unless it is already inside one."""
    parts = re.split("(\x01[^\x03]*\x03)", marked_text)
    parts[::2] = [
        re.sub(pattern, lambda m: encode_inline_exclusion(get_reason(m), m[0]), part)
        for part in parts[::2]
    ]
    return "".join(parts)


def resolve_inline_exclusions(marked_text: str, get_replacement: Callable[[str, str], str]) -> str:
    return normalize_whitespace(
        INLINE_EXCLUSION.sub(lambda match: get_replacement(match[1], match[2]), marked_text)
    )


def strip_control_characters(text: str) -> str:
    """Removes control characters, which the parser reserves, and zero-width spaces."""
    return (
        _CONTROL_CHARACTERS.sub("", text)
        if any(mark in text for mark in "\0\1\2\3\4\x1a\u200b\u2060\ufeff")
        else text
    )


def normalize_whitespace(text: str) -> str:
    """Collapses whitespace within each line and removes empty lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def ends_sentence(text: str) -> bool:
    return text.endswith(_SENTENCE_END)


def get_story_blocks(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if block.text and not block.exclusion_reason]


def count_story_characters(blocks: Iterable[Block]) -> int:
    """The total length of the blocks that are not excluded."""
    return sum(len(block.text) for block in blocks if not block.exclusion_reason)


def compute_block_offsets(body: list[Block]) -> list[int]:
    """The start offset of each block in characters, followed by the total length."""
    return list(accumulate([len(block.text) for block in body], initial=0))


def exclude_blocks(blocks: Iterable[Block], reason: str) -> None:
    for block in blocks:
        block.exclusion_reason = block.exclusion_reason or reason


def check_text_length(name: str, text: str) -> None:
    """Raises `SentiArtError` if `text` exceeds `MAX_CHARACTERS`, `MAX_LINES` or `MAX_WORDS`.

    Words are counted only if a cheaper estimate reaches the limit.
    """
    if len(text) <= MAX_LINES:
        return
    line_count = text.count("\n")
    if len(text) > MAX_CHARACTERS or line_count > MAX_LINES:
        raise build_too_long_error(name)
    if len(text) > 2 * MAX_WORDS and line_count + text.count(" ") >= MAX_WORDS:
        chunks = (text[offset : offset + 1_000_000] for offset in range(0, len(text), 1_000_000))
        if sum(len(chunk.split()) for chunk in chunks) > MAX_WORDS:
            raise build_too_long_error(name)


def build_too_long_error(name: str) -> SentiArtError:
    return SentiArtError(
        f"“{name}” is longer than the limit of {MAX_WORDS:,} words, {MAX_CHARACTERS:,} "
        f"characters or {MAX_LINES:,} lines; split it into separate books."
    )
