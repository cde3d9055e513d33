"""A dataset repository on the hub, and its files at one commit."""

import hashlib
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from itertools import starmap
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import (
    CommitInfo,
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    RepoFile,
    errors,
)
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from minesweep.base.errors import InputError
from minesweep.base.files import checksum
from minesweep.base.wording import plural
from minesweep.dataset.hub.retries import LOG_IN, ask, limit_time


@dataclass(frozen=True)
class Snapshot:
    """The files of a repository at one commit."""

    repository: "Repository"
    commit: str
    private: bool
    files: Mapping[str, RepoFile]
    is_pull_request: bool

    def has(self, path: str) -> bool:
        return path in self.files

    def fetch(self, path: str) -> Path:
        return self.repository.download(path, self.commit)

    def checksum(self, path: str) -> str:
        large = self.files[path].lfs
        return large.sha256 if large else checksum(self.fetch(path))

    def holds(self, path: str, local: Path) -> bool:
        """Tell whether `path` has the content of `local`, without downloading it."""
        remote = self.files.get(path)
        if remote is None or remote.size != local.stat().st_size:
            return False
        return remote.lfs.sha256 == checksum(local) if remote.lfs else remote.blob_id == _git_blob_id(local)


class Repository:
    """A dataset repository, which need not exist yet."""

    def __init__(self, name: str) -> None:
        if name.count("/") != 1 or not _is_repo_id(name):
            raise InputError(  # the name is not quoted, in case it is a token pasted in the wrong place
                "That is not a repository id. Write USER/NAME, in letters, digits, '-', '_' and '.', such "
                "as my-lab/minesweeper."
            )
        if not re.fullmatch(r"[!-~]*", huggingface_hub.get_token() or ""):
            # The HTTP library's own complaint would quote the token.
            raise InputError(f"The Hugging Face token holds a character that no token has. {LOG_IN}")
        self.name, self.address = name, f"hf://datasets/{name}"
        self._api = HfApi()
        self.page = f"{self._api.endpoint}/datasets/{name}"

    def sign_in(self) -> None:
        if not huggingface_hub.get_token():
            raise InputError(f"Publishing needs a Hugging Face token, and none was found. {LOG_IN}")
        # After a failed connection the client goes on with a new session, which needs the limit too.
        hooks = {"request": [*huggingface_hub.get_session().event_hooks["request"], limit_time]}
        huggingface_hub.set_client_factory(lambda: httpx2.Client(event_hooks=hooks, follow_redirects=True))
        ask("check the token", self.name, self._api.whoami)

    def snapshot(self, revision: str | None = None) -> Snapshot | None:
        """List the files at a revision. Return None if the repository or revision is missing or hidden."""

        def look() -> Snapshot | None:
            try:
                info = self._api.dataset_info(self.name, revision=revision)
            except errors.GatedRepoError:  # the client counts it as not found, but it needs other advice
                raise
            except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
                return None
            tree = self._api.list_repo_tree(self.name, recursive=True, revision=info.sha, repo_type="dataset")
            files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
            return Snapshot(
                self, str(info.sha), bool(info.private), files, str(revision).startswith("refs/pr/")
            )

        return ask("list the files", self.name, look)

    def branches(self) -> list[str]:
        refs = partial(self._api.list_repo_refs, self.name, repo_type="dataset")
        return [branch.name for branch in ask("list the branches", self.name, refs).branches]

    def download(self, path: str, commit: str) -> Path:
        """Fetch a file into the client's cache. Asking by commit means that the cache cannot be stale."""
        fetch = partial(self._api.hf_hub_download, self.name, path, repo_type="dataset", revision=commit)
        return Path(str(ask(f"download {path}", self.name, fetch)))

    def create(self, private: bool) -> None:
        create = partial(self._api.create_repo, self.name, repo_type="dataset", exist_ok=True)
        ask("create the repository", self.name, lambda: create(private=private or None))

    def commit(self, parent: str, write: Mapping[str, Path], remove: Sequence[str], message: str) -> None:
        """Commit the files on top of `parent`.

        If the branch has moved past `parent`, do nothing and raise no error. The caller must check the
        result.
        """

        def send() -> None:
            try:
                self._create_commit(parent, write, remove, message, create_pr=False)
            except errors.HfHubHTTPError as error:
                if error.response.status_code not in (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.CONFLICT):
                    raise

        ask("commit", self.name, send)

    def propose(self, parent: str, write: Mapping[str, Path], remove: Sequence[str], title: str) -> int:
        """Open a pull request on top of `parent`, and return its number.

        If this account already has an open pull request with the same title, return that one's number
        instead.
        """

        def send() -> int | None:
            ours = self._api.get_repo_discussions(
                self.name,
                author=self._api.whoami()["name"],
                discussion_type="pull_request",
                discussion_status="open",
                repo_type="dataset",
            )
            found = next((request.num for request in ours if request.title == title), None)
            return found or self._create_commit(parent, write, remove, title, create_pr=True).pr_num

        return int(ask("open a pull request", self.name, send) or 0)

    def _create_commit(
        self, parent: str, write: Mapping[str, Path], remove: Sequence[str], message: str, create_pr: bool
    ) -> CommitInfo:
        megabytes = sum(file.stat().st_size for file in write.values()) / 1e6
        print(f"Uploading {plural(len(write), 'file')}, {megabytes:,.1f} MB.", file=sys.stderr)
        # Removals go first, since a split that has outgrown its file becomes a folder of that name.
        operations: list[CommitOperation] = [
            *map(CommitOperationDelete, remove),
            *starmap(CommitOperationAdd, write.items()),
        ]
        return self._api.create_commit(
            self.name,
            operations,
            commit_message=message,
            repo_type="dataset",
            parent_commit=parent,
            create_pr=create_pr,
        )

    def tag(self, tag: str, commit: str) -> None:
        """Tag `commit`, unless the tag exists. The caller must check which commit the tag points to."""
        create = partial(self._api.create_tag, self.name, repo_type="dataset", exist_ok=True)
        ask("create the tag", self.name, lambda: create(tag=tag, revision=commit))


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
