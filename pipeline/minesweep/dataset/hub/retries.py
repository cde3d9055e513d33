"""Timeouts, retries and clear errors for requests to the Hugging Face Hub, whose client lacks them."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from http import HTTPStatus
from typing import TypeVar

import httpx2
import huggingface_hub
import tenacity
from huggingface_hub import constants
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars

from minesweep.base.errors import InputError, MinesweepError

ATTEMPTS = 6
BACKOFF = tenacity.wait_exponential(0.5)
LONGEST_PAUSE = 330.0  # the hub's rate limits reset every five minutes; a longer wait is the user's call
SILENCE_SECONDS = 120.0  # not a limit on the whole request, so a large upload can take its time
LOG_IN = "Run `hf auth login`, or set HF_TOKEN to a token that may write."

T = TypeVar("T")


class HubError(MinesweepError):
    """The hub did not do what was asked."""


class UnreachableError(HubError):
    """No answer came from the hub."""


class _Fault(Exception):  # noqa: N818
    """A failed request: why, whether it is transient, and how many seconds the hub asked us to wait."""

    def __init__(self, error: BaseException) -> None:
        self.cause, self.status, self.wait = _from_the_network(error) or error, 0, 0.0
        match self.cause:
            case HfHubHTTPError(response=reply, server_message=message):
                self.status, reason = reply.status_code, message or reply.reason_phrase
                self.reason, self.wait = f"HTTP {self.status}: {reason}", _asked_to_wait(reply.headers)
            case httpx2.TimeoutException():
                self.reason = "no answer in time"
            case json.JSONDecodeError():  # the client parses a gateway's error page before its status
                self.reason = "a garbled reply"
            case other:
                self.reason = str(other).rstrip(".") or type(other).__name__
        busy = self.status >= 500 or self.status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        self.is_transient = busy or isinstance(self.cause, httpx2.TransportError | json.JSONDecodeError)

    def explain(self, what: str, repository: str) -> MinesweepError:
        if isinstance(self.cause, OfflineModeIsEnabled):
            return UnreachableError(f"Could not {what}: HF_HUB_OFFLINE is set. Unset it to use the hub.")
        if isinstance(self.cause, httpx2.TransportError):
            return UnreachableError(
                f"Could not {what}: the hub cannot be reached ({self.reason}). "
                "Check the network, and HF_ENDPOINT or a proxy if one is set, then try again."
            )
        if isinstance(self.cause, GatedRepoError):
            return InputError(
                f"{repository} is gated. Ask for access at {constants.ENDPOINT}/datasets/{repository}, and "
                "once it is granted, run `hf auth login` with that account."
            )
        if self.status == HTTPStatus.UNAUTHORIZED:
            return InputError(f"The hub refused the token. {LOG_IN}")
        if self.status == HTTPStatus.FORBIDDEN:
            return InputError(
                f"The hub did not allow this token to {what} ({self.reason}). "
                f"Check the spelling of {repository}, and that the token may write there. Without that "
                "right, --pr offers results in a pull request."
            )
        return HubError(f"Could not {what}: {self.reason}.{' Try again later.' if self.is_transient else ''}")


def ask(what: str, repository: str, request: Callable[[], T]) -> T:
    """Return `request()`, retrying after transient failures. `what` names the action in messages.

    The request must be safe to repeat, since a lost reply hides whether it worked.
    """

    def fault(state: tenacity.RetryCallState) -> _Fault:
        return state.outcome.exception()  # type: ignore[union-attr, return-value]

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, _Fault) and error.is_transient and error.wait <= LONGEST_PAUSE
        ),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=lambda state: max(BACKOFF(state), fault(state).wait),
        before_sleep=lambda state: print(
            f"Could not {what} ({fault(state).reason}); trying again in {state.upcoming_sleep:g} s.",
            file=sys.stderr,
        ),
        reraise=True,
    )
    try:
        return retrying(_attempt()(request))
    except _Fault as lasting:
        raise lasting.explain(what, repository) from None


def limit_time(request: httpx2.Request) -> None:
    """Set our timeouts on a request. This is a hook because some of the client's calls pass no timeout."""
    request.extensions["timeout"] = httpx2.Timeout(SILENCE_SECONDS, connect=10.0).as_dict()


@contextmanager
def _attempt() -> Iterator[None]:
    """Configure the hub's client for one request, and turn that request's errors into `_Fault`.

    Restore the client's settings afterwards, since the calling program may use it too.
    """
    hooks = huggingface_hub.get_session().event_hooks["request"]
    log = logging.getLogger("huggingface_hub")
    level, xet_off = log.level, constants.HF_HUB_DISABLE_XET
    # Files go by plain HTTP (Git LFS). Xet's client is compiled, so no time limit of ours would end a stall.
    constants.HF_HUB_DISABLE_XET = True
    hooks.append(limit_time)
    log.setLevel(logging.CRITICAL)  # it quotes signed upload addresses
    try:
        with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
            yield
    except (OSError, RuntimeError, ValueError, httpx2.HTTPError) as error:
        raise _Fault(error) from None
    finally:
        constants.HF_HUB_DISABLE_XET = xet_off
        log.setLevel(level)
        hooks.remove(limit_time)


def _from_the_network(error: BaseException | None) -> BaseException | None:
    """Find the network failure behind an error, which the client may have wrapped in others."""
    while error and not isinstance(error, HfHubHTTPError | OfflineModeIsEnabled | httpx2.TransportError):
        error = error.__cause__
    return error


def _asked_to_wait(headers: httpx2.Headers) -> float:
    if headers.get("Retry-After", "").isdecimal():
        return float(headers["Retry-After"])
    limit = parse_ratelimit_headers(headers)
    return limit.reset_in_seconds if limit and limit.remaining == 0 else 0.0
