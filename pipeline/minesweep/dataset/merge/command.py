"""`minesweep merge`: add runs and datasets to a target run folder, and rewrite its summary and report."""

import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import plural
from minesweep.dataset.merge.pooling import merge
from minesweep.dataset.sources import held_store, open_store
from minesweep.model.point import Point
from minesweep.players.own.opened import OPENED, read_opened, save_opened
from minesweep.runs.aggregate import summarizing
from minesweep.runs.report import write_report
from minesweep.runs.store import Store
from minesweep.runs.store.keys import add_keys, keyed_digest, stored_keys
from minesweep.runs.store.opening import existing_folder, open_for_writing
from minesweep.runs.store.relabelled import Relabelled


def merge_into(target: Path, names: Sequence[str]) -> Iterator[str]:
    """Merge the named sources into the run folder `target`, and yield the lines to tell the user."""
    distinct = {Path(name).expanduser().resolve(): name for name in names}
    _check_target(target, distinct)
    is_new = not target.exists()
    with ExitStack() as stack:
        sources = [stack.enter_context(held_store(name)) for name in distinct.values()]
        writer = stack.enter_context(open_for_writing(target))
        try:
            sources.insert(0, open_store(target))
            for source in sources:
                source.refuse_damage()
            offered = sum(totals.trials for source in sources for totals in source.totals.values())
            print(f"Merging {plural(offered, 'trial')} into {target}.", file=sys.stderr, flush=True)
            keys = [key for source in sources if not source.seal for key in stored_keys(source.path)]
            notes = merge(list(_under_plain_ids(sources, keys)), writer)
            add_keys(target, keys)
            _copy_opened_lists(sources[1:], target)
            yield from (*writer.repairs, *notes)
        except MinesweepError:
            if is_new:
                stack.close()
                shutil.rmtree(target)
            raise
        with summarizing(folder := open_store(target)):
            report = write_report(folder)
    trials = sum(totals.trials for totals in folder.totals.values())
    shared = f" The sources had {offered - trials:,} more, which count once." if offered > trials else ""
    yield f"{target} holds {plural(len(folder.points), 'point')} and {plural(trials, 'trial')}.{shared}"
    if folder.unfinished:
        yield folder.unfinished
    yield f"Report: {report}"


def _under_plain_ids(sources: Sequence[Store], keys: Sequence[str]) -> Iterator[Store]:
    """Yield the sources, with published points relabelled to the ids that they have in run folders.

    A point with withheld parameters is published under a hash of its id, made with one of the secret `keys`.
    If any source has the original point, use the original, so that the two copies merge.
    """
    own = [point for source in sources for point in source.points.values() if point.has_own_code]
    originals = {keyed_digest(key, point.id): point for key in set(keys) for point in own}
    for source in sources:
        if originals.keys().isdisjoint(source.points):
            yield source
            continue
        # A source may hold one point under two ids. Each copy then counts as a source of its own.
        layers: defaultdict[int, dict[str, Point]] = defaultdict(dict)
        copies: Counter[str] = Counter()
        for at, point in source.points.items():
            original = originals.get(at, point)
            layers[copies[original.id]][at] = original
            copies[original.id] += 1
        for number, shown in layers.items():
            view = Relabelled(source, shown)
            view.name += f" (entry {number + 1})" * bool(number)
            yield view


def _copy_opened_lists(sources: Sequence[Store], target: Path) -> None:
    """Copy the lists of files that users' code opened during play, by which a top-up finds its version."""
    for file in (
        at for source in sources if not source.seal for at in (source.path / OPENED).glob("*.jsonl")
    ):
        copy = target / OPENED / file.name
        held = read_opened(copy)
        save_opened(copy, {name: digest for name, digest in read_opened(file).items() if name not in held})


def _check_target(target: Path, sources: dict[Path, str]) -> None:
    place = target.resolve()
    if name := next((sources[at] for at in (place, *place.parents) if at in sources), None):
        raise InputError(
            f"--to {target} would change the source {name}. Name another folder. To add to a run, give it as "
            "--to only: what it holds is kept."
        )
    try:
        existing_folder(target)
    except InputError as error:
        raise InputError(str(error).replace("out=", "--to ", 1)) from None
