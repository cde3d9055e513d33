"""From what the user typed to a `Store`: a run folder, an exported folder, or a dataset on the hub."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from minesweep.base.errors import InputError
from minesweep.runs.store import Store
from minesweep.runs.store.index import INDEX
from minesweep.runs.store.locking import LOCK, NoLocksError, lock
from minesweep.runs.store.manifest import MANIFEST, has_lost_manifest
from minesweep.runs.store.migrate import migrated

_ON_THE_HUB = re.compile(r"(?:hf://|https://huggingface\.co/)datasets/([^@]*?)(?:@(.+?))?/?")
_FORMS = "Name a run folder, an exported folder, or hf://datasets/USER/NAME."


def open_store(source: str | os.PathLike[str], revision: str | None = None) -> Store:
    text = os.fspath(source)
    if address := _ON_THE_HUB.fullmatch(text):
        inline = unquote(address[2]) if address[2] else None
        if inline and revision and inline != revision:
            raise InputError(f"The source names revision {inline}, and the argument {revision}. Give one.")
        return migrated(_open_on_hub(address[1], revision or inline))
    if "://" in text:
        raise InputError(f"That address is not one of a dataset. {_FORMS}")
    root = Path(text).expanduser()
    if not root.is_dir():
        raise InputError(f"{text} is not a folder. {_FORMS}")
    if revision is not None:
        raise InputError("Only a dataset on the hub has revisions. Leave the revision out.")
    if not ((root / INDEX).exists() or (root / MANIFEST).exists() or has_lost_manifest(root)):
        raise InputError(f"{text} holds neither {MANIFEST} nor {INDEX}. {_FORMS}")
    return migrated(Store(root))


@contextmanager
def held_store(source: str, revision: str | None = None) -> Iterator[Store]:
    """Open a source as `open_store` does, and lock it against runs for the `with` block."""
    store = open_store(source, revision)
    with ExitStack() as stack:
        if not store.seal and (store.path / LOCK).exists():  # a run would have made it
            with suppress(OSError, NoLocksError):  # no run can write to such a folder from here
                stack.enter_context(lock(store.path, shared=True))
            store = open_store(source)
        yield store


def _open_on_hub(name: str, revision: str | None) -> Store:
    from minesweep.dataset.hub.repository import Repository  # folders need no hub client

    repository = Repository(name)
    snapshot = repository.snapshot(revision)
    if snapshot is None and revision and repository.snapshot():
        raise InputError(f"{name} has no revision {revision!r}. Name a tag, a branch or a commit.")
    if snapshot is None:
        raise InputError(
            f"The hub has no dataset {name}. Check the spelling; if it is private, run `hf auth login`."
        )
    if not snapshot.has(INDEX):
        raise InputError(f"{name} has no {INDEX}, so minesweep did not publish it. Name another dataset.")
    return Store(repository.address, snapshot)
