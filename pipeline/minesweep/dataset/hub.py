"""The one place that talks to the Hugging Face hub.

The client library has no timeouts and does not retry its writes. Here every request has a time limit, and
every step is safe to repeat, since a request whose reply was lost may or may not have taken effect.
"""

import hashlib
import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import httpx2
import huggingface_hub
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, errors
from huggingface_hub.utils import parse_ratelimit_headers, validate_repo_id  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars

from minesweep.base.errors import InputError, MinesweepError
from minesweep.dataset.index import checksum
from minesweep.dataset.privacy import scrub

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)  # seconds before each further attempt
LONGEST_PAUSE = 330.0  # the hub's rate limits reset every five minutes; a longer wait is the user's call
TIMEOUT = httpx2.Timeout(120.0, connect=10.0)  # seconds of silence, so a large upload can take its time

_LOG_IN = "Run `hf auth login`, or set HF_TOKEN to a token that may write."

T = TypeVar("T")


class HubError(MinesweepError):
    """The hub did not do what was asked."""


class BranchMovedError(HubError):
    """Another commit came first. It may be our own, if its reply was lost."""


class UnreachableError(HubError):
    """No answer came from the hub."""


def has_token() -> bool:
    return bool(huggingface_hub.get_token())


@dataclass(frozen=True)
class Snapshot:
    """The files of a repository at one commit."""

    repository: "Repository"
    commit: str
    private: bool
    files: Mapping[str, RepoFile]

    def has(self, path: str) -> bool:
        return path in self.files

    def fetch(self, path: str) -> Path:
        return self.repository.download(path, self.commit)

    def checksum(self, path: str) -> str:
        large = self.files[path].lfs
        return large.sha256 if large else checksum(self.fetch(path))

    def holds(self, path: str, local: Path) -> bool:
        """Whether `path` has the content of `local`, without downloading it."""
        remote = self.files.get(path)
        if remote is None or remote.size != local.stat().st_size:
            return False
        return remote.lfs.sha256 == checksum(local) if remote.lfs else remote.blob_id == _git_blob_id(local)


class Repository:
    """A dataset repository, which need not exist yet."""

    def __init__(self, name: str) -> None:
        if name.count("/") != 1 or not _is_repo_id(name):
            raise InputError(
                f"{scrub(name)!r} is not a repository id. Write USER/NAME, in letters, digits, '-', '_' "
                "and '.', such as my-lab/minesweeper."
            )
        if not re.fullmatch(r"[!-~]*", huggingface_hub.get_token() or ""):
            # The HTTP library's own complaint would quote the token.
            raise InputError(f"The Hugging Face token holds a character that no token has. {_LOG_IN}")
        self.name = name
        self._api = HfApi()

    @property
    def address(self) -> str:
        return f"hf://datasets/{self.name}"

    def sign_in(self) -> None:
        if not has_token():
            raise InputError(f"Publishing needs a Hugging Face token, and none was found. {_LOG_IN}")
        # After a failed connection the client goes on with a new session, which needs the limit too.
        hooks = {"request": [*huggingface_hub.get_session().event_hooks["request"], _limit_time]}
        huggingface_hub.set_client_factory(lambda: httpx2.Client(event_hooks=hooks, follow_redirects=True))
        self._ask("check the token", self._api.whoami)

    def snapshot(self, revision: str | None = None) -> Snapshot | None:
        """None if there is no such repository or revision, or none that this token may see."""

        def look() -> Snapshot | None:
            try:
                info = self._api.dataset_info(self.name, revision=revision)
            except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
                return None
            tree = self._api.list_repo_tree(self.name, recursive=True, revision=info.sha, repo_type="dataset")
            files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
            return Snapshot(self, str(info.sha), bool(info.private), files)

        return self._ask("list the files", look)

    def branches(self) -> list[str]:
        refs = self._ask(
            "list the branches", lambda: self._api.list_repo_refs(self.name, repo_type="dataset")
        )
        return [branch.name for branch in refs.branches]

    def download(self, path: str, commit: str) -> Path:
        """The file in the client's cache. It is asked for by commit, so the cache cannot be stale."""

        def fetch() -> Path:
            return Path(self._api.hf_hub_download(self.name, path, repo_type="dataset", revision=commit))

        return self._ask(f"download {path}", fetch)

    def create(self, private: bool) -> None:
        self._ask(
            "create the repository",
            lambda: self._api.create_repo(
                self.name, repo_type="dataset", private=private or None, exist_ok=True
            ),
        )

    def commit(self, parent: str, write: Mapping[str, Path], remove: Sequence[str], message: str) -> None:
        """All or nothing, and only on top of `parent`, so repeating it cannot commit twice."""

        def send() -> None:
            # The client marks operations as it goes, so each attempt gets new ones.
            added = [CommitOperationAdd(path, local) for path, local in write.items()]
            removed = [CommitOperationDelete(path) for path in remove]
            try:
                self._api.create_commit(
                    self.name,
                    [*added, *removed],
                    repo_type="dataset",
                    commit_message=message,
                    parent_commit=parent,
                )
            except errors.HfHubHTTPError as error:
                if error.response.status_code in (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.CONFLICT):
                    raise BranchMovedError(f"{self.name} changed while we were publishing.") from None
                raise

        self._ask("commit", send)

    def tag(self, tag: str, commit: str) -> None:
        """Create the tag unless it exists. The caller must look where it then stands."""
        self._ask(
            "create the tag",
            lambda: self._api.create_tag(
                self.name, tag=tag, revision=commit, repo_type="dataset", exist_ok=True
            ),
        )

    def _ask(self, what: str, request: Callable[[], T]) -> T:
        """Make `request`, again after a passing fault, and put a lasting one into plain words."""
        pauses = iter(PAUSES)
        while True:
            try:
                with _bounded_and_quiet(), _bars_only_on_a_terminal():
                    return request()
            except (OSError, RuntimeError, ValueError, httpx2.HTTPError) as error:
                fault = _network_fault(error)
                pause = next(pauses, None) if _may_pass(fault) else None
                if pause is None or _asked_to_wait(fault) > LONGEST_PAUSE:
                    raise self._explain(what, fault) from None
                pause = max(pause, _asked_to_wait(fault))
                print(f"Could not {what} ({_brief(fault)}); trying again in {pause:g} s.", file=sys.stderr)
            time.sleep(pause)

    def _explain(self, what: str, fault: BaseException) -> Exception:
        match fault:
            case errors.OfflineModeIsEnabled():
                return UnreachableError(f"Could not {what}: HF_HUB_OFFLINE is set. Unset it to use the hub.")
            case httpx2.TransportError():
                return UnreachableError(
                    f"Could not {what}: the hub cannot be reached ({_brief(fault)}). "
                    "Check the network, and HF_ENDPOINT or a proxy if one is set, then try again."
                )
            case errors.HfHubHTTPError() if fault.response.status_code == HTTPStatus.UNAUTHORIZED:
                return InputError(f"The hub refused the token. {_LOG_IN}")
            case errors.HfHubHTTPError() if fault.response.status_code == HTTPStatus.FORBIDDEN:
                return InputError(
                    f"The hub did not allow this token to {what} ({_brief(fault)}). "
                    f"Check the spelling of {self.name}, and that the token may write there."
                )
        advice = " Try again later." if _may_pass(fault) else ""
        return HubError(f"Could not {what}: {_brief(fault)}.{advice}")


