"""A view of stored results that is safe to publish, with private values withheld as `rules` specifies.

A point's plain id is a hash of its parameters, which could confirm a guess at a withheld value. So such a
point is shown under a keyed id: a hash of its id with the run folder's secret key.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.base.errors import InputError, unknown
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import TEXT
from minesweep.model.tally import Totals, TrialError
from minesweep.runs.public.rules import Rules, error_kind, is_named_by
from minesweep.runs.store import Store
from minesweep.runs.store.code_labels import code_of
from minesweep.runs.store.index import INDEX
from minesweep.runs.store.keys import KEY_FILE, keyed_digest, new_key, own_keys
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.packs import ShardWithRows
from minesweep.runs.store.relabelled import Relabelled

_PASSING_KEY = new_key()  # for looking at a folder in which no key can be stored


def public_view(store: Store, shared: Collection[str] = ()) -> Store:
    """Return a view of a run with private values withheld, for a report or a page.

    A dataset is returned unchanged. `shared` names the parameters to show anyway, as `--share` does.
    """
    return store if store.seal else PublicView(store, shared, is_for_dataset=False)


class PublicView(Relabelled):
    """The given `points` of a store, by default all, with private values withheld.

    A point that is already in `published`, under its plain id or one of its keyed ids, keeps that id.
    """

    def __init__(
        self,
        source: Store,
        shared: Collection[str] = (),
        points: Iterable[Point] | None = None,
        published: Mapping[str, Point] | None = None,
        is_for_dataset: bool = True,
    ) -> None:
        chosen, published = list(source.points.values() if points is None else points), published or {}
        _check_shared(chosen, shared)
        self._is_for_dataset = is_for_dataset
        self._rules = Rules(shared, {text for run in source.runs for text in run.from_environment if text})
        is_copy = source.seal and not source.migrated  # whose owner has chosen what to share
        own = [] if is_copy else [point for point in chosen if point.has_own_code]
        hiding = {point.id for point in own if self._rules.columns(point, "") != point.columns}
        keys = _keys_of(source, is_for_dataset, is_needed=bool(hiding))
        public = {point.id: point for point in chosen}
        taken = set(source.points)
        for same_code in _by_code(own):
            known = (key for key in keys for at in same_code if keyed_digest(key, at.id) in published)
            key = next(known, keys[0] if keys else "")
            for point in same_code:
                new_id = _public_id(point.id, point.id in hiding, [key, *keys], published, taken)
                columns = self._rules.columns(point, key)
                if (new_id, columns) != (point.id, point.columns):
                    public[point.id] = replace(point, columns=columns, stored_id=new_id)
        super().__init__(source, public)
        # Release 0.3.0 and earlier withheld values, and published the plain id all the same.
        self.guessable = [
            public[point.id]
            for point in own
            if point.id in hiding and point.id in published and published[point.id].stored_id
            if public[point.id].id == point.id and "<withheld" not in point.params
        ]

    @cached_property
    def runs(self) -> list[RunRecord]:
        plain_ids = self.points.keys() & self.source.points.keys()
        runs = (self.source.runs[index] for index in self._run_indices)
        # Only a dataset shows the configs, and a large one is slow to read.
        runs = (run if self._is_for_dataset else replace(run, config=None) for run in runs)
        return [self._rules.run(run, plain_ids) for run in runs]

    @cached_property
    def requests(self) -> dict[str, Request]:
        places = {old: new for new, old in enumerate(self._run_indices)}
        return {at: replace(each, run=places[each.run]) for at, each in self._relabelled_requests().items()}

    @cached_property
    def _run_indices(self) -> list[int]:
        """List the indices of the source's runs, except runs that requested only points not shown here."""
        requests = self.source.requests
        wanted = {request.run for at, request in requests.items() if at in self.shown}
        unwanted = {request.run for request in requests.values()} - wanted
        return [index for index in range(len(self.source.runs)) if index not in unwanted]

    def _relabel_totals(self, totals: Totals) -> Totals:
        return replace(totals, first_error=_kind_only(totals.first_error))

    def _relabel(self, items: Iterator[ShardWithRows]) -> Iterator[ShardWithRows]:
        for shard, rows in super()._relabel(items):
            shard = replace(shard, first_error=_kind_only(shard.first_error))
            yield shard, _with_error_kinds(rows) if rows and "error" in rows.column_names else rows


def _keys_of(source: Store, is_for_dataset: bool, is_needed: bool) -> list[str]:
    if source.seal:  # of an older format, which withheld less. Whoever has its index has the values too
        return [source.files.checksum(INDEX)]
    try:
        return own_keys(source.path) if is_needed or (source.path / KEY_FILE).exists() else []
    except OSError as error:
        if not is_for_dataset:
            return [_PASSING_KEY]
        raise InputError(
            f"{source.name} needs a {KEY_FILE} to withhold its solvers' parameters, and that cannot be "
            f"stored ({error.strerror}). Publish from a copy that you may write to, and keep that copy."
        ) from None


def _by_code(points: Iterable[Point]) -> Iterable[list[Point]]:
    """Group points by solver or measure and parameters. A group's digests must all use one key."""
    groups = defaultdict(list)
    for point in points:
        groups[code_of(point).name, point.params].append(point)
    return groups.values()


def _public_id(
    plain: str, must_hide: bool, keys: Sequence[str], published: Collection[str], taken: Collection[str]
) -> str:
    # A folder has a point under both ids only if its key was copied in by hand. They then stay two entries.
    keyed = [at for key in keys if key and (at := keyed_digest(key, plain)) not in taken]
    fresh = (keyed or [keyed_digest(keys[0], f"{plain} again")])[0] if must_hide else plain
    return next((at for at in (*keyed, plain) if at in published), fresh)


def _kind_only(error: TrialError | None) -> TrialError | None:
    return error and error._replace(message=error_kind(error.message))


def _with_error_kinds(rows: pa.Table) -> pa.Table:
    messages = pc.unique(rows["error"]).drop_null()
    kinds = pa.array([error_kind(message) for message in messages.to_pylist()], TEXT)
    return rows.set_column(
        rows.column_names.index("error"), "error", kinds.take(pc.index_in(rows["error"], messages))
    )


def _check_shared(points: Iterable[Point], shared: Collection[str]) -> None:
    own = (point for point in points if point.has_own_code)
    keys = {".".join([*code_of(point)[:2], param]) for point in own for param in json.loads(point.params)}
    for each in shared:
        if not keys:
            raise InputError(f"--share {each}: no solver or measure of yours has a parameter. Leave it out.")
        if not any(is_named_by(each, key) for key in keys):
            raise unknown("parameter to share", each, sorted({key.rpartition(".")[2] for key in keys}))
