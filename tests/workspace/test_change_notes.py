"""The dashboard and the command line report a changed label list, once."""

import io
import json
import zipfile

import pytest
from streamlit.testing.v1 import AppTest

from sentiart_core.parsing.files import File
from sentiart_core.paths import APP_DIRECTORY, ASSETS_DIRECTORY
from sentiart_core.workspace.file_format import read_analysis
from sentiart_ui.session.state import SessionState

pytestmark = pytest.mark.spaces
DEMO_PATH = ASSETS_DIRECTORY / "demo" / "en.txt"
NOTE = "The label list Fear "


@pytest.fixture
def format_1_path(tmp_path):
    record = {
        "format": 1,
        "sentiart": "0.1.1",
        "settings": {"labels": "fear"},
        "selection": {},
        "notes": [],
        "choices": {},
        "book": ["en.txt"],
        "ratings": ["ratings.csv"],
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("analysis.json", json.dumps(record))
        archive.write(DEMO_PATH, "book/0")
        archive.write(DEMO_PATH.with_name("en_ratings.csv"), "ratings/0")
    path = tmp_path / "old.sentiart"
    path.write_bytes(buffer.getvalue())
    return path


def test_commands_print_the_note_if_they_use_the_list(cli, format_1_path):
    for arguments, expected_count in (
        (["arc", DEMO_PATH, "--settings", format_1_path], 1),
        (["arc", DEMO_PATH, "--settings", format_1_path, "--labels", "aap"], 0),
        (["fit", format_1_path], 1),
        (["fit", format_1_path, "--settings", format_1_path], 1),
    ):
        status, _, stderr = cli(*arguments)
        assert (status, stderr.count(NOTE)) == (0, expected_count)


def test_the_page_shows_the_note_once(format_1_path):
    session = SessionState()
    session.open_analysis(read_analysis(File.open(format_1_path)))
    app = AppTest.from_file(APP_DIRECTORY / "app.py", default_timeout=120)
    app.session_state["session"] = session

    def count_notes():
        assert not app.run().exception
        return sum(NOTE in warning.value for warning in app.warning)

    assert (count_notes(), count_notes()) == (1, 0)
    source = session.source
    session.switch_book("demo-de")
    session.switch_book(source)
    assert count_notes() == 0
