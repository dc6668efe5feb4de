"""Only the start button sends a request, and only to the server that the page names."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from sentiart_core.parsing import File
from sentiart_core.paths import APP_DIRECTORY
from sentiart_core.workspace import Workspace
from sentiart_ui.session import llm_rating
from sentiart_ui.session.access import Access
from sentiart_ui.session.location import PAGES
from sentiart_ui.session.query_parameters import apply_query, build_query
from sentiart_ui.session.state import SessionState
from tests.mock_chat_server import build_error, build_story, run_mock_chat_server

pytestmark = pytest.mark.spaces

RATINGS = [2, 7, 4, 9]
API_KEY = "secret-key-0123456789"


@pytest.fixture
def mock():
    with run_mock_chat_server() as server:
        yield server


@pytest.fixture
def app(tmp_path, isolated_data_directory, monkeypatch):
    monkeypatch.setattr(llm_rating, "is_shared", lambda: False)
    session = SessionState(Access(Workspace(tmp_path)))
    session.open_files([File("story.txt", build_story(RATINGS).encode())])
    session.update_settings(language="en", scorer="llm", by="paragraph")
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    app.session_state["session"], app.session_state["is-located"] = session, True
    return app


def click_button(app, label):
    next(button for button in app.button if button.label == label).click().run()
    if "llm-job" in app.session_state:
        assert app.session_state["llm-job"].wait_until_done(120)
    assert not app.run().exception


def submit_server(app, url, api_key=""):
    for name, value in {"url": url, "model": "mock-model", "key": api_key}.items():
        app.text_input(f"llm-{name}").set_value(value)
    click_button(app, "Use this server")


def test_rating_starts_resumes_and_is_saved_without_the_key(app, mock, tmp_path):
    submit_server(app.run(), mock.url, API_KEY)
    assert any("127.0.0.1" in text.value and "4 requests" in text.value for text in app.markdown)
    assert mock.requests == []
    mock.respond = lambda request: request.rating == 4 and build_error(402)
    click_button(app, "Start rating")
    assert "402" in app.error[0].value
    mock.respond = lambda _: None
    click_button(app, "Resume rating")
    assert [request.rating for request in mock.requests] == [2, 7, 4, 4, 9]
    assert mock.requests[-1].headers["Authorization"] == f"Bearer {API_KEY}"
    session = app.session_state["session"]
    (run,) = Workspace(tmp_path).load_entry(session.entry.entry_id).rating_runs
    assert [passage.rating for passage in run.passages] == RATINGS
    assert API_KEY.encode() not in (tmp_path / "workspace.sqlite").read_bytes()
    query = build_query(session)
    assert "mock" not in json.dumps(query)
    apply_query(session, query | {"window": "3"}, prefer_saved=False)
    session.save_preview()
    assert session.settings.rating_runs == (run,)


def test_no_page_tab_or_setting_sends_a_request(app, mock, monkeypatch):
    mock.set_environment(monkeypatch)
    click_button(app.run(), "Start rating")
    app.session_state["session"].update_settings(segments=3)
    for tab in ("Passage", "Compare", "Robustness", "Methods"):
        app.session_state["tab"] = tab
        assert not app.run().exception
    for labels in ("aap", "fear"):
        app.session_state["session"].update_settings(labels=labels)
        for page in PAGES:
            assert not app.switch_page(f"pages/{page}.py").run().exception
    assert len(mock.requests) == len(RATINGS)


def test_environment_key_is_not_sent_to_another_url(app, mock, monkeypatch):
    mock.set_environment(monkeypatch)
    monkeypatch.setenv("SENTIART_LLM_API_KEY", API_KEY)
    with run_mock_chat_server() as other:
        submit_server(app.run(), other.url)
        click_button(app, "Start rating")
    assert (mock.requests, len(other.requests)) == ([], len(RATINGS))
    assert API_KEY not in str(other.requests)


def test_visitor_of_a_shared_server_cannot_set_the_server(app, monkeypatch):
    monkeypatch.setattr(llm_rating, "is_shared", lambda: True)
    assert "visitors cannot" in app.run().info[0].value
    assert "Server URL" not in [text_input.label for text_input in app.text_input]
