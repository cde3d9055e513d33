"""Making the files that a user's solver or measure opens during play part of its version.

The planned version is computed before play, so it cannot cover those files. Trials are first stored under the
planned version, while the run folder keeps a list of the files that were opened. When the run ends, the
points get a new version, and so a new id, that also hashes the listed files.

A later run starts from the planned version and hashes the listed files as they are then. So it finds the
stored points if the files are unchanged, and makes new points otherwise.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from minesweep.model.contest import Contest
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.players.own.code import version_of
from minesweep.players.own.files import FixedFile, fixed_files
from minesweep.players.own.log import BEGUN
from minesweep.players.own.opened import OPENED, list_of, read_opened
from minesweep.players.player import Own
from minesweep.runs.store import Store
from minesweep.runs.store.packs import Packed, in_order, pack, unpack
from minesweep.runs.store.writer import Writer


def with_opened_files(point: Point, root: Path, on_cluster: bool = False) -> Point:
    """Return `point` with a version that also hashes the files its code opened in earlier runs.

    The run folder `root` lists those files. With `on_cluster`, a file that this machine lacks keeps its
    listed hash: it may exist on the workers, which check that it is unchanged.
    """
    while point.own_code and (listed := _files_read(root, point)):
        paths = {point.own_code.launch.directory / name: digest for name, digest in listed.items()}
        now = (paths if on_cluster else {}) | dict(fixed_files(paths))
        version = _extended(point, [now.get(path, "missing") for path in paths])
        point = with_version(point, version, map(FixedFile._make, now.items()))
    return point


def as_stored(asked: Sequence[Request], root: Path, on_cluster: bool = False) -> Sequence[Request]:
    """Apply `with_opened_files` to the point of each request."""
    if not (root / OPENED).is_dir():
        return asked
    return moved(asked, {at.point.id: with_opened_files(at.point, root, on_cluster) for at in asked})


def rename_points(writer: Writer, asked: Sequence[Request]) -> Sequence[Request]:
    """Give a new version and id to each stored point whose version omits files that its code opened.

    Return the requests in `asked`, updated to the new points.
    """
    if not (writer.root / OPENED).is_dir():
        return asked
    folder, new = Store(writer.root), dict[str, Point]()
    # A review names its games by their id, so those keep it. No later run adds to them.
    reviewed = {list_of(writer.root, at.columns) for at in folder.points.values() if "against" in at.columns}
    true_params = {at.point.params: at.point.true_params for at in asked if at.point.true_params}
    for point in folder.points.values():
        if point.params in true_params:  # its new id must follow from the values behind its stand-ins
            point = replace(point, stored_id=None, true_params=true_params[point.params])
        if point.has_own_code and (listed := _files_read(writer.root, point)):
            renamed = with_version(point, _extended(point, listed.values()))
            if renamed.id not in folder.points and list_of(writer.root, point.columns) not in reviewed:
                new[point.id] = renamed
    if not new or folder.damage:
        return asked
    for old, point in new.items():
        begun, target = writer.root / BEGUN / old, writer.root / BEGUN / point.id
        if begun.is_dir() and not target.exists():
            begun.rename(target)
    requests = moved(list(folder.requests.values()), new)
    writer.replace_all(writer.manifest.runs, requests, _renamed_packs(writer, folder, new), folder.credits)
    writer.folder = Store(writer.root)
    planned = (at.point for at in asked if at.point.id in new)  # unlike stored points, they have their code
    return moved(asked, {at.id: with_version(at, _version(new[at.id])) for at in planned})


def with_version(point: Point, version: str, fixed: Iterable[FixedFile] = ()) -> Point:
    """Copy a point with a new version of its solver or measure.

    `fixed` adds to the files that must not change during the run.
    """
    column = "measure_version" if "measure" in point.columns else "solver_version"
    point = replace(point, columns={**point.columns, column: version})
    if code := point.own_code:
        launch = replace(code.launch, fixed=(*code.launch.fixed, *fixed))
        if isinstance(point.player, Own):
            return replace(point, player=Own(replace(point.player.solver, version=version, launch=launch)))
        return replace(point, measure=replace(code, version=version, launch=launch))
    return point


def moved(requests: Sequence[Request], new: Mapping[str, Point]) -> list[Request]:
    """Return the requests, and their contests, with points replaced as `new` maps them by old id."""
    contests = {
        at.contest: Contest(
            at.contest.margin, tuple(sorted(new[old].id if old in new else old for old in at.contest.members))
        )
        for at in requests
        if at.contest
    }
    return [
        replace(at, point=new.get(at.point.id, at.point), contest=at.contest and contests[at.contest])
        for at in requests
    ]


def _files_read(root: Path, point: Point) -> dict[str, str]:
    return {name: at for name, at in sorted(read_opened(list_of(root, point.columns)).items()) if at}


def _version(point: Point) -> str:
    return str(point.columns.get("measure_version") or point.columns["solver_version"])


def _extended(point: Point, digests: Iterable[str]) -> str:
    """Return a point's version hashed with the files' `digests`, keeping any suffix such as `~2`."""
    hashed, mark, number = _version(point).partition("~")
    return f"{version_of(hashed, *digests)}{mark}{number}"


def _renamed_packs(writer: Writer, folder: Store, new: Mapping[str, Point]) -> Iterator[Packed]:
    for stored in folder.manifest.packs:
        packed = writer.read(stored)
        assert packed
        shards, rows = packed.shards.checked(), packed.rows and packed.rows.checked()
        if any(shard.point.id in new for shard, _ in unpack(packed.kind, [(shards, None)])):
            items = [
                (replace(shard, point=new.get(shard.point.id, shard.point)), own)
                for shard, own in unpack(packed.kind, [(shards, rows)])
            ]
            packed = pack(packed.kind, sorted(items, key=in_order))
        yield packed
