"""What may leave the machine. Of a user's code, that is only what this module lets through.

    its name and version                yes
    a number or a boolean parameter     yes, unless its name suggests a secret
    any other parameter                 only if its owner shares it
    a value from ${oc.env:...}          never
    an error                            its kind, and never its message

Commands and configs quote parameters too, so the same rules apply to them.
"""

import hashlib
import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.base.errors import InputError, unknown
from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import TEXT
from minesweep.model.tally import Shard
from minesweep.players.player import unversioned
from minesweep.runs.plan.overrides import is_parameter, without_programs
from minesweep.runs.plan.yaml_files import dump, load, map_leaves
from minesweep.runs.store import Store
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.packs import ShardWithRows
from minesweep_engine.solvers.registry import BUILT_IN

WITHHELD = "<withheld>"

_STAND_IN = re.compile(r"<withheld( [0-9a-f]+)?>")
_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|passcode|credential|api_?key|token(?!s|iz)|(?<![a-z])(key|pass|pwd?|pin|auth|otp)(?![a-z])"
)
_ERROR_KIND = re.compile(
    r"(illegal move|garbled output|gave up|crash|unreadable answer|[A-Z_]\w{0,59})(:.*)?", re.DOTALL
)
_PLAIN_KEYS = {
    "experiment",
    "point_id",
    "--games",
    "--against",
    "--rollouts",
    *(axis for kind in KINDS.values() for axis in kind.axes),
}


@dataclass(frozen=True)
class Rules:
    shared: Collection[str]  # each is PARAM, or GROUP.NAME.PARAM
    from_environment: Collection[str]

    def value(self, key: str, value: Any) -> Any:
        """The value of `solver.NAME.PARAM`, with `WITHHELD` for each part that may not leave."""
        is_shared = key == "solver.chat.model" or any(_names(each, key) for each in self.shared)
        return self._part(key.rpartition(".")[2], value, is_shared, by_name=is_shared)

    def _part(self, name: object, value: Any, is_shared: bool, by_name: bool = False) -> Any:
        if isinstance(value, str) and _STAND_IN.fullmatch(value):
            return value
        if _suggests_secret(str(name)) and not by_name:
            return WITHHELD
        if isinstance(value, list):
            return [self._part("", item, is_shared) for item in value]
        if isinstance(value, dict):
            has_plain_keys = is_shared or all(re.fullmatch(r"\w+", str(key)) for key in value)
            return (
                {at: self._part(at, item, is_shared) for at, item in value.items()}
                if has_plain_keys
                else WITHHELD
            )
        if isinstance(value, str):
            return (
                value if is_shared and not any(text in value for text in self.from_environment) else WITHHELD
            )
        return WITHHELD if value in self._environment_numbers else value

    @cached_property
    def _environment_numbers(self) -> list[Any]:
        words = (text.strip() for text in self.from_environment)
        values = (load(word) for word in words if re.fullmatch(r"[-+]?\.?[^\W_][\w.+-]*", word))
        return [value for value in values if isinstance(value, int | float)]

    def point(self, point: Point) -> Point:
        """It keeps its id, which then no longer follows from its columns."""
        if not point.has_own_code:
            return point
        group = "solver" if point.has_own_solver else "measure"
        params = json.loads(point.params)
        public = {at: self.value(f"{group}.{point.columns[group]}.{at}", params[at]) for at in params}
        if public == params:
            return point
        # One hash of all that is withheld, so that it tells no more than the point's id does.
        hidden = json.dumps({at: params[at] for at in params if params[at] != public[at]}, sort_keys=True)
        stand_in = f"<withheld {hashlib.sha256(hidden.encode()).hexdigest()[:8]}>"
        text = json.dumps(public, sort_keys=True).replace(WITHHELD, stand_in)
        return Point(point.kind, {**point.columns, f"{group}_params": text}, stored_id=point.id)

    def run(self, run: RunRecord) -> RunRecord:
        config = run.config and dump(self._settings(load(run.config)))
        return replace(run, command=public_command(run.command), config=config, from_environment=[])

    def _settings(self, node: Any, key: str = "") -> Any:
        """A stored config, or the part of it under `key`."""
        if is_parameter(key) and not _is_built_in(key):
            if key.endswith("._target_"):
                return map_leaves(node, without_programs)
            return self.value(key, node)
        if isinstance(node, dict):
            prefix = f"{key}." if key.partition(".")[0] in CODE_KEYS else ""
            return {without_programs(at): self._settings(item, prefix + at) for at, item in node.items()}
        return [self._settings(item, key) for item in node] if isinstance(node, list) else node


