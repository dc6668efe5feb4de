"""Tests uncorrected OCR text, using synthetic story text."""

import textwrap

import pytest

from sentiart_core.parsing import numerals
from sentiart_core.parsing.formats.ocr.running_heads import has_running_heads
from tests.parsing.samples import (
    CHAPTERS,
    STORY,
    build_headed_story,
    build_prose,
    get_chapter_names,
    read_sample,
    wrap_paragraphs,
)

HEADINGS = ["CHAPTER I.", "CHAPTER II.", "CHAPTER III."]
NOVEL = build_headed_story(*HEADINGS)


def paginate(format_head):
    """Breaks the chapters into pages of 5 lines, with a running head on all but their first."""
    pages = []
    for heading, text in zip(HEADINGS, CHAPTERS, strict=True):
        lines = wrap_paragraphs(text).split("\n")
        for start in range(0, len(lines), 5):
            head = format_head(len(pages) + 1, heading) if start else heading
            pages.append("\n".join([head, "", *lines[start : start + 5]]))
    return "\n\n".join(pages)


@pytest.mark.parametrize(
    "format_head",
    [
        lambda page, heading: f"{page} THE FERRY." if page % 2 else f"THE FEERY. {page}",
        lambda page, heading: f"{page}\n\nTHE FERRY",
        lambda page, heading: f"{heading}] THE FERRY. {page}",
        lambda page, heading: f"{page} Die Fähre am Fluß",
        lambda page, heading: f"— {page} —",
        lambda page, heading: heading,
        lambda page, heading: f"VOL. I.—K\n\nDigitized by Google\n\n~ ;\n\nTHE FERRY. {page}",
        lambda page, heading: f"VOL. II.\n\n{page} THE FERRY.",
    ],
    ids=range(8),
)
def test_running_heads_are_excluded_and_sentences_rejoined(format_head):
    book = read_sample(paginate(format_head))
    assert (book.text.split(), get_chapter_names(book)) == (STORY.split(), HEADINGS)
    assert not any(paragraph[0].islower() for paragraph in book.text.split("\n\n"))


def test_inscription_within_a_sentence_is_not_a_running_head():
    text = f"{STORY} The board said\n\nNO BOATS\n\nin red, and\n\nNO BOATS\n\nin black.\n\n{STORY}"
    assert read_sample(text).text == text


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (["CHAPTER I.", "CHAPTEE II.", "CHAPTER III."], HEADINGS),
        (["CHAPTER I.", "CHAPTER IL", "CHAPTER m."], HEADINGS),
        (["CHAPTEPv I.", "CHAPTER II.", "CHAPTER I II."], HEADINGS),
        (["Kapitel 1.", "Kapitcl 2.", "Kapitel 3."], ["Kapitel 1.", "Kapitel 2.", "Kapitel 3."]),
        (["I.", "Il.", "III."], ["I.", "II.", "III."]),
        (["-I-", "-II-", "-III-"], ["-I-", "-II-", "-III-"]),
        (["Veillée 1", "Veillée 2", "Veillée 3"], ["Veillée 1", "Veillée 2", "Veillée 3"]),
    ],
)
def test_headings_are_read_from_their_sequence(printed, expected):
    book = read_sample(build_headed_story(*printed))
    assert (book.text, get_chapter_names(book)) == (STORY, expected)


@pytest.mark.parametrize(("value", "numeral"), [(4, "iv"), (49, "xlix"), (135, "cxxxv")])
def test_roman_numerals(value, numeral):
    assert numerals.format_roman_numeral(value) == numeral
    assert numerals.evaluate_number(numeral) == value


def test_numeral_outside_the_sequence_is_story_text():
    text = build_headed_story("I.", "II.", "III.").replace(
        "II.\n\n", f"II.\n\n{STORY}\n\nI.\n\n", 1
    )
    book = read_sample(text)
    assert get_chapter_names(book) == ["I.", "II.", "III."]
    assert "\n\nI.\n\n" in book.text


@pytest.mark.parametrize("heading", ["CONTENTS.\n\n", ""])
def test_contents_with_summaries(heading):
    summary = "The mist — A sleepless night — What the pilot would not say — Noon . . . "
    entries = "".join(f"{h}\n\n{summary}{n}\n\n" for h, n in zip(HEADINGS, "i59", strict=True))
    book = read_sample(f"{heading}{entries}{NOVEL}")
    assert (book.text, get_chapter_names(book)) == (STORY, HEADINGS)


@pytest.mark.parametrize(
    "paratext",
    [
        "NEW BOOKS\n\nTHE MILL. Second Edition. Crown 8vo, 3s. 6d.\n\n"
        "“A sweet and happy tale.” — Evening Post.",
        "Im gleichen Verlage sind erschienen:\n\nDie Mühle. Dritte Auflage. Geheftet 3 Mk.",
        "A LA MÊME LIBRAIRIE\n\nLe Moulin. Deuxième édition, in-18, broché.",
        "DATE DUE\n\nThe borrower must return this book by the last date stamped.\n\nMAY 1 2 1961",
        "This file was scanned from a library copy. Its copyright has expired, and it is in the "
        "public domain.",
    ],
    ids=range(5),
)
def test_paratext_is_excluded_at_either_end(paratext):
    assert read_sample(f"{NOVEL}\n\n{paratext}").text == STORY
    assert read_sample(f"{NOVEL}\n\nTHE EKD.\n\n{paratext}").text == STORY
    assert read_sample(f"{paratext}\n\n{NOVEL}").text == STORY


@pytest.mark.parametrize(
    "paragraph",
    [
        "And here, reader, my book ends; its author has no more to tell, and lays down the pen.",
        "She had downloaded the scanned letters, and he said that the website was gone.",
        "“The first edition,” he said. “I paid the publishers for it myself.”",
    ],
)
def test_story_about_books_is_kept_at_either_end(paragraph):
    text = f"{paragraph}\n\n{STORY}\n\n{paragraph}"
    assert read_sample(text).text == text


def test_section_titled_the_end_is_kept():
    closing = build_prose("closing")
    book = read_sample(f"CONTENTS\n\nMist\n\nNoon\n\n{NOVEL}\n\nTHE END.\n\n{closing}\n\nTHE END.")
    assert book.text == f"{STORY}\n\n{closing}"


def test_words_split_without_a_hyphen_are_joined():
    lines = textwrap.wrap(CHAPTERS[0], 50)
    lines += ["He had waited all that winter for an oppor", "tunity, and she was much aston"]
    lines += ["ished when he came to the door and went in", "to the kitchen with his private"]
    lines += ["conviction that nobody had seen him there."]
    text = read_sample(" \n".join(lines)).text
    for expected in ("an opportunity,", "astonished", "in to the", "private conviction"):
        assert expected in text


@pytest.mark.parametrize(
    ("misread", "expected"),
    [
        (
            "She faid that fhe had fuch forrow for the fate of the firft of her friends.",
            "She said that she had such sorrow for the fate of the first of her friends.",
        ),
        (
            "Er fagte, daß fie fich fehr auf die Reife freue, und das ift wahr.",
            "Er sagte, daß sie sich sehr auf die Reise freue, und das ist wahr.",
        ),
    ],
)
def test_long_s_is_restored_with_a_warning(misread, expected):
    book = read_sample(misread)
    assert book.text == expected
    assert "long s" in book.warnings[0]


def test_a_long_run_of_blank_lines_is_not_a_running_head():
    assert not has_running_heads("A" + "\n" * 200_000 + "B")
