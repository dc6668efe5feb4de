"""Markdown, HTML and a formula in users' text stay text on every page and in every download."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from html import escape

import pytest
import streamlit as st
from lxml import etree

from sentiart_core import compute_arc
from sentiart_core.analysis.arc import Stretch, find_turning_points
from sentiart_core.analysis.characters import CastEdit
from sentiart_core.parsing import File
from sentiart_core.parsing.selection import TextAnchor, TextEdit
from sentiart_core.workspace import create_note, edit_turning_point
from sentiart_ui.components import charts
from sentiart_ui.session import llm_rating
from tests.mock_chat_server import build_completion, run_mock_chat_server
from tests.ui.session.test_llm_rating import click_button
from tests.ui.session.test_saved_views import find_widget, open_app

pytestmark = pytest.mark.spaces

PAYLOAD = "=A1<u>*z*[q](r) $^$"
CHARACTER_NAME, SCALE_NAME = "=<u>*z*[q]", PAYLOAD.replace("=", "+")
MARKDOWN_FIELDS = {"body", "label", "help"}
CHECKED_SUFFIXES = {"csv", "xlsx", "svg", "html", "docx", "zip"}


@pytest.fixture
def downloads(monkeypatch):
    """Opens every Export menu, and collects each download's data or callable by file name."""
    files = {}

    def record_download(label, data, file_name, *_, **options):
        files[file_name] = data

    def open_export_menu(figure, key, table=None, build_report=None):
        table = table or (lambda: charts.extract_figure_table(figure))
        charts._render_export_options(figure, key, table, build_report)

    monkeypatch.setattr(st, "download_button", record_download)
    for module in ("components.charts", "views.arc.chart"):
        monkeypatch.setattr(f"sentiart_ui.{module}.render_export_menu", open_export_menu)
    return files


def list_unescaped_elements(app):
    unescaped = []
    for element in [*app.main, *app.sidebar]:
        if element.proto is None or element.type == "code":
            continue
        for field, value in element.proto.ListFields():
            if element.type in ("html", "plotly_chart") and field.name in ("body", "spec"):
                pattern = r"(<|\\u003c)u(>|\\u003e)"
            elif field.name in MARKDOWN_FIELDS or (element.type, field.name) == (
                "radio",
                "options",
            ):
                pattern = r"<u>|\*z\*|\[q\]"
            else:
                continue
            # Text in `customdata` identifies a clicked point, and is never displayed.
            text = re.sub(r'"customdata":\[".*?"\]', "", str(value))
            if match := re.search(f".{{0,60}}({pattern}).{{0,40}}", text):
                unescaped.append((element.type, match[0]))
    return unescaped


