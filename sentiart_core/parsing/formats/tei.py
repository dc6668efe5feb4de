"""Parses TEI XML as used by ELTeC, the Deutsches Textarchiv and DraCor."""

import re
from collections import Counter

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import blocks
from sentiart_core.parsing.blocks import ParsedFile
from sentiart_core.parsing.files import File, build_unreadable_content_error
from sentiart_core.parsing.formats import tei_transcription
from sentiart_core.parsing.formats.markup import (
    BLOCK_ROLE,
    BREAK_ROLE,
    PROLOGUE_HEADING,
    SKIP_ROLE,
    SPACE_ROLE,
    TEXT_ROLE,
    BlockCollector,
    Element,
    ElementRole,
    get_element_text,
    get_local_name,
    parse_xml,
)
from sentiart_core.parsing.formats.tei_speakers import SpeakerNames, get_person_name

_ROLES = {
    **dict.fromkeys(
        """p ab lg lg1 lg2 u item row opener closer salute signed dateline epigraph postscript
        text body floatingText list table""".split(),
        BLOCK_ROLE,
    ),
    **dict.fromkeys(
        """teiHeader standOff facsimile sourceDoc del surplus figDesc desc index interp interpGrp
        spanGrp fs certainty metamark wit witDetail listApp listWit rt binaryObject""".split(),
        SKIP_ROLE,
    ),
    "addrLine": BREAK_ROLE,
    "caesura": SPACE_ROLE,
    "l": BREAK_ROLE,
    "lb": ElementRole(inserted_text="\n"),
    "cell": SPACE_ROLE,
    "space": SPACE_ROLE,
    "front": ElementRole(block=True, exclusion_reason=blocks.FRONT_MATTER),
    "back": ElementRole(block=True, exclusion_reason=blocks.BACK_MATTER),
    "titlePage": ElementRole(block=True, exclusion_reason=blocks.TITLE_PAGE),
    "castList": ElementRole(block=True, exclusion_reason=blocks.FRONT_MATTER),
    "set": ElementRole(block=True, exclusion_reason=blocks.STAGE_DIRECTION),
    "trailer": ElementRole(block=True, exclusion_reason=blocks.HEADING),
    "argument": ElementRole(block=True, exclusion_reason=blocks.HEADING),
    "byline": ElementRole(block=True, exclusion_reason=blocks.TITLE_PAGE),
    "note": ElementRole(exclusion_reason=blocks.NOTE),
    "fw": ElementRole(exclusion_reason=blocks.PAGE_ARTIFACT),
    "figure": ElementRole(exclusion_reason=blocks.FIGURE),
    "speaker": ElementRole(exclusion_reason=blocks.SPEAKER_LABEL),
    "stage": ElementRole(exclusion_reason=blocks.STAGE_DIRECTION),
}
_EXCLUSION_REASON_BY_TYPE = {
    **dict.fromkeys("titlepage liminal preface dedication imprint".split(), blocks.FRONT_MATTER),
    **dict.fromkeys("advertisement appendix corrigenda index".split(), blocks.BACK_MATTER),
    "contents": blocks.CONTENTS,
    "notes": blocks.NOTE,
}
_NUMBERED_TYPES = ("chapter", "act", "scene", "part")
_STORY_TYPES = ("chapter", "act", "scene", "prologue", "epilogue")
_DIVISION_TAGS = ("div", *(f"div{depth}" for depth in range(1, 8)))
_CONTAINER_TAGS = (*_DIVISION_TAGS, "body", "front", "back")
# Elements that are paragraphs between other paragraphs, and inline elements inside one.
_INTER_LEVEL_TAGS = ("quote", "cit", "q", "said", "label", "bibl", "address")
_MILESTONE_UNITS = ("volume", "book", "part", "act", "canto", "chapter", "letter", "scene")
"""The units of <milestone> that divide the story, from the largest to the smallest."""


def parse_tei(file: File) -> ParsedFile:
    root = parse_xml(file.name, file.data)
    if not get_local_name(root).lower().startswith("tei"):
        raise SentiArtError(f"“{file.name}” is XML but not TEI; save the book as TEI or as text.")
    _check_no_inclusions(file.name, root)
    warnings = tei_transcription.build_gap_warnings(file.name, root)
    tei_transcription.normalize_transcription(root)
    _number_divisions(root)
    milestones = _find_milestone_headings(root)
    speakers = SpeakerNames(root)
    collector = BlockCollector(file.name)
    collector.add_tree(
        root, lambda element: milestones.get(element) or _get_tei_role(element, speakers)
    )
    title = get_element_text(root.find(".//{*}titleStmt/{*}title"))
    return ParsedFile(
        tei_transcription.exclude_incomplete_words(collector.build_blocks()),
        re.sub(r"\s*[:(]\s*(?:\w+ )?ELTeC.*", "", title),
        get_person_name(root.find(".//{*}titleStmt/{*}author")),
        warnings,
        speaker_synonyms=speakers.build_synonyms(),
    )


