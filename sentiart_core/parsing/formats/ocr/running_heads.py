"""Detects running heads, page numbers and OCR noise in text that has no page delimiters."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np

from sentiart_core.parsing import line_patterns, numerals
from sentiart_core.parsing import vocabulary as words
from sentiart_core.parsing.blocks import NOTE, PAGE_ARTIFACT, encode_inline_exclusion, ends_sentence

_SAMPLE_LENGTH = 30_000
_MAX_HEAD_LENGTH = 100
_MAX_SENTENCE_CASE_LENGTH = 40
"""A longer line in sentence case is the start of a paragraph at the foot of a page."""
_MIN_PAGE_LENGTH = 200
"""In characters. Numbers that are closer to each other belong to a list."""
_MAX_LINES_BETWEEN_PAGES = 8
"""A longer run of title-like lines is a title page or a contents list."""
_PAGE_NUMBER = re.compile(r"^\W*(\d{1,3})(?:\s|[^\w.]*$)|\s(\d{1,3})[^\w.]*$")
_POSSIBLE_INTERRUPTION = re.compile(
    r"\n(?:(?<=[\dA-Z]\n)|(?<=[\dA-Z].\n)|(?<=[\dA-Z]..\n)|[^\S\n]*+\n)[ \t]*[^\W\d_A-ZÀ-Þ]"
)
"""A lowercase line after a blank line, a number or capitals: a fast prefilter."""
_CONTINUATION = re.compile(r".{16}|\w{3}[.!?]")
_NON_LETTERS = re.compile(r"[\W\d_]+")
_WORD_OR_REPLY = re.compile(r"[^\W\d_]{3}|[^\W\d_]{2} ?[.,;:!?]|[\"“„«»'‘] ?\w+ ?[.!?—]")
_NUMERAL = re.compile(r"\W{0,3}(?:\d{1,3}|[IVX]+|[IVXLTUHYil1]{1,6}[.,])\W{0,3}")
_STAMP = re.compile(words.PAGE_STAMP_PATTERN, re.IGNORECASE)
_CHAPTER_WORDS = sorted(words.CHAPTER_WORDS)
_FOOTNOTE_MARKER = re.compile(r"([*†‡])\)? ?[^\W\d]")


@dataclass(slots=True)
class _Candidate:
    """A short line that may be part of a page's margin."""

    index: int
    """The index among the non-blank lines."""
    key: str
    """The line's letters in uppercase, and a heading's number."""
    page_number: int | None
    is_uppercase: bool
    is_noise: bool
    is_heading: bool
    rank: int
    """The rank of a heading's keyword."""
    interrupts_sentence: bool = False
    is_in_list: bool = False