def assert_download_is_escaped(name, data):
    suffix = name.rpartition(".")[2]
    if suffix == "csv":
        rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
        assert not [cell for row in rows for cell in row if re.match(r"=|\+A1", cell)], name
    elif suffix == "html":
        assert not re.search(rb"(<|\\u003c)u(>|\\u003e)\*", data), name
    elif suffix in ("svg", "xml"):
        # <f> is a worksheet's formula element.
        query = "//*[local-name()='u' or local-name()='f']/text()"
        assert not etree.fromstring(data).xpath(query), name
    elif suffix in ("docx", "xlsx", "zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                assert_download_is_escaped(member, archive.read(member))


def assert_tabs_are_escaped(app, key, downloads):
    """Visit each tab of `key`. Return the downloads that were checked, by file name."""
    unescaped = []
    for label in [tab.label for tab in app.run().tabs]:
        app.session_state[key] = label
        assert (label, list(app.run().exception)) == (label, [])
        unescaped += list_unescaped_elements(app)
    assert unescaped == []
    files = {}
    for name, build_file in downloads.items():
        assert not re.search(r"[<>*/\\]", name)
        if name.rpartition(".")[2] in CHECKED_SUFFIXES:
            files[name] = build_file() if callable(build_file) else build_file
            assert_download_is_escaped(name, files[name])
    return files


def build_text(english_book):
    paragraphs = english_book.text.split("\n\n")
    paragraphs[3::4] = [f"{PAYLOAD} and u z q agreed. {text}" for text in paragraphs[3::4]]
    return "\n\n".join(paragraphs)


def open_book_with_payloads(page, english_book):
    app, session = open_app(page)
    text = build_text(english_book)
    other = session.library.add_file(File(f"{PAYLOAD} 2.txt", text[3000:].encode()))
    session.open_files([File(f"{PAYLOAD}.txt", text.encode())])
    anchor = TextAnchor(" ".join(text.split("\n\n")[10].split()[:8]))
    edits = (TextEdit("split", (anchor,), PAYLOAD),)
    session.set_selection(replace(session.analysis.selection, title=PAYLOAD, edits=edits))
    arc = compute_arc(session.book)
    rows = "".join(f"{i},{PAYLOAD} {r},{i * r % 7 + 1}\n" for i in range(1, 13) for r in (1, 2))
    session.update_settings(segments=12)
    session.update_analysis(
        notes=(create_note(PAYLOAD, session.book, Stretch(0, 9)),),
        turning_point_edits=edit_turning_point(arc, find_turning_points(arc)[0], (), name=PAYLOAD),
        compared_books=(other,),
        cast_edits=(CastEdit("add", (CHARACTER_NAME,)),),
        ratings=(File(f"{PAYLOAD}.csv", f"segment,reader,{PAYLOAD} rating\n{rows}".encode()),),
        widget_values={"blank-scales": SCALE_NAME, f"label-blank-Lowest-{SCALE_NAME}": SCALE_NAME},
    )
    app.query_params.clear()
    return app.run(), session


def find_in_files(files, suffix, text):
    """Return the names of the files with `suffix` that hold `text`, escaped for XML in an SVG."""
    expected = (escape(text) if suffix == ".svg" else text).encode()
    return [name for name, data in files.items() if name.endswith(suffix) and expected in data]


def test_arc_page(english_book, downloads):
    app, _ = open_book_with_payloads("Arc", english_book)
    app.text_input("arc-search").set_value(PAYLOAD)
    find_widget(app.text_input, "Title").set_value(f"{PAYLOAD} title")
    downloads.clear()
    files = assert_tabs_are_escaped(app, "tab", downloads)
    assert find_in_files(files, ".svg", f"{PAYLOAD} title")
    assert find_in_files(files, "turning_points.csv", PAYLOAD)


def test_text_page(english_book):
    app, session = open_book_with_payloads("Text", english_book)
    assert PAYLOAD in [chapter.name for chapter in session.book.chapters]
    assert list_unescaped_elements(app) == []


@pytest.mark.parametrize(
    ("page", "suffix", "expected"),
    [("Ratings", "_ratings.csv", SCALE_NAME), ("Characters", "cast.csv", CHARACTER_NAME)],
)
def test_scale_and_character_names(page, suffix, expected, english_book, downloads):
    app, _ = open_book_with_payloads(page, english_book)
    downloads.clear()
    files = assert_tabs_are_escaped(app, f"{page.lower()}-tab", downloads)
    assert find_in_files(files, suffix, expected)


def test_language_model_reason(english_book, downloads, monkeypatch):
    monkeypatch.setattr(llm_rating, "is_shared", lambda: False)
    app, session = open_app()
    session.update_settings(scorer="llm", segments=12)
    app.query_params.clear()
    with run_mock_chat_server() as mock:
        mock.respond = lambda r: build_completion({"reason": PAYLOAD, "rating": r.rating})
        mock.set_environment(monkeypatch)
        monkeypatch.setenv("SENTIART_LLM_MODEL", PAYLOAD)
        click_button(app.run(), "Start rating")
    files = assert_tabs_are_escaped(app, "tab", downloads)
    assert find_in_files(files, "turning_points.csv", PAYLOAD)


def test_corpus_page(english_book, downloads):
    app, _ = open_app("Corpus")
    parts = build_text(english_book).split("\n\n")
    names = [f"{PAYLOAD}{index}.txt" for index in range(8)]
    rows = "".join(
        f"{name},{PAYLOAD}{i},{1820 + 9 * i},{i % 2},{PAYLOAD}{i % 2}\n"
        for i, name in enumerate(names)
    )
    collection = app.session_state["open-corpus"].collection
    collection.add_sources(
        [File(name, "\n\n".join(parts[i:] + parts[:i]).encode()) for i, name in enumerate(names)]
    )
    header = f"file,author,year,happy_ending,{PAYLOAD}"
    collection.upload_metadata([File("m.csv", f"{header}\n{rows}".encode())])
    collection.view["group"] = PAYLOAD
    find_widget(app.text_input, "Rename this corpus").set_value(PAYLOAD).run()
    assert collection.run.background_job.wait_until_done(120)
    files = assert_tabs_are_escaped(app, "corpus-tab", downloads)
    assert find_in_files(files, ".svg", f"{PAYLOAD}1")
