"""Publishing a dataset to a local folder. `rehearse` (a dry run) and `write` yield lines for the user.

The export is built inside the target folder, so that a full disk shows before anything has changed. Renaming
the export to `.minesweep-next` commits it. Its files are then moved into place, and if that is interrupted,
the next publish finishes the move.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from minesweep.base.errors import InputError
from minesweep.dataset.changes import changes, stale
from minesweep.dataset.draft import Draft
from minesweep.runs.store import is_run_folder
from minesweep.runs.store.files import Folder
from minesweep.runs.store.index import INDEX, Index

_LOCK, _SCRATCH, _COMMITTED = (f".minesweep-{name}" for name in ("lock", "draft", "next"))
_NO_HISTORY = "A folder keeps no earlier version."


def check_target(target: Path) -> None:
    if target.exists() and not target.is_dir():
        raise InputError("--to names a file. Name a folder.")
    if is_run_folder(target):
        raise InputError("--to names a run folder. Give the dataset a folder of its own.")


def rehearse(draft: Draft, target: Path) -> Iterator[str]:
    with TemporaryDirectory(prefix="minesweep-") as scratch:
        due = changes(draft.build(Path(scratch) / "draft", Folder(target)), Folder(target))
        yield from (*draft.notes, *due.lines(), *draft.dropped(Folder(target), _NO_HISTORY))
    yield "Dry run: nothing was written." if due else "Dry run: the folder is up to date."


def write(draft: Draft, target: Path) -> Iterator[str]:
    with _held(target):
        _move_in(target)
        exported = draft.build(target / _SCRATCH, Folder(target))
        due = changes(exported, Folder(target))
        yield from (*draft.notes, *due.lines(), *draft.dropped(Folder(target), _NO_HISTORY))
        if due:
            exported.rename(target / _COMMITTED)
            _move_in(target)
    yield f"Wrote the dataset, under the licence {draft.licence}." if due else "The folder is up to date."


@contextmanager
def _held(target: Path) -> Iterator[None]:
    """Lock the target folder, so that a second publisher waits, and clean up afterwards."""
    is_new = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    with FileLock(target / _LOCK):
        try:
            yield
        finally:
            shutil.rmtree(target / _SCRATCH, ignore_errors=True)
            (target / _LOCK).unlink()
            if is_new and not any(target.iterdir()):
                target.rmdir()


def _move_in(target: Path) -> None:
    committed = target / _COMMITTED
    if (committed / INDEX).exists():
        wanted = Index.read(committed / INDEX).checksums
        for path in stale(Folder(target), wanted):
            (target / path).unlink()
            for parent in Path(path).parents[:-1]:
                with suppress(OSError):  # only an empty folder goes
                    (target / parent).rmdir()
        for path in (
            *wanted,
            INDEX,
        ):  # the index goes last: until then the old one tells which files are ours
            if (committed / path).exists():
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                (committed / path).replace(target / path)
    shutil.rmtree(committed, ignore_errors=True)