def has_running_heads(text: str) -> bool:
    """Whether page numbers or a recurring title interrupt sentences in the middle of `text`."""
    sample_start = max(0, (len(text) - _SAMPLE_LENGTH) // 2)
    sample_text = text[sample_start : sample_start + _SAMPLE_LENGTH]
    if not _POSSIBLE_INTERRUPTION.search(sample_text):
        return False
    sample = _find_candidates(*_split_lines(sample_text))
    interruptions = [c for c in sample if c.interrupts_sentence and not c.is_noise]
    return (
        len({c.page_number for c in interruptions if c.page_number}) > 1
        or max(Counter(c.key for c in interruptions).values(), default=0) > 2
    )


def exclude_running_heads(text: str, is_wrapped: bool) -> str:
    """Encodes page artifacts as inline exclusions, and rejoins the paragraphs that they split."""
    lines, blank_counts = _split_lines(text)
    candidates = _find_candidates(lines, blank_counts)
    reasons = dict.fromkeys(_select_artifacts(candidates, lines), PAGE_ARTIFACT)
    reasons |= dict.fromkeys(_find_footnote_lines(lines, blank_counts, reasons), NOTE)
    title_indices = {c.index for c in candidates}
    parts, previous_index = [], None
    for index, line in enumerate(lines):
        if index in reasons:
            parts.append(encode_inline_exclusion(reasons[index], f" {line.strip()} "))
            continue
        blank_count = blank_counts[index]
        if previous_index is not None and (blank_count or previous_index < index - 1):
            previous_line = lines[previous_index]
            is_continuation = _starts_lowercase(line) and not previous_line.isupper()
            if index in title_indices or (previous_index in title_indices and not is_continuation):
                blank_count = max(1, blank_count)
            elif previous_index < index - 1:
                is_complete = ends_sentence(previous_line) or previous_line[-1].isdecimal()
                blank_count = int(is_complete and not is_continuation)
            elif is_continuation and not ends_sentence(previous_line):
                blank_count = 0
        is_same_line = not (is_wrapped or blank_count) and (
            index - 1 in reasons or blank_counts[index]
        )
        parts.append((" " if is_same_line else "\n" * (blank_count + 1)) + line)
        previous_index = index
    return "".join(parts)


def _split_lines(text: str) -> tuple[list[str], list[int]]:
    """Returns the non-blank lines, and the count of blank lines before each and after the last."""
    lines, blank_counts = [], [1]
    for line in map(str.rstrip, text.split("\n")):
        if line:
            lines.append(line)
            blank_counts.append(0)
        else:
            blank_counts[-1] += 1
    blank_counts[-1] = 1
    return lines, blank_counts


def _starts_lowercase(line: str) -> bool:
    return line.lstrip()[0].islower()


def _find_candidates(lines: list[str], blank_counts: list[int]) -> list[_Candidate]:
    candidates = [
        candidate
        for index, line in enumerate(lines)
        if len(line) <= _MAX_HEAD_LENGTH
        and (
            (is_isolated := bool(blank_counts[index] and blank_counts[index + 1]))
            or line[-1].isdecimal()
            or line[0].isdecimal()
            or line.isupper()
            or len(line) < 3
        )
        and (candidate := _parse_candidate(index, " ".join(line.split()), is_isolated))
    ]
    for _, group in groupby(enumerate(candidates), lambda item: item[1].index - item[0]):
        run = [candidate for _, candidate in group]
        previous_index, next_index = run[0].index - 1, run[-1].index + 1
        is_in_list = sum(not c.is_noise for c in run) > _MAX_LINES_BETWEEN_PAGES
        interrupts_sentence = (
            not is_in_list
            and previous_index >= 0
            and next_index < len(lines)
            and not ends_sentence(lines[previous_index])
            and _starts_lowercase(lines[next_index])
            # A short fragment after a heading is an ornament that OCR has read as letters.
            and bool(_CONTINUATION.search(lines[next_index]) or not any(c.is_heading for c in run))
        )
        for candidate in run:
            candidate.interrupts_sentence, candidate.is_in_list = interrupts_sentence, is_in_list
    return candidates


def _parse_candidate(index: int, line: str, is_isolated: bool) -> _Candidate | None:
    if line.startswith(line_patterns.SPEECH_PREFIXES) and re.search("[a-z]{3}", line):
        return None
    letters = _NON_LETTERS.sub("", line)
    is_uppercase = len(letters) > 2 and sum(map(str.isupper, letters)) > 0.7 * len(letters)
    number_match = _PAGE_NUMBER.search(line)
    is_numeral = bool(_NUMERAL.fullmatch(line))
    is_noise = (is_isolated or not letters) and not (
        is_uppercase or is_numeral or _WORD_OR_REPLY.search(line)
    )
    title = _PAGE_NUMBER.sub("", line).strip()
    if not (
        is_uppercase
        or is_noise
        or is_numeral
        or _STAMP.fullmatch(line)
        or (is_isolated and line_patterns.is_title(title, _MAX_SENTENCE_CASE_LENGTH))
        or ((number_match or is_isolated) and line_patterns.is_title(title.rstrip(",;") + "."))
    ):
        return None
    heading = None if is_noise else numerals.parse_heading_candidate(line)
    if heading and not (
        is_numeral
        or heading.keyword in words.RANKS
        or line_patterns.find_similar_word(heading.keyword, _CHAPTER_WORDS)
    ):
        heading = None
    number = number_match and (number_match[1] or number_match[2])
    if heading and heading.keyword and heading.number == number:
        number = None
    is_heading = heading is not None and not number
    key = letters.upper() + (heading.number if heading and is_heading else "")
    rank = words.RANKS.get(heading.keyword, words.CHAPTER_RANK) if heading else 0
    page_number = int(number) if number else None
    return _Candidate(index, key, page_number, is_uppercase, is_noise, is_heading, rank)


def _select_artifacts(candidates: list[_Candidate], lines: list[str]) -> set[int]:
    """Returns the indices of the lines that belong to the page, not to the text."""
    offsets = list(accumulate(map(len, lines), initial=0))
    break_offsets = [offsets[c.index] for c in candidates if c.interrupts_sentence]
    page_length = np.median(
        [b - a for a, b in pairwise(break_offsets) if b - a > _MIN_PAGE_LENGTH] or [2000]
    )
    sequence_indices = _find_page_sequence(candidates, offsets, page_length)
    head_counts = Counter(
        c.key for c in candidates if c.interrupts_sentence or c.index in sequence_indices
    )
    has_bare_numbers = sum(c.interrupts_sentence and not c.key for c in candidates if c.page_number)
    frequent_keys = [key for key, count in head_counts.most_common(4) if key and count > 1]
    artifacts: set[int] = set()
    last_offsets: dict[str, int] = {}
    heading_keys: dict[int, str] = {}  # The current heading of each rank.
    heading_index = -9
    for c in candidates:
        key = c.key
        if c.is_noise or _STAMP.fullmatch(" ".join(lines[c.index].split())):
            is_artifact = True
        elif not key:
            is_artifact = has_bare_numbers > 1 and (
                c.interrupts_sentence or c.index in sequence_indices or (c.page_number or 0) > 99
            )
        elif (
            c.index in sequence_indices
            or (c.is_uppercase and c.page_number and not c.is_in_list)
            or (c.interrupts_sentence and (c.is_uppercase or c.page_number or head_counts[key] > 1))
        ):
            is_artifact = True
        elif c.is_heading:
            is_artifact = key == heading_keys.get(c.rank) and head_counts[key] > 0
        else:
            if head_counts[key] < 5:
                key = line_patterns.find_similar_word(key, frequent_keys) or key
            # A title's first occurrence is a heading; running heads repeat it on the next pages.
            is_artifact = (
                key in head_counts
                and len(key) > 3
                and c.index != heading_index + 1
                and offsets[c.index] - last_offsets.get(key, -offsets[-1] * 9) < 8 * page_length
            )
        if not c.is_in_list:
            last_offsets[key] = offsets[c.index]
        if is_artifact:
            artifacts.add(c.index)
        if (c.is_heading and not is_artifact) or (c.is_noise and c.index == heading_index + 1):
            heading_index = c.index
        # A volume's number may occur first as a printer's signature.
        if c.is_heading and not c.is_in_list and (not is_artifact or c.rank == words.VOLUME_RANK):
            heading_keys[c.rank] = key
    return artifacts


def _find_page_sequence(
    candidates: list[_Candidate], offsets: list[int], page_length: float
) -> set[int]:
    """Returns the lines whose number agrees with a nearby number and the distance between them."""
    numbered = [(c.index, c.page_number) for c in candidates if c.page_number and not c.is_in_list]
    indices = set()
    for position, (index, number) in enumerate(numbered):
        for next_index, next_number in numbered[position + 1 : position + 4]:
            page_count = next_number - number
            distance = offsets[next_index] - offsets[index]
            if 0 < page_count < 5 and _MIN_PAGE_LENGTH < distance < 2 * page_count * page_length:
                indices |= {index, next_index}
    return indices


def _find_footnote_lines(
    lines: list[str], blank_counts: list[int], artifacts: dict[int, str]
) -> list[int]:
    """Finds paragraphs that end a page and start with a marker that the page refers to."""
    note_indices: list[int] = []
    for page_start, page_end in pairwise(sorted(artifacts)):
        starts = [index for index in range(page_start + 2, page_end) if blank_counts[index]]
        for start in starts[-1:]:
            if marker := _FOOTNOTE_MARKER.match(lines[start].lstrip()):
                page = " ".join(lines[page_start + 1 : start])
                if re.search(rf"\w[.,;:!?”\"' ]{{0,3}}\{marker[1]}", page):
                    note_indices += range(start, page_end)
    return note_indices
