"""Controls match the settings that figures use, and work is preserved."""

import os
from dataclasses import replace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.files import File
from sentiart_core.paths import APP_DIRECTORY
from sentiart_core.scoring.labels.lexicon import Lexicon
from sentiart_core.spaces.store import READ_ONLY_ENV_VAR, remove_space
from sentiart_core.workspace import Workspace, load_demo_books
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import CHOICE_KEYS, parse_choices
from sentiart_core.workspace.notes import Note
from sentiart_ui.components.progress import is_shared
from sentiart_ui.session.access import Access
from sentiart_ui.session.page_frame import PAGES
from sentiart_ui.session.sidebar_workspace import _serialize_entries
from sentiart_ui.session.state import SessionState
from tests.parsing.samples import build_headed_story


def run_page(session, page):
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    app.session_state["session"] = session
    if page != "Arc":
        app.switch_page(f"pages/{page}.py")
    assert not app.run().exception
    return app


def find_selectbox(app, label):
    return next(selectbox for selectbox in app.selectbox if selectbox.label == label)


@pytest.mark.parametrize("scoring", [{"lexicon": Lexicon("Mine", {"a": 1})}, {"scorer": "context"}])
@pytest.mark.spaces
def test_a_page_about_labels_shows_the_labels_and_space_that_it_uses(scoring):
    session = SessionState()
    session.update_settings(labels="fear")
    session.update_settings(**scoring)
    app = run_page(session, "Methods")
    assert any("the sentence's Fear" in element.value for element in app.markdown)
    assert (find_selectbox(app, "Label list").value, find_selectbox(app, "Vector space").value) == (
        "fear",
        "auto",
    )


@pytest.mark.parametrize(
    ("headings", "title"),
    [
        (("THE FERRY", "THE MILL", "THE WELL"), "THE FERRY"),
        (("Chapter 1", "Chapter 2", "Chapter 3"), "Tales: Chapter 1"),
    ],
)
def test_a_chapter_range_gets_a_distinct_title(headings, title):
    session = SessionState()
    session.open_files([File("Tales.txt", build_headed_story(*headings).encode())])
    app = run_page(session, "Text")
    find_selectbox(app, "To chapter").set_value(1).run()
    assert session.book.title == title
    find_selectbox(app, "To chapter").set_value(3).run()
    assert session.book.title == "Tales"


def test_books_with_one_title_stay_distinct():
    session = SessionState()
    title, sources = session.book.title, [session.source]
    for text in ("It was a fine day.", "It was a sad day."):
        session.open_files([File(f"{title}.txt", text.encode())])
        session.update_analysis(notes=(Note(text, "It was", 0),))
        sources.append(session.source)
    app = run_page(session, "Text")
    assert len(set(options := find_selectbox(app, "Book").options)) == len(options)
    find_selectbox(app, "Book").set_value(sources[1]).run()
    assert session.analysis.notes[0].text == session.book.text == "It was a fine day."
    find_selectbox(app, "Book").set_value(sources[0]).run()
    assert session.book is session.shelf_book.book


def test_a_duplicate_is_independent_and_lists_serve_every_book():
    session, lexicon = SessionState(), Lexicon("Mine", {"fine": 1.0})
    session.open_files([File("One.txt", b"It was a fine day. Then the rain came.")])
    session.update_settings(lexicon=lexicon)
    original = session.source
    next(b for b in run_page(session, "Text").button if b.label == "Duplicate").click().run()
    session.set_selection(replace(session.analysis.selection, start="Then the"))
    assert (session.book.title, session.book.text) == ("One (copy)", "Then the rain came.")
    later_session = SessionState(session.access)
    assert later_session.custom_lists == {lexicon.key: lexicon}
    later_session.switch_book(original)
    assert later_session.book.text.startswith("It was")


@pytest.mark.parametrize(
    ("page", "widget_values", "choices"),
    [
        (
            "Ending",
            {"ending-tab": "Read the ending", "ending-length": 500},
            {"sections": {"final": 7}},
        ),
        (
            "Characters",
            {"characters-tab": "Arcs"},
            {"cast": [["add", "sea"]], "characters": ["sea"]},
        ),
    ],
)
@pytest.mark.spaces
def test_a_link_carries_the_choices_and_the_tab(page, widget_values, choices):
    session = SessionState()
    session.update_analysis(**parse_choices(choices))
    assert not session.analysis.invalid_keys
    sender = run_page(session, page)
    for key, value in widget_values.items():
        sender.session_state[key] = value
    sender.run()
    recipient = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    recipient.switch_page(f"pages/{page}.py").query_params.update(sender.query_params)
    assert not recipient.run().exception
    assert recipient.session_state["session"].analysis == session.analysis
    assert {key: recipient.session_state[key] for key in widget_values} == widget_values


