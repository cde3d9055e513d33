"""Make a repository hold an exported dataset, in one commit, and tag it. Yields lines to tell the user."""

from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import get_token

from minesweep.base.errors import InputError
from minesweep.dataset.card import CARD
from minesweep.dataset.changes import Changes, changes
from minesweep.dataset.hub.repository import Repository, Snapshot
from minesweep.dataset.hub.retries import HubError, UnreachableError

MOST_COMMITS = 4  # attempts, when the branch keeps moving


def rehearse(repository: Repository, exported: Path, tag: str | None, private: bool) -> Iterator[str]:
    head = None
    if not get_token():
        yield "No token was found, so this is the whole dataset, not compared with what the hub has."
    else:
        try:
            head = repository.snapshot()
        except UnreachableError:
            yield "The hub cannot be reached, so this is the whole dataset, not compared with what it has."
    due = _plan(exported, head, tag, private)
    yield from due.lines()
    if tag:
        yield f"tag     {tag}"
    yield "Dry run: nothing was sent." if due else "Dry run: the data is unchanged, so no commit is due."


def push(repository: Repository, exported: Path, tag: str | None, private: bool) -> Iterator[str]:
    head = repository.snapshot()
    if head is None:
        repository.create(private)
        head = _head(repository)
    # Whatever became of a commit, the files then on the hub say whether it is still due.
    sent = None
    for attempt in range(MOST_COMMITS + 1):
        due = _plan(exported, head, tag, private)
        if not due:
            break
        if attempt == MOST_COMMITS:
            raise HubError(f"{repository.name} keeps changing while we publish. Try again later.")
        sent = due
        try:
            repository.commit(head.commit, due.write, due.remove, "Publish results from minesweep")
        except HubError as error:
            raise HubError(f"{error} The commit is all or nothing, and repeating it is safe.") from None
        head = _head(repository)
    yield from [*sent.lines(), f"Commit {head.commit}."] if sent else ["The data is unchanged: no commit."]
    if tag:
        yield _tag(repository, exported, tag, head.commit)


def _head(repository: Repository) -> Snapshot:
    head = repository.snapshot()
    if head is None:
        raise HubError(f"The hub does not show {repository.name}. Check that the token may read it.")
    return head


def _plan(exported: Path, head: Snapshot | None, tag: str | None, private: bool) -> Changes:
    """Every refusal comes from here, before the commit."""
    if head and private and not head.private:
        raise InputError(
            f"--private was given, but {head.repository.name} exists and is public. Make it private in its "
            "settings, or name another repository."
        )
    due = changes(exported, head, replaceable=[CARD])  # the hub gives a new repository a card of its own
    if tag is None:
        return due
    if tag in (head.repository.branches() if head else ["main"]):
        raise InputError(f"{tag} is the name of a branch. Choose another tag.")
    tagged = head.repository.snapshot(tag) if head else None
    if tagged and (due or not _is_same(exported, tagged)):
        raise InputError(
            f"The tag {tag} exists, on commit {tagged.commit[:12]}, and a tag is never moved. Nothing was "
            "published. Choose a new tag."
        )
    return due


def _tag(repository: Repository, exported: Path, tag: str, commit: str) -> str:
    try:
        repository.tag(tag, commit)
        tagged = repository.snapshot(tag)
    except HubError as error:
        raise HubError(f"{error} The data is published: the same command adds the tag.") from None
    if tagged and tagged.commit == commit:
        return f"The tag {tag} is on commit {commit}."
    if tagged and _is_same(exported, tagged):
        return f"The tag {tag} stays on the earlier commit {tagged.commit}, which holds the same dataset."
    raise HubError(f"The data is published, but the tag {tag} was taken meanwhile. Choose a new tag.")


def _is_same(exported: Path, snapshot: Snapshot) -> bool:
    return all(snapshot.holds(path, file) for path, file in changes(exported, None).write.items())