def _is_repo_id(name: str) -> bool:
    try:
        validate_repo_id(name)
    except errors.HFValidationError:
        return False
    return name.isascii()


def _git_blob_id(file: Path) -> str:
    header = f"blob {file.stat().st_size}\0".encode()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.sha1(header, usedforsecurity=False)).hexdigest()


def _limit_time(request: httpx2.Request) -> None:
    request.extensions["timeout"] = TIMEOUT.as_dict()


@contextmanager
def _bounded_and_quiet() -> Iterator[None]:
    """Limit each request's time, and silence the client's log, which quotes signed upload addresses.

    The limit is a hook because some calls override the session's own with `timeout=None`. The session is
    shared with the caller's program, so it is left as it was found.
    """
    hooks = huggingface_hub.get_session().event_hooks["request"]
    log = logging.getLogger("huggingface_hub")
    level = log.level
    hooks.append(_limit_time)
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)
        hooks.remove(_limit_time)


def _bars_only_on_a_terminal() -> AbstractContextManager[object]:
    return nullcontext() if sys.stderr.isatty() else disable_progress_bars()


def _network_fault(error: BaseException) -> BaseException:
    """The client wraps some failures in others; this is the one that came from the network, if any did."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, errors.HfHubHTTPError | errors.OfflineModeIsEnabled | httpx2.TransportError):
            return cause
        cause = cause.__cause__
    return error


def _may_pass(fault: BaseException) -> bool:
    if isinstance(fault, errors.HfHubHTTPError):
        status = fault.response.status_code
        return status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    # The client parses some replies before it looks at their status, so a gateway's error page ends here.
    return isinstance(fault, httpx2.TransportError | json.JSONDecodeError)


def _asked_to_wait(fault: BaseException) -> float:
    if not isinstance(fault, errors.HfHubHTTPError):
        return 0.0
    headers = fault.response.headers
    if headers.get("Retry-After", "").isdecimal():
        return float(headers["Retry-After"])
    limit = parse_ratelimit_headers(headers)
    return limit.reset_in_seconds if limit and limit.remaining == 0 else 0.0


def _brief(fault: BaseException) -> str:
    if isinstance(fault, errors.HfHubHTTPError):
        reason = fault.server_message or fault.response.reason_phrase
        return scrub(f"HTTP {fault.response.status_code}: {reason}")
    if isinstance(fault, httpx2.TimeoutException):
        return "no answer in time"
    if isinstance(fault, json.JSONDecodeError):
        return "a garbled reply"
    return scrub(str(fault).rstrip(".") or type(fault).__name__)
