import logging
import time
from concurrent.futures import CancelledError
from dataclasses import replace
from datetime import date
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiart_core.analysis.arc import (
    build_methods_paragraph,
    build_segment_table,
    find_turning_points,
    fit_story_shape,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import Book, File
from sentiart_core.scoring import (
    ChatServer,
    LabelList,
    MissingRatingsError,
    RatingTask,
    Settings,
    append_run,
    compute_arc,
    encode_settings_query,
)
from sentiart_core.scoring.scorers.chat_client import RequestError
from sentiart_core.scoring.scorers.llm import MAX_PASSAGE_WORDS, build_prompt, parse_answer
from sentiart_core.workspace import Analysis, read_analysis, serialize_analysis, serialize_settings
from tests.mock_chat_server import build_completion, build_error, build_story, run_mock_chat_server

RATINGS = [2, 7, 4, 9]
BOOK = Book(build_story(RATINGS))
SETTINGS = Settings("en", scorer="llm", by="paragraph", window=1)
API_KEY = "secret-key-0123456789"


@pytest.fixture
def mock():
    with run_mock_chat_server() as server:
        yield server


def rate_book(mock, book=BOOK, settings=SETTINGS, **server_options):
    server = ChatServer(mock.url, **{"model": "mock-model"} | server_options)
    run = RatingTask(book, settings, server).rate_passages()
    return replace(settings, rating_runs=append_run(settings.rating_runs, run))


def list_ratings(settings):
    return [passage.rating for passage in settings.rating_runs[-1].passages]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"reason": "Sad.", "rating": 2}', (2, "Sad.", "")),
        ('```json\n{"rating": "7", "reason": "A\nB", "summary": "S"}\n```', (7, "A B", "S")),
        ('<think>{"rating": 1}</think> Here: {"rating": 6.5}', (6.5, "", "")),
        ('{"reason": "a\\ud800\\u001bb", "rating": 9, "summary": [1]}', (9, "a b", "")),
    ],
)
def test_answer_is_parsed(content, expected):
    assert parse_answer(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        *("", "I cannot rate this.", "7", '{"reason": "cut', '{"rating": 2} or {"rating": 8}'),
        *(f'{{"rating": {v}}}' for v in ("0", "10", "true", "null", "NaN", '"high"', "[5]")),
    ],
)
def test_invalid_answer_is_rejected(content):
    with pytest.raises(RequestError):
        parse_answer(content)


@pytest.mark.parametrize(
    "url", ["", "localhost:80", "file:///x", "http://u:pw@localhost", "http://localhost?k=pw"]
)
def test_invalid_url_is_rejected_without_quoting_it(url):
    with pytest.raises(SentiArtError, match="URL is invalid") as error:
        ChatServer(url, "model")
    assert "pw" not in str(error.value)


def test_prompt_names_the_label_list():
    assert "'Fear'" in build_prompt("fear")
    prompt = build_prompt(LabelList("Sea", ("wave", "tide"), ("dust",), (1.0, 2.0, 1.0)))
    assert "these words: tide, wave. 1 means very close to these: dust." in prompt


def test_passages_are_sent_in_order_with_the_running_summary(mock):
    mock.respond = lambda r: r.rating == 7 and build_completion({"rating": 7, "summary": "Plot."})
    assert list_ratings(rate_book(mock)) == RATINGS
    assert {request.path for request in mock.requests} == {"/v1/chat/completions"}
    assert [r.passage for r in mock.requests] == [p.strip() for p in BOOK.text.split("\n\n")]
    contexts = [request.message.partition("Passage:")[0].strip() for request in mock.requests]
    summaries = ["<b>Birds</b>: 2.", "Plot.", "Plot. <b>Birds</b>: 4."]
    assert contexts == ["", *(f"The story so far: {summary}" for summary in summaries)]


@given(st.integers(1, 12), st.integers(1, 500))
def test_passages_partition_the_text(segment_count, sentence_count):
    book = Book(build_story([1, 2], sentence_count))
    server = ChatServer("http://localhost", "model")
    task = RatingTask(book, SETTINGS.copy_with(segments=segment_count), server)
    firsts, lasts = np.array(task.list_pending_spans()).T
    assert [*firsts, 20 * sentence_count] == [0, *lasts]
    assert len(firsts) >= segment_count
    assert (lasts - firsts).max() <= 1.1 * MAX_PASSAGE_WORDS


