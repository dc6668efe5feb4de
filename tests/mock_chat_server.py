"""A loopback mock of an OpenAI-compatible chat server, and a story whose ratings are known."""

import json
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

NUMBER_WORDS = "one two three four five six seven eight nine".split()


def build_story(ratings, sentence_count=12):
    """One paragraph of 10-word sentences per rating. Each sentence names its rating."""
    return "\n\n".join(
        f"The old woman counted {NUMBER_WORDS[rating - 1]} birds on the {chr(97 + index)} road. "
        * sentence_count
        for index, rating in enumerate(ratings)
    )


def build_completion(content, finish_reason="stop", **message):
    content = json.dumps(content) if isinstance(content, dict) else content
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


def build_error(status, message="error", headers=None):
    return status, {"error": {"message": message}}, headers or {"Retry-After": "0.01"}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def passage(self):
        return self.message.partition("Passage:\n")[2]

    @property
    def rating(self):
        match = re.search(r"counted (\w+) birds", self.passage)
        return NUMBER_WORDS.index(match[1]) + 1 if match else len(self.passage) % 9 + 1


@dataclass
class MockChatServer:
    """`respond(request)` returns a (status, body, headers) tuple, or None for a valid answer."""

    url: str = ""
    respond: object = lambda request: None
    requests: list = field(default_factory=list)

    def set_environment(self, monkeypatch):
        monkeypatch.setenv("SENTIART_LLM_URL", self.url)
        monkeypatch.setenv("SENTIART_LLM_MODEL", "mock-model")


@contextmanager
def run_mock_chat_server():
    mock = MockChatServer()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append(request := Request(self.path, dict(self.headers), body))
            answer = {"reason": f"<b>Birds</b>: {request.rating}.", "rating": request.rating}
            status, body, headers = mock.respond(request) or build_completion(answer)
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            with suppress(OSError):  # the client has timed out
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(data)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
