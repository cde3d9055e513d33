"""Put a run's dataset in a folder or on the hub. Each function yields the lines to tell the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from minesweep.base.errors import InputError
from minesweep.dataset import hub
from minesweep.dataset.card import CARD
from minesweep.dataset.changes import Changes, changes
from minesweep.dataset.contents import held_still, refuse_damage
from minesweep.dataset.export import export
from minesweep.dataset.privacy import scrub, secrets_in
from minesweep.dataset.sources import Folder
from minesweep.runs.store import RunFolder, is_run_folder

MOST_COMMITS = 4  # attempts, when the branch keeps moving

_TAG = re.compile(r"(?!.*(?:\.\.|\.$|\.lock$))\w[\w.+-]*", re.ASCII)


def licence_id(name: str) -> str:
    """`CC BY-SA 4.0` as the hub spells it: `cc-by-sa-4.0`."""
    spelled = "-".join(name.lower().split())
    if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]*", spelled):
        raise InputError(f"{scrub(name)!r} is not a licence's identifier. Give one such as cc0-1.0 or mit.")
    return spelled


def to_folder(run: Path, target: Path, licence: str, dry_run: bool) -> Iterator[str]:
    if target.exists() and not target.is_dir():
        raise InputError("--to names a file. Name a folder.")
    if is_run_folder(target):
        raise InputError("--to names a run folder. Give the dataset a folder of its own.")
    # Built on the target's file system, so that a full disk shows before anything there has changed.
    nearest = next(place for place in (target, *target.resolve().parents) if place.exists())
    with _finished(run) as folder, _exported(folder, licence, None, None if dry_run else nearest) as exported:
        due = changes(exported, Folder(target))
        yield from due.lines()
        if due and not dry_run:
            _move_in(due, exported, target)
    if dry_run:
        yield "Dry run: nothing was written." if due else "Dry run: the folder is up to date."
    else:
        yield f"Wrote the dataset, under the licence {licence}." if due else "The folder is up to date."


def to_hub(
    run: Path, name: str, licence: str, tag: str | None, private: bool, dry_run: bool
) -> Iterator[str]:
    repository = hub.Repository(name)
    if tag is not None and not _TAG.fullmatch(tag):
        raise InputError(
            f"{scrub(tag)!r} cannot be a tag. Use letters, digits, '.', '-' and '_', as in v1.0."
        )
    with _finished(run) as folder:
        if not dry_run:
            repository.sign_in()  # before the export, which can take minutes
        with _exported(folder, licence, name) as exported:
            if dry_run:
                yield from _rehearse(repository, exported, tag, private)
            else:
                yield from _push(repository, exported, tag, private)
                yield f"The dataset is at {repository.address}, under the licence {licence}."


@contextmanager
def _finished(run: Path) -> Iterator[RunFolder]:
    with held_still(run) as folder:
        refuse_damage(folder)
        if folder.unfinished:
            message = folder.unfinished.replace(str(folder.path), "The run", 1)
            raise InputError(scrub(message, secrets_in(folder.points.values())))
        yield folder


@contextmanager
def _exported(
    folder: RunFolder, licence: str, repo: str | None, within: Path | None = None
) -> Iterator[Path]:
    with TemporaryDirectory(prefix=".minesweep-", dir=within) as scratch:
        exported = Path(scratch) / "dataset"
        exported.mkdir()
        export(folder, exported, licence, repo)
        yield exported


def _move_in(due: Changes, exported: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        exported.rename(target)
        return
    # The index goes last: until then the old one still tells which files are ours.
    for path in due.remove:
        (target / path).unlink()
        for parent in Path(path).parents[:-1]:
            with suppress(OSError):  # only an empty folder goes
                (target / parent).rmdir()
    for path, file in due.write.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        file.replace(target / path)


def _rehearse(repository: hub.Repository, exported: Path, tag: str | None, private: bool) -> Iterator[str]:
    head = None
    if not hub.has_token():
        yield "No token was found, so this is the whole dataset, not compared with what the hub has."
    else:
        try:
            head = repository.snapshot()
        except hub.UnreachableError:
            yield "The hub cannot be reached, so this is the whole dataset, not compared with what it has."
    due = _plan(exported, head, tag, private)
    yield from due.lines()
    if tag:
        yield f"tag     {tag}"
    yield "Dry run: nothing was sent." if due else "Dry run: the data is unchanged, so no commit is due."


def _push(repository: hub.Repository, exported: Path, tag: str | None, private: bool) -> Iterator[str]:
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
            raise hub.HubError(f"{repository.name} keeps changing while we publish. Try again later.")
        sent = due
        try:
            with suppress(hub.BranchMovedError):
                repository.commit(head.commit, due.write, due.remove, "Publish results from minesweep")
        except hub.HubError as error:
            raise hub.HubError(f"{error} The commit is all or nothing, and repeating it is safe.") from None
        head = _head(repository)
    yield from [*sent.lines(), f"Commit {head.commit}."] if sent else ["The data is unchanged: no commit."]
    if tag:
        yield _tag(repository, exported, tag, head.commit)


def _head(repository: hub.Repository) -> hub.Snapshot:
    head = repository.snapshot()
    if head is None:
        raise hub.HubError(f"The hub does not show {repository.name}. Check that the token may read it.")
    return head


def _plan(exported: Path, head: hub.Snapshot | None, tag: str | None, private: bool) -> Changes:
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


def _tag(repository: hub.Repository, exported: Path, tag: str, commit: str) -> str:
    try:
        repository.tag(tag, commit)
        tagged = repository.snapshot(tag)
    except hub.HubError as error:
        raise hub.HubError(f"{error} The data is published: the same command adds the tag.") from None
    if tagged and tagged.commit == commit:
        return f"The tag {tag} is on commit {commit}."
    if tagged and _is_same(exported, tagged):
        return f"The tag {tag} stays on the earlier commit {tagged.commit}, which holds the same dataset."
    raise hub.HubError(f"The data is published, but the tag {tag} was taken meanwhile. Choose a new tag.")


def _is_same(exported: Path, snapshot: hub.Snapshot) -> bool:
    return all(snapshot.holds(path, file) for path, file in changes(exported, None).write.items())
