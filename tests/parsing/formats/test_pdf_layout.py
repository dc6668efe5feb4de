import io
import textwrap

import pypdfium2 as pdfium
import pytest

from sentiart_core.errors import SentiArtError
from tests.parsing.samples import build_pdf, build_prose, get_chapter_names, read_sample

TEXTS = [build_prose(marker, 1) for marker in "ash elm oak yew fir box bay fig".split()]
STORY = "\n\n".join(TEXTS)


def build_page(number, left=40, has_heading=True, has_page_number=True):
    lines = [f"Chapter {number}", ""] * has_heading + textwrap.wrap(TEXTS[number - 1], 50)
    page = [(10, line, left, 500 - 12 * row) for row, line in enumerate(lines) if line]
    return page + [(10, str(number), left + 150, 40)] * has_page_number


def build_spreads(pairs, **options):
    """Landscape sheets whose content alternates between the lines of their two pages."""
    sheets = [build_page(a, 40, **options) + build_page(b, 460, **options) for a, b in pairs]
    data = build_pdf([sorted(sheet, key=lambda line: -line[3]) for sheet in sheets])
    return data.replace(b"595 842", b"842 595")


def edit_pages(data, edit_page):
    buffer = io.BytesIO()
    with pdfium.PdfDocument(data) as document:
        for index, page in enumerate(document):
            edit_page(index, page)
        document.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pairs",
    [
        [(1, 2), (3, 4), (5, 6), (7, 8)],
        [(8, 1), (2, 7), (6, 3), (4, 5)],
        [(4, 1), (2, 3), (8, 5), (6, 7)],
    ],
)
@pytest.mark.parametrize("options", [{}, {"has_heading": False}, {"has_page_number": False}])
def test_spreads_and_booklets_are_read_in_page_order(pairs, options):
    assert read_sample(build_spreads(pairs, **options), "b.pdf").text.split() == STORY.split()


def test_text_outside_the_crop_box_is_not_read():
    data = edit_pages(
        build_spreads([(n, n + 1) for n in (1, 1, 3, 3, 5, 5, 7, 7)]),
        lambda index, page: page.set_cropbox(index % 2 * 421, 0, index % 2 * 421 + 421, 595),
    )
    assert read_sample(data, "b.pdf").text == STORY


@pytest.mark.parametrize("page_rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("text_rotation", [0, 90, 180, 270])
def test_rotated_pages(page_rotation, text_rotation):
    def rotate_page(index, page):
        matrix = pdfium.PdfMatrix().rotate(text_rotation, ccw=True)
        for page_object in page.get_objects():
            page_object.transform(matrix)
        page.gen_content()
        page.set_mediabox(*matrix.on_rect(0, 0, 595, 842))
        page.set_rotation(page_rotation)

    data = edit_pages(build_pdf([build_page(number) for number in range(1, 9)]), rotate_page)
    book = read_sample(data, "b.pdf")
    assert (book.text, get_chapter_names(book)) == (STORY, [f"Chapter {n}" for n in range(1, 9)])


def test_line_with_overflowing_coordinates_is_rejected():
    page = [(10, line) for line in textwrap.wrap(TEXTS[0], 70)]
    page.insert(2, (10, "a line far off the page, which follows two others", 60, "9" * 5000))
    page.insert(4, ("9" * 5000, "a line in a font of overflowing size"))
    with pytest.raises(SentiArtError, match="damaged"):
        read_sample(build_pdf([page]), "book.pdf")


def test_page_of_impossible_size_is_rejected():
    data = build_pdf([[(10, "A line.")]]).replace(b"595 842", b"2000000000 842")
    with pytest.raises(SentiArtError, match="damaged"):
        read_sample(data, "book.pdf")
