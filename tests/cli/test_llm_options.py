import io
import json
import signal
import subprocess
import sys
from pathlib import Path
from threading import Event

import pandas as pd
import pytest

from sentiart_core.parsing import File
from sentiart_core.scoring import Settings
from sentiart_core.workspace import (
    Analysis,
    load_cached_run,
    serialize_analysis,
    serialize_settings,
)
from tests.mock_chat_server import build_error, build_story, run_mock_chat_server

pytestmark = pytest.mark.spaces

RATINGS = [2, 7, 4, 9, 1, 6]
OPTIONS = ["--scorer=llm", "--by=paragraph", "--language=en"]
SETTINGS = Settings("en", scorer="llm", by="paragraph")


@pytest.fixture(autouse=True)
def mock(isolated_data_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(build_story(RATINGS))
    with run_mock_chat_server() as server:
        server.set_environment(monkeypatch)
        yield server


def read_scores(result):
    status, output, notes = result
    assert status == 0, notes
    return pd.read_csv(io.StringIO(output), sep=None, engine="python").score.tolist()


def write_analysis(runs=()):
    analysis = Analysis((File.open("story.txt"),), settings=SETTINGS, rating_runs=runs)
    Path("saved.sentiart").write_bytes(serialize_analysis(analysis))


def test_there_is_no_default_server(cli, mock, monkeypatch):
    monkeypatch.delenv("SENTIART_LLM_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    status, _, notes = cli("arc", "story.txt", *OPTIONS)
    assert (status, mock.requests) == (1, [])
    assert "SENTIART_LLM_URL" in notes


def test_failed_run_resumes_and_a_complete_one_sends_nothing(cli, mock):
    mock.respond = lambda request: request.rating == 9 and build_error(402)
    status, _, notes = cli("arc", "story.txt", *OPTIONS)
    assert (status, mock.url in notes, "resume" in notes) == (1, True, True)
    mock.respond, mock.requests = lambda _: None, []
    assert read_scores(cli("arc", "story.txt", *OPTIONS)) == RATINGS
    assert cli("turning-points", "story.txt", *OPTIONS, "-o", "report.docx")[0] == 0
    assert [request.rating for request in mock.requests] == RATINGS[3:]


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to one process")
def test_interrupted_run_resumes(cli, mock):
    reached, released = Event(), Event()
    mock.respond = lambda request: request.rating == 4 and (reached.set() or not released.wait())
    command = [sys.executable, "-m", "sentiart_core", "arc", "story.txt", *OPTIONS]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(120)
        process.send_signal(signal.SIGINT)
    released.set()
    assert process.returncode == 130
    mock.requests = []
    assert read_scores(cli("arc", "story.txt", *OPTIONS)) == RATINGS
    assert [request.rating for request in mock.requests] == RATINGS[2:]


def test_saved_files_and_other_commands_send_nothing(cli, mock):
    write_analysis()
    Path("settings.json").write_bytes(serialize_settings(SETTINGS))
    for arguments in (
        ["arc", "saved.sentiart"],
        ["arc", "story.txt", "--settings=settings.json"],
        ["arc", "story.txt", *OPTIONS, "--robustness"],
        ["characters", "story.txt", *OPTIONS],
    ):
        assert cli(*arguments)[0] == 1
    assert mock.requests == []


def test_saved_analysis_rebuilds_offline(cli, mock, monkeypatch, isolated_data_directory):
    monkeypatch.setenv("SENTIART_LLM_API_KEY", "secret-key-0123456789")
    cli("arc", "story.txt", *OPTIONS)
    (path,) = isolated_data_directory.glob("workspace/llm/*")
    assert "secret-key" not in path.read_text()
    write_analysis((load_cached_run(path.stem),))
    path.write_text("damaged")
    assert load_cached_run(path.stem) is None
    assert read_scores(cli("arc", "saved.sentiart")) == RATINGS
    assert cli("arc", "saved.sentiart", "--compare=saved.sentiart", "-o", "figure.svg")[0] == 0
    monkeypatch.delenv("SENTIART_LLM_URL")
    assert read_scores(cli("arc", "saved.sentiart", "--scorer=llm")) == RATINGS
    assert len(mock.requests) == len(RATINGS)


def test_fit_rates_the_passages_that_readers_rated(cli, mock):
    table = {"text": build_story(RATINGS).split("\n\n"), "rating": RATINGS}
    pd.DataFrame(table).to_csv("rated.csv", index=False)
    assert cli("fit", "rated.csv", "--language=en", "--filter=all", "--show=rivals")[0] == 0
    assert mock.requests == []
    status, output, notes = cli("fit", "rated.csv", "--language=en", "--scorer=llm", "--json")
    assert status == 0, notes
    assert json.loads(output)["r"] == pytest.approx(1)
