"""Selects numbered headings as the best consistent sequence of candidates, despite OCR errors."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentiart_core.parsing import line_patterns, numerals
from sentiart_core.parsing import vocabulary as words
from sentiart_core.parsing.blocks import CONTENTS, Block, exclude_blocks
from sentiart_core.parsing.line_patterns import NumberedHeading
from sentiart_core.parsing.structure import content

_CERTAIN_SCORE, _UNCERTAIN_SCORE = 3.0, 1.0
"""The reward for accepting a candidate such as "Chapter 4", and one such as "4"."""
_STYLE_SCORE = 0.1
"""Added for a keyword, and subtracted for having or lacking a title unlike the other members."""
_MISREADING_COST, _SKIP_COST, _MISPRINT_COST, _RESTART_COST, _JUMP_COST = 0.2, 0.4, 1.05, 1.1, 1.9
"""A candidate that is uncertain never pays for a break in the sequence by itself."""
_BEAM_WIDTH = 6
_MAX_NUMERAL = 400
"""A larger bare number is a year or a page."""
_MAX_ENTRY_LENGTH = 1400
"""In characters, for an entry of a contents list with its summary."""
_ENCLOSED_NUMERAL = re.compile(r"([-–—\[(]) ?\w+\.? ?[-–—\])]\.?")

Series = tuple[str, str]
"""A keyword, and for bare numerals their style. Each series is numbered independently."""


@dataclass(slots=True)
class Candidate:
    index: int
    heading: NumberedHeading
    value: int | None
    """None for a number that cannot be evaluated, such as most ordinal words."""
    is_certain: bool = False
    is_irregular: bool = False
    """Whether the number is not the previous number plus 1, as printed."""


def find_numbered_series(body: list[Block], offsets: list[int]) -> dict[Series, list[Candidate]]:
    """Returns the accepted headings of each series. Excludes runs that only list headings."""
    accepted = {}
    all_series = _collect_candidates(body)
    indices = {c.index for candidates in all_series.values() for c in candidates}
    for series, candidates in all_series.items():
        runs = _split_runs(_find_best_sequence(candidates, body))
        runs = _exclude_listings(runs, body, offsets)
        if series[0] not in words.RANKS:
            runs = [run for run in runs if _has_chapter_spacing(run, offsets)]
        members = [c for run in runs for c in run]
        if members and _is_plausible_series(series[0], members, indices, offsets):
            accepted[series] = members
    return accepted


def compute_largest_section_ratio(starts: list[int], offsets: list[int]) -> float:
    """The fraction of the text in the longest section between the heading indices in `starts`."""
    boundaries = [0, *(offsets[index] for index in sorted(starts)), offsets[-1]]
    return max(b - a for a, b in pairwise(boundaries)) / max(1, offsets[-1])


def _collect_candidates(body: list[Block]) -> dict[Series, list[Candidate]]:
    headings = {
        index: heading
        for index, block in enumerate(body)
        if not block.speaker and (heading := numerals.parse_heading_candidate(block.text))
    }
    keyword_counts = Counter(heading.keyword for heading in headings.values())
    keywords = [word for word, count in keyword_counts.items() if word in words.RANKS and count > 1]
    # "I. A Tale" directly followed by "I" shows that titled and bare numerals are two levels.
    has_nested_numerals = any(
        heading.title and headings.get(index + 1) == ("", heading.number, "")
        for index, heading in headings.items()
        if not heading.keyword
    )
    all_series = defaultdict(list)
    for index, heading in headings.items():
        text, keyword, style = body[index].text, heading.keyword, ""
        value = numerals.evaluate_number(heading.number)
        is_certain = keyword in words.CHAPTER_WORDS or (
            keyword in words.RANKS and (value is not None or numerals.is_number(heading.number))
        )
        if not keyword:
            if (value or 0) > _MAX_NUMERAL or not _stands_alone(index, body, headings):
                continue
            enclosure = _ENCLOSED_NUMERAL.fullmatch(text)
            style = numerals.get_numeral_system(heading.number) + (
                enclosure[1] if enclosure else ""
            )
            style += " titled" if has_nested_numerals and heading.title else ""
        elif keyword not in words.RANKS:
            keyword = line_patterns.find_similar_word(keyword, keywords) or keyword
        all_series[keyword, style].append(
            Candidate(index, heading._replace(keyword=keyword), value, is_certain)
        )
    return all_series


def _stands_alone(index: int, body: list[Block], headings: dict[int, NumberedHeading]) -> bool:
    """Whether a bare numeral is neither a date, an item of a list, nor part of a sentence."""
    if not headings[index].title:
        return not any(block.text[0].islower() for block in body[index + 1 : index + 2])
    value = numerals.evaluate_number(headings[index].number) or 0
    return not line_patterns.is_date_line(body[index].text) and not any(
        (neighbor := headings.get(index + step))
        and neighbor.title
        and not neighbor.keyword
        and numerals.evaluate_number(neighbor.number) == value + step
        for step in (-1, 1)
    )


def _find_best_sequence(candidates: list[Candidate], body: list[Block]) -> list[Candidate]:
    """Beam search for the subsequence with the highest rewards minus transition costs.

    Sets each selected candidate's `value` to its number in the sequence.
    """
    values = [c.value for c in candidates if c.value and c.value > 1]
    # Frequent repeats are running heads; a rare one is a misprint.
    skips_repeats = sum(a == b for a, b in pairwise(values)) > max(1, len(values) / 4)
    is_titled = sum(bool(c.heading.title) for c in candidates) > len(candidates) / 2
    # Maps the last number to the best score and its path, a linked list.
    states: dict[int, tuple[float, tuple]] = {0: (0.0, ())}
    for candidate in candidates:
        reward = _CERTAIN_SCORE if candidate.is_certain else _UNCERTAIN_SCORE
        reward += _STYLE_SCORE * (
            bool(candidate.heading.keyword) - (bool(candidate.heading.title) != is_titled)
        )
        next_states = dict(states)
        for last_value, (score, path) in states.items():
            for value, cost in _list_transitions(candidate, last_value, skips_repeats):
                total = score + reward - cost
                if value not in next_states or total > next_states[value][0]:
                    next_states[value] = (total, (candidate, value, cost, path))
        states = dict(sorted(next_states.items(), key=lambda item: -item[1][0])[:_BEAM_WIDTH])
    sequence, path = [], max(states.values(), key=lambda state: state[0])[1]
    while path:
        candidate, value, cost, path = path
        block = body[candidate.index]
        # Names the chapter "CHAPTER XI", not "CHAPTEE XL".
        if cost == _MISREADING_COST or (
            not cost
            and candidate.heading.keyword not in line_patterns.to_comparison_key(block.text).split()
            and candidate.heading.keyword
        ):
            block.text = numerals.format_heading(candidate.heading, value, block.text)
        candidate.value, candidate.is_irregular = value, cost > 0 and value > 1
        sequence.append(candidate)
    return sequence[::-1]


def _list_transitions(
    candidate: Candidate, last_value: int, skips_repeats: bool
) -> list[tuple[int, float]]:
    """Returns each number that `candidate` may have after `last_value`, with its cost."""
    value, expected = candidate.value, last_value + 1
    if value == expected or (value is None and numerals.is_number(candidate.heading.number)):
        return [(expected, 0.0)]
    if value == last_value and skips_repeats:
        return []
    transitions = []
    if numerals.is_misreading(candidate.heading.number, expected):
        transitions.append((expected, _MISREADING_COST))
    elif last_value or value is None:
        transitions.append((expected, _MISPRINT_COST))
    if value == 1:
        transitions.append((1, _RESTART_COST if not candidate.is_certain else _SKIP_COST))
    elif value is not None:
        is_skip = expected < value < expected + 3
        transitions.append((value, _SKIP_COST * (value - expected) if is_skip else _JUMP_COST))
    return transitions


def _split_runs(sequence: list[Candidate]) -> list[list[Candidate]]:
    """Splits `sequence` wherever its numbers decrease."""
    runs: list[list[Candidate]] = []
    for candidate in sequence:
        if not runs or (candidate.value or 0) <= (runs[-1][-1].value or 0):
            runs.append([])
        runs[-1].append(candidate)
    return runs


def _compute_median_spacing(run: list[Candidate], offsets: list[int]) -> float:
    return float(np.median([offsets[b.index] - offsets[a.index] for a, b in pairwise(run)] or [0]))


def _exclude_listings(
    runs: list[list[Candidate]], body: list[Block], offsets: list[int]
) -> list[list[Candidate]]:
    """Excludes contents lists, whose entries are far denser than the chapters, from `runs`."""
    max_spacing = max((_compute_median_spacing(run, offsets) for run in runs), default=0)
    for run, next_run in pairwise([*runs, []]) if len(runs) > 1 else []:
        start = len(run) - 1
        while (
            start and offsets[run[start].index] - offsets[run[start - 1].index] < _MAX_ENTRY_LENGTH
        ):
            start -= 1
        entries = run[start:]
        if (
            len(entries) < (2 if run[0].heading.keyword else 3)
            or _compute_median_spacing(entries, offsets) > max_spacing / 6
        ):
            continue
        # The last entry has as many blocks as the shortest of the others.
        end = entries[-1].index + min(b.index - a.index for a, b in pairwise(entries))
        blocks = body[entries[0].index : min(end, next_run[0].index) if next_run else end]
        opens_file = run is runs[0] and not start and offsets[run[-1].index] < 0.2 * offsets[-1]
        if content.is_list(blocks) or (opens_file and len(entries) > 0.5 * len(next_run)):
            exclude_blocks(blocks, CONTENTS)
            del run[start:]
    return [run for run in runs if run]


def _has_chapter_spacing(run: list[Candidate], offsets: list[int]) -> bool:
    """Whether chapter-length text separates the members of `run`, unlike the items of a list."""
    is_titled = sum(bool(c.heading.title) for c in run) > len(run) / 2
    min_length = min(1500 if is_titled else 600, offsets[-1] / (3 * len(run)))
    return _compute_median_spacing(run, offsets) > min_length and (
        not is_titled
        or (
            float(np.median([b.index - a.index for a, b in pairwise(run)])) > 1
            and sum(c.is_irregular for c in run) < len(run) / 3
        )
    )


def _is_plausible_series(
    keyword: str, members: list[Candidate], candidate_indices: set[int], offsets: list[int]
) -> bool:
    if keyword in words.RANKS:
        # A single "Part I" counts only at the start, or just before another numbered line.
        index = members[0].index
        return len(members) > 1 or index < 4 or bool({index + 1, index + 2} & candidate_indices)
    if keyword:
        return sum(not c.is_irregular for c in members) > 2
    starts = [c.index for c in members]
    regular_count = sum(not c.is_irregular for c in members)
    return regular_count > 4 or (
        regular_count > 1 and compute_largest_section_ratio(starts, offsets) < 0.8
    )
