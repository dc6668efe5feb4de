"""The workspace in a real browser: restarts, tabs, links, and who may see it."""

import re
import socket
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.support.serving import run_process, run_server
from sentiart_core.parsing import File
from sentiart_core.paths import APP_DIRECTORY, ASSETS_DIRECTORY
from sentiart_core.workspace import Analysis, Note, Workspace, serialize_analysis
from sentiart_ui.server.workspace_token import load_token
from tests.ui.views.test_corpus_page import set_first_label

pytestmark = [pytest.mark.spaces, pytest.mark.usefixtures("isolated_data_directory")]

STORY = (ASSETS_DIRECTORY / "demo/en.txt").read_text("utf-8")
GUEST_NOTICE = "Guest session"


@pytest.fixture
def open_browser(browser):
    """Returns a function that opens a URL in a new browser profile."""
    contexts = []

    def open_url(url):
        contexts.append(browser.new_context(viewport={"width": 1400, "height": 1000}))
        contexts[-1].set_default_timeout(120_000)
        (page := contexts[-1].new_page()).goto(url)
        return page

    yield open_url
    pages = [page for context in contexts for page in context.pages]
    exception_count = sum(page.get_by_test_id("stException").count() for page in pages)
    for context in contexts:
        context.close()
    assert exception_count == 0


@contextmanager
def run_until_killed(port):
    with run_server(port=port) as (url, pid):
        yield url
        psutil.Process(pid).kill()


def wait_until_idle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def get_menu(page, label="Book"):
    return page.get_by_role("combobox", name=label, exact=True)