@pytest.mark.parametrize("api_key", ["", API_KEY])
def test_only_the_named_server_and_key_are_used(mock, monkeypatch, caplog, api_key):
    caplog.set_level(logging.DEBUG)
    with run_mock_chat_server() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient\nAuthorization: ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        rate_book(mock, api_key=api_key)
    assert (len(mock.requests), other.requests) == (4, [])
    assert "ambient" not in str(mock.requests)
    assert mock.requests[0].headers.get("Authorization", "") == (api_key and f"Bearer {api_key}")
    assert API_KEY not in caplog.text


def test_redirect_is_not_followed(mock):
    with run_mock_chat_server() as other:
        mock.respond = lambda _: build_error(307, headers={"Location": other.url})
        with pytest.raises(SentiArtError, match="redirects"):
            rate_book(mock)
    assert (len(mock.requests), other.requests) == (1, [])


def test_key_that_the_server_echoes_is_not_stored(mock):
    mock.respond = lambda request: request.rating == 7 and build_error(400, f"Bad {API_KEY}")
    stored = str(rate_book(mock, api_key=API_KEY).rating_runs[0].passages)
    assert "Bad [API key]" in stored
    assert API_KEY not in stored + repr(ChatServer(mock.url, "model", API_KEY))


def test_rate_limit_waits_for_retry_after(mock, monkeypatch):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    mock.respond = lambda _: len(mock.requests) == 2 and build_error(429, "", {"Retry-After": "40"})
    assert list_ratings(rate_book(mock)) == RATINGS
    assert sum(delays) == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    "response",
    [
        build_completion("I will not."),
        build_completion(None, refusal="No."),
        build_completion({"rating": 5}, "content_filter"),
        build_error(400, "content policy"),
        build_error(503),
        (200, "<html>", {}),
    ],
)
def test_failed_passage_is_unrated_and_is_the_only_one_requested_again(mock, response):
    mock.respond = lambda request: request.rating == 7 and response
    settings = rate_book(mock)
    assert list_ratings(settings) == [2, None, 4, 9]
    mock.respond, mock.requests = lambda _: None, []
    assert list_ratings(rate_book(mock, settings=settings)) == RATINGS
    assert [request.rating for request in mock.requests] == [7]


def test_timeout_leaves_a_gap(mock, monkeypatch):
    monkeypatch.setattr("sentiart_core.scoring.scorers.chat_client.MAX_RETRY_COUNT", 0)
    released = Event()
    mock.respond = lambda request: request.rating == 7 and not released.wait()
    try:
        passages = rate_book(mock, timeout_seconds=2).rating_runs[0].passages
    finally:
        released.set()
    assert (passages[1].rating, passages[1].reason) == (None, "no answer came within 2 seconds")


def test_cancellation_does_not_wait_for_the_server(mock):
    released, saved_runs = Event(), []
    mock.respond = lambda request: request.rating == 7 and not released.wait()

    def cancel_second_request(message, fraction):
        if len(mock.requests) == 2:
            raise CancelledError

    task = RatingTask(BOOK, SETTINGS, ChatServer(mock.url, "model"))
    with pytest.raises(CancelledError):
        task.rate_passages(saved_runs.append, cancel_second_request)
    released.set()
    assert [len(run.passages) for run in saved_runs] == [1]


def test_context_overflow_halves_the_passage(mock):
    overflow = build_error(400, "the request exceeds the available context size")
    mock.respond = lambda r: r.rating == 7 and len(r.passage.split()) > 60 and overflow
    settings = rate_book(mock)
    assert list_ratings(settings) == [2, 7, 7, 4, 9]
    assert (rate_book(mock, settings=settings), len(mock.requests)) == (settings, 6)


def test_failed_passage_can_be_split_on_resumption(mock):
    mock.respond = lambda request: request.rating == 7 and build_completion("No.")
    settings = rate_book(mock)
    mock.respond = lambda request: len(request.passage.split()) > 60 and build_error(413)
    assert list_ratings(rate_book(mock, settings=settings)) == [2, 7, 7, 4, 9]


