"""Builds a `Book` from classified blocks and a `Selection`."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.blocks import (
    BACK_MATTER,
    BOILERPLATE,
    CONTENTS,
    CREDITS,
    FIGURE,
    FRONT_MATTER,
    HEADING,
    INLINE_EXCLUSION,
    NOTE,
    PAGE_ARTIFACT,
    SPEAKER_LABEL,
    STAGE_DIRECTION,
    TITLE_PAGE,
    Block,
    resolve_inline_exclusions,
)
from sentiart_core.parsing.book import Book, Span, TrimmedPart
from sentiart_core.parsing.selection import Selection
from sentiart_core.text_formatting import truncate_text

OUTSIDE_SELECTION = "Outside the chosen span"
EXCLUDED_PASSAGE = "Passages that you left out"
PARATEXT_REASONS = frozenset(
    [BOILERPLATE, CREDITS, TITLE_PAGE, CONTENTS, FRONT_MATTER, BACK_MATTER]
)
_MAX_EXCERPT_LENGTH = 240


@dataclass
class _ExclusionCounter:
    """The excluded word count and a leading excerpt for each exclusion reason."""

    word_counts: dict[str, int] = field(default_factory=dict)
    excerpts: dict[str, str] = field(default_factory=dict)

    def add_text(self, reason: str, text: str) -> str:
        if words := text.split():
            self.word_counts[reason] = self.word_counts.get(reason, 0) + len(words)
            excerpt = self.excerpts.get(reason, "")
            if len(excerpt) <= _MAX_EXCERPT_LENGTH:
                self.excerpts[reason] = (
                    excerpt + " / " * bool(excerpt) + " ".join(words[:_MAX_EXCERPT_LENGTH])
                )
        return ""

    def to_trimmed_parts(self) -> tuple[TrimmedPart, ...]:
        return tuple(
            TrimmedPart(reason, self.word_counts[reason], truncate_text(text, _MAX_EXCERPT_LENGTH))
            for reason, text in self.excerpts.items()
        )


def assemble_book(
    blocks: Sequence[Block], selection: Selection, excluded_indices: Set[int] = frozenset()
) -> Book:
    """Builds the `Book` for `selection`. The caller applies its edits and sets the title."""
    included_reasons = (
        {""} if selection.trim else {"", NOTE, FIGURE, PAGE_ARTIFACT, *PARATEXT_REASONS}
    )
    if selection.stage_directions:
        included_reasons |= {SPEAKER_LABEL, STAGE_DIRECTION}
    first, last = _resolve_chapter_range(blocks, selection)
    # If selection.start or selection.end is outside the story, retry with front or back matter.
    for include_front, include_back in ((False, False), (True, False), (False, True), (True, True)):
        exclusions = _ExclusionCounter()
        book = _render_book(
            blocks,
            included_reasons,
            (first, last),
            (include_front, include_back),
            excluded_indices,
            exclusions,
        )
        start_match = _find_quotation(book.text, selection.start, 0)
        end_match = _find_quotation(
            book.text, selection.end, start_match.start() if start_match else 0
        )
        missing_quotation = selection.start if selection.start.strip() and not start_match else ""
        missing_quotation = missing_quotation or (
            selection.end if selection.end.strip() and not end_match else ""
        )
        if not missing_quotation:
            break
    else:
        raise SentiArtError(
            f"The words “{missing_quotation[:80]}” are not in the chosen part of the book; quote "
            "them as they appear in the text (not in a heading), with the start before the end."
        )
    if start_match or end_match:
        book = _slice_book(
            book,
            start_match.start() if start_match else 0,
            end_match.end() if end_match else len(book.text),
            exclusions,
        )
    return replace(
        book, trimmed=exclusions.to_trimmed_parts(), warnings=_build_warnings(book.text, exclusions)
    )


def _resolve_chapter_range(blocks: Sequence[Block], selection: Selection) -> tuple[int, int]:
    chapter_count = sum(bool(block.chapter) for block in blocks)
    if selection.first_chapter is None and selection.last_chapter is None:
        return 0, chapter_count + 1
    if not chapter_count:
        raise SentiArtError("No chapters were found in this book; quote its start and end instead.")
    first = 1 if selection.first_chapter is None else selection.first_chapter
    last = chapter_count if selection.last_chapter is None else selection.last_chapter
    if not 1 <= first <= last <= chapter_count:
        raise SentiArtError(
            f"This book has {chapter_count} chapters; choose a range within 1-{chapter_count}, "
            "with the first not after the last."
        )
    return first, last


def _render_book(
    blocks: Sequence[Block],
    included_reasons: Set[str],
    chapter_range: tuple[int, int],
    include_paratext: tuple[bool, bool],
    excluded_indices: Set[int],
    exclusions: _ExclusionCounter,
) -> Book:
    """In `chapter_range`, 0 is the front matter and chapter count + 1 is the back matter."""

    def render_inline_part(reason: str, words: str) -> str:
        if reason in included_reasons:
            return words
        return exclusions.add_text(reason, words) + " " * (
            reason in (STAGE_DIRECTION, SPEAKER_LABEL)
        )

    last_story_index = max(
        (index for index, block in enumerate(blocks) if not block.exclusion_reason), default=0
    )
    has_chapters = any(block.chapter for block in blocks)
    texts: list[str] = []
    starts: list[tuple[str, int]] = []
    speeches: list[Span] = []
    volumes: dict[int, Span] = {}
    number, name, offset, story_started = 0, "Before the story", 0, False
    for index, block in enumerate(blocks):
        story_started = story_started or not block.exclusion_reason
        if block.chapter or index == last_story_index + 1:
            number, name = number + 1, block.chapter or "After the story"
        allows_paratext = (include_paratext[0] and not story_started) or (
            include_paratext[1] and index > last_story_index
        )
        if block.exclusion_reason not in included_reasons and not (
            allows_paratext and block.exclusion_reason in PARATEXT_REASONS
        ):
            exclusions.add_text(
                block.exclusion_reason, INLINE_EXCLUSION.sub(r"\2", block.marked_text) or block.text
            )
        elif not chapter_range[0] <= number <= chapter_range[1]:
            exclusions.add_text(OUTSIDE_SELECTION, block.text)
        elif index in excluded_indices:
            exclusions.add_text(EXCLUDED_PASSAGE, block.text)
        elif (
            text := resolve_inline_exclusions(block.marked_text, render_inline_part)
            if block.marked_text
            else block.text
        ):
            if name and has_chapters:
                starts.append((name, offset))
            name = ""
            if block.speaker:
                continues_speech = (
                    bool(speeches)
                    and speeches[-1].name == block.speaker
                    and speeches[-1].end == offset - 2
                )
                speeches.append(
                    Span(
                        block.speaker,
                        speeches.pop().start if continues_speech else offset,
                        offset + len(text),
                    )
                )
            if block.volume:
                start = volumes[block.volume].start if block.volume in volumes else offset
                volumes[block.volume] = Span(f"Volume {block.volume}", start, offset + len(text))
            texts.append(text)
            offset += len(text) + 2
    ends = [*(start for _, start in starts[1:]), offset - 2]
    chapters = tuple(Span(*start, end) for start, end in zip(starts, ends, strict=False))
    return Book(
        "\n\n".join(texts),
        chapters=chapters,
        speeches=tuple(speeches),
        volumes=tuple(volumes.values()),
    )


def _find_quotation(text: str, quotation: str, start_offset: int) -> re.Match[str] | None:
    """Finds `quotation`, ignoring case and punctuation; the match includes adjacent punctuation."""
    words = re.findall(r"[^\W_]+", quotation.replace("ſ", "s"))
    if not words:
        return None
    pattern = r"[\W_]+".join(map(re.escape, words))
    adjacent_punctuation = r"(?:[^\w\s]|_){0,4}"
    matches = list(
        re.compile(
            rf"{adjacent_punctuation}(?<![^\W_]){pattern}(?![^\W_]){adjacent_punctuation}", re.I
        ).finditer(text, start_offset)
    )
    if len(matches) > 1:
        raise SentiArtError(
            f"The words “{quotation[:80]}” occur {len(matches):,} times; quote a longer passage."
        )
    return matches[0] if matches else None


def _slice_book(book: Book, start: int, end: int, exclusions: _ExclusionCounter) -> Book:
    def clip_spans(spans: tuple[Span, ...]) -> tuple[Span, ...]:
        return tuple(
            Span(span.name, max(span.start, start) - start, min(span.end, end) - start)
            for span in spans
            if span.start < end and span.end > start
        )

    exclusions.add_text(OUTSIDE_SELECTION, book.text[:start])
    exclusions.add_text(OUTSIDE_SELECTION, book.text[end:])
    return Book(
        book.text[start:end],
        chapters=clip_spans(book.chapters),
        speeches=clip_spans(book.speeches),
        volumes=clip_spans(book.volumes),
    )


def _build_warnings(text: str, exclusions: _ExclusionCounter) -> tuple[str, ...]:
    """Warns if trimming, not counting the user's selection, removed at least 1/3 of the words."""
    trimmed_counts = {
        r: words
        for r, words in exclusions.word_counts.items()
        if r not in (OUTSIDE_SELECTION, EXCLUDED_PASSAGE, HEADING)
    }
    trimmed_word_count = sum(trimmed_counts.values())
    if trimmed_word_count * 100 < len(text):  # far below the threshold: skip counting
        return ()
    unselected_count = sum(
        exclusions.word_counts.get(reason, 0) for reason in (OUTSIDE_SELECTION, EXCLUDED_PASSAGE)
    )
    trimmed_ratio = trimmed_word_count / (
        trimmed_word_count + text.count(" ") + 1 + unselected_count
    )
    if trimmed_ratio < 1 / 3:
        return ()
    return (
        f"{trimmed_ratio:.0%} of the file’s words are not scored (mostly: "
        f"{max(trimmed_counts, key=trimmed_counts.__getitem__)}); check that the story is "
        "complete.",
    )