@pytest.mark.parametrize("value", ["", "[", "*", "null", "[[1]]", '"\\ud800"', "7"])
@pytest.mark.spaces
def test_an_invalid_link_raises_no_exception(value):
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    names = [
        *CHOICE_KEYS,
        "span",
        "window",
        "ending-tab",
        "ending-value",
        "ending-length",
        "corpus",
    ]
    app.switch_page("pages/Ending.py").query_params.update(dict.fromkeys(names, value))
    assert not app.run().exception


@pytest.mark.parametrize(
    "wrong", [3, [[1], None, "x"], {"final": "a", "layout": [1], "without": 3}]
)
@pytest.mark.spaces
def test_saved_choices_of_invalid_type_raise_on_no_page(wrong):
    names = "also scorers compared cast characters ratings sections neighbours neighbours_of"
    session = SessionState()
    choices = parse_choices(dict.fromkeys(names.split(), wrong))
    session.open_analysis(Analysis(session.analysis.files, **choices))
    assert any("“cast” is damaged" in element.value for element in run_page(session, "Arc").error)
    for page in ("Arc", *PAGES):
        assert not run_page(session, page).error


@pytest.mark.spaces
def test_stale_names_in_choices_break_no_page():
    keys = ("also", "scorers", "compared", "characters", "other_spaces", "norms_labels")
    session = SessionState()
    session.update_analysis(**parse_choices({key: ["missing"] for key in keys}))
    for page in ("Arc", "Words", "Characters"):
        run_page(session, page)


@pytest.mark.spaces
def test_overlays_round_trip_through_query_parameters():
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    app.query_params["also"] = "fear,joy,fear"
    assert not app.run().exception
    assert app.session_state["session"].analysis.overlay_labels == ("fear", "joy")
    app.multiselect(key="overlay_labels").unselect("fear").run()
    assert app.query_params["also"] in ("joy", ["joy"])


@pytest.mark.spaces
def test_a_non_loopback_address_makes_spaces_read_only(monkeypatch, isolated_data_directory):
    get_option = st.get_option
    monkeypatch.setenv(READ_ONLY_ENV_VAR, "")
    monkeypatch.setattr(
        st, "get_option", lambda key: "0.0.0.0" if key == "server.address" else get_option(key)
    )
    assert is_shared()
    assert not os.environ[READ_ONLY_ENV_VAR]
    run_page(SessionState(), "Text")
    with pytest.raises(SentiArtError, match="shared server"):
        remove_space("it_core_news_md")


@pytest.mark.spaces
def test_a_corpus_is_saved_deleted_and_restored(tmp_path, english_book):
    def click_button(label):
        next(button for button in app.button if button.label.startswith(label)).click().run()
        assert not app.exception

    (directory := tmp_path / "books").mkdir()
    (directory / "a.txt").write_text(english_book.text, "utf-8")
    app = run_page(SessionState(Access(Workspace(tmp_path))), "Corpus")
    app.text_input(key="corpus-folder").set_value(str(directory)).run()
    app.text_input(key="corpus-periods").set_value("1900").run()
    collection = app.session_state["open-corpus"].collection
    assert collection.run.background_job.wait_until_done(120)
    collection.edits["a.txt"] = {"year": 1850}
    app.switch_page("pages/Text.py").run()
    expected = collection.to_inputs()

    workspace = Workspace(tmp_path)
    app = run_page(SessionState(Access(workspace)), "Corpus")
    assert app.session_state["open-corpus"].collection.to_inputs() == expected
    assert list(tmp_path.glob("cache/*/*.json"))
    click_button("Delete this corpus")
    assert not workspace.store.list_titles("corpus")
    assert not list(tmp_path.glob("cache/*/*.json"))
    click_button("Undo")
    assert app.session_state["open-corpus"].collection.to_inputs() == expected
    click_button("New")
    assert not app.session_state["open-corpus"].collection.sources


@pytest.mark.spaces
def test_a_compared_book_is_saved_with_the_analysis(english_book):
    session = SessionState()
    other = session.library.add_file(File("Other.txt", english_book.text[3000:].encode()))
    session.update_analysis(compared_books=(other, "demo-de"))
    saved = File("a.sentiart", _serialize_entries(session, [session.entry.entry_id]))
    recipient = SessionState()
    recipient.switch_book(recipient.library.add_file(saved))

    def render_titles():
        import streamlit as st

        from sentiart_ui.session.compared_books import render_compared_books

        st.text([book.title for book, _ in render_compared_books(st.session_state["session"])])

    app = AppTest.from_function(render_titles, default_timeout=120)
    app.session_state["session"] = recipient
    assert app.run().text[0].value == str(["Other", load_demo_books()["demo-de"].book.title])
