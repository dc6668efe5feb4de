import io
import re
import zipfile

from playwright.sync_api import expect


def set_first_label(page, label):
    page.locator(".dvn-scroller").dblclick(position={"x": 420, "y": 52})
    page.locator(".gdg-input").fill(label)
    page.keyboard.press("Enter")


def test_zip_upload_and_an_edited_label_produce_the_period_figure(open_page, english_book):
    paragraphs, zip_buffer = english_book.text.split("\n\n"), io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        for i in range(10):
            archive.writestr(f"{i}.txt", "\n\n".join(paragraphs[i:] + paragraphs[:i]))
        archive.writestr("broken.epub", "no")
        rows = (f"{i}.txt;A{i};180{i};{('nein', 'ja')[i % 2] if i else ''}" for i in range(10))
        archive.writestr("meta.csv", "\n".join(["Datei;Autor;Jahr;Happy End", *rows]))
    page = open_page("/Corpus")
    upload = {"name": "books.zip", "mimeType": "application/zip", "buffer": zip_buffer.getvalue()}
    page.get_by_role("region", name="Books, or a ZIP").locator("input[type=file]").set_input_files(
        upload
    )
    expect(page.get_by_text("10 books: 10 with a year, 9 with a label")).to_be_visible()
    expect(page.get_by_text("Files that could not be read: 1")).to_be_visible()
    page.get_by_role("tab", name="Happy endings").click()
    page.get_by_role("tab", name="By period").click()
    expect(page.get_by_text("Too few books for the study")).to_be_visible()

    page.get_by_role("tab", name="Books", exact=True).click()
    set_first_label(page, "Nein")
    expect(page.get_by_text("10 with a label")).to_be_visible()
    page.get_by_role("tab", name="Happy endings").click()
    page.get_by_role("tab", name="By period").click()
    expect(page.get_by_text("up to 1830 (10 books, baseline 0.33)")).to_be_visible()
    expect(open_page("/Corpus").get_by_text("Arcs and endings in a collection")).to_be_visible()


def upload_books(page, english_book, count):
    paragraphs, zip_buffer = english_book.text.split("\n\n"), io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        for i in range(count):
            text = "\n\n".join(paragraphs[i:] + paragraphs[:i])
            archive.writestr(f"book{i:02}.txt", text)
        rows = (f"book{i:02}.txt,Author {i},{'ab'[i % 2]}" for i in range(count))
        archive.writestr("meta.csv", "\n".join(["file,author,genre", *rows]))
    upload = {"name": "books.zip", "mimeType": "application/zip", "buffer": zip_buffer.getvalue()}
    page.get_by_role("region", name="Books, or a ZIP").locator("input[type=file]").set_input_files(
        upload
    )
    expect(page.get_by_text(f"{count} books: 0 with a year")).to_be_visible()


def test_a_mistyped_label_keeps_the_scroll_position_and_the_next_entries(open_page, english_book):
    page = open_page("/Corpus")
    upload_books(page, english_book, 20)
    grid = page.locator(".dvn-scroller")
    grid.evaluate("element => element.scrollTop = 140")

    def type_label(row, text):
        grid.dblclick(position={"x": 440, "y": 52 + 35 * row})
        page.locator(".gdg-input").fill(text)
        grid.click(position={"x": 440, "y": 52 + 35 * (row + 2)})  # without Enter

    type_label(1, "yse")
    message = page.get_by_text(re.compile("Not used for book05.txt.*yse"))
    expect(message).to_be_in_viewport()
    page.keyboard.press("Enter")  # the cell that was clicked still has the focus
    page.locator(".gdg-input").fill("no")
    page.keyboard.press("Enter")
    type_label(6, "yes")
    expect(page.get_by_text("2 with a label")).to_be_visible()
    assert grid.evaluate("element => element.scrollTop") == 140
    type_label(1, "yes")
    expect(page.get_by_text("3 with a label")).to_be_visible()
    expect(message).to_have_count(0)


def test_a_link_carries_the_view_and_a_click_opens_the_book(open_page, english_book):
    page = open_page("/Corpus?corpus-labels=fear&corpus-group=genre&corpus-tab=Compare+groups")
    upload_books(page, english_book, 12)
    expect(page.get_by_text(re.compile("In 12 books by 12 authors.*of Fear"))).to_be_visible()
    expect(page.get_by_role("combobox", name="Compare by")).to_have_value("genre")
    page.get_by_role("tab", name="Arcs").click()
    expect(page).to_have_url(re.compile("corpus-tab=Arcs.*corpus-group=genre.*corpus-labels=fear"))
    row = page.locator(".st-key-corpus-heatmap .bars .point").nth(1)
    row.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("book02")
    row.click(force=True)
    expect(page.locator(".figure-heading").first).to_contain_text(re.compile("book02.*Fear"))
