"""Uploads, widget values and selections reach a new session of the same workspace."""

import pytest
from streamlit.testing.v1 import AppTest

from sentiart_core.analysis.arc import Stretch
from sentiart_core.paths import APP_DIRECTORY
from sentiart_ui.session.access import Access
from sentiart_ui.session.query_parameters import build_query
from sentiart_ui.session.state import SessionState

pytestmark = pytest.mark.spaces

WORDS = "mud rain storm stone road door chair lamp bread river garden morning sun".split()


def open_app(page="Arc", query=None, workspace=None):
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    app.session_state["session"] = session = SessionState(workspace and Access(workspace))
    if page != "Arc":
        app.switch_page(f"pages/{page}.py")
    app.query_params.update({"book": "demo-en"} | (query or {}))
    assert not app.run().exception
    return app, session


def find_widget(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def upload_file(app, label, name, text):
    find_widget(app.file_uploader, label).upload(name, text.encode())
    assert not app.run().exception


def join_captions(app):
    return " ".join(caption.value for caption in app.caption)


def test_link_holds_the_panel_chapters_and_the_selected_text():
    app, session = open_app(query={"tab": "Compare"})
    session.segment, session.stretch = 1, Stretch(119, 140)
    find_widget(app.multiselect, "Or stack").set_value([3]).run()
    app, recipient = open_app(query=build_query(session) | {"tab": "Compare"})
    assert find_widget(app.multiselect, "Or stack").value == [3]
    assert recipient.stretch == Stretch(119, 140)


def test_invalid_values_in_a_link_get_their_defaults():
    query = {
        "widget_values": '{"blank-scales":7,"blank-Highest-rating":10000000000000000}',
        "words": "5-99999999",
    }
    app, session = open_app("Ratings", query)
    assert find_widget(app.text_input, "Scales to rate").value == "rating"
    assert find_widget(app.number_input, "Highest").value == 7
    assert session.stretch is None


def test_every_norms_upload_is_kept():
    query = {"words-tab": "Word norms"}
    app, session = open_app("Words", query)
    for name, count in (("first.csv", 13), ("second.csv", 12)):
        rows = (f"{word},{index}" for index, word in enumerate(WORDS[:count]))
        upload_file(app, "Upload word ratings", name, "word,valence\n" + "\n".join(rows))
    app, _ = open_app("Words", query, session.workspace)
    assert "12 words" in join_captions(app)
    first_id = next(iter(session.workspace.store.list_titles("upload")))
    find_widget(app.selectbox, "Saved word ratings").set_value(first_id).run()
    assert "13 words" in join_captions(app)


def test_reference_list_is_kept():
    app, session = open_app("Words")
    upload_file(app, "Measure overlap", "nature.txt", "\n".join(WORDS))
    assert "words of nature.txt" in join_captions(open_app("Words", {}, session.workspace)[0])


def test_label_list_keeps_its_column_mapping():
    app, session = open_app()
    upload_file(app, "Your own label list", "town.csv", "positive,negative\ncity,farm")
    app, _ = open_app(workspace=session.workspace)
    find_widget(app.button, "Columns of town.csv").click().run()
    assert find_widget(app.selectbox, "negative").value == "negative"
