"""Put a run's dataset in a folder or on the hub. Each function yields the lines to tell the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from minesweep.base.errors import InputError
from minesweep.dataset.changes import Changes, changes
from minesweep.dataset.contents import held_still, refuse_damage
from minesweep.dataset.export import export
from minesweep.dataset.hub.repository import Repository
from minesweep.dataset.privacy import scrub, secrets_in
from minesweep.dataset.push import push, rehearse
from minesweep.dataset.sources import Folder
from minesweep.runs.store import RunFolder, is_run_folder

_TAG = re.compile(r"(?!.*(?:\.\.|\.$|\.lock$))\w[\w.+-]*", re.ASCII)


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
    repository = Repository(name)
    if tag is not None and not _TAG.fullmatch(tag):
        raise InputError(
            f"{scrub(tag)!r} cannot be a tag. Use letters, digits, '.', '-' and '_', as in v1.0."
        )
    with _finished(run) as folder:
        if not dry_run:
            repository.sign_in()  # before the export, which can take minutes
        with _exported(folder, licence, name) as exported:
            yield from (rehearse if dry_run else push)(repository, exported, tag, private)
    if not dry_run:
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