class Public(Store):
    """A store as it may be published."""

    def __init__(self, source: Store, shared: Collection[str] = ()) -> None:
        super().__init__(source.name, source.files)
        self._source, self.manifest, self.faults, self.notes = (
            source,
            source.manifest,
            source.faults,
            source.notes,
        )
        _check_shared(source, shared)
        self._rules = Rules(shared, {text for run in source.runs for text in run.from_environment if text})
        self._points = {at: self._rules.point(point) for at, point in source.points.items()}

    @cached_property
    def runs(self) -> list[RunRecord]:
        return [self._rules.run(run) for run in self._source.runs]

    @cached_property
    def requests(self) -> dict[str, Request]:
        return {at: replace(request, point=self._points[at]) for at, request in self._source.requests.items()}

    def shards(self, kind: str, point_id: str | None = None) -> Iterator[Shard]:
        return map(self._shard, self._source.shards(kind, point_id))

    def shards_with_rows(self, kind: str, point_id: str | None = None) -> Iterator[ShardWithRows]:
        for shard, rows in self._source.shards_with_rows(kind, point_id):
            yield (
                self._shard(shard),
                _with_error_kinds(rows) if rows and "error" in rows.column_names else rows,
            )

    def _shard(self, shard: Shard) -> Shard:
        error = shard.first_error and shard.first_error._replace(
            message=error_kind(shard.first_error.message)
        )
        return replace(shard, point=self._points[shard.point.id], first_error=error)


def error_kind(message: str) -> str:
    match = _ERROR_KIND.fullmatch(message)
    return match[1] if match else "Error"


def public_command(command: str) -> str:
    """Only the values of our own keys stay, and those only if they are spelled out."""
    if not command.startswith("minesweep "):
        return command if command.startswith("#") else WITHHELD
    try:
        words = shlex.split(command)
    except ValueError:
        return WITHHELD
    return shlex.join([*words[:2], *map(_public_word, words[2:])])


def _public_word(word: str) -> str:
    key, equals, value = word.partition("=")
    if not equals and (word.startswith(("--", "~")) or word == "RUN"):
        return without_programs(word)
    name = re.sub(r"^parts\.[^.]+\.", "", key)
    is_plain = name in _PLAIN_KEYS or (is_parameter(name) and _is_built_in(name))
    if is_plain and "${" not in value:
        return without_programs(word)
    return f"{without_programs(key)}={WITHHELD}" if equals else WITHHELD


def _with_error_kinds(rows: pa.Table) -> pa.Table:
    messages = pc.unique(rows["error"]).drop_null()
    kinds = pa.array([error_kind(message) for message in messages.to_pylist()], TEXT)
    return rows.set_column(
        rows.column_names.index("error"), "error", kinds.take(pc.index_in(rows["error"], messages))
    )


def _check_shared(store: Store, shared: Collection[str]) -> None:
    keys = {
        key for point in store.points.values() if point.has_own_code for key in _parameter_keys(point.columns)
    }
    for each in shared:
        if not keys:
            raise InputError(f"--share {each}: no solver or measure of yours has a parameter. Leave it out.")
        if not any(_names(each, key) for key in keys):
            raise unknown("parameter to share", each, sorted({key.rpartition(".")[2] for key in keys}))


def _parameter_keys(columns: Mapping[str, Any]) -> Iterator[str]:
    for group in (group for group in CODE_KEYS if group in columns):
        yield from (f"{group}.{columns[group]}.{param}" for param in json.loads(columns[f"{group}_params"]))


def _names(shared: str, key: str) -> bool:
    return f".{key}".endswith(f".{shared}")


def _suggests_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def _is_built_in(key: str) -> bool:
    return key.startswith("solver.") and unversioned(key.split(".")[1]) in BUILT_IN