def _check_no_inclusions(name: str, root: Element) -> None:
    """Raises if text is included by reference. Inclusions in the metadata are ignored."""
    for include in root.iter("{http://www.w3.org/2001/XInclude}include"):
        if next(include.iterancestors("{*}teiHeader", "{*}standOff", "{*}facsimile"), None) is None:
            raise build_unreadable_content_error(
                name,
                f"an xi:include of “{include.get('href', '')[:80]}”",
                "save the book as one file, with its inclusions expanded",
            )
    for copy in root.xpath("//*[@copyOf][not(node())][ancestor::*[local-name()='body']]"):
        raise build_unreadable_content_error(
            name, f"a copyOf reference to “{copy.get('copyOf')[:80]}”", "replace it with its text"
        )


def _find_milestone_headings(root: Element) -> dict[Element, ElementRole]:
    """Maps each <milestone> that starts a chapter to its role, unless <div>s mark that unit."""
    divisions = list(root.iter(*("{*}" + name for name in _DIVISION_TAGS)))
    division_types = {division.get("type", "").lower() for division in divisions}
    headed_count = sum(division.find("{*}head") is not None for division in divisions)
    by_unit: dict[str, list[Element]] = {unit: [] for unit in _MILESTONE_UNITS}
    for milestone in root.iter("{*}milestone"):
        by_unit.get(milestone.get("unit", "").lower(), []).append(milestone)
    units = [unit for unit in _MILESTONE_UNITS if by_unit[unit] and unit not in division_types]
    if sum(len(by_unit[unit]) for unit in units) <= headed_count:
        return {}
    return {
        milestone: ElementRole(
            heading=(
                f"{unit.capitalize()} {milestone.get('n') or number}",
                _get_division_depth(milestone) + rank,
            )
        )
        for rank, unit in enumerate(units)
        for number, milestone in enumerate(by_unit[unit], 1)
    }


def _get_tei_role(element: Element, speakers: SpeakerNames) -> ElementRole:
    name = get_local_name(element)
    if name == "lb" and element.get("break") == "no":
        return TEXT_ROLE
    if name in ("pb", "cb", "milestone") and element.get("break") == "yes":
        return SPACE_ROLE
    if name in ("front", "back") and _is_embedded(element):
        return BLOCK_ROLE
    if name in _ROLES:
        return _ROLES[name]
    if name in _DIVISION_TAGS or name in ("prologue", "epilogue"):
        return _get_division_role(element)
    if name == "sp":
        return ElementRole(block=True, speaker=speakers.get_name(element))
    parent = element.getparent()
    if name == "head":
        is_division = get_local_name(parent) in (*_DIVISION_TAGS, "prologue", "epilogue")
        if is_division and not _is_embedded(parent):
            return ElementRole(block=True, level=_get_division_depth(parent))
        return ElementRole(block=True, exclusion_reason=blocks.HEADING)
    if name in _INTER_LEVEL_TAGS and get_local_name(parent) in _CONTAINER_TAGS:
        return BLOCK_ROLE
    return TEXT_ROLE


def _is_embedded(element: Element) -> bool:
    """Whether `element` is part of a letter or tale that is quoted inside the story.

    Chapters inside a frame narrative that has no chapters of its own are not embedded.
    """
    container = next(element.iterancestors("{*}floatingText", "{*}quote", "{*}q"), None)
    return container is not None and (
        element.get("type") not in _NUMBERED_TYPES
        or any(ancestor.get("type") in _STORY_TYPES for ancestor in container.iterancestors())
    )


def _get_division_role(element: Element) -> ElementRole:
    if _is_embedded(element):
        return ElementRole(block=True, in_chapter=True)
    name = get_local_name(element)
    division_type = element.get("type", "").lower() if name in _DIVISION_TAGS else name
    head = element.find("{*}head")
    if PROLOGUE_HEADING.match(division_type) or (
        PROLOGUE_HEADING.match(get_element_text(head))
        and division_type not in ("contents", "notes")
    ):
        title = (division_type.capitalize(), _get_division_depth(element)) if head is None else None
        return ElementRole(block=True, heading=title, in_chapter=True, is_story=True)
    heading = None
    parent = element.getparent()
    is_letter = division_type == "letter" and (
        parent.get("type") == "group" or _get_division_depth(element) == 1
    )
    if (is_letter or division_type in _NUMBERED_TYPES) and head is None:
        heading = (f"{division_type.capitalize()} {element.get('n')}", _get_division_depth(element))
    exclusion_reason = _EXCLUSION_REASON_BY_TYPE.get(division_type, "")
    return ElementRole(
        block=True,
        exclusion_reason=exclusion_reason,
        heading=heading,
        in_chapter=division_type in _STORY_TYPES,
    )


def _number_divisions(root: Element) -> None:
    """Sets a missing `n` attribute, so that a chapter without a heading can be cited by number."""
    counts: Counter[tuple[Element, str]] = Counter()
    for division in root.iter(*("{*}" + name for name in _DIVISION_TAGS)):
        sibling_key = division.getparent(), division.get("type", "")
        counts[sibling_key] += 1
        division.set("n", division.get("n") or str(counts[sibling_key]))


def _get_division_depth(division: Element) -> int:
    return 1 + sum(
        get_local_name(ancestor) in _DIVISION_TAGS for ancestor in division.iterancestors()
    )
