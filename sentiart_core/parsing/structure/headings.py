"""Detects headings from markup, numbering and unnumbered title lines."""

import re
from collections.abc import Set
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from sentiart_core.parsing import line_patterns
from sentiart_core.parsing import vocabulary as words
from sentiart_core.parsing.blocks import Block, ends_sentence
from sentiart_core.parsing.structure.numbering import (
    Candidate,
    Series,
    compute_largest_section_ratio,
    find_numbered_series,
)

UNMARKED_DEPTH_OFFSET = 10
"""Added to the rank of a heading detected from its text, so that markup levels sort first."""
_TITLE_PAGE_BLOCK_COUNT = 15
"""The number of leading blocks within which consecutive titles are allowed."""


@dataclass(slots=True)
class Heading:
    block_index: int
    """The index into the list of story blocks."""
    depth: int
    number: line_patterns.NumberedHeading | None = None
    inferred_rank: int = words.NUMERAL_RANK
    """The rank of a numbered heading whose keyword does not determine one."""
    is_irregular: bool = False

    @property
    def is_untitled(self) -> bool:
        return self.number is not None and not self.number.title

    @property
    def is_letter(self) -> bool:
        return self.number is not None and self.number.keyword in words.LETTER_WORDS

    @property
    def rank(self) -> int:
        if self.number is None:
            return words.TALE_RANK
        return words.RANKS.get(self.number.keyword, self.inferred_rank)


def find_headings(body: list[Block], offsets: list[int], toc_entries: Set[str]) -> list[Heading]:
    headings_by_index = {
        index: Heading(index, block.level, line_patterns.parse_numbered_heading(block.text))
        for index, block in enumerate(body)
        if block.level
    }
    levels = {
        h.number.keyword: h.depth
        for h in headings_by_index.values()
        if h.number and h.number.keyword
    }
    is_divided = (
        len(headings_by_index) > 2
        and compute_largest_section_ratio(list(headings_by_index), offsets) < 0.5
    )
    all_series = find_numbered_series(body, offsets)
    for (keyword, _), members in all_series.items():
        rank = words.RANKS.get(keyword) or _infer_rank(keyword, members, all_series)
        depth = levels.get(keyword, UNMARKED_DEPTH_OFFSET + rank)
        for c in members:
            headings_by_index.setdefault(
                c.index, Heading(c.index, depth, c.heading, rank, c.is_irregular)
            )
    if not is_divided:
        for index in _find_lettered_sections(body, offsets):
            headings_by_index[index] = Heading(
                index,
                UNMARKED_DEPTH_OFFSET + words.NUMERAL_RANK,
                line_patterns.NumberedHeading("", "", ""),
            )
        for index in _find_unnumbered_titles(body, toc_entries, offsets, headings_by_index.keys()):
            headings_by_index[index] = Heading(index, UNMARKED_DEPTH_OFFSET + words.TALE_RANK)
    return [headings_by_index[index] for index in sorted(headings_by_index)]


def _infer_rank(
    keyword: str, members: list[Candidate], all_series: dict[Series, list[Candidate]]
) -> int:
    """Ranks a series such as "First Narrative" or "— I —" above one that starts right after it."""
    for (inner_keyword, _), inner_members in all_series.items():
        first_indices = {c.index for c in inner_members if c.value == 1}
        if inner_members is members or not any(
            c.index + distance in first_indices
            for c in members
            for distance in ((1, 2, 3) if keyword else (1,))
        ):
            continue
        if inner_keyword in words.CHAPTER_WORDS:
            return words.PART_RANK
        if not inner_keyword:
            return words.TALE_RANK
    return words.NUMERAL_RANK


def _find_lettered_sections(body: list[Block], offsets: list[int]) -> list[int]:
    """Finds section headings A, B, C and so on."""
    indices: list[int] = []
    for index, block in enumerate(body):
        if len(block.text) <= 2 and block.text.rstrip(".)") == chr(ord("A") + len(indices)):
            indices.append(index)
    is_series = len(indices) > 2 and compute_largest_section_ratio(indices, offsets) < 0.7
    return indices if is_series else []


