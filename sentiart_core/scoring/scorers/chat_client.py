"""Chat completions from the OpenAI-compatible server that the user names.

This is the only module that sends a book's text over the network.
"""

import json
import math
import os
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from sentiart_core.errors import SentiArtError
from sentiart_core.text_formatting import truncate_text

DEFAULT_TIMEOUT_SECONDS = 300.0
MAX_RETRY_COUNT = 3
_CONNECT_TIMEOUT_SECONDS = 10.0
_POLL_SECONDS = 0.2
_MIN_SECRET_LENGTH = 8
"""A shorter API key is a placeholder such as "none", and redacting it would garble text."""
_CONTEXT_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|maximum (context|model length)|too (long|large)"
    r"|too many tokens|tokens.{0,40}(exceed|must be <=)|exceed.{0,40}tokens",
    re.IGNORECASE,
)
_STATUS_ADVICE = {
    401: "check the API key",
    402: "check the account's credit",
    403: "check the API key and your permission to use the model",
    404: "check the model's name, and the URL, which usually ends in /v1",
    405: "check the URL, which usually ends in /v1",
    429: "wait until its rate limit or quota allows more requests",
}
"""The HTTP statuses that would recur for every passage."""


class RequestError(Exception):
    """One request failed, and the next may succeed."""


class ContextOverflowError(RequestError):
    """The request and its answer do not fit in the model's context."""


class ServerUnavailableError(RequestError):
    """The server timed out or reported an internal error, on every retry."""


def _is_valid_url(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname and parts.hostname.encode("idna"))
            and parts.port != 0
            and url.isprintable()
            and not re.search(r"[\s@?#\\]", url)
        )
    return False


@dataclass(frozen=True)
class ChatServer:
    url: str
    model: str
    api_key: str = field(default="", repr=False)
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS

    def __post_init__(self) -> None:
        # The messages do not quote the values, which can contain a credential.
        if not _is_valid_url(self.url):
            raise SentiArtError(
                "The language model's URL is invalid; give one such as http://localhost:8080/v1, "
                "without a user name, password or query."
            )
        if not self.model or not self.model.isprintable():
            raise SentiArtError("The model is not named; give its name as the server lists it.")
        if not re.fullmatch(r"[!-~]*", self.api_key):
            raise SentiArtError("The API key has a space or a non-ASCII character; copy it again.")


def read_timeout_seconds() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get("SENTIART_LLM_TIMEOUT") or DEFAULT_TIMEOUT_SECONDS)
        if math.isfinite(seconds) and 0 < seconds <= 86_400:
            return seconds
    raise SentiArtError("SENTIART_LLM_TIMEOUT is invalid; give a number of seconds up to 86400.")


def read_chat_server() -> ChatServer | None:
    """The server in the SENTIART_LLM_* variables, or None unless they give a URL and a model."""
    url, model, api_key = (
        os.environ.get(f"SENTIART_LLM_{name}", "").strip() for name in ("URL", "MODEL", "API_KEY")
    )
    return ChatServer(url, model, api_key, read_timeout_seconds()) if url and model else None


