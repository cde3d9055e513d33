"""Put a run's dataset in a folder or on the hub. Each function yields the lines to tell the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from minesweep.base.errors import InputError
from minesweep.dataset import folder, push
from minesweep.dataset.draft import Draft, Wishes
from minesweep.dataset.hub.repository import Repository
from minesweep.dataset.selection import selected
from minesweep.dataset.sources import held_store
from minesweep.runs.store import Store

_TAG = re.compile(r"(?!.*(?:\.\.|\.$|\.lock$))\w[\w.+-]*", re.ASCII)


def to_folder(source: str, target: Path, wishes: Wishes, dry_run: bool) -> Iterator[str]:
    folder.check_target(target)
    with _finished(source, wishes) as run:
        yield from (folder.rehearse if dry_run else folder.write)(Draft(run, wishes), target)


def to_hub(
    source: str, name: str, wishes: Wishes, dry_run: bool, tag: str | None, private: bool, as_proposal: bool
) -> Iterator[str]:
    repository = Repository(name)
    if tag is not None and not _TAG.fullmatch(tag):
        raise InputError(f"{tag!r} cannot be a tag. Use letters, digits, '.', '-' and '_', as in v1.0.")
    with _finished(source, wishes) as run, TemporaryDirectory(prefix="minesweep-") as scratch:
        pushing = push.Push(repository, Draft(run, wishes, name), Path(scratch) / "draft", tag, private)
        yield from pushing.rehearse() if dry_run else pushing.propose() if as_proposal else pushing.send()


@contextmanager
def _finished(source: str, wishes: Wishes) -> Iterator[Store]:
    with held_store(source) as run:
        run.refuse_damage()
        selected(run, wishes.keys, run.abandoned)  # which refuses unfinished points before the hub is asked
        yield run