@pytest.mark.parametrize("name", ["temperature", "response_format"])
def test_unsupported_parameter_is_dropped(mock, name):
    mock.respond = lambda request: name in request.body and build_error(400, f"Unknown: {name}")
    assert (list_ratings(rate_book(mock)), len(mock.requests)) == (RATINGS, 5)


@pytest.mark.parametrize(
    ("response", "message", "request_count"),
    [
        (build_error(401), "API key", 1),
        (build_error(404), "/v1", 1),
        (build_error(429), "rate limit", 4),
        (build_error(429, "", {"Retry-After": "3600"}), "rate limit", 1),
        (build_completion("Hello!"), "not JSON", 5),
    ],
)
def test_persistent_failure_stops_the_run(mock, response, message, request_count):
    mock.respond = lambda _: response
    with pytest.raises(SentiArtError, match=message):
        rate_book(mock, Book(build_story([5] * 9)))
    assert len(mock.requests) == request_count


@pytest.mark.spaces
def test_arc_has_the_ratings_gaps_and_reasons_but_no_band_or_test(mock):
    mock.respond = lambda request: request.rating == 7 and build_completion(None, refusal="No.")
    arc = compute_arc(BOOK, rate_book(mock))
    np.testing.assert_array_equal(arc.score, [2, np.nan, 4, 9])
    assert (arc.band, arc.total_coverage, arc.has_shared_ratings) == (None, 0.75, False)
    assert "the model refused" in arc.notes[0]
    assert build_segment_table(arc)["reason"][:2] == ["<b>Birds</b>: 2.", ""]
    peak = find_turning_points(arc)[0]
    assert (peak.type, peak.significant, peak.get_reason(arc)) == ("peak", None, "<b>Birds</b>: 9.")
    paragraph = build_methods_paragraph(arc)
    for expected in ("model-labelled", "mock-model", build_prompt("aap"), str(date.today())):
        assert expected in paragraph


@pytest.mark.spaces
def test_changed_settings_and_text_reuse_ratings_without_requests(mock):
    settings = rate_book(mock)
    assert compute_arc(BOOK, settings.copy_with(segments=2)).score.tolist() == [4.5, 6.5]
    assert "share ratings" in compute_arc(BOOK, settings.copy_with(segments=8)).notes[0]
    corrected = Book(BOOK.text.replace("seven birds", "seven small birds", 1))
    np.testing.assert_array_equal(compute_arc(corrected, settings).score, [2, np.nan, 4, 9])
    for book, changes in ((BOOK, {"labels": "fear"}), (Book(build_story([1, 1])), {})):
        with pytest.raises(MissingRatingsError):
            compute_arc(book, settings.copy_with(**changes))
    assert len(mock.requests) == 4


@pytest.mark.spaces
def test_run_on_the_current_segments_is_preferred(mock):
    settings = rate_book(mock, settings=rate_book(mock).copy_with(segments=2))
    assert compute_arc(BOOK, settings).score.tolist() == [2, 4]
    assert compute_arc(BOOK, settings.copy_with(by="paragraph")).score.tolist() == RATINGS


@pytest.mark.spaces
def test_shape_is_not_tested_on_shared_ratings(mock):
    book = Book(build_story(RATINGS, 60))
    with pytest.raises(SentiArtError, match="each of 24 equal segments"):
        fit_story_shape(compute_arc(book, rate_book(mock, book)))


def test_ratings_are_saved_with_the_analysis_only(mock):
    settings = rate_book(mock, api_key=API_KEY)
    analysis = Analysis((File("a.txt", b"text"),), rating_runs=settings.rating_runs)
    loaded = read_analysis(File("a.sentiart", serialize_analysis(analysis)))
    assert replace(loaded, settings=SETTINGS).settings == settings
    assert encode_settings_query(settings) == encode_settings_query(SETTINGS)
    assert serialize_settings(settings) == serialize_settings(SETTINGS)


def test_speech_alone_is_refused():
    assert Settings(discourse="speech").copy_with(scorer="llm").discourse == "all"
    with pytest.raises(SentiArtError, match="whole passages"):
        SETTINGS.copy_with(discourse="speech")