class ChatClient:
    """Requests answers that follow a JSON `schema`.

    `on_wait` is called repeatedly while a request is pending, and cancels it by raising. Its
    argument is the delay before the latest retry in seconds, or None if there has been no retry.
    """

    def __init__(
        self, server: ChatServer, schema: dict[str, Any], on_wait: Callable[[float | None], object]
    ) -> None:
        import httpx2
        import openai

        self._server, self._on_wait = server, on_wait
        self._retry_delay: float | None = None
        self._optional_parameters: dict[str, Any] = {
            "temperature": 0,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "passage_rating", "strict": True, "schema": schema},
            },
        }
        self._client = openai.OpenAI(
            base_url=server.url.rstrip("/").removesuffix("/chat/completions"),
            api_key="unused",
            timeout=httpx2.Timeout(server.timeout_seconds, connect=_CONNECT_TIMEOUT_SECONDS),
            max_retries=MAX_RETRY_COUNT,
            on_retry=lambda event: setattr(self, "_retry_delay", event.planned_delay),
            # An explicit transport ignores the proxy variables, so only `server` gets the text.
            http_client=httpx2.Client(
                transport=httpx2.HTTPTransport(),
                follow_redirects=False,
                event_hooks={"request": [self._replace_headers]},
            ),
        )

    def close(self) -> None:
        """Close the connection. A cancelled request is not retried after this."""
        self._client.close()

    def _replace_headers(self, request: Any) -> None:
        """Discard the library's headers, which include the values of OPENAI_* variables."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "SentiArt",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
        )
        if self._server.api_key:
            request.headers["Authorization"] = f"Bearer {self._server.api_key}"

    def _redact_key(self, text: str) -> str:
        key = self._server.api_key
        return text.replace(key, "[API key]") if len(key) >= _MIN_SECRET_LENGTH else text

    def _build_status_error(self, status: int, body: Any) -> Exception:
        url = self._server.url
        if status < 400:
            return SentiArtError(
                f"{url} redirects elsewhere (HTTP {status}), and the text was not sent on; give "
                "the server's final URL."
            )
        if status in _STATUS_ADVICE:  # the body is omitted, since it can quote part of the key
            return SentiArtError(f"{url} answered HTTP {status}; {_STATUS_ADVICE[status]}.")
        if status == 413 or _CONTEXT_OVERFLOW.search(str(body)):
            return ContextOverflowError("the passage exceeds the model's context")
        message = body.get("message", body) if isinstance(body, dict) else body
        detail = truncate_text(sanitize_text(self._redact_key(str(message))), 160)
        error_type = ServerUnavailableError if status >= 500 else RequestError
        return error_type(f"the server answered HTTP {status} ({detail})")

    def _post_messages(self, messages: list[Any]) -> str:
        import httpx2
        import openai

        payload = {"model": self._server.model, "messages": messages, **self._optional_parameters}
        try:
            return self._client.post(
                "/chat/completions", cast_to=httpx2.Response, body=payload
            ).text
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                seconds = self._server.timeout_seconds
                raise ServerUnavailableError(f"no answer came within {seconds:g} seconds") from None
            raise SentiArtError(
                f"The connection to {self._server.url} failed; check the URL, and that the server "
                "is running and has a trusted certificate if it uses HTTPS."
            ) from None
        except openai.APIStatusError as error:
            body = str(error.body).replace("json_schema", "response_format")
            rejected = [name for name in self._optional_parameters if name in body]
            if error.status_code not in (400, 422) or not rejected:
                raise self._build_status_error(error.status_code, error.body) from None
            del self._optional_parameters[rejected[0]]  # not every server or model supports them
            return self._post_messages(messages)

    def _wait_for_response(self, messages: list[Any]) -> str:
        """Post in a daemon thread, so that neither cancellation nor exit waits for the server."""
        future: Future[str] = Future()
        self._retry_delay = None

        def post_messages() -> None:
            try:
                future.set_result(self._post_messages(messages))
            except Exception as error:
                future.set_exception(error)

        self._on_wait(None)
        Thread(target=post_messages, daemon=True).start()
        while not wait([future], _POLL_SECONDS).done:
            self._on_wait(self._retry_delay)
        return future.result()

    def request_answer(self, system_prompt: str, user_message: str) -> str:
        """The answer's text. Raises RequestError, or SentiArtError if no request can succeed."""
        body = self._wait_for_response(
            [
                {"role": "system", "content": system_prompt},
                {"role": "user", "content": user_message},
            ]
        )
        try:
            choice = json.loads(body)["choices"][0]
            if choice.get("finish_reason") == "length":
                raise ContextOverflowError("the answer exceeds the model's context or length limit")
            if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
                raise RequestError("the model refused")
            return self._redact_key(choice["message"]["content"] or "")
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise RequestError("the server's answer is not a chat completion") from None


def sanitize_text(value: object) -> str:
    """`value` on one line without control characters or surrogates; "" if it is not a string."""
    text = value if isinstance(value, str) else ""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
