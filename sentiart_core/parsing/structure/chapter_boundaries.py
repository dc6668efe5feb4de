"""Adjusts chapters so that they cover the story and have distinct names across volumes."""

from sentiart_core.parsing.blocks import (
    HEADING,
    Block,
    ParsedFile,
    count_story_characters,
    get_story_blocks,
)
from sentiart_core.parsing.structure.chapters import MIN_CHAPTER_LENGTH


def finalize_chapter_boundaries(blocks: list[Block]) -> None:
    _name_opening_chapter(get_story_blocks(blocks))
    _move_starts_to_headings(blocks)


def _name_opening_chapter(body: list[Block]) -> None:
    """Assigns text before the first heading to a chapter. Unsets a sole chapter."""
    starts = [index for index, block in enumerate(body) if block.chapter]
    if starts and starts[0]:
        name = "Opening"
        if count_story_characters(body[: starts[0]]) < MIN_CHAPTER_LENGTH:
            name, body[starts[0]].chapter = body[starts[0]].chapter, ""
        body[0].chapter = name
    if sum(bool(block.chapter) for block in body) == 1:
        body[0].chapter = ""


def _move_starts_to_headings(blocks: list[Block]) -> None:
    """Starts each chapter at its heading, so that a scene includes its first stage direction."""
    heading = None
    for block in blocks:
        if block.exclusion_reason == HEADING:
            heading = block
        elif block.text and not block.exclusion_reason:
            if heading:
                heading.chapter, block.chapter = block.chapter, ""
            heading = None


def name_volume_chapters(volumes: list[ParsedFile]) -> None:
    """Makes a volume without chapters one chapter; prefixes the volume number if names repeat."""
    names = [block.chapter for volume in volumes for block in volume.blocks if block.chapter]
    numbers = [" ".join(name.split()[:2]) for name in names]
    numbers_repeat = len(set(numbers)) < len(numbers)
    for number, volume in enumerate(volumes, 1):
        for block in volume.blocks:
            block.volume = number
        starts = [block for block in volume.blocks if block.chapter]
        for block in starts if numbers_repeat else []:
            block.chapter = f"Volume {number}, {block.chapter}"
        for block in [] if starts else get_story_blocks(volume.blocks)[:1]:
            block.chapter = f"Volume {number}"
