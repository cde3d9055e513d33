"""A client for an OpenAI-style chat server. Each request ends in a model's reply or a `ServerError`.

A response with status 200 may still hold an error, or nothing. Such responses are retried like other
failures, and are never mistaken for the model's reply.
"""

import os
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx2

from minesweep.boards.questions import spoken_text

ATTEMPTS = 7  # tries of a request while no other request succeeds: half a minute of pauses
LONGEST_WAIT = 3600.0  # seconds. A server that asks for more stops the run

_FIRST_PAUSE = 0.5  # seconds, doubled at each attempt
_QUIET_WAIT = 10.0  # seconds. A longer wait is announced on stderr
_CONNECT_SECONDS = 10.0  # at most, however long a reply may take
_PASSING_STATUSES = (408, 409, 425, 429)  # and all from 500 up
# Values of `finish_reason`. Some servers give none.
_FINISHED = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call")
_CUT_OFF = ("length", "max_tokens", "model_length")
_OTHER_OUTPUT = ("reasoning", "reasoning_content", "refusal", "tool_calls")  # fields of a message
_SHORTEST_SECRET = 6  # characters. A shorter header value would be found in every other word


class ServerError(Exception):
    """A failure of the server or the network to deliver a model's reply.

    `Server.reply` removes API keys from the message before it raises this error.
    """

    def __init__(self, message: str, may_pass: bool = True) -> None:
        super().__init__(message)
        self.may_pass = may_pass  # whether the failure may be temporary, so that a retry can help


class Reply(NamedTuple):
    model: str
    text: str  # without reasoning fields and thinking parts
    is_cut_off: bool
    tokens: tuple[int, int] | None  # read and written, if the server says


class Server:
    """A connection to one model, shared by threads. Once one thread gives up retrying, all of them do."""

    def __init__(
        self,
        base_url: str,
        timeout: float,
        extra_headers: dict[str, str],
        model: str,
        options: dict[str, Any],
    ) -> None:
        self.model, self.options = model, options
        key = os.environ.get("OPENAI_API_KEY", "").strip()  # a local server needs none
        headers = httpx2.Headers({"Authorization": f"Bearer {key}"} if key else {})
        headers.update(extra_headers)
        limits = httpx2.Timeout(timeout, connect=_CONNECT_SECONDS)
        self._client = httpx2.Client(
            base_url=base_url, headers=headers, timeout=limits, follow_redirects=True
        )
        words = (word for value in (key, *extra_headers.values()) for word in value.split())
        self._secrets = [word for word in words if len(word) >= _SHORTEST_SECRET]
        self._replies = 0
        self._announced_until = 0.0  # so that requests which wait together say so once
        self._given_up, self._last_words = threading.Event(), ""

    def close(self) -> None:
        self._client.close()

    def reply(self, messages: list[dict[str, str]], attempts: int = ATTEMPTS) -> Reply:
        """Send `messages` and return the model's reply, retrying temporary failures after a pause.

        The pause follows `Retry-After` if the server sends it. Raise `ServerError` on giving up.
        """
        failures, replies = 0, self._replies
        while not self._given_up.is_set():
            wait = None
            try:
                response = self._post(messages)
                wait = _retry_after(response.headers)
                reply = _read(response, self.model)
            except ServerError as error:
                # Under a rate limit the requests take turns, so a reply to any of them is a sign of life.
                failures, replies = failures + 1 if replies == self._replies else 1, self._replies
                self._pause_or_give_up(error, wait, failures, attempts)
            else:
                self._replies += 1
                return reply
        raise ServerError(self._last_words)

    def _post(self, messages: list[dict[str, str]]) -> httpx2.Response:
        body = {"model": self.model, "messages": messages, **self.options}
        try:
            return self._client.post("chat/completions", json=body)
        except httpx2.ReadTimeout:
            seconds = self._client.timeout.read
            raise ServerError(f"No reply came within {seconds} s. Raise solver.chat.timeout") from None
        except httpx2.RequestError as error:
            host = self._client.base_url.netloc.decode()
            raise ServerError(f"The connection to {host} failed: {error}") from None

    def _pause_or_give_up(self, error: ServerError, wait: float | None, failures: int, attempts: int) -> None:
        message = str(error)
        for secret in self._secrets:  # a server may quote the key that it refuses
            message = message.replace(secret, "<key>")
        message = " ".join(message.split())[:600].rstrip(".") + "."
        if wait is not None and wait > LONGEST_WAIT:
            message += f" It asks for a wait of {wait / 3600:.1f} hours."
        elif error.may_pass and failures < attempts:
            wait = _FIRST_PAUSE * 2 ** (failures - 1) if wait is None else wait
            if wait > _QUIET_WAIT and time.monotonic() > self._announced_until:
                self._announced_until = time.monotonic() + wait
                print(f"chat: waiting for {wait:.0f} s. {message}", file=sys.stderr)
            self._given_up.wait(wait)
            return
        self._last_words = self._last_words or message
        self._given_up.set()


def _read(response: httpx2.Response, asked_model: str) -> Reply:
    try:
        body = response.json()
    except ValueError:
        body = None
    if not response.is_success:
        raise _reported(body or response.text, response.status_code)
    try:
        if body.get("error"):
            raise _reported(body)
        choice = body["choices"][0]
        if choice.get("error"):
            raise _reported(choice)
        ending, message = str(choice.get("finish_reason") or "").lower(), choice["message"]
        text = spoken_text(message.get("content")).strip()
    except (AttributeError, LookupError, TypeError):
        raise ServerError(f"The server sent no chat reply, but: {response.text}") from None
    if ending not in _FINISHED + _CUT_OFF:
        raise ServerError(f"The server broke off the reply, with finish_reason {ending}")
    if ending in _FINISHED and not (text or _has_other_output(message)):
        raise ServerError("The server sent an empty reply")
    return Reply(str(body.get("model") or asked_model), text, ending in _CUT_OFF, _tokens(body.get("usage")))


def _has_other_output(message: Mapping[str, Any]) -> bool:
    """Tell whether a message holds output other than text, such as reasoning, a refusal or a tool call."""
    parts = message["content"] if isinstance(message.get("content"), list) else ()
    return any(map(message.get, _OTHER_OUTPUT)) or any(part.get("type") != "text" for part in parts)


def _reported(body: Any, status: int | None = None) -> ServerError:
    """Build a `ServerError` that quotes the provider's error message, and says whether a retry may help.

    If `status` is None (an error inside a 200 response), the error's numeric `code` is used as the status.
    """
    error = body.get("error") or body if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {}
    if status is None and str(fields.get("code")).isdecimal():
        status = int(fields["code"])
    is_spent = "insufficient_quota" in (fields.get("code"), fields.get("type"))  # OpenAI's comes as a 429
    is_refusal = status is not None and 400 <= status < 500 and status not in _PASSING_STATUSES
    what = f"error {status}" if status else "an error"
    return ServerError(
        f"The server reported {what}: {fields.get('message') or error}", not (is_spent or is_refusal)
    )


def _tokens(usage: Any) -> tuple[int, int] | None:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
            return read, written
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds to wait from `Retry-After` (a number or a date), or None if there is no
    valid one.
    """
    text = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(text))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    return None