def upload_files(page, label, files):
    uploads = [{"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()]
    field = page.get_by_role("region", name=label).locator("input[type=file]")
    field.set_input_files(uploads)


def upload_book(page, title, text=STORY):
    upload_files(page, "Upload a book", {f"{title}.txt": text.encode()})
    expect(get_menu(page)).to_have_value(title)
    wait_until_idle(page)


def select_option(page, label, option):
    wait_until_idle(page)
    get_menu(page, label).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(get_menu(page, label)).to_have_value(option)


def open_page(page, name, tab=None):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_title(f"{name} · SentiArt")
    if tab:
        page.get_by_role("tab", name=tab).click()


def test_three_books_and_a_corpus_survive_a_kill(
    open_browser, isolated_data_directory, english_book
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    note = Note("the wedding", STORY[3000:3040].split("\n")[0], 3000)
    saved = serialize_analysis(Analysis((File("Third.txt", STORY.encode()),), notes=(note,)))
    norms = "word,valence\n" + "\n".join(
        f"{word},{index % 9}"
        for index, word in enumerate(sorted({*re.findall("[a-z]{5,}", STORY)}))
    )
    with run_until_killed(port) as url:
        page = open_browser(f"{url}/Text?token={load_token()}")
        upload_book(page, "First")
        assert "token" not in page.url
        open_page(page, "Ratings")  # all controls, and no chart
        select_option(page, "Word filter", "All lemmas")
        expect(page).to_have_url(re.compile("filter=lemmas"))
        upload_book(page, "Second", STORY[2000:])
        expect(get_menu(page, "Word filter")).to_have_value("All lemmas")
        select_option(page, "Label list", "Fear")
        expect(page).to_have_url(re.compile("labels=fear"))
        page.get_by_role("button", name="Manage").click()
        page.get_by_role("textbox", name="Rename this book").fill("Renamed")
        page.keyboard.press("Enter")
        expect(get_menu(page)).to_have_value("Renamed")
        page.keyboard.press("Escape")
        upload_files(page, "Upload a book", {"Third.sentiart": saved})
        expect(get_menu(page)).to_have_value("Third")
        open_page(page, "Words", "Word norms")
        upload_files(page, "Upload word ratings", {"norms.csv": norms.encode()})
        expect(page.get_by_text(re.compile("words, read as English"))).to_be_visible()

        open_page(page, "Corpus")
        parts = english_book.text.split("\n\n")
        books = {f"{i}.txt": "\n\n".join(parts[i:] + parts[:i]).encode() for i in range(3)}
        upload_files(page, "Books, or a ZIP", books)
        expect(page.get_by_text("3 books: 0 with a year, 0 with a label")).to_be_visible()
        upload_files(page, "Metadata", {"meta.csv": b"file,year\n0.txt,1800\n1.txt,1850\n"})
        expect(page.get_by_text("3 books: 2 with a year")).to_be_visible()
        wait_until_idle(page)
        set_first_label(page, "yes")
        expect(page.get_by_text("1 with a label")).to_be_visible()
        page.get_by_role("tab", name="Happy endings").click()
        page.get_by_role("tab", name="By period").click()
        expect(page).to_have_url(re.compile("corpus-ending-tab=By"))
        wait_until_idle(page)
        page.goto("about:blank")

    with run_until_killed(port) as url:
        page.goto(url)  # the cookie replaces the token
        expect(page.get_by_text("3 books: 2 with a year, 1 with a label")).to_be_visible()
        expect(page.get_by_role("tab", selected=True).last).to_contain_text("By period")
        open_page(page, "Words", "Word norms")
        expect(page.get_by_text(re.compile("words, read as English"))).to_be_visible()
        open_page(page, "Ratings")
        expect(get_menu(page)).to_have_value("Third")
        expect(get_menu(page, "Word filter")).to_have_value("Content words")
        select_option(page, "Book", "Renamed")
        expect(get_menu(page, "Label list")).to_have_value("Fear")
        select_option(page, "Book", "First")
        expect(get_menu(page, "Label list")).not_to_have_value("Fear")
        expect(get_menu(page, "Word filter")).to_have_value("All lemmas")
    workspace = Workspace(isolated_data_directory / "workspace")
    assert workspace.load_entry([*workspace.store.list_titles("book")][2]).notes == (note,)


def test_tabs_links_deletion_and_guests(open_browser, isolated_data_directory):
    database = isolated_data_directory / "workspace/workspace.sqlite"
    with run_server() as (url, _):
        first = open_browser(f"{url}/Text?token={load_token()}")
        upload_book(first, "Diary", STORY + " Xyzzy plugh.")
        open_page(first, "Ratings")
        expect(first).to_have_url(re.compile("Ratings.*window"))
        (second := first.context.new_page()).goto(link := first.url)
        select_option(second, "Index", "Lens")
        expect(second).to_have_url(re.compile("index=lens"))
        select_option(first, "Word filter", "All lemmas")
        expect(get_menu(first, "Index")).to_have_value("Lens")
        wait_until_idle(second)
        second.reload()
        expect(get_menu(second, "Word filter")).to_have_value("All lemmas")
        second.goto(link)
        expect(get_menu(second, "Word filter")).to_have_value("Content words")
        second.get_by_role("button", name="Show my saved work").click()
        expect(get_menu(second, "Word filter")).to_have_value("All lemmas")

        guest = open_browser(link + "&token=wrong")
        expect(guest.get_by_text("neither in your workspace")).to_be_visible()
        get_menu(guest).click()
        expect(guest.get_by_role("option").first).to_contain_text("model-written")
        assert guest.get_by_role("option", name="Diary").count() == 0
        guest.keyboard.press("Escape")
        open_page(guest, "Corpus")
        expect(guest.get_by_text("Metadata (optional)")).to_be_visible()
        assert guest.get_by_text("Or a folder").count() == 0

        first.get_by_role("button", name="Manage").click()
        first.get_by_role("button", name="Delete this book").click()
        expect(get_menu(first)).not_to_have_value("Diary")
        assert b"Xyzzy" not in database.read_bytes()
        first.keyboard.press("Escape")
        first.get_by_role("button", name="Undo deleting").click()
        expect(get_menu(first)).to_have_value("Diary")
        expect(get_menu(first, "Index")).to_have_value("Lens")


def test_streamlit_run_offers_the_workspace_to_a_guest(open_browser, capfd):
    command = ["streamlit", "run", APP_DIRECTORY / "app.py", "--server.port={port}"]
    with run_process([*command, "--server.headless=true"]) as (url, _):
        page = open_browser(f"{url}/Text")
        upload_book(page, "Draft")
        page.get_by_role("button", name=GUEST_NOTICE).click()
        printed_link = re.search(r"http\S+token=\w+", capfd.readouterr().err)[0]
        page.get_by_role("textbox", name="Link or token").fill(printed_link)
        page.get_by_role("button", name="Open my workspace").click()
        expect(page.get_by_role("button", name=GUEST_NOTICE)).to_have_count(0)
        expect(get_menu(page)).to_have_value("Draft")
        expect(get_menu(open_browser(printed_link))).to_have_value("Draft")


def test_a_shared_server_keeps_a_visitors_work_in_memory(open_browser, isolated_data_directory):
    token = load_token()
    owner = Workspace(isolated_data_directory / "workspace")
    owner.save_entry("owned", Analysis((File("Owned.txt", STORY.encode()),)), "Owned")
    before = owner.store.path.read_bytes()
    with run_server("--allow-host", "localhost:8443") as (url, _):
        page = open_browser(f"{url}/Text?book=owned&token={token}")
        expect(page.get_by_text("neither in your workspace")).to_be_visible()
        upload_book(page, "Essay")
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        expect(get_menu(page)).to_have_value("Essay")
        expect(open_browser(page.url).get_by_text("neither in your workspace")).to_be_visible()
    assert owner.store.path.read_bytes() == before