def _find_unnumbered_titles(
    body: list[Block], toc_entries: Set[str], offsets: list[int], heading_indices: Set[int]
) -> list[int]:
    """Finds titles that are in `toc_entries`, follow extra blank lines, or form a series."""
    titles = {
        index: line_patterns.to_comparison_key(block.text)
        for index, block in enumerate(body[:-1])
        if len(block.text) <= 90
        and index not in heading_indices
        and line_patterns.is_title(block.text)
        and not line_patterns.is_verse_start(block.text, body[index + 1].text)
        and not (block.speaker or block.exclusion_reason)
        and not (
            index and body[index - 1].text.endswith((",", ":")) and index - 1 not in heading_indices
        )
        and not re.fullmatch(
            words.END_MARKER_PATTERN + r"|[\d ]+", line_patterns.to_comparison_key(block.text)
        )
    }
    # A title directly after a numbered heading belongs to that heading.
    chapter_titles = {name for index, name in titles.items() if index - 1 in heading_indices}
    titles = {
        index: name
        for index, name in titles.items()
        if index - 1 not in heading_indices or name in toc_entries
    }
    median_spacing = np.median([block.blank_lines_before for block in body])
    heading_spacing = np.median(
        [body[index].blank_lines_before for index in heading_indices] or [0]
    )
    min_spacing = max(median_spacing + 2, heading_spacing)
    separated = [index for index in titles if body[index].blank_lines_before >= min_spacing]
    dates = {index for index in separated if line_patterns.is_date_line(body[index].text)}
    if dates and len(dates) < 0.8 * sum(line_patterns.is_date_line(b.text) for b in body):
        # Spacing sets off only some dates, such as those of letters without an address.
        separated = [index for index in separated if index not in dates]
    # Where a chapter's title recurs without a number, as in a diary, it starts no chapter.
    selected = {
        index
        for index, name in titles.items()
        if name in toc_entries and (index - 1 in heading_indices or name not in chapter_titles)
    }
    if not heading_indices or compute_largest_section_ratio(list(heading_indices), offsets) > 0.25:
        selected |= set(separated) if len(separated) > 1 else set()
        unmatched = [entry for entry in toc_entries - set(titles.values()) if len(entry) > 10][:200]
        selected |= {n for n, name in titles.items() if get_close_matches(name, unmatched, 1, 0.9)}
    if (
        compute_largest_section_ratio([*heading_indices, *selected], offsets) > 0.4
        and len(heading_indices) < 4
    ):
        dividers = [index for index in titles if _is_prose_divider(body, index, heading_indices)]
        uppercase = [index for index in dividers if body[index].text.isupper()]
        unpunctuated = [index for index in dividers if not ends_sentence(body[index].text)]
        selected |= set(
            _find_title_series(uppercase, titles, offsets)
            or _find_title_series(unpunctuated, titles, offsets)
        )
    if heading_indices or selected:
        selected |= {index for index, name in titles.items() if name in words.STORY_HEADINGS}
        selected |= {
            index for index, name in titles.items() if name.partition(" ")[0] in words.PREFACE_WORDS
        }
    return sorted(selected)


def _is_prose_divider(body: list[Block], index: int, heading_indices: Set[int]) -> bool:
    """Whether `body[index]` is a title between prose, not verse, an inscription or a signature.

    The title may be followed by a subtitle.
    """
    previous_text = body[index - 1].text
    if (
        index > _TITLE_PAGE_BLOCK_COUNT
        and index - 1 not in heading_indices
        and len(previous_text) < 70
        and not ends_sentence(previous_text)
    ):
        return False
    next_texts = [block.text for block in body[index + 1 : index + 3]]
    if body[index].text.isupper() and not next_texts[0].isupper():
        return True
    if (
        len(next_texts) > 1
        and line_patterns.is_title(next_texts[0])
        and not ends_sentence(next_texts[0])
    ):
        return len(next_texts[1]) > 70
    return len(next_texts[0]) > 70 or (
        ends_sentence(next_texts[0]) and not line_patterns.is_title(next_texts[0])
    )


def _find_title_series(indices: list[int], titles: dict[int, str], offsets: list[int]) -> list[int]:
    """Returns `indices` if these same-style lines are mostly distinct and span the whole text."""
    spaced_indices = [
        a for a, b in pairwise([*indices, len(offsets) - 1]) if offsets[b] - offsets[a] > 400
    ]
    if (
        len(spaced_indices) < 3
        or len(spaced_indices) < 0.6 * len(indices)
        or len({titles[index] for index in spaced_indices}) < 0.85 * len(spaced_indices)
    ):
        return []
    starts_early = offsets[spaced_indices[0]] < 0.03 * offsets[-1] + 200
    max_ratio = min(0.5, 4 / len(spaced_indices))
    is_spread = compute_largest_section_ratio(spaced_indices, offsets) < max_ratio
    return indices if starts_early and is_spread else []
