"""Opening a run folder for writing, and refusing a folder that holds anything else."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minesweep.base.errors import InputError, MinesweepError
from minesweep.runs.store.index import INDEX
from minesweep.runs.store.keys import KEY_FILE
from minesweep.runs.store.locking import LOCK, lock
from minesweep.runs.store.manifest import MANIFEST, Manifest, has_lost_manifest
from minesweep.runs.store.migrate import migrated
from minesweep.runs.store.reader import Store
from minesweep.runs.store.recovery import recover
from minesweep.runs.store.writer import Writer, settle

_NOT_CONTENT = {LOCK, KEY_FILE, f".{MANIFEST}.draft", ".DS_Store", ".gitkeep", "lost+found"}


def existing_folder(root: Path) -> Store | None:
    """Open the run folder at `root`, or return None if it is new, empty or has lost its manifest.

    Raise `InputError` if `root` is a file, a dataset, or a folder with other content.
    """
    with _explaining_write_errors(root):
        in_the_way = next((path for path in (root, *root.parents) if path.is_file()), None)
        if in_the_way:
            raise InputError(f"out={root}: {in_the_way} is a file. Name a folder.")
        names = {path.name for path in root.iterdir()} if root.exists() else set()
    if not names - _NOT_CONTENT or has_lost_manifest(root):
        return None
    if INDEX in names:
        raise InputError(
            f"out={root} is a dataset. Make it a run folder first: minesweep merge {root} --to RUN"
        )
    if MANIFEST not in names:
        raise InputError(f"out={root} is not a run folder, and not empty. Name a new or empty folder.")
    return Store(root)


@contextmanager
def _explaining_write_errors(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise MinesweepError(
                f"the disk is full, or a quota is used up, under {root} ({error.strerror}). What was stored "
                "is intact. Free some space, then run the same command again."
            ) from None
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise MinesweepError(
                f"cannot write to {root} ({error.strerror}). Change its permissions, or give another out=."
            ) from None
        raise


@contextmanager
def open_for_writing(root: Path) -> Iterator[Writer]:
    existing_folder(root)
    with _explaining_write_errors(root):
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MinesweepError(f"cannot write to {root} ({error.strerror}). Give another out=.") from None
        with lock(root):
            if existing_folder(root) is None and not has_lost_manifest(root):
                Manifest().write(root)
            repairs = recover(root)
            try:
                yield Writer(migrated(Store(root)), repairs)
            finally:
                settle(root, Manifest.read(root))
